//! Each recipe of the page on one's own compiler, with the page's own config and a stand-in
//! compiler. Each must pass, and must fail once a test does something else than it should.

use super::{follow_in, page};
use crate::project::{Project, c_main};
use crate::sysroots::packages::with_archive;

const PAGE: &str = "docs/own-compiler.md";

const MYCC: &str = include_str!("mycc.sh");

const RUNTIME: &str = "#include <stdio.h>\nvoid print(const char *text) { puts(text); }\n";

const GREETING: [(&str, &str); 2] = [
    ("tests/greet.my", "print hello\n"),
    ("tests/greet.expected", "hello\n"),
];

/// One foreign target shows all that three would.
const FOREIGN: &str = "--target aarch64";

/// The files of the page's section, beside the stand-in compiler, its runtime and these.
fn recipe(heading: &str, files: &[(&str, &str)]) -> Project {
    recipe_in(Project::new(files), heading)
}

fn recipe_in(project: Project, heading: &str) -> Project {
    project.write("mycc", MYCC);
    project.write("runtime/runtime.c", RUNTIME);
    project.write("runtime/runtime.h", "void print(const char *text);\n");
    let page = page(PAGE);
    let mut sections = page.split("\n## ");
    let section = sections.find(|section| section.lines().next() == Some(heading));
    follow_in(&project, section.expect("the page has this heading"));
    project
}

/// All `cases` pass. With the `wrong` text, that one case fails for the `reason`.
#[track_caller]
fn judges(project: &Project, cases: usize, (case, wrong): (&str, &str), reason: &str) {
    let ran = project.matrix(FOREIGN).exits(0);
    let passed = ran.cells().iter().filter(|cell| cell["status"] == "passed");
    assert_eq!(passed.count(), cases, "{}", ran.said());
    project.write(case, wrong);
    let ran = project.matrix(FOREIGN).exits(1);
    ran.judges(case, &[&format!("failed:{reason}")]);
}

#[track_caller]
fn judges_the_greeting(project: &Project) {
    judges(project, 1, ("tests/greet.my", "print bye\n"), "output");
}

#[test]
fn every_recipe_has_a_test() {
    let page = page(PAGE);
    let recipes = page.split("\n## ");
    let recipes = recipes.filter(|section| section.contains("```toml trimaran.toml"));
    for heading in recipes.filter_map(|section| section.lines().next()) {
        let is_tested = include_str!("recipes.rs").contains(&format!("{heading:?}"));
        assert!(is_tested, "no test follows `{heading}`");
    }
}

#[test]
fn ir_on_stdout() {
    let project = recipe("IR on stdout", &GREETING);
    std::fs::rename(project.path("mycc"), project.path("compiler")).unwrap();
    project.write("Makefile", "mycc: compiler\n\tcp compiler mycc\n");
    judges_the_greeting(&project);
}

#[test]
fn ir_amid_other_text() {
    judges_the_greeting(&recipe("IR amid other text", &GREETING));
}

#[test]
fn many_files_in_a_folder() {
    judges_the_greeting(&recipe("Many files in a folder", &GREETING));
}

#[test]
fn files_in_the_current_folder() {
    let project = recipe("Files in the current folder", &GREETING);
    judges_the_greeting(&project);
    assert!(!project.path("out.ll").exists());
}

#[test]
fn generated_cxx() {
    judges_the_greeting(&recipe("Generated C++", &GREETING));
}

#[test]
fn a_compiler_that_links_by_itself() {
    judges_the_greeting(&recipe("A compiler that links by itself", &GREETING));
}

#[test]
fn a_third_party_library() {
    let project = recipe_in(with_archive(), "A third-party library");
    let print_checksum = "#include <stdio.h>\n#include <zlib.h>\n\
                          void print(const Bytef *text) { printf(\"%lx\\n\", crc32(0, text, 9)); }";
    project.write("runtime/runtime.c", print_checksum);
    project.write("tests/check.my", "print 123456789\n");
    // The check value of CRC-32.
    project.write("tests/check.expected", "cbf43926\n");
    let ran = project.matrix("").exits(0);
    ran.judges("tests/check.my", &["passed"]);
}

#[test]
fn a_folder_for_each_case() {
    let native = "void print(const char *); void shout(void) { print(\"HEY\"); }";
    let files = [
        ("tests/greet/main.my", "print hello\n"),
        ("tests/greet/stdout.txt", "hello\n"),
        ("tests/shout/main.my", "call shout\nexit 3\n"),
        ("tests/shout/native/shout.c", native),
        ("tests/shout/stdout.txt", "HEY\n"),
        ("tests/shout/exit-code.txt", "3\n"),
    ];
    let project = recipe("A folder for each case", &files);
    judges(&project, 2, ("tests/shout/main.my", "call shout\n"), "exit");
}

#[test]
fn expectations_in_comments() {
    let project = recipe("Expectations in comments", &[]);
    let wrong = ("tests/greet.my", "print bye // expect: hello\n");
    judges(&project, 2, wrong, "output");
}

#[test]
fn expectations_in_one_json_file() {
    let files = [GREETING[0], ("tests/quit.my", "exit 3\n")];
    let project = recipe("Expectations in one JSON file", &files);
    judges(&project, 2, ("tests/quit.my", "exit 4\n"), "exit");
    project.write("tests/unlisted.my", "exit 0\n");
    project.matrix("tests/unlisted.my --target x86_64").exits(1);
}

#[test]
fn flags_for_each_case() {
    let files = [
        ("tests/loud.expected", "HELLOHELLO\n"),
        ("tests/twice/echo.my", "print echo\n"),
        ("tests/twice/echo.expected", "echoecho\n"),
    ];
    let project = recipe("Flags for each case", &files);
    let wrong = ("tests/loud.my", "// flags: --upper\nprint hello\n");
    judges(&project, 2, wrong, "output");
}

#[test]
fn the_exit_code_alone() {
    let files = [
        GREETING[0],
        ("tests/not-here.my", "exit 77\n"),
        ("tests/must-fail/quit.my", "exit 3\n"),
    ];
    let project = recipe("The exit code alone", &files);
    judges(&project, 2, ("tests/greet.my", "exit 1\n"), "exit");
}

#[test]
fn one_interpreter_many_scripts() {
    // A script is the name of a file to print.
    let main = "void copy(FILE *); char name[99];\n\
                assert(fscanf(fopen(argv[1], \"r\"), \"%98s\", name) == 1);\n\
                copy(fopen(name, \"r\"));";
    let copy = "#include <stdio.h>\n\
                void copy(FILE *file) { for (int c; (c = getc(file)) != EOF;) putchar(c); }";
    let files = [
        ("src/main.c", &*c_main(main)),
        ("src/copy.c", copy),
        ("tests/data/one", "1\n"),
        ("tests/data/two", "2\n"),
        ("tests/a.my", "data/one\n"),
        ("tests/a.expected", "1\n"),
        ("tests/b.my", "data/two\n"),
        ("tests/b.expected", "2\n"),
    ];
    let project = recipe("One interpreter, many scripts", &files);
    judges(&project, 2, ("tests/a.my", "data/two\n"), "output");
}

#[test]
fn a_reference_implementation() {
    let files = [("tests/greet.my", "print hello\nexit 3\n")];
    let project = recipe("A reference implementation", &files);
    project.matrix(FOREIGN).exits(0);
    project.write("runtime/runtime.c", RUNTIME.replace("(text)", "(text + 1)"));
    let ran = project.matrix(FOREIGN).exits(1);
    ran.judges("tests/greet.my", &["failed:output"]);
}

#[test]
fn a_c_library() {
    let test = |sum| format!("#include \"add.h\"\nint main(void) {{ return add(1, 2) != {sum}; }}");
    let files = [
        ("src/add.h", "int add(int, int);"),
        ("src/add.c", "int add(int a, int b) { return a + b; }"),
        ("tests/add.c", &test(3)),
    ];
    let project = recipe("A C library", &files);
    judges(&project, 1, ("tests/add.c", &test(4)), "exit");
}
