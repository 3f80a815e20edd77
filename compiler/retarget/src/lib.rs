//! Turns anybody's LLVM IR into an object for a target, and lints it. Also runs FileCheck and lld.
//!
//! This crate never knows which compiler wrote the IR, and never repairs it: a repair would hide
//! the bug that its author came to find. LLVM ends the process on IR that it cannot select, so
//! call this crate from a process that may die.

#![warn(missing_docs)]

mod c_abi;
mod code_model;
mod constructors;
mod diagnostics;
mod file_check;
mod foreign;
mod lint;
mod lld;
mod machine;
mod parse;
mod prune;
mod stderr;
mod symbols;
mod view;
mod wasi;

use std::collections::HashMap;

use code_model::Model;
use diagnostics::Diagnostics;
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::targets::{CodeModel, FileType};
use machine::Machine;
use trimaran_targets::{ObjectFormat, Profile, Target};
use trimaran_worker::{
    Backend, Checked, Compiled, FileCheck, Finding, Ir, Part, Product, Refusal, Retarget, Symbols,
};

pub use lld::link;

/// LLVM, kept ready from one job to the next.
#[derive(Default)]
pub struct Llvm {
    machines: HashMap<(Target, Profile), Machine>,
}

impl Llvm {
    /// Sets nothing up until the first job.
    pub fn new() -> Llvm {
        Llvm::default()
    }

    /// The version that is linked in, such as `22.1.8`.
    pub fn version() -> String {
        let (major, minor, patch) = inkwell::support::get_llvm_version();
        format!("{major}.{minor}.{patch}")
    }
}

impl Backend for Llvm {
    /// The product depends on the bytes of `ir`, on `how` and `part`, and on nothing else.
    fn retarget(
        &mut self,
        ir: Ir,
        how: &Retarget,
        part: Option<&Part>,
    ) -> Result<Compiled, Refusal> {
        let key = (how.target.clone(), how.profile);
        let mut machine = match self.machines.remove(&key) {
            Some(machine) => machine,
            None => Machine::new(&how.target, how.profile, CodeModel::Default)?,
        };
        let product = build(ir, how, part, &mut machine);
        if machine.is_reusable() {
            self.machines.insert(key, machine);
        }
        product
    }

    fn lint(&mut self, ir: Ir) -> Result<Vec<Finding>, Refusal> {
        inspect(ir, lint::findings)
    }

    /// What the module offers and needs, before any pass has run.
    fn symbols(&mut self, ir: Ir) -> Result<Symbols, Refusal> {
        inspect(ir, symbols::of)
    }

    fn text(&mut self, ir: Ir) -> Result<String, Refusal> {
        inspect(ir, |module| module.print_to_string().to_string())
    }

    fn file_check(&mut self, check: &FileCheck, input: &[u8]) -> Result<Checked, Refusal> {
        file_check::run(check, input)
    }
}

fn build(
    ir: Ir,
    how: &Retarget,
    part: Option<&Part>,
    machine: &mut Machine,
) -> Result<Compiled, Refusal> {
    let target = &how.target;
    let context = Context::create();
    let diagnostics = Diagnostics::of(&context);
    let module = parse::module(&context, ir, machine.layout())?;
    if how.ignore_triple {
        foreign::forget_cpu(&module, target);
    } else {
        foreign::refuse(&module, ir.name, target)?;
    }
    machine.adopt(&module);
    parse::verify(&module, ir.name)?;

    c_abi::apply(&module, target);
    if target.system().object_format == ObjectFormat::Wasm {
        wasi::name_entry(&module, ir.name)?;
    }
    let mut compiled = Compiled {
        has_assembly: view::has_assembly(&module),
        ..Compiled::default()
    };
    let mut own_machine = None;
    if let Some(model) = Model::of(&module) {
        let llvm = model
            .on(target)
            .ok_or_else(|| model.refusal(ir.name, target))?;
        own_machine = Some(Machine::new(target, how.profile, llvm)?);
        compiled.driver_flags = model.driver_flags(target);
    }
    let machine = own_machine.as_mut().unwrap_or(machine);
    let file_type = match how.product {
        Product::TargetIr => {
            compiled.bytes = module.print_to_string().to_bytes().to_vec();
            return Ok(compiled);
        }
        Product::Object => FileType::Object,
        Product::Assembly => FileType::Assembly,
    };

    let mut named = None;
    match part {
        Some(Part::Reachable { names }) => {
            compiled.outline = prune::keep_reachable(&module, names, how.profile);
        }
        Some(Part::Only { functions }) => named = Some(prune::keep_only(&module, functions)),
        None => {}
    }
    machine.optimise(&module)?;
    constructors::arrange(&module, target.system().object_format);
    compiled.bytes = machine.emit(&module, file_type)?;
    diagnostics.check(ir.name)?;
    compiled.warnings = diagnostics.warnings(ir.name);
    if let Some(named) = named {
        let helpers = prune::helpers(&compiled.bytes, &named);
        compiled.outline.helpers =
            helpers.map_err(|error| Refusal::Unsupported(error.to_string()))?;
    }
    Ok(compiled)
}

fn inspect<T>(ir: Ir, look: impl FnOnce(&Module) -> T) -> Result<T, Refusal> {
    let context = Context::create();
    let diagnostics = Diagnostics::of(&context);
    let module = parse::module(&context, ir, "")?;
    parse::verify(&module, ir.name)?;
    diagnostics.check(ir.name)?;
    Ok(look(&module))
}
