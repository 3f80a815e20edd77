//! Structs and arrays that cross to C by value.
//!
//! LLVM does not know C's rules for them: clang rewrites each such signature for its target.

use inkwell::llvm_sys::LLVMTypeKind::{LLVMArrayTypeKind, LLVMStructTypeKind};

use super::boundary::Crossing;
use super::{Report, Rule};

const BY_VALUE: Rule = Rule {
    name: "aggregate-by-value",
    mend: "pass a plain pointer to it, through a C function that takes one if need be",
};

pub fn check(crossing: &Crossing, report: &mut Report) {
    for slot in crossing.signature().slots() {
        let what = if matches!(slot.ty.kind(), LLVMStructTypeKind | LLVMArrayTypeKind) {
            format!("`{}` by value", slot.ty)
        } else if slot.has("byval") {
            "passed `byval`".to_owned()
        } else {
            continue;
        };
        let problem = format!("{} is {what}", crossing.describe(slot));
        report.add(&BY_VALUE, Some(crossing.caller), problem, |_| true);
    }
}
