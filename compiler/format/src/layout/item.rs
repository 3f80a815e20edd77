//! Declarations: a header, perhaps bounds and a contract, and what stands in braces.

use trimaran_syntax::concrete::{Kind, Node};

use super::Layout;
use crate::doc::{Doc, HARD_LINE, JOINT, NOTHING};

impl<'a> Layout<'a> {
    pub(super) fn item(&mut self, item: &'a Node) -> Doc {
        let nodes = &item.children[..];
        let is_function = self.source.find(nodes, "fn").is_some();
        let ends_header = |node: &Node| match node.kind {
            Kind::Where | Kind::Clause => true,
            Kind::Block => is_function,
            _ => self.source.token(node) == "{",
        };
        let end = nodes.iter().position(ends_header).unwrap_or(nodes.len());
        let mut parts = vec![self.sequence(item, &nodes[..end])];
        let mut before_brace = JOINT;
        for (index, node) in nodes.iter().enumerate().skip(end) {
            match node.kind {
                Kind::Where => parts.extend([self.separate(HARD_LINE, node), self.node(node)]),
                Kind::Clause => {
                    let clause = [self.separate(HARD_LINE, node), self.node(node)];
                    parts.push(self.docs.indent(&clause));
                }
                Kind::Block => {
                    parts.extend([self.separate(before_brace, node), self.block(node, false)]);
                }
                _ if self.source.token(node) == "{" => {
                    parts.push(self.separate(before_brace, node));
                    parts.push(self.braces(&nodes[index..], HARD_LINE));
                    break;
                }
                _ => parts.extend([self.before_punctuation(node), self.node(node)]),
            }
            before_brace = HARD_LINE;
        }
        self.docs.concat(&parts)
    }

    /// `where`, and each bound on a line of its own.
    pub(super) fn where_clause(&mut self, clause: &'a Node) -> Doc {
        let (keyword, nodes) = (&clause.children[0], &clause.children[1..]);
        let keyword = self.node(keyword);
        let source = self.source;
        let mut rows = Vec::new();
        let mut comma = NOTHING;
        for bound in nodes.split(|node| source.token(node) == ",") {
            if let Some(first) = bound.first() {
                let separator = self.separate(HARD_LINE, first);
                rows.extend([comma, separator, self.sequence(clause, bound)]);
                comma = self.docs.text(",");
            }
        }
        if source.token_after(clause) != ";" {
            rows.push(comma);
        }
        let rows = self.docs.indent(&rows);
        self.docs.concat(&[keyword, rows])
    }
}
