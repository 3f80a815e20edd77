//! Operators and casts. Integers are computed exactly, in 128 bits, and then tested for range.

use std::cmp::Ordering;

use trimaran_check::{BinaryOp, Fault, IntType, Type, UnaryOp};

use crate::value::{Value, ill_typed};

/// The type of an operand.
#[derive(Clone, Copy)]
pub enum Scalar {
    /// `char` too.
    Int(IntType),
    Bool,
    Float,
    /// A string, or what never has a value.
    Other,
}

impl From<&Type> for Scalar {
    fn from(ty: &Type) -> Scalar {
        match ty {
            Type::Int(int) => Scalar::Int(*int),
            Type::Char => Scalar::Int(IntType::U32),
            Type::Bool => Scalar::Bool,
            Type::Float => Scalar::Float,
            _ => Scalar::Other,
        }
    }
}

/// The number that `value` stands for.
pub fn exact(value: &Value, ty: Scalar) -> i128 {
    match ty {
        Scalar::Int(IntType::U64) => (value.as_int() as u64).into(),
        _ => value.as_int().into(),
    }
}

/// The value of type `int` that has the low bits of `number`.
pub fn wrapped(number: i128, int: IntType) -> Value {
    Value::Int(match int {
        IntType::I8 => (number as i8).into(),
        IntType::I16 => (number as i16).into(),
        IntType::I32 => (number as i32).into(),
        IntType::U8 => (number as u8).into(),
        IntType::U16 => (number as u16).into(),
        IntType::U32 => (number as u32).into(),
        IntType::I64 | IntType::U64 => number as i64,
    })
}

fn checked(number: i128, int: IntType) -> Result<Value, Fault> {
    let value = wrapped(number, int);
    if exact(&value, Scalar::Int(int)) == number {
        Ok(value)
    } else {
        Err(Fault::Overflow)
    }
}

pub fn unary(op: UnaryOp, ty: Scalar, operand: &Value) -> Result<Value, Fault> {
    match (op, ty) {
        (UnaryOp::Negate, Scalar::Int(int)) => checked(-exact(operand, ty), int),
        (UnaryOp::Negate, _) => Ok(Value::Float(-operand.as_float())),
        (UnaryOp::Not, Scalar::Int(int)) => Ok(wrapped(!exact(operand, ty), int)),
        (UnaryOp::Not, _) => Ok(Value::from(!operand.as_bool())),
    }
}

/// `ty` is that of `a`. Only the amount of a shift can have another, and read as a signed number
/// it is out of range just when it really is.
#[inline(always)]
pub fn binary(op: BinaryOp, ty: Scalar, a: &Value, b: &Value) -> Result<Value, Fault> {
    if op.is_comparison() {
        return Ok(Value::from(holds(op, compare(ty, a, b))));
    }
    match ty {
        Scalar::Int(int) => integer(op, int, exact(a, ty), exact(b, ty)),
        Scalar::Bool => integer(op, IntType::U8, exact(a, ty), exact(b, ty)),
        _ => Ok(Value::Float(float(op, a.as_float(), b.as_float()))),
    }
}

#[inline]
pub fn compare(ty: Scalar, a: &Value, b: &Value) -> Option<Ordering> {
    match a {
        Value::Float(a) => a.partial_cmp(&b.as_float()),
        _ if a.is_string() => Some(a.as_bytes().cmp(b.as_bytes())),
        _ => Some(exact(a, ty).cmp(&exact(b, ty))),
    }
}

fn holds(op: BinaryOp, order: Option<Ordering>) -> bool {
    order.map_or(op == BinaryOp::Ne, |order| match op {
        BinaryOp::Eq => order.is_eq(),
        BinaryOp::Ne => order.is_ne(),
        BinaryOp::Lt => order.is_lt(),
        BinaryOp::Le => order.is_le(),
        BinaryOp::Gt => order.is_gt(),
        _ => order.is_ge(),
    })
}

#[inline(always)]
fn integer(op: BinaryOp, int: IntType, a: i128, b: i128) -> Result<Value, Fault> {
    use BinaryOp::*;
    let number = match op {
        Add => a + b,
        Sub => a - b,
        Mul => a.checked_mul(b).ok_or(Fault::Overflow)?,
        Div | Rem if b == 0 => return Err(Fault::DivisionByZero),
        Div => a / b,
        Rem if b == -1 && a == int.min() => return Err(Fault::Overflow),
        Rem => a % b,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl | Shr if !(0..int.bits().into()).contains(&b) => return Err(Fault::Shift),
        Shl => return Ok(wrapped(a << b, int)),
        Shr => a >> b,
        Eq | Ne | Lt | Le | Gt | Ge => ill_typed(),
    };
    checked(number, int)
}

fn float(op: BinaryOp, a: f64, b: f64) -> f64 {
    match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::Div => a / b,
        BinaryOp::Rem => a % b,
        _ => ill_typed(),
    }
}

pub fn cast(value: Value, from: Scalar, to: Scalar) -> Value {
    match (from, to) {
        (Scalar::Float, Scalar::Int(int)) => {
            wrapped((value.as_float() as i128).clamp(int.min(), int.max()), int)
        }
        (Scalar::Float, _) => value,
        (_, Scalar::Int(int)) => wrapped(exact(&value, from), int),
        _ => Value::Float(exact(&value, from) as f64),
    }
}
