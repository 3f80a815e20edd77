//! All that the program has open, and how it waits for that.
//!
//! Nothing waits under the lock. A call tries, waits a little without the lock, and tries again. So
//! a task that waits holds up no other, and it notices when another closes its handle.

use std::collections::VecDeque;
use std::fs::File;
use std::net::{TcpListener, TcpStream};
use std::os::fd::{AsFd, BorrowedFd};
use std::process::Child;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use trimaran_check::OsError;

use super::errors::Outcome;
use super::{Os, lock};

const SHORTEST_WAIT: Duration = Duration::from_millis(1);
const LONGEST_WAIT: Duration = Duration::from_millis(50);

/// What the host has opened. A task that waits for one keeps it open meanwhile.
#[derive(Clone)]
pub enum Native {
    RegularFile(Arc<File>),
    /// A terminal or a FIFO, which blocks.
    Device(Arc<File>),
    Pipe(Arc<File>),
    /// A pipe that has been read to its end.
    Ended,
    Socket(Arc<TcpStream>),
    Listener(Arc<TcpListener>),
}

impl Native {
    fn descriptor(&self) -> Option<BorrowedFd<'_>> {
        match self {
            Native::RegularFile(it) | Native::Device(it) | Native::Pipe(it) => Some(it.as_fd()),
            Native::Ended => None,
            Native::Socket(it) => Some(it.as_fd()),
            Native::Listener(it) => Some(it.as_fd()),
        }
    }

    pub fn is_ready(&self, direction: PollFlags) -> bool {
        wait_for(&[(self.clone(), direction)], Duration::ZERO)
    }
}

pub struct Resource {
    /// A child has `Ended` here, since it has no descriptor to wait for.
    pub native: Native,
    pub child: Option<Child>,
    pub can_read: bool,
    pub can_write: bool,
    /// What has been read from the host, and not yet by the program.
    pub unread: VecDeque<u8>,
    /// How many of those are known to hold no line end.
    pub searched: usize,
    pub timeout: Option<Duration>,
    /// For a child and its pipes: the handles of its piped outputs.
    pub outputs: Vec<i64>,
}

impl Resource {
    pub fn new(native: Native) -> Resource {
        Resource {
            native,
            child: None,
            can_read: true,
            can_write: true,
            unread: VecDeque::new(),
            searched: 0,
            timeout: None,
            outputs: Vec::new(),
        }
    }
}

#[derive(Default)]
pub struct Handles {
    open: FxHashMap<i64, Resource>,
    latest: i64,
}

impl Handles {
    pub fn add(&mut self, resource: Resource) -> i64 {
        self.latest += 1;
        self.open.insert(self.latest, resource);
        self.latest
    }

    pub fn get(&mut self, handle: i64) -> Result<&mut Resource, OsError> {
        self.open.get_mut(&handle).ok_or(OsError::Closed)
    }

    pub fn remove(&mut self, handle: i64) -> Result<Resource, OsError> {
        self.open.remove(&handle).ok_or(OsError::Closed)
    }

    /// A child whose output is not read stops, and would never do what is being waited for. This
    /// reads some of each output that belongs with `handle`, and gives those that it has tried.
    pub fn read_outputs(&mut self, handle: i64) -> Result<Vec<Native>, OsError> {
        let mut tried = Vec::new();
        for output in self.get(handle)?.outputs.clone() {
            if let Some(pipe) = self.open.get_mut(&output).filter(|_| output != handle) {
                // If that fails, so does the program's own read.
                let _ = pipe.read_piece();
                tried.push(pipe.native.clone());
            }
        }
        Ok(tried)
    }
}

impl Os<'_> {
    /// Repeats `attempt` until it gives something, and waits for the resource in between.
    pub(super) fn patiently<T>(
        &mut self,
        handle: i64,
        direction: PollFlags,
        mut attempt: impl FnMut(&mut Resource) -> Outcome<Option<T>>,
    ) -> Outcome<T> {
        let mut idle_since = None;
        loop {
            let mut handles = lock(&self.shared.handles);
            let resource = handles.get(handle)?;
            if let Some(result) = attempt(resource)? {
                return Ok(result);
            }
            let idle = idle_since.get_or_insert_with(Instant::now).elapsed();
            if resource.timeout.is_some_and(|timeout| idle >= timeout) {
                return Err(OsError::TimedOut.into());
            }
            let mut watched = vec![(resource.native.clone(), direction)];
            let outputs = handles.read_outputs(handle)?;
            watched.extend(outputs.into_iter().map(|pipe| (pipe, PollFlags::IN)));
            drop(handles);
            self.flush_for_now();
            // Nothing signals the end of a child, so the delay is a small part of the whole wait.
            wait_for(&watched, (idle / 16).clamp(SHORTEST_WAIT, LONGEST_WAIT));
        }
    }
}

/// Whether one of them has become ready.
fn wait_for(watched: &[(Native, PollFlags)], patience: Duration) -> bool {
    let mut descriptors: Vec<_> = watched
        .iter()
        .filter_map(|(it, events)| Some(PollFd::from_borrowed_fd(it.descriptor()?, *events)))
        .collect();
    let patience = Timespec::try_from(patience).unwrap_or_default();
    poll(&mut descriptors, Some(&patience)).is_ok_and(|ready| ready > 0)
}
