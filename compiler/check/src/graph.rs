//! Reachability in a directed graph.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

/// The `roots`, and every node that a path of `edges` leads to from one of them.
pub fn reachable<T: Copy + Eq + Hash>(roots: Vec<T>, edges: &FxHashMap<T, Vec<T>>) -> FxHashSet<T> {
    let (mut reached, mut pending) = (FxHashSet::default(), roots);
    while let Some(node) = pending.pop() {
        if reached.insert(node) {
            pending.extend(edges.get(&node).into_iter().flatten());
        }
    }
    reached
}
