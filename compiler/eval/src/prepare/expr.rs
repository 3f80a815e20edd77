//! Expressions that only compute a value.

use trimaran_check::{Expr, ExprKind, Instance, LocalId};

use super::Preparer;
use crate::arithmetic;
use crate::machine::{Blame, Code, Flow, Lazy, Machine};
use crate::value::{Value, position};

impl Preparer<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Code {
        let blame = self.blame(expr.span);
        match &expr.kind {
            ExprKind::Literal(literal) => constant(literal.into()),
            ExprKind::Local(local) => self.local(*local),
            ExprKind::Const(instance) => self.lazy_constant(instance, blame),
            ExprKind::Construct { variant, fields } if fields.is_empty() => {
                constant(Value::Tag(*variant))
            }
            ExprKind::Construct { variant, fields } => gather(*variant, self.each(fields)),
            ExprKind::Array(elements) => gather(0, self.each(elements)),
            ExprKind::Closure(instance, captured) => {
                let captures = self.each(captured);
                gather(self.routine(instance) as u32, captures)
            }
            ExprKind::Bytes(bytes) => constant(Value::parts(
                0,
                bytes.iter().map(|&it| Value::Int(it.into())).collect(),
            )),
            ExprKind::Release(place) => self.release(place),
            ExprKind::Lend(place, cell, call) => self.lend(place, *cell, call),
            ExprKind::Field(base, index) | ExprKind::Payload(base, _, index) => {
                let (base, index) = (self.expr(base), *index as usize);
                Box::new(move |m| Ok(base(m)?.as_parts()[index].clone()))
            }
            ExprKind::Index(array, index) => {
                let (index, array) = (self.expr(index), self.expr(array));
                Box::new(move |m| {
                    let (array, index) = (array(m)?, index(m)?.as_int());
                    let elements = array.as_parts();
                    match position(index, elements.len(), elements.len()) {
                        Ok(position) => Ok(elements[position].clone()),
                        Err(trap) => Err(m.trap(trap, blame)),
                    }
                })
            }
            ExprKind::Unary(op, operand) => {
                let (op, ty, operand) = (*op, self.scalar(&operand.ty), self.expr(operand));
                Box::new(move |m| {
                    arithmetic::unary(op, ty, &operand(m)?).map_err(|it| m.trap(it, blame))
                })
            }
            ExprKind::Binary(op, left, right) => {
                let (op, ty) = (*op, self.scalar(&left.ty));
                let (right, left) = (self.expr(right), self.expr(left));
                Box::new(move |m| {
                    arithmetic::binary(op, ty, &left(m)?, &right(m)?)
                        .map_err(|it| m.trap(it, blame))
                })
            }
            ExprKind::Cast(operand) => {
                let (from, to) = (self.scalar(&operand.ty), self.scalar(&expr.ty));
                let operand = self.expr(operand);
                Box::new(move |m| Ok(arithmetic::cast(operand(m)?, from, to)))
            }
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, expr.span),
            ExprKind::Assign(place, op, value) => self.assign(place, *op, value, blame),
            ExprKind::Block(statements, value) => {
                self.scope(expr, |it| it.block(statements, value))
            }
            ExprKind::If(condition, then, otherwise) => self.choice(condition, then, otherwise),
            ExprKind::Match(subject, arms) => self.scope(expr, |it| it.matching(subject, arms)),
            ExprKind::Loop(label, body) => self.repetition(*label, body),
            ExprKind::Break(label, value) => self.leave_loop(*label, value),
            ExprKind::Continue(label) => self.next_turn(*label),
            ExprKind::Return(value) => self.leave_function(value),
        }
    }

    fn each(&mut self, exprs: &[Expr]) -> Vec<Code> {
        backwards(exprs, |expr| self.expr(expr))
    }

    fn local(&mut self, local: LocalId) -> Code {
        let slot = self.slot(local);
        if self.liveness.read(local) && self.holds_parts(local) {
            Box::new(move |m| Ok(m.local(slot).take()))
        } else {
            Box::new(move |m| Ok(m.local(slot).clone()))
        }
    }

    fn lazy_constant(&mut self, instance: &Instance, blame: Blame) -> Code {
        let routine = self.routine(instance);
        let constant = self.program.resolve(instance, self.arguments).function;
        let cycle = self.program.function(constant).cycle_message();
        Box::new(move |m| {
            match &m.constants[routine] {
                Lazy::Done(value) => return Ok(value.clone()),
                Lazy::Started => return Err(m.panic(&cycle, m.blamed(blame))),
                Lazy::Waiting => m.constants[routine] = Lazy::Started,
            }
            let frame = m.stack.len();
            let value = m.call(routine, frame, blame)?;
            m.stack.truncate(frame);
            m.constants[routine] = Lazy::Done(value.clone());
            Ok(value)
        })
    }
}

/// Prepares the last item first, and gives the results in the items' order.
pub fn backwards<T, R>(items: &[T], prepare: impl FnMut(&T) -> R) -> Vec<R> {
    let mut prepared: Vec<_> = items.iter().rev().map(prepare).collect();
    prepared.reverse();
    prepared
}

fn constant(value: Value) -> Code {
    Box::new(move |_| Ok(value.clone()))
}

fn gather(tag: u32, parts: Vec<Code>) -> Code {
    Box::new(move |m: &mut Machine| -> Flow {
        let mut values = Vec::with_capacity(parts.len());
        for part in &parts {
            values.push(part(m)?);
        }
        Ok(Value::parts(tag, values))
    })
}
