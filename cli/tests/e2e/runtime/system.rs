//! Files, child processes and sockets, where the corpus cannot set the scene or name the target.

use std::fs;

use super::built;
use crate::project::{Project, repository};

const WINDOWS: &str = "--target x86_64-windows-gnu";

/// Starts itself, since no other program is on every system.
const OWN_CHILD: &str = r#"use std::io::{self, Error};
use std::process::{self, Command, Stdio};
use std::time::{self, Duration};
use std::{env, fs};

fn main() -> Result<(), Error> {
    let args = env::args();
    match args.get(1).unwrap_or("") {
        "show" => println("{args[2..]} {env::var("NEW")} {env::var("OLD")} {fs::exists("here")}"),
        "echo" => while let Some(line) = io::read_line() {
            println(line);
            eprintln(line);
        },
        "sleep" => time::sleep(Duration::from_secs(600)),
        _ => return parent(fs::canonicalize(args[0])?),
    }
    process::exit(7)
}

fn parent(own: String) -> Result<(), Error> {
    fs::create_dir_all("folder/here")?;
    let words = ["show", "", "a b", "\"", "x\\", "y z\\", "\\\"é😀", "%OLD% $OLD *"];
    let mut show = Command::new(own).args(words).env("NEW", "1").env_remove("OLD");
    println(show.current_dir("folder").status()?);

    let text = "0123456789\n".repeat(120_000).bytes();
    let output = Command::new(own).arg("echo").output_with(text)?;
    println("{output.stdout == text} {output.stderr == text}");

    let child = Command::new(own).arg("sleep").stdin(Stdio::Null).spawn()?;
    println(child.try_wait()?);
    child.kill()?;
    println("{child.wait()?.success()} {Command::new("absent").status()}");
    Ok(())
}
"#;

const OWN_CHILD_SAYS: &str = r#"["", "a b", "\"", "x\\", "y z\\", "\\\"é😀", "%OLD% $OLD *"] Some("1") None true
exit code 7
true true
None
false Err(absent: no such file or directory)
"#;

/// Runs cases of the corpus's `system/`, with the memory check.
fn check_corpus(cases: &[&str], targets: &str) {
    let config = "[[suite]]\ncases = ['*.tri']\nenv = { TRI_CHECK_MEMORY = '1' }";
    let project = Project::new(&[("trimaran.toml", config)]);
    for case in cases {
        for name in [format!("{case}.tri"), format!("{case}.expected")] {
            let original = repository().join("compiler/corpus/system").join(&name);
            project.write(&name, fs::read(original).unwrap());
        }
    }
    let ran = project.matrix(&format!("{targets} --profile debug"));
    let cells = cases.len() * targets.matches("--target").count();
    assert_eq!(
        ran.exits(0)
            .cells()
            .iter()
            .filter(|it| it["status"] == "passed")
            .count(),
        cells
    );
}

#[test]
fn linux_has_it_all_at_each_width_and_byte_order() {
    let cases = [
        "streams",
        "folders",
        "links",
        "odd_names",
        "children",
        "loopback",
    ];
    check_corpus(&cases, "--target s390x --target armv7-linux-gnu");
}

#[test]
fn wasi_has_files_and_links() {
    check_corpus(&["files", "streams", "folders", "links"], "--target wasm32");
}

#[test]
fn windows_has_files_and_sockets() {
    check_corpus(&["files", "streams", "folders", "loopback"], WINDOWS);
}

#[test]
fn it_all_links_for_macos() {
    let project = Project::copy_of("compiler/corpus/system");
    for case in ["streams", "links", "children", "loopback"] {
        let line = format!("build {case}.tri --target aarch64-macos -o {case}");
        project.run(&line).exits(0);
    }
}

#[test]
fn a_child_gets_its_arguments_and_pipes_on_linux_and_windows() {
    let project = Project::new(&[("a.tri", OWN_CHILD)]).env("OLD", "1");
    for target in ["--target x86_64", WINDOWS] {
        let ran = project.run(&format!("run a.tri --release {target}"));
        assert_eq!(ran.exits(0).stdout, OWN_CHILD_SAYS, "{target}");
    }
}

#[test]
fn windows_follows_no_link_out_of_a_tree_and_runs_no_batch_file() {
    let source = r#"use std::{fs, process::Command};
        fn main() {
            println("{fs::is_symlink("tree/link")} {fs::same_file("tree/link/only", "real/only")}");
            let _ = fs::remove_dir_all("tree");
            println(Command::new("./script.BAT").status());
        }"#;
    let project = Project::new(&[("a.tri", source), ("real/only", "x"), ("script.BAT", "")]);
    project
        .shell("mkdir tree; ln -s ../real tree/link")
        .exits(0);
    let ran = project.run(&format!("run a.tri {WINDOWS}")).exits(0);
    assert_eq!(
        ran.stdout,
        "true Ok(true)\nErr(./script.BAT: not supported)\n"
    );
    assert_eq!(project.read("real/only"), "x");
}

#[test]
fn a_buffered_write_survives_a_panic_and_its_failure_is_never_silent() {
    let project = built(
        r#"use std::{env, fs::File};
           fn main() {
               let file = File::create("out").unwrap();
               file.write("x".repeat(5000)).unwrap();
               match env::args()[1] {
                   "panic" => panic("stop"),
                   "close" => println(file.close()),
                   _ => {}
               }
           }"#,
    );
    project.shell("./program panic").exits(101);
    assert_eq!(project.read("out").len(), 5000);

    let limited = |how| project.shell(&format!("trap '' XFSZ; ulimit -f 1; ./program {how}"));
    limited("forget")
        .exits(101)
        .says("panic: cannot write to out");
    limited("close")
        .exits(0)
        .says("Err(out: input or output error)");
}

#[test]
fn a_fifo_and_an_odd_argument_work_compiled_and_interpreted() {
    let project = built(
        r#"use std::{env, fs::{self, File}};
           fn main() {
               let name = env::args()[1];
               let fifo = File::open(name).unwrap();
               println("{fs::metadata(name).unwrap().kind()} {fifo.read_line()} {fifo.read(1)}");
           }"#,
    );
    for run in ["./program", "trimaran eval program.tri"] {
        let script = format!(
            r#"name=$(printf 'caf\351'); mkfifo $name; echo line > $name & {run} $name; rm $name"#
        );
        let ran = project.shell(&script).exits(0);
        assert_eq!(ran.stdout, "Other Ok(Some(\"line\")) Ok([])\n", "{run}");
    }
}

#[test]
fn a_programs_own_names_come_before_the_librarys() {
    let source = r#"use std::fs::*;
        trait Own { fn find_map(self) -> i64; fn read_line(self) -> i64 { 2 } }
        impl Own for [i64] { fn find_map(self) -> i64 { 1 } }
        struct File(i64);
        fn copy() -> File { File(3) }
        fn main() { println("{[0].find_map()} {[0].read_line()} {copy()} {exists("absent")}"); }"#;
    let ran = Project::new(&[("a.tri", source)]).run("eval a.tri");
    assert_eq!(ran.exits(0).stdout, "1 2 File(3) false\n");
}

#[test]
fn the_page_on_the_system_shows_what_its_examples_print() {
    let page = fs::read_to_string(repository().join("docs/system.md")).unwrap();
    let blocks: Vec<_> = page.split("\n```").skip(1).step_by(2).collect();
    assert!(blocks.len() >= 10);
    for pair in blocks.chunks(2) {
        let project = Project::new(&[("a.tri", pair[0].strip_prefix("tri\n").unwrap())]);
        let shown = pair[1].strip_prefix("output\n").unwrap();
        assert_eq!(
            project.run("eval a.tri").exits(0).stdout,
            format!("{shown}\n")
        );
    }
}
