//! Rows of operands, which break before each operator.

use trimaran_syntax::concrete::{Kind, Node};

use super::Layout;
use crate::doc::{Doc, ENDLESS, LINE, Room, SPACE};

impl<'a> Layout<'a> {
    pub(super) fn binary(&mut self, node: &'a Node) -> Doc {
        let (first, links) = self.operands(node, self.source.token(&node.children[1]));
        let first = self.node(first);
        let mut rest = Vec::new();
        for (operator, operand) in links {
            rest.extend([self.separate(LINE, operator), self.node(operator)]);
            rest.extend([self.separate(SPACE, operand), self.node(operand)]);
        }
        let indented = self.docs.indent(&rest);
        let vertical = self.docs.concat(&[first, indented]);

        // A last operand that takes several lines anyway, such as a `match`, starts on the first.
        let mut options = Vec::new();
        if let Some((&last, others)) = rest.split_last()
            && self.docs.measure(last).flat == ENDLESS
            && self.can_overflow(&node.children[2])
        {
            let before = [&[first], others].concat();
            let room = Room::Here(self.docs.reach(&before, last));
            let before = self.docs.one_line(&before);
            options.push((room, self.docs.concat(&[before, last])));
        }
        self.docs.choice(vertical, options, vertical)
    }

    /// The first operand of a row of `operator` and its like, and then each operator with the next
    /// operand. `a + b - c` is one row, although its tree leans to the left.
    pub(super) fn operands(
        &self,
        node: &'a Node,
        operator: &str,
    ) -> (&'a Node, Vec<(&'a Node, &'a Node)>) {
        let (mut first, mut links) = (node, Vec::new());
        while let (Kind::Binary, [left, middle, right]) = (first.kind, &first.children[..])
            && family(self.source.token(middle)) == family(operator)
        {
            links.push((middle, right));
            first = left;
        }
        links.reverse();
        (first, links)
    }

    /// `a | b | c` in a pattern. Short alternatives share their lines.
    pub(super) fn alternatives(&mut self, node: &'a Node) -> Doc {
        let is_filled = node.children.iter().all(|it| self.is_narrow(it));
        let mut parts = vec![self.node(&node.children[0])];
        for [bar, pattern] in node.children[1..].as_chunks().0 {
            let link = [
                self.separate(LINE, bar),
                self.node(bar),
                self.separate(SPACE, pattern),
                self.node(pattern),
            ];
            if is_filled {
                parts.push(self.docs.group(&link));
            } else {
                parts.extend(link);
            }
        }
        self.docs.group(&parts)
    }
}

/// One operator for all that share a row.
fn family(operator: &str) -> &str {
    match operator {
        "-" => "+",
        "/" | "%" => "*",
        other => other,
    }
}
