//! The store that machines share, behind the local one.
//!
//! Nothing goes there or comes from there unless the caller asks, as most of what a machine
//! remembers is only true on that machine.

mod allowance;
mod files;
mod parcel;
#[cfg(test)]
mod tests;
mod transfers;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};
use std::{mem, thread};

use crate::{Cache, Digest, Key, LARGEST_SHARED_ENTRY, Memo, Store};
pub use files::SharedFile;
use parcel::Parcel;
use transfers::{Transfers, Upload};

/// Entries are sent in groups, and each names the others. One hit then starts all their downloads.
const GROUP_SIZE: usize = 64;

/// A group that is not full is sent with the first entry that comes this much later.
const GROUP_TIME: Duration = Duration::from_secs(5);

/// A larger entry joins no group: it is not worth downloading on a guess.
const LARGEST_IN_A_GROUP: usize = 4 << 20;

/// Stands for the time that an entry took to make in an earlier run.
const USUAL_COST: Duration = Duration::from_millis(50);

/// Stores drop old entries, so one that is still in use is sent again after this long.
const SEND_AGAIN_AFTER: Duration = Duration::from_secs(7 * 24 * 3600);

/// A store that other machines use too, and how to use it.
pub struct Remote {
    /// Where the entries are.
    pub store: Box<dyn Store>,
    /// Tells it from other stores.
    pub name: String,
    /// Whether this run adds to it.
    pub is_writable: bool,
    /// How long the run may wait for answers beyond the time that those save, and then for uploads.
    pub wait: Duration,
}

/// What a run has had of the shared store.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Traffic {
    /// The entries that were asked for, and came.
    pub received: usize,
    /// The entries that it took.
    pub sent: usize,
    /// The entries that it should have taken.
    pub unsent: usize,
    /// The first thing that went wrong.
    pub trouble: Option<String>,
}

pub(crate) struct Shared {
    transfers: Arc<Transfers>,
    name: String,
    is_writable: bool,
    wait: Duration,
    cores: u32,
    /// The cost of each entry that was brought into the local store.
    fetched: Memo<Key, Option<Duration>>,
    /// When each entry was found to be missing, which is when the work on it began.
    missed: Mutex<HashMap<Key, Instant>>,
    /// The receipts of all that this run has seen in the store, or has set out to send.
    handled: Mutex<HashSet<Key>>,
    group: Mutex<Vec<(Upload, Instant)>>,
}

impl Cache {
    /// Puts a shared store behind the local one. A disabled cache stays disabled.
    pub fn with_remote(mut self, remote: Remote) -> Cache {
        self.shared = self.local.clone().map(|local| Shared {
            transfers: Transfers::new(remote.store, local, remote.wait),
            name: remote.name,
            is_writable: remote.is_writable,
            wait: remote.wait,
            cores: thread::available_parallelism().map_or(1, |cores| cores.get() as u32),
            fetched: Memo::default(),
            missed: Mutex::default(),
            handled: Mutex::default(),
            group: Mutex::default(),
        });
        self
    }

    /// Whether there is a shared store.
    pub fn is_shared(&self) -> bool {
        self.shared.is_some()
    }

    /// Whether this run adds to a shared store.
    pub fn is_sharing(&self) -> bool {
        self.shared().is_some_and(|shared| shared.is_writable)
    }

    /// Brings an entry from the shared store into the local one, and gives what `accept` makes of it.
    pub fn fetch<T>(&self, key: Key, accept: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let shared = self.shared()?;
        let cost = shared.fetched.get(key, || {
            let parcel = shared.transfers.take(key)?;
            self.put(key, &parcel.contents);
            if shared.is_writable {
                let receipt = shared.receipt(key, Digest::of(&parcel.contents));
                shared.handled.lock().unwrap().insert(receipt);
                self.keep_receipt(receipt);
            }
            Some(parcel.cost)
        });
        let found = cost.and_then(|cost| Some((accept(&self.get(key)?)?, cost)));
        let Some((accepted, cost)) = found else {
            shared.missed.lock().unwrap().insert(key, Instant::now());
            return None;
        };
        // All the cores would have shared the work that hits save.
        shared.transfers.allow(cost / shared.cores);
        Some(accepted)
    }

    /// Sends an entry to the shared store, if this run adds to one that is not known to have it.
    pub fn share(&self, key: Key, contents: &[u8]) {
        let Some(shared) = self.shared().filter(|shared| shared.is_writable) else {
            return;
        };
        let missed = shared.missed.lock().unwrap().remove(&key);
        let receipt = shared.receipt(key, Digest::of(contents));
        let is_new = shared.handled.lock().unwrap().insert(receipt);
        if is_new && (missed.is_some() || !self.has_receipt(receipt)) {
            let cost = missed.map_or(USUAL_COST, |missed| missed.elapsed());
            shared.send(key, receipt, contents.to_vec(), cost);
        }
    }

    /// Sends what is left to send, and ends the run's use of the shared store.
    pub fn finish_sharing(&self) -> Option<Traffic> {
        let shared = self.shared.as_ref()?;
        shared.send_group(&mut shared.group.lock().unwrap());
        let (traffic, receipts) = shared.transfers.finish(shared.wait);
        for receipt in receipts {
            self.keep_receipt(receipt);
        }
        Some(traffic)
    }

    /// A process that adds nothing to the local store has no place for what it would fetch.
    fn shared(&self) -> Option<&Shared> {
        self.shared.as_ref().filter(|_| !self.is_read_only())
    }

    fn keep_receipt(&self, receipt: Key) {
        self.put_value(receipt, &SystemTime::now(), &[]);
    }

    fn has_receipt(&self, receipt: Key) -> bool {
        let sent = self.get_value::<SystemTime>(receipt);
        sent.is_some_and(|(sent, _)| sent.elapsed().is_ok_and(|age| age < SEND_AGAIN_AFTER))
    }
}

impl Shared {
    /// The local key that says when this store was last known to hold these contents.
    fn receipt(&self, key: Key, contents: Digest) -> Key {
        Key::new("receipt", (&self.name, key, contents))
    }

    fn send(&self, key: Key, receipt: Key, contents: Vec<u8>, cost: Duration) {
        let size = contents.len();
        let parcel = Parcel {
            cost,
            neighbours: Vec::new(),
            contents,
        };
        let upload = Upload {
            key,
            receipt,
            parcel,
        };
        if size <= LARGEST_IN_A_GROUP {
            let mut group = self.group.lock().unwrap();
            group.push((upload, Instant::now()));
            if group.len() == GROUP_SIZE || group[0].1.elapsed() > GROUP_TIME {
                self.send_group(&mut group);
            }
        } else if size < LARGEST_SHARED_ENTRY {
            self.transfers.send(upload);
        }
    }

    fn send_group(&self, group: &mut Vec<(Upload, Instant)>) {
        let keys: Vec<Key> = group.iter().map(|(upload, _)| upload.key).collect();
        for (mut upload, _) in mem::take(group) {
            upload.parcel.neighbours = keys.clone();
            self.transfers.send(upload);
        }
    }
}
