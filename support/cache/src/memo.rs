//! Work that is done once per run, however many threads ask for it at once.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock};

/// The values that were made so far, by their keys.
pub struct Memo<K, V> {
    slots: Mutex<HashMap<K, Arc<OnceLock<V>>>>,
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        let slots = Mutex::default();
        Memo { slots }
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    /// Others who ask for `key` meanwhile wait; those who ask for another key do not.
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let slot = self.slots.lock().unwrap().entry(key).or_default().clone();
        slot.get_or_init(make).clone()
    }

    /// Like [`get`](Memo::get), but gives nothing where that would wait for another thread.
    pub fn get_unless_busy(&self, key: K, make: impl FnOnce() -> V) -> Option<V> {
        let slot = match self.slots.lock().unwrap().entry(key) {
            Entry::Occupied(slot) => return slot.get().get().cloned(),
            Entry::Vacant(place) => place.insert(Arc::default()).clone(),
        };
        Some(slot.get_or_init(make).clone())
    }
}
