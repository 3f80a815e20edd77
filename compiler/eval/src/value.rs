//! Values at run time. A copy shares its parts until one side changes them.

use std::rc::Rc;

use trimaran_check::{Fault, Literal};

#[derive(Clone, Default)]
pub enum Value {
    /// What a variable holds before its `let`, and after its last use.
    #[default]
    Vacant,
    /// A `bool`, a `char`, or the low 64 bits of any integer.
    Int(i64),
    Float(f64),
    String(Rc<Vec<u8>>),
    /// A variant, a struct or a tuple that has no fields.
    Tag(u32),
    /// A variant and its fields, a routine and its captures, or 0 and an array's elements.
    Parts(u32, Rc<Parts>),
}

#[derive(Clone)]
pub struct Parts(pub Vec<Value>);

impl Drop for Parts {
    /// Takes constant stack, however deep the value is.
    fn drop(&mut self) {
        let mut pending = std::mem::take(&mut self.0);
        while let Some(value) = pending.pop() {
            if let Value::Parts(_, shared) = value
                && let Some(mut parts) = Rc::into_inner(shared)
            {
                pending.append(&mut parts.0);
            }
        }
    }
}

/// A [`Fault`] with its operands.
pub struct Trap(pub Fault, pub [i64; 3]);

impl From<Fault> for Trap {
    fn from(fault: Fault) -> Trap {
        Trap(fault, [0; 3])
    }
}

/// `index`, if it is below `limit`. The message gives `length`.
pub fn position(index: i64, limit: usize, length: usize) -> Result<usize, Trap> {
    let position = usize::try_from(index).ok().filter(|&it| it < limit);
    position.ok_or(Trap(Fault::Index, [index, length as i64, 0]))
}

impl Value {
    pub const UNIT: Value = Value::Tag(0);

    pub fn parts(tag: u32, parts: Vec<Value>) -> Value {
        Value::Parts(tag, Rc::new(Parts(parts)))
    }

    pub fn take(&mut self) -> Value {
        std::mem::take(self)
    }

    pub fn as_int(&self) -> i64 {
        match self {
            Value::Int(value) => *value,
            _ => ill_typed(),
        }
    }

    pub fn as_bool(&self) -> bool {
        self.as_int() != 0
    }

    pub fn as_float(&self) -> f64 {
        match self {
            Value::Float(value) => *value,
            _ => ill_typed(),
        }
    }

    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Value::String(bytes) => bytes,
            _ => ill_typed(),
        }
    }

    pub fn as_parts(&self) -> &[Value] {
        match self {
            Value::Parts(_, parts) => &parts.0,
            Value::Tag(_) => &[],
            _ => ill_typed(),
        }
    }

    pub fn tag(&self) -> u32 {
        match self {
            Value::Tag(tag) | Value::Parts(tag, _) => *tag,
            _ => ill_typed(),
        }
    }

    pub fn bytes_mut(&mut self) -> &mut Vec<u8> {
        match self {
            Value::String(bytes) => Rc::make_mut(bytes),
            _ => ill_typed(),
        }
    }

    pub fn parts_mut(&mut self) -> &mut Vec<Value> {
        match self {
            Value::Parts(_, parts) => &mut Rc::make_mut(parts).0,
            _ => ill_typed(),
        }
    }

    /// The part at the end of a path of field numbers and indices.
    pub fn follow_mut(&mut self, path: &[i64]) -> Result<&mut Value, Trap> {
        path.iter().try_fold(self, |whole, &index| {
            let parts = whole.parts_mut();
            let position = position(index, parts.len(), parts.len())?;
            Ok(&mut parts[position])
        })
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Value {
        Value::Int(value.into())
    }
}

impl From<Vec<u8>> for Value {
    fn from(bytes: Vec<u8>) -> Value {
        Value::String(Rc::new(bytes))
    }
}

impl From<&Literal> for Value {
    fn from(literal: &Literal) -> Value {
        match literal {
            Literal::Int(value) => Value::Int(*value as i64),
            Literal::Float(value) => Value::Float(*value),
            Literal::Bool(value) => Value::from(*value),
            Literal::Char(value) => Value::Int(*value as i64),
            Literal::String(text) => Value::from(text.as_bytes().to_vec()),
        }
    }
}

/// Going on after this would hide a bug in the checker or the interpreter.
#[cold]
pub fn ill_typed() -> ! {
    panic!("the interpreter met a value of the wrong type")
}
