//! All that formatting must keep of a file: its tree, its tokens and its comments.
//!
//! Left out are only the tokens that the formatter adds and removes: the comma that ends a list, an
//! arm or a `where`, and the braces around a body of an arm or a closure that is one expression.

use trimaran_syntax::concrete::{Kind, Node, Tree};

use crate::source::Source;

#[derive(Default, PartialEq, Eq)]
pub struct Fingerprint {
    /// The kind of each node before its parts, and nothing where it ends.
    shape: Vec<Option<Kind>>,
    /// The tokens and then the comments, joined, and the length of each.
    text: String,
    lengths: Vec<usize>,
}

impl Fingerprint {
    pub fn of(source: &Source, tree: &Tree) -> Fingerprint {
        let mut fingerprint = Fingerprint::default();
        fingerprint.add_text(source.shebang().unwrap_or_default());
        fingerprint.add_node(source, &tree.root, &tree.root);
        for comment in &tree.comments {
            fingerprint.add_text(&source.text[comment.range()]);
        }
        fingerprint
    }

    fn add_text(&mut self, text: &str) {
        self.text.push_str(text);
        self.lengths.push(text.len());
    }

    fn add_node<'a>(&mut self, source: &Source<'a>, parent: &Node, node: &'a Node) {
        self.shape.push(Some(node.kind));
        if matches!(node.kind, Kind::Token | Kind::Clause) {
            return self.add_text(source.of(node));
        }
        let last_comma = match node.kind {
            Kind::List if !source.comma_matters(parent, node) => Some(node.children.len() - 2),
            Kind::Arm | Kind::Where => Some(node.children.len() - 1),
            _ => None,
        };
        for (index, mut child) in node.children.iter().enumerate() {
            if last_comma == Some(index) && source.token(child) == "," {
                continue;
            }
            let is_body = match node.kind {
                Kind::Closure => index + 1 == node.children.len(),
                Kind::Arm => index > 0 && source.token(&node.children[index - 1]) == "=>",
                _ => false,
            };
            if is_body {
                child = source.without_braces(child);
            }
            self.add_node(source, node, child);
        }
        self.shape.push(None);
    }
}
