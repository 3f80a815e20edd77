//! Loads, addresses and arithmetic.

use std::cmp::Ordering;

use trimaran_lower::flat::{AliasClass, Expression, Register, Scalar, UnaryOp, Value};
use trimaran_lower::{BinaryOp, heap};

use crate::function::BodyPrinter;
use crate::syntax::type_of;

impl BodyPrinter<'_, '_> {
    pub fn expression(&mut self, result: Register, expression: &Expression) {
        let instruction = match *expression {
            Expression::Load {
                address,
                class,
                is_array,
            } => self.load(result.ty, address, class, is_array),
            Expression::Offset(base, bytes) => {
                format!(
                    "getelementptr inbounds i8, {}, i64 {bytes}",
                    self.typed(base)
                )
            }
            Expression::Element {
                first,
                index,
                stride,
            } => {
                let (first, index) = (self.typed(first), self.typed(index));
                format!("getelementptr inbounds [{stride} x i8], {first}, {index}")
            }
            Expression::Binary(operator, a, b) => {
                let opcode = opcode(operator, a.ty());
                format!("{opcode} {}, {}", self.typed(a), self.value(b))
            }
            Expression::Overflows(operator, a, b) => {
                format!("extractvalue {}, 1", self.overflowing(operator, a, b))
            }
            Expression::MulHigh(a, b) => {
                let [a, b] = [a, b].map(|it| self.typed(it));
                let [a, b] = [a, b].map(|it| self.temporary(format_args!("zext {it} to i128")));
                let product = self.temporary(format_args!("mul i128 {a}, {b}"));
                let high = self.temporary(format_args!("lshr i128 {product}, 64"));
                format!("trunc i128 {high} to i64")
            }
            Expression::Unary(operator, value) => self.unary(operator, value, result.ty),
            Expression::Convert(value) if type_of(value.ty()) == type_of(result.ty) => {
                self.same_as[result.index] = Some(self.value(value));
                return;
            }
            Expression::Convert(value) => self.convert(value, result.ty),
            Expression::Select(condition, yes, no) => {
                let operands = [condition, yes, no].map(|it| self.typed(it));
                format!("select {}", operands.join(", "))
            }
        };
        self.define(result, format_args!("{instruction}"));
    }

    fn load(&mut self, ty: Scalar, address: Value, class: AliasClass, is_array: bool) -> String {
        let mut facts = self.access_tag(class);
        if ty == Scalar::Bool {
            facts += &self.fact("range", "!{i8 0, i8 2}");
        } else if is_array {
            facts += &self.fact(
                "dereferenceable",
                &format!("!{{i64 {}}}", heap::ARRAY_HEADER_SIZE),
            );
            facts += &self.fact("align", "!{i64 8}");
        } else if let AliasClass::Length(_) = class {
            facts += &self.fact("range", "!{i64 0, i64 -9223372036854775808}");
        } else if class == AliasClass::Setting {
            facts += &self.fact("invariant.load", "!{}");
        }
        let address = self.typed(address);
        if ty == Scalar::Bool {
            let byte = self.temporary(format_args!("load i8, {address}, align 1{facts}"));
            return format!("trunc i8 {byte} to i1");
        }
        format!(
            "load {}, {address}, align {}{facts}",
            type_of(ty),
            ty.size()
        )
    }

    /// Gives the typed pair of the wrapped result and whether it wrapped.
    pub fn overflowing(&mut self, operator: BinaryOp, a: Value, b: Value) -> String {
        let (ty, opcode) = (type_of(a.ty()), opcode(operator, a.ty()));
        let name = format!("{}{opcode}.with.overflow.{ty}", sign(a.ty()));
        let pair = format!("{{ {ty}, i1 }}");
        let call = self.intrinsic(&name, &[a, b], &pair);
        format!("{pair} {}", self.temporary(format_args!("{call}")))
    }

    fn unary(&mut self, operator: UnaryOp, value: Value, to: Scalar) -> String {
        let (typed, to) = (self.typed(value), type_of(to));
        let zero_is_poison = Value::Bits(Scalar::Bool, 0);
        match operator {
            UnaryOp::Not => format!("xor {typed}, -1"),
            UnaryOp::Negate => format!("fneg {typed}"),
            UnaryOp::CountOnes => self.intrinsic("ctpop.i64", &[value], to),
            UnaryOp::LeadingZeros => self.intrinsic("ctlz.i64", &[value, zero_is_poison], to),
            UnaryOp::TrailingZeros => self.intrinsic("cttz.i64", &[value, zero_is_poison], to),
            UnaryOp::Sqrt => self.intrinsic("sqrt.f64", &[value], to),
            UnaryOp::Floor => self.intrinsic("floor.f64", &[value], to),
            UnaryOp::Reinterpret => format!("bitcast {typed} to {to}"),
        }
    }

    fn convert(&mut self, value: Value, to: Scalar) -> String {
        let opcode = match (value.ty(), to) {
            (Scalar::Float, _) => {
                let name = format!("fpto{}i.sat.{}.f64", sign(to), type_of(to));
                return self.intrinsic(&name, &[value], type_of(to));
            }
            (from, Scalar::Float) if from.is_signed() => "sitofp",
            (_, Scalar::Float) => "uitofp",
            (Scalar::Pointer, _) => "ptrtoint",
            (from, _) => match from.size().cmp(&to.size()) {
                Ordering::Greater => "trunc",
                _ if from.is_signed() => "sext",
                _ => "zext",
            },
        };
        format!("{opcode} {} to {}", self.typed(value), type_of(to))
    }

    /// Declares `llvm.NAME`, and gives a call of it.
    fn intrinsic(&mut self, name: &str, arguments: &[Value], output: &str) -> String {
        let types: Vec<&str> = arguments.iter().map(|it| type_of(it.ty())).collect();
        let function = format!("{output} @llvm.{name}");
        (self.module.intrinsics).insert(format!("{function}({})", types.join(", ")));
        let arguments: Vec<String> = arguments.iter().map(|&it| self.typed(it)).collect();
        format!("call {function}({})", arguments.join(", "))
    }
}

fn sign(ty: Scalar) -> char {
    if ty.is_signed() { 's' } else { 'u' }
}

/// No instruction has a fast-math flag, so LLVM never fuses or reorders them.
fn opcode(operator: BinaryOp, ty: Scalar) -> &'static str {
    let [signed, unsigned, float] = match operator {
        BinaryOp::Add => ["add", "add", "fadd"],
        BinaryOp::Sub => ["sub", "sub", "fsub"],
        BinaryOp::Mul => ["mul", "mul", "fmul"],
        BinaryOp::Div => ["sdiv", "udiv", "fdiv"],
        BinaryOp::Rem => ["srem", "urem", "frem"],
        BinaryOp::And => return "and",
        BinaryOp::Or => return "or",
        BinaryOp::Xor => return "xor",
        BinaryOp::Shl => return "shl",
        BinaryOp::Shr if ty.is_signed() => return "ashr",
        BinaryOp::Shr => return "lshr",
        BinaryOp::Eq => ["icmp eq", "icmp eq", "fcmp oeq"],
        BinaryOp::Ne => ["icmp ne", "icmp ne", "fcmp une"],
        BinaryOp::Lt => ["icmp slt", "icmp ult", "fcmp olt"],
        BinaryOp::Le => ["icmp sle", "icmp ule", "fcmp ole"],
        BinaryOp::Gt => ["icmp sgt", "icmp ugt", "fcmp ogt"],
        BinaryOp::Ge => ["icmp sge", "icmp uge", "fcmp oge"],
    };
    match ty {
        Scalar::Float => float,
        _ if ty.is_signed() => signed,
        _ => unsigned,
    }
}
