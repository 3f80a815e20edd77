//! Places, and assignment.

use trimaran_check::{BinaryOp, Expr, Place, Step};

use super::Preparer;
use super::expr::backwards;
use crate::arithmetic;
use crate::machine::{Blame, Code, Flow, Machine};
use crate::value::Value;

pub struct Locator {
    slot: usize,
    /// Each gives a field's number or an index.
    steps: Vec<Code>,
    blame: Blame,
}

impl Locator {
    /// Evaluates the indices, and leaves the path on [`Machine::paths`].
    pub fn push_path(&self, machine: &mut Machine) -> Flow<()> {
        for step in &self.steps {
            let step = step(machine)?.as_int();
            machine.paths.push(step);
        }
        Ok(())
    }

    pub fn path_length(&self) -> usize {
        self.steps.len()
    }

    /// Checks the bounds of the path that starts at `path`, and calls `change` at its end.
    #[inline]
    pub fn visit<T>(
        &self,
        machine: &mut Machine,
        path: usize,
        change: impl FnOnce(&mut Value) -> T,
    ) -> Flow<T> {
        let root = &mut machine.stack[machine.frame + self.slot];
        match root.follow_mut(&machine.paths[path..path + self.steps.len()]) {
            Ok(value) => Ok(change(value)),
            Err(trap) => Err(machine.trap(trap, self.blame)),
        }
    }
}

impl Preparer<'_> {
    /// Only its indices count as evaluated here. The caller accounts for the variable.
    pub(super) fn locator(&mut self, place: &Place) -> Locator {
        Locator {
            slot: self.slot(place.local),
            steps: backwards(&place.steps, |step| match *step {
                Step::Field(index) | Step::Payload(_, index) => {
                    Box::new(move |_: &mut Machine| Ok(Value::Int(index.into())))
                }
                Step::Index(ref index) => self.expr(index),
            }),
            blame: self.blame(place.span),
        }
    }

    pub(super) fn assign(
        &mut self,
        place: &Place,
        op: Option<BinaryOp>,
        value: &Expr,
        blame: Blame,
    ) -> Code {
        if op.is_none() && place.steps.is_empty() {
            self.liveness.overwrite(place.local);
            let (slot, value) = (self.slot(place.local), self.expr(value));
            return Box::new(move |m| {
                *m.local(slot) = value(m)?;
                Ok(Value::UNIT)
            });
        }
        self.liveness.read(place.local);
        let whole = self
            .function
            .local(place.local)
            .ty
            .substitute(self.arguments);
        let ty = (&self.program.part_type(&whole, &place.steps)).into();
        let (value, place) = (self.expr(value), self.locator(place));
        Box::new(move |m| {
            let path = m.paths.len();
            place.push_path(m)?;
            let value = value(m)?;
            let stored = place.visit(m, path, |target| {
                *target = match op {
                    Some(op) => arithmetic::binary(op, ty, target, &value)?,
                    None => value,
                };
                Ok::<_, trimaran_check::Fault>(Value::UNIT)
            })?;
            m.paths.truncate(path);
            stored.map_err(|fault| m.trap(fault, blame))
        })
    }

    pub(super) fn release(&mut self, place: &Place) -> Code {
        self.liveness.read(place.local);
        let place = self.locator(place);
        Box::new(move |m| {
            let path = m.paths.len();
            place.push_path(m)?;
            place.visit(m, path, Value::take)?;
            m.paths.truncate(path);
            Ok(Value::UNIT)
        })
    }
}
