//! Takes seed after seed, on several threads, until a limit is reached.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

use trimaran_process::interrupted;

use crate::subject::{Discard, Subject, Verdict};
use crate::symptom::{Failure, Symptom};
use crate::{Error, Findings, Kept};

/// An emulator may crash on one program. Tools that fail for this many in a row are broken.
const MOST_TOOL_FAILURES_IN_A_ROW: u32 = 10;

/// Shrinking recurses over a program's tree.
const THREAD_STACK: usize = 16 << 20;

/// A search for programs that fail.
pub struct Campaign<'a> {
    /// Where the programs come from.
    pub subject: &'a dyn Subject,
    /// Where those that fail are kept.
    pub findings: &'a Findings,
    /// The programs have this seed and those after it.
    pub first_seed: u64,
    /// When it ends.
    pub limit: Limit,
    /// How many programs are tried at once.
    pub jobs: usize,
    /// It ends at the first finding.
    pub fail_fast: bool,
    /// Who is told of its progress.
    pub observer: &'a (dyn Fn(Event) + Sync),
}

/// How long a campaign goes on.
#[derive(Clone, Copy)]
pub enum Limit {
    /// So many programs are tried.
    Programs(u64),
    /// No program starts after it.
    Time(Duration),
}

/// What a campaign tells its observer.
pub enum Event<'a> {
    /// Another program is done.
    Progress(&'a Tally),
    /// A program failed, and is about to be shrunk.
    Failed {
        /// The program's seed.
        seed: u64,
        /// How it failed.
        message: &'a str,
    },
    /// A finding was saved.
    Kept {
        /// The seed of the program that it came from.
        seed: u64,
        /// Its file.
        kept: &'a Kept,
    },
    /// The tools failed for a program.
    ToolFailed {
        /// The program's seed.
        seed: u64,
        /// What failed.
        message: &'a str,
    },
}

/// Counts of programs, and of the distinct findings among those that failed.
#[derive(Clone, Default)]
pub struct Tally {
    /// Those whose cells all did the same.
    pub agreed: u64,
    /// Of those that agreed.
    pub panicked: u64,
    /// Those that failed.
    pub failed: u64,
    /// The distinct cases that were kept.
    pub findings: u64,
    /// Those that said nothing, by why.
    pub discarded: BTreeMap<Discard, u64>,
    /// Those for which the tools failed.
    pub tool_failures: u64,
}

#[derive(Default)]
struct State {
    tally: Tally,
    started: u64,
    tool_failures_in_a_row: u32,
    known_causes: HashSet<Symptom>,
    error: Option<Error>,
}

impl Campaign<'_> {
    /// What was done, and the error that ended it early if one did.
    pub fn run(&self) -> (Tally, Option<Error>) {
        let (state, start) = (Mutex::new(State::default()), Instant::now());
        let work = || {
            while let Some(seed) = self.next_seed(lock(&state), start) {
                if let Err(error) = self.examine(seed, &state) {
                    lock(&state).error.get_or_insert(error);
                }
            }
        };
        thread::scope(|scope| {
            for _ in 0..self.jobs {
                let thread = thread::Builder::new().stack_size(THREAD_STACK);
                thread.spawn_scoped(scope, work).expect("a thread starts");
            }
        });
        let State { tally, error, .. } = state.into_inner().unwrap();
        (tally, error)
    }

    fn next_seed(&self, mut state: MutexGuard<State>, start: Instant) -> Option<u64> {
        let is_reached = match self.limit {
            Limit::Programs(count) => state.started >= count,
            Limit::Time(time) => start.elapsed() >= time,
        };
        let has_failed = state.error.is_some() || self.fail_fast && state.tally.failed > 0;
        if is_reached || has_failed || interrupted() {
            return None;
        }
        state.started += 1;
        Some(self.first_seed.wrapping_add(state.started - 1))
    }

    fn examine(&self, seed: u64, shared: &Mutex<State>) -> Result<(), Error> {
        let verdict = self.subject.examine(seed)?;
        let mut state = lock(shared);
        let tool_failures_before = std::mem::take(&mut state.tool_failures_in_a_row);
        match verdict {
            Verdict::Interrupted => return Ok(()),
            Verdict::Agreed { panicked } => {
                state.tally.agreed += 1;
                state.tally.panicked += u64::from(panicked);
            }
            Verdict::Discarded(why) => *state.tally.discarded.entry(why).or_default() += 1,
            Verdict::ToolFailed(message) => {
                let message = &message;
                (self.observer)(Event::ToolFailed { seed, message });
                state.tally.tool_failures += 1;
                state.tool_failures_in_a_row = tool_failures_before + 1;
                if state.tool_failures_in_a_row == MOST_TOOL_FAILURES_IN_A_ROW {
                    return Err(Error::BrokenTools(MOST_TOOL_FAILURES_IN_A_ROW));
                }
            }
            Verdict::Failed(program, failure) => {
                state.tally.failed += 1;
                if self.is_worth_keeping(&failure, &mut state) {
                    drop(state);
                    let is_new = self.keep(seed, program, *failure)?;
                    state = lock(shared);
                    state.tally.findings += u64::from(is_new);
                }
            }
        }
        (self.observer)(Event::Progress(&state.tally));
        Ok(())
    }

    fn is_worth_keeping(&self, Failure { symptom, .. }: &Failure, state: &mut State) -> bool {
        let is_known = symptom.names_its_cause() && !state.known_causes.insert(symptom.clone());
        !is_known && (!self.fail_fast || state.tally.failed == 1)
    }

    fn keep(&self, seed: u64, program: Vec<u8>, failure: Failure) -> Result<bool, Error> {
        let message = &failure.message;
        (self.observer)(Event::Failed { seed, message });
        let finding = self.subject.reduce(seed, program, failure);
        let kept = self.findings.keep(&finding)?;
        if let Some(kept) = &kept {
            (self.observer)(Event::Kept { seed, kept });
        }
        Ok(kept.is_some())
    }
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().expect("no thread has panicked")
}

impl Tally {
    /// How many programs were tried.
    pub fn programs(&self) -> u64 {
        self.agreed + self.failed + self.tool_failures + self.discarded.values().sum::<u64>()
    }
}
