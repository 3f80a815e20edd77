//! DWARF: lines, functions, and the variables whose values a debugger can show.

use inkwell::context::Context;
use inkwell::debug_info::*;
use inkwell::llvm_sys::debuginfo::LLVMDIBuilderInsertDeclareRecordAtEnd;
use inkwell::module::{FlagBehavior, Module};
use inkwell::values::{AsValueRef, FunctionValue};
use rustc_hash::FxHashMap;
use trimaran_lower::{Function, LocalInfo, Position, Shape, TypeId, Types};

use crate::emitter::Emitter;
use crate::memory::Storage;

// Encodings of base types, from the DWARF standard.
const BOOLEAN: u32 = 0x02;
const FLOAT: u32 = 0x04;
const SIGNED: u32 = 0x05;
const UNSIGNED: u32 = 0x07;

pub(crate) struct DebugInfo<'c> {
    builder: DebugInfoBuilder<'c>,
    /// The folder that the names of the sources are relative to.
    root: String,
    /// What types are said to be declared in.
    unit: DIFile<'c>,
    types: FxHashMap<TypeId, Option<DIType<'c>>>,
    /// The function being written, if it is in a source, and its file.
    scope: Option<(DIScope<'c>, DIFile<'c>)>,
}

impl<'c> DebugInfo<'c> {
    pub fn new(context: &'c Context, module: &Module<'c>, root: &str) -> Self {
        for (flag, value) in [
            ("Debug Info Version", debug_metadata_version()),
            ("Dwarf Version", 4),
        ] {
            let value = context.i32_type().const_int(value.into(), false);
            module.add_basic_value_flag(flag, FlagBehavior::Warning, value);
        }
        let (builder, unit) = module.create_debug_info_builder(
            false,
            DWARFSourceLanguage::C,
            "tri",
            root,
            "Trimaran",
            false,
            "",
            0,
            "",
            DWARFEmissionKind::Full,
            0,
            false,
            false,
            "",
            "",
        );
        Self {
            root: root.to_owned(),
            unit: unit.get_file(),
            builder,
            types: FxHashMap::default(),
            scope: None,
        }
    }

    pub fn finish(self) {
        self.builder.finalize();
    }

    /// Numbers, and records with their numbers. A block may be freed while its variable is in
    /// scope, so what is on the heap is left out.
    fn describe(&mut self, types: &Types, ty: TypeId) -> Option<DIType<'c>> {
        if let Some(&known) = self.types.get(&ty) {
            return known;
        }
        let (name, bits) = (&types[ty].name, 8 * types[ty].size);
        let number = |encoding| {
            let number = self
                .builder
                .create_basic_type(name, bits, encoding, DIFlags::ZERO);
            number.ok().map(|number| number.as_type())
        };
        let described = match &types[ty].shape {
            Shape::Bool => number(BOOLEAN),
            Shape::Float => number(FLOAT),
            Shape::Int(int) => number(if int.is_signed() { SIGNED } else { UNSIGNED }),
            Shape::Record(_) => Some(self.describe_record(types, ty)),
            _ => None,
        };
        self.types.insert(ty, described);
        described
    }

    fn describe_record(&mut self, types: &Types, ty: TypeId) -> DIType<'c> {
        let (file, flags) = (self.unit, DIFlags::ZERO);
        let scope = file.as_debug_info_scope();
        let members = types.fields(ty, 0).iter().filter_map(|field| {
            let (part, bits, offset) = (
                self.describe(types, field.ty)?,
                8 * types[field.ty].size,
                8 * field.offset,
            );
            let member = self.builder.create_member_type(
                scope,
                &field.name,
                file,
                0,
                bits,
                0,
                offset,
                flags,
                part,
            );
            Some(member.as_type())
        });
        let members: Vec<DIType> = members.collect();
        let (name, bits) = (&types[ty].name, 8 * types[ty].size);
        (self.builder)
            .create_struct_type(
                scope, name, file, 0, bits, 0, flags, None, &members, 0, None, "",
            )
            .as_type()
    }
}

impl<'c> Emitter<'c> {
    pub fn begin_debug_scope(&mut self, function: &Function, declared: FunctionValue<'c>) {
        let Some(debug) = &mut self.debug else { return };
        debug.scope = function.source.as_ref().map(|(file, position)| {
            let (file, line) = (debug.builder.create_file(file, &debug.root), position.line);
            let ty = debug
                .builder
                .create_subroutine_type(file, None, &[], DIFlags::ZERO);
            let (scope, name) = (file.as_debug_info_scope(), &function.name);
            let subprogram = (debug.builder).create_function(
                scope,
                name,
                None,
                file,
                line,
                ty,
                true,
                true,
                line,
                DIFlags::ZERO,
                false,
            );
            declared.set_subprogram(subprogram);
            (subprogram.as_debug_info_scope(), file)
        });
        self.mark_with_text(declared, "frame-pointer", "all");
    }

    pub fn is_shown_in_debugger(&self, local: &LocalInfo) -> bool {
        let shape = &self.types[local.ty].shape;
        let is_described = matches!(
            shape,
            Shape::Bool | Shape::Int(_) | Shape::Float | Shape::Record(_)
        );
        local.variable.is_some() && is_described
    }

    pub fn describe_variables(&mut self, function: &Function) {
        let block = self.current_block();
        let Some(debug) = &mut self.debug else { return };
        let Some((scope, file)) = debug.scope else {
            return;
        };
        for (index, (local, held)) in function.locals.iter().zip(&self.frame.locals).enumerate() {
            let (Some((name, position)), Storage::Memory(address, _)) =
                (&local.variable, held.storage)
            else {
                continue;
            };
            let Some(ty) = debug.describe(self.types, local.ty) else {
                continue;
            };
            let (builder, line) = (&debug.builder, position.line);
            let mut parameters = (1..).zip(&function.parameters);
            let variable = match parameters.find(|(_, it)| it.local.index() == index) {
                Some((number, _)) => builder.create_parameter_variable(
                    scope,
                    name,
                    number,
                    file,
                    line,
                    ty,
                    false,
                    DIFlags::ZERO,
                ),
                None => builder.create_auto_variable(
                    scope,
                    name,
                    file,
                    line,
                    ty,
                    false,
                    DIFlags::ZERO,
                    0,
                ),
            };
            let location = builder.create_debug_location(self.context, line, 0, scope, None);
            // LLVM gives a debug record here, which inkwell's `insert_declare_at_end` mistakes for
            // an instruction. So the C API is called directly.
            // SAFETY: every handle is live, and of this module.
            unsafe {
                LLVMDIBuilderInsertDeclareRecordAtEnd(
                    builder.as_mut_ptr(),
                    address.as_value_ref(),
                    variable.as_mut_ptr(),
                    builder.create_expression(Vec::new()).as_mut_ptr(),
                    location.as_mut_ptr(),
                    block.as_mut_ptr(),
                );
            }
        }
    }

    /// Leaves the location as it is when there is no position.
    pub fn set_debug_location(&self, position: Option<Position>) {
        if let (Some(debug), Some(at)) = (&self.debug, position)
            && let Some((scope, _)) = debug.scope
        {
            let location =
                debug
                    .builder
                    .create_debug_location(self.context, at.line, at.column, scope, None);
            self.builder.set_current_debug_location(location);
        }
    }
}
