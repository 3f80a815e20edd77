//! The module that is being written.

use inkwell::GlobalVisibility;
use inkwell::builder::Builder;
use inkwell::context::Context;
use inkwell::module::{Linkage, Module};
use inkwell::types::FunctionType;
use inkwell::values::{FunctionValue, GlobalValue, MetadataValue, PointerValue};
use rustc_hash::FxHashMap;
use trimaran_lower::{self as lower, FunctionId, Goal, Piece, Types};

use crate::counts::Helper;
use crate::debug::DebugInfo;
use crate::function::Frame;
use crate::memory::AliasClass;

pub(crate) struct Emitter<'c> {
    pub context: &'c Context,
    pub module: Module<'c>,
    pub builder: Builder<'c>,
    pub piece: &'c Piece,
    pub types: &'c Types,
    pub functions: Vec<FunctionValue<'c>>,
    pub static_arrays: Vec<PointerValue<'c>>,
    pub globals: Vec<PointerValue<'c>>,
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
    pub fn new(context: &'c Context, piece: &'c Piece, debug_root: Option<&str>) -> Self {
        let module = context.create_module("tri");
        Self {
            context,
            builder: context.create_builder(),
            debug: debug_root.map(|root| DebugInfo::new(context, &module, root)),
            module,
            piece,
            types: &piece.types,
            functions: Vec::new(),
            static_arrays: Vec::new(),
            globals: Vec::new(),
            static_closures: FxHashMap::default(),
            helpers: FxHashMap::default(),
            wanted_helpers: Vec::new(),
            alias_classes: FxHashMap::default(),
            frame: Frame::default(),
            total_frame_size: 0,
        }
    }

    pub fn emit_piece(mut self) -> Module<'c> {
        let piece = self.piece;
        self.static_arrays = piece
            .statics
            .iter()
            .map(|it| self.static_array(it))
            .collect();
        self.globals = piece
            .globals
            .iter()
            .map(|it| self.declare_global(it))
            .collect();
        for function in &piece.functions {
            let declared = self.declare_function(&function.item);
            link(declared.as_global_value(), &function.linkage);
            self.functions.push(declared);
        }
        for (index, function) in piece.functions.iter().enumerate() {
            if !function.is_imported() {
                self.define_function(&function.item, self.functions[index]);
            }
        }
        self.builder.unset_current_debug_location();
        while let Some(helper) = self.wanted_helpers.pop() {
            self.define_helper(helper);
        }
        match &piece.root {
            Some(root) => self.export_root(root),
            None => self.export_frame_size(),
        }
        if let Some(debug) = self.debug.take() {
            debug.finish();
        }
        self.module
    }

    pub fn is_optimised(&self) -> bool {
        self.piece.goal == Goal::Speed
    }

    /// The dot keeps the name from standing in for a C function. LLVM numbers any repeats.
    pub fn add_private_function(&self, name: &str, ty: FunctionType<'c>) -> FunctionValue<'c> {
        let name = format!("tri.{name}");
        let function = self.module.add_function(&name, ty, Some(Linkage::Internal));
        self.mark(function, &["nounwind"]);
        function
    }
}

/// Lets the pieces of a program share something that was declared as private.
pub(crate) fn link(value: GlobalValue, linkage: &lower::Linkage) {
    if let lower::Linkage::Exported(symbol) | lower::Linkage::Imported(symbol) = linkage {
        value.set_name(symbol);
        value.set_linkage(Linkage::External);
        value.set_visibility(GlobalVisibility::Hidden);
    }
}
