//! Which of a module's globals refer to which.

use std::collections::{HashMap, HashSet};

use crate::view::Value;

/// For each global, those that its body or its initialiser names.
pub struct References<'m>(HashMap<Value<'m>, Vec<Value<'m>>>);

impl<'m> References<'m> {
    pub fn among(globals: &[Value<'m>]) -> Self {
        let mut named: HashMap<_, Vec<_>> = HashMap::new();
        for &global in globals {
            for holder in global.holders() {
                named.entry(holder).or_default().push(global);
            }
        }
        References(named)
    }

    pub fn named_by(&self, global: Value<'m>) -> &[Value<'m>] {
        self.0.get(&global).map_or(&[], Vec::as_slice)
    }

    /// The roots, and all that they lead to.
    pub fn reached_from(&self, roots: impl Iterator<Item = Value<'m>>) -> HashSet<Value<'m>> {
        let mut reached = HashSet::new();
        let mut pending: Vec<_> = roots.collect();
        while let Some(global) = pending.pop() {
            if reached.insert(global) {
                pending.extend(self.named_by(global));
            }
        }
        reached
    }
}
