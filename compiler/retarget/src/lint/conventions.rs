//! Calling conventions that a back end lacks. Most back ends abort on one, without naming it.

use inkwell::llvm_sys::LLVMTypeKind::LLVMVoidTypeKind;
use inkwell::module::Module;

use super::{Report, Rule, is_one_of};
use crate::view::{self, Function, Signature};

const CONVENTION: Rule = Rule {
    name: "target-convention",
    mend: "use the default convention, or `fastcc` inside the module",
};

type Architectures = &'static [&'static str];

/// `ccc` and `fastcc`. The numbers are those of LLVM's `CallingConv.h`.
const PORTABLE: [u32; 2] = [0, 8];

/// Conventions that are meant for any target: with the architectures that lack each, and those
/// that lack it only for a function with a result. The tests hold this against `llc`.
const GENERIC: &[(u32, &str, Architectures, Architectures)] = &[
    (
        9,
        "coldcc",
        &["aarch64", "riscv64", "riscv32", "armv7", "thumbv7m"],
        &[],
    ),
    (
        10,
        "ghccc",
        &["wasm32"],
        &["riscv64", "riscv32", "s390x", "armv7", "loongarch64"],
    ),
    (14, "preserve_mostcc", &[], &["armv7"]),
    (15, "preserve_allcc", &["riscv64", "riscv32"], &["armv7"]),
    (16, "swiftcc", &["riscv64", "riscv32"], &[]),
    (17, "cxx_fast_tlscc", &["riscv64", "riscv32"], &[]),
    (18, "tailcc", &["riscv64", "riscv32", "wasm32"], &["armv7"]),
    (20, "swifttailcc", &["riscv64", "riscv32", "wasm32"], &[]),
    (
        21,
        "preserve_nonecc",
        &["riscv64", "riscv32", "armv7", "thumbv7m", "wasm32"],
        &[],
    ),
    (107, "graalcc", &["armv7", "thumbv7m", "wasm32"], &[]),
];

const X86: Architectures = &["x86_64", "i686"];
const ARM: Architectures = &["armv7", "thumbv7m"];

/// Conventions that belong to some architectures. One that is in no table belongs to none.
const OWNED: &[(u32, &str, Architectures)] = &[
    (13, "anyregcc", &["x86_64", "aarch64"]),
    (64, "x86_stdcallcc", X86),
    (65, "x86_fastcallcc", X86),
    (66, "arm_apcscc", ARM),
    (67, "arm_aapcscc", ARM),
    (68, "arm_aapcs_vfpcc", &["armv7"]),
    (70, "x86_thiscallcc", X86),
    (77, "intel_ocl_bicc", X86),
    (78, "x86_64_sysvcc", &["x86_64"]),
    (79, "win64cc", &["x86_64", "aarch64"]),
    (80, "x86_vectorcallcc", X86),
    (83, "x86_intrcc", X86),
    (92, "x86_regcallcc", X86),
    (97, "aarch64_vector_pcs", &["aarch64"]),
    (98, "aarch64_sve_vector_pcs", &["aarch64"]),
    (110, "riscv_vector_cc", &["riscv64", "riscv32"]),
];

pub fn check(module: &Module, report: &mut Report) {
    for function in view::functions(module).filter(|f| !f.value().is_declaration()) {
        let calls = function.calls().map(|call| call.signature());
        for signature in [function.signature()].into_iter().chain(calls) {
            check_signature(signature, function, report);
        }
    }
}

fn check_signature(signature: Signature, function: Function, report: &mut Report) {
    let number = signature.convention();
    if PORTABLE.contains(&number) {
        return;
    }
    if let Some((_, name, lacking, with_result)) = GENERIC.iter().find(|row| row.0 == number) {
        let has_result = signature.function_type().parts()[0].kind() != LLVMVoidTypeKind;
        let depends = has_result && !with_result.is_empty();
        let kind = if depends {
            " for a function with a result"
        } else {
            ""
        };
        let problem = format!("not every back end has the calling convention `{name}`{kind}");
        report.add(&CONVENTION, Some(function), problem, |target| {
            is_one_of(target, lacking) || (has_result && is_one_of(target, with_result))
        });
        return;
    }
    let (name, owners) = match OWNED.iter().find(|row| row.0 == number) {
        Some(&(_, name, owners)) => (name.to_owned(), owners),
        None => (format!("cc {number}"), &[][..]),
    };
    let problem = format!("`{name}` is one back end's calling convention");
    report.add(&CONVENTION, Some(function), problem, |target| {
        !is_one_of(target, owners)
    });
}
