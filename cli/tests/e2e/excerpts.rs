//! Links that read only a part of the C library must give what the whole of it gives.

use crate::project::{Project, c_main};

/// Each treats a symbol of the C library in another way than by calling it.
const PROGRAMS: [(&str, &str); 4] = [
    (
        "own.c",
        "int puts(const char *s) { return s[0] - 'a'; }\nint main(void) { return puts(\"a\"); }",
    ),
    (
        "weak.c",
        "__attribute__((weak)) char *strfry(char *), *getpass(const char *);\n\
         int main(void) { return strfry || getpass; }",
    ),
    (
        "common.c",
        "__attribute__((common)) int optind;\nint main(void) { return optind; }",
    ),
    ("runtime.tri", "fn main() { let _ = \"{1.5.sin()}\"; }"),
];

/// The program, and whether its link read an excerpt.
fn build(project: &Project, line: &str) -> (Vec<u8>, bool) {
    let ran = project
        .run(&format!("build {line} --verbose -o out"))
        .exits(0);
    let last_link = ran.stderr.lines().rfind(|line| line.contains("/0.o"));
    let program = std::fs::read(project.path("out")).unwrap();
    (program, last_link.unwrap().contains("/excerpt"))
}

#[test]
fn programs_are_the_drivers_to_the_byte() {
    let project = Project::new(&PROGRAMS);
    for target in ["x86_64", "aarch64", "riscv64"] {
        for (name, _) in PROGRAMS {
            let line = format!("{name} --target {target}");
            project.write("trimaran.toml", "");
            let short = build(&project, &line);
            project.write(
                "trimaran.toml",
                format!("[target.{target}]\nlink = 'driver'"),
            );
            let whole = build(&project, &line);
            assert_eq!((short.1, whole.1), (true, false), "{line}");
            assert!(short.0 == whole.0, "{line}");
        }
    }
}

#[test]
fn a_flag_that_names_a_symbol_gets_the_whole_library() {
    let source = "//@ libs = ['-Wl,-u,getpass']\nint main(void) { return 0; }";
    let (program, is_short) = build(&Project::new(&[("a.c", source)]), "a.c");
    let file = object::File::parse(&*program).unwrap();
    assert!(!is_short && object::Object::symbol_by_name(&file, "getpass").is_some());
}

#[test]
fn a_users_archive_is_not_cut() {
    let library = "int mine(void) { return 7; }\n__asm__(\".symver mine,getpid@@V1\");";
    let program = "//@ libs = ['libv.a']\nint getpid(void);\nint main(void) { return getpid(); }";
    let project = Project::new(&[("v.c", library), ("a.c", program)]);
    project
        .shell("clang-22 -c v.c && ar rcs libv.a v.o")
        .exits(0);
    project.run("run a.c").exits(7);
}

#[test]
fn the_excerpt_grows_with_the_cases_of_a_run() {
    let calls = ["getenv(\"A\")", "strtol(\"0\", 0, 10)", "tmpnam(0) == 0"];
    let project = Project::new(&[]);
    for (index, call) in calls.iter().enumerate() {
        project.write(
            &format!("{index}.c"),
            c_main(&format!("return !!({call});")),
        );
    }
    let ran = project
        .matrix("--target x86_64 --jobs 1 --verbose")
        .exits(0);
    let said = ran.said();
    let links: Vec<_> = said.lines().filter(|line| line.contains("/0.o")).collect();
    assert_eq!(links.len(), calls.len(), "a link was repeated: {said}");
    assert!(links.iter().all(|line| line.contains("/excerpt")), "{said}");
}
