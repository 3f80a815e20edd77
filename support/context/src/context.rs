//! What every step of a build shares.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use memchr::memmem;
use serde::Serialize;
use serde::de::DeserializeOwned;
use trimaran_cache::{Action, Cache, Digest, Files, Key, Snapshot};
use trimaran_process::{Command, Finished, Supervisors};
use trimaran_worker::Linkers;

use crate::scratch::Scratch;
use crate::{Checkout, Error, ScratchFolder, Sharing};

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
        BuildContext {
            root,
            supervisors,
            linkers,
            cache,
            files,
            identity: identity.flatten(),
            checkout: None,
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

    /// The result of an action, if the paths that its tool consulted still hold what they did.
    pub fn recall<T: DeserializeOwned>(&self, action: &Action) -> Option<(T, Vec<u8>)> {
        let action = &*self.portable(action);
        let keys = [action.key(), self.key_in_this_checkout(action)];
        keys.into_iter().find_map(|key| {
            let ((mut consulted, record), bytes): ((Snapshot, T), _) = self.cache.get_value(key)?;
            if let Some(checkout) = &self.checkout {
                consulted = consulted.map_paths(|path| checkout.local(path));
            }
            self.files.unchanged(&consulted).then_some((record, bytes))
        })
    }

    /// Stores the result of an action. One that holds the root's path is for this checkout alone.
    pub fn remember(
        &self,
        action: &Action,
        consulted: &Snapshot,
        record: &impl Serialize,
        bytes: &[u8],
    ) {
        self.remember_for(Sharing::AnyCheckout, action, consulted, record, bytes);
    }

    /// The same, for a caller who may know that the result depends on where the checkout is.
    pub fn remember_for(
        &self,
        sharing: Sharing,
        action: &Action,
        consulted: &Snapshot,
        record: &impl Serialize,
        bytes: &[u8],
    ) {
        let checkout = self.checkout.as_ref();
        let portable = checkout.map(|it| consulted.map_paths(|path| it.portable_path(path)));
        let Ok(head) = postcard::to_stdvec(&(portable.as_ref().unwrap_or(consulted), record))
        else {
            return;
        };
        let entry = [&head, bytes].concat();
        let holds = |path: &Path| memmem::find(&entry, path.as_os_str().as_encoded_bytes());
        let mut folders = checkout.map(|it| &it.root).into_iter().chain([&self.root]);
        let action = &*self.portable(action);
        if sharing == Sharing::ThisCheckout || folders.any(|folder| holds(folder).is_some()) {
            self.cache.put(self.key_in_this_checkout(action), &entry);
        } else {
            self.cache.put(action.key(), &entry);
        }
    }

    fn portable<'a>(&self, action: &'a Action) -> Cow<'a, Action> {
        let Some(checkout) = &self.checkout else {
            return Cow::Borrowed(action);
        };
        Cow::Owned(Action {
            arguments: checkout.portable_arguments(&action.arguments),
            ..action.clone()
        })
    }

    fn key_in_this_checkout(&self, action: &Action) -> Key {
        let checkout = self.checkout.as_ref().map(|it| it.root.as_os_str());
        Key::new("checkout", (self.root.as_os_str(), checkout, action))
    }

    /// Runs a tool in the root. Anything but success is an error.
    pub fn run_tool(&self, command: Command) -> Result<Finished, Error> {
        Error::unless_succeeded(self.supervisors.run(&command.dir(&self.root))?)
    }
}
