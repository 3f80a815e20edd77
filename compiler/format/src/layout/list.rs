//! Elements between brackets: on one line, each on its own, or with only the last one broken.

use trimaran_syntax::concrete::{Kind, Node};

use super::Layout;
use crate::doc::{Doc, HARD_LINE, LAST_COMMA, LINE, NOTHING, Room, SOFT_LINE, SPACE};

/// An array of literals or names no wider than this is broken into full lines.
const SHORT_ELEMENT: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// `(a, b)`
    Plain,
    /// `{ a, b }`
    Spaced,
    /// Several elements share a line even if the list is broken.
    Filled,
    /// The fields of a struct or the variants of an enum, which always have a line each.
    Declared,
}

impl<'a> Layout<'a> {
    /// `list` is a child of `parent`, and follows `previous` there.
    pub(super) fn list(&mut self, parent: &Node, previous: Option<&Node>, list: &'a Node) -> Doc {
        let [opener, inside @ .., closer] = &list.children[..] else {
            unreachable!("a list has two brackets");
        };
        let is_comma = |node: &Node| self.source.token(node) == ",";
        let elements: Vec<_> = inside.split_inclusive(is_comma).collect();
        let comma_matters = self.source.comma_matters(parent, list);
        if comma_matters && inside.len() == 1 {
            return self.parenthesized(list);
        }
        let style = self.style(parent, previous, opener, inside);
        let edge = match style {
            _ if elements.is_empty() => SOFT_LINE,
            Style::Declared => HARD_LINE,
            Style::Spaced => LINE,
            Style::Plain | Style::Filled => SOFT_LINE,
        };
        let open = self.node(opener);
        let (mut rows, mut last) = (Vec::new(), NOTHING);
        for (index, nodes) in elements.iter().enumerate() {
            let gap = self.gap(&nodes[0], index > 0 && style == Style::Declared);
            let separator = self.fill_gap(gap, if index == 0 { edge } else { LINE });
            let is_last = index + 1 == elements.len();
            let (element, comma) = self.element(list, nodes, is_last && !comma_matters);
            if style == Style::Filled && index > 0 && !self.is_broken(gap) {
                rows.extend([self.docs.group(&[separator, element]), comma]);
            } else {
                rows.extend([separator, element, comma]);
            }
            last = element;
        }
        let closing = self.closing(closer.span.start);
        let close = self.node(closer);
        let inner = self.docs.indent(&[&rows[..], &[closing]].concat());
        let vertical = self.docs.concat(&[open, inner, edge, close]);
        if elements.is_empty() && closing == NOTHING {
            // Two bars with nothing between them would be the one token `||`.
            let is_bar = self.source.token(opener) == "|";
            return self
                .docs
                .concat(&[open, if is_bar { SPACE } else { NOTHING }, close]);
        }
        let mut options = Vec::new();
        if style == Style::Plain && closing == NOTHING && self.last_overflows(&elements) {
            let before = [&[open], &rows[..rows.len() - 2]].concat();
            let room = Room::Here(self.docs.reach(&before, last));
            let before = self.docs.one_line(&before);
            let comma = self.docs.one_line(&rows[rows.len() - 1..]);
            options.push((room, self.docs.concat(&[before, last, comma, close])));
        }
        self.docs.choice(vertical, options, vertical)
    }

    fn style(
        &self,
        parent: &Node,
        previous: Option<&Node>,
        opener: &Node,
        inside: &[Node],
    ) -> Style {
        let is_import = previous.is_some_and(|it| self.source.token(it) == "::");
        let is_short = |node: &Node| self.source.token(node) == "," || self.is_short(node);
        match self.source.token(opener) {
            "{" if is_import => Style::Filled,
            "{" if parent.kind == Kind::Item => Style::Declared,
            "{" => Style::Spaced,
            "[" if inside.iter().all(is_short) => Style::Filled,
            _ => Style::Plain,
        }
    }

    fn is_short(&self, node: &Node) -> bool {
        let simple = match node.kind {
            Kind::Prefix => &node.children[1],
            _ => node,
        };
        matches!(simple.kind, Kind::Literal | Kind::Path) && self.is_narrow(node)
    }

    /// Judges by the tokens alone, so that the spaces between them change nothing.
    pub(super) fn is_narrow(&self, node: &Node) -> bool {
        let (mut width, mut pending) = (0, vec![node]);
        while let Some(node) = pending.pop().filter(|_| width <= SHORT_ELEMENT) {
            width += self.source.token(node).len();
            pending.extend(&node.children);
        }
        width <= SHORT_ELEMENT
    }

    /// An element and its comma. The last one has a comma only in a broken list.
    fn element(&mut self, list: &'a Node, nodes: &'a [Node], is_last: bool) -> (Doc, Doc) {
        let (nodes, comma) = match nodes {
            [nodes @ .., comma] if self.source.token(comma) == "," => (nodes, Some(comma)),
            _ => (nodes, None),
        };
        let element = self.sequence(list, nodes);
        let comments = comma.map_or(NOTHING, |comma| self.before_punctuation(comma));
        // Nothing can follow the `..base` of a struct, or the count in `[value; count]`.
        let is_final =
            self.source.token(&nodes[0]) == ".." || self.source.find(nodes, ";").is_some();
        let comma = match comma {
            _ if is_last && is_final => NOTHING,
            _ if is_last => LAST_COMMA,
            Some(comma) => self.node(comma),
            None => NOTHING,
        };
        (element, self.docs.concat(&[comments, comma]))
    }

    /// `(value)`, whose parentheses take no lines of their own.
    fn parenthesized(&mut self, list: &'a Node) -> Doc {
        let [opener, value, closer] = &list.children[..] else {
            unreachable!("parentheses hold one value");
        };
        let parts = [
            self.node(opener),
            self.separate(NOTHING, value),
            self.node(value),
            self.closing(closer.span.start),
            self.node(closer),
        ];
        self.docs.concat(&parts)
    }

    /// A lone element may run on over several lines. So may a closure after other arguments.
    fn last_overflows(&self, elements: &[&[Node]]) -> bool {
        let Some((last, others)) = elements.split_last() else {
            return false;
        };
        let is_closure = |nodes: &&[Node]| nodes[0].kind == Kind::Closure;
        let is_alone = others.is_empty() || (is_closure(last) && !others.iter().any(is_closure));
        let is_value = last[1..].iter().all(|it| self.source.token(it) == ",");
        is_alone && is_value && (self.can_overflow(&last[0]) || last[0].kind == Kind::If)
    }
}
