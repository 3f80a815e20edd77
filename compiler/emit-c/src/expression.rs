//! Expressions, none of which has undefined behaviour for any operands that it can get.

use trimaran_lower::flat::{AliasClass, Expression, Scalar, UnaryOp, Value};
use trimaran_lower::{BinaryOp, Shape};

use crate::body::BodyPrinter;
use crate::syntax::{constant, suffix_of, type_of};

/// An expression of C that has no effect.
pub(crate) struct Code {
    pub text: String,
    kind: Kind,
}

enum Kind {
    /// It can be an operand as it is.
    Tight,
    /// As an operand it needs parentheses.
    Loose,
    /// A comparison, and the one that holds when it does not.
    Comparison(String),
    /// The address of a variable with this name, which holds one scalar.
    Variable(String),
    /// An address, and a number of bytes after it.
    Offset(String, u64),
    /// The address of the first element, an index, and the size of an element.
    Element(String, String, u64),
}

impl Code {
    fn tight(text: String) -> Self {
        let kind = Kind::Tight;
        Self { text, kind }
    }

    fn loose(text: String) -> Self {
        let kind = Kind::Loose;
        Self { text, kind }
    }

    fn operand(self) -> String {
        match self.kind {
            Kind::Loose | Kind::Comparison(_) => format!("({})", self.text),
            _ => self.text,
        }
    }

    pub fn negated(self) -> String {
        match self.kind {
            Kind::Comparison(opposite) => opposite,
            _ => format!("!{}", self.operand()),
        }
    }
}

/// How a scalar in memory is reached.
enum Access {
    Lvalue(String),
    /// Through `load_…` and `store_…`, with this ending and these arguments.
    Bytes(&'static str, String),
}

impl BodyPrinter<'_> {
    pub fn code(&mut self, value: Value) -> Code {
        match value {
            Value::Register(register) => (self.take_pending(register))
                .unwrap_or_else(|| Code::tight(self.locals.registers[register.index].clone())),
            Value::Bits(ty, bits) => match constant(ty, bits) {
                negative if negative.starts_with('-') => Code::loose(negative),
                text => Code::tight(text),
            },
            Value::Slot(index) if self.body.slots[index].scalar.is_some() => {
                let name = &self.locals.slots[index];
                let (text, kind) = (format!("&{name}"), Kind::Variable(name.clone()));
                Code { text, kind }
            }
            Value::Slot(index) => Code::tight(self.locals.slots[index].clone()),
            Value::Function(_) => Code::tight(self.globals.of_address(value).to_owned()),
            Value::Data(_) => Code::tight(format!("(void *)&{}", self.globals.of_address(value))),
        }
    }

    pub fn text(&mut self, value: Value) -> String {
        self.code(value).text
    }

    fn operand(&mut self, value: Value) -> String {
        self.code(value).operand()
    }

    pub fn arguments(&mut self, values: &[Value]) -> String {
        let texts: Vec<String> = values.iter().map(|&it| self.text(it)).collect();
        texts.join(", ")
    }

    fn call(&mut self, function: &str, values: &[Value]) -> Code {
        Code::tight(format!("{function}({})", self.arguments(values)))
    }

    pub fn expression(&mut self, ty: Scalar, expression: &Expression) -> Code {
        match *expression {
            Expression::Load { address, class, .. } => Code::tight(self.load(ty, address, class)),
            Expression::Offset(base, bytes) => {
                let (base, bytes) = match self.code(base) {
                    Code {
                        kind: Kind::Offset(base, first),
                        ..
                    } => (base, first + bytes),
                    code => (code.text, bytes),
                };
                let (text, kind) = (
                    format!("address_at({base}, {bytes})"),
                    Kind::Offset(base, bytes),
                );
                Code { text, kind }
            }
            Expression::Element {
                first,
                index,
                stride,
            } => {
                let (first, index) = (self.operand(first), self.operand(index));
                let text = format!("address_at({first}, {})", scaled(&index, stride));
                let kind = Kind::Element(first, index, stride);
                Code { text, kind }
            }
            Expression::Binary(operator, a, b) => self.binary(operator, a, b),
            Expression::Overflows(operator, a, b) => {
                let (function, ty) = (overflows(operator, a.ty()), type_of(a.ty()));
                Code::tight(format!(
                    "{function}({}, &({ty}){{0}})",
                    self.arguments(&[a, b])
                ))
            }
            Expression::MulHigh(a, b) => self.call("multiply_high", &[a, b]),
            Expression::Unary(operator, value) => self.unary(operator, value),
            Expression::Convert(value) => match value.ty() {
                Scalar::Float => self.call(&format!("saturate_{}", suffix_of(ty)), &[value]),
                Scalar::Pointer => Code::tight(format!(
                    "({})(uintptr_t){}",
                    type_of(ty),
                    self.operand(value)
                )),
                _ => Code::tight(format!("({}){}", type_of(ty), self.operand(value))),
            },
            Expression::Select(condition, yes, no) => {
                let [condition, yes, no] = [condition, yes, no].map(|it| self.operand(it));
                Code::loose(format!("{condition} ? {yes} : {no}"))
            }
        }
    }

    fn binary(&mut self, operator: BinaryOp, a: Value, b: Value) -> Code {
        use BinaryOp::*;
        let ty = a.ty();
        let function = match (operator, ty) {
            (Add, Scalar::Int(_)) => "wrapping_add",
            (Sub, Scalar::Int(_)) => "wrapping_sub",
            (Mul, Scalar::Int(_)) => "wrapping_mul",
            (Shl, _) => "shift_left",
            (Shr, _) => "shift_right",
            (Rem, Scalar::Float) => return self.call("fmod", &[a, b]),
            _ => return self.infix(operator, a, b),
        };
        self.call(&format!("{function}_{}", suffix_of(ty)), &[a, b])
    }

    fn infix(&mut self, operator: BinaryOp, a: Value, b: Value) -> Code {
        use BinaryOp::*;
        let ty = a.ty();
        // C orders only pointers into one object.
        let is_order = ty == Scalar::Pointer && !matches!(operator, Eq | Ne);
        let [a, b] = [a, b].map(|it| match it {
            Value::Bits(_, number) if is_order => number.to_string(),
            _ if is_order => format!("(uintptr_t){}", self.operand(it)),
            _ => self.operand(it),
        });
        let joined = |operator: BinaryOp| format!("{a} {} {b}", operator.symbol());
        let opposite = match operator {
            And if ty == Scalar::Bool => return Code::loose(format!("{a} && {b}")),
            Or if ty == Scalar::Bool => return Code::loose(format!("{a} || {b}")),
            Eq => Ne,
            Ne => Eq,
            _ if ty == Scalar::Float => return Code::loose(joined(operator)),
            Lt => Ge,
            Le => Gt,
            Gt => Le,
            Ge => Lt,
            _ => return Code::loose(joined(operator)),
        };
        let (text, kind) = (joined(operator), Kind::Comparison(joined(opposite)));
        Code { text, kind }
    }

    fn unary(&mut self, operator: UnaryOp, value: Value) -> Code {
        let function = match (operator, value.ty()) {
            (UnaryOp::Not, Scalar::Bool) => return Code::loose(self.code(value).negated()),
            (UnaryOp::Not, ty) => {
                return Code::tight(format!("({0})~({0}){1}", type_of(ty), self.operand(value)));
            }
            (UnaryOp::Negate, _) => return Code::loose(format!("-{}", self.operand(value))),
            (UnaryOp::CountOnes, _) => "tri_count_ones",
            (UnaryOp::LeadingZeros, _) => "tri_leading_zeros",
            (UnaryOp::TrailingZeros, _) => "tri_trailing_zeros",
            (UnaryOp::Sqrt, _) => "sqrt",
            (UnaryOp::Floor, _) => "floor",
            (UnaryOp::Reinterpret, Scalar::Float) => "float_to_bits",
            (UnaryOp::Reinterpret, _) => "float_from_bits",
        };
        self.call(function, &[value])
    }

    fn load(&mut self, ty: Scalar, address: Value, class: AliasClass) -> String {
        // An array of `bool` literals is an array of `char`, which C lets nobody read as `bool`s.
        let class = if ty == Scalar::Bool {
            AliasClass::Data
        } else {
            class
        };
        match self.access(ty, address, class) {
            Access::Lvalue(lvalue) => lvalue,
            Access::Bytes(suffix, at) => format!("load_{suffix}({at})"),
        }
    }

    /// The statement that writes a value to memory.
    pub fn store(&mut self, address: Value, value: Value, class: AliasClass) -> String {
        let cast = if let Value::Function(_) = value {
            "(TriCode)"
        } else {
            ""
        };
        // An element that is changed is on the heap, where a store may give memory any type. One
        // that says its type is then known to leave the array's header alone.
        let is_number = matches!(value.ty(), Scalar::Float | Scalar::Int(_) | Scalar::Bool);
        let is_typed = is_number
            && matches!(class, AliasClass::Part { .. })
            && matches!(address, Value::Register(it) if self.is_in_element[it.index]);
        match (self.access(value.ty(), address, class), self.text(value)) {
            (Access::Lvalue(lvalue), text) => format!("{lvalue} = {text};"),
            (Access::Bytes(_, at), text) if is_typed => {
                format!("*({} *)address_at({at}) = {text};", type_of(value.ty()))
            }
            (Access::Bytes(suffix, at), text) => format!("store_{suffix}({at}, {cast}{text});"),
        }
    }

    /// Memory that keeps its type is reached by that type, which helps a reader and an optimiser.
    fn access(&mut self, ty: Scalar, address: Value, class: AliasClass) -> Access {
        let Code { text, kind } = self.code(address);
        let field = match class {
            AliasClass::Length(_) => Some("length"),
            AliasClass::Capacity => Some("capacity"),
            AliasClass::Elements => Some("elements"),
            _ => None,
        };
        let is_element = matches!(class, AliasClass::Part { whole, .. }
            if matches!(self.module.types[whole].shape, Shape::Array(_)));
        let suffix = suffix_of(ty);
        match (kind, field) {
            (Kind::Variable(name), _) => Access::Lvalue(name),
            (Kind::Offset(array, _), Some(field)) => {
                Access::Lvalue(format!("TRI_ARRAY({array})->{field}"))
            }
            (Kind::Offset(base, bytes), None) => Access::Bytes(suffix, format!("{base}, {bytes}")),
            (Kind::Element(first, index, stride), _) if is_element && stride == ty.size() => {
                Access::Lvalue(match ty {
                    Scalar::Pointer => format!("((TriPointerSlot *){first})[{index}].pointer"),
                    _ => format!("(({} *){first})[{index}]", type_of(ty)),
                })
            }
            (Kind::Element(first, index, stride), _) => {
                Access::Bytes(suffix, format!("{first}, {}", scaled(&index, stride)))
            }
            _ if class == AliasClass::Count && ty == Scalar::I64 => Access::Bytes("count", text),
            _ => Access::Bytes(suffix, format!("{text}, 0")),
        }
    }
}

/// The offset of an element. An index may be a constant of C's `int`, which is too narrow for it.
fn scaled(index: &str, stride: u64) -> String {
    match (stride, index.parse::<u64>()) {
        (1, _) => index.to_owned(),
        (_, Ok(index)) => (index.wrapping_mul(stride) as i64).to_string(),
        _ => format!("{index} * INT64_C({stride})"),
    }
}

/// The function that gives the wrapped result through a pointer, and says whether it wrapped.
pub(crate) fn overflows(operator: BinaryOp, ty: Scalar) -> String {
    let verb = match operator {
        BinaryOp::Add => "add",
        BinaryOp::Sub => "sub",
        _ => "mul",
    };
    format!("{verb}_overflows_{}", suffix_of(ty))
}
