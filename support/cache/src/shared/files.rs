//! Whole files that a tool has built for itself, such as a C library, by their contents.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::parcel::Parcel;
use super::transfers::Upload;
use crate::{Cache, Digest, Key};

/// Such files take about this long to build.
const COST: Duration = Duration::from_secs(60);

/// A file in the shared store.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SharedFile {
    /// Its name, without a folder.
    pub name: String,
    /// The digest of its contents.
    pub digest: Digest,
}

impl SharedFile {
    fn key(&self) -> Key {
        Key::new("file", self.digest)
    }

    fn is_at(&self, path: &Path) -> bool {
        fs::read(path).is_ok_and(|bytes| Digest::of(&bytes) == self.digest)
    }
}

impl Cache {
    /// Sends the file at `path` to the shared store, as [`share`](Cache::share) does an entry.
    pub fn share_file(&self, file: &SharedFile, path: &Path) {
        let Some(shared) = self.shared().filter(|shared| shared.is_writable) else {
            return;
        };
        let key = file.key();
        let receipt = shared.receipt(key, file.digest);
        let was_missed = shared.missed.lock().unwrap().remove(&key).is_some();
        if shared.handled.lock().unwrap().insert(receipt)
            && (was_missed || !self.has_receipt(receipt))
            && let Ok(contents) = fs::read(path)
            && Digest::of(&contents) == file.digest
        {
            let parcel = Parcel {
                cost: COST,
                neighbours: Vec::new(),
                contents,
            };
            shared.transfers.send(Upload {
                key,
                receipt,
                parcel,
            });
        }
    }

    /// Downloads those of the files that the local store lacks, and gives the paths of all. They
    /// are in the local store's folder, whatever their names say.
    pub fn fetch_files(&self, files: &[SharedFile]) -> Option<Vec<PathBuf>> {
        let (shared, local) = (self.shared()?, self.local.as_ref()?);
        let place = |file: &SharedFile| local.file_path(file.digest, &file.name);
        let paths: Vec<PathBuf> = files.iter().map(place).collect::<Option<_>>()?;
        let placed = files.iter().zip(&paths);
        let lacking: Vec<_> = placed.filter(|(file, path)| !file.is_at(path)).collect();
        let keys: Vec<Key> = lacking.iter().map(|(file, _)| file.key()).collect();
        shared.transfers.prefetch(&keys);
        for (file, path) in lacking {
            // Another thread may be fetching the same file for another set of flags.
            shared.fetched.get(file.key(), || {
                let parcel = shared.transfers.take(file.key());
                let Some(parcel) = parcel.filter(|it| Digest::of(&it.contents) == file.digest)
                else {
                    let now = Instant::now();
                    shared.missed.lock().unwrap().insert(file.key(), now);
                    return None;
                };
                shared.transfers.allow(COST);
                local.write(path, &parcel.contents).ok()?;
                self.count_addition(parcel.contents.len());
                Some(COST)
            })?;
        }
        paths.iter().all(|path| path.exists()).then_some(paths)
    }
}
