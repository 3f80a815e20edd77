//! Paths from the root, which are also the names of cases.

use std::io;
use std::path::{Component, Path, PathBuf};

/// The way from one absolute folder to a path, which is empty if they are the same.
pub fn relative(from: &Path, to: &Path) -> PathBuf {
    let to = tidy(to);
    let shared = from.components().zip(to.components());
    let shared = shared.take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(to.components().skip(shared)).collect()
}

/// Where an existing path that the user typed in `here` lies, as seen from `root`.
///
/// Symlinks keep their names where they can, so that a case is called what its folder calls it.
pub fn from_root(root: &Path, here: &Path, typed: &Path) -> io::Result<PathBuf> {
    let path = here.join(typed);
    let real = path.canonicalize()?;
    let plain = tidy(&path);
    if plain.starts_with(root) && plain.canonicalize().is_ok_and(|plain| plain == real) {
        return Ok(relative(root, &plain));
    }
    Ok(match (real.is_dir(), path.parent().zip(path.file_name())) {
        (false, Some((folder, name))) => relative(root, &folder.canonicalize()?.join(name)),
        _ => relative(root, &real),
    })
}

/// Resolves `.` and `..` without asking the file system.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() => drop(tidied.pop()),
            other => tidied.push(other),
        }
    }
    tidied
}

/// The folder that holds `path`, which is empty for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// The extension in lower case, which is empty if there is none.
pub fn extension_of(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}

/// A path as an argument that no tool takes for an option or a response file.
pub fn path_argument(path: &Path) -> PathBuf {
    match path.as_os_str().as_encoded_bytes().first() {
        Some(b'-' | b'@') | None => Path::new(".").join(path),
        Some(_) => path.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_way_leads_there(from in "(/[ab]){1,4}", to in "(/[ab]){1,4}") {
            let (from, to) = (Path::new(&from), Path::new(&to));
            prop_assert_eq!(tidy(&from.join(relative(from, to))), to);
        }
    }
}
