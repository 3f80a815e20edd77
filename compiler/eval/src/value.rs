//! Values at run time. A copy shares its parts until one side changes them.

use std::rc::Rc;

use trimaran_check::{Fault, Literal};

use crate::sequence::{Buffer, Edit, Element, Part, Slice, range};

#[derive(Clone, Default)]
pub enum Value {
    /// What a variable holds before its `let`, and after its last use.
    #[default]
    Vacant,
    /// A `bool`, a `char`, or the low 64 bits of any integer.
    Int(i64),
    Float(f64),
    String(Rc<Buffer<u8>>),
    StringSlice(Rc<Slice<u8>>),
    /// A variant, a struct or a tuple that has no fields.
    Tag(u32),
    /// A variant and its fields, a routine and its captures, or 0 and an array's elements.
    Parts(u32, Rc<Buffer<Value>>),
    ArraySlice(Rc<Slice<Value>>),
}

impl Element for Value {
    /// Takes constant stack, however deep the values are.
    fn drop_all(pending: &mut Vec<Value>) {
        while let Some(value) = pending.pop() {
            let shared = match value {
                Value::Parts(_, parts) => Some(parts),
                Value::ArraySlice(slice) => Rc::into_inner(slice).map(|it| it.whole),
                _ => None,
            };
            if let Some(mut parts) = shared.and_then(Rc::into_inner) {
                pending.append(&mut parts.items);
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
        Value::Parts(tag, Buffer::new(parts))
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

    pub fn is_string(&self) -> bool {
        matches!(self, Value::String(_) | Value::StringSlice(_))
    }

    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Value::String(bytes) => &bytes.items,
            Value::StringSlice(slice) => slice.items(),
            _ => ill_typed(),
        }
    }

    #[inline]
    pub fn as_parts(&self) -> &[Value] {
        match self {
            Value::Parts(_, parts) => &parts.items,
            Value::Tag(_) => &[],
            Value::ArraySlice(slice) => slice.items(),
            _ => ill_typed(),
        }
    }

    pub fn tag(&self) -> u32 {
        match self {
            Value::Tag(tag) | Value::Parts(tag, _) => *tag,
            Value::ArraySlice(_) => 0,
            _ => ill_typed(),
        }
    }

    /// Of a string or an array.
    pub fn slice(&self, from: i64, to: i64) -> Result<Value, Trap> {
        let within = |length| range(from, to, length);
        Ok(match self {
            Value::String(bytes) => Buffer::part(bytes, within(bytes.items.len())?).into(),
            Value::StringSlice(slice) => slice.part(within(slice.items().len())?).into(),
            Value::Parts(_, parts) => Buffer::part(parts, within(parts.items.len())?).into(),
            Value::ArraySlice(slice) => slice.part(within(slice.items().len())?).into(),
            _ => ill_typed(),
        })
    }

    pub fn edit_bytes(&mut self) -> Edit<'_, u8> {
        match self {
            Value::String(bytes) => Buffer::edit(bytes),
            Value::StringSlice(slice) => Slice::edit(slice),
            _ => ill_typed(),
        }
    }

    #[inline]
    pub fn edit_parts(&mut self) -> Edit<'_, Value> {
        match self {
            Value::Parts(_, parts) => Buffer::edit(parts),
            Value::ArraySlice(slice) => Slice::edit(slice),
            _ => ill_typed(),
        }
    }

    /// Turns an array that is no slice into a slice of all of its elements.
    pub fn as_slice_mut(&mut self) -> &mut Rc<Slice<Value>> {
        *self = match self.take() {
            Value::Parts(_, elements) => Value::ArraySlice(Slice::of_all(elements)),
            slice => slice,
        };
        match self {
            Value::ArraySlice(slice) => slice,
            _ => ill_typed(),
        }
    }

    /// The same for a string.
    pub fn as_text_slice_mut(&mut self) -> &mut Rc<Slice<u8>> {
        *self = match self.take() {
            Value::String(bytes) => Value::StringSlice(Slice::of_all(bytes)),
            slice => slice,
        };
        match self {
            Value::StringSlice(slice) => slice,
            _ => ill_typed(),
        }
    }

    pub fn parts_mut(&mut self) -> &mut [Value] {
        self.edit_parts().into_items()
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
        Value::String(Buffer::new(bytes))
    }
}

impl From<Part<u8>> for Value {
    fn from(part: Part<u8>) -> Value {
        match part {
            Part::Copied(bytes) => Value::from(bytes),
            Part::Shared(slice) => Value::StringSlice(slice),
        }
    }
}

impl From<Part<Value>> for Value {
    fn from(part: Part<Value>) -> Value {
        match part {
            Part::Copied(elements) => Value::parts(0, elements),
            Part::Shared(slice) => Value::ArraySlice(slice),
        }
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
