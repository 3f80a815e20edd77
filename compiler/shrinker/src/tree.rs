//! A parsed program, and the ways to walk it.

use std::ops::Range;

use trimaran_syntax::ast::{
    Definition, Expr, ExprKind, File, Function, Impl, Item, ItemKind, LoopHeader, Piece, Statement,
    Trait,
};
use trimaran_syntax::{Sources, parse};

pub struct Tree<'a> {
    pub text: &'a str,
    file: File,
}

impl<'a> Tree<'a> {
    pub fn parse(text: &'a str) -> Option<Tree<'a>> {
        let mut sources = Sources::default();
        let id = sources.add("", text);
        // The spans count in the text without a byte-order mark or CRLF.
        let file = (sources.file(id).text == text).then(|| parse(&sources, id))?;
        Some(Tree {
            text,
            file: file.ok()?,
        })
    }

    pub fn items(&self) -> &[Item] {
        &self.file.items
    }

    pub fn functions(&self) -> Vec<&Function> {
        let mut functions = Vec::new();
        for item in self.items() {
            match &item.kind {
                ItemKind::Function(function) => functions.push(function),
                ItemKind::Impl(Impl { members, .. }) | ItemKind::Trait(Trait { members, .. }) => {
                    for member in members {
                        if let Definition::Function(method) = &member.definition {
                            functions.push(method);
                        }
                    }
                }
                _ => {}
            }
        }
        functions
    }

    /// Every expression, each before those in it, and later ones before earlier ones. What comes
    /// later uses what comes earlier, so it has to go first.
    pub fn expressions(&self) -> Vec<&Expr> {
        let constants = self.items().iter().filter_map(|item| match &item.kind {
            ItemKind::Const(constant) => constant.value.as_ref(),
            _ => None,
        });
        let bodies = self.functions().into_iter().flat_map(|it| &it.body);
        let mut pending: Vec<&Expr> = constants.chain(bodies).collect();
        let mut all = Vec::new();
        while let Some(expr) = pending.pop() {
            pending.extend(children(expr));
            all.push(expr);
        }
        all
    }

    pub fn text_of(&self, expr: &Expr) -> &'a str {
        &self.text[expr.span.range()]
    }

    /// With its keyword and its semicolon, which the tree does not record.
    pub fn range_of(&self, statement: &Statement) -> Range<usize> {
        let range = match statement {
            Statement::Expr(expr) | Statement::Braced(expr) => expr.span.range(),
            Statement::Let(binding) => {
                let pattern = binding.pattern.span;
                let head = binding.ty.as_ref().map_or(pattern, |ty| ty.span);
                let last = binding.otherwise.as_deref().or(binding.value.as_ref());
                let last = last.map_or(head, |it| it.span);
                self.start_of("let", pattern.start as usize)..last.end as usize
            }
        };
        range.start..self.past(";", range.end)
    }

    /// Where `token` last starts before `offset`.
    pub fn start_of(&self, token: &str, offset: usize) -> usize {
        self.text[..offset].rfind(token).unwrap_or(offset)
    }

    /// The end of `token` if it stands at `offset`, and else `offset`.
    pub fn past(&self, token: &str, offset: usize) -> usize {
        if self.text[offset..].starts_with(token) {
            offset + token.len()
        } else {
            offset
        }
    }
}

/// In the order of the text.
pub fn children(expr: &Expr) -> Vec<&Expr> {
    use ExprKind::*;
    match &expr.kind {
        Literal(_) | Path(_) | Continue(_) | Unparsed | Error(_) => Vec::new(),
        Parenthesized(a) | Field(a, _) | Inout(a) | Negate(a) | Not(a) | Cast(a, _) | Try(a) => {
            vec![a]
        }
        Repeat(a, b) | Index(a, b) | Binary(_, a, b) | And(a, b) | Or(a, b) | Assign(_, a, b) => {
            vec![a, b]
        }
        Break(_, value) | Return(value) => value.as_deref().into_iter().collect(),
        Tuple(parts) | Array(parts) => parts.iter().collect(),
        Interpolation(pieces) => pieces.iter().filter_map(hole).collect(),
        Struct(literal) => {
            let fields = literal.fields.iter().map(|(_, value)| value);
            fields.chain(&literal.base).collect()
        }
        Call(callee, arguments) => [&**callee].into_iter().chain(arguments).collect(),
        Method(call) => [&call.receiver]
            .into_iter()
            .chain(&call.arguments)
            .collect(),
        Range(range) => range
            .start
            .iter()
            .chain(&range.end)
            .map(|it| &**it)
            .collect(),
        Labelled(_, block) => vec![block],
        Closure(closure) => vec![&closure.body],
        Block(statements, value) => {
            let statements = statements.iter().flat_map(|statement| match statement {
                Statement::Expr(expr) | Statement::Braced(expr) => [Some(expr), None],
                Statement::Let(binding) => [binding.value.as_ref(), binding.otherwise.as_deref()],
            });
            statements.flatten().chain(value.as_deref()).collect()
        }
        If(branch) => {
            let values = branch.conditions.iter().map(|it| &it.value);
            values
                .chain([&branch.then])
                .chain(&branch.otherwise)
                .collect()
        }
        Match(subject, arms) => {
            let arms = arms
                .iter()
                .flat_map(|arm| arm.guard.iter().chain([&arm.body]));
            [&**subject].into_iter().chain(arms).collect()
        }
        Loop(repeated) => match &repeated.header {
            LoopHeader::Forever => vec![&repeated.body],
            LoopHeader::While(conditions) => {
                let values = conditions.iter().map(|it| &it.value);
                values.chain([&repeated.body]).collect()
            }
            LoopHeader::For(_, items) => vec![items, &repeated.body],
        },
    }
}

fn hole(piece: &Piece) -> Option<&Expr> {
    match piece {
        Piece::Value(value, _) => Some(value),
        Piece::Text(_) => None,
    }
}
