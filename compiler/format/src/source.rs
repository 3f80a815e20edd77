//! Questions about the text behind a concrete syntax tree.

use trimaran_syntax::concrete::{Kind, Node, Tree};

pub struct Source<'a> {
    pub text: &'a str,
    /// In order.
    tokens: Vec<&'a Node>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, tree: &'a Tree) -> Source<'a> {
        let (mut tokens, mut pending) = (Vec::new(), vec![&tree.root]);
        while let Some(node) = pending.pop() {
            if node.kind == Kind::Token {
                tokens.push(node);
            }
            pending.extend(node.children.iter().rev());
        }
        Source { text, tokens }
    }

    /// All of the node's text.
    pub fn of(&self, node: &Node) -> &'a str {
        &self.text[node.span.range()]
    }

    /// The text of a token. It is empty for any other node.
    pub fn token(&self, node: &Node) -> &'a str {
        if node.kind == Kind::Token {
            self.of(node)
        } else {
            ""
        }
    }

    /// The position among `nodes` of the first token with this text.
    pub fn find(&self, nodes: &[Node], token: &str) -> Option<usize> {
        nodes.iter().position(|node| self.token(node) == token)
    }

    pub fn first_token(&self, node: &Node) -> &'a str {
        self.token_from(node.span.start)
    }

    pub fn token_after(&self, node: &Node) -> &'a str {
        self.token_from(node.span.end)
    }

    fn token_from(&self, offset: u32) -> &'a str {
        let index = self.tokens.partition_point(|it| it.span.start < offset);
        self.tokens.get(index).map_or("", |token| self.of(token))
    }

    /// The first line, if it starts with `#!`.
    pub fn shebang(&self) -> Option<&'a str> {
        let first = self.text.split('\n').next();
        first.filter(|line| line.starts_with("#!"))
    }

    /// Is there only white space before `offset`?
    pub fn is_at_start(&self, offset: u32) -> bool {
        self.text[..offset as usize].trim_ascii_end().is_empty()
    }

    /// The line breaks in the white space that ends at `offset`.
    pub fn breaks_before(&self, offset: u32) -> usize {
        line_breaks(self.text.as_bytes()[..offset as usize].iter().rev())
    }

    /// The line breaks in the white space that starts at `offset`.
    pub fn breaks_after(&self, offset: u32) -> usize {
        line_breaks(self.text.as_bytes()[offset as usize..].iter())
    }

    /// The expression of a block that holds nothing else, not even a semicolon.
    pub fn sole_expression(&self, block: &'a Node) -> Option<&'a Node> {
        match (block.kind, &block.children[..]) {
            (Kind::Block, [_, statement, _]) if statement.kind == Kind::Statement => {
                match &statement.children[..] {
                    [expression] => Some(expression),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The body of an arm or a closure, without braces that hold only one expression.
    pub fn without_braces(&self, mut body: &'a Node) -> &'a Node {
        while let Some(inner) = self.sole_expression(body) {
            body = inner;
        }
        body
    }

    /// Is `list` a pair of parentheses with one element, which a comma makes a tuple?
    pub fn comma_matters(&self, parent: &Node, list: &Node) -> bool {
        let inside = &list.children[1..list.children.len() - 1];
        parent.span == list.span
            && self.first_token(list) == "("
            && self
                .find(inside, ",")
                .is_none_or(|at| at + 1 == inside.len())
    }
}

fn line_breaks<'b>(bytes: impl Iterator<Item = &'b u8>) -> usize {
    let space = bytes.take_while(|byte| byte.is_ascii_whitespace());
    space.filter(|&&byte| byte == b'\n').count()
}
