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

#[test]
fn an_update_renews_exactly_the_files_that_changed() {
    let folder = tempfile::tempdir().unwrap();
    let (top, copy) = (folder.path().join("top"), folder.path().join("copy"));
    write(&top, &[("same", "1"), ("changed", "2"), ("now-a-file", "")]);
    write(
        &copy,
        &[
            ("same", "1"),
            ("changed", "1"),
            ("stray/x", ""),
            ("now-a-file/x", ""),
        ],
    );
    let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1000);
    for file in [copy.join("same"), copy.join("changed"), top.join("changed")] {
        File::open(file).unwrap().set_modified(long_ago).unwrap();
    }
    read(&top).update(&copy).unwrap();

    assert_eq!(time_of(&copy.join("same")), long_ago);
    assert_eq!(fs::read_to_string(copy.join("changed")).unwrap(), "2");
    assert!(time_of(&copy.join("changed")) > long_ago);
    assert!(!copy.join("stray").exists() && copy.join("now-a-file").is_file());
}
