//! Splits a program into pieces that are compiled apart.
//!
//! An edit should change few pieces. So a piece numbers its own types, functions and data, and
//! knows of the others only symbols that are made from names.
//!
//! | Step | Job |
//! |---|---|
//! | `partition` | decides which piece each function is in |
//! | `symbols` | decides what the pieces share, and names it |
//! | `extract` | takes out one piece, with all that it mentions |

mod extract;
mod partition;
mod symbols;

use serde::{Deserialize, Serialize};

use crate::program::{Extern, Function, FunctionId, Program, StaticArray};
use crate::sizes::CallGraph;
use crate::{Anchor, Goal, Operation, TypeId, Types};
use symbols::Symbols;

/// All that one module of IR is made from. The ids in it are indices into its own lists.
#[derive(Debug, Serialize, Deserialize)]
pub struct Piece {
    /// What it was lowered for.
    pub goal: Goal,
    /// Whether the program starts tasks. Each then has its own free lists, stack limit and constants.
    pub has_tasks: bool,
    /// Every type that it uses, with its layout.
    pub types: Types,
    /// An imported one has no blocks.
    pub functions: Vec<Linked<Function>>,
    /// The C functions that it calls.
    pub externs: Vec<Extern>,
    /// The type of each global variable.
    pub globals: Vec<Linked<TypeId>>,
    /// An imported one is empty.
    pub statics: Vec<Linked<StaticArray>>,
    /// The symbol under which it tells the root how much stack its functions take together.
    pub frames_symbol: String,
    /// One piece of a program has this.
    pub root: Option<Root>,
}

/// What the runtime needs of a program.
#[derive(Debug, Serialize, Deserialize)]
pub struct Root {
    /// Takes nothing and gives the exit code as an `i64`.
    pub entry: FunctionId,
    /// The names of the sources. That of one in which nothing can panic is left empty.
    pub file_names: Vec<String>,
    /// What the sites of panics are relative to.
    pub anchors: Vec<Anchor>,
    /// The [`frames_symbol`](Piece::frames_symbol) of each other piece.
    pub frames_symbols: Vec<String>,
}

/// A function or a variable, and which pieces see it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Linked<T> {
    /// Which pieces see it.
    pub linkage: Linkage,
    /// The function or the variable.
    pub item: T,
}

impl<T> Linked<T> {
    /// Whether another piece defines it.
    pub fn is_imported(&self) -> bool {
        matches!(self.linkage, Linkage::Imported(_))
    }
}

/// Which pieces see a function or a variable.
#[derive(Debug, Serialize, Deserialize)]
pub enum Linkage {
    /// This piece alone.
    Private,
    /// This piece defines it, and others use it by this symbol.
    Exported(String),
    /// Another piece defines it with this symbol.
    Imported(String),
}

/// Gives the piece that has the [`Root`], and the others. A program of up to `max_size`
/// statements has no others, and no piece has more unless it is a single function.
pub fn split(mut program: Program, max_size: usize) -> (Piece, Vec<Piece>) {
    let graph = CallGraph::of(&program.functions);
    let contents = partition::partition(&program, &graph, max_size);
    let symbols = Symbols::of(&program, &graph, &contents);
    if program.goal == Goal::Speed {
        for (function, &is_small) in program.functions.iter_mut().zip(&graph.is_small) {
            function.is_small = is_small;
            // LLVM inlines a function of any size into its only caller, and then optimises all of
            // it again. That takes a fifth of a large program's build, and saves one call.
            function.never_inline |= contents.len() > 1 && !is_small;
        }
    }

    let has_tasks = has_tasks(&program);
    let mut pieces = contents.iter().enumerate().map(|(index, functions)| Piece {
        has_tasks,
        ..extract::extract(&mut program, &symbols, index, functions)
    });
    let mut root = pieces.next().expect("the entry has a piece");
    let pieces: Vec<Piece> = pieces.collect();
    root.root = Some(Root {
        entry: FunctionId::new(0),
        file_names: file_names(&program),
        anchors: program.anchors,
        frames_symbols: pieces.iter().map(|it| it.frames_symbol.clone()).collect(),
    });
    (root, pieces)
}

fn file_names(program: &Program) -> Vec<String> {
    let files: Vec<_> = program.sources.files().collect();
    let mut names = vec![String::new(); files.len()];
    for anchor in &program.anchors {
        let index = anchor.file as usize;
        names[index].clone_from(&files[index].name);
    }
    names
}

fn has_tasks(program: &Program) -> bool {
    let mut statements = program.functions.iter().flat_map(Function::statements);
    statements.any(
        |it| matches!(&it.operation, Operation::CallRuntime(name) if name.starts_with("task_")),
    )
}
