//! The module that is being written.

use std::path::Path;

use inkwell::builder::Builder;
use inkwell::context::Context;
use inkwell::module::{Linkage, Module};
use inkwell::types::FunctionType;
use inkwell::values::{FunctionValue, MetadataValue, PointerValue};
use rustc_hash::FxHashMap;
use trimaran_lower::{FunctionId, Program, Types};

use crate::counts::Helper;
use crate::debug::DebugInfo;
use crate::function::Frame;
use crate::memory::AliasClass;

pub(crate) struct Emitter<'c> {
    pub context: &'c Context,
    pub module: Module<'c>,
    pub builder: Builder<'c>,
    pub program: &'c Program,
    pub types: &'c Types,
    pub functions: Vec<FunctionValue<'c>>,
    pub static_arrays: Vec<PointerValue<'c>>,
    pub static_closures: FxHashMap<FunctionId, PointerValue<'c>>,
    pub helpers: FxHashMap<Helper, FunctionValue<'c>>,
    /// The helpers that are declared but have no body yet.
    pub wanted_helpers: Vec<Helper>,
    pub alias_classes: FxHashMap<AliasClass, MetadataValue<'c>>,
    pub debug: Option<DebugInfo<'c>>,
    pub frame: Frame<'c>,
    /// More than the frames of all functions take together, on any target.
    pub total_frame_size: u64,
}

impl<'c> Emitter<'c> {
    pub fn new(context: &'c Context, program: &'c Program, debug_root: Option<&Path>) -> Self {
        let module = context.create_module("tri");
        Self {
            context,
            builder: context.create_builder(),
            debug: debug_root.map(|root| DebugInfo::new(context, &module, program, root)),
            module,
            program,
            types: &program.types,
            functions: Vec::new(),
            static_arrays: Vec::new(),
            static_closures: FxHashMap::default(),
            helpers: FxHashMap::default(),
            wanted_helpers: Vec::new(),
            alias_classes: FxHashMap::default(),
            frame: Frame::default(),
            total_frame_size: 0,
        }
    }

    pub fn emit_program(mut self) -> Module<'c> {
        let program = self.program;
        self.static_arrays = program
            .statics
            .iter()
            .map(|it| self.static_array(it))
            .collect();
        self.functions = program
            .functions
            .iter()
            .map(|it| self.declare_function(it))
            .collect();
        self.export_entry();
        for (index, function) in program.functions.iter().enumerate() {
            self.define_function(function, self.functions[index]);
        }
        self.builder.unset_current_debug_location();
        while let Some(helper) = self.wanted_helpers.pop() {
            self.define_helper(helper);
        }
        self.export_tables();
        if let Some(debug) = self.debug.take() {
            debug.finish();
        }
        self.module
    }

    /// The dot keeps the name from standing in for a C function. LLVM numbers any repeats.
    pub fn add_private_function(&self, name: &str, ty: FunctionType<'c>) -> FunctionValue<'c> {
        let name = format!("tri.{name}");
        let function = self.module.add_function(&name, ty, Some(Linkage::Internal));
        self.mark(function, &["nounwind"]);
        function
    }
}
