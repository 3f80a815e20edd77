//! DWARF for types.
//!
//! Any debugger can follow these as C structs. `printers.py` knows a string, an array, an enum and a
//! function by the name of its first member, and shows it as the value that it stands for.

use rustc_hash::FxHashMap;
use trimaran_lower::{Enum, Field, IntType, Shape, TypeId, Types, heap};

use crate::metadata::{Metadata, Node};
use crate::syntax::quoted;

/// The types that have been described.
pub(crate) type Descriptions = FxHashMap<TypeId, Node>;

pub(crate) struct Describer<'a> {
    pub metadata: &'a mut Metadata,
    pub types: &'a Types,
    pub known: &'a mut Descriptions,
}

impl Describer<'_> {
    pub fn describe(&mut self, ty: TypeId) -> Node {
        if let Some(&node) = self.known.get(&ty) {
            return node;
        }
        // A type may hold itself.
        let node = self.metadata.reserve();
        self.known.insert(ty, node);
        let (name, size) = (&self.types.spelling(ty), self.types[ty].size);
        let description = match &self.types[ty].shape {
            Shape::Bool => number(name, size, "boolean"),
            Shape::Float => number(name, size, "float"),
            Shape::Int(_) if name == "char" => number(name, size, "UTF"),
            Shape::Int(int) => integer(*int),
            Shape::Pointer => self.slot(name, "address", "null"),
            Shape::Closure => {
                let code = self.metadata.node("!DISubroutineType(types: !{null})");
                let code = self.pointer(&code.to_string());
                let code = self.member("code", code, heap::CLOSURE_CODE);
                let block = self.structure("closure", heap::CLOSURE_DESTROY, &[code]);
                let block = self.metadata.node(&block);
                self.slot(name, "tri_function", &block.to_string())
            }
            Shape::Array(element) => {
                let marker = if ty == TypeId::STRING {
                    "tri_string"
                } else {
                    "tri_array"
                };
                let header = self.header(*element);
                self.slot(name, marker, &header.to_string())
            }
            Shape::Record(fields) => self.record(name, size, fields),
            Shape::Enum(shape) if shape.is_plain() => self.tag(name, shape),
            Shape::Enum(shape) if shape.boxed => {
                let size = shape.variants.iter().filter_map(|it| it.cell_size).max();
                let cell = self.variants(name, size.unwrap_or(0), heap::CELL_TAG, shape);
                let cell = self.metadata.node(&cell);
                self.slot(name, "tri_cell", &cell.to_string())
            }
            Shape::Enum(shape) => self.variants(name, size, 0, shape),
        };
        self.metadata.fill(node, description);
        node
    }

    /// A pointer has 8 bytes to itself on every target, so it is wrapped in a struct of that size.
    fn slot(&mut self, name: &str, member: &str, pointee: &str) -> String {
        let pointer = self.pointer(pointee);
        let member = self.member(member, pointer, 0);
        self.structure(name, 8, &[member])
    }

    fn header(&mut self, element: TypeId) -> Node {
        let (word, element) = (self.describe(TypeId::I64), self.describe(element));
        let first = self.pointer(&element.to_string());
        let members = [
            self.member("length", word, heap::ARRAY_LENGTH),
            self.member("elements", first, heap::ARRAY_ELEMENTS),
        ];
        let header = self.structure("array", heap::ARRAY_HEADER_SIZE, &members);
        self.metadata.node(&header)
    }

    fn record(&mut self, name: &str, size: u64, fields: &[Field]) -> String {
        let member = |field: &Field| {
            let ty = self.describe(field.ty);
            self.member(&field.name, ty, field.offset)
        };
        let members: Vec<Node> = fields.iter().map(member).collect();
        self.structure(name, size, &members)
    }

    /// The tag, and over it a struct for each variant that has fields.
    fn variants(&mut self, name: &str, size: u64, tag_offset: u64, shape: &Enum) -> String {
        let tag = self.tag(name, shape);
        let tag = self.metadata.node(&tag);
        let mut members = vec![self.member("tri_tag", tag, tag_offset)];
        for variant in shape.with_fields.iter().map(|&it| &shape.variants[it]) {
            let size = variant.cell_size.unwrap_or(size);
            let fields = self.record(&variant.name, size, &variant.fields);
            let fields = self.metadata.node(&fields);
            members.push(self.member(&variant.name, fields, 0));
        }
        self.structure(name, size, &members)
    }

    fn tag(&mut self, name: &str, shape: &Enum) -> String {
        let enumerators = shape.variants.iter().enumerate().map(|(index, variant)| {
            let name = quoted(&variant.name);
            (self.metadata).node(&format!(
                "!DIEnumerator(name: {name}, value: {index}, isUnsigned: true)"
            ))
        });
        let enumerators: Vec<Node> = enumerators.collect();
        let enumerators = self.metadata.list(&enumerators);
        let base = self.metadata.node(&integer(shape.tag_type()));
        let (name, bits) = (quoted(name), shape.tag_type().bits());
        format!(
            "!DICompositeType(tag: DW_TAG_enumeration_type, name: {name}, baseType: {base}, \
             size: {bits}, elements: {enumerators})"
        )
    }

    fn structure(&mut self, name: &str, size: u64, members: &[Node]) -> String {
        let (name, bits, members) = (quoted(name), 8 * size, self.metadata.list(members));
        format!(
            "distinct !DICompositeType(tag: DW_TAG_structure_type, name: {name}, size: {bits}, \
             elements: {members})"
        )
    }

    fn member(&mut self, name: &str, ty: Node, offset: u64) -> Node {
        let (name, offset, member) = (quoted(name), 8 * offset, self.metadata.reserve());
        let description = format!(
            "distinct !DIDerivedType(tag: DW_TAG_member, name: {name}, baseType: {ty}, offset: {offset})"
        );
        self.metadata.fill(member, description);
        member
    }

    /// With no size, which is the target's.
    fn pointer(&mut self, pointee: &str) -> Node {
        (self.metadata).node(&format!(
            "!DIDerivedType(tag: DW_TAG_pointer_type, baseType: {pointee})"
        ))
    }
}

fn integer(int: IntType) -> String {
    let encoding = if int.is_signed() {
        "signed"
    } else {
        "unsigned"
    };
    number(int.name(), u64::from(int.bits() / 8), encoding)
}

fn number(name: &str, size: u64, encoding: &str) -> String {
    let (name, bits) = (quoted(name), 8 * size);
    format!("!DIBasicType(name: {name}, size: {bits}, encoding: DW_ATE_{encoding})")
}
