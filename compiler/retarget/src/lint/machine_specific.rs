//! What only some back ends have: their intrinsics, types and assembly.

use std::collections::HashSet;

use inkwell::llvm_sys::LLVMTypeKind;
use inkwell::module::Module;

use super::{Report, Rule, is_one_of};
use crate::view::{self, Call, Function, Type, Value};

const INTRINSIC: Rule = Rule {
    name: "target-intrinsic",
    mend: "use a generic intrinsic or plain instructions, or move the code to a C file that has \
           a version for each target",
};

const TYPE: Rule = Rule {
    name: "target-type",
    mend: "use `double` or `fp128`; leave C's `long double` to a C file",
};

pub const ASSEMBLY: Rule = Rule {
    name: "inline-assembly",
    mend: "move the assembly to a C file that has a version for each target",
};

type Owners = &'static [&'static str];

const X86: Owners = &["x86_64", "i686"];

pub fn check(module: &Module, report: &mut Report) {
    if !view::assembly(module).trim().is_empty() {
        let problem = "the module has top-level assembly, which only one assembler reads";
        report.add(&ASSEMBLY, None, problem.to_owned(), |_| true);
    }
    let variables = view::variables(module).map(Value::value_type);
    check_types(variables.collect(), None, report);

    for function in view::functions(module).filter(|f| !f.value().is_declaration()) {
        for call in function.calls() {
            check_call(call, function, report);
        }
        let mut types = vec![function.value().value_type()];
        for instruction in function.instructions() {
            types.push(instruction.value_type());
            types.extend(instruction.operands().into_iter().map(Value::ty));
        }
        check_types(types, Some(function), report);
    }
}

fn check_call(call: Call, caller: Function, report: &mut Report) {
    if let Some((text, constraints)) = call.called().inline_assembly() {
        // Empty assembly is the portable way to hide a value from the optimiser.
        let names_register = |part: &str| part.contains('{') && !part.starts_with('~');
        if !text.trim().is_empty() || constraints.split(',').any(names_register) {
            let first = text.trim().lines().next().unwrap_or(&constraints);
            let problem = format!("inline assembly `{first}` is for one architecture only");
            report.add(&ASSEMBLY, Some(caller), problem, |_| true);
        }
    }
    let name = call.callee().map(Function::name).unwrap_or_default();
    if let Some(owners) = intrinsic_owners(&name) {
        let problem = format!("`{name}` is one back end's intrinsic");
        report.add(&INTRINSIC, Some(caller), problem, |target| {
            !is_one_of(target, owners)
        });
    }
}

fn check_types(mut pending: Vec<Type>, function: Option<Function>, report: &mut Report) {
    let mut seen = HashSet::new();
    while let Some(ty) = pending.pop() {
        if !seen.insert(ty) {
            continue;
        }
        pending.extend(ty.parts());
        if let Some(owners) = type_owners(ty) {
            let problem = format!("only some back ends have the type `{ty}`");
            report.add(&TYPE, function, problem, |target| {
                !is_one_of(target, owners)
            });
        }
    }
}

fn intrinsic_owners(name: &str) -> Option<Owners> {
    let (family, _) = name.strip_prefix("llvm.")?.split_once('.')?;
    Some(match family {
        "x86" => X86,
        "aarch64" => &["aarch64"],
        "arm" => &["armv7", "thumbv7m"],
        "riscv" => &["riscv64", "riscv32"],
        "s390" => &["s390x"],
        "ppc" => &["powerpc64le", "powerpc64"],
        "loongarch" => &["loongarch64"],
        "mips" => &["mips64el"],
        "wasm" => &["wasm32"],
        "amdgcn" | "bpf" | "dx" | "hexagon" | "nvvm" | "r600" | "spv" | "ve" | "xcore" => &[],
        _ => return None,
    })
}

fn type_owners(ty: Type) -> Option<Owners> {
    Some(match ty.kind() {
        LLVMTypeKind::LLVMX86_FP80TypeKind => X86,
        LLVMTypeKind::LLVMX86_AMXTypeKind => &["x86_64"],
        LLVMTypeKind::LLVMPPC_FP128TypeKind => &["powerpc64le", "powerpc64"],
        LLVMTypeKind::LLVMScalableVectorTypeKind => &["aarch64", "riscv64", "riscv32"],
        LLVMTypeKind::LLVMTargetExtTypeKind => match ty.to_string() {
            name if name.contains("\"aarch64.") => &["aarch64"],
            name if name.contains("\"riscv.") => &["riscv64", "riscv32"],
            _ => &[],
        },
        _ => return None,
    })
}
