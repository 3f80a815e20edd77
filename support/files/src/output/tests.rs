use std::fs::Permissions;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::{Syntax, overwrite};

const PROGRAM: OutputKind = OutputKind {
    name: "the program",
    extension: "",
    proof: Proof::Record { executable: true },
};

const fn document(syntax: Syntax) -> OutputKind {
    OutputKind {
        name: "the document",
        extension: "doc",
        proof: Proof::Checksum(Document {
            syntax,
            signature: "{",
            predates_checksums: |text| text == "{ of old }",
        }),
    }
}

const KINDS: [OutputKind; 3] = [PROGRAM, document(Syntax::Json), document(Syntax::Markup)];

fn write(path: &Path, kind: OutputKind, text: &str) -> bool {
    let output = Output::open(path, kind).unwrap();
    output
        .write(format!("{{ \"a\": {text:?} }}").as_bytes())
        .is_ok()
}

#[test]
fn an_empty_file_gives_way_only_if_it_looks_like_a_placeholder() {
    let folder = tempfile::tempdir().unwrap();
    for (name, mode, replaced) in [
        ("tmp.x8Gq", 0o600, true),
        ("report", 0o644, true),
        ("report.DOC", 0o644, true),
        ("a.expected", 0o644, false),
        ("kept.doc", 0o444, false),
    ] {
        let path = folder.path().join(name);
        fs::write(&path, "").unwrap();
        fs::set_permissions(&path, Permissions::from_mode(mode)).unwrap();
        assert_eq!(write(&path, KINDS[1], "new"), replaced, "{name}");
    }
}

#[test]
fn a_document_is_known_as_a_copy_and_from_before_checksums() {
    let folder = tempfile::tempdir().unwrap();
    let [first, copy, old] = ["first", "copy", "old"].map(|name| folder.path().join(name));
    assert!(write(&first, KINDS[1], "one"));
    fs::write(&copy, fs::read(first).unwrap()).unwrap();
    fs::write(&old, "{ of old }").unwrap();
    assert!(write(&copy, KINDS[1], "two") && write(&old, KINDS[1], "two"));
}

#[test]
fn what_was_overwritten_on_request_is_the_users() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    assert!(write(&path, PROGRAM, "one"));
    fs::set_permissions(&path, Permissions::from_mode(0o662)).unwrap();
    overwrite(&path, b"blessed").unwrap();
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o662);
    assert!(!write(&path, PROGRAM, "two"));
    Output::open(&path, PROGRAM).unwrap().withdraw();
    assert_eq!(fs::read(path).unwrap(), b"blessed");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    /// Editors either write into the file or put a new one in its place.
    #[test]
    fn an_output_is_replaced_until_any_byte_of_it_is_edited(
        kind in prop::sample::select(&KINDS[..]),
        text in "(é|trimaran-blake3:|[a-f0-9}]){0,20}",
        place: prop::sample::Index,
        in_place: bool,
    ) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out");
        prop_assert!(write(&path, kind, "first") && write(&path, kind, &text));
        prop_assert!(write(&path, kind, "other") && write(&path, kind, &text));
        let mut edited = fs::read(&path).unwrap();
        edited.insert(place.index(edited.len() + 1), b'!');
        if !in_place {
            fs::remove_file(&path).unwrap();
        }
        fs::write(&path, &edited).unwrap();
        prop_assert!(!write(&path, kind, "last"));
        prop_assert_eq!(fs::read(&path).unwrap(), edited);
    }
}
