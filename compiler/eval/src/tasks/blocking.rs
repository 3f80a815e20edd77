//! The operations that may block a task, and the end of a run whose main task is stuck.

use std::sync::{MutexGuard, PoisonError};

use trimaran_check::Intrinsic;
use trimaran_syntax::Span;

use super::network::{HandleId, MAIN, Network, Printed, Progress};
use super::waits::Wait;
use crate::Ending;
use crate::machine::{Flow, Machine, Unwind};
use crate::value::Value;

/// What a `send` gives that finds no room in an abandoned channel.
const ABANDONED: i64 = 2;

type Locked<'s> = MutexGuard<'s, Network>;

impl Machine<'_, '_> {
    /// Sends the task's parcel, and gives the status of `task_send`.
    pub(super) fn send(&mut self, sender: HandleId, place: Option<Span>) -> Flow<i64> {
        let (shared, own) = (self.task.shared.clone(), self.task.handle);
        let mut network = shared.network();
        if network.send(own, sender, std::mem::take(&mut self.task.parcel)) {
            network = self.wait(network, sender + 1, "`send`", place)?;
        } else {
            // An end that went with the value may have come to a task that has failed.
            network.alert_main_if_stuck();
        }
        let has_succeeded = network.task(own).has_succeeded;
        if !has_succeeded && network.is_abandoned(sender) {
            return Ok(ABANDONED);
        }
        Ok(has_succeeded.into())
    }

    /// Gives whether a value came, which is then the task's parcel.
    pub(super) fn receive(&mut self, receiver: HandleId, place: Option<Span>) -> Flow<bool> {
        let (shared, own) = (self.task.shared.clone(), self.task.handle);
        let mut network = shared.network();
        if network.receive(own, receiver) {
            network = self.wait(network, receiver - 1, "`recv`", place)?;
        }
        self.task.parcel = network.task(own).received.take().unwrap_or_default();
        Ok(network.task(own).has_succeeded)
    }

    /// Waits for a task, and takes over its output. Its result becomes the parcel.
    pub(super) fn join(
        &mut self,
        child: HandleId,
        operation: &'static str,
        place: Option<Span>,
    ) -> Flow<()> {
        let (shared, own) = (self.task.shared.clone(), self.task.handle);
        let mut network = shared.network();
        if !matches!(network.task(child).progress, Progress::Done(..)) {
            network = self.wait(network, child, operation, place)?;
        }
        let task = network.tasks.remove(&child).expect("it is joined once");
        let Progress::Done(result, fuel) = task.progress else {
            unreachable!("only its end wakes the task that joins it");
        };
        network.holders.remove(&child);
        network.task(own).children.remove(&child);
        network.give_ends(own, result.ends);
        self.task.parcel = result.parcel;
        self.set_fuel(self.fuel_left().saturating_add(fuel));
        if self.task.is_main() {
            self.write(task.output);
        } else {
            network.task(own).output.extend(task.output);
            network.task(MAIN).signal.notify_one();
        }
        Ok(())
    }

    /// Closes the ends that the task still has, and then joins the tasks that it still has.
    pub fn end_task(&mut self) -> Flow<()> {
        self.end_scope(MAIN)
    }

    /// The same for the handles that have come to the task since `mark` was the latest id.
    pub(super) fn end_scope(&mut self, mark: HandleId) -> Flow<()> {
        loop {
            let mut network = self.task.shared.network();
            let ends = network.ends_since(self.task.handle, mark);
            network.close(ends);
            let Some(child) = network.first_child(self.task.handle, mark) else {
                return Ok(());
            };
            let place = network.task(child).spawn_place;
            drop(network);
            self.join(child, "the join of `spawn`", place)?;
        }
    }

    fn wait<'s>(
        &mut self,
        mut network: Locked<'s>,
        handle: HandleId,
        operation: &'static str,
        place: Option<Span>,
    ) -> Flow<Locked<'s>> {
        let own = self.task.handle;
        network.task(own).wait = Some(Wait {
            handle,
            operation,
            place,
        });
        let is_joined_by_main = network.joined_by_main().any(|it| it == handle);
        if is_joined_by_main {
            network.task(MAIN).signal.notify_one();
        }
        network.alert_main_if_stuck();

        let signal = network.task(own).signal.clone();
        while network.task(own).wait.is_some() {
            if self.task.is_main() {
                self.watch_others(&mut network)?;
            } else if self.task.is_run_over() {
                return Err(Unwind::Stop);
            }
            network = signal.wait(network).unwrap_or_else(PoisonError::into_inner);
        }
        Ok(network)
    }

    /// What the main task does while it is blocked.
    fn watch_others(&mut self, network: &mut Network) -> Flow<()> {
        let Some(chain) = network.stuck_chain() else {
            let joined: Vec<HandleId> = network.joined_by_main().collect();
            let output = network.take_output(&joined);
            if !output.is_empty() {
                self.write(output);
                self.os.call(Intrinsic::OsFlush, &[]);
            }
            return Ok(());
        };
        self.write(network.take_output(&chain));
        Err(match &network.tasks[&chain[chain.len() - 1]].progress {
            Progress::Failed(Ending::Exited(code)) => self.exit((*code).into()),
            Progress::Failed(ending) => self.stop(ending.clone()),
            Progress::Crashed => panic!("the interpreter crashed in a task"),
            _ => self.panic_without_backtrace(
                network.deadlock_message(&chain, &self.task.shared.program.sources),
            ),
        })
    }

    /// A stdout that fails here fails again at the next write or at the end, and is reported then.
    fn write(&mut self, output: Vec<Printed>) {
        for printed in output {
            match printed {
                Printed::Stdout(bytes) => self.os.call(Intrinsic::OsPrint, &[Value::from(bytes)]),
                Printed::Stderr(bytes) => {
                    (self.os).call(Intrinsic::OsPrintError, &[Value::from(bytes)])
                }
            };
        }
    }
}

impl Network {
    pub(super) fn alert_main_if_stuck(&mut self) {
        if self.task(MAIN).wait.is_some() && self.stuck_chain().is_some() {
            self.task(MAIN).signal.notify_one();
        }
    }
}
