//! Machines share what they build, and no store can change a verdict or get a secret out.

mod mock;
mod seaweed;

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::symlink;

use crate::drivers::zig;
use crate::project::{HELLO_LL, NATIVE, Project, Ran, c_main};
use mock::Mock;
use seaweed::Seaweed;

const ADDRESS: &str = "TRIMARAN_REMOTE_CACHE";
const WRITE: &str = "TRIMARAN_REMOTE_CACHE_WRITE";
const WAIT: &str = "TRIMARAN_REMOTE_CACHE_WAIT";

/// A checkout at a new path with an empty cache. It is patient, as the tests keep the machine busy.
fn checkout(address: &str) -> Project {
    let main = format!("#include \"word.h\"\n{}", c_main("puts(WORD);"));
    let unreachable = "define i32 @unused(i32 %x) {\n  ret i32 %x\n}\n";
    let project = Project::new(&[
        ("a.c", &main),
        ("word.h", "#define WORD \"hello\"\n"),
        ("a.expected", "hello\n"),
        ("b.ll", &format!("{HELLO_LL}{unreachable}")),
        ("b.expected", "hello\n"),
    ]);
    let project = project.env(ADDRESS, address).env(WAIT, "60");
    project.env(WRITE, "").env("NO_PROXY", "127.0.0.1")
}

/// Gives it another home, with zig at another path and nothing in zig's cache.
fn on_another_machine(project: Project) -> Project {
    let (home, zig) = (project.outside("home"), zig());
    let folder = zig.parent().unwrap();
    let copy = home.join("trimaran").join(folder.file_name().unwrap());
    fs::create_dir_all(&copy).unwrap();
    fs::copy(&zig, copy.join("zig")).unwrap();
    symlink(folder.join("lib"), copy.join("lib")).unwrap();
    let project = project.env("HOME", &home).env("XDG_DATA_HOME", &home);
    project.env("ZIG_GLOBAL_CACHE_DIR", home.join("zig-cache"))
}

/// Gives the run, which must pass, and the cases that it built.
#[track_caller]
fn run(project: &Project, flags: &str) -> (Ran, Vec<String>) {
    let ran = project.matrix(&format!(". -v {flags}")).exits(0);
    let built = ran.cells().iter().filter(|it| it["build_cached"] == false);
    let mut built: Vec<String> = built
        .map(|it| it["case"].as_str().unwrap().into())
        .collect();
    built.dedup();
    (ran, built)
}

#[test]
fn a_second_machine_builds_nothing_with_s3_or_http() {
    let server = Seaweed::start();
    let in_s3 = || {
        checkout("s3://cache/some/prefix")
            .env("AWS_ENDPOINT_URL_S3", &server.s3)
            .env("AWS_ACCESS_KEY_ID", seaweed::KEY)
            .env("AWS_SECRET_ACCESS_KEY", seaweed::SECRET)
    };
    let targets = "--target x86_64-linux-musl --target aarch64-linux-gnu";
    let (ran, built) = run(&in_s3().env(WRITE, "1"), targets);
    ran.never_says("not sent");
    assert_eq!(built, ["a.c", "b.ll"]);

    let second = on_another_machine(in_s3());
    let (ran, built) = run(&second, targets);
    assert!(built.is_empty(), "{}", ran.said());
    let ran = ran.says(" 0 sent\n").never_says("built-in LLVM");
    ran.never_says(" -c ").never_says(seaweed::SECRET);
    // A new program links with the libraries that came, and zig never builds its own.
    second.write("word.h", "#define WORD \"changed\"\n");
    second.write("a.expected", "changed\n");
    assert_eq!(run(&second, targets).1, ["a.c"]);
    let found = second.shell("find ../home/zig-cache ../cache -name '*libc.a'");
    found.says("../cache/").never_says("zig-cache/");

    let (ran, built) = run(&in_s3().env("AWS_SECRET_ACCESS_KEY", "wrong"), NATIVE);
    ran.says("it refuses these credentials (HTTP 403)");
    assert_eq!(built, ["a.c", "b.ll"]);

    let address = format!("{}/plain/http", server.http);
    run(&checkout(&address).env(WRITE, "1"), NATIVE);
    let (ran, built) = run(&checkout(&address), NATIVE);
    assert!(built.is_empty(), "{}", ran.said());
}

#[test]
fn github_actions_shares_through_its_cache_service() {
    let mock = Mock::start();
    mock.state().login = Some("Bearer hunter2".into());
    let job = || {
        checkout("gha:")
            .env("ACTIONS_RESULTS_URL", &mock.url)
            .env("ACTIONS_RUNTIME_TOKEN", "hunter2")
    };
    run(&job().env(WRITE, "1"), NATIVE);
    // The entry of `a.c` is found, and was made with another header.
    let second = job();
    second.write("word.h", "#define WORD \"changed\"\n");
    second.write("a.expected", "changed\n");
    assert_eq!(run(&second, NATIVE).1, ["a.c"]);
}

#[test]
fn a_damaged_silent_or_absent_store_changes_no_verdict() {
    let mock = Mock::start();
    run(&checkout(&mock.url).env(WRITE, "1"), NATIVE);
    for entry in mock.state().entries.values_mut() {
        entry[0] ^= 1;
    }
    let builds_all = |project: Project, trouble: &str| {
        let (ran, built) = run(&project, NATIVE);
        ran.says(trouble);
        assert_eq!(built, ["a.c", "b.ll"]);
    };
    builds_all(checkout(&mock.url), "it holds damaged entries");

    mock.state().is_silent = true;
    let hasty = checkout(&mock.url).env(WRITE, "1").env(WAIT, "0.2");
    builds_all(hasty, "not sent; it answers too slowly");

    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr();
    let absent = checkout(&format!("http://{}", closed.unwrap())).env(WRITE, "1");
    builds_all(absent, "connection refused");
}

#[test]
fn credentials_reach_the_store_and_nothing_else() {
    let mock = Mock::start();
    mock.state().login = Some("Basic YW5uOmh1bnRlcjI=".into());
    let with_login = |login: &str| checkout(&mock.url.replace("//", &format!("//{login}@")));
    let project = with_login("ann:hunter2").env(WRITE, "1");
    project.write("c.my", "");
    project.write("front", "#!/bin/sh\nenv > ../seen\ncat b.ll\n");
    let suite = "[[suite]]\ncases = ['*.my']\nfrontend = { command = ['./front', '{file}'] }";
    project.write("trimaran.toml", suite);
    let ran = project.matrix(&format!("-v {NATIVE}")).exits(0);
    assert!(!ran.results.to_string().contains("hunter2"));
    ran.says(" sent\n").never_says("hunter2");
    assert!(!mock.state().entries.is_empty());
    let seen = fs::read_to_string(project.outside("seen")).unwrap();
    assert!(seen.contains("PATH=") && !seen.contains("hunter2"));
    let info = project.run("cache info").says("read and written");
    info.never_says("hunter2");

    // `run` hands a program the user's whole environment.
    let project = checkout("s3://cache")
        .env("AWS_ENDPOINT_URL_S3", &mock.url)
        .env("AWS_ACCESS_KEY_ID", "hunter2-name")
        .env("AWS_SECRET_ACCESS_KEY", "hunter2-secret")
        .env("AWS_SESSION_TOKEN", "hunter2-session");
    let print = "extern char **environ; while (*environ) puts(*environ++);";
    project.write("env.c", c_main(print));
    let ran = project.run("run env.c -v").exits(0).says("NO_PROXY=");
    ran.says("HTTP 403").never_says("hunter2");
}

#[test]
fn a_release_uses_nothing_from_the_store_unless_told_to() {
    let mock = Mock::start();
    let release = format!("release b.ll -v {NATIVE}");
    let told = || checkout(&mock.url).env("TRIMARAN_REMOTE_CACHE_RELEASE", "1");
    told().env(WRITE, "1").run(&release).exits(0);
    let second = told();
    second.run(&release).exits(0).never_says("built-in LLVM");

    // Not even what has come into the local cache.
    let requests = mock.state().requests;
    let second = second.env("TRIMARAN_REMOTE_CACHE_RELEASE", "");
    second.run(&release).exits(0).says("built-in LLVM");
    assert_eq!(mock.state().requests, requests);
}
