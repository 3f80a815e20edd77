//! Gives each declaration the id that it had in the last check, since kept bodies hold those ids.

use rustc_hash::FxHashMap;
use trimaran_syntax::Span;

use super::outline::{Key, Outline};
use crate::FunctionId;
use crate::names::{Names, Renumbering, Source};

/// An item of a file, and how many declarations of one kind come before this one in it.
type Identity = (Key, usize);

/// For each kind of declaration, which one has each id.
#[derive(Default)]
pub struct Numbering {
    functions: Vec<Identity>,
    adts: Vec<Identity>,
    traits: Vec<Identity>,
    aliases: Vec<Identity>,
    /// These are numbered by the catalog, in the order of their functions.
    externs: Vec<Identity>,
}

impl Numbering {
    /// Renumbers `names`, whose ids are in the order of the sources. Also gives the items in which
    /// a declaration could not keep its id.
    pub fn carry_over(&self, names: &mut Names, outline: &Outline) -> (Numbering, Vec<Key>) {
        let mut moved = Vec::new();
        let mut assign =
            |old, places: Vec<Span>| assign(old, identities(outline, places), &mut moved);
        let functions = assign(
            &self.functions,
            names.functions.iter().map(|it| it.name.span).collect(),
        );
        let adts = assign(
            &self.adts,
            names.adts.iter().map(|it| it.name.span).collect(),
        );
        let traits = assign(
            &self.traits,
            names.traits.iter().map(|it| it.syntax.name.span).collect(),
        );
        let aliases = assign(
            &self.aliases,
            names.aliases.iter().map(|it| it.1.name.span).collect(),
        );
        names.renumber(&Renumbering {
            functions: functions.ids,
            adts: adts.ids,
            traits: traits.ids,
            aliases: aliases.ids,
        });

        let declared = names.functions.iter().zip(&functions.holders);
        let externs = declared.filter(|(it, _)| matches!(it.source, Source::Extern(_)));
        let externs: Vec<Identity> = externs.map(|(_, identity)| *identity).collect();
        if externs != self.externs {
            let own = externs.iter().map(|(key, _)| *key);
            moved.extend(own.filter(|(file, _)| outline.files.contains_key(file)));
        }
        let numbering = Numbering {
            functions: functions.holders,
            adts: adts.holders,
            traits: traits.holders,
            aliases: aliases.holders,
            externs,
        };
        (numbering, moved)
    }

    /// Whether `id` is the same function in both.
    pub fn agrees_on(&self, other: &Numbering, id: FunctionId) -> bool {
        let index = id.0 as usize;
        self.functions.get(index) == other.functions.get(index)
    }
}

/// A file of the library counts as one item.
fn identities(outline: &Outline, places: Vec<Span>) -> Vec<Identity> {
    let mut counts: FxHashMap<Key, usize> = FxHashMap::default();
    let identify = |place: Span| {
        let key = outline.key_at(place).unwrap_or((place.file, 0));
        let count = counts.entry(key).or_default();
        *count += 1;
        (key, *count - 1)
    };
    places.into_iter().map(identify).collect()
}

struct Assignment {
    /// The id of each declaration, in the order of the sources.
    ids: Vec<usize>,
    /// The declaration of each id.
    holders: Vec<Identity>,
}

/// Ids have no gaps. So when declarations go, those with the highest ids move into their places.
fn assign(old: &[Identity], new: Vec<Identity>, moved: &mut Vec<Key>) -> Assignment {
    let old_ids: FxHashMap<&Identity, usize> = old.iter().zip(0..).collect();
    let old_ids: Vec<Option<usize>> = new.iter().map(|it| old_ids.get(it).copied()).collect();
    let mut is_taken = vec![false; new.len()];
    for &id in old_ids.iter().flatten().filter(|&&id| id < new.len()) {
        is_taken[id] = true;
    }
    let mut free = (0..new.len()).filter(|&id| !is_taken[id]);
    let (mut ids, mut holders) = (Vec::new(), new.clone());
    for (identity, old_id) in new.iter().zip(old_ids) {
        let kept = old_id.filter(|&id| id < new.len());
        if kept != old_id {
            moved.push(identity.0);
        }
        let id = kept
            .or_else(|| free.next())
            .expect("there are as many ids as declarations");
        ids.push(id);
        holders[id] = *identity;
    }
    Assignment { ids, holders }
}
