//! The blocks and instructions of a function.

use std::fmt;

use trimaran_lower::flat::*;
use trimaran_lower::{BinaryOp, BlockId};

use crate::Printer;
use crate::debug::Scope;
use crate::metadata::Node;
use crate::signature::{C_ATTRIBUTES, extension, output, signature};
use crate::syntax::{constant, type_of};

impl Printer<'_> {
    pub fn function(&mut self, index: usize) {
        let function = &self.module.functions[index];
        let mut signature = signature(function, &self.symbols.functions[index]);
        let Some(body) = &function.body else {
            return put!(self.text, "\n{signature}");
        };
        let mut scope = None;
        if let Some(debug) = &mut self.debug {
            signature += " \"frame-pointer\"=\"all\"";
            let (metadata, types) = (&mut self.metadata, self.module.types);
            scope = (body.source.as_ref()).map(|it| debug.begin_scope(metadata, types, it));
        }
        if let Some(scope) = &scope {
            signature += &format!(" !dbg {}", scope.subprogram);
        }
        put!(self.text, "\n{signature} {{");
        let mut printer = BodyPrinter {
            module: self,
            body,
            same_as: vec![None; body.registers.len()],
            temporaries: 0,
            labels: body.blocks.len(),
            current: Label(0),
            is_ended: false,
            scope,
            location: None,
        };
        printer.blocks();
        put!(self.text, "}}");
    }
}

/// The function that is being printed.
pub(crate) struct BodyPrinter<'a, 'm> {
    pub module: &'a mut Printer<'m>,
    pub body: &'m Body,
    /// For a register that LLVM needs no instruction for, the value that it has.
    pub same_as: Vec<Option<String>>,
    temporaries: usize,
    labels: usize,
    current: Label,
    /// Whether the current block has its terminator.
    is_ended: bool,
    pub scope: Option<Scope>,
    pub location: Option<Node>,
}

#[derive(Clone, Copy)]
struct Label(usize);

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "%b{}", self.0)
    }
}

impl From<BlockId> for Label {
    fn from(block: BlockId) -> Self {
        Self(block.index())
    }
}

impl BodyPrinter<'_, '_> {
    fn blocks(&mut self) {
        for (index, block) in self.body.blocks.iter().enumerate() {
            self.enter(Label(index));
            if index == 0 {
                self.slots();
                self.declare_variables();
            }
            self.instructions(&block.instructions);
            match block.exit {
                Exit::Goto(next) => self.goto(next.into()),
                Exit::Branch(condition, yes, no) => self.branch(
                    &self.value(condition),
                    Likelihood::Unknown,
                    yes.into(),
                    no.into(),
                ),
                Exit::Return(Some(value)) => self.line(format_args!("ret {}", self.typed(value))),
                Exit::Return(None) => self.line(format_args!("ret void")),
                Exit::Unreachable => self.line(format_args!("unreachable")),
            }
        }
    }

    fn slots(&mut self) {
        for (index, slot) in self.body.slots.iter().enumerate() {
            let ty = match slot.scalar {
                Some(ty) if ty != Scalar::Bool => type_of(ty).to_owned(),
                _ => format!("[{} x i8]", slot.size),
            };
            self.line(format_args!(
                "%s{index} = alloca {ty}, align {}",
                slot.align
            ));
        }
    }

    fn instructions(&mut self, instructions: &[Instruction]) {
        for instruction in instructions {
            self.instruction(instruction);
        }
    }

    fn instruction(&mut self, instruction: &Instruction) {
        match *instruction {
            Instruction::Let(result, ref expression) => self.expression(result, expression),
            Instruction::Store {
                address,
                value,
                class,
            } => self.store(address, value, class),
            Instruction::CopyBytes {
                to,
                from,
                size,
                align,
                may_overlap,
            } => {
                let how = if may_overlap { "memmove" } else { "memcpy" };
                let name = format!("void @llvm.{how}.p0.p0.i64");
                (self.module.intrinsics).insert(format!("{name}(ptr, ptr, i64, i1)"));
                let [to, from, size] = [to, from, size].map(|it| self.value(it));
                let tag = self.access_tag(AliasClass::Data);
                self.line(format_args!(
                    "call {name}(ptr align {align} {to}, ptr align {align} {from}, i64 {size}, i1 false){tag}"
                ));
            }
            Instruction::Call {
                result,
                callee,
                ref arguments,
            } => self.call(result, callee, arguments),
            Instruction::Checked {
                result,
                operator,
                operands,
                ref on_overflow,
            } => self.checked(result, operator, operands, on_overflow),
            Instruction::If {
                result,
                condition,
                likelihood,
                ref yes,
                ref no,
            } => self.choose(result, condition, likelihood, [yes, no]),
            Instruction::Switch(value, ref cases) => self.switch(value, cases),
            Instruction::For {
                index,
                from,
                to,
                ref body,
            } => self.count(index, from, to, body),
            Instruction::Unreachable => {
                self.line(format_args!("unreachable"));
                self.is_ended = true;
            }
            Instruction::At(position) => self.move_to(position),
            Instruction::Show(variable) => self.track_variable(variable, true),
            Instruction::Hide(variable) => self.track_variable(variable, false),
        }
    }

    fn store(&mut self, address: Value, value: Value, class: AliasClass) {
        let mut stored = self.typed(value);
        if value.ty() == Scalar::Bool {
            stored = format!("i8 {}", self.temporary(format_args!("zext {stored} to i8")));
        }
        let (address, align, tag) = (
            self.typed(address),
            value.ty().size(),
            self.access_tag(class),
        );
        self.line(format_args!(
            "store {stored}, {address}, align {align}{tag}"
        ));
    }

    fn call(&mut self, result: Option<Register>, callee: Value, arguments: &[Value]) {
        let functions = &self.module.module.functions;
        let is_c =
            matches!(callee, Value::Function(index) if functions[index].author == Author::User);
        let arguments = arguments.iter().map(|&it| {
            let (ty, extension) = (type_of(it.ty()), extension(it.ty(), is_c));
            format!("{ty} {extension}{}", self.value(it))
        });
        let arguments = arguments.collect::<Vec<_>>().join(", ");
        let (output, callee) = (output(result.map(|it| it.ty), is_c), self.value(callee));
        let attributes = if is_c { C_ATTRIBUTES } else { "" };
        let call = format_args!("call {output} {callee}({arguments}){attributes}");
        match result {
            Some(result) => self.define(result, call),
            None => self.line(call),
        }
    }

    fn checked(
        &mut self,
        result: Register,
        operator: BinaryOp,
        [a, b]: [Value; 2],
        on_overflow: &[Instruction],
    ) {
        let pair = self.overflowing(operator, a, b);
        self.define(result, format_args!("extractvalue {pair}, 0"));
        let overflowed = self.temporary(format_args!("extractvalue {pair}, 1"));
        let [failed, passed] = [self.new_label(), self.new_label()];
        self.branch(&overflowed, Likelihood::Unknown, failed, passed);
        self.enter(failed);
        self.instructions(on_overflow);
        self.enter(passed);
    }

    fn choose(
        &mut self,
        result: Option<Register>,
        condition: Value,
        likelihood: Likelihood,
        arms: [&Arm; 2],
    ) {
        let (before, end) = (self.current, self.new_label());
        // An arm that does nothing needs no block, unless the other does nothing either.
        let is_skipped = [
            arms[0].instructions.is_empty(),
            arms[1].instructions.is_empty(),
        ];
        let is_skipped = [is_skipped[0] && !is_skipped[1], is_skipped[1]];
        let starts = is_skipped.map(|is_skipped| if is_skipped { end } else { self.new_label() });
        self.branch(&self.value(condition), likelihood, starts[0], starts[1]);
        let mut incoming = Vec::new();
        for ((arm, start), is_skipped) in arms.into_iter().zip(starts).zip(is_skipped) {
            let mut last = before;
            if !is_skipped {
                self.enter(start);
                self.instructions(&arm.instructions);
                last = self.current;
                self.goto(end);
            }
            if let Some(value) = arm.value {
                incoming.push(format!("[ {}, {last} ]", self.value(value)));
            }
        }
        self.enter(end);
        if let Some(result) = result {
            let (ty, incoming) = (type_of(result.ty), incoming.join(", "));
            self.define(result, format_args!("phi {ty} {incoming}"));
        }
    }

    fn switch(&mut self, value: Value, cases: &[(u64, Vec<Instruction>)]) {
        let end = self.new_label();
        let starts: Vec<Label> = cases.iter().map(|_| self.new_label()).collect();
        let table: String = (cases.iter().zip(&starts))
            .map(|((number, _), start)| format!("i64 {number}, label {start} "))
            .collect();
        self.line(format_args!(
            "switch {}, label {end} [ {table}]",
            self.typed(value)
        ));
        for ((_, case), start) in cases.iter().zip(starts) {
            self.enter(start);
            self.instructions(case);
            self.goto(end);
        }
        self.enter(end);
    }

    fn count(&mut self, index: Register, from: Value, to: Value, body: &[Instruction]) {
        let before = self.current;
        let [test, start, step, end] = [(); 4].map(|()| self.new_label());
        let (from, to, counter) = (
            self.value(from),
            self.value(to),
            self.value(Value::Register(index)),
        );
        self.goto(test);
        self.enter(test);
        self.define(
            index,
            format_args!("phi i64 [ {from}, {before} ], [ {counter}.next, {step} ]"),
        );
        let goes_on = self.temporary(format_args!("icmp slt i64 {counter}, {to}"));
        self.branch(&goes_on, Likelihood::Unknown, start, end);
        self.enter(start);
        self.instructions(body);
        self.goto(step);
        self.enter(step);
        self.line(format_args!("{counter}.next = add i64 {counter}, 1"));
        self.goto(test);
        self.enter(end);
    }

    fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    fn enter(&mut self, label: Label) {
        put!(self.module.text, "b{}:", label.0);
        (self.current, self.is_ended) = (label, false);
    }

    fn goto(&mut self, label: Label) {
        if !self.is_ended {
            self.line(format_args!("br label {label}"));
        }
    }

    fn branch(&mut self, condition: &str, likelihood: Likelihood, yes: Label, no: Label) {
        let weights = match likelihood {
            Likelihood::Likely => self.fact("prof", "!{!\"branch_weights\", i32 2000, i32 1}"),
            Likelihood::Unlikely => self.fact("prof", "!{!\"branch_weights\", i32 1, i32 2000}"),
            Likelihood::Unknown => String::new(),
        };
        self.line(format_args!(
            "br i1 {condition}, label {yes}, label {no}{weights}"
        ));
    }

    /// Tells the optimiser something about an instruction, if the optimiser will run.
    pub fn fact(&mut self, kind: &str, node: &str) -> String {
        if !self.module.module.is_optimised {
            return String::new();
        }
        format!(", !{kind} {}", self.module.metadata.node(node))
    }

    pub fn access_tag(&mut self, class: AliasClass) -> String {
        if class == AliasClass::Anything || !self.module.module.is_optimised {
            return String::new();
        }
        format!(", !tbaa {}", self.module.metadata.access_tag(class))
    }

    pub fn line(&mut self, instruction: fmt::Arguments) {
        match self.location {
            Some(location) => put!(self.module.text, "  {instruction}, !dbg {location}"),
            None => put!(self.module.text, "  {instruction}"),
        }
    }

    pub fn define(&mut self, result: Register, instruction: fmt::Arguments) {
        self.line(format_args!("%v{} = {instruction}", result.index));
    }

    /// Gives the name of the instruction's result.
    pub fn temporary(&mut self, instruction: fmt::Arguments) -> String {
        self.temporaries += 1;
        let name = format!("%t{}", self.temporaries);
        self.line(format_args!("{name} = {instruction}"));
        name
    }

    pub fn value(&self, value: Value) -> String {
        match value {
            Value::Register(Register { index, .. }) => {
                (self.same_as[index].clone()).unwrap_or_else(|| format!("%v{index}"))
            }
            Value::Bits(ty, bits) => constant(ty, bits),
            Value::Slot(index) => format!("%s{index}"),
            Value::Function(_) | Value::Data(_) => self.module.symbols.of_address(value).to_owned(),
        }
    }

    pub fn typed(&self, value: Value) -> String {
        format!("{} {}", type_of(value.ty()), self.value(value))
    }
}
