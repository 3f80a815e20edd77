//! What becomes of the files that were in `dist/` before.

use rustix::process::{Pid, Signal, kill_process};

use super::{each, hello, manifest};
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
fn an_archive_gives_way_only_to_its_programs_next_one_for_its_target() {
    let project = hello("");
    project.write("dist/notes/todo.txt", "mine");
    project.run("release --target aarch64,riscv64").exits(0);
    project.write("dist/hello-1.2.0-riscv64-linux-musl.tar.gz", "repacked");
    project
        .run("release")
        .exits(0)
        .says("hello-1.2.0-riscv64-linux-musl.tar.gz is no part of this release")
        .never_says("removed");
    assert_eq!(
        each(&project, "/target"),
        ["x86_64-linux-musl", "aarch64-linux-musl"]
    );

    project
        .run("release --name other")
        .exits(0)
        .never_says("warning");
    project
        .run("release --version 2")
        .exits(0)
        .says("removed dist/hello-1.2.0-x86_64-linux-musl.tar.gz")
        .says("hello-1.2.0-aarch64-linux-musl.tar.gz stays, but is of another version");
    let listed =
        project.shell("cd dist && sha256sum -c SHA256SUMS && find * -type f | LC_ALL=C sort");
    let wanted = "hello-2-x86_64-linux-musl.tar.gz: OK\nhello-1.2.0-aarch64-linux-musl.tar.gz: OK\n\
                  other-1.2.0-x86_64-linux-musl.tar.gz: OK\nSHA256SUMS\n\
                  hello-1.2.0-aarch64-linux-musl.tar.gz\nhello-1.2.0-riscv64-linux-musl.tar.gz\n\
                  hello-2-x86_64-linux-musl.tar.gz\nmanifest.json\nnotes/todo.txt\n\
                  other-1.2.0-x86_64-linux-musl.tar.gz\n";
    assert_eq!(listed.exits(0).stdout, wanted);
    assert_eq!(manifest(&project)["kept"][1]["name"], "other");
}

#[test]
fn a_kill_at_any_rename_leaves_it_wholly_old_or_wholly_new() {
    let project = hello("");
    project.write("dist/notes/todo.txt", "mine");
    let contents = || {
        project
            .shell("find dist | sort; find dist -type f | sort | xargs sha256sum")
            .stdout
    };
    project
        .shell("trimaran release && cp -a dist ../old")
        .exits(0);
    let old = contents();
    project.run("release --version 2").exits(0);
    let new = contents();
    let mut seen = Vec::new();
    // strace counts each kind of call by itself.
    for calls in ["renameat2", "?rename,?renameat"] {
        for number in 1.. {
            let ran = project.shell(&format!(
                "rm -r dist && cp -a ../old dist && exec strace -o /dev/null \
                 -e 'inject={calls}:signal=KILL:when={number}' trimaran release --version 2 --no-cache"
            ));
            let now = contents();
            assert!(now == old || now == new, "at {calls} {number}:\n{now}");
            if ran.code != -1 {
                ran.exits(0);
                break;
            }
            seen.push(now);
        }
    }
    assert!(seen.contains(&old) && seen.contains(&new));
}

#[test]
fn a_folder_that_cannot_change_places_is_filled_where_it_is() {
    let project = hello("");
    project
        .shell("trimaran release --out . && trimaran release --out . --version 2")
        .exits(0);
    let refusing = "strace -o /dev/null -e inject=renameat2:error=EINVAL";
    project
        .shell(&format!(
            "trimaran release && {refusing} trimaran release --version 2"
        ))
        .exits(0);
    let listed = project.shell("find . -name 'hello-*' -o -name '.trimaran-*' | LC_ALL=C sort");
    assert_eq!(
        listed.stdout,
        "./dist/hello-2-x86_64-linux-musl.tar.gz\n./hello-2-x86_64-linux-musl.tar.gz\n"
    );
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
    project.run("release --name other").exits(0);
    project
        .shell("tar -tf dist/other-*")
        .exits(0)
        .never_says("hello-");
}
