//! Parts that follow each other on a line, and where a space goes between them.

use trimaran_syntax::concrete::{Kind, Node};

use super::Layout;
use crate::doc::{Doc, HARD_LINE, JOINT, NOTHING, Room, SPACE};

impl<'a> Layout<'a> {
    /// `nodes` are children of `parent`.
    pub(super) fn sequence(&mut self, parent: &'a Node, nodes: &'a [Node]) -> Doc {
        let mut parts = Vec::new();
        for (index, node) in nodes.iter().enumerate() {
            let previous = nodes[..index].last();
            match previous {
                None => {}
                Some(previous) if self.assigns(parent, previous) && node.kind != Kind::Token => {
                    parts.push(self.assigned_value(node));
                    continue;
                }
                Some(_) if matches!(self.source.token(node), "," | ";") => {
                    parts.push(self.before_punctuation(node));
                }
                Some(previous) => {
                    let separator = self.separator(parent, previous, node);
                    parts.push(self.separate(separator, node));
                }
            }
            parts.push(match node.kind {
                Kind::List => self.list(parent, previous, node),
                _ => self.node(node),
            });
        }
        self.docs.concat(&parts)
    }

    fn separator(&self, parent: &Node, left: &Node, right: &Node) -> Doc {
        let (before, after) = (self.source.token(left), self.source.token(right));
        let is_tight = match (before, after) {
            _ if left.kind == Kind::Attribute => return HARD_LINE,
            _ if right.kind == Kind::Block || matches!(after, "else" | "{") => return JOINT,
            _ if self.would_fuse(left, right) => false,
            (_, "(" | ")" | ":" | "?" | "." | "::" | "]" | ".." | "..=") => true,
            ("." | "::" | "(" | "[" | "#" | ".." | "..=" | "-" | "!" | "&", _) => {
                parent.kind != Kind::Binary
            }
            // A list that follows something holds its arguments, parameters or fields.
            _ => right.kind == Kind::List && self.source.first_token(right) != "{",
        };
        if is_tight { NOTHING } else { SPACE }
    }

    /// Would the two read as other tokens with no space between, as `& &x` or `1. ..2.` would?
    pub(super) fn would_fuse(&self, left: &Node, right: &Node) -> bool {
        let (left, right) = (self.source.of(left), self.source.of(right));
        let mut doubled = ['.', '&'].into_iter();
        doubled.any(|mark| left.ends_with(mark) && right.starts_with(mark))
    }

    fn assigns(&self, parent: &Node, operator: &Node) -> bool {
        match self.source.token(operator) {
            "" => false,
            text => text == "=" || parent.kind == Kind::Assign,
        }
    }

    /// What follows `=`. It goes to the next line if it is then whole, or if it cannot start here.
    pub(super) fn assigned_value(&mut self, node: &'a Node) -> Doc {
        let gap = self.gap(node, false);
        let value = self.node(node);
        let break_before = self.fill_gap(gap, HARD_LINE);
        let below = self.docs.indent(&[break_before, value]);
        if self.is_broken(gap) {
            return below;
        }
        let value = self.docs.concat(&[gap.leading, value]);
        let here = self.docs.concat(&[SPACE, value]);
        let measure = self.docs.measure(value);
        let options = vec![
            (Room::BelowWithRest(measure.flat), below),
            (Room::Here(self.docs.measure(here).head), here),
            (Room::Below(measure.head), below),
        ];
        let choice = self.docs.choice(here, options, here);
        self.docs.breakable(choice)
    }
}
