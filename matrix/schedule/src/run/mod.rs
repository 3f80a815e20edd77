//! Builds, runs and judges the cells of a plan.

mod agreement;
mod alone;
mod artifacts;
mod bless;
mod case;
mod execute;
mod explain;
mod judge;
mod prepare;
mod record;
mod schedule;
mod stage;
mod state;
mod trial;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};

use trimaran_cache::Memo;
use trimaran_engine::{Builder, TargetTools};
use trimaran_model::Event;

use self::bless::Blessings;
use self::stage::Stages;

pub use alone::judge_alone;
pub use prepare::prepare;
pub use schedule::Outcome;
pub use state::State;
pub use trial::Fault;

pub type Observer<'a> = &'a (dyn Fn(Event) + Sync);

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub jobs: usize,
    pub retries: u32,
    pub bless: bool,
    pub fail_fast: bool,
    /// The cases are throw-away: no failure is explained, and none is recorded in the project.
    pub leaves_no_trace: bool,
    /// The folder that the run was started in.
    pub here: PathBuf,
    /// The command that runs a case again, before the case, its targets and its profiles.
    pub command: Vec<String>,
    /// The flags that it needs too.
    pub flags: Vec<String>,
    /// Whether a case's name alone may not say which case is meant.
    pub names_suite: bool,
}

pub struct Run<'a> {
    builder: &'a Builder,
    tools: &'a [TargetTools],
    options: &'a Options,
    observer: Observer<'a>,
    state: State,
    blessings: Blessings,
    stages: Stages,
    /// Held while a program runs, so that one source never runs twice at the same moment.
    turns: Memo<String, Arc<Mutex<()>>>,
    has_failed: AtomicBool,
    /// The bytes of output that the results hold, and that kept artifacts take.
    text_held: AtomicUsize,
    bytes_kept: AtomicUsize,
}

impl<'a> Run<'a> {
    /// `tools` have passed [`prepare`], and are in the order of the plan's targets.
    pub fn new(
        builder: &'a Builder,
        tools: &'a [TargetTools],
        options: &'a Options,
        observer: Observer<'a>,
    ) -> Run<'a> {
        Run {
            builder,
            tools,
            options,
            observer,
            state: State::new(&builder.context.root),
            blessings: Blessings::default(),
            stages: Stages::default(),
            turns: Memo::default(),
            has_failed: AtomicBool::new(false),
            text_held: AtomicUsize::new(0),
            bytes_kept: AtomicUsize::new(0),
        }
    }

    fn root(&self) -> &std::path::Path {
        &self.builder.context.root
    }
}
