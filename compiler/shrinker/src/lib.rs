//! Makes a Tri program smaller while it keeps a property.
//!
//! Edits are found on the syntax tree and made on the text. This crate never knows types or what
//! the property is: many candidates are ill typed, and the caller's test turns those down.

#![warn(missing_docs)]

mod edit;
mod expressions;
mod layout;
mod names;
mod statements;
mod tree;

use std::collections::HashSet;
use std::ops::ControlFlow;

use crate::edit::Edit;
use crate::tree::Tree;

type Pass = fn(&Tree) -> Vec<Edit>;

/// From the coarsest to the finest. A pass only gets a turn when those before it are stuck.
const PASSES: [Pass; 6] = [
    statements::deletions,
    expressions::hoists,
    names::unused_parameters,
    statements::simplifications,
    names::inlined_variables,
    expressions::simplifications,
];

/// The smallest program found that passes `test`, as `text` must. A `Break` ends the search.
pub fn shrink(text: &str, test: impl FnMut(&str) -> ControlFlow<(), bool>) -> String {
    let mut search = Search {
        best: text.to_owned(),
        tried: HashSet::new(),
        test,
    };
    let _ = search.run();
    search.best
}

struct Search<Test> {
    best: String,
    tried: HashSet<String>,
    test: Test,
}

impl<Test: FnMut(&str) -> ControlFlow<(), bool>> Search<Test> {
    fn run(&mut self) -> ControlFlow<()> {
        let mut next = 0;
        while let Some(&pass) = PASSES.get(next) {
            let has_shrunk = self.sweep(pass)?;
            next = if has_shrunk && next > 0 { 0 } else { next + 1 };
        }
        // Programs that differ only in the numbers of their names should come out equal.
        self.offer(names::renumbered(&self.best))?;
        ControlFlow::Continue(())
    }

    /// After a success, the edits before it are much the same as those that have just failed.
    fn sweep(&mut self, pass: Pass) -> ControlFlow<(), bool> {
        let edits_of = |text: &str| Tree::parse(text).map(|it| pass(&it)).unwrap_or_default();
        let (mut edits, mut next) = (edits_of(&self.best), 0);
        let mut has_shrunk = false;
        while let Some(edit) = edits.get(next) {
            let candidate = layout::tidy(&edit.apply(&self.best));
            if size(&candidate) < size(&self.best) && self.offer(candidate)? {
                edits = edits_of(&self.best);
                has_shrunk = true;
            } else {
                next += 1;
            }
        }
        ControlFlow::Continue(has_shrunk)
    }

    fn offer(&mut self, candidate: String) -> ControlFlow<(), bool> {
        let passes = self.tried.insert(candidate.clone())
            && Tree::parse(&candidate).is_some()
            && (self.test)(&candidate)?;
        if passes {
            self.best = candidate;
        }
        ControlFlow::Continue(passes)
    }
}

/// Each step lowers this, so the search ends.
fn size(text: &str) -> usize {
    text.split_whitespace().map(str::len).sum()
}
