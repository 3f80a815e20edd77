use super::*;

fn write(folder: &Path, files: &[(&str, &str)]) {
    for (name, text) in files {
        fs::create_dir_all(paths::folder_of(&folder.join(name))).unwrap();
        fs::write(folder.join(name), text).unwrap();
    }
}

fn read(top: &Path) -> Tree {
    Tree::read(top, top, &|path| path.ends_with("excluded")).unwrap()
}

fn time_of(file: &Path) -> SystemTime {
    fs::metadata(file).unwrap().modified().unwrap()
}

#[test]
fn a_copy_has_the_sources_with_their_times_and_no_build_folder() {
    let folder = tempfile::tempdir().unwrap();
    let (top, copy) = (folder.path().join("top"), folder.path().join("copy"));
    let left_out = [
        ".git/HEAD",
        "out/CMakeCache.txt",
        "target/CACHEDIR.TAG",
        "excluded/a",
    ];
    write(&top, &left_out.map(|name| (name, "")));
    write(
        &top,
        &[
            ("build/meson/meson.build", ""),
            ("a.c", ""),
            ("a", "\x7fELF"),
        ],
    );
    write(folder.path(), &[("outside", "far")]);
    symlink(top.join("a.c"), top.join("absolute")).unwrap();
    symlink("../top/a.c", top.join("roundabout")).unwrap();
    symlink("../outside", top.join("leaving")).unwrap();
    read(&top).copy_to(&copy).unwrap();

    assert!(left_out.iter().all(|name| !copy.join(name).exists()));
    assert!(copy.join("build/meson/meson.build").exists());
    assert_eq!(time_of(&copy.join("a.c")), time_of(&top.join("a.c")));
    assert!(time_of(&copy.join("a")) < time_of(&copy.join("a.c")));
    for link in ["absolute", "roundabout"] {
        assert_eq!(fs::read_link(copy.join(link)).unwrap(), copy.join("a.c"));
    }
    assert_eq!(fs::read_to_string(copy.join("leaving")).unwrap(), "far");
}

/// Whether a file that stays the same gets a new time in an update, once `change` has been given
/// the tree and its copy.
fn renews_all(change: impl FnOnce(&Path, &Path)) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let (top, copy) = (folder.path().join("top"), folder.path().join("copy"));
    write(&top, &[("same", "1"), ("changed", "1"), ("a/other", "")]);
    symlink("same", top.join("link")).unwrap();
    read(&top).update(&copy, None).unwrap();
    write(&top, &[("changed", "2")]);
    let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1000);
    let copies = ["same", "changed", "a/other"].map(|name| copy.join(name));
    for file in copies.iter().chain([&top.join("changed")]) {
        File::open(file).unwrap().set_modified(long_ago).unwrap();
    }
    change(&top, &copy);
    read(&top).update(&copy, Some(long_ago)).unwrap();

    let contents = |top: &Path| {
        let entries = read(top).entries.into_iter();
        Vec::from_iter(entries.map(|(path, _)| (fs::read(top.join(&path)).ok(), path)))
    };
    assert_eq!(contents(&copy), contents(&top));
    assert!(time_of(&copy.join("changed")) > long_ago);
    time_of(&copy.join("same")) > long_ago
}

#[test]
fn an_update_renews_only_the_files_that_changed() {
    assert!(!renews_all(|top, _| write(top, &[("new", "")])));
    assert!(!renews_all(|_, copy| write(copy, &[("Cargo.lock", "")])));
}

#[test]
fn an_update_renews_all_after_a_change_that_no_time_would_show() {
    assert!(renews_all(|_, copy| write(copy, &[("stray/x", "")])));
    assert!(renews_all(|_, copy| write(copy, &[("a/other", "made")])));
    assert!(renews_all(|top, _| {
        fs::remove_dir_all(top.join("a")).unwrap();
        write(top, &[("a", "now a file")]);
    }));
    assert!(renews_all(|top, _| {
        fs::remove_file(top.join("link")).unwrap();
        symlink("a/other", top.join("link")).unwrap();
    }));
}
