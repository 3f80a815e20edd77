//! Operations on numbers, each with one result on every target.

use inkwell::types::BasicTypeEnum;
use inkwell::values::InstructionOpcode as Opcode;
use inkwell::{FloatPredicate, IntPredicate};
use trimaran_lower::{BinaryOp, Primitive, Shape, TypeId};

use crate::emitter::Emitter;
use crate::instructions::{Built, Value};
use crate::memory::Held;

const CANONICAL_NAN: u64 = 0x7ff8_0000_0000_0000;

impl<'c> Emitter<'c> {
    pub fn binary(
        &mut self,
        operator: BinaryOp,
        a: Held<'c>,
        b: Held<'c>,
        site: Held<'c>,
    ) -> Value<'c> {
        use BinaryOp::*;
        let signed = self.is_signed(a.ty);
        let [a, b, site] = [a, b, site].map(|held| self.scalar(held));
        if a.is_float_value() {
            return self.float_binary(operator, a, b);
        }
        let compare =
            |if_signed, otherwise| self.compare(if signed { if_signed } else { otherwise }, a, b);
        match operator {
            Add | Sub | Mul => {
                let [result, overflowed] = self.overflowing(operator, signed, a, b);
                self.fail_if(overflowed, "overflow", &[site]);
                result
            }
            Div | Rem => self.divide(operator, signed, a, b, site),
            Shl | Shr => self.shift(operator, signed, a, b, site),
            And => self.apply(Opcode::And, a, b),
            Or => self.apply(Opcode::Or, a, b),
            Xor => self.apply(Opcode::Xor, a, b),
            Eq => self.compare(IntPredicate::EQ, a, b),
            Ne => self.compare(IntPredicate::NE, a, b),
            Lt => compare(IntPredicate::SLT, IntPredicate::ULT),
            Le => compare(IntPredicate::SLE, IntPredicate::ULE),
            Gt => compare(IntPredicate::SGT, IntPredicate::UGT),
            Ge => compare(IntPredicate::SGE, IntPredicate::UGE),
        }
    }

    /// No instruction has a fast-math flag, so LLVM never fuses or reorders them.
    fn float_binary(&self, operator: BinaryOp, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        use BinaryOp::*;
        match operator {
            Add => self.apply(Opcode::FAdd, a, b),
            Sub => self.apply(Opcode::FSub, a, b),
            Mul => self.apply(Opcode::FMul, a, b),
            Div => self.apply(Opcode::FDiv, a, b),
            Rem => self.apply(Opcode::FRem, a, b),
            Eq => self.compare_floats(FloatPredicate::OEQ, a, b),
            Ne => self.compare_floats(FloatPredicate::UNE, a, b),
            Lt => self.compare_floats(FloatPredicate::OLT, a, b),
            Le => self.compare_floats(FloatPredicate::OLE, a, b),
            Gt => self.compare_floats(FloatPredicate::OGT, a, b),
            Ge => self.compare_floats(FloatPredicate::OGE, a, b),
            And | Or | Xor | Shl | Shr => unreachable!("a float has no `{}`", operator.symbol()),
        }
    }

    fn compare_floats(&self, predicate: FloatPredicate, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        let (a, b) = (a.into_float_value(), b.into_float_value());
        self.builder
            .build_float_compare(predicate, a, b, "")
            .built()
            .into()
    }

    /// The wrapped result, and whether it wrapped.
    fn overflowing(
        &self,
        operator: BinaryOp,
        signed: bool,
        a: Value<'c>,
        b: Value<'c>,
    ) -> [Value<'c>; 2] {
        let sign = if signed { 's' } else { 'u' };
        let name = format!(
            "{sign}{}.with.overflow.i{}",
            wrapping(operator).1,
            width(a.get_type())
        );
        let pair = self
            .context
            .struct_type(&[a.get_type(), self.context.bool_type().into()], false);
        let pair = self
            .intrinsic(&name, &[a, b], pair.into())
            .into_struct_value();
        [0, 1].map(|index| self.builder.build_extract_value(pair, index, "").built())
    }

    fn divide(
        &mut self,
        operator: BinaryOp,
        signed: bool,
        a: Value<'c>,
        b: Value<'c>,
        site: Value<'c>,
    ) -> Value<'c> {
        let ty = a.get_type();
        self.fail_if(
            self.compare(IntPredicate::EQ, b, self.int(ty, 0)),
            "division",
            &[site],
        );
        if signed
            && b.into_int_value()
                .get_sign_extended_constant()
                .is_none_or(|it| it == -1)
        {
            let is_min = self.compare(IntPredicate::EQ, a, self.int(ty, 1 << (width(ty) - 1)));
            let by_minus_one = self.compare(IntPredicate::EQ, b, self.int(ty, u64::MAX));
            self.fail_if(
                self.apply(Opcode::And, is_min, by_minus_one),
                "overflow",
                &[site],
            );
        }
        let opcode = match (operator, signed) {
            (BinaryOp::Div, true) => Opcode::SDiv,
            (BinaryOp::Div, false) => Opcode::UDiv,
            (_, true) => Opcode::SRem,
            (_, false) => Opcode::URem,
        };
        self.apply(opcode, a, b)
    }

    fn shift(
        &mut self,
        operator: BinaryOp,
        signed: bool,
        a: Value<'c>,
        amount: Value<'c>,
        site: Value<'c>,
    ) -> Value<'c> {
        // Read as unsigned, a negative amount of any type is at least 128.
        let limit = self.int(amount.get_type(), width(a.get_type()).into());
        self.fail_unless(
            self.compare(IntPredicate::ULT, amount, limit),
            "shift",
            &[site],
        );
        let opcode = match (operator, signed) {
            (BinaryOp::Shl, _) => Opcode::Shl,
            (_, true) => Opcode::AShr,
            (_, false) => Opcode::LShr,
        };
        self.apply(opcode, a, self.resize(amount, false, a.get_type()))
    }

    pub fn cast(&mut self, from: Held<'c>, to: TypeId) -> Value<'c> {
        let value = self.scalar(from);
        let target = self.scalar_type(to).expect("only numbers are cast");
        match (value.is_float_value(), target.is_float_type()) {
            (true, true) => value,
            (true, false) => {
                let sign = if self.is_signed(to) { 's' } else { 'u' };
                self.intrinsic(
                    &format!("fpto{sign}i.sat.i{}.f64", width(target)),
                    &[value],
                    target,
                )
            }
            (false, true) if self.is_signed(from.ty) => self.convert(Opcode::SIToFP, value, target),
            (false, true) => self.convert(Opcode::UIToFP, value, target),
            (false, false) => self.resize(value, self.is_signed(from.ty), target),
        }
    }

    pub fn primitive(&mut self, primitive: Primitive, operands: &[Held<'c>]) -> Value<'c> {
        let signed = self.is_signed(operands[0].ty);
        let values: Vec<Value> = operands.iter().map(|&held| self.scalar(held)).collect();
        let (a, ty) = (values[0], values[0].get_type());
        let zero_is_poison = self.context.bool_type().const_zero().into();
        let count_bits = |name: &str, arguments: &[Value<'c>]| {
            let count = self.intrinsic(&format!("{name}.i{}", width(ty)), arguments, ty);
            self.resize(count, false, self.i64_type())
        };
        match primitive {
            Primitive::Not => self.apply(Opcode::Xor, a, self.int(ty, u64::MAX)),
            Primitive::NegateFloat => self
                .builder
                .build_float_neg(a.into_float_value(), "")
                .built()
                .into(),
            Primitive::Wrapping(operator) => self.apply(wrapping(operator).0, a, values[1]),
            Primitive::Overflows(operator) => self.overflowing(operator, signed, a, values[1])[1],
            Primitive::MulHigh => {
                let wide = self.context.i128_type().into();
                let [a, b] = [a, values[1]].map(|value| self.resize(value, false, wide));
                let product = self.apply(Opcode::Mul, a, b);
                self.resize(
                    self.apply(Opcode::LShr, product, self.int(wide, 64)),
                    false,
                    ty,
                )
            }
            Primitive::CountOnes => count_bits("ctpop", &[a]),
            Primitive::LeadingZeros => count_bits("ctlz", &[a, zero_is_poison]),
            Primitive::TrailingZeros => count_bits("cttz", &[a, zero_is_poison]),
            Primitive::Sqrt => self.intrinsic("sqrt.f64", &[a], ty),
            Primitive::Floor => self.intrinsic("floor.f64", &[a], ty),
            Primitive::FloatToBits => {
                let is_nan = self.compare_floats(FloatPredicate::UNO, a, a);
                let bits = self.convert(Opcode::BitCast, a, self.i64_type());
                self.select(is_nan, self.i64(CANONICAL_NAN), bits)
            }
            Primitive::FloatFromBits => {
                self.convert(Opcode::BitCast, a, self.context.f64_type().into())
            }
        }
    }

    pub fn is_signed(&self, ty: TypeId) -> bool {
        matches!(self.types[ty].shape, Shape::Int(int) if int.is_signed())
    }

    /// The integer or float that has these bits.
    pub fn number(&self, ty: BasicTypeEnum<'c>, bits: u64) -> Value<'c> {
        match ty {
            BasicTypeEnum::FloatType(float) => float.const_float(f64::from_bits(bits)).into(),
            _ => self.int(ty, bits),
        }
    }
}

/// The instruction that wraps, and its name.
fn wrapping(operator: BinaryOp) -> (Opcode, &'static str) {
    match operator {
        BinaryOp::Add => (Opcode::Add, "add"),
        BinaryOp::Sub => (Opcode::Sub, "sub"),
        BinaryOp::Mul => (Opcode::Mul, "mul"),
        _ => unreachable!("`{}` does not wrap", operator.symbol()),
    }
}

fn width(int: BasicTypeEnum) -> u32 {
    int.into_int_type().get_bit_width()
}
