//! Structs and arrays that cross to C by value.
//!
//! LLVM does not know C's rules for them: clang rewrites each such signature for its target. Left
//! alone, LLVM passes each field as a value of its own, which is right only by coincidence.

use inkwell::llvm_sys::LLVMTypeKind::{LLVMArrayTypeKind, LLVMStructTypeKind};
use trimaran_targets::{Kernel, Target};

use super::boundary::Crossing;
use super::shape::Shape;
use super::{Report, Rule};

const BY_VALUE: Rule = Rule {
    name: "aggregate-by-value",
    mend: "pass a plain pointer to it, through a C function that takes one if need be",
};

/// Whether LLVM's way of passing a shape is also C's on a target.
type Agrees = fn(&Shape, &Target) -> bool;

pub fn check(crossing: &Crossing, report: &mut Report) {
    for slot in crossing.signature().slots() {
        let is_aggregate = matches!(slot.ty.kind(), LLVMStructTypeKind | LLVMArrayTypeKind);
        let (ty, how, agrees): (_, _, Agrees) = if let Some(ty) = slot.pointee("byval") {
            (ty, "passed `byval`", byval_agrees)
        } else if let Some(ty) = slot.pointee("sret") {
            (ty, "returned through `sret`", c_returns_in_memory)
        } else if is_aggregate && slot.is_result() {
            (slot.ty, "by value", result_agrees)
        } else if is_aggregate {
            (slot.ty, "by value", argument_agrees)
        } else {
            continue;
        };
        let problem = format!("{} is `{ty}` {how}", crossing.describe(slot));
        report.add(&BY_VALUE, Some(crossing.caller), problem, |target| {
            !agrees(&Shape::of(ty, target), target)
        });
    }
}

fn argument_agrees(shape: &Shape, target: &Target) -> bool {
    let (fields, floats) = (shape.fields(), shape.floats());
    let in_float_registers = is_in_float_registers(shape, target);
    match target.architecture.name {
        // Even in a float register, an argument uses up its words of the parameter area.
        "powerpc64le" | "powerpc64" => {
            (floats == 0 || in_float_registers) && shape.has_a_field_per_word(8)
        }
        _ if in_float_registers => true,
        _ if target.system().kernel == Kernel::Nt => fields == 1 && floats == 0,
        "x86_64" => fields <= 2 && shape.has_a_field_per_word(8),
        "aarch64" => fields <= 2 && floats == 0 && shape.has_a_field_per_word(8),
        "riscv64" | "riscv32" | "loongarch64" => {
            let word = target.architecture.pointer_width / 8;
            let fits = shape.has_a_field_per_word(word) && shape.size() <= 2 * word;
            fields <= 2 && (floats > 0 || fits)
        }
        // A double has a float register of its own, but a float lies in an integer register.
        "mips64el" => !shape.has_single_floats() && shape.has_a_field_per_word(8),
        "armv7" => floats == 0 && shape.has_a_field_per_word(4),
        "i686" | "thumbv7m" => shape.has_a_field_per_word(4),
        _ => fields == 1,
    }
}

fn result_agrees(shape: &Shape, target: &Target) -> bool {
    if !c_returns_in_memory(shape, target) {
        return is_in_float_registers(shape, target) || argument_agrees(shape, target);
    }
    // LLVM turns to memory too once it runs out of registers.
    let registers = match target.architecture.name {
        "aarch64" => 8,
        "s390x" | "powerpc64le" | "powerpc64" | "armv7" | "thumbv7m" => 4,
        "i686" if shape.floats() > 2 => return true,
        "x86_64" | "i686" => 3,
        "riscv64" | "riscv32" | "loongarch64" | "mips64el" => return shape.fields() > 2,
        _ => return shape.fields() > 1,
    };
    shape.integer_words(target.architecture.pointer_width / 8) > registers
}

fn byval_agrees(shape: &Shape, target: &Target) -> bool {
    match target.architecture.name {
        "aarch64" | "s390x" => false,
        "powerpc64le" | "powerpc64" | "armv7" => !is_in_float_registers(shape, target),
        "thumbv7m" => true,
        "mips64el" => shape.floats() == 0,
        _ => c_returns_in_memory(shape, target),
    }
}

fn c_returns_in_memory(shape: &Shape, target: &Target) -> bool {
    match target.architecture.name {
        _ if is_in_float_registers(shape, target) => false,
        _ if target.system().kernel == Kernel::Nt => ![1, 2, 4, 8].contains(&shape.size()),
        "s390x" | "i686" => true,
        "armv7" | "thumbv7m" => shape.size() > 4,
        "riscv32" => shape.size() > 8 && (shape.fields() > 2 || shape.floats() == 0),
        "wasm32" => shape.fields() > 1,
        _ => shape.size() > 16,
    }
}

/// Some ABIs give each field of a struct of equal floats a float register.
fn is_in_float_registers(shape: &Shape, target: &Target) -> bool {
    let registers = match target.architecture.name {
        "aarch64" | "armv7" => 4,
        "powerpc64le" | "powerpc64" => 8,
        _ => 0,
    };
    shape.is_equal_floats() && shape.fields() <= registers
}
