//! The statements of a function.
//!
//! A value that is read once and has no name gets no variable if it can be helped. It is kept
//! *pending* until a statement takes it as an operand, or might change what it reads.

use rustc_hash::FxHashSet;
use trimaran_lower::BlockId;
use trimaran_lower::flat::*;

use crate::expression::{Code, overflows};
use crate::names::{Globals, Locals};
use crate::syntax::{declare, parameter_list, type_of};
use crate::uses::count_uses;

/// A longer expression gets a variable.
const MAX_PENDING_LENGTH: usize = 72;

pub(crate) fn print(
    text: &mut String,
    module: &Module,
    globals: &Globals,
    body: &Body,
    locals: Locals,
) {
    let mut printer = BodyPrinter {
        text,
        module,
        globals,
        body,
        locals,
        uses: count_uses(body),
        is_in_element: vec![false; body.registers.len()],
        pending: Vec::new(),
        depth: 1,
        line: 0,
        has_panicked: false,
    };
    printer.slots();
    printer.blocks();
}

pub(crate) struct BodyPrinter<'a> {
    text: &'a mut String,
    pub module: &'a Module<'a>,
    pub globals: &'a Globals,
    pub body: &'a Body,
    pub locals: Locals,
    uses: Vec<usize>,
    /// Whether each register is an address inside an element of an array.
    pub is_in_element: Vec<bool>,
    pending: Vec<(Register, Code)>,
    /// Of indentation.
    depth: usize,
    /// The line of the source that a comment last named.
    line: u32,
    /// Whether the last statement was a call that C knows not to return.
    has_panicked: bool,
}

impl BodyPrinter<'_> {
    fn slots(&mut self) {
        for (index, slot) in self.body.slots.iter().enumerate() {
            let name = &self.locals.slots[index];
            self.line(&match slot.scalar {
                Some(ty) => declare(Some(ty), name) + ";",
                None => format!(
                    "uint{}_t {name}[{}];",
                    8 * slot.align,
                    slot.size / slot.align
                ),
            });
        }
        if self.body.keeps_frame {
            self.line(
                "// Is written last, so that no call becomes a jump and endless recursion ends.",
            );
            self.line("volatile bool is_done;");
        }
    }

    fn blocks(&mut self) {
        let mut labelled = FxHashSet::default();
        for (next, block) in (1..).map(BlockId::new).zip(&self.body.blocks) {
            let targets = match block.exit {
                Exit::Goto(target) => vec![target],
                Exit::Branch(_, yes, no) => vec![yes, no],
                Exit::Return(_) | Exit::Unreachable => Vec::new(),
            };
            labelled.extend(targets.into_iter().filter(|&it| it != next));
        }
        for (index, block) in self.body.blocks.iter().enumerate() {
            if labelled.contains(&BlockId::new(index)) {
                put!(self.text, "block_{index}:;");
                (self.line, self.has_panicked) = (0, false);
            }
            self.instructions(&block.instructions);
            self.exit(&block.exit, BlockId::new(index + 1));
        }
    }

    fn exit(&mut self, exit: &Exit, next: BlockId) {
        let goto = |block: BlockId| format!("goto block_{};", block.index());
        match *exit {
            Exit::Goto(target) if target == next => self.flush(),
            Exit::Goto(target) => self.statement(&goto(target)),
            Exit::Branch(condition, yes, no) if yes == next => {
                let condition = self.code(condition).negated();
                self.statement(&format!("if ({condition}) {}", goto(no)));
            }
            Exit::Branch(condition, yes, no) => {
                let condition = self.text(condition);
                self.statement(&format!("if ({condition}) {}", goto(yes)));
                self.exit(&Exit::Goto(no), next);
            }
            Exit::Return(value) => {
                let value = value.map_or(String::new(), |it| format!(" {}", self.text(it)));
                if self.body.keeps_frame {
                    self.statement("is_done = true;");
                }
                if !value.is_empty() || next.index() < self.body.blocks.len() {
                    self.statement(&format!("return{value};"));
                }
            }
            Exit::Unreachable => self.instruction(&Instruction::Unreachable),
        }
    }

    fn instructions(&mut self, instructions: &[Instruction]) {
        for instruction in instructions {
            self.instruction(instruction);
        }
    }

    fn instruction(&mut self, instruction: &Instruction) {
        match *instruction {
            Instruction::Let(result, ref expression) => self.compute(result, expression),
            Instruction::Store {
                address,
                value,
                class,
            } => {
                let store = self.store(address, value, class);
                self.statement(&store);
            }
            Instruction::CopyBytes {
                to,
                from,
                size,
                may_overlap,
                ..
            } => {
                let function = if may_overlap { "memmove" } else { "memcpy" };
                let arguments = self.arguments(&[to, from, size]);
                self.statement(&format!("{function}({arguments});"));
            }
            Instruction::Call {
                result,
                callee,
                ref arguments,
            } => self.call_statement(result, callee, arguments),
            Instruction::Checked {
                result,
                operator,
                operands,
                ref on_overflow,
            } => {
                let (function, operands) =
                    (overflows(operator, result.ty), self.arguments(&operands));
                self.statement(&format!("{};", self.declaration(result)));
                let name = &self.locals.registers[result.index];
                self.line(&format!("if ({function}({operands}, &{name})) {{"));
                self.indented(|this| this.instructions(on_overflow));
                self.line("}");
            }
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
            } => {
                self.flush();
                let [name, from, to] = [Value::Register(index), from, to].map(|it| self.text(it));
                self.line(&format!(
                    "for (int64_t {name} = {from}; {name} < {to}; {name}++) {{"
                ));
                self.indented(|this| this.instructions(body));
                self.line("}");
            }
            Instruction::Unreachable if self.has_panicked => {}
            Instruction::Unreachable => self.statement("TRI_UNREACHABLE();"),
            Instruction::At(position) if position.line != self.line => {
                self.line = position.line;
                put!(
                    self.text,
                    "{}// line {}",
                    "    ".repeat(self.depth),
                    position.line
                );
            }
            Instruction::At(_) | Instruction::Show(_) | Instruction::Hide(_) => {}
        }
    }

    fn compute(&mut self, result: Register, expression: &Expression) {
        self.is_in_element[result.index] = match *expression {
            Expression::Element { .. } => true,
            Expression::Offset(Value::Register(base), _) => self.is_in_element[base.index],
            _ => false,
        };
        let code = self.expression(result.ty, expression);
        let is_named = !self.body.registers[result.index].is_empty();
        // A longer offset is still worth keeping, as the access that takes it may drop it.
        let is_short = code.text.len() <= MAX_PENDING_LENGTH
            || matches!(
                expression,
                Expression::Offset(..) | Expression::Element { .. }
            );
        match self.uses[result.index] {
            0 => {}
            1 if is_short && !is_named => self.pending.push((result, code)),
            _ => self.define(result, &code.text),
        }
    }

    fn call_statement(&mut self, result: Option<Register>, callee: Value, arguments: &[Value]) {
        let mut function = self.text(callee);
        if let Value::Register(_) = callee {
            let inputs = parameter_list(arguments.iter().map(|it| type_of(it.ty()).to_owned()));
            let ty = declare(result.map(|it| it.ty), &format!("(*)({inputs})"));
            function = format!("(({ty}){function})");
        }
        let call = format!("{function}({})", self.arguments(arguments));
        self.flush();
        match result.filter(|it| self.uses[it.index] > 0) {
            Some(result) => self.define(result, &call),
            None => self.line(&format!("{call};")),
        }
        self.has_panicked = matches!(callee, Value::Function(index)
            if matches!(self.module.functions[index].author, Author::Runtime(Effect::Panics { .. })));
    }

    fn choose(
        &mut self,
        result: Option<Register>,
        condition: Value,
        likelihood: Likelihood,
        [yes, no]: [&Arm; 2],
    ) {
        let condition = match (self.text(condition), likelihood) {
            (condition, Likelihood::Likely) => format!("TRI_LIKELY({condition})"),
            (condition, Likelihood::Unlikely) => format!("TRI_UNLIKELY({condition})"),
            (condition, Likelihood::Unknown) => condition,
        };
        if let Some(result) = result {
            self.line(&format!("{};", self.declaration(result)));
        }
        self.statement(&format!("if ({condition}) {{"));
        self.indented(|this| this.arm(result, yes));
        if result.is_some() || !no.instructions.is_empty() {
            self.line("} else {");
            self.indented(|this| this.arm(result, no));
        }
        self.line("}");
    }

    fn arm(&mut self, result: Option<Register>, arm: &Arm) {
        self.instructions(&arm.instructions);
        if let Some((result, value)) = result.zip(arm.value) {
            let value = self.text(value);
            self.statement(&format!(
                "{} = {value};",
                self.locals.registers[result.index]
            ));
        }
    }

    fn switch(&mut self, value: Value, cases: &[(u64, Vec<Instruction>)]) {
        let value = self.text(value);
        self.statement(&format!("switch ({value}) {{"));
        for (number, case) in cases {
            self.line(&format!("case {number}: {{"));
            self.indented(|this| {
                this.instructions(case);
                this.statement("break;");
            });
            self.line("}");
        }
        self.line("}");
    }

    fn indented(&mut self, print: impl FnOnce(&mut Self)) {
        self.depth += 1;
        print(self);
        self.flush();
        self.depth -= 1;
    }

    pub fn take_pending(&mut self, register: Register) -> Option<Code> {
        let position = self.pending.iter().rposition(|it| it.0 == register)?;
        Some(self.pending.remove(position).1)
    }

    /// Gives a variable to each value that is still pending.
    fn flush(&mut self) {
        for (register, code) in std::mem::take(&mut self.pending) {
            self.define(register, &code.text);
        }
    }

    fn declaration(&self, register: Register) -> String {
        declare(Some(register.ty), &self.locals.registers[register.index])
    }

    fn define(&mut self, register: Register, value: &str) {
        self.line(&format!("{} = {value};", self.declaration(register)));
    }

    /// Prints what may have an effect, or jump.
    fn statement(&mut self, statement: &str) {
        self.flush();
        self.line(statement);
    }

    fn line(&mut self, line: &str) {
        put!(self.text, "{}{line}", "    ".repeat(self.depth));
        self.has_panicked = false;
    }
}
