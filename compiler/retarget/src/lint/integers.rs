//! Narrow integers that reach C with the upper bits of their register undefined.
//!
//! Only the sending side can go wrong. Code that receives an integer with no attribute assumes
//! nothing about those bits, so C's results and `main`'s arguments are never a finding.

use inkwell::llvm_sys::LLVMOpcode::LLVMRet;
use trimaran_targets::Extension;

use super::boundary::Crossing;
use super::{Report, Rule};
use crate::c_abi;
use crate::view::{Function, Slot, Value, Widening};

const MISSING: Rule = Rule {
    name: "missing-extension",
    mend: "mark it `signext` or `zeroext` as its C type is signed or not, and give the \
           function the attribute \"trimaran-c-abi\"; or pass an `i64`",
};

const UNSIGNED_WORD: Rule = Rule {
    name: "wrong-extension",
    mend: "give the function the attribute \"trimaran-c-abi\", so that each target gets its \
           own rule",
};

const UNPROMOTED: Rule = Rule {
    name: "variadic-promotion",
    mend: "extend it to `i32` first, as C does",
};

pub fn check(crossing: &Crossing, report: &mut Report) {
    for (slot, value) in crossing.arguments() {
        if let Some(callback) = Function::new(value) {
            check_callback(callback, crossing, report);
        }
        let Some(width @ ..64) = slot.ty.integer_width() else {
            continue;
        };
        if is_small_constant(value, width) {
            continue;
        }
        let place = crossing.describe(slot);
        if !crossing.is_variadic(slot) {
            check_sent(slot, width, &place, crossing.caller, report);
        } else if width < 32 && slot.widening().is_none() {
            // The callee fetches exactly 32 bits from memory, so an `i32` needs nothing.
            let problem = format!("{place} is an `i{width}`, but `...` takes an `int`");
            report.add(&UNPROMOTED, Some(crossing.caller), problem, |_| true);
        }
    }
}

/// A function that is handed to C, such as `qsort`'s comparison, sends its result there.
fn check_callback(callback: Function, crossing: &Crossing, report: &mut Report) {
    let Some(result) = callback.signature().slots().next() else {
        return;
    };
    let Some(width @ ..64) = result.ty.integer_width() else {
        return;
    };
    let instructions = callback.instructions();
    let returns = instructions.filter(|instruction| instruction.opcode() == Some(LLVMRet));
    let mut returned = returns.flat_map(Value::operands);
    if returned.any(|value| !is_small_constant(value, width)) {
        let place = format!("the result, which goes to `{}`,", crossing.callee.name());
        check_sent(result, width, &place, callback, report);
    }
}

fn check_sent(slot: Slot, width: u32, place: &str, sender: Function, report: &mut Report) {
    match slot.widening() {
        None => {
            let problem = format!("{place} is an `i{width}` with no `signext` or `zeroext`");
            report.add(&MISSING, Some(sender), problem, |target| {
                c_abi::widening(target, width, Widening::Zero).is_some()
            });
        }
        Some(Widening::Zero) if width == 32 && !c_abi::is_requested(slot.signature) => {
            let problem =
                format!("{place} is a `zeroext i32`, where even an `unsigned` is sign-extended");
            report.add(&UNSIGNED_WORD, Some(sender), problem, |target| {
                target.extension() == Extension::To64SignedWords
            });
        }
        Some(_) => {}
    }
}

/// Whether `value` is a constant that every way of widening leaves the same.
fn is_small_constant(value: Value, width: u32) -> bool {
    // LLVM widens a constant `i1` with zeros, as C does a `bool`.
    let fits = |bits: u64| width == 1 || bits >> (width - 1) == 0;
    value.constant_integer().is_some_and(fits)
}
