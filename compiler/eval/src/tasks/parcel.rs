//! A copy of a value that can go to another thread.

use rustc_hash::FxHashMap;

use super::network::HandleId;
use crate::value::Value;

/// Stands in the place of a variant's index in a handle, whose first field is its id.
pub const HANDLE_TAG: u32 = u32::MAX;

/// The steps that build the value on a stack. Neither they nor their drop recurse.
#[derive(Default)]
pub struct Parcel {
    steps: Vec<Step>,
    /// Those of all the handles in the value, whoever owns them.
    pub ids: Vec<HandleId>,
}

enum Step {
    Int(i64),
    Float(f64),
    Tag(u32),
    String(Vec<u8>),
    /// Gathers this many values from the stack, under a tag.
    Parts(u32, usize),
    /// What an earlier `String` or `Parts` made, by its position among those.
    Again(usize),
}

/// Is equal for two strings, or two lists of parts, that are the same in memory.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    tag: Option<u32>,
    address: usize,
    length: usize,
}

impl Identity {
    fn of<T>(tag: Option<u32>, contents: &[T]) -> Identity {
        Identity {
            tag,
            address: contents.as_ptr().addr(),
            length: contents.len(),
        }
    }
}

enum Visit<'v> {
    Enter(&'v Value),
    Leave(&'v Value),
}

impl Parcel {
    /// A part that is shared is copied once.
    pub fn pack(value: &Value) -> Parcel {
        let mut parcel = Parcel::default();
        let mut made = FxHashMap::default();
        let mut pending = vec![Visit::Enter(value)];
        while let Some(visit) = pending.pop() {
            let step = match visit {
                Visit::Enter(Value::Int(number)) => Step::Int(*number),
                Visit::Enter(Value::Float(number)) => Step::Float(*number),
                Visit::Enter(Value::Tag(tag)) => Step::Tag(*tag),
                Visit::Enter(value) if let Some(&earlier) = made.get(&identity(value)) => {
                    Step::Again(earlier)
                }
                Visit::Enter(text) if text.is_string() => {
                    made.insert(identity(text), made.len());
                    Step::String(text.as_bytes().to_vec())
                }
                Visit::Enter(whole) => {
                    pending.push(Visit::Leave(whole));
                    pending.extend(whole.as_parts().iter().rev().map(Visit::Enter));
                    continue;
                }
                Visit::Leave(whole) => {
                    if whole.tag() == HANDLE_TAG {
                        parcel.ids.push(whole.as_parts()[0].as_int());
                    }
                    made.insert(identity(whole), made.len());
                    Step::Parts(whole.tag(), whole.as_parts().len())
                }
            };
            parcel.steps.push(step);
        }
        parcel
    }

    pub fn unpack(self) -> Value {
        let (mut stack, mut made): (Vec<Value>, Vec<Value>) = Default::default();
        for step in self.steps {
            let is_new = matches!(step, Step::String(_) | Step::Parts(..));
            let value = match step {
                Step::Int(number) => Value::Int(number),
                Step::Float(number) => Value::Float(number),
                Step::Tag(tag) => Value::Tag(tag),
                Step::String(bytes) => Value::from(bytes),
                Step::Parts(tag, count) => Value::parts(tag, stack.split_off(stack.len() - count)),
                Step::Again(earlier) => made[earlier].clone(),
            };
            if is_new {
                made.push(value.clone());
            }
            stack.push(value);
        }
        stack.pop().expect("a parcel holds a value")
    }
}

fn identity(value: &Value) -> Identity {
    if value.is_string() {
        Identity::of(None, value.as_bytes())
    } else {
        Identity::of(Some(value.tag()), value.as_parts())
    }
}
