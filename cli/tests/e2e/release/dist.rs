//! What becomes of the files that were in `dist/` before.

use rustix::process::{Pid, Signal, kill_process};

use super::hello;
use crate::faults::eventually;
use crate::project::{Project, c_main};

fn state(project: &Project) -> String {
    let listing = project.shell("find dist -printf '%p %i %m %T@\\n' | sort; sha256sum dist/*");
    listing.exits(0).stdout
}

#[test]
fn a_failure_or_an_interrupt_leaves_it_exactly_as_it_was() {
    let project = hello("");
    project.run("release").exits(0);
    let before = state(&project);
    let line = "release --version 2 --target x86_64,aarch64";
    for (body, cause) in [
        ("#ifdef __aarch64__\n#error not here\n#endif", "not here"),
        ("void absent(void); absent();", "undefined symbol `absent`"),
        ("return (char)-1 > 0;", "aarch64-linux-musl: the smoke test"),
    ] {
        project.write("main.c", c_main(body));
        project.run(line).exits(1).says(cause);
        assert_eq!(state(&project), before);
    }

    let started = project.outside("started");
    project.write(
        "main.c",
        c_main(&format!("fopen({started:?}, \"w\"); pause();")),
    );
    let mut release = project.trimaran(line).spawn().unwrap();
    eventually(|| started.exists());
    kill_process(Pid::from_child(&release), Signal::INT).unwrap();
    assert_eq!(release.wait().unwrap().code(), Some(130));
    assert_eq!(state(&project), before);
}

#[test]
fn its_own_stale_archives_go_and_all_other_files_stay() {
    let project = hello("");
    project.write("dist/notes/todo.txt", "mine");
    project
        .run("release --target x86_64,aarch64,riscv64")
        .exits(0);
    project.write("dist/hello-1.2.0-riscv64-linux-musl.tar.gz", "repacked");
    project
        .run("release")
        .exits(0)
        .says("removed dist/hello-1.2.0-aarch64-linux-musl.tar.gz")
        .says("hello-1.2.0-riscv64-linux-musl.tar.gz is no part of this release");
    project.run("release --version 2").exits(0);
    let listed = project.shell("find dist -type f -printf '%P\\n' | LC_ALL=C sort");
    let wanted = "SHA256SUMS\nhello-1.2.0-riscv64-linux-musl.tar.gz\n\
                  hello-2-x86_64-linux-musl.tar.gz\nmanifest.json\nnotes/todo.txt\n";
    assert_eq!(listed.stdout, wanted);
}

#[test]
fn another_tools_file_of_the_same_name_stops_the_release() {
    let project = hello("");
    project.write(
        "dist/manifest.json",
        r#"{ "name": "a web app", "artifacts": [] }"#,
    );
    let before = state(&project);
    project
        .run("release")
        .exits(2)
        .says("will not write over")
        .says("dist/manifest.json");
    assert_eq!(state(&project), before);
    project
        .run("release --out main.c")
        .exits(2)
        .says("cannot write to");
}

#[test]
fn a_release_never_includes_the_one_before_it() {
    let project = hello(r#"include = ["*"]"#);
    let sums = || {
        project
            .shell("trimaran release >&2 && sha256sum dist/*")
            .exits(0)
            .stdout
    };
    assert_eq!(sums(), sums());
}
