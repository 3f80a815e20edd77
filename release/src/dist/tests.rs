use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::manifest::{self, Artifact, GENERATOR, SCHEMA, Status, Tool};

/// Publishes archives with these names, each of which holds `contents`.
fn release(out: &Path, names: &[&str], contents: &str) -> Result<Published, Error> {
    let packed = tempfile::tempdir().unwrap();
    let tool = Tool {
        version: String::new(),
        files: Vec::new(),
    };
    let artifact = |name: &&str| {
        fs::write(packed.path().join(name), contents).unwrap();
        let file = manifest::File {
            name: name.to_string(),
            sha256: Sha256::of(contents.as_bytes()),
        };
        Artifact {
            target: String::new(),
            status: Status::Built,
            archive: file.clone(),
            executable: file,
            ir_sha256: None,
            driver: tool.clone(),
        }
    };
    let manifest = Manifest {
        schema: SCHEMA,
        generator: GENERATOR,
        name: "p".into(),
        version: "1".into(),
        source_date_epoch: 0,
        artifacts: names.iter().map(artifact).collect(),
        compiler: tool.clone(),
        frontend: None,
        inputs: Vec::new(),
    };
    publish(&manifest, packed.path(), out)
}

fn contents(folder: &Path) -> BTreeMap<String, String> {
    let read = |entry: io::Result<fs::DirEntry>| {
        let entry = entry.unwrap();
        let name = entry.file_name().into_string().unwrap();
        (name, fs::read_to_string(entry.path()).unwrap())
    };
    fs::read_dir(folder).unwrap().map(read).collect()
}

#[test]
fn a_move_that_fails_takes_back_those_before_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("a"), "old").unwrap();
    fs::write(path("b"), "new").unwrap();
    let before = contents(folder.path());
    let moves = [("a", "aside"), ("b", "a"), ("absent", "c")].map(|(a, b)| (path(a), path(b)));
    assert!(move_all(&moves).unwrap_err().undone);
    assert_eq!(contents(folder.path()), before);
}

#[test]
fn a_manifest_speaks_only_for_the_files_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let (out, outside) = (folder.path().join("dist"), folder.path().join("x.zip"));
    release(&out, &["x.zip"], "same").unwrap();
    fs::write(&outside, "same").unwrap();
    let edited = contents(&out)[MANIFEST].replace("x.zip", "../x.zip");
    fs::write(out.join(MANIFEST), edited).unwrap();
    assert_eq!(earlier::own_files(&out), [MANIFEST.to_owned()].into());
}

#[test]
fn a_symlink_is_never_written_through_or_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("a.zip");
    std::os::unix::fs::symlink("absent", &link).unwrap();
    let error = release(folder.path(), &["a.zip"], "new").unwrap_err();
    assert!(error.to_string().contains("will not write over"));
    assert!(link.is_symlink() && !link.exists());
}

const ARCHIVES: &[&str] = &["a.zip", "b.zip", "c.zip"];
const ANY_FILE: &[&str] = &["a.zip", "b.zip", "notes", CHECKSUMS, MANIFEST];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    /// Before each release, the user may write a file, also over one of Trimaran's.
    #[test]
    fn the_users_files_outlive_any_row_of_releases(
        steps in prop::collection::vec(
            (
                prop::option::weighted(0.3, prop::sample::select(ANY_FILE)),
                prop::sample::subsequence(ARCHIVES, 1..=2),
                "[xy]",
            ),
            1..5,
        )
    ) {
        let folder = tempfile::tempdir().unwrap();
        let out = folder.path();
        let mut users = BTreeSet::new();
        for (written, names, text) in steps {
            if let Some(name) = written {
                fs::write(out.join(name), "the user's").unwrap();
                users.insert(name);
            }
            let before = contents(out);
            let all: BTreeSet<&str> = names.iter().copied().chain([CHECKSUMS, MANIFEST]).collect();
            let published = release(out, &names, &text);
            let after = contents(out);

            prop_assert_eq!(published.is_ok(), users.is_disjoint(&all));
            prop_assert!(users.iter().all(|&name| after[name] == "the user's"));
            if published.is_err() {
                prop_assert_eq!(after, before);
            } else {
                prop_assert!(names.iter().all(|&name| after[name] == text));
                prop_assert!(after.keys().eq(all.union(&users)));
            }
        }
    }
}
