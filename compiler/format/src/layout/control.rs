//! `if`, `match` and loops: a header, and a block whose brace follows it.

use trimaran_syntax::concrete::{Kind, Node};

use super::Layout;
use crate::doc::{Doc, Form, HARD_LINE, JOINT, LINE, SPACE};

impl<'a> Layout<'a> {
    /// It stands on one line only if it `may_be_flat` and is a choice between two expressions.
    pub(super) fn if_expression(&mut self, node: &'a Node, may_be_flat: bool) -> Doc {
        let nodes = &node.children[..];
        let (branch, otherwise) = match self.source.find(nodes, "else") {
            Some(at) => (&nodes[..at], Some((&nodes[at], &nodes[at + 1]))),
            None => (nodes, None),
        };
        let (block, header) = branch.split_last().expect("an `if` has a block");
        let is_simple = |block| self.source.sole_expression(block).is_some();
        let may_be_flat =
            may_be_flat && is_simple(block) && otherwise.is_some_and(|(_, it)| is_simple(it));
        let mut parts = vec![
            self.header(node, header, block),
            self.block(block, may_be_flat),
        ];
        if let Some((keyword, next)) = otherwise {
            parts.extend([self.separate(JOINT, keyword), self.node(keyword)]);
            parts.push(self.separate(JOINT, next));
            parts.push(match next.kind {
                Kind::If => self.if_expression(next, false),
                _ => self.block(next, may_be_flat),
            });
        }
        self.docs.group(&parts)
    }

    pub(super) fn loop_expression(&mut self, node: &'a Node) -> Doc {
        let (block, header) = node.children.split_last().expect("a loop has a block");
        let parts = [self.header(node, header, block), self.block(block, false)];
        self.docs.concat(&parts)
    }

    pub(super) fn match_expression(&mut self, node: &'a Node) -> Doc {
        let (header, arms) = node.children.split_at(2);
        let parts = [
            self.header(node, header, &arms[0]),
            self.braces(arms, HARD_LINE),
        ];
        self.docs.concat(&parts)
    }

    /// `nodes`, and the space before `brace`. After a header of several lines the brace gets a line
    /// of its own, unless the last holds only brackets, so that header and body can be told apart.
    fn header(&mut self, parent: &'a Node, nodes: &'a [Node], brace: &Node) -> Doc {
        let mut parts = if self.source.find(nodes, "let").is_some() {
            self.let_chain(parent, nodes)
        } else {
            vec![self.sequence(parent, nodes)]
        };
        let gap = self.gap(brace, false);
        parts.push(gap.trailing);
        parts.push(self.docs.add(Form::Line {
            space: true,
            overhang: Some("}))?".len() as u32),
        }));
        parts.push(gap.leading);
        let header = self.docs.group(&parts);
        self.docs.reluctant(header)
    }

    /// A header with a `let`, which breaks before each `&&`. The parser takes the `&&`s that lead
    /// to no `let` as operators, so they are looked for in each value too.
    fn let_chain(&mut self, parent: &'a Node, nodes: &'a [Node]) -> Vec<Doc> {
        let source = self.source;
        let mut operators = nodes.iter().filter(|node| source.token(node) == "&&");
        let (mut first, mut rest) = (Vec::new(), Vec::new());
        for condition in nodes.split(|node| source.token(node) == "&&") {
            let (value, before) = condition.split_last().expect("a condition has a value");
            let (value, links) = self.operands(value, "&&");
            let mut parts = Vec::new();
            if !first.is_empty() {
                let operator = operators.next().expect("an `&&` stands between conditions");
                parts.extend([self.separate(LINE, operator), self.node(operator)]);
                parts.push(self.separate(SPACE, &condition[0]));
            }
            parts.push(self.sequence(parent, before));
            match before.last().map(|it| source.token(it)) {
                Some("=") => parts.push(self.assigned_value(value)),
                Some(_) => parts.extend([self.separate(SPACE, value), self.node(value)]),
                None => parts.push(self.node(value)),
            }
            if first.is_empty() {
                first = parts;
            } else {
                rest.extend(parts);
            }
            for (operator, operand) in links {
                rest.extend([self.separate(LINE, operator), self.node(operator)]);
                rest.extend([self.separate(SPACE, operand), self.node(operand)]);
            }
        }
        first.push(self.docs.indent(&rest));
        first
    }
}
