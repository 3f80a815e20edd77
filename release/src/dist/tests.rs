use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::manifest::{self, Artifact, GENERATOR, SCHEMA, Status, Tool};

/// Publishes an archive `TARGET` for each target. The `version` is also what each one holds.
fn release(out: &Path, targets: &[&str], version: &str) -> Result<Published, Error> {
    let packed = tempfile::tempdir().unwrap();
    let tool = Tool {
        version: String::new(),
        files: Vec::new(),
    };
    let artifact = |name: &&str| {
        fs::write(packed.path().join(name), version).unwrap();
        let file = manifest::File {
            name: name.to_string(),
            sha256: Sha256::of(version.as_bytes()),
        };
        Artifact {
            target: name.to_string(),
            status: Status::Built,
            archive: file.clone(),
            other_files: Vec::new(),
            executable: file,
            other_executables: Vec::new(),
            ir_sha256: None,
            driver: tool.clone(),
        }
    };
    let manifest = Manifest {
        schema: SCHEMA,
        generator: GENERATOR.into(),
        name: "p".into(),
        version: version.into(),
        source_date_epoch: 0,
        artifacts: targets.iter().map(artifact).collect(),
        compiler: tool.clone(),
        frontend: None,
        inputs: Vec::new(),
        kept: Vec::new(),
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
fn a_manifest_speaks_only_for_the_files_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let (out, outside) = (folder.path().join("dist"), folder.path().join("x.zip"));
    release(&out, &["x.zip"], "same").unwrap();
    fs::write(&outside, "same").unwrap();
    let edited = without_checksum(&out).replace("x.zip", "../x.zip");
    fs::write(out.join(MANIFEST), edited).unwrap();
    assert_eq!(released_files(&out), [MANIFEST.to_owned()].into());
}

/// The folder's manifest as version 0.1 wrote it.
fn without_checksum(out: &Path) -> String {
    let manifest = &contents(out)[MANIFEST];
    manifest
        .split_once(",\n  \"checksum\"")
        .unwrap()
        .0
        .to_owned()
        + "\n}\n"
}

#[test]
fn a_manifest_is_replaced_unless_it_was_edited() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path();
    release(out, &["a.zip"], "1").unwrap();
    let (current, old) = (contents(out)[MANIFEST].clone(), without_checksum(out));
    for (manifest, is_replaced) in [
        (current.replace("built", "run"), false),
        (
            old.replace("\"frontend\"", "\"mine\": 1,\n  \"frontend\""),
            false,
        ),
        (old, true),
    ] {
        fs::write(out.join(MANIFEST), manifest).unwrap();
        assert_eq!(release(out, &["a.zip"], "2").is_ok(), is_replaced);
    }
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
        let (mut users, mut versions) = (BTreeSet::new(), BTreeMap::new());
        for (written, names, text) in steps {
            if let Some(name) = written {
                fs::write(out.join(name), "the user's").unwrap();
                users.insert(name);
                versions.remove(name);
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
                versions.extend(names.iter().map(|&name| (name, text.clone())));
                prop_assert!(versions.iter().all(|(&name, version)| after[name] == *version));
                prop_assert_eq!(after.len(), versions.len() + users.len() + 2);

                let manifest: Manifest = serde_json::from_str(&after[MANIFEST]).unwrap();
                let mut described = Vec::new();
                for release in manifest.kept.iter().chain([&manifest]) {
                    described.extend(release.artifacts.iter().map(|a| (&*a.target, release.version.clone())));
                }
                described.sort();
                prop_assert_eq!(described, Vec::from_iter(versions.clone()));
                let sums = versions.iter().map(|(name, text)| format!("{}  {name}", Sha256::of(text.as_bytes()).0));
                prop_assert_eq!(after[CHECKSUMS].lines().map(String::from).collect::<BTreeSet<_>>(), sums.collect());
            }
        }
    }
}
