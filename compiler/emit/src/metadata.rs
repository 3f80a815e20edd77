//! Numbered metadata, and the tree for type-based alias analysis.

use std::fmt;

use rustc_hash::FxHashMap;
use trimaran_lower::flat::AliasClass;

/// The number of a node.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Node(usize);

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "!{}", self.0)
    }
}

#[derive(Default)]
pub(crate) struct Metadata {
    texts: Vec<String>,
    known: FxHashMap<String, Node>,
    access_tags: FxHashMap<AliasClass, Node>,
}

impl Metadata {
    /// The one node that has this text.
    pub fn node(&mut self, text: &str) -> Node {
        if let Some(&node) = self.known.get(text) {
            return node;
        }
        let node = self.reserve();
        self.fill(node, text.to_owned());
        self.known.insert(text.to_owned(), node);
        node
    }

    pub fn list(&mut self, nodes: &[Node]) -> Node {
        let nodes: Vec<String> = nodes.iter().map(Node::to_string).collect();
        self.node(&format!("!{{{}}}", nodes.join(", ")))
    }

    /// A node that others can name before it has its text.
    pub fn reserve(&mut self) -> Node {
        self.texts.push(String::new());
        Node(self.texts.len() - 1)
    }

    pub fn fill(&mut self, node: Node, text: String) {
        self.texts[node.0] = text;
    }

    /// The `!tbaa` of an access.
    pub fn access_tag(&mut self, class: AliasClass) -> Node {
        if let Some(&tag) = self.access_tags.get(&class) {
            return tag;
        }
        let node = self.alias_node(class);
        let tag = self.node(&format!("!{{{node}, {node}, i64 0}}"));
        self.access_tags.insert(class, tag);
        tag
    }

    fn alias_node(&mut self, class: AliasClass) -> Node {
        let Some(parent) = class.parent() else {
            return self.node("!{!\"Tri\"}");
        };
        let name = match class {
            AliasClass::Length(ty) => format!("Length {}", ty.index()),
            AliasClass::Value(ty) => format!("Value {}", ty.index()),
            AliasClass::Part { whole, field, .. } => format!("Part {}.{field}", whole.index()),
            _ => format!("{class:?}"),
        };
        let parent = self.alias_node(parent);
        self.node(&format!("!{{!\"{name}\", {parent}, i64 0}}"))
    }

    pub fn print(&self, text: &mut String) {
        for (number, node) in self.texts.iter().enumerate() {
            put!(text, "!{number} = {node}");
        }
    }
}
