//! Notices a build that has passed over the target's compiler.
//!
//! Such a build makes this machine's programs, whose tests pass and say nothing of the target.

use std::fs;
use std::path::PathBuf;

use trimaran_runners::targets_of;
use trimaran_targets::Target;

/// The first of `files` that is a program for another target, unless one is for `target`. A build
/// may well make tools for this machine beside the target's programs.
pub fn misbuilt_program(
    files: impl IntoIterator<Item = PathBuf>,
    target: &Target,
) -> Option<PathBuf> {
    let fits =
        |it: &Target| it.architecture == target.architecture && it.platform == target.platform;
    let mut first = None;
    for file in files {
        match fs::read(&file).map(|bytes| targets_of(&bytes)) {
            Ok(Ok(targets)) if targets.iter().any(fits) => return None,
            Ok(Ok(_)) => first = first.or(Some(file)),
            _ => {}
        }
    }
    first
}
