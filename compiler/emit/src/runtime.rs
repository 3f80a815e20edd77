//! The interface to the C runtime, which `runtime/c/tri.h` declares from the other side.

use inkwell::GlobalVisibility;
use inkwell::attributes::AttributeLoc;
use inkwell::module::Linkage;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{GlobalValue, InstructionOpcode as Opcode};
use trimaran_lower::{Root, heap};

use crate::emitter::Emitter;
use crate::instructions::{Built, Likelihood, Value};
use crate::memory::{AliasClass, instruction};

/// The largest block that has a free list.
pub(crate) const MAX_SMALL_BLOCK: u64 = 1024;

/// Values of LLVM's `memory` attribute, which has two bits for each kind of memory.
const READS_ARGUMENTS: u64 = 0b01;
const CHANGES_ITS_OWN_STATE: u64 = 0b11 << 2;

impl<'c> Emitter<'c> {
    /// Calls `tri_NAME`.
    pub fn runtime(
        &self,
        name: &str,
        arguments: &[Value<'c>],
        output: Option<BasicTypeEnum<'c>>,
    ) -> Option<Value<'c>> {
        let function = self.import(&format!("tri_{name}"), arguments, output);
        let touches = |memory| {
            function.add_attribute(AttributeLoc::Function, self.attribute("memory", memory))
        };
        self.mark(function, &["nounwind"]);
        if name.starts_with("panic") {
            self.mark(function, &["noreturn", "cold"]);
            touches(READS_ARGUMENTS | CHANGES_ITS_OWN_STATE);
        } else if name.starts_with("string_") {
            self.mark(function, &["willreturn"]);
            touches(READS_ARGUMENTS);
        } else if name.starts_with("array_") && output.is_some() {
            for (fact, value) in [("dereferenceable", heap::ARRAY_ELEMENTS), ("align", 8)] {
                function.add_attribute(AttributeLoc::Return, self.attribute(fact, value));
            }
        }
        self.call(function, arguments)
    }

    /// Calls a `tri_NAME` that gives a block.
    pub fn runtime_block(&self, name: &str, arguments: &[Value<'c>]) -> Value<'c> {
        self.runtime(name, arguments, Some(self.pointer_type()))
            .expect("it has an output")
    }

    /// The address of the variable `tri_NAME`.
    pub fn runtime_variable(&self, name: &str, ty: BasicTypeEnum<'c>) -> Value<'c> {
        self.hidden_variable(&format!("tri_{name}"), ty)
    }

    fn hidden_variable(&self, name: &str, ty: BasicTypeEnum<'c>) -> Value<'c> {
        let variable = self.module.get_global(name).unwrap_or_else(|| {
            let variable = self.module.add_global(ty, None, name);
            variable.set_visibility(GlobalVisibility::Hidden);
            variable.set_alignment(8);
            variable
        });
        variable.as_pointer_value().into()
    }

    /// Loads a variable that the runtime sets once, before the program starts.
    pub fn runtime_setting(&mut self, name: &str, ty: BasicTypeEnum<'c>) -> Value<'c> {
        let value = self.load(ty, self.runtime_variable(name, ty), AliasClass::Anything);
        self.annotate(instruction(value), "invariant.load", self.node(&[]));
        value
    }

    /// Calls `tri_panic_FAULT` if the condition holds.
    pub fn fail_if(&mut self, condition: Value<'c>, fault: &str, arguments: &[Value<'c>]) {
        self.check(condition, false, fault, arguments);
    }

    pub fn fail_unless(&mut self, condition: Value<'c>, fault: &str, arguments: &[Value<'c>]) {
        self.check(condition, true, fault, arguments);
    }

    fn check(&mut self, condition: Value<'c>, wanted: bool, fault: &str, arguments: &[Value<'c>]) {
        if condition.into_int_value().get_zero_extended_constant() == Some(wanted.into()) {
            return;
        }
        let (passed, failed) = (self.new_block(), self.new_block());
        // LLVM already treats a block that never returns as cold, so this branch needs no weights.
        let (yes, no) = if wanted {
            (passed, failed)
        } else {
            (failed, passed)
        };
        self.branch(condition, Likelihood::Unknown, yes, no);
        self.builder.position_at_end(failed);
        self.runtime(&format!("panic_{fault}"), arguments, None);
        self.builder.build_unreachable().built();
        self.builder.position_at_end(passed);
    }

    /// Defines what the runtime expects of a program.
    pub fn export_root(&mut self, root: &Root) {
        let entry = self.functions[root.entry.index()];
        entry.as_global_value().set_name("tri_main");
        entry.set_linkage(Linkage::External);

        let names = root.file_names.iter();
        let names: Vec<u8> = names.flat_map(|name| name.bytes().chain([0])).collect();
        self.export(
            "tri_file_names",
            self.context.const_string(&names, false).into(),
        );

        let i64 = self.context.i64_type();
        let anchors = root.anchors.iter();
        let anchors = anchors.flat_map(|it| [it.id.into(), it.file.into(), it.line, it.column]);
        let anchors: Vec<_> = anchors.map(|it| i64.const_int(it as u64, false)).collect();
        self.export("tri_anchors", i64.const_array(&anchors).into());
        self.define_stack_reserve(&root.frames_symbols);
    }

    /// The reserve is twice the size of all frames, because inlining can repeat a function's slots
    /// in the frame of another.
    fn define_stack_reserve(&mut self, frames_symbols: &[String]) {
        let i64 = self.i64_type();
        let function = self.import("tri_stack_reserve", &[], Some(i64));
        self.mark(function, &["nounwind"]);
        self.builder
            .position_at_end(self.context.append_basic_block(function, ""));
        let mut total = self.i64(self.total_frame_size);
        for symbol in frames_symbols {
            let size = self.load(i64, self.hidden_variable(symbol, i64), AliasClass::Anything);
            total = self.apply(Opcode::Add, total, size);
        }
        self.give_back(Some(self.apply(Opcode::Add, total, total)));
    }

    pub fn export_frame_size(&self) {
        let size = self.export(&self.piece.frames_symbol, self.i64(self.total_frame_size));
        size.set_visibility(GlobalVisibility::Hidden);
    }

    fn export(&self, name: &str, value: Value<'c>) -> GlobalValue<'c> {
        let constant = self.module.add_global(value.get_type(), None, name);
        constant.set_initializer(&value);
        constant.set_constant(true);
        constant.set_alignment(8);
        constant
    }
}
