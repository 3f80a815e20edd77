use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tar::{EntryType, Header};
use tempfile::TempDir;

/// Each entry is `NAME`, `NAME -> SYMBOLIC` or `NAME => HARD`. A file holds its own name.
fn tarball(entries: &[impl AsRef<str>]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for entry in entries.iter().map(AsRef::as_ref) {
        let (kind, name, link, text) = match entry.split(' ').collect::<Vec<_>>()[..] {
            [name, "->", link] => (EntryType::Symlink, name, link, ""),
            [name, "=>", link] => (EntryType::Link, name, link, ""),
            _ => (EntryType::Regular, entry, "", entry),
        };
        // The library's setters refuse the names that are wanted here.
        let mut header = Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.as_old_mut().linkname[..link.len()].copy_from_slice(link.as_bytes());
        header.set_entry_type(kind);
        header.set_size(text.len() as u64);
        header.set_cksum();
        builder.append(&header, text.as_bytes()).unwrap();
    }
    builder.into_inner().unwrap()
}

/// Unpacks a few folders down, and checks that nothing beside the new folder was touched.
fn unpack(bytes: &[u8]) -> (TempDir, Result<PathBuf, String>) {
    let temporary = TempDir::new().unwrap();
    let beside = temporary
        .path()
        .canonicalize()
        .unwrap()
        .join("1/2/3/4/5/6/7/8");
    fs::create_dir_all(&beside).unwrap();
    fs::write(beside.join("b"), bytes).unwrap();
    let top = super::unpack(&beside.join("b"), &beside.join("new"));
    assert_eq!(fs::read_dir(&beside).unwrap().count(), 2);
    assert_eq!(fs::read(beside.join("b")).unwrap(), bytes);
    (temporary, top.map_err(|error| error.to_string()))
}

#[test]
fn absolute_links_become_relative_below_a_wrapping_folder() {
    let (_kept, top) = unpack(&tarball(&[
        "./root/usr/lib/libz.so -> /lib/libz.so.1",
        "./root/usr/lib/libz.so.1",
        "./root/usr/lib/copy => ./root/usr/lib/libz.so.1",
        "./root/lib -> usr/lib",
        "./root/loop -> loop",
    ]));
    let top = top.unwrap();
    let link = fs::read_link(top.join("usr/lib/libz.so")).unwrap();
    assert_eq!(link, Path::new("../../lib/libz.so.1"));
    for name in ["lib/libz.so", "lib/copy"] {
        let text = fs::read_to_string(top.join(name)).unwrap();
        assert_eq!(text, "./root/usr/lib/libz.so.1");
    }
}

#[test]
fn every_way_out_is_refused() {
    for (entries, wanted) in [
        (&["../b"][..], "`../b`: it escapes"),
        (&["/proc/absolute"], "`/proc/absolute`: it escapes"),
        (&["lib/out -> ../../b"], "`lib/out`: it escapes"),
        (&["out -> /../b"], "`out`: it escapes"),
        (&["here -> .", "out -> here/../b"], "`out`: it escapes"),
        (&["root/out -> ../b"], "`out`: it escapes"),
        (&["hard => ../b"], "`hard`: it escapes"),
        (&["lib/up -> ../b", "out => lib/up"], "`out`: it escapes"),
        (&["up -> ..", "up/b"], "written through it"),
        (&["up -> ..", "hard => up/b"], "`hard`: No such file"),
    ] {
        let error = unpack(&tarball(entries)).1.unwrap_err();
        assert!(error.contains(wanted), "{entries:?}: {error}");
    }
}

#[test]
fn a_short_or_huge_tarball_is_refused() {
    let whole = tarball(&["lib/a", "lib/b"]);
    for length in [514, 600, 1100] {
        assert!(
            unpack(&whole[..length])
                .1
                .unwrap_err()
                .contains("cut short")
        );
    }
    let mut header = Header::new_gnu();
    header.set_path("lib/huge").unwrap();
    header.set_size(super::MOST_BYTES + 1);
    header.set_cksum();
    assert!(unpack(header.as_bytes()).1.unwrap_err().contains("16 GiB"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn whatever_is_accepted_leads_only_inside(
        entries in prop::collection::vec(
            r"[ab](/[ab])?( (->|->|=>) /?(a|b|\.|\.\.)(/(a|b|\.\.)){0,2})?",
            1..5,
        )
    ) {
        if let (_kept, Ok(top)) = unpack(&tarball(&entries)) {
            for name in ["a", "b", "a/a", "a/b", "b/a", "b/b"] {
                let real = top.join(name).canonicalize();
                prop_assert!(real.iter().all(|real| real.starts_with(&top)), "{name}: {real:?}");
            }
        }
    }
}
