//! Spells out a finished piece in the [flat form](crate::flat).
//!
//! | File | Job |
//! |---|---|
//! | `function`, `statement` | signatures, frames and blocks; which file knows an operation |
//! | `memory` | where values are kept, and how they are copied |
//! | `arithmetic`, `arrays`, `cells`, `calls` | the operations, with their checks |
//! | `helpers`, `counts`, `allocation` | the functions that retain, release, destroy and allocate |
//! | `statics`, `runtime` | what is part of the executable; the interface to the runtime |
//! | `debugging` | backtraces, and what a debugger may read |
//! | `builder` | short ways to write instructions |

mod allocation;
mod arithmetic;
mod arrays;
mod builder;
mod calls;
mod cells;
mod counts;
mod debugging;
mod function;
mod helpers;
mod memory;
mod runtime;
mod statement;
mod statics;

use rustc_hash::FxHashMap;

use crate::flat::{self, Body, Instruction, Module, Value, Visibility};
use crate::{FunctionId, Goal, Linkage, Piece, Types};
use function::Frame;
use helpers::Helper;

impl Piece {
    /// What a back end prints. The piece must be [finished](Self::finish).
    pub fn flatten(&self) -> Module<'_> {
        let mut this = Flattener::new(self);
        for array in &self.statics {
            let array = this.static_array(array);
            this.static_arrays.push(array);
        }
        for global in &self.globals {
            let global = this.declare_global(global);
            this.globals.push(global);
        }
        // These come first, and so keep their indices.
        for function in &self.functions {
            this.declare_function(function);
        }
        for (index, function) in self.functions.iter().enumerate() {
            if !function.is_imported() {
                this.define_function(&function.item, index);
            }
        }
        if self.root.is_some() && self.has_tasks {
            this.define_release_constants();
        }
        while let Some(helper) = this.wanted_helpers.pop() {
            this.define_helper(helper);
        }
        match &self.root {
            Some(root) => this.export_root(root),
            None => this.export_frame_size(),
        }
        this.module
    }
}

/// The module that is being written.
struct Flattener<'p> {
    piece: &'p Piece,
    types: &'p Types,
    module: Module<'p>,
    static_arrays: Vec<Value>,
    globals: Vec<Value>,
    static_closures: FxHashMap<FunctionId, Value>,
    /// The functions and variables of C that have been declared, by their symbols.
    imports: FxHashMap<String, Value>,
    /// The index of each helper's function.
    helpers: FxHashMap<Helper, usize>,
    /// The helpers that are declared but have no body yet.
    wanted_helpers: Vec<Helper>,
    /// More than the frames of all functions take together, on any target.
    total_frame_size: u64,

    /// Of the function that is being written.
    body: Body,
    /// Of the block or the arm that is being written.
    code: Vec<Instruction>,
    frame: Frame,
}

impl<'p> Flattener<'p> {
    fn new(piece: &'p Piece) -> Self {
        Self {
            piece,
            types: &piece.types,
            module: Module {
                is_optimised: piece.goal == Goal::Speed,
                has_tasks: piece.has_tasks,
                functions: Vec::new(),
                data: Vec::new(),
                types: &piece.types,
            },
            static_arrays: Vec::new(),
            globals: Vec::new(),
            static_closures: FxHashMap::default(),
            imports: FxHashMap::default(),
            helpers: FxHashMap::default(),
            wanted_helpers: Vec::new(),
            total_frame_size: 0,
            body: Body::default(),
            code: Vec::new(),
            frame: Frame::default(),
        }
    }

    fn add_function(&mut self, function: flat::Function) -> usize {
        self.module.functions.push(function);
        self.module.functions.len() - 1
    }

    fn add_data(&mut self, data: flat::Data) -> Value {
        self.module.data.push(data);
        Value::Data(self.module.data.len() - 1)
    }
}

/// How the flat form knows something that is called `name`, and that pieces may share.
fn linked(name: &str, linkage: &Linkage) -> (String, Visibility) {
    match linkage {
        Linkage::Private => (name.to_owned(), Visibility::Private),
        Linkage::Exported(symbol) | Linkage::Imported(symbol) => {
            (symbol.clone(), Visibility::Hidden)
        }
    }
}
