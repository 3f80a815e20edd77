//! `--changed`: which cells run again.

mod front_ends;
mod steering;

use crate::project::{HELLO_C, HELLO_LL, NATIVE, Project, Ran, c_main};

/// Prints the file that its argument names, or else its stdin.
fn cat(comments: &str) -> String {
    let body = "FILE *in = argc > 1 ? fopen(argv[1], \"r\") : stdin;\n\
                for (int c; (c = getc(in)) != EOF;) putchar(c);";
    format!("{comments}\n{}", c_main(body))
}

/// Fails while the file `broken` lies beside the project, which no setting tells.
fn fragile(project: &Project) -> String {
    let flag = project.outside("broken");
    c_main(&format!("return access({flag:?}, F_OK) == 0;"))
}

fn changed(project: &Project) -> Ran {
    project.matrix(&format!("{NATIVE} --changed --explain"))
}

impl Ran {
    /// Checks the cells that ran, each by its case.
    #[track_caller]
    fn reruns(self, wanted: &[&str]) -> Ran {
        let ran = self.cells().iter().filter(|cell| cell["rerun"] != false);
        let ran: Vec<_> = ran.map(|cell| cell["case"].as_str().unwrap()).collect();
        assert_eq!(ran, wanted, "{}", self.said());
        self
    }
}

#[test]
fn a_cell_runs_again_when_anything_that_it_rests_on_changes() {
    let greets = c_main("puts(WORD);").replace("int main", "#include \"word.h\"\nint main");
    let project = Project::new(&[
        (
            "checked.c",
            &format!("//@ check = 'CHECK'\n// CHECK: hello\n{HELLO_C}"),
        ),
        (
            "copies.c",
            &cat("//@ files = ['data']\n//@ args = ['data/in']"),
        ),
        ("copies.expected", "one"),
        ("data/in", "one"),
        ("header.c", &greets),
        ("header.expected", "one\n"),
        ("word.h", "#define WORD \"one\"\n"),
        ("ir.ll", HELLO_LL),
        ("ir.expected", "hello\n"),
        ("reads.c", &cat("")),
        ("reads.stdin", "one"),
        ("reads.expected", "one"),
    ]);
    let all = ["checked.c", "copies.c", "header.c", "ir.ll", "reads.c"];
    project.matrix(NATIVE).exits(0).reruns(&all);
    changed(&project).exits(0).reruns(&[]);
    for (file, from, to, case, why) in [
        (
            "checked.c",
            "CHECK: hello",
            "CHECK: other",
            "checked.c",
            "its expected output changed",
        ),
        (
            "data/in",
            "one",
            "two",
            "copies.c",
            "its stdin or `files` changed",
        ),
        ("word.h", "one", "two", "header.c", "word.h changed"),
        ("ir.ll", "hello", "jello", "ir.ll", "its program changed"),
        (
            "ir.expected",
            "hello",
            "jello",
            "ir.ll",
            "its expected output changed",
        ),
        (
            "ir.ll",
            "@text =",
            ";@ exit = 3\n@text =",
            "ir.ll",
            "its settings changed",
        ),
        (
            "reads.stdin",
            "one",
            "two",
            "reads.c",
            "its stdin or `files` changed",
        ),
    ] {
        let original = project.read(file);
        project.write(file, original.replace(from, to));
        changed(&project).exits(1).reruns(&[case]).says(why);
        project.write(file, original);
        changed(&project).exits(0).reruns(&[case]);
    }
    project.write("ir.ll", format!("{HELLO_LL}; The program is the same.\n"));
    changed(&project).exits(0).reruns(&[]);
    project.matrix(NATIVE).exits(0).reruns(&all);
    let uncached = project.matrix(&format!("{NATIVE} --changed --no-cache"));
    uncached.exits(0).reruns(&all);
}

#[test]
fn a_cell_whose_inputs_are_unknown_always_runs() {
    let config = "[[suite]]\nname = 'own'\ncases = ['*.c']\n\
                  [[suite]]\nname = 'referred'\ncases = ['r.ll']\n\
                  reference = { command = ['echo', 'hello'] }";
    let defined = format!(
        "//@ cflags = ['-DFILE_NAME=\"{{root}}/in\"']\n{}",
        c_main("puts(FILE_NAME);")
    );
    let project = Project::new(&[
        ("trimaran.toml", config),
        ("argument.c", &cat("//@ args = ['{dir}/in']")),
        ("cwd.c", &cat("//@ cwd = '{root}'\n//@ args = ['in']")),
        ("defined.c", &defined),
        ("known.c", HELLO_C),
        ("variable.c", &cat("//@ env = { DATA = 'a:{root}' }")),
        ("xfail.c", &cat("//@ xfail = 'wrong'\n//@ exit = 1")),
        ("r.ll", HELLO_LL),
        ("in", "text"),
    ]);
    changed(&project).exits(0);
    let unknown = [
        "argument.c",
        "cwd.c",
        "defined.c",
        "variable.c",
        "xfail.c",
        "r.ll",
    ];
    let ran = changed(&project).exits(0).reruns(&unknown);
    ran.says("holds the project's path").says("its reference");

    let runner = "[target.x86_64]\nrunner = ['env', '{exe}']";
    for (config, flags, why) in [
        (runner, NATIVE, "its runner"),
        ("", "--target x86_64-linux-gnu", "shared libraries"),
    ] {
        let project = Project::new(&[("trimaran.toml", config), ("a.ll", HELLO_LL)]);
        project.matrix(flags).exits(0);
        let ran = project.matrix(&format!("{flags} --changed --explain"));
        ran.exits(0).reruns(&["a.ll"]).says(why);
    }
}

#[test]
fn a_failure_or_a_flaky_run_ends_an_earlier_pass() {
    let project = Project::new(&[]);
    project.write("a.c", fragile(&project));
    for flags in ["", "--no-cache"] {
        project.matrix(NATIVE).exits(0);
        std::fs::write(project.outside("broken"), "").unwrap();
        project.matrix(&format!("{NATIVE} {flags}")).exits(1);
        changed(&project).exits(1).says("did not pass last time");
        std::fs::remove_file(project.outside("broken")).unwrap();
    }

    project.write(
        "a.c",
        fragile(&project)
            .replace("access(", "unlink(")
            .replace(", F_OK", ""),
    );
    project.matrix(NATIVE).exits(0);
    std::fs::write(project.outside("broken"), "").unwrap();
    project
        .matrix(&format!("{NATIVE} --retries 1"))
        .judges("a.c", &["flaky:exit"]);
    changed(&project).exits(0).reruns(&["a.c"]);
    changed(&project).exits(0).reruns(&[]);
}

#[test]
fn cells_that_must_agree_run_together() {
    let source = |word| {
        c_main(&format!(
            "#ifdef __aarch64__\nputs(\"{word}\");\n#else\nputs(\"same\");\n#endif"
        ))
    };
    let project = Project::new(&[("a.c", &source("same"))]);
    let both = || project.matrix("--target x86_64,aarch64 --changed");
    both().exits(0);
    both().exits(0).reruns(&[]);
    project.write("a.c", source("other"));
    both().exits(1).judges("a.c", &["failed:diverged"]);

    // Each passes by itself, which proves nothing of the two. A merge sees that too.
    project.write("trimaran.toml", "[matrix]\ntargets = ['x86_64', 'aarch64']");
    std::fs::remove_dir_all(project.path(".trimaran")).unwrap();
    for target in ["x86_64", "aarch64"] {
        project.matrix(&format!("--target {target}")).exits(0);
        let line = format!("matrix --target {target} --changed --json {target}.json");
        project.run(&line).says("1 cell not run again");
    }
    project
        .run("report x86_64.json aarch64.json")
        .exits(1)
        .says("diverged");
    both().exits(1).reruns(&["a.c", "a.c"]);
}

#[test]
fn another_emulator_or_other_arguments_for_it_are_a_change() {
    let project = Project::new(&[("a.ll", HELLO_LL)]);
    let emulated = |project: &Project| {
        project
            .matrix("--target aarch64 --changed --explain")
            .exits(0)
    };
    emulated(&project);
    emulated(&project).reruns(&[]);
    project.write(
        "trimaran.toml",
        "[target.aarch64]\nqemu-args = ['-seed', '1']",
    );
    let ran = emulated(&project).says("its runner changed");

    let usual = ran.results["targets"][0]["runner"][0].as_str().unwrap();
    let mut binary = std::fs::read(usual).unwrap();
    let path = format!(
        "{}:{}",
        project.outside("").display(),
        std::env::var("PATH").unwrap()
    );
    let project = project.env("PATH", path);
    let copy = project.outside("qemu-aarch64");
    for _ in 0..2 {
        binary.push(0);
        let _ = std::fs::remove_file(&copy);
        trimaran_process::write_executable(&copy, &binary).unwrap();
        emulated(&project).says("its runner changed");
    }
}

#[test]
fn every_report_says_what_did_not_run() {
    let project = Project::new(&[("a.ll", HELLO_LL), ("b.ll", HELLO_LL)]);
    let summary = project.outside("summary.md");
    let project = project
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_STEP_SUMMARY", &summary);
    project.run(&format!("matrix {NATIVE} a.ll")).exits(0);
    for shard in 1..=2 {
        let line = format!("matrix {NATIVE} --changed --shard {shard}/2 --json {shard}.json");
        project.run(&line).exits(0);
    }
    std::fs::remove_file(&summary).unwrap();
    let said = "not run again: unchanged since the last pass";
    let merged = project.with_results("report 1.json 2.json --junit junit.xml --html page.html");
    let merged = merged.exits(0).reruns(&["b.ll"]);
    merged.says(&format!("1 cell {said}")).says("a.ll  same");
    assert_eq!(project.read("junit.xml").matches(said).count(), 1);
    assert!(project.read("page.html").contains(said));
    assert!(std::fs::read_to_string(summary).unwrap().contains(said));
}
