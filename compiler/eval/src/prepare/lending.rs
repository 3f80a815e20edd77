//! Places that are lent to a closure. The value waits on the stack, and its cell is its position there.

use trimaran_check::{Expr, LocalId, Mode, Place};

use super::Preparer;
use crate::machine::{Code, Machine};
use crate::value::Value;

impl Preparer<'_> {
    /// The function's code. A closure has the values of its cells for as long as it runs.
    pub(super) fn body(&mut self) -> Code {
        let function = self.function;
        let body = self.expr(&function.body);
        let changed = function
            .captures
            .iter()
            .filter(|&&id| function.local(id).mode == Mode::Inout);
        changed.fold(body, |inner, &id| {
            let slot = self.slot(id);
            Box::new(move |m: &mut Machine| {
                let (cell, local) = (m.local(slot).as_int() as usize, m.frame + slot);
                m.stack.swap(cell, local);
                let result = inner(m);
                m.stack.swap(cell, local);
                result
            })
        })
    }

    pub(super) fn lend(&mut self, place: &Place, cell: LocalId, call: &Expr) -> Code {
        self.liveness.read(place.local);
        let call = self.expr(call);
        self.liveness.overwrite(cell);
        self.liveness.read(place.local);
        let (place, cell) = (self.locator(place), self.slot(cell));
        Box::new(move |m| {
            let (path, position) = (m.paths.len(), m.stack.len());
            place.push_path(m)?;
            let value = place.visit(m, path, Value::take)?;
            m.stack.push(value);
            *m.local(cell) = Value::Int(position as i64);
            let result = call(m)?;
            let value = m.stack[position].take();
            m.stack.truncate(position);
            place.visit(m, path, |it| *it = value)?;
            m.paths.truncate(path);
            Ok(result)
        })
    }
}
