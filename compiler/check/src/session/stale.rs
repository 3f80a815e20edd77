//! Which bodies a change can affect.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use trimaran_syntax::{FileId, Sources};

use super::outline::{Declaration, Key, Outline, Reach, words};
use crate::FunctionId;
use crate::names::Names;

/// A declaration is stale if it is new or has a stale word. The words that it provides are then
/// stale too, and so are those of a declaration that is gone.
pub struct Stale<'a> {
    outline: &'a Outline,
    /// All spans in their bodies may have moved.
    edited: FxHashSet<FileId>,
    declarations: FxHashSet<Key>,
    /// Each word, with the files in which it is stale. `None` stands for all.
    words: FxHashMap<Rc<str>, Vec<Option<FileId>>>,
    /// The files in which every word is.
    whole: FxHashSet<Option<FileId>>,
}

impl<'a> Stale<'a> {
    /// The declarations that have `moved` are the same as before, under other ids.
    pub fn between(old: &Outline, new: &'a Outline, moved: Vec<Key>) -> Stale<'a> {
        let is_shared = |file: &FileId| {
            let both = old.files.get(file).zip(new.files.get(file));
            both.is_some_and(|(old, new)| Rc::ptr_eq(old, new))
        };
        let files = old.files.keys().chain(new.files.keys()).copied();
        let mut stale = Stale {
            outline: new,
            edited: files.filter(|file| !is_shared(file)).collect(),
            declarations: FxHashSet::default(),
            words: FxHashMap::default(),
            whole: FxHashSet::default(),
        };
        let mut all: FxHashMap<Key, &Declaration> = new.declarations().collect();
        let before: FxHashMap<Key, &Declaration> = old.declarations().collect();
        let mut pending = moved;
        pending.extend(all.keys().filter(|key| !before.contains_key(key)));
        pending.extend(before.keys().filter(|key| !all.contains_key(key)));
        if pending.is_empty() {
            return stale;
        }

        let mut users: FxHashMap<&str, Vec<Key>> = FxHashMap::default();
        for (&key, declaration) in &all {
            for word in &declaration.words {
                users.entry(word).or_default().push(key);
            }
        }
        let current: Vec<Key> = all.keys().copied().collect();
        all.extend(before);
        while let Some(key) = pending.pop() {
            if !stale.declarations.insert(key) {
                continue;
            }
            let extended = [old, new].into_iter().flat_map(|it| it.extended.get(&key));
            for reach in all[&key].provides.iter().chain(extended.flatten()) {
                let candidates = match &reach.word {
                    Some(word) => users.get(&**word).map_or(&[][..], Vec::as_slice),
                    None => &current,
                };
                if stale.add(reach) {
                    let is_reached = |(file, _): &&Key| reach.file.is_none_or(|it| it == *file);
                    pending.extend(candidates.iter().filter(is_reached));
                }
            }
        }
        stale
    }

    /// Says whether that is new.
    fn add(&mut self, reach: &Reach) -> bool {
        let Some(word) = &reach.word else {
            return self.whole.insert(reach.file);
        };
        let files = self.words.entry(word.clone()).or_default();
        let is_new = !files.contains(&reach.file);
        if is_new {
            files.push(reach.file);
        }
        is_new
    }

    /// Whether the body of a function or a constant must be checked again.
    pub fn has(&self, names: &Names, sources: &Sources, id: FunctionId) -> bool {
        let function = names.function(id);
        let (Some(key @ (file, _)), Some(body)) =
            (self.outline.key_at(function.name.span), function.body())
        else {
            return false;
        };
        let is_stale = |word| {
            let files = self.words.get(word);
            files.is_some_and(|it| it.contains(&None) || it.contains(&Some(file)))
        };
        self.edited.contains(&file)
            || self.declarations.contains(&key)
            || !self.words.is_empty() && words(sources.text(body.span)).any(is_stale)
    }
}
