//! Executes expressions and statements.

use trimaran_check::{Arm, Expr, ExprKind, Label, Literal, Place, Statement, Type};

use super::execution::{Execution, Loop, Obstacle};
use super::formula::Term;
use super::symbolic::{CODE, Symbolic};

impl Execution<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Option<Symbolic> {
        self.spend(1)?;
        match &expr.kind {
            ExprKind::Literal(literal) => {
                let ty = self.actual(&expr.ty);
                Some(self.literal(literal, &ty))
            }
            ExprKind::Local(local) => self.load(*local),
            ExprKind::Const(instance) => self.call_function(instance, &[]),
            ExprKind::Construct { variant, fields } => {
                let fields = fields
                    .iter()
                    .map(|it| self.expr(it))
                    .collect::<Option<_>>()?;
                Some(self.construct(*variant, fields))
            }
            ExprKind::Field(whole, field) => {
                let whole = self.expr(whole)?;
                Some(part(&whole, 0, *field))
            }
            ExprKind::Payload(whole, variant, field) => {
                let whole = self.expr(whole)?;
                Some(part(&whole, *variant, *field))
            }
            ExprKind::Unary(op, operand) => {
                let (value, ty) = self.operand(operand)?;
                self.unary(*op, &value, &ty).map(Symbolic::Scalar)
            }
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.operand(left)?, self.operand(right)?);
                self.binary(*op, left, right).map(Symbolic::Scalar)
            }
            ExprKind::Cast(operand) => {
                let ((value, from), to) = (self.operand(operand)?, self.actual(&expr.ty));
                self.cast(&value, &from, &to).map(Symbolic::Scalar)
            }
            ExprKind::Call(callee, arguments) => self.call(callee, arguments),
            ExprKind::Assign(place, None, value) => {
                self.read(place)?;
                let value = self.expr(value)?;
                self.write(place, value)
            }
            ExprKind::Assign(place, Some(op), value) => {
                self.read(place)?;
                let right = self.operand(value)?;
                let old = self.read(place)?;
                let left = (self.scalar(old)?, self.type_of(place));
                let new = self.binary(*op, left, right)?;
                self.write(place, Symbolic::Scalar(new))
            }
            ExprKind::Block(statements, value) => {
                self.statements(statements)?;
                self.expr(value)
            }
            ExprKind::If(condition, yes, no) => {
                let (condition, _) = self.operand(condition)?;
                let mut exits = Vec::new();
                let rest = self.split(&condition);
                self.leave_by(yes, &mut exits);
                self.path = rest;
                self.leave_by(no, &mut exits);
                self.join(exits)
            }
            ExprKind::Match(subject, arms) => self.arms(subject, arms),
            ExprKind::Loop(label, body) => self.unroll(*label, body),
            ExprKind::Break(label, value) => {
                let value = self.expr(value)?;
                let path = self.take_path();
                self.loop_named(*label).breaks.push((path, value));
                None
            }
            ExprKind::Continue(label) => {
                let path = self.take_path();
                self.loop_named(*label).continues.push(path);
                None
            }
            ExprKind::Return(value) => {
                let value = self.expr(value)?;
                let path = self.take_path();
                self.frame().returns.push((path, value));
                None
            }
            _ => self.give_up(Obstacle::Type),
        }
    }

    pub(super) fn operand(&mut self, expr: &Expr) -> Option<(Term, Type)> {
        let value = self.expr(expr)?;
        Some((self.scalar(value)?, self.actual(&expr.ty)))
    }

    pub(super) fn literal(&mut self, literal: &Literal, ty: &Type) -> Symbolic {
        Symbolic::Scalar(match (literal, ty) {
            (Literal::Int(value), Type::Int(int)) => self.integers(*int).constant(*value),
            (Literal::Char(value), _) => self.integers(CODE).constant(u32::from(*value).into()),
            (Literal::Bool(value), _) => Term::boolean(*value),
            _ => return Symbolic::Opaque,
        })
    }

    pub(super) fn statements(&mut self, statements: &[Statement]) -> Option<()> {
        for statement in statements {
            match statement {
                Statement::Let(pattern, expr) => {
                    let (value, ty) = (self.expr(expr)?, self.actual(&expr.ty));
                    self.matches(pattern, &value, &ty, &self.path.clone())?;
                }
                Statement::Expr(expr) => _ = self.expr(expr)?,
            }
        }
        Some(())
    }

    fn arms(&mut self, subject: &Expr, arms: &[Arm]) -> Option<Symbolic> {
        let (value, ty) = (self.expr(subject)?, self.actual(&subject.ty));
        let mut exits = Vec::new();
        for arm in arms {
            let Some(fits) = self.matches(&arm.pattern, &value, &ty, &self.path.clone()) else {
                break;
            };
            let mut rest = self.split(&fits);
            if let Some((passes, _)) = arm.guard.as_ref().and_then(|it| self.operand(it)) {
                let refused = self.split(&passes);
                rest = self.formula.or(&rest, &refused);
            }
            self.leave_by(&arm.body, &mut exits);
            self.path = rest;
        }
        // No arguments get here, since a `match` is exhaustive. If some did, there is no proof.
        if self.path != Term::FALSE {
            self.give_up::<()>(Obstacle::Type);
        }
        self.join(exits)
    }

    fn unroll(&mut self, label: Label, body: &Expr) -> Option<Symbolic> {
        self.frame().loops.push(Loop {
            label,
            breaks: Vec::new(),
            continues: Vec::new(),
        });
        for _ in 0..self.bound {
            self.expr(body);
            let mut going_on = std::mem::take(&mut self.loop_named(label).continues);
            going_on.push(self.take_path());
            self.path = self.formula.any(&going_on);
        }
        if self.path != Term::FALSE {
            self.give_up::<()>(Obstacle::Bound);
        }
        let finished = self.frame().loops.pop().expect("it was pushed above");
        self.join(finished.breaks)
    }

    fn loop_named(&mut self, label: Label) -> &mut Loop {
        let mut loops = self.frame().loops.iter_mut();
        loops
            .rfind(|it| it.label == label)
            .expect("a jump is inside its loop")
    }

    /// Gives up on a place inside a value that is not modelled.
    pub(super) fn read(&mut self, place: &Place) -> Option<Symbolic> {
        let mut whole = self.load(place.local)?;
        let part = whole.part_mut(&place.steps).cloned();
        part.or_else(|| self.give_up(Obstacle::Type))
    }

    pub(super) fn write(&mut self, place: &Place, value: Symbolic) -> Option<Symbolic> {
        let mut whole = self.load(place.local)?;
        let part = whole.part_mut(&place.steps);
        *part.or_else(|| self.give_up(Obstacle::Type))? = value;
        self.store(place.local, &self.path.clone(), whole);
        Some(self.unit())
    }

    fn type_of(&mut self, place: &Place) -> Type {
        let declared = self.frame().code.local(place.local).ty.clone();
        self.program
            .part_type(&self.actual(&declared), &place.steps)
    }
}

fn part(whole: &Symbolic, variant: u32, field: u32) -> Symbolic {
    let fields = whole.fields(variant);
    fields.map_or(Symbolic::Opaque, |it| it[field as usize].clone())
}
