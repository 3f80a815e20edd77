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
