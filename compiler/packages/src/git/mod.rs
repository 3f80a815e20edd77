//! Git dependencies: the commit that each stands for, and the folder that holds its files.

mod export;
mod repository;
mod store;

use std::path::{Path, PathBuf};

use trimaran_files::paths;
use trimaran_toml::{Error, Placed};

use self::repository::{GitError, Repository};
use self::store::Store;
use crate::dependency::GitSource;
use crate::lock::{self, Commits};
use crate::package::portable;
use crate::{Fetching, LOCK_FILE, Manifest, Pin};

/// The files of one commit.
#[derive(Clone, Debug)]
pub struct Checkout {
    /// Its real path.
    pub folder: PathBuf,
    /// Whether its repository is on this machine.
    is_local: bool,
}

/// The git dependencies of one workspace. Nothing is read until the first is asked for.
pub struct Checkouts {
    start: PathBuf,
    fetching: Fetching,
    reads_lock: bool,
    opened: Option<Opened>,
}

struct Opened {
    root: PathBuf,
    store: Store,
    locked: Commits,
    used: Commits,
}

impl Checkouts {
    pub fn for_package(folder: &Path, fetching: Fetching) -> Checkouts {
        Checkouts {
            start: folder.to_owned(),
            fetching,
            reads_lock: true,
            opened: None,
        }
    }

    pub fn ignoring_lock(folder: &Path) -> Checkouts {
        Checkouts {
            reads_lock: false,
            ..Checkouts::for_package(folder, Fetching::Allowed)
        }
    }

    /// The folder from which the workspace is looked for.
    pub fn start(&self) -> &Path {
        &self.start
    }

    /// The checkout for a dependency of the package in `folder`, which may itself lie `within` one.
    pub fn get(
        &mut self,
        source: &GitSource,
        folder: &Path,
        within: Option<&Checkout>,
    ) -> Result<Checkout, Error> {
        let fetching = self.fetching;
        let Opened {
            root,
            store,
            locked,
            used,
        } = self.open()?;
        let address = Address::of(&source.url, folder, within)?;
        let pin = Pin {
            url: address.as_seen_from(root),
            rev: source.rev.value.clone(),
        };
        let known = used.get(&pin).or(locked.get(&pin)).cloned();
        let commit = match known {
            Some(commit) if store.has(&commit) => commit,
            _ if fetching == Fetching::Forbidden => {
                let error = source.url.error("this dependency has not been fetched yet");
                return Err(error.help("`trimaran check` fetches it"));
            }
            _ => fetch(store, &address, source, known.as_deref())?,
        };
        let checkout = Checkout {
            folder: store.folder_of(&commit),
            is_local: address.is_local,
        };
        used.insert(pin, commit);
        Ok(checkout)
    }

    /// Whether a dependency was met that the lock file lacks.
    pub fn has_new_pins(&self) -> bool {
        let is_new = |it: &Opened| it.used.keys().any(|pin| !it.locked.contains_key(pin));
        self.opened.as_ref().is_some_and(is_new)
    }

    /// The pins that were asked for, with their commits.
    pub fn used(&self) -> impl Iterator<Item = (Pin, String)> {
        self.opened.iter().flat_map(|it| it.used.clone())
    }

    /// Counts all that the lock file has as asked for.
    pub fn keep_locked_pins(&mut self) {
        if let Some(opened) = &mut self.opened {
            opened.used.extend(opened.locked.clone());
        }
    }

    pub fn lock_file(&self) -> Option<PathBuf> {
        Some(self.opened.as_ref()?.root.join(LOCK_FILE))
    }

    /// Writes exactly the pins that were asked for. No file is made for none.
    pub fn write_lock(&self) -> Result<(), Error> {
        let file = Manifest::root_for(&self.start)?.folder.join(LOCK_FILE);
        if self.opened.is_none() && !file.exists() {
            return Ok(());
        }
        lock::write(&file, &self.used().collect())
    }

    fn open(&mut self) -> Result<&mut Opened, Error> {
        let opened = match self.opened.take() {
            Some(opened) => opened,
            None => {
                let root = Manifest::root_for(&self.start)?.folder;
                let root = root.canonicalize().unwrap_or(root);
                // The store is held first, so that no other process is writing the lock file.
                let store = Store::open(&root)?;
                let locked = if self.reads_lock {
                    lock::read(&root.join(LOCK_FILE))?
                } else {
                    Commits::new()
                };
                let used = Commits::new();
                Opened {
                    root,
                    store,
                    locked,
                    used,
                }
            }
        };
        Ok(self.opened.insert(opened))
    }
}

/// Brings the `locked` commit, or else the one that the source names now, into the store.
fn fetch(
    store: &mut Store,
    address: &Address,
    source: &GitSource,
    locked: Option<&str>,
) -> Result<String, Error> {
    let wanted = locked.unwrap_or(&source.rev.value);
    let fetched = Repository::fetch(store.path(), &address.for_git, wanted)
        .and_then(|repository| store.add(&repository).map(|()| repository.commit));
    fetched.map_err(|error| match error {
        GitError::NoSuchRevision if locked.is_some() => {
            let message = format!("the commit {wanted} of {LOCK_FILE} is not in the repository");
            let error = source.rev.error(message);
            error.help("`trimaran update` takes the commit that this names now")
        }
        GitError::NoSuchRevision => {
            let message = format!("the repository has no branch, tag or commit `{wanted}`");
            source.rev.error(message)
        }
        other => source.url.error(format!("cannot fetch this: {other}")),
    })
}

/// Where a repository is.
struct Address {
    /// A URL, or an absolute path.
    for_git: String,
    is_local: bool,
    /// It was written as a path from the package's folder.
    is_relative: bool,
}

impl Address {
    fn of(
        url: &Placed<String>,
        folder: &Path,
        within: Option<&Checkout>,
    ) -> Result<Address, Error> {
        let written = &url.value;
        // Git's own rule: a colon before any slash makes it a URL or `host:path`.
        let is_path = written.split('/').next().is_none_or(|it| !it.contains(':'));
        let is_local = is_path || written.starts_with("file:");
        let is_relative = is_path && !written.starts_with('/');
        if within.is_some_and(|checkout| is_relative || is_local && !checkout.is_local) {
            return Err(url.error("a fetched package cannot name a folder of this machine"));
        }
        let for_git = if is_relative {
            let folder = folder.canonicalize().unwrap_or(folder.to_owned());
            paths::tidy(&folder.join(portable(written)))
                .display()
                .to_string()
        } else {
            written.clone()
        };
        Ok(Address {
            for_git,
            is_local,
            is_relative,
        })
    }

    /// What the lock file in `root` calls it.
    fn as_seen_from(&self, root: &Path) -> String {
        if self.is_relative {
            paths::relative(root, self.for_git.as_ref())
                .display()
                .to_string()
        } else {
            self.for_git.clone()
        }
    }
}
