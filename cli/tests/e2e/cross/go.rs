//! Go modules.

use crate::project::Project;

const LIBRARY: &str = r#"package p
// static int first_byte(void) { int one = 1; return *(char *)&one; }
import "C"
func IsLittleEndian() bool { return C.first_byte() == 1 }
"#;

const TESTS: &str = r#"package p
import ("fmt"; "os"; "testing")
var prepared bool
func TestMain(m *testing.M) { prepared = true; fmt.Print("in TestMain\nTesting starts... "); os.Exit(m.Run()) }
func TestOrder(t *testing.T) {
    t.Run("any", func(t *testing.T) {})
    t.Run("little", func(t *testing.T) { if !IsLittleEndian() { t.Error("it is big") } })
}
func TestOrderless(t *testing.T) {
    if _, err := os.Stat("testdata/data.txt"); err != nil || !prepared { t.Fatal(err) }
    t.Run("part", func(t *testing.T) { t.Skip() })
}
func TestSkips(t *testing.T) { t.Skip("not today") }
func TestExits(t *testing.T) { os.Exit(0) }
func ExampleIsLittleEndian() {
    fmt.Println(IsLittleEndian())
    // Output: true
}
func FuzzSmall(f *testing.F) {
    f.Add(1)
    f.Fuzz(func(t *testing.T, n int) { if n > 9 { t.Fail() } })
}
"#;

const NEVER_RUN: &str = r#"package p
import "testing"
func TestMain(m *testing.M) {}
func TestNever(t *testing.T) {}
"#;

const SILENT: &str = r#"package p
import ("os"; "testing")
func TestMain(m *testing.M) { os.Stdout, _ = os.Open(os.DevNull); os.Exit(m.Run()) }
func TestBroken(t *testing.T) { t.Fail() }
"#;

const PANICS: &str = r#"package p
import "testing"
func init() { panic("at the start") }
func TestNever(t *testing.T) {}
"#;

#[test]
fn each_kind_of_test_keeps_its_meaning() {
    let project = Project::new(&[
        ("go.mod", "module example.com/p\ngo 1.19\n"),
        ("p.go", LIBRARY),
        ("p_test.go", TESTS),
        ("testdata/data.txt", ""),
        (
            "testdata/fuzz/FuzzSmall/large",
            "go test fuzz v1\nint(10)\n",
        ),
        ("never/p/p_test.go", NEVER_RUN),
        ("panics/p/p_test.go", PANICS),
        ("silent/p/p_test.go", SILENT),
    ]);
    let ran = project.matrix("--project go --target aarch64,s390x");
    let ran = ran.exits(1).says("it is big").says("at the start");
    let wanted = [
        ("TestOrder", "passed failed"),
        ("TestOrderless", "passed passed"),
        ("TestSkips", "skipped skipped"),
        ("TestExits", "failed failed"),
        ("ExampleIsLittleEndian", "passed failed"),
        ("FuzzSmall", "failed failed"),
        ("never/p/p.test", "passed passed"),
        ("silent/p/p.test", "failed failed"),
        ("panics/p/p.test", "failed failed"),
    ];
    super::assert_statuses(&ran, &wanted);
    let subtests = ran.cells_of("TestOrder")[1]["tests"].as_array().unwrap();
    let little = subtests.iter().find(|it| it["name"] == "TestOrder/little");
    assert_eq!(little.unwrap()["status"], "failed");
}

#[test]
fn a_package_without_tests_must_build_and_flags_that_choose_tests_are_refused() {
    let project = Project::new(&[
        ("go.mod", "module p\n"),
        ("p_test.go", NEVER_RUN),
        ("other/other.go", "package other\nvar x = noSuchName\n"),
    ]);
    let line = "--project go --target aarch64";
    project.matrix(line).exits(1).says("noSuchName");
    let project = project.env("GOFLAGS", "-run=Never");
    project.matrix(line).exits(2).says("`-run` cannot be in");
}

#[test]
fn a_workspace_has_all_its_modules_tested_within_gos_time_limit() {
    let sleeps = "package b\nimport (\"testing\"; \"time\")
func TestSleeps(t *testing.T) { time.Sleep(time.Hour) }\n";
    let config = "[[suite]]\nproject = 'go'\nproject-args = ['-timeout', '50ms']\n";
    let project = Project::new(&[
        ("trimaran.toml", config),
        ("go.work", "go 1.19\nuse ./a\nuse ./a/b\n"),
        ("a/go.mod", "module a\n"),
        ("a/a_test.go", &sleeps.replace("package b", "package a")),
        ("a/b/go.mod", "module b\n"),
        ("a/b/b_test.go", sleeps),
    ]);
    let ran = project.matrix("--target aarch64").exits(1);
    ran.judges("a/TestSleeps", &["failed:timeout"])
        .judges("a/b/TestSleeps", &["failed:timeout"]);
}

#[test]
fn an_edit_to_a_header_outside_the_package_is_seen() {
    let library = "package p\n// #include \"../include/n.h\"\nimport \"C\"\nconst N = C.N\n";
    let test =
        "package p\nimport \"testing\"\nfunc TestN(t *testing.T) { if N != 0 { t.Fail() } }\n";
    let project = Project::new(&[
        ("go.mod", "module p\n"),
        ("p/p.go", library),
        ("p/p_test.go", test),
    ]);
    for code in [0, 1] {
        project.write("include/n.h", format!("#define N {code}\n"));
        project.matrix("--project go --target aarch64").exits(code);
    }
}

#[test]
fn go_uses_the_runner_of_this_machines_own_architecture() {
    let arch = std::env::consts::ARCH;
    let config = format!("[target.{arch}]\nrunner = ['env', 'VIA=the runner']\n");
    let main = "package main\nimport \"os\"\nfunc main() { println(os.Getenv(\"VIA\")) }\n";
    let project = Project::new(&[
        ("trimaran.toml", &config),
        ("go.mod", "module p\n"),
        ("main.go", main),
    ]);
    let line = format!("exec --target {arch} -- go run .");
    project.run(&line).exits(0).says("the runner");
    project.write("trimaran.toml", "");
    project.run(&line).exits(0).never_says("the runner");
}
