//! Takes one piece out of a program, and numbers what it mentions in the order of mention.

use rustc_hash::FxBuildHasher;

use super::symbols::{Item, ROOT, Symbols};
use super::{Linkage, Linked, Piece};
use crate::operation::Operation;
use crate::program::*;
use crate::types::{Shape, Type, TypeId, Types};

/// Indices into one of the program's lists. The position of each is its index in the piece.
type Numbering = indexmap::IndexSet<usize, FxBuildHasher>;

/// The piece with this index, which defines `own`.
pub(super) fn extract(
    program: &mut Program,
    symbols: &Symbols,
    piece: usize,
    own: &[usize],
) -> Piece {
    let mut ids = Renumbering {
        functions: own.iter().copied().collect(),
        // The types that have a constant for their id keep it.
        types: (0..=TypeId::STRING.index()).collect(),
        ..Renumbering::default()
    };
    if piece == ROOT {
        ids.globals.extend(0..program.globals.len());
    }

    let mut functions = Vec::new();
    while let Some(&index) = ids.functions.get_index(functions.len()) {
        let linkage = symbols.linkage(Item::Function(index), piece);
        let function = &mut program.functions[index];
        let mut item = match linkage {
            Linkage::Imported(_) => declaration(function),
            // Later pieces may want a copy too.
            _ if function.is_small => function.clone(),
            _ => std::mem::replace(function, declaration(function)),
        };
        ids.function(&mut item);
        functions.push(Linked { linkage, item });
    }

    let externs = std::mem::take(&mut ids.externs).into_iter().map(|index| {
        let mut external = program.externs[index].clone();
        for ty in external.inputs.iter_mut().chain([&mut external.output]) {
            ids.ty(ty);
        }
        external
    });
    let externs = externs.collect();

    let globals = std::mem::take(&mut ids.globals).into_iter().map(|index| {
        let linkage = symbols.linkage(Item::Global(index), piece);
        let mut item = program.globals[index].ty;
        ids.ty(&mut item);
        Linked { linkage, item }
    });
    let globals = globals.collect();

    let statics = std::mem::take(&mut ids.statics).into_iter().map(|index| {
        let linkage = symbols.linkage(Item::Static(index), piece);
        let mut item = match linkage {
            Linkage::Imported(_) => StaticArray::Bytes(Vec::new()),
            _ => program.statics[index].clone(),
        };
        if let StaticArray::Numbers(element, _) = &mut item {
            ids.ty(element);
        }
        Linked { linkage, item }
    });
    let statics = statics.collect();

    let mut types = Vec::new();
    while let Some(&index) = ids.types.get_index(types.len()) {
        let mut ty = program.types[TypeId::new(index)].clone();
        ids.parts(&mut ty);
        types.push(ty);
    }
    Piece {
        goal: program.goal,
        has_tasks: false,
        types: Types(types),
        functions,
        externs,
        globals,
        statics,
        frames_symbol: symbols.frames(piece),
        root: None,
    }
}

/// What a caller must know of a function, and nothing that an edit to its body would change.
fn declaration(function: &Function) -> Function {
    let parameters = function.parameters.iter();
    let types = parameters
        .clone()
        .map(|it| function.locals[it.local.index()].ty);
    Function {
        name: function.name.clone(),
        source: None,
        parameters: (parameters.enumerate())
            .map(|(index, it)| Parameter {
                local: Local::new(index),
                mode: it.mode,
            })
            .collect(),
        output: function.output,
        locals: types.map(LocalInfo::temporary).collect(),
        blocks: Vec::new(),
        is_recursive: false,
        never_inline: false,
        is_small: false,
    }
}

/// Turns the program's ids into the piece's.
#[derive(Default)]
struct Renumbering {
    types: Numbering,
    functions: Numbering,
    externs: Numbering,
    globals: Numbering,
    statics: Numbering,
}

impl Renumbering {
    fn ty(&mut self, id: &mut TypeId) {
        *id = TypeId::new(self.types.insert_full(id.index()).0);
    }

    fn callee(&mut self, id: &mut FunctionId) {
        *id = FunctionId::new(self.functions.insert_full(id.index()).0);
    }

    fn parts(&mut self, ty: &mut Type) {
        match &mut ty.shape {
            Shape::Array(element) => self.ty(element),
            Shape::Record(fields) => fields.iter_mut().for_each(|it| self.ty(&mut it.ty)),
            Shape::Enum(shape) => {
                for field in shape.variants.iter_mut().flat_map(|it| &mut it.fields) {
                    self.ty(&mut field.ty);
                }
            }
            Shape::Bool | Shape::Int(_) | Shape::Float | Shape::Pointer | Shape::Closure => {}
        }
    }

    fn function(&mut self, function: &mut Function) {
        self.ty(&mut function.output);
        for local in &mut function.locals {
            self.ty(&mut local.ty);
        }
        for block in &mut function.blocks {
            for statement in &mut block.statements {
                self.operation(&mut statement.operation);
            }
            for operand in block.operands_mut() {
                self.operand(operand);
            }
        }
    }

    fn operation(&mut self, operation: &mut Operation) {
        match operation {
            Operation::Call(id) | Operation::Closure(id) => self.callee(id),
            Operation::CallC(id) => *id = ExternId::new(self.externs.insert_full(id.index()).0),
            Operation::IsGlobalSet(id) | Operation::SetGlobal(id) | Operation::Global(id) => {
                *id = GlobalId::new(self.globals.insert_full(id.index()).0);
            }
            _ => {}
        }
    }

    fn operand(&mut self, operand: &mut Operand) {
        match operand {
            Operand::Constant(Constant { ty, value }) => {
                self.ty(ty);
                match value {
                    ConstantValue::Bits(_) => {}
                    ConstantValue::Closure(id) => self.callee(id),
                    ConstantValue::Array(id) => {
                        *id = StaticId::new(self.statics.insert_full(id.index()).0);
                    }
                }
            }
            Operand::Place(place) => {
                for step in &mut place.path {
                    match step {
                        Step::Element(index) => self.operand(index),
                        Step::Captures(record) => self.ty(record),
                        Step::Field(_) | Step::Payload { .. } => {}
                    }
                }
            }
        }
    }
}
