use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use super::*;
use crate::{ReportFiles, ReportPaths};

fn claim(folder: &Path, [junit, json, html]: [&str; 3]) -> Result<ReportFiles, String> {
    let path = |name: &str| (!name.is_empty()).then(|| folder.join(name));
    let paths = ReportPaths {
        junit: path(junit),
        json: path(json),
        html: path(html),
    };
    ReportFiles::claim(paths).map_err(|error| error.to_string())
}

fn exit_code_in(file: &Path) -> u8 {
    Results::from_json(&fs::read(file).unwrap())
        .unwrap()
        .verdict()
        .exit_code()
}

#[test]
fn a_claim_makes_folders_and_leaves_red_reports_that_can_be_claimed_again() {
    let folder = tempfile::tempdir().unwrap();
    for _ in 0..2 {
        claim(folder.path(), ["a/b/junit", "a/json", "page"]).unwrap();
    }
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(
        read("a/b/junit").contains("<error ")
            && read("page").contains("<title>Trimaran: untrusted")
    );
    assert_eq!(exit_code_in(&folder.path().join("a/json")), 2);
}

#[test]
fn an_old_report_is_spoilt_even_if_another_path_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let old = folder.path().join("old.json");
    let earlier = claim(folder.path(), ["", "old.json", ""]).unwrap();
    earlier.deliver(&mut run(1, &THREE, &["release"], |_, _| {}));
    assert_eq!(exit_code_in(&old), 0);
    assert!(
        claim(folder.path(), [".", "old.json", ""])
            .unwrap_err()
            .contains("is a folder")
    );
    assert_eq!(exit_code_in(&old), 2);
}

#[test]
fn only_reports_are_written_over() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("a.c", "int x;"),
        ("a.expected", ""),
        (
            "pytest.xml",
            r#"<?xml version="1.0" encoding="utf-8"?><testsuites><testsuite name="pytest"/></testsuites>"#,
        ),
        ("b.json", "{\n  \"schema\": 1,\n  \"cells\": []\n}\n"),
        ("index.html", "<!doctype html>\n<html></html>"),
        ("A.STDIN", "1"),
        ("trimaran.toml", ""),
        ("a.my", "x"),
        ("a.json", "{}"),
    ];
    for (name, text) in files {
        let (file, link) = (folder.path().join(name), format!("{name}.xml"));
        fs::write(&file, text).unwrap();
        symlink(name, folder.path().join(&link)).unwrap();
        for path in [name, &link] {
            for paths in [[path, "", ""], ["", path, ""], ["", "", path]] {
                let error = claim(folder.path(), paths).unwrap_err();
                assert!(error.contains("choose another path"), "{error}");
            }
        }
        assert_eq!(fs::read_to_string(file).unwrap(), text);
    }
}

#[test]
fn the_reports_of_version_0_1_are_replaced() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("r.xml", include_str!("../../fixtures/junit-0.1.xml")),
        ("r.json", FIXTURE),
        ("r.html", &rendered(crate::html::write, &fixture())),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    claim(folder.path(), ["r.xml", "r.json", "r.html"]).unwrap();
}

#[test]
fn a_report_that_cannot_be_written_turns_the_others_red() {
    let folder = tempfile::tempdir().unwrap();
    let files = claim(folder.path(), ["", "r.json", "gone/r.html"]).unwrap();
    fs::remove_dir_all(folder.path().join("gone")).unwrap();
    let mut results = run(1, &THREE, &["release"], |_, _| {});
    files.deliver(&mut results);
    assert!(
        results
            .error
            .unwrap()
            .contains("cannot write the HTML report")
    );
    assert_eq!(exit_code_in(&folder.path().join("r.json")), 2);
}

#[test]
fn a_link_is_followed_and_kept() {
    let folder = tempfile::tempdir().unwrap();
    symlink("real.json", folder.path().join("link.json")).unwrap();
    claim(folder.path(), ["", "link.json", ""]).unwrap();
    assert!(folder.path().join("link.json").is_symlink());
    assert_eq!(exit_code_in(&folder.path().join("real.json")), 2);
}

#[test]
fn impossible_paths_are_found_up_front() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("file"), "").unwrap();
    symlink("loop.xml", folder.path().join("loop.xml")).unwrap();
    for (paths, why) in [
        (["file/r.xml", "", ""], "is not a folder"),
        (["new/", "", ""], "is a folder"),
        (["loop.xml", "", ""], "form a loop"),
        (
            ["same", "sub/../same", ""],
            "the JUnit report goes there too",
        ),
    ] {
        let error = claim(folder.path(), paths).unwrap_err();
        assert!(error.contains(why), "{error}");
    }
    claim(folder.path(), ["/dev/null"; 3]).unwrap();
}
