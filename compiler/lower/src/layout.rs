//! Decides which enums are boxed, and gives every type its size and every field its offset.

use crate::recursion::components;
use crate::types::{Field, Shape, Type, TypeId, Types, heap};

/// Values are copied whole and live on the stack, so a larger one is a mistake.
const MAX_SIZE: u64 = 1 << 20;

/// A type whose values would be too large to hold in place.
#[derive(Debug, thiserror::Error)]
#[error(
    "a value of the type `{name}` would take more than {MAX_SIZE} bytes; keep its parts in an array"
)]
pub struct TypeTooLarge {
    name: String,
}

pub(crate) fn lay_out(types: &mut Types) -> Result<(), TypeTooLarge> {
    let types = &mut types.0;
    mark_deep(types);
    box_recursive_enums(types);

    // Now that recursive enums are boxed, no type contains itself. Each component is therefore a
    // single type, and comes after the types that it contains.
    for component in components(types.len(), |index| parts_in_place(&types[index])) {
        lay_out_value(types, component.members[0])?;
    }
    for index in 0..types.len() {
        with_shape(types, index, lay_out_cells);
    }
    Ok(())
}

fn mark_deep(types: &mut [Type]) {
    let parts = |ty: &Type| ty.shape.parts().into_iter().map(TypeId::index);
    for component in components(types.len(), |index| parts(&types[index])) {
        let first = &types[component.members[0]];
        let deep = component.is_cycle
            || matches!(first.shape, Shape::Closure)
            || parts(first).any(|part| types[part].deep);
        for index in component.members {
            types[index].deep = deep;
        }
    }
}

fn box_recursive_enums(types: &mut [Type]) {
    let components = components(types.len(), |index| parts_in_place(&types[index]));
    for component in components.into_iter().filter(|it| it.is_cycle) {
        for index in component.members {
            if let Shape::Enum(shape) = &mut types[index].shape {
                shape.boxed = true;
            }
        }
    }
}

fn parts_in_place(ty: &Type) -> impl Iterator<Item = usize> + use<> {
    let parts = if is_block(&ty.shape) {
        Vec::new()
    } else {
        ty.shape.parts()
    };
    parts.into_iter().map(TypeId::index)
}

fn is_block(shape: &Shape) -> bool {
    match shape {
        Shape::Array(_) | Shape::Closure => true,
        Shape::Enum(shape) => shape.boxed,
        _ => false,
    }
}

/// Lets `change` see the other types while it changes the shape of one.
fn with_shape<T>(
    types: &mut [Type],
    index: usize,
    change: impl FnOnce(&mut Shape, &[Type]) -> T,
) -> T {
    let mut shape = std::mem::replace(&mut types[index].shape, Shape::Pointer);
    let result = change(&mut shape, types);
    types[index].shape = shape;
    result
}

fn lay_out_value(types: &mut [Type], index: usize) -> Result<(), TypeTooLarge> {
    let counted = is_block(&types[index].shape)
        || parts_in_place(&types[index]).any(|part| types[part].counted);
    let extent = with_shape(types, index, |shape, types| match shape {
        Shape::Bool => Layout::of_scalar(1),
        Shape::Int(int) => Layout::of_scalar(u64::from(int.bits() / 8)),
        Shape::Record(fields) => Layout { size: 0, align: 1 }.followed_by(fields, types),
        Shape::Enum(shape) if !shape.boxed => {
            let tag = Layout::of_scalar(u64::from(shape.tag_type().bits() / 8));
            let variants = shape.variants.iter_mut();
            variants.fold(tag, |all, it| {
                all.or(tag.followed_by(&mut it.fields, types))
            })
        }
        _ => Layout::of_scalar(8),
    });
    let ty = &mut types[index];
    (ty.size, ty.align, ty.counted) = (extent.padded_size(), extent.align, counted);
    if ty.size > MAX_SIZE {
        let name = ty.name.clone();
        return Err(TypeTooLarge { name });
    }
    Ok(())
}

fn lay_out_cells(shape: &mut Shape, types: &[Type]) {
    let Shape::Enum(shape) = shape else { return };
    if !shape.boxed {
        return;
    }
    let mut header = Layout::of_scalar(heap::COUNT_SIZE);
    if shape.cells_are_tagged() {
        header.size += u64::from(shape.tag_type().bits() / 8);
    }
    for variant in shape.variants.iter_mut().filter(|it| !it.fields.is_empty()) {
        variant.cell_size = Some(header.followed_by(&mut variant.fields, types).padded_size());
    }
}

#[derive(Clone, Copy)]
struct Layout {
    size: u64,
    align: u64,
}

impl Layout {
    fn of_scalar(size: u64) -> Self {
        Self { size, align: size }
    }

    /// Places the small fields first, where they fill the gap after a tag.
    fn followed_by(mut self, fields: &mut [Field], types: &[Type]) -> Self {
        let mut fields: Vec<&mut Field> = fields.iter_mut().collect();
        fields.sort_by_key(|field| types[field.ty.index()].align);
        for field in fields {
            let ty = &types[field.ty.index()];
            field.offset = self.size.next_multiple_of(ty.align);
            self.size = field.offset + ty.size;
            self.align = self.align.max(ty.align);
        }
        self
    }

    fn or(self, other: Self) -> Self {
        Self {
            size: self.size.max(other.size),
            align: self.align.max(other.align),
        }
    }

    fn padded_size(self) -> u64 {
        self.size.next_multiple_of(self.align)
    }
}
