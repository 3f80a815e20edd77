//! `--watch`: runs again after each save.
//!
//! The kernel does not say who wrote a file, so the time tells. What changes between runs is the
//! user's. What changes during a run is the run's own output, unless [`Saves::is_users`] knows better.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use trimaran_config::{Config, FILE_NAME};
use trimaran_files::folders;
use trimaran_model::text::one_line;
use trimaran_model::wording::list;
use trimaran_model::{Event, Observer};
use trimaran_process::interrupted;

use crate::output;
use crate::problem::{INTERRUPTED, Outcome, Problem};
use crate::session::current_folder;

/// A save is several events, and is over once none has come for this long.
const QUIET: Duration = Duration::from_millis(50);

/// Longer than a tick of the clock that stamps files.
const TICK: Duration = Duration::from_millis(20);

/// A log that a run's output is piped into still grows for a moment after the run.
const LATE_OUTPUT: Duration = Duration::from_secs(1);

/// After this many runs in a row that each changed a source, the runs are taken to be writing it.
const MOST_FOLLOW_UPS: usize = 5;

const IGNORED_FOLDERS: &[&str] = &[".git", ".hg", ".idea", ".jj", ".svn", ".trimaran"];

/// Calls `run` until an interrupt. It must tell its observer of the run's events.
pub fn watch(run: impl Fn(Observer) -> Outcome) -> Outcome {
    trimaran_process::catch_interrupts()?;
    let mut saves = Saves::below(root()?)?;
    while !interrupted() {
        let prepares = |config: Config| config.suites.iter().any(|it| !it.prepare.is_empty());
        let (prepared, extensions) = (OnceLock::new(), Mutex::new(HashSet::new()));
        if !Config::find(&saves.root).is_ok_and(prepares) {
            prepared.get_or_init(|| SystemTime::UNIX_EPOCH);
        }
        let outcome = run(&|event| match event {
            Event::Started { .. } => {
                prepared.get_or_init(SystemTime::now);
            }
            Event::CaseFinished(cells) => {
                let files = cells.iter().map(|cell| Path::new(&cell.detail.file));
                let found = files.filter_map(|file| Some(file.extension()?.to_owned()));
                extensions.lock().unwrap().extend(found);
            }
            _ => {}
        });
        outcome.unwrap_or_else(Problem::report);
        let ended = SystemTime::now();
        saves.extensions.extend(extensions.into_inner().unwrap());
        thread::sleep(TICK);
        if !interrupted() {
            output::remark("watching for changes; Ctrl-C ends");
        }
        let saved = saves.wait(*prepared.get_or_init(|| ended), ended)?;
        if !saved.is_empty() {
            let names = saved
                .iter()
                .map(|it| it.strip_prefix(&saves.root).unwrap_or(it));
            let names = list(names.map(|it| one_line(&it.to_string_lossy())), 3);
            output::remark(format!("changed: {names}"));
        }
    }
    Ok(INTERRUPTED)
}

/// The config's folder, even while the config is broken.
fn root() -> Result<PathBuf, Problem> {
    let here = current_folder()?;
    let mut folders = here.ancestors();
    let root = folders.find(|folder| folder.join(FILE_NAME).exists());
    Ok(root.unwrap_or(&here).to_owned())
}

/// The changes below a folder, and what has been learnt about who makes them.
struct Saves {
    root: PathBuf,
    /// Trimaran's folders, where they lie in the project.
    own_folders: Vec<PathBuf>,
    /// Each with the time at which it came.
    events: Receiver<(notify::Result<notify::Event>, SystemTime)>,
    _watcher: RecommendedWatcher,
    /// The files that have changed between runs.
    saved: HashSet<PathBuf>,
    /// Those that runs write.
    outputs: HashSet<PathBuf>,
    /// The extensions of the cases and their companions.
    extensions: HashSet<OsString>,
    follow_ups: usize,
}

impl Saves {
    fn below(root: PathBuf) -> Result<Saves, Problem> {
        let (sender, events) = mpsc::channel();
        let send = move |event| drop(sender.send((event, SystemTime::now())));
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watcher = RecommendedWatcher::new(send, config).map_err(cannot_watch)?;
        watcher
            .watch(&root, RecursiveMode::Recursive)
            .map_err(cannot_watch)?;
        let own = [
            folders::cache(),
            folders::data(),
            Some(std::env::temp_dir()),
        ];
        let own = own.into_iter().flatten().flat_map(std::path::absolute);
        Ok(Saves {
            own_folders: own.filter(|folder| !root.starts_with(folder)).collect(),
            root,
            events,
            _watcher: watcher,
            saved: HashSet::new(),
            outputs: HashSet::new(),
            extensions: ["expected", "stdin"].map(OsString::from).into(),
            follow_ups: 0,
        })
    }

    /// Gives the files that the user has changed since the last run began, or none on an interrupt.
    /// That run had `prepared` its suites at one time, and `ended` at the other.
    fn wait(
        &mut self,
        prepared: SystemTime,
        ended: SystemTime,
    ) -> Result<BTreeSet<PathBuf>, Problem> {
        let (mut changed, mut is_follow_up) = (BTreeSet::new(), true);
        let mut last_change = SystemTime::now();
        while !interrupted() {
            let (paths, came) = match self.events.recv_timeout(QUIET) {
                Ok((Ok(event), came)) if event.need_rescan() => (vec![self.root.clone()], came),
                Ok((Ok(event), came)) => (event.paths, came),
                Ok((Err(error), _)) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                    return Err(cannot_watch(error));
                }
                // A new folder may be gone again before it is watched.
                Ok((Err(_), _)) | Err(_) => (Vec::new(), ended),
            };
            for path in paths {
                if self.is_ignored(&path) {
                    continue;
                }
                // An event may come late, and the file may have changed again since.
                let time = change_time(&path).min(came);
                let is_late_output = self.outputs.contains(&path) && time <= ended + LATE_OUTPUT;
                if time > ended && !is_late_output {
                    is_follow_up = false;
                    self.saved.insert(path.clone());
                } else if !self.is_users(&path, time > prepared) {
                    if !self.saved.contains(&path) {
                        self.outputs.insert(path);
                    }
                    continue;
                }
                changed.insert(path);
                last_change = SystemTime::now();
            }
            if !changed.is_empty() && last_change.elapsed().map_or(true, |time| time >= QUIET) {
                self.follow_ups = if is_follow_up { self.follow_ups + 1 } else { 0 };
                return Ok(changed);
            }
        }
        Ok(BTreeSet::new())
    }

    /// Whether a file that changed during a run was saved by the user. `prepare` may write cases,
    /// but they are only read once it is over.
    fn is_users(&self, path: &Path, is_after_prepare: bool) -> bool {
        let is_source = path
            .extension()
            .is_some_and(|it| self.extensions.contains(it));
        let is_config = path.file_name().is_some_and(|name| name == FILE_NAME);
        self.follow_ups < MOST_FOLLOW_UPS
            && !self.outputs.contains(path)
            && (is_config
                || path == self.root
                || self.saved.contains(path)
                || is_source && is_after_prepare)
    }

    /// Trimaran's own files, those of version control, and editors' swap and backup files.
    fn is_ignored(&self, path: &Path) -> bool {
        let inner = path.strip_prefix(&self.root).unwrap_or(path);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        inner
            .iter()
            .any(|step| IGNORED_FOLDERS.iter().any(|it| step == *it))
            || self
                .own_folders
                .iter()
                .any(|folder| path.starts_with(folder))
            || name.starts_with(".#")
            || name.starts_with(".trimaran-")
            || ["~", "#", ".swp", ".swo", ".swx"]
                .iter()
                .any(|end| name.ends_with(end))
    }
}

/// When a file last changed. That of a file which is gone is its folder's.
fn change_time(path: &Path) -> SystemTime {
    let found = path
        .ancestors()
        .find_map(|it| fs::symlink_metadata(it).ok());
    found.map_or_else(SystemTime::now, |it| {
        SystemTime::UNIX_EPOCH + Duration::new(it.ctime().max(0) as u64, it.ctime_nsec() as u32)
    })
}

fn cannot_watch(error: notify::Error) -> Problem {
    let help = match error.kind {
        notify::ErrorKind::MaxFilesWatch => {
            "\nhelp: raise `fs.inotify.max_user_watches` with sysctl"
        }
        _ => "",
    };
    Problem::new(format!("cannot watch the project: {error}{help}"))
}
