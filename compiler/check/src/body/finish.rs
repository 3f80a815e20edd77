//! The end of inference: checks what waited for the types, and writes them into the tree.

use trimaran_syntax::{Diagnostic, Span};

use super::{Checker, Coverage, Demand, guard, named_range, release};
use crate::build::Builder;
use crate::exhaustive::ArmHead;
use crate::*;

impl Checker<'_> {
    pub(super) fn finish(
        mut self,
        mut function: Function,
        is_entry: bool,
    ) -> (Function, Vec<Function>) {
        self.refuse_unused_lookups();
        self.infer_from_impls();
        if let Some(span) = self.inference.apply_defaults()
            && !self.has_failed()
        {
            let help = "state it, as in `let items: [i64] = [];` or `name::<i64>()`";
            self.report(Diagnostic::new(span, "cannot infer a type here").help(help));
        }
        self.note_inferred_types();
        let is_well_typed = !self.has_failed();
        for (ty, span, demand) in std::mem::take(&mut self.deferred) {
            let ty = self.resolve(&ty, span);
            match demand {
                Demand::Trait(bound) => {
                    let bound = bound.map_types(|it| self.resolve(it, span));
                    self.catalog
                        .require(&ty, bound, &self.declaration.generics, span);
                }
                Demand::Converts(to) => self.require_conversion(&ty, &to, span),
                Demand::Holds(value) => self.require_holds(&ty, value, span),
                Demand::Precision => self.require_precision(&ty, span),
                Demand::Covered(patterns, coverage) if is_well_typed => {
                    self.require_covered(&ty, &patterns, coverage, span);
                }
                Demand::Reached(arms, spans) if self.catalog.errors.is_empty() => {
                    self.warn_of_unreachable(&ty, &arms, &spans);
                }
                Demand::Covered(..) | Demand::Reached(..) => {}
            }
        }
        if self.is_users() && !self.has_failed() {
            self.warn_of_unused_variables();
        }
        let mut closures = std::mem::take(&mut self.closures);
        let functions = closures.iter_mut().map(|closure| (closure, false));
        let functions = functions.chain([(&mut function, is_entry)]);
        for ((function, is_entry), postponed) in functions.zip(std::mem::take(&mut self.postponed))
        {
            self.fill_in(&mut function.output, function.span);
            for local in &mut function.locals {
                self.fill_in(&mut local.ty, local.span);
            }
            let mut builder = Builder::default();
            builder.locals = std::mem::take(&mut function.locals);
            self.settle(&mut function.body, &mut builder);
            if is_well_typed {
                self.require_assigned(&function.body, &postponed.unset, &builder.locals);
            }
            if !self.has_failed() {
                self.bind_rests(&mut function.body, &postponed.rests, &builder.locals);
                self.fill_unset(&mut function.body, &postponed.unset, &mut builder);
                named_range::drop_unread(
                    &mut function.body,
                    &postponed.ranges,
                    &mut builder.locals,
                );
                if self.is_users() {
                    self.join_on_return(function, is_entry, &mut builder);
                    release::release_early(self.catalog, &mut function.body, &mut builder);
                }
            }
            function.locals = builder.locals;
        }
        (function, closures)
    }

    fn require_holds(&self, ty: &Type, value: i128, span: Span) {
        let (low, high) = match ty {
            Type::Int(int) => (int.min(), int.max()),
            Type::Param(_) => (0, IntType::I8.max()),
            _ => return,
        };
        if !(low..=high).contains(&value) {
            let ty = self.spell(ty);
            let error = Diagnostic::new(span, format!("{value} does not fit in `{ty}`"));
            self.report(error.help(format!("`{ty}` holds {low} to {high}")));
        }
    }

    fn require_covered(&self, ty: &Type, patterns: &[Pattern], coverage: Coverage, span: Span) {
        if ty.mentions(&|it| *it == Type::ERROR) {
            return;
        }
        self.report(
            match (exhaustive::missing(self.catalog, ty, patterns), coverage) {
                (Ok(None), _) => return,
                (Ok(Some(missing)), Coverage::Match) => {
                    Diagnostic::new(span, "this `match` is not exhaustive")
                        .label(format!("`{missing}` is not covered"))
                        .help(format!("add an arm: `{missing} => …`"))
                }
                (Ok(Some(missing)), Coverage::Binding) => {
                    Diagnostic::new(span, "this pattern may not match")
                        .label(format!("`{missing}` is not covered"))
                        .help("use `if let`, `let … else` or `match`")
                }
                (Err(exhaustive::TooComplex), _) => {
                    Diagnostic::new(span, "these patterns are too complex to check")
                        .help("split them into several matches, or end with a `_` arm")
                }
            },
        );
    }

    fn warn_of_unreachable(&self, ty: &Type, arms: &[ArmHead], spans: &[Span]) {
        let catch_all = arms.iter().position(ArmHead::takes_all);
        for arm in exhaustive::unreachable_arms(self.catalog, ty, arms) {
            let warning = Diagnostic::warning(spans[arm], "this arm is never reached");
            self.report(match catch_all {
                Some(earlier) if earlier < arm => {
                    warning.related(spans[earlier], "this matches every value")
                }
                _ => warning.label("the arms before it take all of its values"),
            });
        }
    }

    fn fill_in(&self, ty: &mut Type, span: Span) {
        if matches!(ty, Type::Unknown(_)) || ty.parts().next().is_some() {
            *ty = self.resolve(ty, span);
        }
    }

    fn settle(&mut self, expr: &mut Expr, builder: &mut Builder) {
        let span = expr.span;
        expr.for_each_child_mut(&mut |child| self.settle(child, builder));
        self.fill_in(&mut expr.ty, span);
        if let Some(instance) = expr.instance().filter(|it| !it.arguments.is_empty()) {
            instance.arguments = instance
                .arguments
                .iter()
                .map(|it| self.resolve(it, span))
                .collect();
        }
        match &mut expr.kind {
            ExprKind::Call(Callee::Intrinsic(_, Some(ty)), _) => self.fill_in(ty, span),
            ExprKind::Index(base, key) if self.catalog.as_map(&base.ty).is_some() => {
                let [map, key] =
                    [base, key].map(|it| std::mem::replace(&mut **it, Expr::unit(span)));
                *expr = self.read_map(map, key, expr.ty.clone(), span, builder);
            }
            ExprKind::Assign(place, Some(op @ (BinaryOp::Shl | BinaryOp::Shr)), _)
                if let ty = self.place_type(place, builder)
                    && !self.is_primitive(*op, &ty) =>
            {
                self.inapplicable(op.symbol(), &ty, span);
            }
            ExprKind::Match(subject, arms) if arms.iter().any(|arm| arm.guard.is_some()) => {
                match guard::separate_alternatives(
                    std::mem::take(arms),
                    &mut self.copy_budget,
                    |arm| arm.guard.is_some(),
                ) {
                    Some(separated) => *arms = separated,
                    None => {
                        let message = "the guarded arms here have too many alternatives";
                        let help = "move the guard into the arm, or the arm's body into a function";
                        self.report(Diagnostic::new(subject.span, message).help(help));
                    }
                }
            }
            _ => self.settle_operator(expr),
        }
    }

    fn place_type(&self, place: &Place, builder: &Builder) -> Type {
        let root = builder.locals[place.local.0 as usize].ty.clone();
        place.steps.iter().fold(root, |ty, step| match step {
            Step::Field(field) => self.field_type(&ty, 0, *field),
            Step::Payload(variant, field) => self.field_type(&ty, *variant, *field),
            Step::Index(_) => ty.parts().next().cloned().unwrap_or(Type::ERROR),
        })
    }

    /// The type of one field of `ty`, whose outermost part is known.
    pub(super) fn field_type(&self, ty: &Type, variant: u32, field: u32) -> Type {
        let ty = self.shallow(ty);
        if variant >= self.catalog.variant_count(&ty) {
            return Type::ERROR;
        }
        let mut types = self.catalog.field_types(&ty, variant).into_iter();
        types.nth(field as usize).unwrap_or(Type::ERROR)
    }

    /// `map.values[map.slot(key)]`
    fn read_map(
        &self,
        mut map: Expr,
        key: Expr,
        ty: Type,
        span: Span,
        builder: &mut Builder,
    ) -> Expr {
        let mut statements = Vec::new();
        if !is_plain_read(&map) || key.holds(&|it| it.changed_places().next().is_some()) {
            map = builder.keep(map, &mut statements).get();
        }
        let slot = self.catalog.lang_method(&map.ty, "slot");
        let slot = Expr::call(slot, [map.clone().into(), key.into()], Type::I64, span);
        let slot = builder.keep(slot, &mut statements);
        let values = map.field(self.catalog.map_field("values"), Type::array(ty.clone()));
        values.index(slot.get(), ty, span).after(statements)
    }
}

/// Is it free of effects, and as cheap to repeat as to keep?
fn is_plain_read(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Local(_) | ExprKind::Literal(_) => true,
        ExprKind::Field(base, _) | ExprKind::Payload(base, ..) => is_plain_read(base),
        _ => false,
    }
}
