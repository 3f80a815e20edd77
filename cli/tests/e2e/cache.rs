//! Only what changed is rebuilt, nothing stale ever passes, and cache trouble changes no verdict.

mod changes;
mod random_edits;

use std::fs;

use crate::drivers::zig;
use crate::project::{HELLO_C, HELLO_LL, NATIVE, Project, c_main};

/// A project whose `a.c` prints a number that comes from `value`, beside a case that never changes.
struct Numbers {
    project: Project,
    flags: String,
}

impl Numbers {
    fn new(flags: &str, head: &str, value: &str, files: &[(&str, &str)]) -> Numbers {
        let project = Project::new(files);
        project.write(
            "a.c",
            format!("{head}\n{}", c_main(&format!("printf(\"%d\", {value});"))),
        );
        project.write("steady.c", HELLO_C);
        let flags = format!("a.c steady.c {flags}");
        Numbers { project, flags }
    }

    /// Checks what `a.c` prints, and gives the cases that were built anew.
    #[track_caller]
    fn rebuilt_to_print(&self, number: &str) -> Vec<String> {
        let ran = self.project.matrix(&self.flags).exits(0);
        assert_eq!(ran.cells_of("a.c")[0]["stdout"], number);
        let rebuilt = ran
            .cells()
            .iter()
            .filter(|cell| cell["build_cached"] == false);
        rebuilt
            .map(|cell| cell["case"].as_str().unwrap().to_owned())
            .collect()
    }

    /// Runs twice, and checks that the second run builds nothing.
    #[track_caller]
    fn settles_at(&self, number: &str) {
        self.rebuilt_to_print(number);
        assert!(self.rebuilt_to_print(number).is_empty());
    }

    /// Keeps the file's size, time stamp and inode.
    fn edit_quietly(&self, name: &str, from: &str, to: &str) {
        let path = self.project.path(name);
        let modified = fs::metadata(&path).unwrap().modified().unwrap();
        fs::write(&path, self.project.read(name).replace(from, to)).unwrap();
        fs::File::open(&path)
            .unwrap()
            .set_modified(modified)
            .unwrap();
    }
}

#[test]
fn sources_and_headers_are_watched_and_so_are_the_places_where_they_could_be() {
    for flags in [
        NATIVE,
        "--cc clang-22 --target x86_64",
        "--cc aarch64-linux-gnu-gcc --target arm64",
    ] {
        let head = "//@ cflags = ['-Iabsent', '-Iearly', '-Ilate']\n#include \"v.h\"
            #if __has_include(<extra.h>)\n#define EXTRA 100\n#else\n#define EXTRA 0\n#endif";
        let files = [("late/v.h", "#define V 1"), ("early/other.h", "")];
        let numbers = Numbers::new(flags, head, "V + EXTRA + 10", &files);
        numbers.settles_at("11");

        numbers.edit_quietly("a.c", "+ 10", "+ 20");
        assert_eq!(numbers.rebuilt_to_print("21"), ["a.c"]);
        numbers.edit_quietly("late/v.h", "1", "2");
        assert_eq!(numbers.rebuilt_to_print("22"), ["a.c"]);
        for (shadow, value) in [("early/v.h", 3), ("absent/v.h", 4), ("v.h", 5)] {
            numbers.project.write(shadow, format!("#define V {value}"));
            assert_eq!(numbers.rebuilt_to_print(&format!("2{value}")), ["a.c"]);
        }
        numbers.project.write("late/extra.h", "");
        assert_eq!(numbers.rebuilt_to_print("125"), ["a.c"]);
        numbers.project.write("late/unrelated.h", "");
        assert!(numbers.rebuilt_to_print("125").is_empty());
    }
}

#[test]
fn flags_shared_sources_and_the_drivers_variables_are_watched() {
    let config = "[[suite]]\ncases = ['*.c']\n[[suite.override]]\ncases = ['a.c']\nsources = ['rt/*.c']\ncflags = ['-DF=1']";
    let files = [
        ("trimaran.toml", config),
        (
            "rt/r.c",
            "#include <c.h>\nint r(void) { return F + C + 10; }",
        ),
        ("one/c.h", "#define C 100"),
        ("two/c.h", "#define C 200"),
    ];
    let mut numbers = Numbers::new(NATIVE, "int r(void);", "r()", &files);
    numbers.project = numbers.project.env("CPATH", "one");
    numbers.settles_at("111");
    numbers.edit_quietly("trimaran.toml", "F=1", "F=2");
    assert_eq!(numbers.rebuilt_to_print("112"), ["a.c"]);
    numbers.edit_quietly("rt/r.c", "10", "20");
    assert_eq!(numbers.rebuilt_to_print("122"), ["a.c"]);
    numbers.project = numbers.project.env("CPATH", "two");
    numbers.settles_at("222");
}

#[test]
fn libraries_are_watched_however_the_link_is_done() {
    for (flags, link) in [
        (NATIVE, "direct"),
        (NATIVE, "driver"),
        ("--cc gcc --target x86_64", "direct"),
    ] {
        let config = format!("[target.x86_64]\nlink = '{link}'");
        let head = "//@ cflags = ['-Learly', '-Llate']\n//@ libs = ['v']\nint v(void);";
        let numbers = Numbers::new(flags, head, "v()", &[("trimaran.toml", &config)]);
        let archive = |folder: &str, value: u8| {
            let compile = format!("echo 'int v(void) {{ return {value}; }}' | gcc -c -xc - -o v.o");
            numbers
                .project
                .shell(&format!(
                    "mkdir -p early late && {compile} && ar rc {folder}/libv.a v.o"
                ))
                .exits(0);
        };
        archive("late", 1);
        numbers.settles_at("1");
        archive("late", 2);
        assert_eq!(numbers.rebuilt_to_print("2"), ["a.c"]);
        archive("early", 3);
        assert_eq!(numbers.rebuilt_to_print("3"), ["a.c"]);
    }
}

#[test]
fn the_driver_is_watched_even_behind_a_wrapper() {
    let wrapper = format!(
        "#!/bin/sh\nexec '{}' cc -DA=1 $(cat flags) \"$@\"",
        zig().display()
    );
    let files = [("cc", wrapper.as_str()), ("flags", "-DB=10")];
    let numbers = Numbers::new("--cc ./cc --target x86_64", "", "A + B", &files);
    numbers.settles_at("11");
    numbers.project.write("cc", wrapper.replace("A=1", "A=2"));
    assert_eq!(numbers.rebuilt_to_print("12"), ["a.c", "steady.c"]);
    numbers.edit_quietly("flags", "10", "20");
    numbers.settles_at("22");
}

#[test]
fn the_sysroot_is_watched() {
    let config = "[target.aarch64]\ncc = 'clang-22'\nsysroot = 'root'";
    let numbers = Numbers::new(
        "--target aarch64",
        "",
        "BUFSIZ",
        &[("trimaran.toml", config)],
    );
    numbers
        .project
        .shell("mkdir root && cp -r /usr/aarch64-linux-gnu/include /usr/aarch64-linux-gnu/lib root")
        .exits(0);
    numbers.settles_at("8192");
    numbers.edit_quietly("root/include/stdio.h", "BUFSIZ 8192", "BUFSIZ 4096");
    numbers.settles_at("4096");
    numbers.project.shell("echo >> root/lib/Scrt1.o").exits(0);
    assert_eq!(numbers.rebuilt_to_print("4096"), ["a.c", "steady.c"]);
}

#[test]
fn an_edit_to_a_compiler_rebuilds_only_the_cases_whose_ir_changed() {
    let config = "[[suite]]\ncases = ['*.my']\nfrontend = { command = ['./mycc', '{file}'] }";
    let other = HELLO_LL.replace("hello", "other");
    let project = Project::new(&[
        ("trimaran.toml", config),
        ("a.my", HELLO_LL),
        ("b.my", &other),
    ]);
    let cached_with = |compiler: &str| {
        project.write("mycc", format!("#!/bin/sh\n{compiler} \"$1\""));
        let ran = project.matrix(NATIVE).exits(0);
        [0, 1].map(|cell| ran.cells()[cell]["build_cached"] == true)
    };
    assert_eq!(cached_with("cat"), [false, false]);
    assert_eq!(cached_with("tail -n +1"), [true, true]);
    assert_eq!(cached_with("sed s/other/OTHER/"), [true, false]);
}

#[test]
fn a_suites_sources_compile_once_even_with_no_cache() {
    let config = "[[suite]]\ncases = ['*.ll']\nsources = ['runtime.c']";
    let project = Project::new(&[
        ("trimaran.toml", config),
        ("runtime.c", "int r;"),
        ("a.ll", HELLO_LL),
        ("b.ll", HELLO_LL),
    ]);
    let ran = project
        .matrix(&format!("{NATIVE} --no-cache --verbose"))
        .exits(0);
    assert_eq!(ran.stderr.matches(" runtime.c").count(), 1);
    assert!(!project.outside("cache").exists());
}

fn right_and_wrong() -> Project {
    let files = [
        ("right.c", HELLO_C),
        ("wrong.ll", HELLO_LL),
        ("wrong.expected", ""),
    ];
    Project::new(&files)
}

fn check_verdicts(project: &Project) {
    let ran = project.matrix("--target x86_64,aarch64").exits(1);
    ran.judges("right.c", &["passed"])
        .judges("wrong.ll", &["failed:output"]);
}

#[test]
fn several_runs_share_a_cold_cache_while_it_is_being_cleaned() {
    let project = right_and_wrong();
    std::thread::scope(|scope| {
        let runs = [(); 4].map(|()| scope.spawn(|| check_verdicts(&project)));
        while runs.iter().any(|run| !run.is_finished()) {
            std::thread::sleep(std::time::Duration::from_millis(200));
            project.run("cache clean").exits(0);
        }
    });
}

#[test]
fn a_damaged_unwritable_or_full_cache_changes_no_verdict() {
    let project = right_and_wrong();
    for damage in [
        "truncate -s 40 \"$f\"",
        "echo >> \"$f\"",
        "rm \"$f\"; mkdir \"$f\"",
    ] {
        check_verdicts(&project);
        project
            .shell(&format!(
                "for f in $(find ../cache -type f); do {damage}; done"
            ))
            .exits(0);
    }
    check_verdicts(&project);
    // Not even root can write to these.
    let project = project.env("TRIMARAN_CACHE", "/proc/self/cache");
    check_verdicts(&project);
    check_verdicts(&project.env("TRIMARAN_CACHE", "/dev/full"));
}

#[test]
fn eviction_and_cleaning_delete_only_what_trimaran_made() {
    let project = right_and_wrong()
        .env("TRIMARAN_CACHE", ".")
        .env("TRIMARAN_CACHE_SIZE", "20K");
    project.write("notes/keep.txt", "x".repeat(100_000));
    check_verdicts(&project);
    let stored = || {
        project
            .shell("cat trimaran-store-*/*/* | wc -c")
            .stdout
            .trim()
            .parse::<u32>()
            .unwrap()
    };
    assert!((1..=21 << 10).contains(&stored()));
    project.run("cache info").exits(0).says("entries");
    project.run("cache clean").exits(0);
    assert_eq!(stored(), 0);
    assert_eq!(project.read("notes/keep.txt").len(), 100_000);
    check_verdicts(&project);
}

#[test]
fn what_assembly_pulls_in_is_never_stale() {
    for assembly in [
        r".IncBin \22v.txt\22",
        r"\2Eincbin \22v.txt\22",
        r".irp how, incbin\0A.\5Chow \22v.txt\22\0A.endr",
    ] {
        let ir = format!("module asm \".globl v; v: {assembly}\\0A.byte 0\"\n");
        let project = Project::new(&[("v.ll", &ir), ("trimaran.toml", "")]);
        project.shell("llvm-as-22 v.ll").exits(0);
        for part in ["v.ll", "v.bc"] {
            let head = format!("//@ sources = ['{part}']\nextern char v[];\n");
            project.write("a.c", head + &c_main("fputs(v, stdout);"));
            for text in ["one", "two"] {
                project.write("v.txt", text);
                assert_eq!(project.run("run a.c").exits(0).stdout, text, "{assembly}");
            }
        }
    }
}

#[test]
fn a_directive_or_a_clock_that_macros_put_together_is_never_stale() {
    for driver in ["", "--cc gcc", "--cc clang-22"] {
        let cc = &format!("--target x86_64 {driver}");
        for assembly in [
            r#"READ(bin) " \"v.txt\"""#,
            r#""\x2eincbin \"v.txt\"""#,
            r#"".irp how, incbin\n.\\how \"v.txt\"\n.endr""#,
        ] {
            let head = format!(
                "#define READ(how) \".inc\" #how\nextern char v[];\n\
                 __asm__(\".data; v: \" {assembly} \"\\n.byte 0; .text\");"
            );
            let numbers = Numbers::new(cc, &head, "v[0] - '0'", &[("v.txt", "1")]);
            numbers.rebuilt_to_print("1");
            numbers.project.write("v.txt", "2");
            assert_eq!(numbers.rebuilt_to_print("2"), ["a.c"], "{cc} {assembly}");
        }

        // `__TIMESTAMP__` is the one reading of the clock that a test can set.
        for head in [
            "#define JOIN(a, b) a##b\n#define TEXT(a) #a\n#define OF(a) TEXT(a)\n#define NOW (OF(JOIN(__TIME, STAMP__)) + 1)",
            "//@ cflags = ['-w', '-DNOW=__TIMESTAMP__']",
        ] {
            let numbers = Numbers::new(cc, head, "atoi(NOW + 20)", &[]);
            for year in ["2001", "2002"] {
                numbers
                    .project
                    .shell(&format!("touch -d {year}-06-01 a.c"))
                    .exits(0);
                numbers.settles_at(year);
            }
        }
    }
}

#[test]
fn a_precompiled_header_that_gcc_would_prefer_is_seen() {
    let files = [("v.h", "#define V 1"), ("other.h", "#define V 2")];
    let numbers = Numbers::new("--cc gcc --target x86_64", "#include \"v.h\"", "V", &files);
    numbers.settles_at("1");
    numbers.project.shell("gcc -O2 other.h -o v.h.gch").exits(0);
    assert_eq!(numbers.rebuilt_to_print("2"), ["a.c"]);
}
