//! Short ways to write instructions and small pieces of control flow.

use super::Flattener;
use crate::BinaryOp;
use crate::flat::*;

impl Flattener<'_> {
    /// Starts the body of a declared function, and gives its parameters.
    pub fn begin_body(&mut self, function: usize) -> Vec<Value> {
        let parameters = self.module.functions[function].parameters.clone();
        (parameters.iter())
            .map(|it| Value::Register(self.new_register(it.ty)))
            .collect()
    }

    pub fn end_block(&mut self, exit: Exit) {
        let instructions = std::mem::take(&mut self.code);
        self.body.blocks.push(Block { instructions, exit });
    }

    pub fn end_body(&mut self, function: usize) {
        self.module.functions[function].body = Some(std::mem::take(&mut self.body));
    }

    pub fn new_register(&mut self, ty: Scalar) -> Register {
        self.body.registers.push(String::new());
        let index = self.body.registers.len() - 1;
        Register { index, ty }
    }

    pub fn new_slot(&mut self, slot: Slot) -> Value {
        self.total_frame_size += slot.size;
        self.body.slots.push(slot);
        Value::Slot(self.body.slots.len() - 1)
    }

    pub fn compute(&mut self, ty: Scalar, expression: Expression) -> Value {
        let result = self.new_register(ty);
        self.code.push(Instruction::Let(result, expression));
        Value::Register(result)
    }

    pub fn apply(&mut self, operator: BinaryOp, a: Value, b: Value) -> Value {
        self.compute(a.ty(), Expression::Binary(operator, a, b))
    }

    /// Decides at once if it can, which spares an unoptimised build many checks.
    pub fn compare(&mut self, a: Value, operator: BinaryOp, b: Value) -> Value {
        let (Value::Bits(ty @ Scalar::Int(_), a), Value::Bits(_, b)) = (a, b) else {
            return self.compute(Scalar::Bool, Expression::Binary(operator, a, b));
        };
        let order = ty.number(a).cmp(&ty.number(b));
        let holds = match operator {
            BinaryOp::Eq => order.is_eq(),
            BinaryOp::Ne => order.is_ne(),
            BinaryOp::Lt => order.is_lt(),
            BinaryOp::Le => order.is_le(),
            BinaryOp::Gt => order.is_gt(),
            BinaryOp::Ge => order.is_ge(),
            _ => unreachable!("`{}` is not a comparison", operator.symbol()),
        };
        Value::Bits(Scalar::Bool, holds.into())
    }

    /// Of two `i64`s. Read as unsigned, a negative number is above every length.
    pub fn compare_unsigned(&mut self, a: Value, operator: BinaryOp, b: Value) -> Value {
        let [a, b] = [a, b].map(|it| self.convert(it, Scalar::U64));
        self.compare(a, operator, b)
    }

    pub fn convert(&mut self, value: Value, to: Scalar) -> Value {
        match (value, to) {
            _ if value.ty() == to => value,
            (Value::Bits(from @ (Scalar::Int(_) | Scalar::Bool), bits), Scalar::Int(_)) => {
                Value::Bits(to, from.number(bits) as u64)
            }
            _ => self.compute(to, Expression::Convert(value)),
        }
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.compute(yes.ty(), Expression::Select(condition, yes, no))
    }

    pub fn offset(&mut self, pointer: Value, bytes: u64) -> Value {
        if bytes == 0 {
            return pointer;
        }
        self.compute(Scalar::Pointer, Expression::Offset(pointer, bytes))
    }

    pub fn load(&mut self, ty: Scalar, base: Value, offset: u64, class: AliasClass) -> Value {
        let load = Expression::Load {
            address: self.offset(base, offset),
            class,
            is_array: false,
        };
        self.compute(ty, load)
    }

    pub fn store(&mut self, base: Value, offset: u64, value: Value, class: AliasClass) {
        let address = self.offset(base, offset);
        self.code.push(Instruction::Store {
            address,
            value,
            class,
        });
    }

    pub fn call(
        &mut self,
        callee: Value,
        arguments: &[Value],
        output: Option<Scalar>,
    ) -> Option<Value> {
        let result = output.map(|ty| self.new_register(ty));
        self.code.push(Instruction::Call {
            result,
            callee,
            arguments: arguments.to_vec(),
        });
        result.map(Value::Register)
    }

    /// What `write` writes and gives, apart from the code so far.
    pub fn arm(&mut self, write: impl FnOnce(&mut Self) -> Option<Value>) -> Arm {
        let outer = std::mem::take(&mut self.code);
        let value = write(self);
        let instructions = std::mem::replace(&mut self.code, outer);
        Arm {
            instructions,
            value,
        }
    }

    pub fn nested(&mut self, write: impl FnOnce(&mut Self)) -> Vec<Instruction> {
        let arm = self.arm(|this| {
            write(this);
            None
        });
        arm.instructions
    }

    /// Writes both arms, and joins their values if they have any.
    pub fn choose(
        &mut self,
        condition: Value,
        likelihood: Likelihood,
        yes: impl FnOnce(&mut Self) -> Option<Value>,
        no: impl FnOnce(&mut Self) -> Option<Value>,
    ) -> Option<Value> {
        let (yes, no) = (self.arm(yes), self.arm(no));
        let result = yes.value.map(|value| self.new_register(value.ty()));
        self.code.push(Instruction::If {
            result,
            condition,
            likelihood,
            yes,
            no,
        });
        result.map(Value::Register)
    }

    pub fn either(
        &mut self,
        condition: Value,
        likelihood: Likelihood,
        yes: impl FnOnce(&mut Self),
        no: impl FnOnce(&mut Self),
    ) {
        let [yes, no] = [self.nested(yes), self.nested(no)].map(|instructions| Arm {
            instructions,
            value: None,
        });
        self.code.push(Instruction::If {
            result: None,
            condition,
            likelihood,
            yes,
            no,
        });
    }

    pub fn when(&mut self, condition: Value, likelihood: Likelihood, then: impl FnOnce(&mut Self)) {
        self.either(condition, likelihood, then, |_| {});
    }

    /// Gives `value` if the condition holds, and else what `otherwise` writes.
    pub fn keep_or(
        &mut self,
        value: Value,
        condition: Value,
        likelihood: Likelihood,
        otherwise: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let otherwise = |this: &mut Self| Some(otherwise(this));
        self.choose(condition, likelihood, |_| Some(value), otherwise)
            .expect("both arms have a value")
    }

    /// Writes `case(n)` for each of `cases`, of which at most one is the value of the `i64`.
    pub fn switch(
        &mut self,
        value: Value,
        cases: &[usize],
        mut case: impl FnMut(&mut Self, usize),
    ) {
        if let Value::Bits(_, known) = value {
            return case(self, known as usize);
        }
        let cases = (cases.iter())
            .map(|&number| (number as u64, self.nested(|this| case(this, number))))
            .collect();
        self.code.push(Instruction::Switch(value, cases));
    }

    pub fn for_each(&mut self, from: Value, to: Value, body: impl FnOnce(&mut Self, Value)) {
        let index = self.new_register(Scalar::I64);
        let body = self.nested(|this| body(this, Value::Register(index)));
        self.code.push(Instruction::For {
            index,
            from,
            to,
            body,
        });
    }
}
