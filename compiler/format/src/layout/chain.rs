//! Calls, fields, indices and `?` in a row, which breaks before each method.

use trimaran_syntax::concrete::{Kind, Node};

use super::Layout;
use super::gap::Gap;
use crate::doc::{Doc, Form, NOTHING, Room, SOFT_LINE, SPACE};

/// A dot and all up to the next one: `.name(arguments)?[index]`.
struct Link {
    gap: Gap,
    parts: Vec<Doc>,
}

impl<'a> Layout<'a> {
    pub(super) fn chain(&mut self, node: &'a Node) -> Doc {
        let (root, steps) = steps(node);
        let mut start = vec![self.node(root)];
        let mut links: Vec<Link> = Vec::new();
        for step in steps {
            let (previous, nodes) = (&step.children[0], &step.children[1..]);
            let first = &nodes[0];
            let gap = self.gap(first, false);
            let mut parts = Vec::new();
            if self.would_be_a_float(previous, nodes) {
                parts.push(SPACE);
            }
            parts.push(self.sequence(step, nodes));
            // The fields that lead to the first method stay together, as in `self.items`.
            let is_field = self.source.token(first) == "." && !is_call(step);
            let stays = links.is_empty() && is_field && !self.is_broken(gap);
            if self.source.token(first) == "." && !stays {
                links.push(Link { gap, parts });
            } else {
                let current = links.last_mut().map_or(&mut start, |link| &mut link.parts);
                current.push(self.fill_gap(gap, NOTHING));
                current.extend(parts);
            }
        }
        let start = self.docs.concat(&start);
        self.join_links(start, &links)
    }

    fn join_links(&mut self, start: Doc, links: &[Link]) -> Doc {
        let Some(last) = links.last() else {
            return start;
        };
        // A start as short as `self` keeps its first method, which would gain no room below it.
        let mut separator = self.docs.add(Form::Line {
            space: false,
            overhang: Some(0),
        });
        let mut rows = Vec::new();
        for link in links {
            rows.extend([
                self.fill_gap(link.gap, separator),
                self.docs.concat(&link.parts),
            ]);
            separator = SOFT_LINE;
        }
        let indented = self.docs.indent(&rows);
        let vertical = self.docs.concat(&[start, indented]);

        // The other way is to keep the chain on one line, and break the last call's arguments.
        let call = rows.pop().unwrap_or(NOTHING);
        rows.insert(0, start);
        let room = Room::Here(self.docs.reach(&rows, call));
        let before = self.docs.one_line(&rows);
        let joined = self.docs.concat(&[before, call]);
        let measure = self.docs.measure(call);
        let is_short = links.len() == 1 && self.docs.measure(start).flat <= "self".len() as u32;
        let mut options = Vec::new();
        if !is_short {
            options.push((Room::BelowWithRest(measure.flat), vertical));
        }
        if measure.can_break && last.gap.is_empty() {
            options.push((room, joined));
        }
        self.docs.choice(vertical, options, vertical)
    }

    /// Would a number and the dot after it read as a float, as in `1 .0`?
    fn would_be_a_float(&self, previous: &Node, nodes: &[Node]) -> bool {
        let is_digit = |c: char| c.is_ascii_digit();
        let is_number = self.source.of(previous).starts_with(is_digit);
        let [dot, name, ..] = nodes else {
            return false;
        };
        let has_name = !self.source.of(name).starts_with(is_digit)
            && self.comments.before(name.span.start).is_empty();
        previous.kind == Kind::Literal
            && is_number
            && self.source.token(dot) == "."
            && (!has_name || self.would_fuse(previous, dot))
    }

    /// Is this a call with no method before it, such as `f(x)` or `self.items.push(x)?`
    pub(super) fn is_lone_call(&self, node: &Node) -> bool {
        let (_, mut steps) = steps(node);
        steps.retain(|step| self.source.token(&step.children[1]) != "?");
        matches!(steps.split_last(), Some((last, others)) if is_call(last) && !others.iter().any(|it| is_call(it)))
    }
}

/// What the chain starts with, and each step from there.
fn steps(mut node: &Node) -> (&Node, Vec<&Node>) {
    let mut steps = Vec::new();
    while node.kind == Kind::Postfix {
        steps.push(node);
        node = &node.children[0];
    }
    steps.reverse();
    (node, steps)
}

fn is_call(step: &Node) -> bool {
    step.children.last().is_some_and(|it| it.kind == Kind::List)
}
