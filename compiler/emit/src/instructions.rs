//! Short ways to write LLVM instructions and small pieces of control flow.

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::basic_block::BasicBlock;
use inkwell::builder::BuilderError;
use inkwell::types::{BasicType, BasicTypeEnum, FunctionType};
use inkwell::values::{BasicMetadataValueEnum, BasicValue, BasicValueEnum, CallSiteValue};
use inkwell::values::{FunctionValue, InstructionOpcode, InstructionValue, MetadataValue};
use inkwell::{AddressSpace, IntPredicate};

use crate::emitter::Emitter;

pub(crate) type Value<'c> = BasicValueEnum<'c>;

/// The builder fails only when it is misused.
pub(crate) trait Built<T> {
    fn built(self) -> T;
}

impl<T> Built<T> for Result<T, BuilderError> {
    fn built(self) -> T {
        self.expect("the builder is in a block, and its operands fit")
    }
}

/// How often a condition holds.
#[derive(Clone, Copy)]
pub(crate) enum Likelihood {
    Likely,
    Unlikely,
    Unknown,
}

impl<'c> Emitter<'c> {
    pub fn i64_type(&self) -> BasicTypeEnum<'c> {
        self.context.i64_type().into()
    }

    pub fn pointer_type(&self) -> BasicTypeEnum<'c> {
        self.context.ptr_type(AddressSpace::default()).into()
    }

    pub fn function_type(
        &self,
        inputs: impl IntoIterator<Item = BasicTypeEnum<'c>>,
        output: Option<BasicTypeEnum<'c>>,
    ) -> FunctionType<'c> {
        let inputs: Vec<_> = inputs.into_iter().map(Into::into).collect();
        match output {
            Some(output) => output.fn_type(&inputs, false),
            None => self.context.void_type().fn_type(&inputs, false),
        }
    }

    /// The low bits of `bits`, as an integer of type `ty`.
    pub fn int(&self, ty: BasicTypeEnum<'c>, bits: u64) -> Value<'c> {
        let ty = ty.into_int_type();
        let mask = u64::MAX >> 64u32.saturating_sub(ty.get_bit_width());
        ty.const_int(bits & mask, false).into()
    }

    pub fn i64(&self, bits: u64) -> Value<'c> {
        self.int(self.i64_type(), bits)
    }

    pub fn null(&self) -> Value<'c> {
        self.pointer_type().const_zero()
    }

    pub fn apply(&self, opcode: InstructionOpcode, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        self.builder.build_binop(opcode, a, b, "").built()
    }

    pub fn convert(
        &self,
        opcode: InstructionOpcode,
        value: Value<'c>,
        to: BasicTypeEnum<'c>,
    ) -> Value<'c> {
        self.builder.build_cast(opcode, value, to, "").built()
    }

    pub fn resize(&self, int: Value<'c>, signed: bool, to: BasicTypeEnum<'c>) -> Value<'c> {
        let (int, to) = (int.into_int_value(), to.into_int_type());
        self.builder
            .build_int_cast_sign_flag(int, to, signed, "")
            .built()
            .into()
    }

    /// Of two integers or two pointers.
    pub fn compare(&self, predicate: IntPredicate, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        let builder = &self.builder;
        let result = match a {
            Value::PointerValue(a) => {
                builder.build_int_compare(predicate, a, b.into_pointer_value(), "")
            }
            _ => builder.build_int_compare(predicate, a.into_int_value(), b.into_int_value(), ""),
        };
        result.built().into()
    }

    pub fn select(&self, condition: Value<'c>, yes: Value<'c>, no: Value<'c>) -> Value<'c> {
        self.builder
            .build_select(condition.into_int_value(), yes, no, "")
            .built()
    }

    /// The address `index * stride` bytes further on in the same object.
    pub fn advance(&self, pointer: Value<'c>, index: Value<'c>, stride: u64) -> Value<'c> {
        let step = self.context.i8_type().array_type(stride as u32);
        let (pointer, index) = (pointer.into_pointer_value(), [index.into_int_value()]);
        // SAFETY: one index is valid for every sized type.
        unsafe { self.builder.build_in_bounds_gep(step, pointer, &index, "") }
            .built()
            .into()
    }

    pub fn offset(&self, pointer: Value<'c>, bytes: u64) -> Value<'c> {
        if bytes == 0 {
            return pointer;
        }
        let (pointer, bytes) = (
            pointer.into_pointer_value(),
            [self.i64(bytes).into_int_value()],
        );
        // SAFETY: one index is valid for every sized type.
        unsafe {
            self.builder
                .build_in_bounds_gep(self.context.i8_type(), pointer, &bytes, "")
        }
        .built()
        .into()
    }

    pub fn call(&self, function: FunctionValue<'c>, arguments: &[Value<'c>]) -> Option<Value<'c>> {
        let arguments: Vec<_> = arguments.iter().map(|&value| value.into()).collect();
        result_of(self.builder.build_call(function, &arguments, "").built())
    }

    pub fn call_pointer(
        &self,
        code: Value<'c>,
        arguments: &[Value<'c>],
        output: Option<BasicTypeEnum<'c>>,
    ) -> CallSiteValue<'c> {
        let ty = self.function_type(arguments.iter().map(Value::get_type), output);
        let arguments: Vec<_> = arguments.iter().map(|&value| value.into()).collect();
        self.builder
            .build_indirect_call(ty, code.into_pointer_value(), &arguments, "")
            .built()
    }

    /// Declares a function of LLVM's or of the runtime's, from its first call.
    pub fn import(
        &self,
        name: &str,
        arguments: &[Value<'c>],
        output: Option<BasicTypeEnum<'c>>,
    ) -> FunctionValue<'c> {
        self.module.get_function(name).unwrap_or_else(|| {
            let ty = self.function_type(arguments.iter().map(Value::get_type), output);
            self.module.add_function(name, ty, None)
        })
    }

    pub fn intrinsic(
        &self,
        name: &str,
        arguments: &[Value<'c>],
        output: BasicTypeEnum<'c>,
    ) -> Value<'c> {
        let function = self.import(&format!("llvm.{name}"), arguments, Some(output));
        self.call(function, arguments).expect("it has an output")
    }

    pub fn give_back(&self, value: Option<Value<'c>>) {
        let value = value.as_ref().map(|value| value as &dyn BasicValue);
        self.builder.build_return(value).built();
    }

    pub fn attribute(&self, name: &str, value: u64) -> Attribute {
        let kind = Attribute::get_named_enum_kind_id(name);
        self.context.create_enum_attribute(kind, value)
    }

    pub fn mark(&self, function: FunctionValue<'c>, attributes: &[&str]) {
        for name in attributes {
            function.add_attribute(AttributeLoc::Function, self.attribute(name, 0));
        }
    }

    pub fn mark_with_text(&self, function: FunctionValue<'c>, key: &str, value: &str) {
        let attribute = self.context.create_string_attribute(key, value);
        function.add_attribute(AttributeLoc::Function, attribute);
    }

    pub fn node(&self, parts: &[BasicMetadataValueEnum<'c>]) -> MetadataValue<'c> {
        self.context.metadata_node(parts)
    }

    /// Tells the optimiser something about an instruction, if the optimiser will run.
    pub fn annotate(&self, instruction: InstructionValue<'c>, kind: &str, node: MetadataValue<'c>) {
        if !self.is_optimised() {
            return;
        }
        let kind = self.context.get_kind_id(kind);
        instruction.set_metadata(node, kind).expect("it is a node");
    }

    pub fn current_block(&self) -> BasicBlock<'c> {
        self.builder
            .get_insert_block()
            .expect("the builder is in a block")
    }

    /// A block right after the current one.
    pub fn new_block(&self) -> BasicBlock<'c> {
        self.context
            .insert_basic_block_after(self.current_block(), "")
    }

    pub fn goto(&self, block: BasicBlock<'c>) {
        self.builder.build_unconditional_branch(block).built();
    }

    pub fn branch(
        &self,
        condition: Value<'c>,
        likelihood: Likelihood,
        yes: BasicBlock<'c>,
        no: BasicBlock<'c>,
    ) {
        let branch = self
            .builder
            .build_conditional_branch(condition.into_int_value(), yes, no)
            .built();
        let weights = match likelihood {
            Likelihood::Likely => [2000, 1],
            Likelihood::Unlikely => [1, 2000],
            Likelihood::Unknown => return,
        };
        let [yes, no] =
            weights.map(|weight| self.context.i32_type().const_int(weight, false).into());
        let name = self.context.metadata_string("branch_weights").into();
        self.annotate(branch, "prof", self.node(&[name, yes, no]));
    }

    pub fn when(
        &mut self,
        condition: Value<'c>,
        likelihood: Likelihood,
        then: impl FnOnce(&mut Self),
    ) {
        let (end, yes) = (self.new_block(), self.new_block());
        self.branch(condition, likelihood, yes, end);
        self.builder.position_at_end(yes);
        then(self);
        self.goto(end);
        self.builder.position_at_end(end);
    }

    /// Gives `value` if the condition holds, and else what `otherwise` writes.
    pub fn keep_or(
        &mut self,
        value: Value<'c>,
        condition: Value<'c>,
        likelihood: Likelihood,
        otherwise: impl FnOnce(&mut Self) -> Value<'c>,
    ) -> Value<'c> {
        let (before, end, no) = (self.current_block(), self.new_block(), self.new_block());
        self.branch(condition, likelihood, end, no);
        self.builder.position_at_end(no);
        let other = otherwise(self);
        self.goto(end);
        self.join(end, (value, before), (other, self.current_block()))
    }

    /// Goes on in `end`, with whichever of two values arrives there.
    fn join(
        &self,
        end: BasicBlock<'c>,
        a: (Value<'c>, BasicBlock<'c>),
        b: (Value<'c>, BasicBlock<'c>),
    ) -> Value<'c> {
        self.builder.position_at_end(end);
        let phi = self.builder.build_phi(a.0.get_type(), "").built();
        phi.add_incoming(&[(&a.0, a.1), (&b.0, b.1)]);
        phi.as_basic_value()
    }

    /// Writes `arm(true)` and `arm(false)`, and joins their values if they have any.
    pub fn either(
        &mut self,
        condition: Value<'c>,
        likelihood: Likelihood,
        mut arm: impl FnMut(&mut Self, bool) -> Option<Value<'c>>,
    ) -> Option<Value<'c>> {
        let (end, no, yes) = (self.new_block(), self.new_block(), self.new_block());
        self.branch(condition, likelihood, yes, no);
        let [yes, no] = [(yes, true), (no, false)].map(|(block, holds)| {
            self.builder.position_at_end(block);
            let value = arm(self, holds);
            self.goto(end);
            Some((value?, self.current_block()))
        });
        self.builder.position_at_end(end);
        Some(self.join(end, yes?, no?))
    }

    /// Writes `case(n)` for each of `cases`, of which at most one is the value of the `i64`.
    pub fn switch(
        &mut self,
        value: Value<'c>,
        cases: &[usize],
        mut case: impl FnMut(&mut Self, usize),
    ) {
        let end = self.new_block();
        let table: Vec<_> = (cases.iter())
            .map(|&case| (self.i64(case as u64).into_int_value(), self.new_block()))
            .collect();
        self.builder
            .build_switch(value.into_int_value(), end, &table)
            .built();
        for (&number, &(_, block)) in cases.iter().zip(&table) {
            self.builder.position_at_end(block);
            case(self, number);
            self.goto(end);
        }
        self.builder.position_at_end(end);
    }

    pub fn for_each(
        &mut self,
        from: Value<'c>,
        to: Value<'c>,
        body: impl FnOnce(&mut Self, Value<'c>),
    ) {
        let before = self.current_block();
        let (end, step, test) = (self.new_block(), self.new_block(), self.new_block());
        self.goto(test);
        self.builder.position_at_end(test);
        let phi = self.builder.build_phi(self.i64_type(), "").built();
        let index = phi.as_basic_value();
        self.branch(
            self.compare(IntPredicate::SLT, index, to),
            Likelihood::Unknown,
            step,
            end,
        );
        self.builder.position_at_end(step);
        body(self, index);
        let next = self.apply(InstructionOpcode::Add, index, self.i64(1));
        self.goto(test);
        phi.add_incoming(&[(&from, before), (&next, self.current_block())]);
        self.builder.position_at_end(end);
    }
}

pub(crate) fn result_of(call: CallSiteValue<'_>) -> Option<Value<'_>> {
    call.try_as_basic_value().basic()
}
