//! A change to a text, at one place or at several at once.

use std::cmp::Reverse;
use std::ops::Range;

pub struct Edit(Vec<(Range<usize>, String)>);

impl Edit {
    pub fn replace(range: Range<usize>, with: &str) -> Edit {
        Edit(vec![(range, with.to_owned())])
    }

    pub fn delete(range: Range<usize>) -> Edit {
        Edit::replace(range, "")
    }

    /// Deletes one of the `items` of a list, with its comma.
    pub fn delete_item(items: &[Range<usize>], index: usize) -> Edit {
        let item = &items[index];
        Edit::delete(match (items.get(index + 1), items[..index].last()) {
            (Some(next), _) => item.start..next.start,
            (None, Some(previous)) => previous.end..item.end,
            (None, None) => item.clone(),
        })
    }

    pub fn all(edits: impl IntoIterator<Item = Edit>) -> Edit {
        let mut changes: Vec<_> = edits.into_iter().flat_map(|edit| edit.0).collect();
        changes.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
        Edit(changes)
    }

    /// A change inside another one goes with it.
    pub fn apply(&self, text: &str) -> String {
        let (mut result, mut done) = (String::new(), 0);
        for (range, with) in &self.0 {
            if range.start >= done {
                result.extend([&text[done..range.start], with]);
                done = range.end;
            }
        }
        result + &text[done..]
    }
}
