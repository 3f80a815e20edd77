//! Variadic functions: C's, called as if they were fixed, and the module's own.

use inkwell::llvm_sys::LLVMOpcode::LLVMVAArg;
use inkwell::llvm_sys::LLVMTypeKind::LLVMDoubleTypeKind;
use inkwell::module::Module;
use trimaran_targets::{Kernel, Target};

use super::boundary::Crossing;
use super::{Report, Rule, is_one_of};
use crate::view::{self, Type};

const AS_FIXED: Rule = Rule {
    name: "variadic-as-fixed",
    mend: "declare it with `...` after C's named parameters, and give every call that type, as in \
           `call i32 (ptr, ...) @printf(…)`",
};

const VA_ARG: Rule = Rule {
    name: "va-arg",
    mend: "define the variadic function in a C file, or pass a pointer to an array",
};

pub fn check(crossing: &Crossing, report: &mut Report) {
    let name = crossing.callee.name();
    let Some(named) = named_parameters(&name) else {
        return;
    };
    let caller = Some(crossing.caller);
    let is_right = |ty: Type| ty.is_variadic() && ty.parts().len() == 1 + named;
    let (called, declared) = (
        crossing.call.function_type(),
        crossing.callee.signature().function_type(),
    );
    let truth = format!("C's `{name}` is variadic after argument {named}");
    if !is_right(called) {
        let problem = format!("{truth}, but is called as `{called}`");
        report.add(&AS_FIXED, caller, problem, |target| {
            call_breaks(called, named, target)
        });
    } else if !is_right(declared) {
        let problem = format!("{truth}, but is declared as `{declared}`");
        // WebAssembly's linker checks the declared type.
        report.add(&AS_FIXED, caller, problem, |target| {
            target.system().kernel == Kernel::Wasi
        });
    }
}

pub fn check_va_arg(module: &Module, report: &mut Report) {
    for function in view::functions(module) {
        let mut instructions = function.instructions();
        if instructions.any(|instruction| instruction.opcode() == Some(LLVMVAArg)) {
            let problem = "`va_arg` is not implemented for every target's `va_list`".to_owned();
            report.add(&VA_ARG, Some(function), problem, va_arg_breaks);
        }
    }
}

fn call_breaks(called: Type, named: usize, target: &Target) -> bool {
    let parts = called.parts();
    let mut wrongly_named = parts.iter().skip(1 + named);
    let has_double = wrongly_named.any(|ty| ty.kind() == LLVMDoubleTypeKind);
    let is_fixed = !called.is_variadic();
    match (target.architecture.name, target.system().kernel) {
        // Variadic arguments go in a buffer, whose address is one more parameter.
        ("wasm32", _) => true,
        // They go on the stack, and named ones in registers.
        ("aarch64", Kernel::Darwin) => parts.len() != 1 + named,
        // The callee spills into an area that only a variadic call reserves.
        ("powerpc64le" | "powerpc64", _) => is_fixed,
        // A variadic double goes in an integer register.
        ("riscv64" | "riscv32" | "loongarch64" | "mips64el", _) => has_double,
        // The same, or the call must say how many float registers it used.
        ("x86_64" | "armv7", _) => has_double && is_fixed,
        _ => false,
    }
}

/// These have a `va_list` that the generic lowering misreads: a struct, or 8-byte slots.
fn va_arg_breaks(target: &Target) -> bool {
    match target.system().kernel {
        Kernel::Nt => true,
        kernel => kernel == Kernel::Linux && is_one_of(target, &["aarch64", "s390x"]),
    }
}

/// How many parameters come before the `...` of a function of the C library.
fn named_parameters(name: &str) -> Option<usize> {
    let glibc_prefixes = ["__isoc99_", "__isoc23_"];
    let plain = glibc_prefixes.iter().find_map(|p| name.strip_prefix(p));
    Some(match plain.unwrap_or(name) {
        "printf" | "scanf" | "wprintf" | "wscanf" | "syscall" | "prctl" => 1,
        "fprintf" | "sprintf" | "dprintf" | "asprintf" | "fwprintf" | "fscanf" | "sscanf"
        | "fwscanf" | "swscanf" | "syslog" | "open" | "open64" | "fcntl" | "ioctl" | "execl"
        | "execle" | "execlp" | "sem_open" | "__printf_chk" => 2,
        "snprintf" | "swprintf" | "openat" | "__fprintf_chk" => 3,
        "mremap" | "__sprintf_chk" => 4,
        "__snprintf_chk" => 5,
        _ => return None,
    })
}
