//! Narrow integers that reach C with the upper bits of their register undefined.
//!
//! Only the sending side can go wrong. Code that receives an integer with no attribute assumes
//! nothing about those bits, so results and `main`'s arguments are never a finding.

use trimaran_targets::{Extension, Target};

use super::boundary::Crossing;
use super::{Report, Rule};
use crate::c_abi;
use crate::view::{Value, Widening};

const MISSING: Rule = Rule {
    name: "missing-extension",
    mend: "mark it `signext` or `zeroext` as its C type is signed or not, and give the \
           declaration the attribute \"trimaran-c-abi\"; or pass an `i64`",
};

const UNSIGNED_WORD: Rule = Rule {
    name: "wrong-extension",
    mend: "give the declaration the attribute \"trimaran-c-abi\", so that each target gets its \
           own rule",
};

const UNPROMOTED: Rule = Rule {
    name: "variadic-promotion",
    mend: "extend it to `i32` first, as C does",
};

pub fn check(crossing: &Crossing, report: &mut Report) {
    let caller = Some(crossing.caller);
    for (slot, value) in crossing.arguments() {
        let Some(width @ ..64) = slot.ty.integer_width() else {
            continue;
        };
        if is_small_constant(value, width) {
            continue;
        }
        let place = || crossing.describe(slot);
        match slot.widening() {
            // The callee fetches an `int` from memory, so it sees exactly 32 bits.
            None if crossing.is_variadic(slot) => {
                if width < 32 {
                    let problem = format!("{} is an `i{width}`, but `...` takes an `int`", place());
                    report.add(&UNPROMOTED, caller, problem, |_| true);
                }
            }
            None => {
                let problem = format!(
                    "{} is an `i{width}` with no `signext` or `zeroext`",
                    place()
                );
                report.add(&MISSING, caller, problem, |target| {
                    c_abi::widening(target, width, Widening::Zero).is_some()
                });
            }
            Some(Widening::Zero)
                if width == 32
                    && !crossing.is_variadic(slot)
                    && !c_abi::is_requested(crossing.signature()) =>
            {
                let problem = format!(
                    "{} is a `zeroext i32`, but some targets sign-extend even an `unsigned`",
                    place()
                );
                report.add(&UNSIGNED_WORD, caller, problem, sign_extends_words);
            }
            Some(_) => {}
        }
    }
}

/// Whether `value` is a constant that every way of widening leaves the same.
fn is_small_constant(value: Value, width: u32) -> bool {
    // LLVM widens a constant `i1` with zeros, as C does a `bool`.
    let fits = |bits: u64| width == 1 || bits >> (width - 1) == 0;
    value.constant_integer().is_some_and(fits)
}

fn sign_extends_words(target: &Target) -> bool {
    target.extension() == Extension::To64SignedWords
}
