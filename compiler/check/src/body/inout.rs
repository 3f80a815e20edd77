//! `inout` arguments, of which no two in a call may overlap.

use trimaran_syntax::{Diagnostic, Span};

use super::Checker;
use super::call::Operand;
use super::lending::{Loan, Loans};
use super::place::Access;
use crate::limits::MAX_INOUT_ARGUMENTS;
use crate::lint::{Origin, Temporary};
use crate::*;

const OVERLAP: &str = "overlapping `inout` arguments";

impl Checker<'_> {
    /// The receiver of a method that changes it. A value that is no place gets a temporary.
    pub(super) fn receiver_access(
        &mut self,
        receiver: Expr,
        call: Span,
        statements: &mut Vec<Statement>,
    ) -> Operand {
        let span = receiver.span;
        let mut root = &receiver;
        while let ExprKind::Field(base, _) | ExprKind::Index(base, _) = &root.kind {
            root = base;
        }
        if matches!(root.kind, ExprKind::Local(_) | ExprKind::Const(_)) || self.is_found_part(root)
        {
            return self
                .access(receiver)
                .map_or(Operand::Value(Expr::error(span)), Operand::Inout);
        }
        let origin = self.origin(&receiver);
        self.notes
            .temporaries
            .insert(call, Temporary { span, origin });
        Operand::Inout(Access::of(
            &self.builder().keep_mutable(receiver, statements),
        ))
    }

    fn origin(&self, mut value: &Expr) -> Origin {
        let locals = &self.scopes.frame.builder.locals;
        loop {
            value = match &value.kind {
                ExprKind::Local(id) => {
                    let is_mutable = locals[id.0 as usize].mode != Mode::Immutable;
                    return Origin::Copied { is_mutable };
                }
                ExprKind::Const(_) => return Origin::Copied { is_mutable: false },
                ExprKind::Field(base, _) | ExprKind::Index(base, _) => base,
                _ => match self.catalog.taken_from(value, locals) {
                    Some(whole) => whole,
                    None => return Origin::Computed,
                },
            };
        }
    }

    /// The arguments of a call, after `statements`, and what it lends to closures.
    pub(super) fn arguments(
        &mut self,
        callee: &mut Callee,
        mut operands: Vec<Operand>,
        statements: &mut Vec<Statement>,
        span: Span,
    ) -> (Vec<Argument>, Vec<Loan>) {
        let places = || {
            operands
                .iter()
                .enumerate()
                .filter_map(|(position, operand)| match operand {
                    Operand::Inout(access) => Some((position, access)),
                    Operand::Value(_) => None,
                })
        };
        if places().count() > MAX_INOUT_ARGUMENTS {
            let message =
                format!("this call has more than {MAX_INOUT_ARGUMENTS} `inout` arguments");
            self.catalog.errors.at(span, message);
            return (Vec::new(), Vec::new());
        }
        let mut doubtful = Vec::new();
        for (second, b) in places() {
            for (first, a) in places().take_while(|(first, _)| *first < second) {
                match a.may_overlap(b) {
                    Some(true) => doubtful.push((first, second)),
                    Some(false) => {
                        let error = Diagnostic::new(b.span, OVERLAP).label("this may be changed");
                        self.report(error.related(a.span, "and so may this, in the same call"));
                        break;
                    }
                    None => {}
                }
            }
        }
        let is_changing =
            |it: &Operand| matches!(it, Operand::Value(it) if self.is_changing_closure(it));
        let lends = operands.iter().any(is_changing)
            || matches!(callee, Callee::Value(closure) if self.is_changing_closure(closure));
        let mut loans = Loans::default();
        if lends || !doubtful.is_empty() || places().any(|(_, access)| access.needs_statements()) {
            if let Callee::Value(closure) = callee {
                self.hoist_or_lend(closure, operands.len(), &mut loans, statements);
            }
            for (position, operand) in operands.iter_mut().enumerate() {
                match operand {
                    Operand::Value(value) => {
                        self.hoist_or_lend(value, position, &mut loans, statements)
                    }
                    Operand::Inout(access) => self.hoist(access, statements),
                }
            }
        }

        let arguments = operands.into_iter().map(|operand| match operand {
            Operand::Value(value) => Argument::Value(value),
            Operand::Inout(access) => Argument::Inout(self.place(access, statements).0),
        });
        let arguments: Vec<_> = arguments.collect();
        for (first, second) in doubtful {
            if let (Argument::Inout(a), Argument::Inout(b)) =
                (&arguments[first], &arguments[second])
            {
                let failure = Expr::panic(Expr::string(OVERLAP, span), span);
                statements.push(Statement::Expr(differ(a, b, span).or_else(failure)));
            }
        }
        if lends {
            for (position, argument) in arguments.iter().enumerate() {
                if let Argument::Inout(place) = argument {
                    loans.others.push((position, place.clone()));
                }
            }
            self.forbid_overlapping_loans(&loans);
        }
        (arguments, loans.lent)
    }
}

/// Is some index of the one place unlike that of the other?
fn differ(a: &Place, b: &Place, span: Span) -> Expr {
    let pairs = a.steps.iter().zip(&b.steps).rev();
    pairs.fold(Expr::bool(false, span), |rest, pair| match pair {
        (Step::Index(i), Step::Index(j)) => {
            let unlike = i.clone().compare(BinaryOp::Ne, j.clone());
            unlike.choose(Expr::bool(true, span), rest, Type::Bool)
        }
        _ => rest,
    })
}
