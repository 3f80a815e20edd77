//! Lets go of an element that will be overwritten, by storing an empty value in it.

use trimaran_check as typed;

use super::body::{Body, Reached};
use crate::operation::Operation;
use crate::program::{Argument, Constant, Operand, StaticArray};
use crate::types::{Shape, TypeId};

/// An empty value with more parts than this is not worth building. It also ends recursive types.
const MAX_PARTS: usize = 64;

/// How to build a value that holds nothing on the heap.
enum Empty {
    Array,
    Zero,
    Composite(Operation, Vec<(TypeId, Empty)>),
}

impl Body<'_, '_> {
    pub fn release(&mut self, released: &typed::Place) -> Reached {
        // The passes that place counts find the fields that die early by themselves.
        if released
            .steps
            .iter()
            .all(|it| matches!(it, typed::Step::Field(_)))
        {
            return Some(());
        }
        let place = self.locate(released)?;
        let ty = self.type_of(&place);
        if self.may_hold_array(ty, &mut { MAX_PARTS })
            && let Some(empty) = self.empty(ty, &mut { MAX_PARTS })
        {
            let empty = self.build_empty(ty, empty);
            self.open_for_change(&place, released.span);
            self.run(
                Operation::Store,
                vec![Argument::inout(place), Argument::give(empty)],
            );
        }
        Some(())
    }

    /// Only an array is costly to copy.
    fn may_hold_array(&self, ty: TypeId, room: &mut usize) -> bool {
        let shape = &self.instances.types[ty].shape;
        *room = room.saturating_sub(1);
        *room == 0
            || matches!(shape, Shape::Array(_))
            || shape
                .parts()
                .into_iter()
                .any(|it| self.may_hold_array(it, room))
    }

    /// Nothing if every value of the type holds a closure or a pointer, or has more than `room` parts.
    fn empty(&self, ty: TypeId, room: &mut usize) -> Option<Empty> {
        *room = room.checked_sub(1)?;
        let types = &self.instances.types;
        let (operation, variant) = match &types[ty].shape {
            Shape::Array(_) => return Some(Empty::Array),
            Shape::Bool | Shape::Int(_) | Shape::Float => return Some(Empty::Zero),
            Shape::Record(_) if ty == TypeId::UNIT => return Some(Empty::Zero),
            Shape::Pointer | Shape::Closure => return None,
            Shape::Record(_) => (Operation::Record, 0),
            Shape::Enum(shape) => {
                let variant =
                    (0..shape.variants.len()).min_by_key(|&it| shape.variants[it].fields.len())?;
                (Operation::Variant(variant), variant)
            }
        };
        let fields = types
            .fields(ty, variant)
            .iter()
            .map(|field| Some((field.ty, self.empty(field.ty, room)?)));
        Some(Empty::Composite(operation, fields.collect::<Option<_>>()?))
    }

    fn build_empty(&mut self, ty: TypeId, empty: Empty) -> Operand {
        match empty {
            Empty::Array => self
                .instances
                .static_array(ty, StaticArray::Bytes(Vec::new()))
                .into(),
            Empty::Zero => Constant::bits(ty, 0).into(),
            Empty::Composite(operation, fields) => {
                let fields = fields
                    .into_iter()
                    .map(|(ty, empty)| Argument::give(self.build_empty(ty, empty)));
                let fields = fields.collect();
                self.compute(operation, fields, ty)
            }
        }
    }
}
