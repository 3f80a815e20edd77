//! Recognises IR that was written for another target.
//!
//! Its front end has already fixed sizes, offsets and calling conventions, so it would build
//! and then misbehave.

use inkwell::attributes::AttributeLoc;
use inkwell::module::Module;
use inkwell::targets::{ByteOrdering, TargetData, TargetMachine};
use trimaran_targets::{Architecture, Target};
use trimaran_worker::Refusal;

const CPU_ATTRIBUTES: [&str; 3] = ["target-cpu", "target-features", "tune-cpu"];

pub fn refuse(module: &Module, name: &str, target: &Target) -> Result<(), Refusal> {
    let (line, claim) = if !triple_fits(module, target) {
        let claim = format!("its triple is `{}`", own_triple(module));
        ("target triple", claim)
    } else if let Some(conflict) = layout_conflict(module, target) {
        ("target datalayout", format!("its datalayout {conflict}"))
    } else {
        return Ok(());
    };
    Err(Refusal::OtherTarget(format!(
        "{name} is not for {target}: {claim}\n\
         If the IR is portable, emit it with no `{line}` or set `ignore-triple = true` \
         (`trimaran lint` shows what else ties it to a target). If it is not, put `{{target}}` in \
         the front end's command, so that it runs once for each target, or `skip` the case on \
         this one."
    )))
}

/// Leaves the choice of CPU and features to the target. A module whose triple names the target's
/// architecture keeps its own, since its functions may need them.
pub fn forget_cpu(module: &Module, target: &Target) {
    let triple = own_triple(module);
    if triple.split('-').next().and_then(architecture) == Some(target.architecture) {
        return;
    }
    for function in module.get_functions() {
        for key in CPU_ATTRIBUTES {
            function.remove_string_attribute(AttributeLoc::Function, key);
        }
    }
}

pub fn own_triple(module: &Module) -> String {
    module.get_triple().as_str().to_string_lossy().into_owned()
}

pub fn own_layout(module: &Module) -> String {
    let layout = module.get_data_layout();
    layout.as_str().to_string_lossy().into_owned()
}

/// Whether the module's triple, as far as it says anything, has the target's ABI.
pub fn triple_fits(module: &Module, target: &Target) -> bool {
    let triple = TargetMachine::normalize_triple(&module.get_triple());
    let triple = triple.as_str().to_string_lossy();
    let parts: Vec<&str> = triple.split('-').collect();
    let stated = |index: usize| {
        let part = parts.get(index).copied();
        part.filter(|part| !["", "unknown", "none"].contains(part))
    };
    stated(0).is_none_or(|name| architecture(name) == Some(target.architecture))
        && stated(2).is_none_or(|system| system_fits(system, target))
        && stated(3).is_none_or(|environment| !changes_abi(environment, target))
}

/// What the module's datalayout says that is untrue of the target.
pub fn layout_conflict(module: &Module, target: &Target) -> Option<String> {
    let layout = own_layout(module);
    if layout.is_empty() {
        return None;
    }
    let layout = TargetData::create(&layout);
    let big_endian = layout.get_byte_ordering() == ByteOrdering::BigEndian;
    let pointer_width = layout.get_pointer_byte_size(None) * 8;
    if big_endian != target.architecture.big_endian {
        let order = if big_endian { "big" } else { "little" };
        Some(format!("is {order}-endian"))
    } else if pointer_width != target.architecture.pointer_width {
        Some(format!("has {pointer_width}-bit pointers"))
    } else {
        None
    }
}

fn architecture(name: &str) -> Option<&'static Architecture> {
    let is_arm = name.starts_with("armv") || name.starts_with("thumb");
    Architecture::named(match name {
        "i486" | "i586" => "i686",
        "x86_64h" => "x86_64",
        "thumbv7m" | "thumbv7em" | "armv7m" | "armv7em" => "thumbv7m",
        _ if is_arm && !name.contains("eb") => "armv7",
        _ => name,
    })
}

fn system_fits(system: &str, target: &Target) -> bool {
    let names = target.system().llvm_os;
    // A version may follow the name.
    names.iter().any(|name| system.starts_with(name))
}

/// Whether a triple's last part asks for narrow pointers, or for floats in other registers than the
/// target's.
fn changes_abi(environment: &str, target: &Target) -> bool {
    let has_soft_floats = target.llvm_triple().ends_with("eabi");
    let other_floats = if has_soft_floats { "eabihf" } else { "eabi" };
    let endings = ["x32", "ilp32", "abin32", "sf", "f32", other_floats];
    endings.iter().any(|ending| environment.ends_with(ending))
}
