//! Patterns.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use trimaran_check::{Expr, ExprKind, LocalId, Pattern, Statement, Type};

use super::Preparer;
use crate::arithmetic::{Scalar, compare, exact};
use crate::machine::Machine;
use crate::value::{Value, ill_typed};

pub enum Matcher {
    Anything,
    Store(usize),
    Both(Box<[Matcher; 2]>),
    Equal(Value, Scalar),
    Within(RangeInclusive<i128>, Scalar),
    /// Of a variant, or of an array (tag 0) of just this length.
    Parts(u32, Vec<Matcher>),
    /// Of an array with these first and last elements.
    Ends(Vec<Matcher>, Vec<Matcher>),
    Any(Vec<Matcher>),
}

impl Matcher {
    pub fn matches(&self, value: &Value, machine: &mut Machine) -> bool {
        let mut all = |matchers: &[Matcher], values: &[Value]| {
            matchers
                .iter()
                .zip(values)
                .all(|(matcher, value)| matcher.matches(value, machine))
        };
        match self {
            Matcher::Anything => true,
            Matcher::Store(slot) => {
                *machine.local(*slot) = value.clone();
                true
            }
            Matcher::Both(both) => both.iter().all(|it| it.matches(value, machine)),
            Matcher::Equal(other, ty) => compare(*ty, value, other) == Some(Ordering::Equal),
            Matcher::Within(range, ty) => range.contains(&exact(value, *ty)),
            Matcher::Parts(tag, parts) => {
                value.tag() == *tag
                    && value.as_parts().len() == parts.len()
                    && all(parts, value.as_parts())
            }
            Matcher::Ends(first, last) => {
                let elements = value.as_parts();
                elements.len() >= first.len() + last.len()
                    && all(first, elements)
                    && all(last, &elements[elements.len() - last.len()..])
            }
            Matcher::Any(choices) => choices.iter().any(|it| it.matches(value, machine)),
        }
    }

    /// For a pattern that always matches.
    #[inline]
    pub fn bind(&self, value: Value, machine: &mut Machine) {
        match self {
            Matcher::Store(slot) => *machine.local(*slot) = value,
            _ if self.matches(&value, machine) => {}
            _ => ill_typed(),
        }
    }
}

impl Preparer<'_> {
    pub(super) fn pattern(&mut self, pattern: &Pattern, ty: &Type) -> Matcher {
        let matcher = self.matcher(pattern, &ty.substitute(self.arguments));
        for_each_binding(pattern, &mut |local| self.liveness.overwrite(local));
        matcher
    }

    fn matcher(&self, pattern: &Pattern, ty: &Type) -> Matcher {
        let each =
            |patterns: &[Pattern], ty| patterns.iter().map(|it| self.matcher(it, ty)).collect();
        match pattern {
            Pattern::Wildcard => Matcher::Anything,
            Pattern::Bind(local, None) => Matcher::Store(self.slot(*local)),
            Pattern::Bind(local, Some(inner)) => Matcher::Both(Box::new([
                self.matcher(inner, ty),
                Matcher::Store(self.slot(*local)),
            ])),
            Pattern::Literal(literal) => Matcher::Equal(literal.into(), ty.into()),
            Pattern::Range(low, high) => Matcher::Within(*low..=*high, ty.into()),
            Pattern::Construct { variant, fields } => {
                let fields = fields.iter().zip(self.program.field_types(ty, *variant));
                Matcher::Parts(
                    *variant,
                    fields.map(|(field, ty)| self.matcher(field, &ty)).collect(),
                )
            }
            Pattern::Array { first, last } => {
                let element = ty.parts().next().unwrap_or(ty);
                match last {
                    None => Matcher::Parts(0, each(first, element)),
                    Some(last) => Matcher::Ends(each(first, element), each(last, element)),
                }
            }
            Pattern::Or(choices) => Matcher::Any(each(choices, ty)),
        }
    }
}

/// The variables that the patterns directly in a block or a `match` bind.
pub fn bound_by(expr: &Expr) -> Vec<LocalId> {
    let mut bound = Vec::new();
    let mut add = |pattern| for_each_binding(pattern, &mut |local| bound.push(local));
    match &expr.kind {
        ExprKind::Match(_, arms) => arms.iter().for_each(|arm| add(&arm.pattern)),
        ExprKind::Block(statements, _) => {
            for statement in statements {
                if let Statement::Let(pattern, _) = statement {
                    add(pattern);
                }
            }
        }
        _ => {}
    }
    bound
}

fn for_each_binding(pattern: &Pattern, visit: &mut dyn FnMut(LocalId)) {
    let (first, last): (&[Pattern], &[Pattern]) = match pattern {
        Pattern::Wildcard | Pattern::Literal(_) | Pattern::Range(..) => return,
        Pattern::Bind(local, inner) => {
            visit(*local);
            (inner.as_deref().map_or(&[], std::slice::from_ref), &[])
        }
        Pattern::Construct { fields, .. } => (fields, &[]),
        Pattern::Array { first, last } => (first, last.as_deref().unwrap_or_default()),
        Pattern::Or(choices) => (&choices[..1], &[]),
    };
    first
        .iter()
        .chain(last)
        .for_each(|inner| for_each_binding(inner, visit));
}
