//! The expected output and the stdin that lie beside a source.

use std::path::{Path, PathBuf};

use trimaran_files::extension_of;

use super::is_main;
use super::listing::Listing;

const IN_FOLDER: &str = "expected.txt";

pub struct Companions {
    pub expected: PathBuf,
    pub has_expected: bool,
    pub stdin: Option<PathBuf>,
}

pub fn of(source: &Path, listing: impl AsRef<Listing>) -> Companions {
    let listing = listing.as_ref();
    let name = source.file_name().unwrap_or_default().to_string_lossy();
    let stem = source.file_stem().unwrap_or_default().to_string_lossy();
    let beside = |suffix| listing.find(&name, suffix).or(listing.find(&stem, suffix));
    let in_folder = listing.find("", IN_FOLDER).filter(|_| is_main(source));
    let expected = beside(".expected").or(in_folder);

    let is_twin = |file: &PathBuf| {
        file != source
            && ["c", "cc", "cpp", "cxx", "ll", "bc", "tri"].contains(&extension_of(file).as_str())
    };
    // `a.c` and `a.ll` cannot both be blessed to `a.expected`.
    let new_name = if listing.with_stem(&stem).any(is_twin) {
        format!("{name}.expected")
    } else if is_main(source) {
        IN_FOLDER.to_owned()
    } else {
        format!("{stem}.expected")
    };
    Companions {
        expected: expected.cloned().unwrap_or(source.with_file_name(new_name)),
        has_expected: expected.is_some(),
        stdin: beside(".stdin").cloned(),
    }
}

fn is_expected(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default();
    extension_of(file) == "expected" || name.eq_ignore_ascii_case(IN_FOLDER)
}

pub fn is_companion(file: &Path) -> bool {
    is_expected(file) || extension_of(file) == "stdin"
}
