//! Data that is part of the executable.
//!
//! A static block has a count of zero, which no retain or release changes. So it is read-only,
//! and an optimiser can fold a literal's length and contents, and call a known closure directly.

use super::memory::Held;
use super::{Flattener, linked};
use crate::flat::{AliasClass, Contents, Data, Scalar, Value};
use crate::{FunctionId, GlobalId, Linkage, Linked, StaticArray, TypeId, heap};

/// A global variable starts with a flag that says whether it is set. Its value is at this offset.
const VALUE_OFFSET: u64 = 8;

impl Flattener<'_> {
    pub fn static_array(&mut self, array: &Linked<StaticArray>) -> Value {
        let contents = match &array.item {
            _ if array.is_imported() => Contents::Elsewhere(heap::ARRAY_HEADER_SIZE),
            StaticArray::Bytes(bytes) => Contents::ByteArray(bytes.clone()),
            StaticArray::Numbers(element, numbers) => {
                let ty = self.scalar_type(*element).expect("a number is a scalar");
                Contents::Array {
                    length: numbers.len() as u64,
                    elements: self.private_data("numbers", Contents::Numbers(ty, numbers.clone())),
                }
            }
        };
        self.linked_data("array", &array.linkage, contents, false)
    }

    pub fn static_closure(&mut self, function: FunctionId) -> Value {
        if let Some(&closure) = self.static_closures.get(&function) {
            return closure;
        }
        let contents = Contents::Closure(Value::Function(function.index()));
        let closure = self.private_data("closure", contents);
        self.static_closures.insert(function, closure);
        closure
    }

    pub fn private_data(&mut self, name: &str, contents: Contents) -> Value {
        self.linked_data(name, &Linkage::Private, contents, false)
    }

    fn linked_data(
        &mut self,
        name: &str,
        linkage: &Linkage,
        contents: Contents,
        is_per_thread: bool,
    ) -> Value {
        let (name, visibility) = linked(name, linkage);
        self.add_data(Data {
            name,
            visibility,
            is_per_thread,
            contents,
        })
    }

    /// Counts are not atomic, so each task computes its own constants.
    pub fn declare_global(&mut self, global: &Linked<TypeId>) -> Value {
        let size = VALUE_OFFSET + self.types[global.item].size;
        let contents = if global.is_imported() {
            Contents::Elsewhere(size)
        } else {
            Contents::Zeros(size)
        };
        self.linked_data("constant", &global.linkage, contents, self.piece.has_tasks)
    }

    /// Whether a constant has been computed, and its value.
    pub fn global(&mut self, id: GlobalId) -> (Held, Held) {
        let (ty, start) = (
            self.piece.globals[id.index()].item,
            self.globals[id.index()],
        );
        (
            Held::at(TypeId::BOOL, start, AliasClass::Anything),
            Held::at(ty, self.offset(start, VALUE_OFFSET), AliasClass::Anything),
        )
    }

    pub fn set_global(&mut self, id: GlobalId, value: Held) {
        let (is_set, slot) = self.global(id);
        self.copy(slot, value);
        let yes = Value::Bits(Scalar::Bool, 1);
        self.copy(is_set, Held::register(TypeId::BOOL, yes));
    }
}
