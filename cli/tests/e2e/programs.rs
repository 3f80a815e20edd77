//! `build` and `run`, and the smaller commands.

use crate::debuggee::Debuggee;
use crate::project::{HELLO_C, HELLO_LL, Project, c_main};

#[test]
fn build_makes_each_kind_of_output() {
    let project = Project::new(&[("a.ll", HELLO_LL)]);
    project
        .run("build a.ll --target riscv64 --release -o 'out dir/-x'")
        .exits(0);
    assert_eq!(project.shell("qemu-riscv64 'out dir/-x'").stdout, "hello\n");
    project.run("build a.ll --target arm64 --emit obj").exits(0);
    project
        .shell("llvm-readelf-22 -h a.o")
        .says("AArch64")
        .says("Relocatable");
    project
        .run("build a.ll --target arm64 --emit asm")
        .exits(0)
        .says("bl\tputs");
    project
        .shell("llvm-as-22 a.ll && trimaran build a.bc --emit ir")
        .exits(0)
        .says("@main()")
        .never_says("triple");
    project.run("build a.ll -o /dev/null").exits(0);
    project.shell("test -c /dev/null").exits(0);
}

#[test]
fn build_never_writes_over_what_the_user_wrote() {
    let files = [
        ("a.ll", HELLO_LL),
        ("b.c", HELLO_C),
        ("a.expected", "hello\n"),
        ("trimaran.toml", ""),
        ("other.ll", HELLO_LL),
        ("other.expected", "hello\n"),
        ("b", "a fixture\0"),
        ("b.o", "another compiler's\0"),
        ("b.out", "hello\n"),
        ("b.expected", ""),
    ];
    let project = Project::new(&files);
    project.shell("ln -s b.c alias").exits(0);
    for output in [
        "a.ll",
        "a.ll --emit ir",
        "other.ll --emit ir",
        "b.c",
        "alias",
        "a.expected",
        "trimaran.toml",
        "b.out --emit asm",
        "b.expected",
    ] {
        project
            .run(&format!("build a.ll -o {output}"))
            .exits(2)
            .says("will not write over");
    }
    for line in ["build b.c", "build b.c --emit obj"] {
        project.run(line).exits(2).says("will not write over");
    }
    assert!(files.iter().all(|(name, text)| project.read(name) == *text));
}

#[test]
fn build_replaces_its_own_output_until_the_user_edits_it() {
    let without_attributes = "strace -o /dev/null -e inject=fsetxattr:error=EOPNOTSUPP";
    for (wrapper, emit) in [
        ("", "exe"),
        ("", "ir"),
        ("", "obj"),
        ("", "asm"),
        (without_attributes, "exe"),
    ] {
        let project = Project::new(&[("a.ll", HELLO_LL)]);
        let build = format!("{wrapper} trimaran build a.ll --emit {emit} -o out");
        project
            .shell(&format!("{build} && trimaran cache clean"))
            .exits(0);
        project.write("a.ll", HELLO_LL.replace("hello", "howdy"));
        project
            .shell(&format!("{build} --no-cache && grep -q howdy out"))
            .exits(0);
        assert_eq!(project.path(".out.trimaran").exists(), !wrapper.is_empty());
        project
            .shell(&format!("echo '; mine' >> out && {build}"))
            .exits(2)
            .says("it has changed since");
    }
}

#[test]
fn build_spares_a_source_that_it_wrote_itself() {
    let project = Project::new(&[("a.ll", HELLO_LL)]);
    project.run("build a.ll --emit ir -o b.ll").exits(0);
    project
        .run("build b.ll -o ./b.ll")
        .exits(2)
        .says("it is the source");
}

#[test]
fn build_shows_the_compilers_warnings() {
    let project = Project::new(&[("a.c", &format!("#warning mind the gap\n{HELLO_C}"))]);
    for emit in ["exe", "obj", "obj", "asm"] {
        let ran = project.run(&format!("build a.c --emit {emit}")).exits(0);
        assert!(
            ran.stderr.contains("warning: mind the gap"),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn a_failed_build_is_exit_1_and_leaves_the_earlier_program() {
    let project = Project::new(&[("a.c", HELLO_C)]);
    project.run("build a.c").exits(0);
    project.write("a.c", "int main(void) { return absent; }");
    project
        .run("build a.c")
        .exits(1)
        .says("a.c:1:")
        .says("absent");
    assert_eq!(project.shell("./a").stdout, "hello\n");
}

#[test]
fn run_gives_the_program_the_callers_streams_arguments_and_environment() {
    let body = "printf(\"%s %s %c\", argv[1], getenv(\"MINE\"), getchar()); if (argc > 2) abort(); return 7;";
    let project = Project::new(&[("a.c", &c_main(body))]).env("MINE", "mine");
    for target in ["x86_64", "aarch64", "riscv64-linux-gnu"] {
        let ran = project.shell(&format!(
            "echo in | trimaran run a.c --target {target} -- --flag"
        ));
        assert_eq!(ran.exits(7).stdout, "--flag mine i");
    }
    project.run("run a.c -- one two").exits(134).says("SIGABRT");
}

#[test]
fn only_a_command_that_compares_needs_the_suites_reference() {
    let suite = "[[suite]]\ncases = ['*.ll']\nreference = { command = ['absent', '{file}'] }";
    let project = Project::new(&[("a.ll", HELLO_LL), ("trimaran.toml", suite)]);
    assert_eq!(project.run("run a.ll").exits(0).stdout, "hello\n");
    let ran = project.run("matrix").exits(2);
    ran.says("the reference `absent` is missing");
}

#[test]
fn run_waits_for_a_debugger() {
    let project = Project::new(&[("a.c", &c_main("int answer = 41 + argc;\nreturn answer;"))]);
    let debuggee = Debuggee::start(&project, "a.c --target aarch64");
    let on_loopback = format!(" 0100007F:{:04X} 00000000:0000 0A ", debuggee.port);
    assert!(
        std::fs::read_to_string("/proc/net/tcp")
            .unwrap()
            .contains(&on_loopback)
    );
    let session = debuggee.gdb(&["break a.c:9", "continue", "print answer", "continue"]);
    project.shell(&session).says("$1 = 42");
    assert_eq!(debuggee.wait().status.code(), Some(42));
}

#[test]
fn completions_are_a_working_script() {
    let project = Project::new(&[]);
    let script = "trimaran completions bash > c.sh && bash -c '. ./c.sh; COMP_WORDS=(trimaran ma); COMP_CWORD=1; _trimaran trimaran ma trimaran; echo $COMPREPLY'";
    assert_eq!(project.shell(script).stdout, "matrix\n");
}
