//! What changes a variable: assignment and `inout` arguments.
//!
//! A [`Place`] has only fields and array indices. Where the source has a map's key, or two places
//! that may overlap, all operands first go into temporaries; then keys become slots and the
//! indices are compared.

use trimaran_syntax::{Diagnostic, Span, ast};

use super::Checker;
use super::call::{Callable, Operand};
use crate::build::Variable;
use crate::limits::MAX_INOUT_ARGUMENTS;
use crate::*;

const OVERLAP: &str = "overlapping `inout` arguments";

/// A place as the source has it.
pub struct Access {
    root: Variable,
    /// Each with the type that it leads to.
    steps: Vec<(Part, Type)>,
    span: Span,
}

enum Part {
    Field(u32),
    Index(Expr),
    Key(Expr),
}

impl Access {
    pub fn of(variable: &Variable) -> Access {
        Access {
            root: variable.clone(),
            steps: Vec::new(),
            span: variable.span,
        }
    }

    fn has_key(&self) -> bool {
        self.steps
            .iter()
            .any(|(part, _)| matches!(part, Part::Key(_)))
    }

    /// Nothing if the two cannot overlap, or else whether it takes their indices to tell.
    fn may_overlap(&self, other: &Access) -> Option<bool> {
        let mut needs_indices = false;
        for pair in self.steps.iter().zip(&other.steps) {
            match (&pair.0.0, &pair.1.0) {
                (Part::Field(a), Part::Field(b)) if a != b => return None,
                (Part::Field(_), _) => {}
                _ => needs_indices = true,
            }
        }
        (self.root.id == other.root.id).then_some(needs_indices)
    }
}

impl Checker<'_> {
    pub(super) fn assign(
        &mut self,
        op: Option<BinaryOp>,
        target: &ast::Expr,
        value: &ast::Expr,
        span: Span,
    ) -> Expr {
        if op.is_none() && is_destructuring(target) {
            let mut statements = Vec::new();
            let value = self.infer(value);
            self.assign_parts(target, value, &mut statements);
            return Expr::unit(span).after(statements);
        }
        let target = self.infer(target);
        let ty = target.ty.clone();
        let value = match op {
            Some(BinaryOp::Shl | BinaryOp::Shr) => self.infer(value),
            _ => self.check(value, &ty),
        };
        match self.access(target) {
            Some(access) => self.store(access, op, value, &ty, span),
            None => Expr::unit(span),
        }
    }

    /// `(a, _, b) = value`
    fn assign_parts(&mut self, target: &ast::Expr, value: Expr, statements: &mut Vec<Statement>) {
        match &target.kind {
            ast::ExprKind::Tuple(parts) => {
                let types: Vec<_> = parts
                    .iter()
                    .map(|it| self.inference.fresh(it.span))
                    .collect();
                self.unify(&Type::Tuple(types[..].into()), &value.ty, value.span);
                let whole = self.builder().keep(value, statements);
                for (index, (part, ty)) in (0..).zip(parts.iter().zip(types)) {
                    self.assign_parts(part, whole.get().field(index, ty), statements);
                }
            }
            _ if is_destructuring(target) => statements.push(Statement::Expr(value)),
            _ => {
                let target = self.infer(target);
                let (ty, span) = (target.ty.clone(), target.span);
                self.unify(&ty, &value.ty, span);
                let store = self
                    .access(target)
                    .map(|it| self.store(it, None, value, &ty, span));
                statements.extend(store.map(Statement::Expr));
            }
        }
    }

    fn store(
        &mut self,
        mut access: Access,
        op: Option<BinaryOp>,
        mut value: Expr,
        ty: &Type,
        span: Span,
    ) -> Expr {
        let ty = self.shallow(ty);
        if op == Some(BinaryOp::Add) && ty == Type::String {
            let push_str = Callable::Function(self.catalog.lang_method(&ty, "push_str"));
            let operands = vec![Operand::Inout(access), Operand::Value(value)];
            return self.complete(push_str, operands, Type::unit(), span);
        }
        if op.is_none()
            && let Some((Part::Key(key), _)) =
                access.steps.pop_if(|(it, _)| matches!(it, Part::Key(_)))
        {
            let map = self.shallow(access.steps.last().map_or(&access.root.ty, |(_, ty)| ty));
            let insert = Callable::Function(self.catalog.lang_method(&map, "insert"));
            let output = self.signature(&insert, span).output;
            let operands = vec![
                Operand::Inout(access),
                Operand::Value(key),
                Operand::Value(value),
            ];
            let insertion = self.complete(insert, operands, output, span);
            return Expr::unit(span).after(vec![Statement::Expr(insertion)]);
        }

        let is_number = matches!(ty, Type::Float | Type::Bool | Type::Unknown(_))
            || self.catalog.is_integer(&ty, &self.declaration.generics);
        let by_trait = op.filter(|_| !is_number);
        let mut statements = Vec::new();
        if !access.has_key() && by_trait.is_none() {
            let assign =
                ExprKind::Assign(self.place(access, &mut statements).0, op, Box::new(value));
            return Expr::new(assign, Type::unit(), span);
        }
        self.hoist(&mut access, &mut statements);
        value = self.builder().keep(value, &mut statements).get();
        let (place, current) = self.place(access, &mut statements);
        if let (Some(op), Some(current)) = (by_trait, current) {
            value = Expr::new(
                ExprKind::Binary(op, Box::new(current), Box::new(value)),
                ty,
                span,
            );
        }
        let assign = ExprKind::Assign(place, op.filter(|_| is_number), Box::new(value));
        Expr::new(assign, Type::unit(), span).after(statements)
    }

    /// The receiver of a method that changes it. A value that is no place gets a temporary.
    pub(super) fn receiver_access(
        &mut self,
        receiver: Expr,
        statements: &mut Vec<Statement>,
    ) -> Operand {
        let span = receiver.span;
        let mut root = &receiver;
        while let ExprKind::Field(base, _) | ExprKind::Index(base, _) = &root.kind {
            root = base;
        }
        if matches!(root.kind, ExprKind::Local(_) | ExprKind::Const(_)) {
            return self
                .access(receiver)
                .map_or(Operand::Value(Expr::error(span)), Operand::Inout);
        }
        Operand::Inout(Access::of(
            &self.builder().keep_mutable(receiver, statements),
        ))
    }

    /// The place that `expr` reads. Nothing once it has reported why that cannot change.
    pub(super) fn access(&mut self, mut expr: Expr) -> Option<Access> {
        let (span, mut steps) = (expr.span, Vec::new());
        let id = loop {
            let (base, part) = match expr.kind {
                ExprKind::Local(id) => break id,
                ExprKind::Field(base, index) => (base, Part::Field(index)),
                ExprKind::Index(base, index) => match self.shallow(&base.ty) {
                    Type::Array(_) => (base, Part::Index(*index)),
                    _ => (base, Part::Key(*index)),
                },
                ExprKind::Const(_) => {
                    return self.refuse(Diagnostic::new(span, "a constant cannot be changed"));
                }
                _ if expr.ty == Type::ERROR => return None,
                _ => {
                    let error = Diagnostic::new(span, "this cannot be changed");
                    return self
                        .refuse(error.help("only a variable, or a field or element of one, can"));
                }
            };
            steps.push((part, expr.ty));
            expr = *base;
        };
        steps.reverse();
        self.require_mutable(id, span);
        let root = Variable {
            id,
            ty: expr.ty,
            span,
        };
        Some(Access { root, steps, span })
    }

    fn require_mutable(&self, id: LocalId, span: Span) {
        let frame = &self.scopes.frame;
        let Local {
            name,
            mode: Mode::Immutable,
            span: declared,
            ..
        } = &frame.builder.locals[id.0 as usize]
        else {
            return;
        };
        let (problem, help) = if frame.captures.iter().any(|&(_, copy)| copy == id) {
            (
                "a closure captures it by value",
                "return the new value from the closure, or use a `for` loop".to_owned(),
            )
        } else if (id.0 as usize) < frame.parameters {
            (
                "it is a by-value parameter",
                format!(
                    "write `inout {name}` to change the caller's, or `mut {name}` to change a copy"
                ),
            )
        } else {
            ("it is not `mut`", format!("declare it as `mut {name}`"))
        };
        let error = Diagnostic::new(span, format!("`{name}` cannot be changed: {problem}"));
        self.report(error.related(*declared, "declared here").help(help));
    }

    /// The arguments of a call, after `statements`.
    pub(super) fn arguments(
        &mut self,
        callee: &mut Callee,
        mut operands: Vec<Operand>,
        statements: &mut Vec<Statement>,
        span: Span,
    ) -> Vec<Argument> {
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
            return Vec::new();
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
        if !doubtful.is_empty() || places().any(|(_, access)| access.has_key()) {
            if let Callee::Value(closure) = callee {
                self.hoist_value(closure, statements);
            }
            for operand in &mut operands {
                match operand {
                    Operand::Value(value) => self.hoist_value(value, statements),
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
        arguments
    }

    fn hoist(&mut self, access: &mut Access, statements: &mut Vec<Statement>) {
        for (part, _) in &mut access.steps {
            if let Part::Index(value) | Part::Key(value) = part {
                self.hoist_value(value, statements);
            }
        }
    }

    fn hoist_value(&mut self, value: &mut Expr, statements: &mut Vec<Statement>) {
        let original = std::mem::replace(value, Expr::unit(value.span));
        *value = self.builder().keep(original, statements).get();
    }

    /// Looks up each key, which has been hoisted, in `statements`. Also gives an expression that
    /// reads the place, if all its indices are in temporaries.
    fn place(&mut self, access: Access, statements: &mut Vec<Statement>) -> (Place, Option<Expr>) {
        let (span, mut steps) = (access.span, Vec::new());
        let mut reading = Some(access.root.get());
        for (part, ty) in access.steps {
            let index = match (part, &reading) {
                (Part::Field(index), _) => {
                    steps.push(Step::Field(index));
                    reading = reading.map(|base| base.field(index, ty));
                    continue;
                }
                (Part::Key(key), Some(map)) => {
                    let slot = self.catalog.lang_method(&self.shallow(&map.ty), "slot");
                    let slot = Expr::call(slot, [map.clone().into(), key.into()], Type::I64, span);
                    let values = self.catalog.map_field("values");
                    steps.push(Step::Field(values));
                    reading = reading.map(|map| map.field(values, Type::array(ty.clone())));
                    self.builder().keep(slot, statements).get()
                }
                (Part::Index(index) | Part::Key(index), _) => index,
            };
            let is_kept = matches!(index.kind, ExprKind::Local(_));
            reading = reading
                .filter(|_| is_kept)
                .map(|base| base.index(index.clone(), ty, span));
            steps.push(Step::Index(index));
        }
        (
            Place {
                local: access.root.id,
                steps,
                span,
            },
            reading,
        )
    }
}

fn is_destructuring(target: &ast::Expr) -> bool {
    match &target.kind {
        ast::ExprKind::Path(path) => path.as_name().is_some_and(|name| name.is("_")),
        other => matches!(other, ast::ExprKind::Tuple(_)),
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
