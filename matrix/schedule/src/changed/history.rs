//! What each cell was made from when it last ran on this machine, and whether it passed.
//!
//! All of a project's cells are in one entry of the cache, so that a run reads one file for them.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};
use trimaran_cache::{Digest, Key};
use trimaran_engine::{Engine, PlannedCell};
use trimaran_model::Oracle;

use super::inputs::{Inputs, Unknown};
use super::steps::BuildTrace;
use crate::{Column, Options, Plan};

/// A cell's suite, case and column.
pub type CellId = (String, String, Column);

type Entries = HashMap<CellId, LastRun>;

/// The last time that a cell was built and judged.
#[derive(Clone, Serialize, Deserialize)]
pub struct LastRun {
    pub build: Option<BuildTrace>,
    /// There is none if it did not pass, and an error if its pass says nothing about a later run.
    pub pass: Option<Result<Pass, Unknown>>,
}

/// What a pass rested on, and what the reports need of it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Pass {
    pub inputs: Inputs,
    pub program: Digest,
    /// How often it passed in that run.
    pub runs: u32,
    pub compared_with: Oracle,
    pub exit_code: Option<i32>,
    /// The digest and an excerpt of its output, where a merge compares that with other jobs' cells.
    pub output: Option<(String, String)>,
}

pub struct History<'a> {
    engine: &'a Engine,
    key: Key,
    earlier: Entries,
    updates: Mutex<Entries>,
}

impl<'a> History<'a> {
    pub fn load(engine: &'a Engine, options: &Options) -> History<'a> {
        // A cache may be restored on another machine, where a pass proves nothing.
        let fact = |name| fs::read(format!("/proc/sys/kernel/{name}")).ok();
        let machine = ["hostname", "osrelease"].map(fact);
        let root = engine.root().as_os_str();
        let key = Key::new("last runs", (root, options.subcommand, machine));
        History {
            engine,
            key,
            earlier: read(engine, key),
            updates: Mutex::default(),
        }
    }

    pub fn of(&self, cell: &PlannedCell) -> Option<&LastRun> {
        self.earlier.get(&id(cell))
    }

    pub fn update(&self, cell: &PlannedCell, run: LastRun) {
        self.updates.lock().unwrap().insert(id(cell), run);
    }

    /// If the plan `is_whole`, the cases that it lacks are gone from the project.
    pub fn save(&self, plan: &Plan, is_whole: bool) {
        let updates = std::mem::take(&mut *self.updates.lock().unwrap());
        if updates.is_empty() {
            return;
        }
        // Another shard may have saved since this one began.
        let mut entries = read(self.engine, self.key);
        entries.extend(updates);
        if is_whole {
            let cases: HashSet<_> = plan.cells().map(|cell| cell.case.id()).collect();
            entries.retain(|(suite, case, _), _| cases.contains(&(suite, case)));
        }
        self.engine.context.cache.put_value(self.key, &entries, &[]);
    }
}

pub fn id(cell: &PlannedCell) -> CellId {
    (
        cell.case.suite.clone(),
        cell.case.name.clone(),
        Column::of(cell),
    )
}

/// Another version of Trimaran may lay the entries out differently. Each pass holds the digest of
/// its version, so that one which happens to decode is still of no use.
fn read(engine: &Engine, key: Key) -> Entries {
    let stored = engine.context.cache.get_value(key);
    stored.map(|(entries, _)| entries).unwrap_or_default()
}
