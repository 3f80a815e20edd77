//! The descriptions of types that `runtime/c/task_copy.c` reads.
//!
//! A description is known by the place of its first word. It has a [`Kind`], a size, and then:
//!
//! | Kind | Further words |
//! |---|---|
//! | `Plain`, `Closure` | none. A closure's first capture is the description of its block |
//! | `Handle` | the offset of its id |
//! | `Record` | how many fields are not plain, and the offset and the description of each |
//! | `Enum` | the size of the tag, and a `Record` for each variant |
//! | `BoxedEnum` | the least address of a cell, then as for `Enum`. Cells without a tag have one `Record` |
//! | `Array` | the description of an element |

use rustc_hash::{FxHashMap, FxHashSet};

use crate::program::{LocalInfo, Operand, Step};
use crate::types::{Enum, Field, Shape, TypeId, Types, heap};

enum Kind {
    /// Its bytes are all that there is to copy.
    Plain,
    Handle,
    Record,
    Enum,
    BoxedEnum,
    Array,
    Closure,
}

pub(super) struct Table<'a> {
    types: &'a Types,
    handles: &'a FxHashSet<TypeId>,
    /// The types that are handles, or have one among their parts.
    with_handles: FxHashSet<TypeId>,
    words: Vec<u64>,
    descriptions: FxHashMap<TypeId, usize>,
    closures: FxHashMap<TypeId, usize>,
    /// The words that are yet to be set to the description of a type.
    references: Vec<(usize, TypeId)>,
}

impl<'a> Table<'a> {
    pub fn new(types: &'a Types, handles: &'a FxHashSet<TypeId>) -> Self {
        Self {
            types,
            handles,
            with_handles: holders_of(handles, types),
            words: Vec::new(),
            descriptions: FxHashMap::default(),
            closures: FxHashMap::default(),
            references: Vec::new(),
        }
    }

    pub fn type_of(&self, operand: &Operand, locals: &[LocalInfo]) -> TypeId {
        let place = match operand {
            Operand::Constant(constant) => return constant.ty,
            Operand::Place(place) => place,
        };
        let root = locals[place.local.index()].ty;
        place.path.iter().fold(root, |ty, step| match *step {
            Step::Field(field) => self.types.field(ty, 0, field).ty,
            Step::Payload { variant, field } => self.types.field(ty, variant, field).ty,
            Step::Element(_) => self.types.element(ty),
            Step::Captures(record) => record,
        })
    }

    /// The description of a type.
    pub fn of_type(&mut self, ty: TypeId) -> i64 {
        if !self.descriptions.contains_key(&ty) {
            self.descriptions.insert(ty, self.words.len());
            self.describe(ty);
        }
        self.descriptions[&ty] as i64
    }

    /// The description of the whole block of a closure that holds this record.
    pub fn of_closure(&mut self, captures: TypeId) -> i64 {
        if !self.closures.contains_key(&captures) {
            self.closures.insert(captures, self.words.len());
            let size = heap::CLOSURE_CAPTURES + self.types[captures].size;
            let fields = self.types.fields(captures, 0);
            self.record(size.next_multiple_of(8), heap::CLOSURE_CAPTURES, fields);
        }
        self.closures[&captures] as i64
    }

    /// Describes all that the descriptions so far refer to.
    pub fn finish(mut self) -> Vec<u64> {
        while let Some((word, ty)) = self.references.pop() {
            self.words[word] = self.of_type(ty) as u64;
        }
        self.words
    }

    fn is_plain(&self, ty: TypeId) -> bool {
        !self.types[ty].counted && !self.with_handles.contains(&ty)
    }

    fn describe(&mut self, ty: TypeId) {
        let size = self.types[ty].size;
        match &self.types[ty].shape {
            _ if self.is_plain(ty) => self.words.extend([Kind::Plain as u64, size]),
            Shape::Record(fields) if self.handles.contains(&ty) => {
                (self.words).extend([Kind::Handle as u64, size, fields[0].offset]);
            }
            Shape::Record(fields) => self.record(size, 0, fields),
            Shape::Enum(shape) => self.enumeration(size, shape),
            &Shape::Array(element) => {
                self.words.extend([Kind::Array as u64, size]);
                self.refer_to(element);
            }
            Shape::Closure => self.words.extend([Kind::Closure as u64, size]),
            _ => unreachable!("a scalar is plain"),
        }
    }

    fn record(&mut self, size: u64, start: u64, fields: &[Field]) {
        let fields: Vec<_> = fields.iter().filter(|it| !self.is_plain(it.ty)).collect();
        (self.words).extend([Kind::Record as u64, size, fields.len() as u64]);
        for field in fields {
            self.words.push(start + field.offset);
            self.refer_to(field.ty);
        }
    }

    fn enumeration(&mut self, size: u64, shape: &Enum) {
        if shape.boxed {
            let least_cell = shape.last_without_fields.map_or(0, |last| last as u64 + 1);
            (self.words).extend([Kind::BoxedEnum as u64, size, least_cell]);
        } else {
            self.words.extend([Kind::Enum as u64, size]);
        }
        let variants = if shape.boxed && !shape.cells_are_tagged() {
            self.words.push(0);
            std::slice::from_ref(&shape.variants[shape.with_fields[0]])
        } else {
            self.words.push(u64::from(shape.tag_type().bits() / 8));
            &shape.variants
        };
        let first = self.words.len();
        self.words.resize(first + variants.len(), 0);
        for (word, variant) in (first..).zip(variants) {
            self.words[word] = self.words.len() as u64;
            self.record(variant.cell_size.unwrap_or(size), 0, &variant.fields);
        }
    }

    fn refer_to(&mut self, ty: TypeId) {
        self.references.push((self.words.len(), ty));
        self.words.push(0);
    }
}

/// The `wanted` types, and all that hold one of them.
fn holders_of(wanted: &FxHashSet<TypeId>, types: &Types) -> FxHashSet<TypeId> {
    let mut holders: FxHashMap<TypeId, Vec<TypeId>> = FxHashMap::default();
    for (index, ty) in types.0.iter().enumerate() {
        for part in ty.shape.parts() {
            holders.entry(part).or_default().push(TypeId::new(index));
        }
    }
    let mut found = FxHashSet::default();
    let mut pending: Vec<TypeId> = wanted.iter().copied().collect();
    while let Some(ty) = pending.pop() {
        if found.insert(ty) {
            pending.extend(holders.get(&ty).into_iter().flatten());
        }
    }
    found
}
