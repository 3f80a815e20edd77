//! Finds the places where values cross between the module and code that was compiled elsewhere.
//!
//! Inside a module any way of passing values works, because one back end makes both sides.

use inkwell::module::Module;

use crate::view::{self, Call, Function, Signature, Slot, Value};

/// A call to an external function.
pub struct Crossing<'m> {
    pub caller: Function<'m>,
    pub callee: Function<'m>,
    pub call: Call<'m>,
}

pub fn crossings<'m>(module: &'m Module) -> impl Iterator<Item = Crossing<'m>> {
    view::functions(module).flat_map(|caller| {
        caller.calls().filter_map(move |call| {
            let callee = call.callee().filter(|&callee| is_external(callee))?;
            Some(Crossing {
                caller,
                callee,
                call,
            })
        })
    })
}

fn is_external(function: Function) -> bool {
    function.value().is_declaration() && !function.name().starts_with("llvm.")
}

impl<'m> Crossing<'m> {
    pub fn signature(&self) -> Signature<'m> {
        self.call.signature()
    }

    pub fn arguments(&self) -> impl Iterator<Item = (Slot<'m>, Value<'m>)> {
        self.signature().slots().skip(1).zip(self.call.arguments())
    }

    /// Whether `slot` is one of those that the callee's `...` stands for.
    pub fn is_variadic(&self, slot: Slot) -> bool {
        slot.index as usize >= self.call.function_type().parts().len()
    }

    /// Such as "argument 2 of `f`".
    pub fn describe(&self, slot: Slot) -> String {
        let callee = self.callee.name();
        if slot.is_result() {
            format!("the result of `{callee}`")
        } else {
            format!("argument {} of `{callee}`", slot.index)
        }
    }
}
