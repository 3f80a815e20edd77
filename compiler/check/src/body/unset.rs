//! `let` without a value.
//!
//! In the typed tree every variable starts with a value, so these get one that is never read.
//! Where the type offers none, as a `T` or a function does not, the variable becomes a *cell*: an
//! array that is empty until it is assigned, and then holds the value as its one element.

use rustc_hash::FxHashMap;
use trimaran_syntax::{Span, ast};

use super::Checker;
use crate::build::Builder;
use crate::*;

/// A value with more parts than this goes into a cell, which also ends recursive types.
const MAX_FILLER_SIZE: usize = 64;

/// For each variable, what it starts with, and the type of its value if it is a cell.
type Starts = FxHashMap<LocalId, (Expr, Option<Type>)>;

impl Checker<'_> {
    /// Binds each variable to `()`, until its type is known.
    pub(super) fn declare_unset(
        &mut self,
        declaration: &ast::Let,
        statements: &mut Vec<Statement>,
    ) {
        let ty = match &declaration.ty {
            Some(written) => self.written_type(written),
            None => self.inference.fresh(declaration.pattern.span),
        };
        let first = self.builder().locals.len();
        self.binding(&declaration.pattern, &ty);
        let frame = &mut self.scopes.frame;
        for (index, local) in frame.builder.locals.iter_mut().enumerate().skip(first) {
            let id = LocalId(index as u32);
            let written = std::mem::replace(&mut local.mode, Mode::Mutable);
            frame.postponed.unset.insert(id, written);
            statements.push(Statement::Let(
                Pattern::Bind(id, None),
                Expr::unit(local.span),
            ));
        }
    }

    pub(super) fn fill_unset(
        &self,
        body: &mut Expr,
        unset: &FxHashMap<LocalId, Mode>,
        builder: &mut Builder,
    ) {
        if unset.is_empty() {
            return;
        }
        let starts = unset.keys().map(|&id| {
            let Local { ty, span, .. } = &mut builder.locals[id.0 as usize];
            if let Some(filler) = self.filler(ty, *span, &mut { MAX_FILLER_SIZE }) {
                return (id, (filler, None));
            }
            let held = std::mem::replace(ty, Type::array(ty.clone()));
            (
                id,
                (
                    Expr::new(ExprKind::Array(Vec::new()), ty.clone(), *span),
                    Some(held),
                ),
            )
        });
        rewrite(body, &starts.collect());
    }

    /// Any value of `ty` that has at most `room` parts.
    fn filler(&self, ty: &Type, span: Span, room: &mut usize) -> Option<Expr> {
        *room = room.checked_sub(1)?;
        let variant = match ty {
            Type::Int(_) => return Some(Expr::int(0, ty, span)),
            Type::Bool => return Some(Expr::bool(false, span)),
            Type::Char => return Some(Expr::char('\0', span)),
            Type::String => return Some(Expr::string("", span)),
            Type::Float => {
                let zero = ExprKind::Literal(Literal::Float(0.0));
                return Some(Expr::new(zero, Type::Float, span));
            }
            Type::Array(_) => {
                return Some(Expr::new(ExprKind::Array(Vec::new()), ty.clone(), span));
            }
            Type::Tuple(_) => 0,
            Type::Adt(id, _) => {
                let variants = (0..).zip(&self.catalog.adt(*id).variants);
                variants.min_by_key(|(_, it)| it.fields.len())?.0
            }
            _ => return None,
        };
        let types = self.catalog.field_types(ty, variant);
        let fields: Option<Vec<_>> = types.iter().map(|it| self.filler(it, span, room)).collect();
        Some(Expr::construct(variant, fields?, ty.clone(), span))
    }
}

/// Starts each variable, and makes each mention of a cell go to its element.
fn rewrite(expr: &mut Expr, starts: &Starts) {
    expr.for_each_child_mut(&mut |child| rewrite(child, starts));
    let span = expr.span;
    let held = |id: &LocalId| starts.get(id)?.1.clone();
    let zero = || Expr::int(0, &Type::I64, span);
    let read = |id: LocalId, ty: Type| {
        Expr::new(ExprKind::Local(id), Type::array(ty.clone()), span).index(zero(), ty, span)
    };
    match &mut expr.kind {
        ExprKind::Block(statements, _) => {
            for statement in statements {
                if let Statement::Let(Pattern::Bind(id, None), value) = statement
                    && let Some((start, _)) = starts.get(id)
                {
                    *value = start.clone();
                }
            }
        }
        ExprKind::Local(id) if let Some(ty) = held(id) => *expr = read(*id, ty),
        ExprKind::Assign(place, op, value) if let Some(ty) = held(&place.local) => {
            if place.steps.is_empty() && op.is_none() {
                let element = std::mem::replace(&mut **value, Expr::unit(span));
                **value = Expr::new(ExprKind::Array(vec![element]), Type::array(ty), span);
            } else {
                place.steps.insert(0, Step::Index(zero()));
            }
        }
        _ => {
            for place in expr
                .changed_places_mut()
                .filter(|it| held(&it.local).is_some())
            {
                place.steps.insert(0, Step::Index(zero()));
            }
        }
    }
}
