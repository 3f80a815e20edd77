//! `trimaran fmt` among a user's files. The layout itself is tested in its crate.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::manual::{follow, page};
use crate::project::Project;

const ROUGH: &str = "fn main( ){println( 1 )}";
const NEAT: &str = "fn main() {\n    println(1)\n}\n";

#[test]
fn the_page_on_editors_shows_what_really_happens() {
    assert_eq!(follow(&page("docs/editors.md")), 3);
}

#[test]
fn a_folder_means_its_own_tri_files_at_any_depth() {
    let untouched = ["notes.txt", ".hidden/a.tri", "vendor/deep/a.tri", "b.tri"];
    let formatted = ["a.tri", "sub folder/é.TRI"];
    let files: Vec<_> = (untouched.iter().chain(&formatted))
        .map(|name| (*name, ROUGH))
        .collect();
    let project = Project::new(&files);
    fs::write(project.outside("other.tri"), ROUGH).unwrap();
    symlink(project.outside("other.tri"), project.path("link.tri")).unwrap();

    let options = "--exclude vendor --exclude ./b.tri";
    project
        .run(&format!("fmt --check {options}"))
        .exits(1)
        .says("--- sub folder/é.TRI");
    assert_eq!(project.read("a.tri"), ROUGH);
    project.run(&format!("fmt {options}")).exits(0);
    project.run(&format!("fmt --check {options}")).exits(0);
    for name in formatted {
        assert_eq!(project.read(name), NEAT);
    }
    for name in untouched.into_iter().chain(["link.tri"]) {
        assert_eq!(project.read(name), ROUGH);
    }
}

#[test]
fn a_file_that_is_named_keeps_its_link_and_its_mode() {
    let project = Project::new(&[("script", &format!("#!/bin/tri\n{ROUGH}"))]);
    symlink("script", project.path("link.tri")).unwrap();
    project.run("fmt link.tri").exits(0);
    assert_eq!(project.read("script"), format!("#!/bin/tri\n{NEAT}"));
    assert!(project.path("link.tri").is_symlink());
    assert_ne!(
        project
            .path("script")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o100,
        0
    );
}

#[test]
fn a_file_that_cannot_be_formatted_stays_and_the_others_go_on() {
    let project = Project::new(&[("a.tri", "fn main( {"), ("z.tri", ROUGH)]);
    let (utf16, latin1) = (b"\xff\xfef\0n\0", b"\n// caf\xe9");
    project.write("utf16.tri", utf16);
    project.write("latin1.tri", latin1);
    project
        .run("fmt")
        .exits(1)
        .says("a.tri:1:10")
        .says("utf16.tri is UTF-16")
        .says("latin1.tri is not valid UTF-8 in line 2");
    assert_eq!(project.read("a.tri"), "fn main( {");
    assert_eq!(fs::read(project.path("utf16.tri")).unwrap(), utf16);
    assert_eq!(fs::read(project.path("latin1.tri")).unwrap(), latin1);
    assert_eq!(project.read("z.tri"), NEAT);

    project.write("z.tri", ROUGH);
    fs::set_permissions(project.path("z.tri"), Permissions::from_mode(0o444)).unwrap();
    project.run("fmt z.tri").exits(2).says("it is read-only");
    assert_eq!(project.read("z.tri"), ROUGH);
}

#[test]
fn a_check_of_nothing_does_not_pass() {
    let project = Project::new(&[("a.c", "")]);
    project.run("fmt --check").exits(2).says("no .tri file");
    project
        .run("fmt --check gone.tri")
        .exits(2)
        .says("cannot read gone.tri");
}

#[test]
fn stdin_goes_to_stdout() {
    let project = Project::new(&[("a.tri", ROUGH), ("broken.tri", "fn (")]);
    assert_eq!(
        project.shell("trimaran fmt - < a.tri").exits(0).stdout,
        NEAT
    );
    assert_eq!(
        project.shell("trimaran fmt - < broken.tri").exits(1).stdout,
        ""
    );
}
