//! Expressions and control flow.

use trimaran_check::{self as typed, Expr, ExprKind, Literal, Pattern, UnaryOp};

use super::body::{Body, Loop, Reached, variable};
use crate::operation::{BinaryOp, Operation, Primitive};
use crate::program::{Argument, BlockId, Constant, Operand, StaticArray};
use crate::types::{Shape, TypeId};

impl Body<'_, '_> {
    /// Evaluates to a constant or a whole local, which later expressions cannot change.
    pub fn value(&mut self, expr: &Expr) -> Reached<Operand> {
        let value = self.at(expr, |body| body.evaluate(expr))?;
        (expr.ty != typed::Type::Never).then_some(value)
    }

    /// Builds something with `expr` as the place of its panics.
    pub fn at<T>(&mut self, expr: &Expr, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.span.replace(expr.span);
        let built = build(self);
        self.span = outer;
        built
    }

    fn evaluate(&mut self, expr: &Expr) -> Reached<Operand> {
        let ty = self.ty(&expr.ty);
        Some(match &expr.kind {
            ExprKind::Literal(literal) => self.literal(literal, ty).into(),
            ExprKind::Const(constant) => self.constant(constant, ty)?,
            ExprKind::Local(id) if self.is_fixed(variable(*id)) => variable(*id).into(),
            ExprKind::Local(_)
            | ExprKind::Field(..)
            | ExprKind::Payload(..)
            | ExprKind::Index(..) => {
                let place = self.place(expr)?;
                self.compute(Operation::Read, vec![Argument::lend(place)], ty)
            }
            ExprKind::Construct { .. } if ty == TypeId::UNIT => Constant::UNIT.into(),
            ExprKind::Construct { variant, fields } => {
                let operation = match self.instances.types[ty].shape {
                    Shape::Enum(_) => Operation::Variant(*variant as usize),
                    _ => Operation::Record,
                };
                self.assemble(operation, fields, ty)?
            }
            ExprKind::Array(elements) => match self.static_array(elements, ty) {
                Some(constant) => constant.into(),
                None => self.assemble(Operation::Array, elements, ty)?,
            },
            ExprKind::Bytes(bytes) => self
                .instances
                .static_array(ty, StaticArray::Bytes(bytes.to_vec()))
                .into(),
            ExprKind::Unary(operator, operand) => {
                let operand = self.value(operand)?;
                self.unary(*operator, operand, ty)
            }
            ExprKind::Binary(operator, left, right) => {
                let (a, b) = (self.value(left)?, self.value(right)?);
                if self.ty(&left.ty) == TypeId::STRING {
                    return Some(self.compare_strings(*operator, a, b));
                }
                self.binary(*operator, a, b, ty)
            }
            ExprKind::Cast(operand) => {
                let operand = self.value(operand)?;
                self.compute(Operation::Cast, vec![Argument::lend(operand)], ty)
            }
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, ty)?,
            ExprKind::Closure(function, captures) => self.closure(function, captures, ty)?,
            ExprKind::Lend(place, cell, call) => self.lend(place, *cell, call)?,
            ExprKind::Assign(place, operator, value) => {
                self.store(place, *operator, value)?;
                Constant::UNIT.into()
            }
            ExprKind::Release(place) => {
                self.release(place)?;
                Constant::UNIT.into()
            }
            ExprKind::Block(statements, value) => {
                statements.iter().try_for_each(|it| self.statement(it))?;
                self.value(value)?
            }
            ExprKind::If(condition, yes, no) => self.choose(condition, yes, no, ty)?,
            ExprKind::Match(subject, arms) => self.match_arms(subject, arms, ty)?,
            ExprKind::Loop(label, body) => self.repeat(*label, body, ty)?,
            ExprKind::Break(label, value) => {
                let value = self.value(value);
                self.arrive(self.loops[label].end, value);
                return None;
            }
            ExprKind::Continue(label) => {
                self.goto(self.loops[label].start);
                return None;
            }
            ExprKind::Return(value) => {
                let value = self.value(value)?;
                self.give_back(value);
                return None;
            }
        })
    }

    fn statement(&mut self, statement: &typed::Statement) -> Reached {
        match statement {
            typed::Statement::Expr(expr) => self.value(expr).map(drop),
            typed::Statement::Let(Pattern::Bind(id, None), expr) => {
                let value = self.value(expr)?;
                self.at(expr, |body| body.initialise(variable(*id), value));
                Some(())
            }
            typed::Statement::Let(pattern, expr) => {
                self.at(expr, |body| body.destructure(pattern, expr))
            }
        }
    }

    fn assemble(&mut self, operation: Operation, parts: &[Expr], ty: TypeId) -> Reached<Operand> {
        let parts = parts
            .iter()
            .map(|part| self.value(part).map(Argument::give));
        let parts = parts.collect::<Reached<_>>()?;
        Some(self.compute(operation, parts, ty))
    }

    fn unary(&mut self, operator: UnaryOp, operand: Operand, ty: TypeId) -> Operand {
        let primitive = match (operator, &self.instances.types[ty].shape) {
            (UnaryOp::Not, _) => Primitive::Not,
            (UnaryOp::Negate, Shape::Float) => Primitive::NegateFloat,
            (UnaryOp::Negate, _) => {
                return self.binary(BinaryOp::Sub, Constant::bits(ty, 0).into(), operand, ty);
            }
        };
        self.compute(
            Operation::Primitive(primitive),
            vec![Argument::lend(operand)],
            ty,
        )
    }

    pub fn compare_strings(&mut self, operator: BinaryOp, a: Operand, b: Operand) -> Operand {
        let function = match operator {
            BinaryOp::Eq | BinaryOp::Ne => "string_differs",
            _ => "string_compare",
        };
        let arguments = vec![Argument::lend(a), Argument::lend(b)];
        let order = self.compute(
            Operation::CallRuntime(function.into()),
            arguments,
            TypeId::I64,
        );
        self.binary(operator, order, Constant::i64(0).into(), TypeId::BOOL)
    }

    fn choose(&mut self, condition: &Expr, yes: &Expr, no: &Expr, ty: TypeId) -> Reached<Operand> {
        let (if_so, if_not, end) = (self.new_block(), self.new_block(), self.new_join(ty));
        self.test(condition, if_so, if_not);
        for (block, expr) in [(if_so, yes), (if_not, no)] {
            let value = self.enter(block).and_then(|()| self.value(expr));
            self.at(tail(expr), |body| body.arrive(end, value));
        }
        self.leave(end)
    }

    /// Jumps on a condition, with no `bool` made for its `&&`, `||` and `!`.
    pub fn test(&mut self, condition: &Expr, yes: BlockId, no: BlockId) {
        match &condition.kind {
            ExprKind::Unary(UnaryOp::Not, inner) => self.test(inner, no, yes),
            ExprKind::If(first, if_so, if_not) => {
                let [so, not] = [if_so, if_not].map(|expr| match expr.kind {
                    ExprKind::Literal(Literal::Bool(known)) => (if known { yes } else { no }, None),
                    _ => (self.new_block(), Some(expr)),
                });
                self.test(first, so.0, not.0);
                for (block, rest) in [so, not] {
                    if let Some(rest) = rest
                        && self.enter(block).is_some()
                    {
                        self.test(rest, yes, no);
                    }
                }
            }
            _ => {
                if let Some(value) = self.value(condition) {
                    self.branch(value, yes, no);
                }
            }
        }
    }

    fn repeat(&mut self, label: typed::Label, body: &Expr, ty: TypeId) -> Reached<Operand> {
        let (start, end) = (self.new_block(), self.new_join(ty));
        self.loops.insert(label, Loop { start, end });
        self.goto(start);
        self.enter(start)?;
        if self.value(body).is_some() {
            self.goto(start);
        }
        self.leave(end)
    }
}

/// The expression that gives a block its value, which is where a debugger should be by then.
pub(super) fn tail(mut expr: &Expr) -> &Expr {
    while let ExprKind::Block(_, value) = &expr.kind {
        expr = value;
    }
    expr
}
