//! From a checked cell to IR.

use trimaran_check::Program;
use trimaran_lower::{Goal, Operation, Start};
use trimaran_syntax::FileId;

use crate::function::{NAME, SUPPORT};

/// A whole program whose `tri_main` runs a cell. Beside the usual runtime, it calls
/// `tri_cell_take(slot)` and `tri_cell_keep(slot, array)`, and fills slot 0 as its last step.
#[derive(Debug)]
pub struct Code {
    /// Its module.
    pub ir: String,
    /// What the places of its panics are relative to, in place of the module's own table.
    pub anchors: Vec<Anchor>,
    pub(crate) has_tasks: bool,
}

/// A place that the sites of panics are relative to.
#[derive(Debug)]
pub struct Anchor {
    /// The upper half of those sites.
    pub id: u32,
    /// The `FILE` of a panic.
    pub file: String,
    /// What is added to a site's line.
    pub line: i64,
    /// What is added to a site's column.
    pub column: i64,
}

impl Code {
    /// `file` holds the cell's function.
    pub(crate) fn of(program: &Program, file: FileId) -> Result<Code, String> {
        let entry = program.tests.iter().find(|test| test.name == NAME);
        let start = Start::Function(entry.expect("the cell is a test").entry);
        let lowered = trimaran_lower::lower(program, start, Goal::Debugging);
        let mut lowered = lowered.map_err(|error| format!("error: {error}\n"))?;
        call_runtime_for_slots(&mut lowered);
        let anchors = lowered.anchors.iter().map(|anchor| Anchor {
            id: anchor.id,
            file: program.sources.file(FileId(anchor.file)).name.clone(),
            line: anchor.line - i64::from(anchor.file == file.0),
            column: anchor.column,
        });
        let anchors = anchors.collect();
        let (mut piece, _) = trimaran_lower::split(lowered, usize::MAX);
        piece.finish();
        Ok(Code {
            ir: trimaran_emit::emit(&piece, None),
            anchors,
            has_tasks: piece.has_tasks,
        })
    }
}

fn call_runtime_for_slots(program: &mut trimaran_lower::Program) {
    let stand_in =
        |function: &trimaran_lower::Function| match function.name.strip_prefix(SUPPORT)? {
            "::taken" => Some("cell_take"),
            "::kept" => Some("cell_keep"),
            _ => None,
        };
    let stand_ins = Vec::from_iter(program.functions.iter().map(stand_in));
    let blocks = program.functions.iter_mut().flat_map(|it| &mut it.blocks);
    for statement in blocks.flat_map(|block| &mut block.statements) {
        if let Operation::Call(callee) = statement.operation
            && let Some(name) = stand_ins[callee.index()]
        {
            statement.operation = Operation::CallRuntime(name.into());
        }
    }
}
