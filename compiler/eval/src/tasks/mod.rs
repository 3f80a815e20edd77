//! The `task_…` intrinsics.
//!
//! Each task is a thread with a machine of its own, so no value is shared. Only the main one
//! writes to the world's streams. A `par_map` is never cut into parts, and so is a plain `map`.

mod blocking;
mod network;
mod parcel;
mod spawn;
mod waits;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use trimaran_check::{FunctionId, Intrinsic, Program};
use trimaran_syntax::Span;

pub use self::network::Printed;
use self::network::{HandleId, MAIN, Network, Task};
use self::parcel::{HANDLE_TAG, Parcel};
use crate::machine::{Blame, Flow, Machine, Unwind};
use crate::value::{Value, ill_typed};

/// What an operation on a handle gives inside a `par_map`.
const INSIDE_MAP: i64 = -1;
/// What it gives for a handle that is not the running task's.
const NOT_OWNED: i64 = -2;

/// What all the tasks of one run have in common.
struct Shared {
    program: Arc<Program>,
    entry: FunctionId,
    network: Mutex<Network>,
    /// Set when the main task has ended. The others then stop as soon as they notice.
    is_over: AtomicBool,
}

impl Shared {
    /// A thread that has panicked is reported as crashed, so its poison is of no use.
    fn network(&self) -> MutexGuard<'_, Network> {
        self.network.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The task that a machine runs.
pub struct RunningTask {
    shared: Arc<Shared>,
    handle: HandleId,
    /// Names it by the same number in every run, as `tri_task_id` does in compiled code.
    lineage: u64,
    spawn_count: u64,
    /// The value that it is about to hand over, or has just been handed.
    parcel: Parcel,
    map_depth: u64,
}

impl RunningTask {
    pub fn main(program: &Arc<Program>, entry: FunctionId) -> RunningTask {
        let mut network = Network::default();
        network.tasks.insert(MAIN, Task::default());
        let shared = Shared {
            program: program.clone(),
            entry,
            network: Mutex::new(network),
            is_over: AtomicBool::new(false),
        };
        RunningTask {
            shared: Arc::new(shared),
            handle: MAIN,
            lineage: 0,
            spawn_count: 0,
            parcel: Parcel::default(),
            map_depth: 0,
        }
    }

    pub fn is_main(&self) -> bool {
        self.handle == MAIN
    }

    pub fn is_run_over(&self) -> bool {
        self.shared.is_over.load(Ordering::Relaxed)
    }

    /// Keeps what a task other than the main one prints.
    pub fn hold(&self, printed: Printed) {
        let mut network = self.shared.network();
        network.task(self.handle).output.push(printed);
        if network.joined_by_main().any(|it| it == self.handle) {
            network.task(MAIN).signal.notify_one();
        }
    }
}

impl Drop for RunningTask {
    fn drop(&mut self) {
        if self.is_main() {
            let network = self.shared.network();
            self.shared.is_over.store(true, Ordering::Relaxed);
            for task in network.tasks.values() {
                task.signal.notify_one();
            }
        }
    }
}

/// Runs an intrinsic that is about neither numbers nor sequences. Its arguments are on the stack
/// from `frame` on.
pub fn call(machine: &mut Machine, intrinsic: Intrinsic, frame: usize, blame: Blame) -> Flow {
    use Intrinsic::*;
    let place = machine.blamed(blame);
    let task = &mut machine.task;
    let status = match (intrinsic, &machine.stack[frame..]) {
        (TaskHandle, [handle]) => return Ok(Value::parts(HANDLE_TAG, handle.as_parts().to_vec())),
        (TaskUnpack, []) => return Ok(std::mem::take(&mut task.parcel).unpack()),
        (TaskPack, [values]) => {
            task.parcel = Parcel::pack(values);
            0
        }
        (TaskSite, []) => 0,
        (TaskIsMain, []) => (task.is_main() && task.map_depth == 0).into(),
        (TaskMapBegin, _) => {
            task.map_depth += 1;
            0
        }
        (TaskMapEnd, []) => {
            task.map_depth -= 1;
            0
        }
        (TaskScopeBegin, []) => task.shared.network().latest_id,
        (TaskScopeHasTasks, [mark]) => {
            let child = task
                .shared
                .network()
                .first_child(task.handle, mark.as_int());
            child.is_some().into()
        }
        (TaskScopeAbandon, [mark]) => {
            task.shared.network().abandon(task.handle, mark.as_int());
            0
        }
        (TaskScopeEnd, [mark]) => {
            let mark = mark.as_int();
            if std::mem::take(&mut task.parcel).ids.is_empty() {
                machine.end_scope(mark)?;
            }
            0
        }
        (TaskMapRun | TaskMapTake | TaskMapCollect, _) => ill_typed(),
        (TaskSpawn | TaskChannel | TaskJoin | TaskSend | TaskReceive | TaskClose, _)
            if task.map_depth > 0 =>
        {
            INSIDE_MAP
        }
        (TaskSpawn, [start, _]) => {
            let routine = start.tag() as usize;
            machine.spawn(routine, place)?
        }
        (TaskChannel, [capacity]) => {
            (task.shared.network()).add_channel(task.handle, capacity.as_int() as u64)
        }
        (TaskJoin | TaskSend | TaskReceive | TaskClose, [handle, ..]) => {
            let handle = handle.as_int();
            use_handle(machine, intrinsic, handle, place)?
        }
        (OsPrint, [bytes]) if !task.is_main() => {
            task.hold(Printed::Stdout(bytes.as_bytes().to_vec()));
            0
        }
        (OsPrintError, [bytes]) if !task.is_main() => {
            task.hold(Printed::Stderr(bytes.as_bytes().to_vec()));
            0
        }
        (OsFlush, []) if !task.is_main() => 0,
        (_, arguments) => return machine.os.answer(intrinsic, arguments).ok_or(Unwind::Stop),
    };
    Ok(Value::Int(status))
}

fn use_handle(
    machine: &mut Machine,
    intrinsic: Intrinsic,
    handle: HandleId,
    place: Option<Span>,
) -> Flow<i64> {
    if !machine
        .task
        .shared
        .network()
        .owns(machine.task.handle, handle)
    {
        return Ok(NOT_OWNED);
    }
    match intrinsic {
        Intrinsic::TaskJoin => machine.join(handle, "`join`", place).map(|()| 0),
        Intrinsic::TaskSend => machine.send(handle, place),
        Intrinsic::TaskReceive => machine.receive(handle, place).map(i64::from),
        _ => {
            machine.task.shared.network().close(vec![handle]);
            Ok(0)
        }
    }
}
