//! What every step of a build shares.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock, RwLock};

use trimaran_cache::{Cache, Digest, Files};
use trimaran_process::{Command, Finished, Supervisors};
use trimaran_worker::Linkers;

use crate::scratch::Scratch;
use crate::{Checkout, Error, Installation, ScratchFolder};

/// The file that this process was started from, even after another has taken its name.
pub const OWN_BINARY: &str = "/proc/self/exe";

/// Is told a target's name, and whether its preparation is over.
type PreparationObserver = Box<dyn Fn(&str, bool) + Send + Sync>;

/// The root, the cache and the helpers of one run.
pub struct BuildContext {
    /// Where commands start, and what relative paths are relative to.
    pub root: PathBuf,
    /// What starts every tool and program.
    pub supervisors: Supervisors,
    /// What runs the lld that is built in. One call from a build system has no use for it.
    pub linkers: Option<Linkers>,
    /// Where results are kept between runs.
    pub cache: Arc<Cache>,
    /// The digests of files.
    pub files: Files,
    /// The digest of Trimaran itself, which is in every key. Without it nothing is cached.
    pub identity: Option<Digest>,
    /// Only for a call from another build system, which names files by absolute paths.
    pub checkout: Option<Checkout>,
    pub(crate) installations: RwLock<HashMap<Digest, Installation>>,
    scratch: OnceLock<Arc<Scratch>>,
    on_preparing: OnceLock<PreparationObserver>,
}

impl BuildContext {
    /// Also deletes the scratch folders that killed runs left behind.
    pub fn new(
        root: PathBuf,
        supervisors: Supervisors,
        linkers: Linkers,
        cache: Cache,
    ) -> io::Result<BuildContext> {
        let scratch = Scratch::new()?;
        scratch.delete_abandoned();
        Ok(BuildContext {
            scratch: scratch.into(),
            ..BuildContext::without_scratch(root, supervisors, Some(linkers), cache)
        })
    }

    /// For one call from another build system. It makes no folder until one is needed.
    pub fn for_call(checkout: Checkout, supervisors: Supervisors, cache: Cache) -> BuildContext {
        let here = checkout.here.clone();
        BuildContext {
            checkout: Some(checkout),
            ..BuildContext::without_scratch(here, supervisors, None, cache)
        }
    }

    fn without_scratch(
        root: PathBuf,
        supervisors: Supervisors,
        linkers: Option<Linkers>,
        cache: Cache,
    ) -> BuildContext {
        let cache = Arc::new(cache);
        let files = Files::new(root.clone(), cache.clone());
        let identity = cache
            .is_enabled()
            .then(|| files.digest(OWN_BINARY.as_ref()).ok()?);
        // What comes from a shared store stays in the local one, under keys that no run without
        // such a store will ask for.
        let identity = identity
            .flatten()
            .map(|own| Digest::of_value((own, cache.is_shared())));
        BuildContext {
            root,
            supervisors,
            linkers,
            cache,
            files,
            identity,
            checkout: None,
            installations: RwLock::default(),
            scratch: OnceLock::new(),
            on_preparing: OnceLock::new(),
        }
    }

    /// A new, empty folder.
    pub fn scratch(&self) -> io::Result<ScratchFolder> {
        if let Some(scratch) = self.scratch.get() {
            return scratch.folder();
        }
        let scratch = Scratch::new()?;
        self.scratch.get_or_init(|| scratch).folder()
    }

    /// Tells `observer` a target's name before work that may take minutes, with `false`, and after
    /// it, with `true`.
    pub fn observe_preparation(&self, observer: impl Fn(&str, bool) + Send + Sync + 'static) {
        self.on_preparing.get_or_init(|| Box::new(observer));
    }

    /// Does what may take minutes on a target's first use.
    pub fn preparing<T>(&self, target: &str, work: impl FnOnce() -> T) -> T {
        let observer = self.on_preparing.get();
        observer.inspect(|tell| tell(target, false));
        let done = work();
        observer.inspect(|tell| tell(target, true));
        done
    }

    /// Runs a tool in the root. Anything but success is an error.
    pub fn run_tool(&self, command: Command) -> Result<Finished, Error> {
        Error::unless_succeeded(self.supervisors.run(&command.dir(&self.root))?)
    }
}
