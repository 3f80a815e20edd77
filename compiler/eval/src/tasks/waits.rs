//! What blocked tasks wait for, and whether the main task can ever go on.

use rustc_hash::FxHashSet;
use trimaran_syntax::{Sources, Span};

use super::network::{HandleId, Holder, MAIN, Network, Printed, Progress};

/// How many waits the message of a deadlock names.
const MAX_SHOWN: usize = 10;

/// What a blocked task is in.
#[derive(Clone, Copy)]
pub struct Wait {
    /// The task that is being joined, or the other end of the channel.
    pub handle: HandleId,
    pub operation: &'static str,
    pub place: Option<Span>,
}

impl Network {
    /// The main task, the one that it waits for, and so on, if none of them will ever run again.
    /// Either the last has failed, or they are in a deadlock.
    pub fn stuck_chain(&self) -> Option<Vec<HandleId>> {
        let (mut chain, mut seen) = (Vec::new(), FxHashSet::default());
        let mut next = Some(MAIN);
        while let Some(id) = next.filter(|&id| seen.insert(id)) {
            chain.push(id);
            let task = &self.tasks[&id];
            if let Progress::Failed(_) | Progress::Crashed = task.progress {
                break;
            }
            next = self.awaited_task(task.wait?.handle);
        }
        Some(chain)
    }

    /// The one task that can end a wait for `handle`.
    fn awaited_task(&self, mut handle: HandleId) -> Option<HandleId> {
        if self.tasks.contains_key(&handle) {
            return Some(handle);
        }
        // A way that is longer than this goes in a circle, as when a receiver is sent to itself.
        for _ in 0..=self.holders.len() {
            handle = match self.holders[&handle] {
                Holder::Task(owner) => return Some(owner),
                Holder::Message(receiver) => receiver,
                Holder::Result(task) => match self.tasks[&task].progress {
                    Progress::Done(..) => task,
                    _ => return Some(task),
                },
            };
        }
        None
    }

    /// The task that the main one is joining, the one that this is joining, and so on. What they
    /// print comes next whatever happens.
    pub fn joined_by_main(&self) -> impl Iterator<Item = HandleId> {
        let joined = |id: &HandleId| {
            let awaited = self.tasks[id].wait?.handle;
            self.tasks.contains_key(&awaited).then_some(awaited)
        };
        std::iter::successors(joined(&MAIN), joined)
    }

    pub fn take_output(&mut self, tasks: &[HandleId]) -> Vec<Printed> {
        let taken = (tasks.iter()).flat_map(|&id| std::mem::take(&mut self.task(id).output));
        taken.collect()
    }

    pub fn deadlock_message(&self, chain: &[HandleId], sources: &Sources) -> String {
        let mut message = "deadlock: ".to_owned();
        if chain.len() == 1 {
            message += "no other task can end ";
        }
        let waits = chain.iter().filter_map(|id| self.tasks[id].wait);
        for (step, wait) in waits.take(MAX_SHOWN).enumerate() {
            message += match step {
                0 => "",
                1 => " waits for ",
                _ => ", which waits for ",
            };
            message += wait.operation;
            if let Some(span) = wait.place {
                message += &format!(" at {}", sources.location(span));
            }
        }
        message
    }
}
