//! How often each register of a function is read.

use trimaran_lower::flat::{Body, Exit, Expression, Instruction, Value};

/// By the index of a register.
pub(crate) fn count_uses(body: &Body) -> Vec<usize> {
    let mut uses = Uses(vec![0; body.registers.len()]);
    for block in &body.blocks {
        uses.instructions(&block.instructions);
        if let Exit::Branch(value, ..) | Exit::Return(Some(value)) = block.exit {
            uses.values(&[value]);
        }
    }
    uses.0
}

struct Uses(Vec<usize>);

impl Uses {
    fn values(&mut self, values: &[Value]) {
        for value in values {
            if let Value::Register(register) = value {
                self.0[register.index] += 1;
            }
        }
    }

    fn instructions(&mut self, instructions: &[Instruction]) {
        for instruction in instructions {
            self.instruction(instruction);
        }
    }

    fn instruction(&mut self, instruction: &Instruction) {
        use Instruction::*;
        match instruction {
            Let(_, expression) => self.expression(expression),
            Store { address, value, .. } => self.values(&[*address, *value]),
            CopyBytes { to, from, size, .. } => self.values(&[*to, *from, *size]),
            Call {
                callee, arguments, ..
            } => {
                self.values(&[*callee]);
                self.values(arguments);
            }
            Checked {
                operands,
                on_overflow,
                ..
            } => {
                self.values(operands);
                self.instructions(on_overflow);
            }
            If {
                condition, yes, no, ..
            } => {
                self.values(&[*condition]);
                for arm in [yes, no] {
                    self.instructions(&arm.instructions);
                    self.values(arm.value.as_slice());
                }
            }
            Switch(value, cases) => {
                self.values(&[*value]);
                cases.iter().for_each(|case| self.instructions(&case.1));
            }
            For { from, to, body, .. } => {
                self.values(&[*from, *to]);
                self.instructions(body);
            }
            Unreachable | At(_) | Show(_) | Hide(_) => {}
        }
    }

    fn expression(&mut self, expression: &Expression) {
        use Expression::*;
        match *expression {
            Load { address: a, .. } | Offset(a, _) | Unary(_, a) | Convert(a) => self.values(&[a]),
            Element { first, index, .. } => self.values(&[first, index]),
            Binary(_, a, b) | Overflows(_, a, b) | MulHigh(a, b) => self.values(&[a, b]),
            Select(condition, yes, no) => self.values(&[condition, yes, no]),
        }
    }
}
