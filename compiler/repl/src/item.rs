//! Where an item of a cell lies, and each of its parts that can be replaced by itself.

use std::ops::Range;

use trimaran_syntax::Sources;
use trimaran_syntax::concrete::{Kind, Node};

use crate::cell::range_of;

pub struct Item {
    pub range: Range<usize>,
    /// Those of an impl, a trait or an `extern` block, or the leaves of a `use` with braces.
    pub members: Vec<Range<usize>>,
}

impl Item {
    pub fn of(node: &Node, sources: &Sources) -> Item {
        let (mut members, mut tokens) = (Vec::new(), Vec::new());
        let mut pending: Vec<&Node> = node.children.iter().rev().collect();
        while let Some(part) = pending.pop() {
            match part.kind {
                Kind::Item => members.push(range_of(part.span)),
                Kind::Token => tokens.push((sources.text(part.span), range_of(part.span))),
                _ => pending.extend(part.children.iter().rev()),
            }
        }
        if let [("use", _), ..] | [("pub", _), ("use", _), ..] = tokens[..] {
            members = leaves(&tokens);
        }
        let range = range_of(node.span);
        Item { range, members }
    }

    /// The parts of its text that are left without all members but this one.
    pub fn with_only(&self, member: usize) -> Vec<Range<usize>> {
        let ends = self.members.iter().map(|it| it.end);
        let starts = self.members.iter().map(|it| it.start);
        let between = ([self.range.start].into_iter().chain(ends))
            .zip(starts.chain([self.range.end]))
            .map(|(start, end)| start..end);
        between.chain([self.members[member].clone()]).collect()
    }
}

/// Each innermost entry of the lists of a `use`, with its comma.
fn leaves(tokens: &[(&str, Range<usize>)]) -> Vec<Range<usize>> {
    let mut leaves = Vec::new();
    // Where the entry starts that is being read, unless it has turned out to hold a list.
    let mut start = None;
    for ((before, _), (text, range)) in tokens.iter().zip(tokens.iter().skip(1)) {
        match *text {
            "{" => start = None,
            "," => leaves.extend(start.take().map(|start| start..range.end)),
            "}" => leaves.extend(start.take().map(|start| start..range.start)),
            _ if ["{", ","].contains(before) => start = Some(range.start),
            _ => {}
        }
    }
    leaves
}
