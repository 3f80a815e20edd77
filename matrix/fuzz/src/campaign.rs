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
const MOST_TROUBLES_IN_A_ROW: u32 = 10;

/// Shrinking recurses over a program's tree.
const THREAD_STACK: usize = 16 << 20;

pub struct Campaign<'a> {
    pub subject: &'a dyn Subject,
    pub findings: &'a Findings,
    /// The programs have this seed and those after it.
    pub first_seed: u64,
    pub limit: Limit,
    pub jobs: usize,
    pub fail_fast: bool,
    pub observer: &'a (dyn Fn(Event) + Sync),
}

#[derive(Clone, Copy)]
pub enum Limit {
    Programs(u64),
    /// No program starts after it.
    Time(Duration),
}

pub enum Event<'a> {
    /// Another program is done.
    Progress(&'a Tally),
    /// A program failed, and is about to be shrunk.
    Failed {
        seed: u64,
        message: &'a str,
    },
    Kept {
        seed: u64,
        kept: &'a Kept,
    },
    Trouble {
        seed: u64,
        message: &'a str,
    },
}

/// Counts of programs, and of the distinct findings among those that failed.
#[derive(Clone, Default)]
pub struct Tally {
    pub agreed: u64,
    /// Of those that agreed.
    pub panicked: u64,
    pub failed: u64,
    pub findings: u64,
    pub discarded: BTreeMap<Discard, u64>,
    pub troubles: u64,
}

#[derive(Default)]
struct State {
    tally: Tally,
    started: u64,
    troubles_in_a_row: u32,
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
        let troubles_before = std::mem::take(&mut state.troubles_in_a_row);
        match verdict {
            Verdict::Interrupted => return Ok(()),
            Verdict::Agreed { panicked } => {
                state.tally.agreed += 1;
                state.tally.panicked += u64::from(panicked);
            }
            Verdict::Discarded(why) => *state.tally.discarded.entry(why).or_default() += 1,
            Verdict::Trouble(message) => {
                let message = &message;
                (self.observer)(Event::Trouble { seed, message });
                state.tally.troubles += 1;
                state.troubles_in_a_row = troubles_before + 1;
                if state.troubles_in_a_row == MOST_TROUBLES_IN_A_ROW {
                    return Err(Error::BrokenTools(MOST_TROUBLES_IN_A_ROW));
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
    pub fn programs(&self) -> u64 {
        self.agreed + self.failed + self.troubles + self.discarded.values().sum::<u64>()
    }
}
