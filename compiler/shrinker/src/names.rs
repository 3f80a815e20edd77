//! Edits that change a name's definition and its uses together.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use trimaran_syntax::ast::{Expr, ExprKind, Name, Param, Statement};

use crate::edit::Edit;
use crate::tree::Tree;

/// Takes a parameter from a function, and the argument from each call.
pub fn unused_parameters(tree: &Tree) -> Vec<Edit> {
    let expressions = tree.expressions();
    let mut edits = Vec::new();
    for function in tree.functions() {
        let range_of = |parameter: &Param| {
            let name = parameter.pattern.span.range();
            let start = if parameter.inout {
                tree.start_of("inout", name.start)
            } else {
                name.start
            };
            start
                ..parameter
                    .ty
                    .as_ref()
                    .map_or(name.end, |ty| ty.span.end as usize)
        };
        let parameters: Vec<_> = function.params.iter().map(range_of).collect();
        let receivers = usize::from(function.has_receiver());
        for index in 0..parameters.len() - receivers {
            let calls = expressions.iter();
            let calls = calls.filter_map(|expr| arguments_to(&function.name, expr));
            let calls = calls.filter(|arguments| index < arguments.len());
            let in_calls = calls.map(|arguments| {
                let ranges: Vec<_> = arguments.iter().map(|it| it.span.range()).collect();
                Edit::delete_item(&ranges, index)
            });
            let in_header = Edit::delete_item(&parameters, index + receivers);
            edits.push(Edit::all(in_calls.chain([in_header])));
        }
    }
    edits
}

/// Puts a variable's value in the place of its uses.
pub fn inlined_variables(tree: &Tree) -> Vec<Edit> {
    let expressions = tree.expressions();
    let mut edits = Vec::new();
    for expr in &expressions {
        let ExprKind::Block(statements, _) = &expr.kind else {
            continue;
        };
        for statement in statements.iter().rev() {
            if let Statement::Let(binding) = statement
                && let Some(name) = binding.pattern.as_name()
                && let Some(value) = &binding.value
            {
                let value = tree.text_of(value);
                let uses = expressions.iter().filter(|expr| is_named(name, expr));
                let uses = uses.map(|expr| Edit::replace(expr.span.range(), value));
                edits.push(Edit::all(
                    uses.chain([Edit::delete(tree.range_of(statement))]),
                ));
            }
        }
    }
    edits
}

/// Numbers names such as `v17` and `f3` from 1, in the order of their first mention.
pub fn renumbered(text: &str) -> String {
    static NUMBERED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b([A-Za-z])[0-9]+\b").expect("the pattern is valid"));
    let mut seen: HashMap<String, Vec<String>> = HashMap::new();
    let rename = |found: &Captures| {
        let (name, [letter]) = found.extract();
        if matches!(letter, "i" | "u") || name == "f64" {
            return name.to_owned();
        }
        let earlier = seen.entry(letter.to_owned()).or_default();
        let index = earlier.iter().position(|other| other == name);
        let index = index.unwrap_or_else(|| {
            earlier.push(name.to_owned());
            earlier.len() - 1
        });
        format!("{letter}{}", index + 1)
    };
    NUMBERED.replace_all(text, rename).into_owned()
}

fn arguments_to<'a>(function: &Name, expr: &'a Expr) -> Option<&'a [Expr]> {
    match &expr.kind {
        ExprKind::Call(callee, arguments) if is_named(function, callee) => Some(arguments),
        ExprKind::Method(call) if call.method.name.is(&function.text) => Some(&call.arguments),
        _ => None,
    }
}

fn is_named(name: &Name, expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Path(path) if path.as_name().is_some_and(|it| it.is(&name.text)))
}
