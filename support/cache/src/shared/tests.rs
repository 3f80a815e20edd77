use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;
use std::{fs, io};

use tempfile::TempDir;

use crate::{Cache, Digest, Key, Remote, SharedFile, Store};

const AMPLE: Duration = Duration::from_secs(60);

#[derive(Default)]
struct Held {
    entries: HashMap<Key, Vec<u8>>,
    asked: usize,
    written: usize,
    /// No request after the first is answered until this many have come.
    gathers: usize,
    is_down: bool,
}

#[derive(Clone, Default)]
struct Memory(Arc<(Mutex<Held>, Condvar)>);

impl Memory {
    fn held(&self) -> std::sync::MutexGuard<'_, Held> {
        self.0.0.lock().unwrap()
    }

    fn machine(&self, folder: &TempDir, is_writable: bool, wait: Duration) -> Cache {
        Cache::at(folder.path()).with_remote(Remote {
            store: Box::new(self.clone()),
            name: "memory".into(),
            is_writable,
            wait,
        })
    }

    fn filled_with(count: u8) -> Memory {
        let (store, folder) = (Memory::default(), folder());
        let writer = store.machine(&folder, true, AMPLE);
        (0..count).for_each(|number| writer.share(key(number), &[number]));
        assert_eq!(writer.finish_sharing().unwrap().sent, count.into());
        store
    }
}

impl Store for Memory {
    fn get(&self, key: Key) -> io::Result<Option<Vec<u8>>> {
        let mut held = self.held();
        held.asked += 1;
        self.0.1.notify_all();
        let is_early = |held: &mut Held| (2..held.gathers).contains(&held.asked);
        let held = self.0.1.wait_while(held, is_early).unwrap();
        Ok(held.entries.get(&key).cloned())
    }

    fn put(&self, key: Key, entry: &[u8]) -> io::Result<()> {
        let mut held = self.held();
        if held.is_down {
            return Err(io::Error::other("it is down"));
        }
        held.written += 1;
        held.entries.insert(key, entry.to_vec());
        Ok(())
    }
}

fn folder() -> TempDir {
    tempfile::tempdir().unwrap()
}

fn key(number: u8) -> Key {
    Key::new("test", number)
}

fn fetch(cache: &Cache, number: u8) -> Option<Vec<u8>> {
    cache.fetch(key(number), |contents| Some(contents.to_vec()))
}

#[test]
fn one_hit_starts_the_downloads_of_its_neighbours_side_by_side() {
    let (store, folder) = (Memory::filled_with(20), folder());
    store.held().gathers = 20;
    let reader = store.machine(&folder, false, AMPLE);
    for number in 0..20 {
        assert_eq!(fetch(&reader, number), Some(vec![number]));
    }
    assert_eq!(store.held().asked, 20);
}

#[test]
fn a_store_that_stops_answering_is_waited_for_once() {
    let (store, folder) = (Memory::default(), folder());
    store.held().gathers = usize::MAX;
    let reader = store.machine(&folder, true, Duration::from_millis(500));
    // With a wait for each, this would take more than a minute.
    for number in 0..=255 {
        assert_eq!(fetch(&reader, number), None);
        reader.share(key(number), &[number]);
    }
    let trouble = reader.finish_sharing().unwrap().trouble;
    assert!(trouble.unwrap().contains("too slowly"));
}

#[test]
fn only_what_a_writer_shares_is_sent() {
    let (store, folder) = (Memory::default(), folder());
    let reader = store.machine(&folder, false, AMPLE);
    reader.share(key(0), b"shared by a reader");
    reader.finish_sharing();
    let writer = store.machine(&folder, true, AMPLE);
    writer.put(key(1), b"only true here");
    writer.finish_sharing();
    assert_eq!(store.held().written, 0);
}

#[test]
fn an_entry_is_sent_until_the_store_has_it() {
    let (store, folder) = (Memory::default(), folder());
    let run = |is_down| {
        store.held().is_down = is_down;
        let writer = store.machine(&folder, true, AMPLE);
        writer.share(key(0), b"contents");
        let traffic = writer.finish_sharing().unwrap();
        (traffic.sent, traffic.unsent)
    };
    assert_eq!([true, false, false].map(run), [(0, 1), (1, 0), (0, 0)]);
}

#[test]
fn a_damaged_entry_is_a_miss_that_a_writer_mends() {
    let store = Memory::filled_with(1);
    store.held().entries.get_mut(&key(0)).unwrap()[3] ^= 1;
    let (first, second) = (folder(), folder());
    let writer = store.machine(&first, true, AMPLE);
    assert_eq!(fetch(&writer, 0), None);
    writer.share(key(0), &[0]);
    let trouble = writer.finish_sharing().unwrap().trouble;
    assert_eq!(trouble.unwrap(), "it holds damaged entries");
    let reader = store.machine(&second, false, AMPLE);
    assert_eq!(fetch(&reader, 0), Some(vec![0]));
}

#[test]
fn files_arrive_in_the_local_store_and_nowhere_else() {
    let (store, first, second) = (Memory::default(), folder(), folder());
    let named = |name: &str| SharedFile {
        name: name.into(),
        digest: Digest::of(b"library"),
    };
    let source = first.path().join("libc++.a");
    fs::write(&source, "library").unwrap();
    let writer = store.machine(&first, true, AMPLE);
    writer.share_file(&named("libc++.a"), &source);
    writer.finish_sharing();

    let reader = store.machine(&second, false, AMPLE);
    for name in ["/../../libc.a", "../libc.a", "a/b", "a\0"] {
        assert_eq!(reader.fetch_files(&[named(name)]), None, "{name}");
    }
    let paths = reader.fetch_files(&[named("libc++.a")]).unwrap();
    assert!(paths[0].starts_with(second.path()));
    assert_eq!(fs::read(&paths[0]).unwrap(), b"library");
    assert_eq!(reader.clean().unwrap().entries, 1);
    assert!(!paths[0].exists());
}
