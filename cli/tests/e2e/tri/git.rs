//! Git dependencies, from real repositories on this machine.

use crate::project::Project;

const COMMIT: &str =
    "git add -A && git -c user.name=A -c user.email=a@example.org commit -qm change";

/// An app that prints `words::N`, and beside it the repository `words` with the tag `v1`.
fn project(source: &str) -> Project {
    let project = Project::new(&[
        ("words/tri.toml", "[package]\nname = 'words'"),
        ("words/lib.tri", "pub const N: i64 = 1;"),
        ("app/main.tri", "fn main() { print(words::N); }"),
    ]);
    let project = project.env("GIT_CONFIG_GLOBAL", "/dev/null");
    depend_on(&project, source);
    in_repository(
        &project,
        &format!("git init -qb main && {COMMIT} && git tag v1"),
    );
    project
}

fn depend_on(project: &Project, source: &str) {
    let manifest = format!("[package]\nname = 'app'\n[dependencies]\nwords = {{ {source} }}");
    project.write("app/tri.toml", manifest);
}

fn in_repository(project: &Project, script: &str) -> String {
    let ran = project.shell(&format!("cd words && {script}")).exits(0);
    ran.stdout.trim().to_owned()
}

/// Commits another text of the library, and gives the hash.
fn publish(project: &Project, library: &str) -> String {
    project.write("words/lib.tri", library);
    in_repository(project, &format!("{COMMIT} && git rev-parse HEAD"))
}

fn printed(project: &Project) -> String {
    project.run("eval app").exits(0).stdout
}

#[test]
fn the_lock_file_holds_a_branch_until_it_is_updated() {
    let project = project("git = '../words', rev = 'main'");
    let first = in_repository(&project, "git rev-parse HEAD");
    assert_eq!(printed(&project), "1");
    let lock = project.read("app/tri.lock");
    assert!(lock.ends_with(&format!(
        "url = \"../words\"\nrev = \"main\"\ncommit = \"{first}\"\n"
    )));

    let second = publish(&project, "pub const N: i64 = 2;");
    project.shell("rm -rf app/.trimaran").exits(0);
    assert_eq!(project.run("run app").exits(0).stdout, "1");
    assert_eq!(project.read("app/tri.lock"), lock);
    project.run("update app").exits(0).says(&second);
    assert_eq!(project.run("run app").exits(0).stdout, "2");

    // What has been fetched needs neither the repository nor git.
    project.shell("mv words gone").exits(0);
    assert_eq!(
        project
            .env("PATH", "/nowhere")
            .run("eval app")
            .exits(0)
            .stdout,
        "2"
    );
}

#[test]
fn the_path_of_a_repository_may_be_written_as_on_windows() {
    let project = project(r"git = '..\words'");
    assert_eq!(printed(&project), "1");
    assert!(project.read("app/tri.lock").contains("url = \"../words\""));
}

#[test]
fn a_package_that_is_no_member_keeps_its_pins() {
    let project = project("git = '../words', branch = 'main'");
    project.write("tri.toml", "[workspace]\nmembers = ['member']");
    project.write("member/tri.toml", "[package]\nname = 'member'");
    project.write("member/lib.tri", "");
    project.write("broken/tri.toml", "[package");
    assert_eq!(printed(&project), "1");

    let second = publish(&project, "pub const N: i64 = 2;");
    project.write(
        "member/tri.toml",
        "[package]\nname = 'member'\n[dependencies]\nwords = { git = '../words', tag = 'v1' }",
    );
    project.run("check member").exits(0);
    assert_eq!(printed(&project), "1");

    project.run("update").exits(0).says(&second);
    publish(&project, "pub const N: i64 = 3;");
    assert_eq!(printed(&project), "2");
    depend_on(&project, "git = '../absent'");
    project.run("update app").exits(2).says("cannot fetch");
}

#[test]
fn a_revision_is_a_tag_a_branch_or_a_hash() {
    let project = project("git = '../words'");
    let second = publish(&project, "pub const N: i64 = 2;");
    publish(&project, "pub const N: i64 = 3;");
    let url = format!("git = 'file://{}'", project.path("words").display());
    for (choice, expected) in [
        (String::new(), "3"),
        (", rev = 'v1'".into(), "1"),
        (", tag = 'v1'".into(), "1"),
        (", branch = 'main'".into(), "3"),
        (format!(", rev = '{second}'"), "2"),
        (format!(", rev = '{}'", &second[..8]), "2"),
    ] {
        depend_on(&project, &format!("{url}{choice}"));
        assert_eq!(printed(&project), expected, "{choice}");
        assert_eq!(project.read("app/tri.lock").matches("[[git]]").count(), 1);
    }
    depend_on(&project, &format!("{url}, rev = 'v9'"));
    project
        .run("check app")
        .exits(2)
        .says("app/tri.toml:4:")
        .says("no branch, tag or commit `v9`");
    depend_on(&project, "git = '../absent'");
    project
        .run("test app")
        .exits(2)
        .says("app/tri.toml:4:17: cannot fetch");
}

#[test]
fn a_copy_that_was_touched_is_fetched_again() {
    let project = project("git = '../words', rev = 'v1'");
    for damage in [
        "chmod u+w lib.tri && echo 'pub const N: i64 = 7;' > lib.tri",
        "echo broken > more.tri",
        "rm -f lib.tri",
    ] {
        assert_eq!(printed(&project), "1");
        project
            .shell(&format!("cd app/.trimaran/packages/*/ && {damage}"))
            .exits(0);
    }
    assert_eq!(printed(&project), "1");
    let lock = project.read("app/tri.lock");
    let commit = in_repository(&project, "git rev-parse HEAD");
    project.write("app/tri.lock", lock.replace(&commit, &"1".repeat(40)));
    project
        .run("check app")
        .exits(2)
        .says("is not in the repository")
        .says("trimaran update");
    project.write("app/tri.lock", lock.replace(&commit, "../x"));
    project.run("check app").exits(2).says("app/tri.lock:6:10");
}

#[test]
fn a_panic_is_placed_alike_wherever_the_dependency_lies() {
    let project = project("git = '../words'");
    publish(&project, "pub const N: i64 = [1][2];");
    let expected = "at words/lib.tri:1:20\n";
    project.run("run app").exits(101).says(expected);
    project.shell("mv words elsewhere").exits(0);
    depend_on(&project, "path = '../elsewhere'");
    project.run("eval app").exits(101).says(expected);
}

#[test]
fn a_member_of_a_fetched_workspace_is_found_by_its_name() {
    let project = project("git = '../words'");
    project.write("words/tri.toml", "[workspace]\nmembers = ['libs/*']");
    let manifest = "[package]\nname = 'words'\n[dependencies]\nbase = { path = '../base' }";
    project.write("words/libs/w/tri.toml", manifest);
    project.write("words/libs/w/lib.tri", "pub use base::N;");
    project.write("words/libs/base/tri.toml", "[package]\nname = 'base'");
    project.write("words/libs/base/lib.tri", "pub const N: i64 = 5;");
    publish(&project, "");
    assert_eq!(printed(&project), "5");
    depend_on(&project, "git = '../words', path = 'libs/base'");
    assert_eq!(printed(&project), "5");
}

#[test]
fn a_dependency_runs_no_command() {
    let project = project("git = '../words'");
    let mark = project.outside("ran").display().to_string();
    let script = format!("#!/bin/sh\ntouch {mark}\ncat\n");
    let suite = format!("[[suite]]\ncases = ['*.tri']\nprepare = [['touch', '{mark}']]");
    project.write("words/trimaran.toml", suite);
    project.write("words/.gitattributes", "* filter=mark\n");
    project.write(
        "words/.gitmodules",
        "[submodule \"inner\"]\npath = inner\nurl = ../inner\n",
    );
    let flags = "//@ cflags = ['-DWRONG']\n#ifdef WRONG\n#error the setting counted\n#endif\n";
    project.write("words/native/shim.c", flags);
    let head = publish(&project, "pub const N: i64 = 2;");
    in_repository(
        &project,
        &format!(
            "git update-index --add --cacheinfo 160000,{head},inner && \
             git -c user.name=A -c user.email=a@example.org commit -qm submodule"
        ),
    );
    for hook in [
        "post-checkout",
        "reference-transaction",
        "post-index-change",
    ] {
        project.write(&format!("hooks/{hook}"), &script);
        project.write(&format!("words/.git/hooks/{hook}"), &script);
    }
    let hooks = project.path("hooks").display().to_string();
    let config = format!(
        "[filter \"mark\"]\nsmudge = {hooks}/post-checkout\n[core]\nhooksPath = {hooks}
         [submodule]\nrecurse = true\n[protocol]\nallow = always\n"
    );
    project.write("gitconfig", config);
    let config = project.path("gitconfig");
    let project = project.env("GIT_CONFIG_GLOBAL", config);
    assert_eq!(project.run("run app").exits(0).stdout, "2");
    depend_on(&project, &format!("git = 'ext::touch {mark}'"));
    project.run("check app").exits(2).says("not allowed");
    assert!(!project.outside("ran").exists());

    // An ordinary clone does run them, so the mark can tell.
    project.shell("git clone -q words copy").exits(0);
    assert!(project.outside("ran").exists());
}

#[test]
fn a_fetched_package_reads_nothing_outside_its_repository() {
    let project = project("git = '../words'");
    project.write("private/tri.toml", "[package]\nname = 'private'");
    project.write("private/lib.tri", "pub const N: i64 = 9;");
    let private = project.path("private").display().to_string();
    in_repository(&project, &format!("ln -s {private}/lib.tri linked.tri"));
    publish(&project, "pub use linked::N;");
    project
        .run("check app")
        .exits(1)
        .says("there is no module `linked`");

    let manifest =
        format!("[package]\nname = 'words'\n[dependencies]\nprivate = {{ path = '{private}' }}");
    project.write("words/tri.toml", manifest);
    publish(&project, "pub use private::N;");
    project
        .run("update app")
        .exits(2)
        .says("leads out of the dependency's repository");
}
