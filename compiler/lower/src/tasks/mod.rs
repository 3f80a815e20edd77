//! Lets the runtime copy values from one task to another.
//!
//! The runtime copies from a [table](table) that describes types. This pass builds that table,
//! hands it over at the start, names a description in each call that copies, and stores one in
//! each closure, whose type does not say what it has captured.

mod table;

use rustc_hash::{FxHashMap, FxHashSet};

use self::table::Table;
use crate::operation::Operation;
use crate::program::*;
use crate::types::{Field, Shape, Type, TypeId, Types};

/// Runs once the types are laid out, and before any count is placed.
pub(crate) fn adapt(program: &mut Program) {
    let statements = program.functions.iter().flat_map(Function::statements);
    let has_tasks = (statements.filter_map(runtime_name))
        .any(|name| name.starts_with("task_") && name != "task_is_main");
    if !has_tasks {
        return assume_main_task(&mut program.functions);
    }

    let handles = take_handle_marks(&mut program.functions);
    let labelled = LabelledCaptures::declare(program);
    let mut table = Table::new(&program.types, &handles);
    for function in &mut program.functions {
        name_copied_types(function, &mut table);
        labelled.apply(function, &mut table);
    }
    let words = table.finish();
    start_with_table(program, words);
}

fn runtime_name(statement: &Statement) -> Option<&str> {
    match &statement.operation {
        Operation::CallRuntime(name) => Some(name),
        _ => None,
    }
}

/// Leaves no trace of tasks in a program that has none.
fn assume_main_task(functions: &mut [Function]) {
    for statement in functions.iter_mut().flat_map(Function::statements_mut) {
        if runtime_name(statement) == Some("task_is_main") {
            statement.operation = Operation::Read;
            statement.arguments = vec![Argument::lend(Constant::i64(1))];
        }
    }
}

/// The types that the library marks as handles. The marks themselves become plain copies.
fn take_handle_marks(functions: &mut [Function]) -> FxHashSet<TypeId> {
    let mut handles = FxHashSet::default();
    for Function { blocks, locals, .. } in functions {
        for statement in blocks.iter_mut().flat_map(|it| &mut it.statements) {
            if runtime_name(statement) == Some("task_handle") {
                statement.operation = Operation::Read;
                handles.extend(statement.result.map(|it| locals[it.index()].ty));
            }
        }
    }
    handles
}

/// Adds the description of the array that is copied to the arguments of each call that copies.
fn name_copied_types(function: &mut Function, table: &mut Table) {
    let Function { blocks, locals, .. } = function;
    for statement in blocks.iter_mut().flat_map(|it| &mut it.statements) {
        let array = match (runtime_name(statement), statement.result) {
            (Some("task_pack"), _) => table.type_of(&statement.arguments[0].operand, locals),
            (Some("task_unpack" | "task_map_take"), Some(result)) => locals[result.index()].ty,
            _ => continue,
        };
        let description = Constant::i64(table.of_type(array));
        statement.arguments.push(Argument::lend(description));
    }
}

/// For each record of captures, a record that has a description's place and then those captures.
struct LabelledCaptures(FxHashMap<TypeId, TypeId>);

impl LabelledCaptures {
    fn declare(program: &mut Program) -> Self {
        let mut labelled = FxHashMap::default();
        for function in &mut program.functions {
            for_each_place(function, |place| {
                for step in &place.path {
                    if let &Step::Captures(captures) = step {
                        let types = &mut program.types;
                        (labelled.entry(captures)).or_insert_with(|| with_label(types, captures));
                    }
                }
            });
        }
        Self(labelled)
    }

    fn apply(&self, function: &mut Function, table: &mut Table) {
        for_each_place(function, |place| {
            let steps = std::mem::take(&mut place.path).into_iter();
            for step in steps {
                match step {
                    Step::Captures(captures) => {
                        (place.path).extend([Step::Captures(self.0[&captures]), Step::Field(1)]);
                    }
                    other => place.path.push(other),
                }
            }
        });
        for index in 0..function.blocks.len() {
            for mut statement in std::mem::take(&mut function.blocks[index].statements) {
                if let Operation::Closure(_) = statement.operation {
                    let labelling = self.label(&mut statement.arguments[0], function, table);
                    function.blocks[index].statements.push(labelling);
                }
                function.blocks[index].statements.push(statement);
            }
        }
    }

    /// Replaces the captures that a closure is made from by what the returned statement computes.
    fn label(&self, given: &mut Argument, function: &mut Function, table: &mut Table) -> Statement {
        let labelled = self.0[&table.type_of(&given.operand, &function.locals)];
        let record = function.add_temporary(labelled);
        let description = Argument::give(Constant::i64(table.of_closure(labelled)));
        let captures = std::mem::replace(given, Argument::give(record));
        Statement::new(Operation::Record, vec![description, captures]).into_local(record)
    }
}

fn with_label(types: &mut Types, captures: TypeId) -> TypeId {
    let field = |name: &str, ty, offset| Field {
        name: name.to_owned(),
        ty,
        offset,
    };
    let label_size = types[TypeId::I64].size;
    let labelled = Type {
        shape: Shape::Record(vec![
            field("description", TypeId::I64, 0),
            field("captures", captures, label_size),
        ]),
        size: (label_size + types[captures].size).next_multiple_of(label_size),
        align: label_size,
        ..types[captures].clone()
    };
    types.0.push(labelled);
    TypeId::new(types.0.len() - 1)
}

fn for_each_place(function: &mut Function, mut visit: impl FnMut(&mut Place)) {
    for operand in function.blocks.iter_mut().flat_map(Block::operands_mut) {
        operand.for_each_place(&mut visit);
    }
}

fn start_with_table(program: &mut Program, words: Vec<u64>) {
    let array_of_words = Type {
        name: "[..]".to_owned(),
        shape: Shape::Array(TypeId::I64),
        ..program.types[TypeId::STRING].clone()
    };
    let table = Constant {
        ty: TypeId::new(program.types.0.len()),
        value: ConstantValue::Array(StaticId::new(program.statics.len())),
    };
    program.types.0.push(array_of_words);
    (program.statics).push(StaticArray::Numbers(TypeId::I64, words));
    let start = Operation::CallRuntime("task_start".into());
    let first_block = &mut program.functions[program.entry.index()].blocks[0];
    (first_block.statements).insert(0, Statement::new(start, vec![Argument::lend(table)]));
}
