//! What a store overwrites, and how other code looks at that.

use crate::catalog::Catalog;
use crate::*;

/// A part of a variable, or the value of one key in a map.
pub struct Target {
    /// The part, or the map.
    place: Place,
    key: Option<Expr>,
    /// The variables that its indices and its key are computed from.
    inputs: Vec<LocalId>,
}

/// How an expression looks at a target.
#[derive(Clone, Copy, PartialEq)]
pub enum Looks {
    Never,
    /// It reads exactly the target, at most once.
    Once,
    /// It may look in another way, move the target, or jump away before the store.
    Otherwise,
}

impl Target {
    /// A quick test, which is true wherever [`of_store`](Self::of_store) gives something.
    pub fn may_be_stored_by(catalog: &Catalog, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Assign(place, None, _) => !place.steps.is_empty(),
            ExprKind::Call(Callee::Function(callee), _) => is_of_map(catalog, callee, "insert"),
            _ => false,
        }
    }

    /// What `expr` overwrites, and the value that it stores there. An `insert` counts only if its
    /// result, which is the old value, `is_dropped`.
    pub fn of_store<'e>(
        catalog: &Catalog,
        expr: &'e mut Expr,
        is_dropped: bool,
    ) -> Option<(Target, &'e mut Expr)> {
        let (place, key, value) = match &mut expr.kind {
            // The later phases see by themselves when a whole variable dies.
            ExprKind::Assign(place, None, value) if !place.steps.is_empty() => {
                (&*place, None, &mut **value)
            }
            ExprKind::Call(Callee::Function(callee), arguments)
                if is_dropped && is_of_map(catalog, callee, "insert") =>
            {
                let [
                    Argument::Inout(map),
                    Argument::Value(key),
                    Argument::Value(value),
                ] = &mut arguments[..]
                else {
                    return None;
                };
                (&*map, Some(&*key), value)
            }
            _ => return None,
        };
        let indices = place.steps.iter().filter_map(|step| match step {
            Step::Index(index) => Some(index),
            _ => None,
        });
        // A formula is the same as itself, and any other expression is not.
        if value.ty.is_scalar() || !indices.clone().chain(key).all(|it| is_same(it, it)) {
            return None;
        }
        let mut inputs = Vec::new();
        for formula in indices.chain(key) {
            formula.for_each(&mut |part| {
                if let ExprKind::Local(id) = part.kind {
                    inputs.push(id);
                }
            });
        }
        let (place, key) = (place.clone(), key.cloned());
        (!inputs.contains(&place.local)).then_some((Target { place, key, inputs }, value))
    }

    /// Is `expr` a read of exactly this?
    pub fn is_read_by(&self, catalog: &Catalog, expr: &Expr) -> bool {
        let Some(key) = &self.key else {
            return reads(expr, self.place.local, &self.place.steps);
        };
        let (call, method) = match &expr.kind {
            ExprKind::Block(statements, _) if let [Statement::Let(_, slot)] = &statements[..] => {
                (slot, "slot")
            }
            _ => (expr, "get"),
        };
        matches!(&call.kind, ExprKind::Call(Callee::Function(callee), arguments)
            if is_of_map(catalog, callee, method)
                && matches!(&arguments[..], [Argument::Value(map), Argument::Value(sought)]
                    if reads(map, self.place.local, &self.place.steps) && is_same(sought, key)))
            && (method == "get" || is_value_in_slot(expr))
    }

    pub fn looks(
        &self,
        catalog: &Catalog,
        locals: &[Local],
        expr: &Expr,
        budget: &mut usize,
    ) -> Looks {
        let mut search = Search {
            catalog,
            target: self,
            may_return: locals[self.place.local.0 as usize].mode != Mode::Inout,
            budget,
            loops: Vec::new(),
            looks: Looks::Never,
        };
        search.expr(expr, true);
        search.looks
    }

    fn overlaps(&self, other: &Place) -> bool {
        self.place.local == other.local && steps_may_overlap(&self.place.steps, &other.steps)
    }
}

struct Search<'a> {
    catalog: &'a Catalog<'a>,
    target: &'a Target,
    /// Whether the target dies with its function.
    may_return: bool,
    budget: &'a mut usize,
    /// Those around this point, inside the expression that is searched.
    loops: Vec<Label>,
    looks: Looks,
}

impl Search<'_> {
    /// `may_release` is false where a release could not stand: in a loop or a capture.
    fn expr(&mut self, expr: &Expr, may_release: bool) {
        let target = self.target;
        let moves = |place: &Place| target.overlaps(place) || target.inputs.contains(&place.local);
        let jumps = match &expr.kind {
            ExprKind::Break(label, _) | ExprKind::Continue(label) => !self.loops.contains(label),
            ExprKind::Return(_) => !self.may_return,
            _ => false,
        };
        *self.budget = self.budget.saturating_sub(1);
        if *self.budget == 0
            || self.looks == Looks::Otherwise
            || jumps
            || expr.changed_places().any(moves)
        {
            self.looks = Looks::Otherwise;
        } else if target.is_read_by(self.catalog, expr) {
            let is_only = may_release && self.looks == Looks::Never;
            self.looks = if is_only {
                Looks::Once
            } else {
                Looks::Otherwise
            };
        } else if let Some(place) = expr
            .as_place()
            .filter(|it| it.local == target.place.local && !self.has_read_inside(expr))
        {
            if target.overlaps(&place) {
                self.looks = Looks::Otherwise;
            }
            for step in &place.steps {
                if let Step::Index(index) = step {
                    self.expr(index, false);
                }
            }
        } else if let ExprKind::Loop(label, body) = &expr.kind {
            self.loops.push(*label);
            self.expr(body, false);
            self.loops.pop();
        } else {
            let may_release = may_release && !matches!(expr.kind, ExprKind::Closure(..));
            expr.for_each_child(&mut |child| self.expr(child, may_release));
        }
    }

    /// Is `expr` a part of what a read of the target gives?
    fn has_read_inside(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Field(whole, _)
            | ExprKind::Payload(whole, ..)
            | ExprKind::Index(whole, _) => {
                self.target.is_read_by(self.catalog, whole) || self.has_read_inside(whole)
            }
            _ => false,
        }
    }
}

fn is_of_map(catalog: &Catalog, callee: &Instance, name: &str) -> bool {
    let Some(syntax) = catalog.names.functions.get(callee.function.0 as usize) else {
        return false;
    };
    let owner = catalog.function(callee.function).self_type.as_ref();
    syntax.name.is(name)
        && catalog.names.is_library(syntax.module)
        && owner.is_some_and(|it| catalog.as_map(it).is_some())
}

/// Is this block, which starts by finding a slot, the `map[key]` of the source?
fn is_value_in_slot(block: &Expr) -> bool {
    matches!(&block.kind, ExprKind::Block(_, value) if matches!(value.kind, ExprKind::Index(..)))
}

/// Does `expr` read the place that these `steps` lead to from `local`?
fn reads(expr: &Expr, local: LocalId, steps: &[Step]) -> bool {
    let Some((last, earlier)) = steps.split_last() else {
        return matches!(expr.kind, ExprKind::Local(id) if id == local);
    };
    match (&expr.kind, last) {
        (ExprKind::Field(whole, a), Step::Field(b)) => a == b && reads(whole, local, earlier),
        (ExprKind::Payload(whole, a, i), Step::Payload(b, j)) => {
            (a, i) == (b, j) && reads(whole, local, earlier)
        }
        (ExprKind::Index(whole, a), Step::Index(b)) => {
            is_same(a, b) && reads(whole, local, earlier)
        }
        _ => false,
    }
}

/// Are these one formula, which gives one value for as long as its variables are unchanged?
fn is_same(a: &Expr, b: &Expr) -> bool {
    use ExprKind::*;
    a.ty == b.ty
        && match (&a.kind, &b.kind) {
            // `0.0` and `-0.0` are equal, but a key's own `Eq` may tell them apart.
            (Literal(x), Literal(y)) => x == y && a.ty != Type::Float,
            (Local(a), Local(b)) => a == b,
            (Const(a), Const(b)) => a == b,
            (Field(a, i), Field(b, j)) => i == j && is_same(a, b),
            (Cast(a), Cast(b)) => is_same(a, b),
            (Index(a, i), Index(b, j)) => is_same(a, b) && is_same(i, j),
            (Binary(x, a, i), Binary(y, b, j)) => x == y && is_same(a, b) && is_same(i, j),
            (
                Construct {
                    variant: x,
                    fields: a,
                },
                Construct {
                    variant: y,
                    fields: b,
                },
            ) => x == y && a.iter().zip(b).all(|(a, b)| is_same(a, b)),
            _ => false,
        }
}
