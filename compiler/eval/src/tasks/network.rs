//! A program's tasks and channels, and who owns them. It knows nothing of threads but how to wake one.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, Condvar};

use rustc_hash::FxHashMap;
use trimaran_syntax::Span;

use super::parcel::Parcel;
use super::waits::Wait;
use crate::Ending;

/// Names a task or an end of a channel. A sender's is even, and its receiver's is one more. A
/// later one is larger.
pub type HandleId = i64;

pub const MAIN: HandleId = 0;

/// Where a handle is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    Task(HandleId),
    /// In the value that this task has returned.
    Result(HandleId),
    /// In a value on its way to this receiver.
    Message(HandleId),
}

#[derive(Default)]
pub struct Network {
    pub tasks: FxHashMap<HandleId, Task>,
    /// By the id of the sender.
    channels: FxHashMap<HandleId, Channel>,
    /// Has each end that is open, and each task that is yet to be joined.
    pub holders: FxHashMap<HandleId, Holder>,
    pub latest_id: HandleId,
}

#[derive(Default)]
pub struct Task {
    /// Each with an id that was new when it came to this task.
    pub ends: BTreeMap<HandleId, HandleId>,
    pub children: BTreeSet<HandleId>,
    /// What it has printed, and the main task has not yet written.
    pub output: Vec<Printed>,
    pub progress: Progress,
    pub wait: Option<Wait>,
    /// What its latest `send` or `recv` gives: whether it got through, and the value that came.
    pub has_succeeded: bool,
    pub received: Option<Parcel>,
    pub signal: Arc<Condvar>,
    pub spawn_place: Option<Span>,
}

pub enum Printed {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
}

#[derive(Default)]
pub enum Progress {
    #[default]
    Running,
    /// With its result, and the fuel that it has left.
    Done(Message, u64),
    Failed(Ending),
    /// The interpreter itself has panicked.
    Crashed,
}

/// A value, and the ends that travel with it.
pub struct Message {
    pub parcel: Parcel,
    pub ends: Vec<HandleId>,
}

struct Channel {
    capacity: u64,
    sent: u64,
    received: u64,
    queue: VecDeque<Message>,
    /// The task that waits at either end, as at most one can.
    blocked: Option<HandleId>,
    /// Whether the function that had the receiver has failed.
    is_abandoned: bool,
}

impl Network {
    pub fn task(&mut self, id: HandleId) -> &mut Task {
        self.tasks.get_mut(&id).expect("the task is not yet joined")
    }

    fn channel(&mut self, end: HandleId) -> &mut Channel {
        self.channels.get_mut(&(end & !1)).expect("an end is open")
    }

    fn new_id(&mut self) -> HandleId {
        self.latest_id += 2;
        self.latest_id
    }

    pub fn owns(&self, task: HandleId, handle: HandleId) -> bool {
        self.holders.get(&handle) == Some(&Holder::Task(task))
    }

    /// The earliest of a task's tasks that were spawned after `mark`.
    pub fn first_child(&mut self, task: HandleId, mark: HandleId) -> Option<HandleId> {
        self.task(task).children.range(mark + 1..).next().copied()
    }

    /// The ends that have come to a task after `mark`.
    pub fn ends_since(&mut self, task: HandleId, mark: HandleId) -> Vec<HandleId> {
        let ends = self.task(task).ends.iter();
        let ends = ends.filter(|(_, arrival)| **arrival > mark);
        ends.map(|(&end, _)| end).collect()
    }

    /// Abandons the channels whose receivers have come to a task after `mark`.
    pub fn abandon(&mut self, task: HandleId, mark: HandleId) {
        for end in self.ends_since(task, mark) {
            self.channel(end).is_abandoned |= end % 2 == 1;
        }
    }

    pub fn is_abandoned(&mut self, end: HandleId) -> bool {
        self.channel(end).is_abandoned
    }

    /// Adds a task, which takes over the handles among `ids` that its parent owns.
    pub fn add_task(&mut self, parent: HandleId, ids: &[HandleId]) -> HandleId {
        let id = self.new_id();
        let mut task = Task::default();
        for &handle in ids {
            if self.task(parent).ends.remove(&handle).is_some() {
                task.ends.insert(handle, id);
            } else if self.task(parent).children.remove(&handle) {
                task.children.insert(handle);
            } else {
                continue;
            }
            self.holders.insert(handle, Holder::Task(id));
        }
        self.tasks.insert(id, task);
        self.task(parent).children.insert(id);
        self.holders.insert(id, Holder::Task(parent));
        id
    }

    /// Gives the id of the sender.
    pub fn add_channel(&mut self, owner: HandleId, capacity: u64) -> HandleId {
        let sender = self.new_id();
        let channel = Channel {
            capacity,
            sent: 0,
            received: 0,
            queue: VecDeque::new(),
            blocked: None,
            is_abandoned: false,
        };
        self.channels.insert(sender, channel);
        self.give_ends(owner, vec![sender, sender + 1]);
        sender
    }

    pub fn give_ends(&mut self, owner: HandleId, ends: Vec<HandleId>) {
        for end in ends {
            let arrival = self.new_id();
            self.holders.insert(end, Holder::Task(owner));
            self.task(owner).ends.insert(end, arrival);
        }
    }

    /// Takes from a task the ends in `parcel` that it owns.
    pub fn message(&mut self, from: HandleId, parcel: Parcel, holder: Holder) -> Message {
        let owned = &mut self.task(from).ends;
        let ends: Vec<_> = (parcel
            .ids
            .iter()
            .copied()
            .filter(|it| owned.remove(it).is_some()))
        .collect();
        self.holders.extend(ends.iter().map(|&end| (end, holder)));
        Message { parcel, ends }
    }

    /// Gives whether the task must wait for its outcome.
    pub fn send(&mut self, task: HandleId, sender: HandleId, parcel: Parcel) -> bool {
        let message = self.message(task, parcel, Holder::Message(sender + 1));
        let is_open = self.holders.contains_key(&(sender + 1));
        let channel = self.channel(sender);
        channel.sent += 1;
        let has_room = channel.sent - channel.received <= channel.capacity;
        if !is_open {
            self.close(message.ends);
            self.task(task).has_succeeded = has_room;
            return false;
        }
        if let Some(receiver) = channel.blocked.take() {
            self.deliver(sender, message, receiver);
            self.wake(receiver, true);
        } else {
            channel.queue.push_back(message);
            if !has_room {
                channel.blocked = Some(task);
                return true;
            }
        }
        self.task(task).has_succeeded = true;
        false
    }

    /// Gives whether the task must wait for its outcome.
    pub fn receive(&mut self, task: HandleId, receiver: HandleId) -> bool {
        let is_open = self.holders.contains_key(&(receiver - 1));
        let channel = self.channel(receiver);
        let Some(message) = channel.queue.pop_front() else {
            channel.blocked = is_open.then_some(task);
            self.task(task).has_succeeded = false;
            return is_open;
        };
        if let Some(sender) = channel.blocked.take() {
            self.wake(sender, true);
        }
        self.deliver(receiver, message, task);
        self.task(task).has_succeeded = true;
        false
    }

    fn deliver(&mut self, end: HandleId, message: Message, to: HandleId) {
        self.channel(end).received += 1;
        self.give_ends(to, message.ends);
        self.task(to).received = Some(message.parcel);
    }

    /// Closes these ends, and those in the values that a receiver among them leaves behind.
    pub fn close(&mut self, mut ends: Vec<HandleId>) {
        while let Some(end) = ends.pop() {
            if let Some(Holder::Task(owner)) = self.holders.remove(&end) {
                self.task(owner).ends.remove(&end);
            }
            let channel = self.channel(end);
            if end % 2 == 1 {
                ends.extend(channel.queue.drain(..).flat_map(|message| message.ends));
            }
            if let Some(blocked) = channel.blocked.take() {
                self.wake(blocked, false);
            }
            if !self.holders.contains_key(&(end ^ 1)) {
                self.channels.remove(&(end & !1));
            }
        }
    }

    pub fn wake(&mut self, id: HandleId, has_succeeded: bool) {
        let task = self.task(id);
        (task.wait, task.has_succeeded) = (None, has_succeeded);
        task.signal.notify_one();
    }
}
