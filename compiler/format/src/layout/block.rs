//! Braces that hold statements, items or arms, each on a line of its own.

use trimaran_syntax::concrete::{Kind, Node};

use super::Layout;
use crate::doc::{Doc, HARD_LINE, JOINT, LINE, NOTHING};

/// The comment that keeps the statement, item or arm below it as it is written.
const SKIP: &str = "// fmt: skip";

impl<'a> Layout<'a> {
    /// If it `may_be_flat` and holds one expression, the caller's group decides whether it breaks.
    pub(super) fn block(&mut self, block: &'a Node, may_be_flat: bool) -> Doc {
        let is_flat = may_be_flat && self.source.sole_expression(block).is_some();
        self.braces(&block.children, if is_flat { LINE } else { HARD_LINE })
    }

    /// `nodes` start and end with a brace.
    pub(super) fn braces(&mut self, nodes: &'a [Node], edge: Doc) -> Doc {
        let [opener, inside @ .., closer] = nodes else {
            unreachable!("there are two braces");
        };
        let open = self.node(opener);
        let rows = self.rows(inside, edge, false);
        let closing = self.closing(closer.span.start);
        let close = self.node(closer);
        if rows == NOTHING && closing == NOTHING {
            return self.docs.concat(&[open, close]);
        }
        let inner = self.docs.indent(&[rows, closing]);
        self.docs.concat(&[open, inner, edge, close])
    }

    /// Each of `nodes` after a `separator`, with the blank lines between them. A file also keeps one
    /// after its `#!` line.
    pub(super) fn rows(&mut self, nodes: &'a [Node], separator: Doc, is_file: bool) -> Doc {
        let mut parts = Vec::new();
        for (index, node) in nodes.iter().enumerate() {
            if index > 0 && self.source.token(node) == ";" {
                parts.extend([self.before_punctuation(node), self.node(node)]);
                continue;
            }
            let mut comments = self.comments.before(node.span.start).iter();
            let is_skipped = comments.any(|it| it.text.trim_end() == SKIP);
            let gap = self.gap(node, index > 0 || is_file);
            parts.push(self.fill_gap(gap, separator));
            parts.push(match &node.children[..] {
                _ if is_skipped => self.verbatim(node),
                // An `if` stands on one line only where it gives a value, as a block's last may.
                [only] if only.kind == Kind::If => {
                    self.if_expression(only, index + 1 == nodes.len())
                }
                _ => self.node(node),
            });
        }
        self.docs.concat(&parts)
    }

    pub(super) fn statement(&mut self, node: &'a Node) -> Doc {
        let nodes = &node.children[..];
        let Some(at) = self.source.find(nodes, "else") else {
            return self.sequence(node, nodes);
        };
        let [keyword, block, semicolon] = &nodes[at..] else {
            unreachable!("a block and a semicolon follow the `else` of a `let`");
        };
        let parts = [
            self.sequence(node, &nodes[..at]),
            self.separate(JOINT, keyword),
            self.node(keyword),
            self.separate(JOINT, block),
            self.block(block, true),
            self.before_punctuation(semicolon),
            self.node(semicolon),
        ];
        self.docs.group(&parts)
    }
}
