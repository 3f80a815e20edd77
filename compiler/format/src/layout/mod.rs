//! From the concrete syntax tree to a document.
//!
//! Every function here goes through its nodes once and in order, since it takes the comments
//! between them on the way. A construct with no layout of its own is a [`sequence`] of its parts.

mod block;
mod body;
mod chain;
mod control;
mod gap;
mod item;
mod list;
mod operator;
mod sequence;

use trimaran_syntax::concrete::{Kind, Node, Tree};

use crate::comments::Comments;
use crate::doc::{Doc, Docs, HARD_LINE, NOTHING};
use crate::source::Source;

pub fn file<'a>(source: &'a Source<'a>, tree: &'a Tree) -> (Docs<'a>, Doc) {
    let mut layout = Layout {
        source,
        comments: Comments::new(source, &tree.comments),
        docs: Docs::new(),
    };
    let shebang = source.shebang().map(|line| layout.docs.text(line));
    let items = layout.rows(&tree.root.children, HARD_LINE, true);
    let end = layout.closing(tree.root.span.end);
    let parts = [shebang.unwrap_or(NOTHING), items, end];
    let root = layout.docs.concat(&parts);
    (layout.docs, root)
}

struct Layout<'a> {
    source: &'a Source<'a>,
    comments: Comments<'a>,
    docs: Docs<'a>,
}

impl<'a> Layout<'a> {
    /// The comments before `node` have been taken.
    fn node(&mut self, node: &'a Node) -> Doc {
        match node.kind {
            // A clause's text is the message of its panic, so it must stay as it is.
            Kind::Token | Kind::Clause => self.verbatim(node),
            Kind::Item => self.item(node),
            Kind::Where => self.where_clause(node),
            Kind::Statement => self.statement(node),
            Kind::Block => {
                let block = self.block(node, true);
                self.docs.group(&[block])
            }
            Kind::If => self.if_expression(node, true),
            Kind::Match => self.match_expression(node),
            Kind::Loop => self.loop_expression(node),
            Kind::Arm => self.arm(node),
            Kind::Closure => self.closure(node),
            Kind::Binary => self.binary(node),
            Kind::Alternatives => self.alternatives(node),
            Kind::Postfix => self.chain(node),
            Kind::Type => {
                let ty = self.sequence(node, &node.children);
                self.docs.reluctant(ty)
            }
            _ => self.sequence(node, &node.children),
        }
    }

    /// The node's own text, with any comments inside it.
    fn verbatim(&mut self, node: &Node) -> Doc {
        let text = self.source.of(node);
        // Comments that wait before punctuation go after it.
        if !matches!(text, "," | ";") {
            self.comments.take_before(node.span.end);
        }
        self.docs.text(text)
    }

    /// Can `node` start where it is and end several lines below, with a bracket on its own?
    fn can_overflow(&self, node: &Node) -> bool {
        match node.kind {
            Kind::Block | Kind::Match | Kind::Closure | Kind::Struct | Kind::Bracketed => true,
            Kind::Literal => self.source.of(node).contains('\n'),
            Kind::Loop => self.source.first_token(node) == "loop",
            Kind::Prefix => self.can_overflow(&node.children[1]),
            Kind::Postfix => self.is_lone_call(node),
            _ => false,
        }
    }
}
