//! Arms and closures, whose body has braces if it needs more room or more lines.

use trimaran_syntax::concrete::{Kind, Node};

use super::Layout;
use crate::doc::{Doc, ENDLESS, HARD_LINE, LINE, NOTHING, Room, SPACE};

impl<'a> Layout<'a> {
    pub(super) fn arm(&mut self, arm: &'a Node) -> Doc {
        let nodes = &arm.children[..];
        let arrow = self.source.find(nodes, "=>").expect("an arm has `=>`");
        let guard = self.source.find(nodes, "if").unwrap_or(arrow);
        let mut head = vec![self.sequence(arm, &nodes[..guard])];
        if guard < arrow {
            let separator = self.separate(LINE, &nodes[guard]);
            let condition = self.sequence(arm, &nodes[guard..arrow]);
            let indented = self.docs.indent(&[separator, condition]);
            head.push(self.docs.group(&[indented]));
        }
        head.extend([
            self.separate(SPACE, &nodes[arrow]),
            self.node(&nodes[arrow]),
        ]);
        let body = &nodes[arrow + 1];
        let overflows = self.can_overflow(self.source.without_braces(body));
        let comma = self.docs.text(",");
        head.push(self.body(body, overflows, comma));
        self.docs.concat(&head)
    }

    pub(super) fn closure(&mut self, closure: &'a Node) -> Doc {
        let (body, head) = closure.children.split_last().expect("a closure has a body");
        let value = self.source.without_braces(body);
        if !self.braces_are_optional(closure, value) {
            return self.sequence(closure, &closure.children);
        }
        let head = self.sequence(closure, head);
        let head = self.docs.reluctant(head);
        let overflows = matches!(value.kind, Kind::Match | Kind::Struct | Kind::Closure);
        let body = self.body(body, overflows, NOTHING);
        self.docs.concat(&[head, body])
    }

    /// Does the closure mean the same with and without braces around `value`?
    fn braces_are_optional(&self, closure: &Node, value: &Node) -> bool {
        let first = self.source.first_token(value);
        let is_label = first.starts_with('\'') && !first.ends_with('\'');
        let starts_with_block =
            is_label || matches!(first, "{" | "if" | "match" | "loop" | "while" | "for");
        let is_block = matches!(
            value.kind,
            Kind::Block | Kind::If | Kind::Match | Kind::Loop
        );
        // In braces, `if a { b } else { c } - 1` would be two statements. Without them, the body
        // could swallow what follows the closure.
        starts_with_block == is_block
            && matches!(
                self.source.token_after(closure),
                ")" | "]" | "}" | "," | ";"
            )
            && self.source.find(&closure.children, "->").is_none()
    }

    /// With the space before it. `end` follows it wherever it has no braces.
    fn body(&mut self, body: &'a Node, overflows: bool, end: Doc) -> Doc {
        let node = self.source.without_braces(body);
        if node.kind == Kind::Block {
            let parts = [self.separate(SPACE, node), self.node(node)];
            return self.docs.concat(&parts);
        }
        let gap = self.gap(node, false);
        let value = self.node(node);
        let closing = self.closing(body.span.end);
        let separator = self.fill_gap(gap, HARD_LINE);
        let inner = self.docs.indent(&[separator, value, closing]);
        let (open, close) = (self.docs.text("{"), self.docs.text("}"));
        let braced = self.docs.concat(&[SPACE, open, inner, HARD_LINE, close]);
        if self.is_broken(gap) || self.docs.measure(closing).flat == ENDLESS {
            return braced;
        }
        let bare = self.docs.concat(&[SPACE, gap.leading, value, closing, end]);
        let mut options = Vec::new();
        if overflows {
            options.push((
                Room::Below(self.docs.flat(&[gap.leading, value, closing])),
                braced,
            ));
            options.push((Room::Here(self.docs.measure(bare).head), bare));
        }
        self.docs.choice(bare, options, braced)
    }
}
