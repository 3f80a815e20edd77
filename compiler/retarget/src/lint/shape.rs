//! An aggregate as calling conventions see it: a flat list of integers and floats.

use inkwell::llvm_sys::LLVMTypeKind;
use trimaran_targets::Target;

use crate::view::Type;

/// No convention tells apart aggregates with more fields than this.
const MOST_FIELDS: usize = 17;

pub struct Shape(Vec<Field>);

#[derive(Clone, Copy, PartialEq)]
struct Field {
    is_float: bool,
    bytes: u32,
}

impl Shape {
    pub fn of(ty: Type, target: &Target) -> Shape {
        let mut fields = Vec::new();
        let mut pending = vec![ty];
        while let Some(ty) = pending.pop().filter(|_| fields.len() < MOST_FIELDS) {
            let (is_float, bits) = match ty.kind() {
                LLVMTypeKind::LLVMStructTypeKind | LLVMTypeKind::LLVMArrayTypeKind => {
                    let copies = ty.array_length().unwrap_or(1).min(MOST_FIELDS as u64);
                    pending.extend(ty.parts().repeat(copies as usize).into_iter().rev());
                    continue;
                }
                LLVMTypeKind::LLVMFloatTypeKind => (true, 32),
                LLVMTypeKind::LLVMDoubleTypeKind => (true, 64),
                LLVMTypeKind::LLVMPointerTypeKind => (false, target.architecture.pointer_width),
                _ => (false, ty.integer_width().unwrap_or(128)),
            };
            let bytes = bits.div_ceil(8).next_power_of_two();
            fields.push(Field { is_float, bytes });
        }
        Shape(fields)
    }

    pub fn fields(&self) -> usize {
        self.0.len()
    }

    pub fn floats(&self) -> usize {
        self.0.iter().filter(|field| field.is_float).count()
    }

    pub fn has_single_floats(&self) -> bool {
        self.0
            .iter()
            .any(|field| field.is_float && field.bytes == 4)
    }

    pub fn is_equal_floats(&self) -> bool {
        let mut fields = self.0.iter();
        fields.all(|field| field.is_float && *field == self.0[0])
    }

    /// How many registers of `word` bytes the integers take when each has its own.
    pub fn integer_words(&self, word: u32) -> u32 {
        let integers = self.0.iter().filter(|field| !field.is_float);
        integers.map(|field| field.bytes.div_ceil(word)).sum()
    }

    /// Whether no two fields share a word of that many bytes.
    pub fn has_a_field_per_word(&self, word: u32) -> bool {
        self.offsets().all(|(offset, _)| offset % word == 0)
    }

    pub fn size(&self) -> u32 {
        let alignment = self.0.iter().map(|field| field.bytes).max().unwrap_or(1);
        let end = self.offsets().last().map_or(0, |(_, end)| end);
        end.next_multiple_of(alignment)
    }

    /// Where each field starts and ends.
    fn offsets(&self) -> impl Iterator<Item = (u32, u32)> {
        self.0.iter().scan(0, |end: &mut u32, field| {
            let start = end.next_multiple_of(field.bytes);
            *end = start + field.bytes;
            Some((start, *end))
        })
    }
}
