//! Maths on `fp128`, which LLVM leaves to the C library.
//!
//! For `llvm.sqrt.f128` it calls `sqrtl` or `sqrtf128`. The first is wrong where `long double` is
//! another type, and only glibc has the second. Arithmetic, comparisons and casts go to the
//! compiler's own runtime, which is right everywhere.

use inkwell::llvm_sys::LLVMOpcode::LLVMFRem;
use inkwell::llvm_sys::LLVMTypeKind::LLVMFP128TypeKind;
use inkwell::module::Module;
use trimaran_targets::{Kernel, Platform, Target};

use super::{Report, Rule, is_one_of};
use crate::view::{self, Call, Value};

const MATHS: Rule = Rule {
    name: "fp128-maths",
    mend: "compute it in `double`, or call a function of your own runtime",
};

/// The intrinsics that become calls of the C library's functions of the same name.
const LIBRARY_CALLS: &str = "acos asin atan atan2 ceil cos cosh exp exp10 exp2 floor fma frem frexp \
    ldexp llrint llround log log10 log2 lrint lround maxnum minnum modf nearbyint pow rint round \
    roundeven sin sincos sinh sqrt tan tanh trunc";

pub fn check(module: &Module, report: &mut Report) {
    for function in view::functions(module) {
        for (operation, breaks) in function.instructions().filter_map(operation) {
            let problem =
                format!("`{operation}` on `fp128` needs a function that not every C library has");
            report.add(&MATHS, Some(function), problem, breaks);
        }
    }
}

type Breaks = fn(&Target) -> bool;

/// What the instruction does, if that is maths on `fp128`.
fn operation(instruction: Value) -> Option<(String, Breaks)> {
    let (name, operand) = match Call::new(instruction) {
        Some(call) => (call.callee()?.name(), *call.arguments().first()?),
        None if instruction.opcode()? == LLVMFRem => ("frem".to_owned(), instruction),
        None => return None,
    };
    // A vector's one part is its element.
    let scalar = operand.ty().parts().pop().unwrap_or(operand.ty());
    if scalar.kind() != LLVMFP128TypeKind {
        return None;
    }
    if instruction.opcode() == Some(LLVMFRem) {
        return Some((name, lacks_maths));
    }
    let intrinsic = name.strip_prefix("llvm.")?;
    let (stem, _) = intrinsic
        .trim_start_matches("experimental.constrained.")
        .split_once('.')?;
    let breaks: Breaks = match stem {
        // The other back ends abort, or call a function of C23.
        "minimum" | "maximum" => |target| !is_one_of(target, &["s390x"]),
        _ if LIBRARY_CALLS.split(' ').any(|known| known == stem) => lacks_maths,
        _ => return None,
    };
    Some((format!("llvm.{stem}"), breaks))
}

fn lacks_maths(target: &Target) -> bool {
    let long_double_is_fp128 = is_one_of(
        target,
        &[
            "aarch64",
            "loongarch64",
            "mips64el",
            "riscv32",
            "riscv64",
            "s390x",
            "wasm32",
        ],
    ) && target.system().kernel != Kernel::Darwin;
    let has_float128 =
        target.platform == Platform::Glibc && is_one_of(target, &["x86_64", "i686", "powerpc64le"]);
    !long_double_is_fp128 && !has_float128
}
