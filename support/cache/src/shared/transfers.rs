//! The threads that talk to the shared store. A build only ever waits for them, and can stop waiting.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};
use std::io::{self, ErrorKind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

use super::Traffic;
use super::allowance::Allowance;
use super::parcel::Parcel;
use crate::disk::DiskStore;
use crate::{Key, Store};

/// They mostly wait, so their number follows the store's distance and not the machine's cores.
const MOST_THREADS: usize = 32;

/// The others stay free for downloads, for which a build may be waiting.
const MOST_UPLOADS_AT_ONCE: usize = 16;

/// The most memory for parcels that nobody has asked for yet, and for those that wait to be sent.
const MOST_BYTES_HELD: usize = 512 << 20;

/// After this many failures in a row, a run makes no more requests of that kind.
const MOST_FAILURES: usize = 20;

pub struct Transfers {
    store: Box<dyn Store>,
    local: DiskStore,
    state: Mutex<State>,
    has_work: Condvar,
    has_news: Condvar,
}

/// A parcel to send, and the key under which the local cache notes that it was.
pub struct Upload {
    pub key: Key,
    pub receipt: Key,
    pub parcel: Parcel,
}

enum Download {
    Queued { is_wanted: bool },
    Started { is_wanted: bool },
    Arrived(Parcel),
    Over,
}

struct State {
    downloads: HashMap<Key, Download>,
    to_download: VecDeque<Key>,
    to_upload: VecDeque<Upload>,
    uploading: usize,
    threads: usize,
    idle_threads: usize,
    bytes_held: usize,
    failed_downloads: usize,
    failed_uploads: usize,
    has_answered: bool,
    is_finished: bool,
    allowance: Allowance,
    receipts: Vec<Key>,
    traffic: Traffic,
}

impl Transfers {
    /// Starts no thread yet.
    pub fn new(store: Box<dyn Store>, local: DiskStore, wait: Duration) -> Arc<Transfers> {
        let state = State {
            downloads: HashMap::new(),
            to_download: VecDeque::new(),
            to_upload: VecDeque::new(),
            uploading: 0,
            threads: 0,
            idle_threads: 0,
            bytes_held: 0,
            failed_downloads: 0,
            failed_uploads: 0,
            has_answered: false,
            is_finished: false,
            allowance: Allowance::new(wait),
            receipts: Vec::new(),
            traffic: Traffic::default(),
        };
        Arc::new(Transfers {
            store,
            local,
            state: Mutex::new(state),
            has_work: Condvar::new(),
            has_news: Condvar::new(),
        })
    }

    /// Starts the downloads of entries that are likely to be asked for.
    pub fn prefetch(self: &Arc<Self>, keys: &[Key]) {
        let mut state = self.state();
        for &key in keys {
            if let Entry::Vacant(place) = state.downloads.entry(key) {
                place.insert(Download::Queued { is_wanted: false });
                state.to_download.push_back(key);
                self.wake_a_thread(&mut state);
            }
        }
    }

    /// Waits for an entry while the allowance lasts. Without any, the download still starts, as the
    /// entry's neighbours may then arrive in time.
    pub fn take(self: &Arc<Self>, key: Key) -> Option<Parcel> {
        let mut state = self.state();
        match state.downloads.get_mut(&key) {
            Some(Download::Started { is_wanted }) => *is_wanted = true,
            Some(Download::Arrived(_) | Download::Over) => {}
            Some(Download::Queued { .. }) | None => {
                let queued = Download::Queued { is_wanted: true };
                state.downloads.insert(key, queued);
                state.to_download.push_front(key);
                self.wake_a_thread(&mut state);
            }
        }
        state.allowance.start_waiting(Instant::now());
        while let Some(Download::Queued { .. } | Download::Started { .. }) =
            state.downloads.get(&key)
        {
            let left = state.allowance.left(Instant::now());
            if left.is_zero() {
                state.note("it answers too slowly to be waited for");
                break;
            }
            state = self.has_news.wait_timeout(state, left).unwrap().0;
        }
        state.allowance.stop_waiting(Instant::now());
        let Some(Download::Arrived(_)) = state.downloads.get(&key) else {
            return None;
        };
        let Some(Download::Arrived(parcel)) = state.downloads.insert(key, Download::Over) else {
            return None;
        };
        state.bytes_held -= parcel.contents.len();
        state.traffic.received += 1;
        drop(state);
        self.prefetch(&parcel.neighbours);
        Some(parcel)
    }

    /// Lets the run wait that much longer.
    pub fn allow(&self, saved: Duration) {
        self.state().allowance.add(saved, Instant::now());
    }

    pub fn send(self: &Arc<Self>, upload: Upload) {
        let (mut state, size) = (self.state(), upload.parcel.contents.len());
        state.traffic.unsent += 1;
        if state.bytes_held + size <= MOST_BYTES_HELD {
            state.bytes_held += size;
            state.to_upload.push_back(upload);
            self.wake_a_thread(&mut state);
        }
    }

    /// Waits for the uploads, and gives the receipts of those that went through.
    pub fn finish(&self, wait: Duration) -> (Traffic, Vec<Key>) {
        let mut state = self.state();
        state.to_download.clear();
        let wait = if state.has_answered {
            wait
        } else {
            state.allowance.left(Instant::now())
        };
        let is_busy = |state: &mut State| state.uploading > 0 || !state.to_upload.is_empty();
        let waited = self.has_news.wait_timeout_while(state, wait, is_busy);
        let mut state = waited.unwrap().0;
        if state.traffic.unsent > 0 {
            state.note("it takes entries too slowly to be waited for");
        }
        state.is_finished = true;
        self.has_work.notify_all();
        (state.traffic.clone(), state.receipts.split_off(0))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn wake_a_thread(self: &Arc<Self>, state: &mut State) {
        let waiting = state.to_download.len() + state.to_upload.len();
        if waiting > state.idle_threads && state.threads < MOST_THREADS {
            let transfers = self.clone();
            let thread = thread::Builder::new().spawn(move || transfers.work());
            state.threads += usize::from(thread.is_ok());
        }
        self.has_work.notify_one();
    }

    fn work(self: Arc<Self>) {
        let mut state = self.state();
        while !state.is_finished {
            if let Some(key) = state.to_download.pop_front() {
                self.download(key, state);
            } else if state.uploading < MOST_UPLOADS_AT_ONCE
                && let Some(upload) = state.to_upload.pop_front()
            {
                self.upload(upload, state);
            } else {
                state.idle_threads += 1;
                state = self.has_work.wait(state).unwrap();
                state.idle_threads -= 1;
                continue;
            }
            self.has_news.notify_all();
            state = self.state();
        }
    }

    fn download(self: &Arc<Self>, key: Key, mut state: MutexGuard<State>) {
        let Some(&Download::Queued { is_wanted }) = state.downloads.get(&key) else {
            return;
        };
        if !is_wanted && (state.bytes_held > MOST_BYTES_HELD || self.local.path(key).exists()) {
            state.downloads.remove(&key);
            return;
        }
        if state.failed_downloads >= MOST_FAILURES {
            state.downloads.insert(key, Download::Over);
            return;
        }
        state.downloads.insert(key, Download::Started { is_wanted });
        drop(state);

        let answer = self.store.get(key);
        let answer = answer.map(|bytes| bytes.map(|bytes| Parcel::unpack(key, bytes)));
        let mut state = self.state();
        let started = state.downloads.insert(key, Download::Over);
        match answer {
            // S3 also says this of a missing entry, to those who may not list the bucket.
            Err(error) if error.kind() == ErrorKind::PermissionDenied => state.note(error),
            Err(error) => {
                state.failed_downloads += 1;
                state.note(error);
            }
            Ok(found) => {
                (state.has_answered, state.failed_downloads) = (true, 0);
                match found {
                    None => {}
                    Some(None) => state.note("it holds damaged entries"),
                    Some(Some(parcel)) => {
                        let neighbours = parcel.neighbours.clone();
                        state.bytes_held += parcel.contents.len();
                        state.downloads.insert(key, Download::Arrived(parcel));
                        drop(state);
                        if let Some(Download::Started { is_wanted: true }) = started {
                            self.prefetch(&neighbours);
                        }
                    }
                }
            }
        }
    }

    fn upload(&self, upload: Upload, mut state: MutexGuard<State>) {
        state.bytes_held -= upload.parcel.contents.len();
        if state.failed_uploads >= MOST_FAILURES {
            return;
        }
        state.uploading += 1;
        drop(state);

        let packed = upload.parcel.pack(upload.key);
        let sent: io::Result<()> = packed.and_then(|bytes| self.store.put(upload.key, &bytes));
        let mut state = self.state();
        state.uploading -= 1;
        match sent {
            Ok(()) => {
                (state.has_answered, state.failed_uploads) = (true, 0);
                state.traffic.unsent -= 1;
                state.traffic.sent += 1;
                state.receipts.push(upload.receipt);
            }
            Err(error) => {
                state.failed_uploads += 1;
                state.note(error);
            }
        }
    }
}

impl State {
    /// The first trouble is usually the cause of the rest.
    fn note(&mut self, trouble: impl ToString) {
        self.traffic
            .trouble
            .get_or_insert_with(|| trouble.to_string());
    }
}
