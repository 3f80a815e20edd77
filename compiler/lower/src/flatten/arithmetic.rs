//! Operations on numbers, each with one result on every target.

use super::Flattener;
use super::memory::Held;
use crate::flat::{Expression, Instruction, Scalar, UnaryOp, Value};
use crate::{BinaryOp, Primitive, TypeId};

const CANONICAL_NAN: u64 = 0x7ff8_0000_0000_0000;

impl Flattener<'_> {
    pub fn binary(&mut self, operator: BinaryOp, a: Held, b: Held, site: Held) -> Value {
        use BinaryOp::*;
        let [a, b, site] = [a, b, site].map(|held| self.scalar(held));
        match operator {
            Eq | Ne | Lt | Le | Gt | Ge => self.compare(a, operator, b),
            _ if a.ty() == Scalar::Float => self.apply(operator, a, b),
            And | Or | Xor => self.apply(operator, a, b),
            Add | Sub | Mul => self.checked(operator, [a, b], site),
            Div | Rem => self.divide(operator, a, b, site),
            Shl | Shr => self.shift(operator, a, b, site),
        }
    }

    fn checked(&mut self, operator: BinaryOp, operands: [Value; 2], site: Value) -> Value {
        let on_overflow = self.nested(|this| this.fail("overflow", &[site]));
        let result = self.new_register(operands[0].ty());
        self.code.push(Instruction::Checked {
            result,
            operator,
            operands,
            on_overflow,
        });
        Value::Register(result)
    }

    fn divide(&mut self, operator: BinaryOp, a: Value, b: Value, site: Value) -> Value {
        let ty = a.ty();
        let by_zero = self.compare(b, BinaryOp::Eq, Value::Bits(ty, 0));
        self.fail_if(by_zero, "division", &[site]);
        if by_zero == Value::Bits(Scalar::Bool, 1) {
            // Nothing gets here, but a C compiler would warn of the division.
            return a;
        }
        if ty.is_signed() {
            let by_minus_one = self.compare(b, BinaryOp::Eq, Value::Bits(ty, u64::MAX));
            if by_minus_one != Value::Bits(Scalar::Bool, 0) {
                let is_min = self.compare(a, BinaryOp::Eq, Value::Bits(ty, 1 << (width(ty) - 1)));
                let overflows = self.apply(BinaryOp::And, is_min, by_minus_one);
                self.fail_if(overflows, "overflow", &[site]);
            }
        }
        self.apply(operator, a, b)
    }

    fn shift(&mut self, operator: BinaryOp, a: Value, amount: Value, site: Value) -> Value {
        let limit = Value::i64(width(a.ty()));
        let is_too_far = self.compare_unsigned(amount, BinaryOp::Ge, limit);
        self.fail_if(is_too_far, "shift", &[site]);
        if is_too_far == Value::Bits(Scalar::Bool, 1) {
            return a;
        }
        let amount = self.convert(amount, a.ty());
        self.apply(operator, a, amount)
    }

    pub fn cast(&mut self, from: Held, to: TypeId) -> Value {
        let value = self.scalar(from);
        self.convert(value, self.scalar_type(to).expect("only numbers are cast"))
    }

    pub fn primitive(&mut self, primitive: Primitive, operands: &[Held]) -> Value {
        let values: Vec<Value> = operands.iter().map(|&held| self.scalar(held)).collect();
        let (a, ty) = (values[0], values[0].ty());
        match primitive {
            Primitive::Not => self.unary(ty, UnaryOp::Not, a),
            Primitive::NegateFloat => self.unary(ty, UnaryOp::Negate, a),
            Primitive::Wrapping(operator) => self.apply(operator, a, values[1]),
            Primitive::Overflows(operator) => {
                self.compute(Scalar::Bool, Expression::Overflows(operator, a, values[1]))
            }
            Primitive::MulHigh => self.compute(ty, Expression::MulHigh(a, values[1])),
            Primitive::CountOnes => self.count_bits(UnaryOp::CountOnes, a),
            Primitive::LeadingZeros => self.count_bits(UnaryOp::LeadingZeros, a),
            Primitive::TrailingZeros => self.count_bits(UnaryOp::TrailingZeros, a),
            Primitive::Sqrt => self.unary(ty, UnaryOp::Sqrt, a),
            Primitive::Floor => self.unary(ty, UnaryOp::Floor, a),
            Primitive::FloatToBits => {
                let is_nan = self.compare(a, BinaryOp::Ne, a);
                let bits = self.unary(Scalar::U64, UnaryOp::Reinterpret, a);
                self.select(is_nan, Value::Bits(Scalar::U64, CANONICAL_NAN), bits)
            }
            Primitive::FloatFromBits => self.unary(Scalar::Float, UnaryOp::Reinterpret, a),
        }
    }

    fn unary(&mut self, ty: Scalar, operator: UnaryOp, value: Value) -> Value {
        self.compute(ty, Expression::Unary(operator, value))
    }

    /// Counts in a `u64`, whose other bits are chosen so that the answer is right.
    fn count_bits(&mut self, operator: UnaryOp, value: Value) -> Value {
        let unused = 64 - width(value.ty());
        let mut wide = self.convert(value, Scalar::U64);
        if unused > 0 {
            let own_bits = u64::MAX >> unused;
            let (fix, mask) = match operator {
                UnaryOp::TrailingZeros => (BinaryOp::Or, !own_bits),
                _ => (BinaryOp::And, own_bits),
            };
            wide = self.apply(fix, wide, Value::Bits(Scalar::U64, mask));
        }
        let count = self.unary(Scalar::I64, operator, wide);
        if operator == UnaryOp::LeadingZeros && unused > 0 {
            return self.apply(BinaryOp::Sub, count, Value::i64(unused));
        }
        count
    }
}

fn width(int: Scalar) -> u64 {
    8 * int.size()
}
