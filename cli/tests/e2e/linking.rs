//! A link that spares the driver must give the program that the driver gives.

use object::{Object, ObjectSegment};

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

const BUILT_IN: &str = "# built-in lld";

/// The number of the run's own links that the built-in lld made. The probe's object has a name.
fn built_in_links(said: &str) -> usize {
    let is_link = |line: &&str| line.contains(BUILT_IN) && line.contains("/0.o");
    said.lines().filter(is_link).count()
}

#[test]
fn a_kept_program_is_the_drivers_to_the_byte() {
    let project = Project::new(&PROGRAMS);
    for target in ["x86_64", "aarch64", "riscv64"] {
        for (name, _) in PROGRAMS {
            let build = |config: &str| {
                project.write("trimaran.toml", config);
                project
                    .run(&format!("build {name} --target {target} -o out"))
                    .exits(0);
                std::fs::read(project.path("out")).unwrap()
            };
            let by_driver = build(&format!("[target.{target}]\nlink = 'driver'"));
            assert!(build("") == by_driver, "{name} for {target}");
        }
    }
}

#[test]
fn a_cell_loads_what_the_drivers_program_does() {
    // It copies its own file.
    let source = "#include <stdio.h>\nint main(int count, char **words) {\n\
                  FILE *own = fopen(words[0], \"rb\"), *copy = fopen(words[1], \"wb\");\n\
                  for (int byte; (byte = getc(own)) != EOF;) putc(byte, copy);\n\
                  return fclose(copy); }";
    let project = Project::new(&[("a.c", source)]);
    let loaded = |config: &str, wanted_links| {
        project.write("trimaran.toml", config);
        let copy = project.path("copy");
        let ran = project
            .run(&format!("run a.c --verbose -- {}", copy.display()))
            .exits(0);
        assert_eq!(built_in_links(&ran.stderr), wanted_links, "{}", ran.stderr);
        let program = std::fs::read(copy).unwrap();
        let file = object::File::parse(&*program).unwrap();
        let segments = file
            .segments()
            .map(|it| (it.address(), it.data().unwrap().to_vec()));
        let mut segments: Vec<_> = segments.collect();
        // The file's header says where the section headers are, which follow the linker's name.
        segments[0].1.drain(..64);
        segments
    };
    assert!(loaded("", 1) == loaded("[target.x86_64]\nlink = 'driver'", 0));
}

#[test]
fn the_built_in_lld_links_one_cell_after_another_and_outlives_a_failure() {
    let project = Project::new(&[
        ("a.c", &c_main("return !!getenv(\"A\");")),
        (
            "b.c",
            "int absent(void);\nint main(void) { return absent(); }",
        ),
        ("c.c", &c_main("return strtol(\"0\", 0, 10);")),
    ]);
    let ran = project.matrix("--jobs 1 --verbose").exits(1);
    let said = ran.said();
    assert_eq!(built_in_links(&said), 9, "{said}");
    assert!(said.contains("undefined symbol `absent`"), "{said}");
    assert!(said.contains("6 passed"), "{said}");
}

#[test]
fn a_linker_that_gives_another_program_is_not_replaced() {
    let config = "[target.x86_64-linux-gnu]\ncc = 'gcc'";
    let project = Project::new(&[("a.c", &c_main("return 0;")), ("trimaran.toml", config)]);
    let ran = project
        .matrix("--target x86_64-linux-gnu --verbose")
        .exits(0);
    assert_eq!(built_in_links(&ran.said()), 0);
}
