//! Visits the expressions directly inside an expression, in the order in which they stand.

use super::{Argument, Callee, Expr, ExprKind, FunctionId, Pattern, Place, Statement, Step};

/// Writes the walk once for both kinds of reference.
macro_rules! walker {
    ($visibility:vis fn $name:ident($($mutable:tt)?)) => {
        /// Calls `visit` with each expression that is directly inside this one.
        $visibility fn $name(&$($mutable)? self, visit: &mut impl FnMut(&$($mutable)? Expr)) {
            use ExprKind::*;
            match &$($mutable)? self.kind {
                Literal(_) | Local(_) | Const(_) | Bytes(_) | Continue(_) => {}
                Construct { fields: parts, .. } | Array(parts) | Closure(_, parts) => {
                    for part in parts {
                        visit(part);
                    }
                }
                Field(it, _) | Payload(it, ..) | Unary(_, it) | Cast(it) => visit(it),
                Loop(_, it) | Break(_, it) | Return(it) => visit(it),
                Index(a, b) | Binary(_, a, b) => [a, b].into_iter().for_each(|it| visit(it)),
                If(a, b, c) => [a, b, c].into_iter().for_each(|it| visit(it)),
                Call(callee, arguments) => {
                    if let Callee::Value(closure) = callee {
                        visit(closure);
                    }
                    for argument in arguments {
                        match argument {
                            Argument::Value(value) => visit(value),
                            Argument::Inout(place) => indices!(&$($mutable)? place.steps, visit),
                        }
                    }
                }
                Assign(place, _, value) | Lend(place, _, value) => {
                    indices!(&$($mutable)? place.steps, visit);
                    visit(value);
                }
                Release(place) => indices!(&$($mutable)? place.steps, visit),
                Block(statements, value) => {
                    for Statement::Let(_, it) | Statement::Expr(it) in statements {
                        visit(it);
                    }
                    visit(value);
                }
                Match(subject, arms) => {
                    visit(subject);
                    for arm in arms {
                        if let Some(guard) = &$($mutable)? arm.guard {
                            visit(guard);
                        }
                        visit(&$($mutable)? arm.body);
                    }
                }
            }
        }
    };
}

macro_rules! indices {
    ($steps:expr, $visit:ident) => {
        for step in $steps {
            if let Step::Index(index) = step {
                $visit(index);
            }
        }
    };
}

impl Expr {
    walker!(pub fn for_each_child());
    walker!(pub(crate) fn for_each_child_mut(mut));

    /// Whether `test` is true of this expression, or of one inside it.
    pub fn holds(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        let mut found = test(self);
        self.for_each_child(&mut |child| found = found || child.holds(test));
        found
    }

    /// Visits this expression and all that are inside it.
    pub(crate) fn for_each(&self, visit: &mut impl FnMut(&Expr)) {
        visit(self);
        self.for_each_child(&mut |child| child.for_each(visit));
    }

    /// The function, closure or constant that this expression itself names.
    pub(crate) fn named_function(&self) -> Option<FunctionId> {
        match &self.kind {
            ExprKind::Const(instance)
            | ExprKind::Closure(instance, _)
            | ExprKind::Call(Callee::Function(instance), _) => Some(instance.function),
            _ => None,
        }
    }

    /// The places that this expression itself assigns, lends, releases or passes as `inout`.
    pub fn changed_places(&self) -> impl Iterator<Item = &Place> {
        let (assigned, arguments) = match &self.kind {
            ExprKind::Assign(place, ..) | ExprKind::Lend(place, ..) | ExprKind::Release(place) => {
                (Some(place), &[][..])
            }
            ExprKind::Call(_, arguments) => (None, &arguments[..]),
            _ => (None, &[][..]),
        };
        let passed = arguments.iter().filter_map(|argument| match argument {
            Argument::Inout(place) => Some(place),
            Argument::Value(_) => None,
        });
        assigned.into_iter().chain(passed)
    }

    pub(crate) fn changed_places_mut(&mut self) -> impl Iterator<Item = &mut Place> {
        let (assigned, arguments) = match &mut self.kind {
            ExprKind::Assign(place, ..) | ExprKind::Lend(place, ..) | ExprKind::Release(place) => {
                (Some(place), &mut [][..])
            }
            ExprKind::Call(_, arguments) => (None, &mut arguments[..]),
            _ => (None, &mut [][..]),
        };
        let passed = arguments.iter_mut().filter_map(|argument| match argument {
            Argument::Inout(place) => Some(place),
            Argument::Value(_) => None,
        });
        assigned.into_iter().chain(passed)
    }

    /// The place that this reads, if it is a variable or a part of one.
    pub(crate) fn as_place(&self) -> Option<Place> {
        let (whole, step) = match &self.kind {
            ExprKind::Local(local) => {
                return Some(Place {
                    local: *local,
                    steps: Vec::new(),
                    span: self.span,
                });
            }
            ExprKind::Field(whole, field) => (whole.as_place()?, Step::Field(*field)),
            ExprKind::Payload(whole, variant, field) => {
                (whole.as_place()?, Step::Payload(*variant, *field))
            }
            ExprKind::Index(whole, index) => (whole.as_place()?, Step::Index((**index).clone())),
            _ => return None,
        };
        let mut place = Place {
            span: self.span,
            ..whole
        };
        place.steps.push(step);
        Some(place)
    }
}

/// Whether two ways from one variable may lead to the same part, or one into the other.
pub(crate) fn steps_may_overlap(a: &[Step], b: &[Step]) -> bool {
    !a.iter().zip(b).any(|steps| match steps {
        (Step::Field(a), Step::Field(b)) | (Step::Payload(_, a), Step::Payload(_, b)) => a != b,
        _ => false,
    })
}

impl Pattern {
    /// The patterns directly inside this one.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Pattern> {
        let (first, last): (&[Pattern], &[Pattern]) = match self {
            Pattern::Bind(_, Some(inner)) => (std::slice::from_ref(inner), &[]),
            Pattern::Construct { fields: parts, .. } | Pattern::Or(parts) => (parts, &[]),
            Pattern::Array { first, last } => (first, last.as_deref().unwrap_or_default()),
            _ => (&[], &[]),
        };
        first.iter().chain(last)
    }

    /// How many patterns this one is made of.
    pub(crate) fn size(&self) -> usize {
        1 + self.parts().map(Pattern::size).sum::<usize>()
    }
}
