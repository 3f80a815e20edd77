//! `install.sh`, against a web server on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::{fs, thread};

use super::{config, hello};
use crate::project::{Project, Ran, c_main};

/// Serves the files in `folder` for as long as the tests run, and gives its address.
fn serve(folder: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let path = &head[0].split(' ').nth(1).unwrap()[1..];
            let (status, body) = match fs::read(folder.join(path)) {
                Ok(body) => ("200 OK", body),
                Err(_) => ("404 Not Found", Vec::new()),
            };
            let head = format!(
                "HTTP/1.0 {status}\r\nContent-Length: {}\r\n\r\n",
                body.len()
            );
            let _ = stream.write_all(&[head.as_bytes(), &body].concat());
        }
    });
    address
}

const PREFIX: &str = "../my pre'fix";

/// As `curl … | sh` runs it, with no folder of its own.
fn install(project: &Project, words: &str) -> Ran {
    project.shell(&format!(
        "sh -s -- --prefix \"{PREFIX}\" {words} <../install.sh"
    ))
}

/// Versions 1 and 2 of a program that prints its version, on a server.
fn published() -> Project {
    let project = hello("").env("no_proxy", "127.0.0.1");
    let address = serve(project.outside("www"));
    let settings = format!(
        r#"formats = ["installer"]
        url = "{address}/it's$(false)/v{{version}}"
        cflags = ['-DVERSION="{{version}}"']
        include = ["share"]"#
    );
    project.write("trimaran.toml", config(&settings));
    project.write("main.c", c_main("puts(VERSION);"));
    project.write("share/hello/a b.txt", "data");
    for version in ["1", "2"] {
        let out = format!("\"../www/it's$(false)/v{version}\"");
        let line = format!("release --target aarch64,x86_64 --version {version} --out {out}");
        project.run(&line).exits(0);
    }
    let copy = "cp ../www/*/v2/install.sh .. && shellcheck ../install.sh";
    project.shell(copy).exits(0);
    project
}

#[test]
fn it_installs_lists_switches_and_removes_versions() {
    let project = published();
    let in_use = || project.shell(&format!("\"{PREFIX}/bin/hello\"")).stdout;
    let left = || {
        project
            .shell(&format!("cd \"{PREFIX}\" && find . ! -type d"))
            .stdout
    };
    install(&project, "").exits(0);
    assert_eq!(in_use(), "2\n");
    assert_eq!(
        project.read(&format!("{PREFIX}/share/hello/a b.txt")),
        "data"
    );
    install(&project, "install 1").exits(0);
    install(&project, "1").exits(0);
    assert_eq!(in_use(), "1\n");
    assert_eq!(install(&project, "list").exits(0).stdout, "* 1\n  2\n");
    install(&project, "use 2").exits(0);
    install(&project, "use 3").exits(1).says("not installed");
    install(&project, "3").exits(1).says("cannot get");
    install(&project, "remove 1").exits(0);
    assert_eq!(in_use(), "2\n");
    install(&project, "remove 2").exits(0);
    assert_eq!(left(), "");

    // An ARM machine gets the other archive.
    project.write(
        "../arm/uname",
        "#!/bin/sh\n[ $1 = -m ] && echo arm64 || echo Linux\n",
    );
    let on_arm = "PATH=$PWD/../arm:$PATH sh ../install.sh --prefix ../arm >&2 &&
        qemu-aarch64 ../arm/bin/hello";
    assert_eq!(project.shell(on_arm).exits(0).stdout, "2\n");

    let damage = "for archive in ../www/*/v2/*.tar.gz; do echo >>\"$archive\"; done";
    project.shell(damage).exits(0);
    install(&project, "")
        .exits(1)
        .says("does not have the hash");
    assert_eq!(left(), "");
}

#[test]
fn it_never_deletes_a_file_that_it_did_not_install() {
    let project = hello("formats = [\"installer\"]\ninclude = [\"notes\"]");
    project.write("notes", "shipped");
    project.run("release").exits(0);
    let script = |words: &str| project.shell(&format!("sh dist/install.sh --prefix ../p {words}"));
    project.write("../p/bin/hello", "mine");
    script("").exits(1).says("is in the way");
    assert_eq!(project.read("../p/bin/hello"), "mine");

    project.shell("rm ../p/bin/hello").exits(0);
    script("").exits(0);
    project.shell("rm ../p/bin/hello").exits(0);
    let mine = ["bin/hello", "opt/hello/1.2.0/notes", "opt/hello/1.2.0/new"];
    for file in mine {
        project.write(&format!("../p/{file}"), "mine");
    }
    script("").exits(1).says("notes is in the way");
    script("remove ..").exits(1);
    script("remove 1.2.0").exits(0).says("with your own files");
    for file in mine {
        assert_eq!(project.read(&format!("../p/{file}")), "mine");
    }
    assert!(!project.outside("p/opt/hello/1.2.0/hello").exists());
}

#[test]
fn no_installer_but_the_programs_own_is_replaced() {
    let project = hello("formats = [\"installer\", \"deb\"]");
    project.write("dist/install.sh", "mine");
    project.run("release").exits(2).says("will not write over");
    project.shell("rm dist/install.sh").exits(0);
    project.run("release --target x86_64,aarch64").exits(0);
    project
        .run("release --version 2")
        .exits(0)
        .says("removed dist/hello-1.2.0-x86_64-linux-musl.deb");
    project
        .run("release --name other")
        .exits(2)
        .says("belongs to the release of hello");
    project.run("release --name other --format deb").exits(0);
    let checked = project.shell("cd dist && sha256sum --strict -c SHA256SUMS");
    assert_eq!(checked.exits(0).stdout.lines().count(), 6);
}
