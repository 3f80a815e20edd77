//! The sites of panics, in a form that an edit to another function does not change.
//!
//! If a site held its line, one more line in a file would change the code of every function below
//! it, and of every function that those are inlined in. So a site holds the id of an anchor at
//! the start of its function, and its distance from there. Only one table knows where anchors are.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use trimaran_syntax::{FileId, Sources, Span};

use crate::key::{Ids, key_of};

/// A site has 16 bits for its distance in lines, and 16 for that in columns. A function that is
/// longer or wider than this has several anchors.
const REACH: i64 = 1 << 16;

/// A place that sites are relative to.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Anchor {
    /// The upper half of those sites.
    pub id: u32,
    /// The index of its file among the sources.
    pub file: u32,
    /// What is added to a site's line.
    pub line: i64,
    /// What is added to a site's column.
    pub column: i64,
}

/// The anchors that the sites so far have needed.
pub(crate) struct Anchors<'a> {
    sources: &'a Sources,
    /// The ids, by the span of the function and then the anchor's file, line and column.
    ids: FxHashMap<(Span, FileId, i64, i64), u32>,
    new_ids: Ids,
    anchors: Vec<Anchor>,
}

impl<'a> Anchors<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self {
            sources,
            ids: FxHashMap::default(),
            new_ids: Ids::default(),
            anchors: Vec::new(),
        }
    }

    /// The site of `span`, in the function of this name that begins at `start`.
    pub fn site(&mut self, function: &str, start: Span, span: Span) -> i64 {
        let location = self.sources.location(span);
        let (line, column) = (i64::from(location.line), i64::from(location.column));
        let first_line = i64::from(self.sources.line(start));
        let (down, across) = ((line - first_line).rem_euclid(REACH), column % REACH);
        let (line, column) = (line - down, column - across);
        let id = self.ids.entry((start, span.file, line, column));
        let id = *id.or_insert_with(|| {
            let key = key_of((location.file, function, line - first_line, column));
            let id = self.new_ids.next(key);
            let file = span.file.0;
            self.anchors.push(Anchor {
                id,
                file,
                line,
                column,
            });
            id
        });
        i64::from(id) << 32 | down << 16 | across
    }

    pub fn finish(self) -> Vec<Anchor> {
        self.anchors
    }
}
