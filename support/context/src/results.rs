//! Stores the results of actions, and finds them again on this machine or another.

use std::path::Path;

use memchr::memmem;
use serde::Serialize;
use serde::de::DeserializeOwned;
use trimaran_cache::{Action, Digest, Key, Snapshot};

use crate::BuildContext;

/// Stands for the folder of an action's tool. No path or argument can hold a NUL.
const TOOL: &str = "\0tool/";

/// Who may use a stored result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// Every checkout on every machine, unless the result holds this checkout's path.
    AnyCheckout,
    /// The same, but only on this machine.
    ThisMachine,
    /// Only the checkout at this path.
    ThisCheckout,
}

/// Where a tool lies with all its files. Another machine may have the same ones elsewhere.
#[derive(Debug, Clone)]
pub struct Installation {
    /// The program, as actions name it in their first argument.
    pub program: String,
    /// The folder, with a final slash.
    pub folder: String,
}

impl Installation {
    /// The text with a mark in place of the folder.
    pub fn portable(&self, text: &str) -> String {
        text.replace(&self.folder, TOOL)
    }

    /// The text with this machine's folder in place of the mark.
    pub fn local(&self, text: &str) -> String {
        text.replace(TOOL, &self.folder)
    }
}

impl BuildContext {
    /// Lets machines share the results of a tool, wherever each has it.
    pub fn tool_is_at(&self, tool: Digest, installation: Installation) {
        let mut installations = self.installations.write().unwrap();
        installations.entry(tool).or_insert(installation);
    }

    /// The result of an action, if the paths that its tool consulted still hold what they did.
    pub fn recall<T: DeserializeOwned>(&self, action: &Action) -> Option<(T, Vec<u8>)> {
        self.recall_for(Sharing::AnyCheckout, action)
    }

    /// The same, for a result that was stored with this `sharing`.
    pub fn recall_for<T: DeserializeOwned>(
        &self,
        sharing: Sharing,
        action: &Action,
    ) -> Option<(T, Vec<u8>)> {
        let spelling = self.spelling(sharing, action);
        let accept = |entry: &[u8]| {
            let decoded = postcard::take_from_bytes::<(Snapshot, T)>(entry);
            let ((mut consulted, record), bytes) = decoded.ok()?;
            if let Some(checkout) = &self.checkout {
                consulted = consulted.map_paths(|path| checkout.local(path));
            }
            if let Some(installation) = &spelling.installation {
                consulted = consulted.map_paths(|path| installation.local(path));
            }
            let is_current = self.files.unchanged(&consulted);
            is_current.then(|| (record, bytes.to_vec()))
        };
        let key = spelling.action.key();
        if let Some(entry) = self.cache.get(key)
            && let Some(result) = accept(&entry)
        {
            if spelling.may_travel {
                self.cache.share(key, &entry);
            }
            return Some(result);
        }
        let own = self.cache.get(self.key_in_this_checkout(&spelling.action));
        match own.and_then(|entry| accept(&entry)) {
            None if spelling.may_travel => self.cache.fetch(key, accept),
            result => result,
        }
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

    /// The same, for a caller who may know that the result depends on where it was made.
    pub fn remember_for(
        &self,
        sharing: Sharing,
        action: &Action,
        consulted: &Snapshot,
        record: &impl Serialize,
        bytes: &[u8],
    ) {
        let (spelling, checkout) = (self.spelling(sharing, action), self.checkout.as_ref());
        let mut consulted = consulted.clone();
        if let Some(installation) = &spelling.installation {
            consulted = consulted.map_paths(|path| installation.portable(path));
        }
        if let Some(checkout) = checkout {
            consulted = consulted.map_paths(|path| checkout.portable_path(path));
        }
        let Ok(head) = postcard::to_stdvec(&(consulted, record)) else {
            return;
        };
        let entry = [&head, bytes].concat();
        let holds = |path: &Path| memmem::find(&entry, path.as_os_str().as_encoded_bytes());
        let mut folders = checkout.map(|it| &it.root).into_iter().chain([&self.root]);
        if sharing == Sharing::ThisCheckout || folders.any(|folder| holds(folder).is_some()) {
            let key = self.key_in_this_checkout(&spelling.action);
            return self.cache.put(key, &entry);
        }
        let key = spelling.action.key();
        self.cache.put(key, &entry);
        if spelling.may_travel {
            self.cache.share(key, &entry);
        }
    }

    fn spelling(&self, sharing: Sharing, action: &Action) -> Spelling {
        let mut action = action.clone();
        let is_shared = self.cache.is_shared() && sharing != Sharing::ThisMachine;
        // A path in the project or the name `native` means something else on another machine.
        let root = self.root.to_string_lossy();
        let is_local = |word: &String| word.contains(&*root) || word.contains("=native");
        let installation = is_shared.then(|| {
            let installations = self.installations.read().unwrap();
            let installation = installations.get(&action.tool)?;
            (action.arguments.first() == Some(&installation.program)).then(|| installation.clone())
        });
        let installation = installation.flatten();
        if installation.is_some() {
            action.arguments[0] = TOOL.into();
        }
        let may_travel = is_shared && !action.arguments.iter().any(is_local);
        if let Some(checkout) = &self.checkout {
            action.arguments = checkout.portable_arguments(&action.arguments);
        }
        Spelling {
            action,
            installation,
            may_travel,
        }
    }

    fn key_in_this_checkout(&self, action: &Action) -> Key {
        let checkout = self.checkout.as_ref().map(|it| it.root.as_os_str());
        Key::new("checkout", (self.root.as_os_str(), checkout, action))
    }
}

/// An action as the cache knows it.
struct Spelling {
    /// With marks in place of the folders that differ between those who share it.
    action: Action,
    installation: Option<Installation>,
    /// Whether its result may go to the shared store, and come from there.
    may_travel: bool,
}
