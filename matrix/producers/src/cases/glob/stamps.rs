//! Tells whether folders still hold the names that a walk found, without reading them again.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// Two changes this close together may get one timestamp.
const TICK: Duration = Duration::from_millis(20);

/// The same on a file system that keeps no fractions of a second.
const COARSE_TICK: Duration = Duration::from_secs(2);

/// When each folder of a walk last changed.
#[derive(Default)]
pub struct Stamps {
    /// A folder has no time if it changed so near to the walk that a later change might not show.
    folders: Vec<(PathBuf, Option<Duration>)>,
}

impl Stamps {
    /// Notes a folder that was read at or after `walk_start`.
    pub fn add(&mut self, folder: &Path, walk_start: SystemTime) {
        let is_settled = |changed: &Duration| {
            let is_coarse = changed.subsec_nanos() == 0;
            let tick = if is_coarse { COARSE_TICK } else { TICK };
            UNIX_EPOCH + *changed + tick < walk_start
        };
        let changed = last_change(folder).filter(is_settled);
        self.folders.push((folder.to_owned(), changed));
    }

    pub fn are_current(&self) -> bool {
        let mut folders = self.folders.iter();
        folders.all(|(folder, changed)| changed.is_some() && *changed == last_change(folder))
    }
}

/// Unlike the time of modification, this one cannot be set back by `tar` or `cp -p`.
fn last_change(folder: &Path) -> Option<Duration> {
    let metadata = fs::metadata(folder).ok()?;
    let seconds = metadata.ctime().try_into().ok()?;
    Some(Duration::new(
        seconds,
        metadata.ctime_nsec().try_into().ok()?,
    ))
}
