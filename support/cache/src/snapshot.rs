//! What a tool found at the paths where it looked.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustix::time::{ClockId, clock_gettime};
use serde::{Deserialize, Serialize};

use crate::files::Stamp;
use crate::{Digest, Files};

/// Linux follows no more symlinks in one path.
const MOST_LINKS: usize = 40;

/// What some paths held at one time. That a path held no file matters as much: a file that
/// appears there would be found instead of another. Relative paths start at the root.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    files: BTreeMap<String, Option<Digest>>,
    /// Each stands for all the paths below it.
    absent_folders: BTreeSet<String>,
}

impl Snapshot {
    /// Each path that held a file, and the digest of that.
    pub fn files(&self) -> impl Iterator<Item = (&str, Digest)> {
        let files = self.files.iter();
        files.filter_map(|(path, held)| Some((path.as_str(), (*held)?)))
    }

    /// The same, without the paths for which `is_left_out` holds.
    pub fn without(mut self, is_left_out: impl Fn(&str) -> bool) -> Snapshot {
        self.files.retain(|path, _| !is_left_out(path));
        self.absent_folders.retain(|path| !is_left_out(path));
        self
    }

    /// The same, with each path spelt as `respell` gives it.
    pub fn map_paths(&self, respell: impl Fn(&str) -> String) -> Snapshot {
        let files = self.files.iter();
        Snapshot {
            files: files.map(|(path, held)| (respell(path), *held)).collect(),
            absent_folders: self.absent_folders.iter().map(|it| respell(it)).collect(),
        }
    }
}

/// The time by the clock that stamps files, which is up to a tick behind the system's.
pub fn file_time_now() -> SystemTime {
    let now = clock_gettime(ClockId::RealtimeCoarse);
    SystemTime::UNIX_EPOCH + Duration::try_from(now).unwrap_or_default()
}

impl Files {
    /// Records what `paths` hold, for a tool that read them after `since`. Gives nothing if a file,
    /// or a symlink or folder on the way to it, has changed since then, as it is then unknown what
    /// the tool saw.
    pub fn snapshot(
        &self,
        paths: impl IntoIterator<Item = PathBuf>,
        since: SystemTime,
    ) -> Option<Snapshot> {
        let mut snapshot = Snapshot::default();
        let mut is_folder: HashMap<PathBuf, bool> = HashMap::new();
        for path in paths.into_iter().collect::<BTreeSet<_>>() {
            let folders = path.ancestors().skip(1);
            let absent = folders.take_while(|folder| match is_folder.get(*folder) {
                Some(known) => !known,
                None => {
                    let found = self.root.join(folder).is_dir();
                    is_folder.insert(folder.into(), found);
                    !found
                }
            });
            if let Some(folder) = absent.last() {
                snapshot.absent_folders.insert(folder.to_str()?.into());
            } else {
                let digest = self.digest(&path).ok()?;
                snapshot.files.insert(path.to_str()?.into(), digest);
            }
        }
        self.untouched(&snapshot, since).then_some(snapshot)
    }

    /// Whether every path holds what it did.
    pub fn unchanged(&self, snapshot: &Snapshot) -> bool {
        let holds =
            |(path, digest): (&String, &_)| self.digest(path.as_ref()).ok() == Some(*digest);
        let is_absent = |folder| !self.root.join(folder).is_dir();
        snapshot.files.iter().all(holds) && snapshot.absent_folders.iter().all(is_absent)
    }

    /// Whether each file has been where it is, and as it is, ever since that time.
    pub fn untouched(&self, snapshot: &Snapshot, since: SystemTime) -> bool {
        let mut checked = BTreeSet::new();
        let mut present = snapshot.files.iter().filter(|(_, digest)| digest.is_some());
        self.root_is_in_place()
            && present.all(|(path, _)| self.steady(&self.root.join(path), since, &mut checked, 0))
    }

    fn steady(
        &self,
        path: &Path,
        since: SystemTime,
        checked: &mut BTreeSet<PathBuf>,
        links: usize,
    ) -> bool {
        if self.root.starts_with(path) || !checked.insert(path.into()) {
            return true;
        }
        let (Ok(metadata), Some(parent)) = (fs::symlink_metadata(path), path.parent()) else {
            return false;
        };
        let changed = Stamp::from(&metadata).changed_since(since);
        let is_steady = if metadata.is_dir() {
            // A folder's change time also moves when it gains a file. But to take another folder's
            // place, it must have changed its parent too.
            let above = || fs::metadata(path.join(".."));
            !changed || above().is_ok_and(|above| !Stamp::from(&above).changed_since(since))
        } else if metadata.is_symlink() {
            let mut leads_on = |to| self.steady(&parent.join(to), since, checked, links + 1);
            !changed && links < MOST_LINKS && fs::read_link(path).is_ok_and(&mut leads_on)
        } else {
            !changed
        };
        is_steady && self.steady(parent, since, checked, links)
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;
    use std::sync::Arc;

    use super::*;
    use crate::Cache;

    fn shell(root: &Path, script: &str) {
        let mut shell = Command::new("sh");
        let status = shell.args(["-ec", script]).current_dir(root).status();
        assert!(status.unwrap().success());
    }

    /// `inc/v.h` leads through two symlinks to `A/v.h`. Gives a time after all that was made.
    fn project() -> (tempfile::TempDir, Files, SystemTime) {
        let root = tempfile::tempdir().unwrap();
        let script = "mkdir A B; echo 1 >A/v.h; echo 2 >B/v.h; ln -s A mid; ln -s mid inc";
        shell(root.path(), script);
        let made = SystemTime::now();
        while file_time_now() <= made {
            std::thread::yield_now();
        }
        let files = Files::new(root.path().into(), Arc::new(Cache::disabled()));
        (root, files, file_time_now())
    }

    const PATHS: [&str; 3] = ["inc/v.h", "w.h", "none/deep/w.h"];

    #[test]
    fn a_change_after_a_snapshot_is_seen() {
        for (change, matters) in [
            ("echo 3 >A/v.h; touch -r B/v.h A/v.h", true),
            (": >w.h", true),
            ("mkdir -p none/deep; : >none/deep/w.h", true),
            ("ln -sfn B mid", true),
            (": >A/other.h; touch A/v.h", false),
        ] {
            let (root, files, since) = project();
            let snapshot = files.snapshot(PATHS.map(PathBuf::from), since).unwrap();
            shell(root.path(), change);
            assert_eq!(files.unchanged(&snapshot), !matters, "{change}");
        }
    }

    #[test]
    fn a_change_while_a_tool_ran_gives_no_snapshot() {
        for (change, matters) in [
            ("echo 3 >A/v.h", true),
            ("ln -sfn B inc", true),
            ("ln -sfn B mid", true),
            ("mv A old; mv B A", true),
            ("mv A old; mv B A; mv A B; mv old A", true),
            (": >A/other.h", false),
            (": >other.h", false),
        ] {
            let (root, files, since) = project();
            shell(root.path(), change);
            let snapshot = files.snapshot(PATHS.map(PathBuf::from), since);
            assert_eq!(snapshot.is_none(), matters, "{change}");
        }
    }
}
