//! `--watch`: runs again after each save.
//!
//! The kernel does not say who wrote a file, so the time tells. What changes between runs is the
//! user's. What changes during a run is the run's own output, unless [`Saves::is_users`] knows better.

mod inputs;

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
use trimaran_files::{extension_of, folders, paths};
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
        let started = SystemTime::now();
        let prepares = |config: Config| config.suites.iter().any(|it| !it.prepare.is_empty());
        let (prepared, sources) = (OnceLock::new(), Mutex::new(BTreeSet::new()));
        if !Config::find(&saves.root).is_ok_and(prepares) {
            prepared.get_or_init(|| SystemTime::UNIX_EPOCH);
        }
        let outcome = run(&|event| match event {
            Event::Started { .. } => {
                prepared.get_or_init(SystemTime::now);
            }
            Event::CaseFinished(cells) => {
                let files = cells.iter().map(|cell| PathBuf::from(&cell.detail.file));
                sources.lock().unwrap().extend(files);
            }
            _ => {}
        });
        let has_ended_early = outcome.is_err();
        outcome.unwrap_or_else(Problem::report);
        let ended = SystemTime::now();
        let sources = sources.into_inner().unwrap();
        let extensions = sources.iter().filter_map(|file| file.extension());
        saves.extensions.extend(extensions.map(OsString::from));
        let missed = saves.add_inputs(&sources, has_ended_early, started);
        thread::sleep(TICK);
        if !interrupted() {
            output::remark("watching for changes; Ctrl-C ends");
        }
        let saved = if missed.is_empty() {
            saves.wait(*prepared.get_or_init(|| ended), ended)?
        } else {
            missed
        };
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
    watcher: RecommendedWatcher,
    /// The files that Tri's compiler reads, such as embedded ones and those of dependencies.
    inputs: HashSet<PathBuf>,
    /// The folders of those that lie outside the root.
    outer_folders: HashSet<PathBuf>,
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
            watcher,
            inputs: HashSet::new(),
            outer_folders: HashSet::new(),
            saved: HashSet::new(),
            outputs: HashSet::new(),
            extensions: ["expected", "stdin"].map(OsString::from).into(),
            follow_ups: 0,
        })
    }

    /// Watches what the Tri programs at `sources` read. Gives those files among them that were not
    /// watched yet, and have changed since the run `started`.
    fn add_inputs(
        &mut self,
        sources: &BTreeSet<PathBuf>,
        has_ended_early: bool,
        started: SystemTime,
    ) -> BTreeSet<PathBuf> {
        let mut missed = BTreeSet::new();
        for file in inputs::of(&self.root, sources, has_ended_early) {
            let folder = paths::folder_of(&file).to_owned();
            if !file.starts_with(&self.root) && !self.inputs.contains(&file) {
                // A folder that does not exist yet is tried again after the next run.
                if !self.outer_folders.contains(&folder)
                    && self
                        .watcher
                        .watch(&folder, RecursiveMode::NonRecursive)
                        .is_err()
                {
                    continue;
                }
                self.outer_folders.insert(folder);
                if file.exists() && change_time(&file) > started {
                    missed.insert(file.clone());
                }
            }
            self.inputs.insert(file);
        }
        missed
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
                || (is_source || self.inputs.contains(path)) && is_after_prepare)
    }

    /// Trimaran's own files, those of version control, editors' swap and backup files, and what only
    /// lies beside an input outside the root.
    fn is_ignored(&self, path: &Path) -> bool {
        let inner = path.strip_prefix(&self.root).unwrap_or(path);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_stranger = !path.starts_with(&self.root)
            && !self.inputs.contains(path)
            && !["tri", "c", "h"].contains(&&*extension_of(path));
        is_stranger
            || inner
                .iter()
                .any(|step| IGNORED_FOLDERS.iter().any(|it| step == *it))
            || path.starts_with(&self.root)
                && self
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
