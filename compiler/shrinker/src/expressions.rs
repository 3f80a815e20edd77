//! Edits of expressions and patterns.

use trimaran_syntax::ast::{Condition, Expr, ExprKind, LoopHeader, Pattern, PatternKind};

use crate::edit::Edit;
use crate::tree::{Tree, children};

/// Whichever has the right type passes the checker.
const CONSTANTS: [&str; 6] = ["0", "1", "false", "true", "\"\"", "0.0"];

/// Puts an expression in the place of the one around it.
pub fn hoists(tree: &Tree) -> Vec<Edit> {
    let mut edits = Vec::new();
    for expr in tree.expressions() {
        let inner = match &expr.kind {
            ExprKind::Block(..) => continue,
            // Parentheses are not replaced by what is inside them, since precedence could then
            // change the meaning.
            ExprKind::Parenthesized(_) => vec![],
            ExprKind::Call(_, arguments) => arguments.iter().collect(),
            _ => children(expr),
        };
        for part in inner {
            let part = match &part.kind {
                ExprKind::Closure(closure) => &closure.body,
                ExprKind::Block(none, Some(value)) if none.is_empty() => value,
                _ => part,
            };
            edits.push(Edit::replace(expr.span.range(), tree.text_of(part)));
        }
    }
    edits
}

pub fn simplifications(tree: &Tree) -> Vec<Edit> {
    let mut edits = Vec::new();
    for expr in tree.expressions() {
        let replace = |with: &str| Edit::replace(expr.span.range(), with);
        if may_be_scalar(expr) {
            edits.extend(CONSTANTS.map(replace));
        }
        match &expr.kind {
            ExprKind::Parenthesized(inner) => edits.push(replace(tree.text_of(inner))),
            ExprKind::Block(none, Some(value)) if none.is_empty() => {
                edits.push(replace(tree.text_of(value)));
            }
            ExprKind::Array(items) => {
                let items: Vec<_> = items.iter().map(|item| item.span.range()).collect();
                edits.extend((0..items.len()).map(|index| Edit::delete_item(&items, index)));
            }
            ExprKind::Repeat(item, _) => edits.push(replace(&format!("[{}]", tree.text_of(item)))),
            ExprKind::If(branch) => simpler_conditions(tree, &branch.conditions, &mut edits),
            ExprKind::Loop(repeated) if let LoopHeader::While(conditions) = &repeated.header => {
                simpler_conditions(tree, conditions, &mut edits);
            }
            ExprKind::Match(_, arms) => {
                for arm in arms {
                    let pattern_end = arm.pattern.span.end as usize;
                    let guard = arm.guard.iter().map(|it| pattern_end..it.span.end as usize);
                    edits.extend(guard.map(Edit::delete));
                    simpler_patterns(tree, &arm.pattern, &mut edits);
                }
            }
            _ => {}
        }
    }
    edits
}

fn simpler_conditions(tree: &Tree, conditions: &[Condition], edits: &mut Vec<Edit>) {
    let range_of = |condition: &Condition| {
        let value = condition.value.span.range();
        let pattern = condition.pattern.as_ref();
        pattern.map_or(value.start, |it| {
            tree.start_of("let", it.span.start as usize)
        })..value.end
    };
    let links: Vec<_> = conditions.iter().map(range_of).collect();
    if links.len() > 1 {
        edits.extend((0..links.len()).map(|index| Edit::delete_item(&links, index)));
    }
    for pattern in conditions.iter().flat_map(|it| &it.pattern) {
        simpler_patterns(tree, pattern, edits);
    }
}

fn may_be_scalar(expr: &Expr) -> bool {
    use ExprKind::*;
    !matches!(
        expr.kind,
        Block(..)
            | Loop(_)
            | Assign(..)
            | Array(_)
            | Repeat(..)
            | Struct(_)
            | Tuple(_)
            | Closure(_)
    )
}

fn simpler_patterns(tree: &Tree, pattern: &Pattern, edits: &mut Vec<Edit>) {
    let replace = |with: &str| Edit::replace(pattern.span.range(), with);
    edits.push(replace("_"));
    let inner: Vec<&Pattern> = match &pattern.kind {
        PatternKind::Name { inner, .. } => inner.as_deref().into_iter().collect(),
        PatternKind::Named { fields, .. } => fields.iter().map(|(_, field)| field).collect(),
        PatternKind::Tuple(parts)
        | PatternKind::Array(parts)
        | PatternKind::Positional(_, parts)
        | PatternKind::Or(parts) => parts.iter().collect(),
        _ => Vec::new(),
    };
    for part in inner {
        edits.push(replace(&tree.text[part.span.range()]));
        simpler_patterns(tree, part, edits);
    }
}
