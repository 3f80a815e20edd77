//! Other checkouts, and changes in the middle of a run.

use crate::project::{HELLO_C, HELLO_LL, NATIVE, Project, TRIMARAN, c_main};

use super::Numbers;

#[test]
fn a_second_checkout_shares_all_that_does_not_hold_its_path() {
    for driver in ["", "--cc clang-22", "--cc gcc"] {
        let checkout = || {
            let header = format!(
                "//@ cflags = ['-I{{root}}/inc']\n#include <v.h>\n{}",
                c_main("puts(__FILE__); return v();")
            );
            let rooted = format!(
                "//@ cflags = ['-DROOT=\"{{root}}\"']\n{}",
                c_main("fputs(ROOT, stdout);")
            );
            Project::new(&[
                ("a.ll", HELLO_LL),
                ("header.c", &header),
                ("inc/v.h", "static int v(void) { return 0; }"),
                ("rooted.c", &rooted),
            ])
        };
        let line = format!("a.ll header.c rooted.c {NATIVE} --profile debug,release {driver}");
        let first = checkout();
        first.matrix(&line).exits(0);
        let second = checkout().env("TRIMARAN_CACHE", first.outside("cache"));
        let ran = second.matrix(&line).exits(0);
        for cell in ran.cells() {
            assert_eq!(
                cell["build_cached"],
                cell["case"] != "rooted.c",
                "{driver} {cell}"
            );
        }
        assert_eq!(
            ran.cells_of("rooted.c")[0]["stdout"],
            second.root.to_str().unwrap()
        );

        second.write("inc/v.h", "static int v(void) { return 1; }");
        second.matrix(&line).exits(1);
        first.matrix(&line).exits(0);
    }
}

#[test]
fn a_cached_run_starts_no_tool_and_keeps_the_warnings() {
    let source = format!("#warning take care\n#include <stdint.h>\n{HELLO_C}");
    let project = Project::new(&[("a.c", &source), ("b.ll", HELLO_LL)]);
    let line = format!("{NATIVE} --verbose");
    project.matrix(&line).exits(0).says("zig cc -target");
    let ran = project
        .matrix(&line)
        .exits(0)
        .never_says("zig cc -target")
        .never_says("ld.lld")
        .never_says("built-in LLVM");
    assert!(ran.results.to_string().contains("take care"));
}

#[test]
fn watching_a_compilation_changes_neither_its_output_nor_its_messages() {
    for driver in ["", "--cc clang-22", "--cc gcc"] {
        let main = "#if __has_include(\"none.h\")\n#endif\nint main(void) { return 0; }\n";
        let project = Project::new(&[
            ("plain.c", HELLO_C),
            (
                "strict.c",
                &format!("//@ cflags = ['-Wsystem-headers', '-Werror']\n{main}"),
            ),
            ("asks.c", &format!("//@ sources = ['part.S']\n{main}")),
            (
                "part.S",
                ".data\n.byte 1\n.section .note.GNU-stack,\"\",@progbits\n",
            ),
        ]);
        for source in ["plain.c", "strict.c", "asks.c"] {
            let build = |flag| {
                let ran = project.run(&format!(
                    "build {source} {NATIVE} {driver} --release {flag} -o out"
                ));
                ran.exits(0).never_says("tripwire");
                std::fs::read(project.path("out")).unwrap()
            };
            assert!(build("") == build("--no-cache"), "{source} {driver}");
        }
    }
}

#[test]
fn a_folder_that_is_swapped_during_a_compilation_is_not_remembered() {
    for swap in ["ln -sfn B inc", "mv A old; mv B A"] {
        let wrapper = format!(
            "#!/bin/sh\ngcc \"$@\" || exit\ncase \"$*\" in *' a.c') mkdir ../swapped 2>/dev/null && {{ {swap}; }}; esac; true"
        );
        let files = [
            ("cc", wrapper.as_str()),
            ("A/v.h", "#define V 1"),
            ("B/v.h", "#define V 2"),
        ];
        let numbers = Numbers::new(
            "--cc ./cc --target x86_64",
            "#include \"inc/v.h\"",
            "V",
            &files,
        );
        numbers.project.shell("ln -s A inc").exits(0);
        numbers.rebuilt_to_print("1");
        numbers.settles_at("2");
    }
}

#[test]
fn a_step_with_a_flag_that_is_not_understood_always_runs() {
    let numbers = Numbers::new(NATIVE, "//@ cflags = ['@more']", "V", &[("more", "-DV=1")]);
    numbers.rebuilt_to_print("1");
    assert_eq!(numbers.rebuilt_to_print("1"), ["a.c"]);
    numbers.edit_quietly("more", "1", "2");
    numbers.rebuilt_to_print("2");
}

#[test]
fn what_a_linker_script_leads_to_is_watched() {
    let head = "//@ libs = ['./all.ld']\nint v(void);";
    let numbers = Numbers::new(
        "--cc gcc --target x86_64",
        head,
        "v()",
        &[("all.ld", "INPUT(\"the v.o\")")],
    );
    for value in ["1", "2"] {
        let compile =
            format!("echo 'int v(void) {{ return {value}; }}' | gcc -c -xc - -o 'the v.o'");
        numbers.project.shell(&compile).exits(0);
        numbers.settles_at(value);
    }
}

#[test]
fn a_run_outlives_the_replacement_of_its_binary() {
    let config = "[[suite]]\ncases = ['*.my']\nfrontend = { command = ['./mycc', '{file}'] }";
    let replace =
        "#!/bin/sh\nrm copy; printf '#!/bin/sh\\nexit 9' >copy; chmod +x copy; cat \"$1\"";
    let project = Project::new(&[
        ("trimaran.toml", config),
        ("mycc", replace),
        ("a.my", HELLO_LL),
    ]);
    let script = format!("cp '{TRIMARAN}' copy && ./copy matrix {NATIVE}");
    project.shell(&script).exits(0);
    assert_eq!(
        project.matrix(NATIVE).exits(0).cells()[0]["build_cached"],
        true
    );
}
