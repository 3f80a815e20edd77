//! The thread of a task, from its start to its end.

use std::panic::{AssertUnwindSafe, catch_unwind};

use trimaran_syntax::Span;

use super::RunningTask;
use super::network::{Holder, Progress};
use crate::machine::{Blame, Flow, Machine, Settings};
use crate::os::Os;
use crate::{STACK_BYTES, prepare};

/// The fuel that a `spawn` costs, so that a run with little of it starts few threads.
const SPAWN_FUEL: u64 = 1000;

impl Machine<'_, '_> {
    /// Starts a task that runs `routine` with this one's parcel, and gives its handle.
    pub(super) fn spawn(&mut self, routine: usize, place: Option<Span>) -> Flow<i64> {
        self.burn(SPAWN_FUEL)?;
        let settings = self.settings_for_task();
        let parent = &mut self.task;
        parent.spawn_count += 1;
        let lineage = (parent.lineage ^ parent.spawn_count).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let parcel = std::mem::take(&mut parent.parcel);
        let mut network = parent.shared.network();
        let handle = network.add_task(parent.handle, &parcel.ids);
        network.task(handle).spawn_place = place;
        drop(network);

        let task = RunningTask {
            shared: parent.shared.clone(),
            handle,
            lineage: lineage.wrapping_add(1),
            spawn_count: 0,
            parcel,
            map_depth: 0,
        };
        let os = self.os.for_task(task.lineage);
        // The thread is detached. If it is in a call of the system when the run ends, nothing waits.
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        if (thread.spawn(move || run_thread(task, os, settings, routine))).is_err() {
            let stop = self.panic("the system allows no more threads", None);
            // Whoever waits for the task that never started finds that it has failed too.
            let mut network = self.task.shared.network();
            network.task(handle).progress = Progress::Failed(self.ending().clone());
            return Err(stop);
        }
        Ok(handle)
    }

    fn run_task(mut self, routine: usize) -> Progress {
        let finished = self.call(routine, 0, Blame::Caller).and_then(|_| {
            let (own, parcel) = (self.task.handle, std::mem::take(&mut self.task.parcel));
            let result = (self.task.shared.network()).message(own, parcel, Holder::Result(own));
            self.end_task().map(|()| result)
        });
        match finished {
            Ok(result) => Progress::Done(result, self.fuel_left()),
            Err(_) => Progress::Failed(self.ending().clone()),
        }
    }
}

fn run_thread(task: RunningTask, os: Os<'static>, settings: Settings, routine: usize) {
    let (shared, own) = (task.shared.clone(), task.handle);
    let progress = catch_unwind(AssertUnwindSafe(|| {
        // Routines hold values, so each thread needs its own. They get the same numbers each time.
        let routines = prepare::reachable_from(&shared.program, shared.entry);
        let routines = routines.expect("the main task has started");
        Machine::new(&shared.program.sources, &routines, os, task, settings).run_task(routine)
    }));
    let progress = progress.unwrap_or(Progress::Crashed);
    let is_done = matches!(progress, Progress::Done(..));

    let mut network = shared.network();
    network.task(own).progress = progress;
    if let Holder::Task(owner) = network.holders[&own]
        && is_done
        && network.task(owner).wait.is_some_and(|it| it.handle == own)
    {
        network.wake(owner, true);
    }
    network.alert_main_if_stuck();
}
