//! Front ends as they really are: with folders, many files, arguments and commands to run first.

use crate::project::{HELLO_C, HELLO_LL, NATIVE, Project, c_main};

/// A suite of `*.my` cases with these lines. Each case is a shell script, which `./mycc` runs.
fn scripted(lines: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    project.write(
        "mycc",
        "#!/bin/sh\nsource=$1; shift; . \"$(realpath \"$source\")\"",
    );
    project.write(
        "trimaran.toml",
        format!("[[suite]]\ncases = ['*.my']\n{lines}"),
    );
    project
}

const MANY_FILES: &str = r#"echo "/* made in $1 */ #define TWO 2" | sed 's|/ #|/\n#|' > "$1/two.h"
    printf '#include "%s/two.h"\nint two(void) { return TWO; }\n' "$1" > "$1/two.c"
    echo 'define i32 @three() { ret i32 3 }' > "$1/three.ll"
    echo 'int two(void), three(void); int main(void) { return two() + three(); }' > "$1/main.c""#;

#[test]
fn all_files_that_a_front_end_names_itself_are_linked_and_cached() {
    let front_end = "exit = 5\nfrontend.command = ['./mycc', '{file}', '{outdir}']\n\
                     frontend.outputs = ['{outdir}/*.c', '{outdir}/*.ll']";
    let project = scripted(front_end, &[("a.my", MANY_FILES)]);
    project.matrix("").exits(0);
    let ran = project.matrix("").exits(0);
    assert!(ran.cells().iter().all(|cell| cell["build_cached"] == true));

    project.write("a.my", MANY_FILES.replace("TWO 2", "TWO 4"));
    project.matrix(NATIVE).exits(1).says("exited with 7");
    project.write("a.my", MANY_FILES.replace("three.ll", "three.txt"));
    project
        .matrix(NATIVE)
        .exits(1)
        .says("wrote no file that `{outdir}/*.ll` matches");
}

#[test]
fn a_front_end_may_write_into_the_folder_that_it_starts_in() {
    let front_end =
        "frontend = { command = ['./mycc', '{file}'], cwd = '{outdir}', outputs = ['*.ll'] }";
    let project = scripted(
        front_end,
        &[("a.my", &format!("cat > a.ll <<'E'\n{HELLO_LL}E"))],
    );
    project.matrix(NATIVE).exits(0);
    assert!(!project.path("a.ll").exists());
}

#[test]
fn a_file_that_an_earlier_run_or_another_case_wrote_is_never_taken() {
    let front_end = "frontend = { command = ['./mycc', '{file}'], outputs = ['out.c'] }";
    let project = scripted(front_end, &[]);
    for code in 1..=6 {
        let write = format!(
            "#@ exit = {code}\necho 'int main(void) {{ return {code}; }}' > out.c; sleep .02"
        );
        project.write(&format!("{code}.my"), write);
    }
    project.matrix(&format!("{NATIVE} --jobs 6")).exits(0);
    project.write("6.my", "#@ exit = 6");
    project
        .matrix(&format!("{NATIVE} 6.my"))
        .exits(1)
        .says("wrote no file");
}

#[test]
fn a_front_end_gets_arguments_variables_and_stdin_for_each_case_and_target() {
    let front_end = "frontend = { command = ['sh', '-s', '--'], stdin = '{file}', emits = 'c', env.P = '{profile}' }\n\
                     frontend-args = ['{arch}']\nexpected = '{arch}.txt'";
    let case = r#"#@ [riscv64] frontend-args = ["{triple}"]
        echo "int puts(const char *); int main(void) { puts(\"$P $*\"); }""#;
    let project = scripted(front_end, &[("a.my", case)]);
    project.write("x86_64.txt", "release x86_64\n");
    project.write(
        "riscv64.txt",
        "release riscv64 riscv64-unknown-linux-musl\n",
    );
    project.matrix("--target x86_64,riscv64").exits(0);

    let project = Project::new(&[("a.c", &format!("//@ frontend-args = ['-x']\n{HELLO_C}"))]);
    project.matrix(NATIVE).exits(2).says("without a `frontend`");
}

#[test]
fn a_cases_arguments_can_stand_before_its_source() {
    let case = "#@ frontend-args = ['one', 'two']\necho \"int main(void) { return 0; } // $*\"\n\
                test \"$*\" = 'first one two last'";
    let with = |words: &str| {
        let command = format!("['./mycc', '{{file}}', {words}]");
        let lines = format!("frontend = {{ command = {command}, emits = 'c' }}");
        scripted(&lines, &[("a.my", case)]).matrix(NATIVE)
    };
    with("'first', '{frontend-args}', 'last'").exits(0);
    with("'first', 'last'").exits(1);
    for wrong in [
        "'-x{frontend-args}'",
        "'{frontend-args}', '{frontend-args}'",
    ] {
        let ran = with(wrong).exits(2);
        ran.says("trimaran.toml:3:").says("a word of its own");
    }
}

#[test]
fn a_front_end_that_links_by_itself_must_build_for_the_target() {
    let front_end = "frontend = { command = ['gcc', '-static', '-xc', '{file}', '-o', '{out}'], emits = 'exe' }";
    let project = scripted(front_end, &[("a.my", HELLO_C), ("a.expected", "hello\n")]);
    let ran = project
        .matrix("--target x86_64,aarch64")
        .exits(2)
        .says("{cc}");
    ran.judges("a.my", &["passed", "error:toolchain"]);
    project.write("a.my", format!("//@ cflags = ['-O3']\n{HELLO_C}"));
    project.matrix(NATIVE).exits(2).says("no effect");
}

#[test]
fn ir_that_names_a_target_is_built_for_all_when_told_to() {
    let ir = format!("target triple = \"x86_64-pc-linux-gnu\"\n{HELLO_LL}");
    let project = Project::new(&[("a.ll", &ir)]);
    project.matrix("--target aarch64").exits(1);
    project.write("a.ll", format!(";@ ignore-triple = true\n{ir}"));
    project.matrix("--target aarch64").exits(0);
}

#[test]
fn a_pattern_finds_each_module_in_a_log_on_either_stream() {
    let front_end = "exit = 3\nfrontend.command = ['./mycc', '{file}']\nfrontend.pattern = ";
    let log = "echo 'parsing <define i32 @three() { ret i32 3 }> done'\n\
               echo 'dump: <declare i32 @three()\n\
               define i32 @main() { %x = call i32 @three() ret i32 %x }>' >&2";
    let with = |pattern: &str| scripted(&format!("{front_end}{pattern}"), &[("a.my", log)]);
    with("'<([^>]*)>'").matrix(NATIVE).exits(0);
    let ran = with("'IR: (.*)'").matrix(NATIVE).exits(1);
    ran.says("printed nothing that `IR: (.*)` matches");
    for (wrong, message) in [
        ("'<.*>'", "needs a group"),
        ("'(.*'", "unclosed group"),
        ("'(.*)'\nfrontend.outputs = ['*.ll']", "cannot go with"),
    ] {
        let ran = with(wrong).run("matrix").exits(2);
        ran.says("trimaran.toml:5:").says(message);
    }
}

#[test]
fn prepare_runs_once_and_before_any_glob() {
    let config = "[[suite]]\nname = 'made'\ncases = ['made/*.my']\nsources = ['{arch}/*.c']\n\
                  prepare = [['./make', 'compiler'], ['./make', '{arch}']]\n\
                  frontend = { command = ['made/mycc', '{file}'], emits = 'c' }\n\
                  [[suite]]\nname = 'plain'\ncases = ['plain/*.c']";
    let make = r#"#!/bin/sh
        echo "$1" >> log; mkdir -p made "$1"; cp /bin/cat made/mycc
        echo 'int zero(void); int main(void) { return zero(); }' > made/a.my
        echo 'int zero(void) { return 0; }' > "$1/zero.c""#;
    let project = Project::new(&[
        ("trimaran.toml", config),
        ("make", make),
        ("plain/b.c", HELLO_C),
    ]);
    project
        .matrix(&format!("{NATIVE} --suite plain"))
        .exits(0)
        .says("the suite made");
    project.run("run plain/b.c").exits(0);
    assert!(!project.path("log").exists());

    let ran = project
        .matrix("--target x86_64,aarch64 --profile debug,release")
        .exits(0);
    ran.judges("made/a.my", &["passed"; 4]);
    assert_eq!(project.read("log"), "compiler\nx86_64\naarch64\n");

    project.write("make", "#!/bin/sh\necho no rule; exit 3");
    project
        .matrix(NATIVE)
        .exits(2)
        .says("trimaran.toml:5")
        .says("exited with 3\nno rule");
}

#[test]
fn one_program_is_built_once_and_runs_each_case() {
    let config = "[[suite]]\ncases = ['t/*.txt']\nprogram = 'src/count.c'\nargs = ['{file}']\n\
                  sources = ['src/*.c']";
    let count = c_main("int size(FILE *); printf(\"%d\", size(fopen(argv[1], \"r\")));");
    let project = Project::new(&[
        ("trimaran.toml", config),
        ("src/count.c", &count),
        (
            "src/size.c",
            "#include <stdio.h>\nint size(FILE *f) { fseek(f, 0, SEEK_END); return ftell(f); }",
        ),
        ("t/one.txt", "a"),
        ("t/one.expected", "1"),
        ("t/three.txt", "abc"),
        ("t/three.expected", "2"),
    ]);
    let ran = project
        .matrix("--target aarch64 --no-cache --verbose")
        .exits(1);
    assert_eq!(
        ran.stderr
            .lines()
            .filter(|line| line.contains("src/count.c"))
            .count(),
        1
    );
    ran.judges("t/one.txt", &["passed"])
        .judges("t/three.txt", &["failed:output"]);

    project.write("trimaran.toml", config.replace("{file}", "t/one.txt"));
    project
        .matrix(NATIVE)
        .exits(2)
        .says("the same for every case");
    project.write("trimaran.toml", config.replace("count.c", "cuont.c"));
    project.matrix(NATIVE).exits(2).says("trimaran.toml:3");
}
