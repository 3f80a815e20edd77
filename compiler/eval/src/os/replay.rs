//! Answers a program from a recording, in place of the system.
//!
//! A task makes the same calls in the same order in every run that gives it the same answers. So
//! each task has a queue of its own, and how the tasks were interleaved does not matter.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use trimaran_check::Intrinsic;

use super::{Os, lock};
use crate::value::Value;

/// One call of an intrinsic that reaches outside. Of those that print, only failures are recorded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    /// The task that made it.
    pub task: u64,
    /// How many calls that task had made before. It tells which print has failed.
    pub position: u64,
    /// What was called.
    pub intrinsic: Intrinsic,
    /// The FNV-1a hash of its arguments: an integer is a word, and a string its bytes and length.
    pub digest: u32,
    /// What it gave.
    pub answer: Answer,
}

/// The result of a [`Call`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// A number, or an error.
    Status(i64),
    /// What `os_fetched` gave.
    Bytes(Vec<u8>),
}

/// Where a replay could not go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Divergence {
    /// What the program called.
    pub called: Intrinsic,
    /// What the recorded run called next, if anything. It may be the same with other arguments.
    pub recorded: Option<Intrinsic>,
}

/// The recorded calls that one run is answered from, and what became of them.
pub struct Replay(Mutex<State>);

struct State {
    queues: FxHashMap<u64, VecDeque<Call>>,
    divergence: Option<Divergence>,
    printed: Fnv,
}

impl Replay {
    /// With no calls, a program can only print.
    pub fn new(calls: impl IntoIterator<Item = Call>) -> Arc<Replay> {
        let mut queues: FxHashMap<u64, VecDeque<Call>> = FxHashMap::default();
        for call in calls {
            queues.entry(call.task).or_default().push_back(call);
        }
        Arc::new(Replay(Mutex::new(State {
            queues,
            divergence: None,
            printed: Fnv::EMPTY,
        })))
    }

    /// Why a task was stopped, if one was.
    pub fn divergence(&self) -> Option<Divergence> {
        lock(&self.0).divergence
    }

    /// The first call of the recorded main task that has not been made.
    pub fn left_over(&self) -> Option<Intrinsic> {
        Some(lock(&self.0).queues.get(&0)?.front()?.intrinsic)
    }

    /// The FNV-1a hash of all that the main task has printed.
    pub fn printed(&self) -> u32 {
        lock(&self.0).printed.0
    }
}

/// How far one task has come.
pub(super) struct Cursor {
    replay: Arc<Replay>,
    task: u64,
    position: u64,
}

impl Cursor {
    pub(super) fn for_task(&self, task: u64) -> Cursor {
        Cursor {
            replay: self.replay.clone(),
            task,
            position: 0,
        }
    }

    /// Gives nothing for printing that did not fail.
    fn next(
        &mut self,
        called: Intrinsic,
        arguments: &[Value],
    ) -> Result<Option<Answer>, Divergence> {
        let mut state = lock(&self.replay.0);
        let position = self.position;
        self.position += 1;
        if called.prints() {
            arguments
                .iter()
                .for_each(|text| state.printed.add(text.as_bytes()));
        }
        let queue = state.queues.entry(self.task).or_default();
        let is_this_call = |call: &mut Call| {
            // The same text may have been printed several times before that failed.
            let is_due = !called.prints() || call.position == position;
            call.intrinsic == called && is_due && call.digest == digest(arguments)
        };
        match queue.pop_front_if(is_this_call) {
            Some(call) => Ok(Some(call.answer)),
            None if called.prints() => Ok(None),
            None => Err(Divergence {
                called,
                recorded: queue.front().map(|call| call.intrinsic),
            }),
        }
    }
}

impl<'w> Os<'w> {
    /// From here on, the system is asked for nothing but printing.
    pub fn replaying(self, replay: Option<Arc<Replay>>) -> Os<'w> {
        let start = |replay| Cursor {
            replay,
            task: 0,
            position: 0,
        };
        Os {
            cursor: replay.map(start),
            ..self
        }
    }

    /// Answers a call that the program makes. Nothing means that its task must stop.
    pub fn answer(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Option<Value> {
        let Some(cursor) = &mut self.cursor else {
            return Some(self.call(intrinsic, arguments));
        };
        match cursor.next(intrinsic, arguments) {
            Ok(Some(Answer::Status(status))) => Some(Value::Int(status)),
            Ok(Some(Answer::Bytes(bytes))) => Some(Value::from(bytes)),
            Ok(None) => Some(self.call(intrinsic, arguments)),
            Err(divergence) => {
                // A task may well run out of answers, if the recorded run ended before it did.
                let known = &mut lock(&cursor.replay.0).divergence;
                if known.is_none_or(|it| it.recorded.is_none()) {
                    *known = Some(divergence);
                }
                None
            }
        }
    }
}

struct Fnv(u32);

impl Fnv {
    const EMPTY: Fnv = Fnv(0x811c_9dc5);

    fn add(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0 = (self.0 ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        }
    }
}

fn digest(arguments: &[Value]) -> u32 {
    let mut hash = Fnv::EMPTY;
    for argument in arguments {
        if let Value::Int(number) = argument {
            hash.add(&number.to_le_bytes());
        } else {
            hash.add(argument.as_bytes());
            hash.add(&(argument.as_bytes().len() as u64).to_le_bytes());
        }
    }
    hash.0
}
