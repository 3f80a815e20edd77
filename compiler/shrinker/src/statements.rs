//! Edits of items, statements, arms and what is printed.

use std::ops::Range;

use trimaran_syntax::ast::{Expr, ExprKind, Function, Item, ItemKind, Statement};

use crate::edit::Edit;
use crate::tree::{Tree, children};

pub fn deletions(tree: &Tree) -> Vec<Edit> {
    let mut edits = Vec::new();
    for expr in tree.expressions() {
        edits.extend(parts(tree, expr).into_iter().rev().map(Edit::delete));
    }
    edits.extend(method_deletions(tree));
    // Items have no spans, but each starts a line.
    let starts = tree
        .items()
        .iter()
        .map(|item| start_of_item(tree, anchor(item)));
    let starts: Vec<usize> = starts.chain([tree.text.len()]).collect();
    let items = starts.windows(2).rev().filter(|pair| pair[0] < pair[1]);
    edits.extend(items.map(|pair| Edit::delete(pair[0]..pair[1])));
    edits
}

/// The start of the line that holds `offset`, or of the attributes above that line.
fn start_of_item(tree: &Tree, offset: usize) -> usize {
    let line_start = |offset: usize| tree.text[..offset].rfind('\n').map_or(0, |at| at + 1);
    let mut start = line_start(offset);
    while start > 0
        && tree.text[line_start(start - 1)..]
            .trim_start()
            .starts_with("#[")
    {
        start = line_start(start - 1);
    }
    start
}

/// Deletes all methods of one name at once, since a trait and its impls must agree.
fn method_deletions(tree: &Tree) -> Vec<Edit> {
    let mut methods = tree.functions();
    methods.retain(|it| it.has_receiver());
    methods.sort_by_key(|it| &it.name.text);
    let range_of = |method: &Function| {
        let name = method.name.span.range();
        let end = match &method.body {
            Some(body) => body.span.end as usize,
            None => name.end + tree.text[name.end..].find(';')? + 1,
        };
        Some(tree.start_of("fn", name.start)..end)
    };
    let namesakes = methods.chunk_by(|a, b| a.name.text == b.name.text);
    namesakes
        .map(|group| Edit::all(group.iter().filter_map(|it| range_of(it)).map(Edit::delete)))
        .collect()
}

/// What an expression can do without.
fn parts(tree: &Tree, expr: &Expr) -> Vec<Range<usize>> {
    match &expr.kind {
        ExprKind::Block(statements, value) => {
            let statements = statements.iter().map(|it| tree.range_of(it));
            let mut parts: Vec<_> = statements.collect();
            parts.extend(value.iter().map(|value| value.span.range()));
            // Removing the second half of a long block in one edit saves many single steps.
            if parts.len() >= 8 {
                parts.push(parts[parts.len() / 2].start..parts[parts.len() - 1].end);
            }
            parts
        }
        ExprKind::Match(_, arms) => {
            let arms = arms.iter().map(|arm| (arm.pattern.span, arm.body.span));
            arms.map(|(from, to)| from.start as usize..tree.past(",", to.end as usize))
                .collect()
        }
        ExprKind::If(branch) => {
            let otherwise = branch.otherwise.iter();
            otherwise
                .map(|it| branch.then.span.end as usize..it.span.end as usize)
                .collect()
        }
        ExprKind::Interpolation(_) => {
            let hole = |value: &Expr| {
                let value = value.span.range();
                let end = value.end + tree.text[value.end..].find('}')? + 1;
                let start = tree.start_of("{", value.start);
                Some(if tree.text[..start].ends_with(' ') {
                    start - 1..end
                } else {
                    start..tree.past(" ", end)
                })
            };
            children(expr).into_iter().filter_map(hole).collect()
        }
        _ => Vec::new(),
    }
}

/// An offset in the item's first line.
fn anchor(item: &Item) -> usize {
    let span = match &item.kind {
        ItemKind::Use(import) => import.path[0].span,
        ItemKind::Function(function) | ItemKind::Extern(function) => function.name.span,
        ItemKind::Const(constant) => constant.name.span,
        ItemKind::Struct(definition) => definition.body.name.span,
        ItemKind::Enum(definition) => definition.name.span,
        ItemKind::Alias(alias) => alias.name.span,
        ItemKind::Trait(definition) => definition.name.span,
        ItemKind::Impl(block) => block.ty.span,
    };
    span.start as usize
}

pub fn simplifications(tree: &Tree) -> Vec<Edit> {
    let mut edits = Vec::new();
    for function in tree.functions() {
        let clauses = function.requires.iter().chain(&function.ensures);
        edits.extend(
            clauses.map(|clause| {
                Edit::delete(clause.span.start as usize - 1..clause.span.end as usize)
            }),
        );
        if let (Some(output), Some(body)) = (&function.output, &function.body)
            && let ExprKind::Block(_, Some(value)) = &body.kind
        {
            let output = output.span.range();
            edits.push(Edit::all([
                Edit::delete(tree.start_of(" ->", output.start)..output.end),
                Edit::replace(value.span.range(), &format!("{};", tree.text_of(value))),
            ]));
        }
    }
    for expr in tree.expressions() {
        if let ExprKind::Block(statements, value) = &expr.kind {
            edits.extend(value.iter().filter_map(|value| unwrapped(tree, value)));
            for statement in statements.iter().rev() {
                edits.extend(simpler_statements(tree, statement));
            }
        }
    }
    edits
}

fn simpler_statements(tree: &Tree, statement: &Statement) -> Vec<Edit> {
    let binding = match statement {
        Statement::Let(binding) => binding,
        Statement::Braced(expr) => return unwrapped(tree, expr).into_iter().collect(),
        Statement::Expr(_) => return Vec::new(),
    };
    let (start, pattern) = (tree.range_of(statement).start, binding.pattern.span.range());
    let heads = binding
        .value
        .iter()
        .map(|value| start..value.span.start as usize);
    let mut edits: Vec<_> = heads.map(Edit::delete).collect();
    if let Some(ty) = &binding.ty {
        edits.push(Edit::delete(pattern.end..ty.span.end as usize));
    }
    if let Some(name) = binding.pattern.as_name() {
        edits.push(Edit::replace(start..pattern.end, &format!("let {name}")));
    }
    edits
}

/// A block's statements, in place of the block.
fn unwrapped(tree: &Tree, block: &Expr) -> Option<Edit> {
    let inside = tree.text_of(block).strip_prefix('{')?.strip_suffix('}')?;
    Some(Edit::replace(block.span.range(), inside))
}
