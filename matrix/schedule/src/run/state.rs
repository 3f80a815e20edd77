//! What a project remembers between runs, in `.trimaran/`: which cases failed, and their files.
//!
//! This is not in the cache, whose loss must change nothing: `--last-failed` would turn green.
//! A project whose runs never fail gets no such folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use trimaran_cache::Digest;
use trimaran_config::Error;
use trimaran_files::{folders, replace_file};
use trimaran_model::{Cell, Oracle, Reason};

use super::record::NOT_RUN;

const LAST_FAILED: &str = "last-failed.json";

/// The suite, case, target and profile of a cell.
type CellId = [String; 4];

/// A failed cell, and whether it failed by not agreeing with the case's other cells.
type Record = (CellId, bool);

pub struct State {
    folder: PathBuf,
    existed: bool,
}

impl State {
    pub fn new(root: &Path) -> State {
        let is_writable = rustix::fs::access(root, rustix::fs::Access::WRITE_OK).is_ok();
        let name = Digest::of(root.as_os_str().as_encoded_bytes()).to_string();
        let elsewhere = folders::data().filter(|_| !is_writable);
        let folder = elsewhere.map_or(root.join(".trimaran"), |data| {
            data.join("projects").join(name)
        });
        let existed = folder.exists();
        State { folder, existed }
    }

    /// The suites and names of the cases that have a cell whose latest verdict is a failure.
    pub fn last_failed(&self) -> Result<BTreeSet<(String, String)>, Error> {
        let cells = self.failed_cells().map_err(|error| {
            let error = Error::unreadable(&self.folder.join(LAST_FAILED), error);
            error.help("run once without --last-failed")
        })?;
        Ok(cells
            .into_iter()
            .map(|([suite, case, ..], _)| (suite, case))
            .collect())
    }

    fn failed_cells(&self) -> io::Result<BTreeSet<Record>> {
        match fs::read(self.folder.join(LAST_FAILED)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(BTreeSet::new()),
            bytes => Ok(serde_json::from_slice(&bytes?)?),
        }
    }

    /// Cells that this run did not get to keep their earlier verdicts.
    pub(super) fn record_failures(&self, cells: &[Cell]) -> io::Result<()> {
        if !self.existed && !cells.iter().any(|cell| cell.status.is_bad()) {
            return Ok(());
        }
        self.create(&self.folder)?;
        // Shards may share a checkout.
        let lock = fs::File::open(&self.folder)?;
        lock.lock()?;
        let mut failed = self.failed_cells().unwrap_or_default();
        let id = |c: &Cell| [&c.suite, &c.case, &c.target, &c.profile].map(String::clone);
        let executed = cells
            .iter()
            .filter(|cell| !cell.detail.message.starts_with(NOT_RUN));
        let executed: BTreeMap<CellId, &Cell> = executed.map(|cell| (id(cell), cell)).collect();
        // A cell that ran alone had nothing to agree with, so its pass settles nothing.
        let is_alone = |cell: &&Cell| cell.detail.compared_with == Oracle::Nothing;
        failed.retain(|(id, diverged)| {
            executed
                .get(id)
                .is_none_or(|cell| *diverged && is_alone(cell))
        });
        let bad = executed
            .into_iter()
            .filter(|(_, cell)| cell.status.is_bad());
        failed.extend(bad.map(|(id, cell)| (id, cell.reason == Some(Reason::Diverged))));
        replace_file(
            &self.folder.join(LAST_FAILED),
            &serde_json::to_vec(&failed)?,
            0o666,
        )
    }

    pub(super) fn artifact_folder(&self, cell: &Cell) -> PathBuf {
        let cell_name = format!("{}-{}", cell.target, cell.profile);
        let names = [&cell.suite, &cell.case, &cell_name];
        let steps = names.into_iter().flat_map(|name| name.split('/'));
        let inside = |step| {
            if matches!(step, "" | "." | "..") {
                "_"
            } else {
                step
            }
        };
        self.folder
            .join("failed")
            .join(steps.map(inside).collect::<PathBuf>())
    }

    /// An earlier failure's files must not pass for this run's.
    pub(super) fn forget_artifacts(&self, folder: &Path) {
        let is_ours = || {
            let real = folder
                .canonicalize()
                .ok()
                .zip(self.folder.canonicalize().ok());
            real.is_some_and(|(folder, state)| folder.starts_with(state))
        };
        if self.existed && folder.exists() && is_ours() && fs::remove_dir_all(folder).is_ok() {
            let parents = folder
                .ancestors()
                .skip(1)
                .take_while(|parent| *parent != self.folder);
            let _ = parents.into_iter().try_for_each(fs::remove_dir);
        }
    }

    pub(super) fn create(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        let ignore = self.folder.join(".gitignore");
        match ignore.exists() {
            true => Ok(()),
            false => fs::write(ignore, "*\n"),
        }
    }
}
