//! Loads a Tri project and takes it through the phases. It is the rest of Trimaran's only way
//! into Tri, and the only part of the compiler that reads sources from disk.
//!
//! It never knows targets, linkers or the matrix.

#![warn(missing_docs)]

#[cfg(feature = "llvm")]
mod compile;
mod diagnostics;
mod interpret;
mod load;
mod project;

use std::path::{Path, PathBuf};
use std::sync::Arc;

#[cfg(feature = "llvm")]
pub use compile::{CompileError, Entry, IrOptions, Modules, PIECE_SIZE, piece_to_ir};
pub use diagnostics::Diagnostics;
pub use interpret::EvalError;
pub use trimaran_check::{LibraryCheck, Program, Test};
pub use trimaran_eval::{Ending, World};
pub use trimaran_syntax::Styling;

use crate::load::Loader;
use crate::project::Project;

/// Checks the program at `entry`: a lone file, a `main.tri`, or a folder that holds one.
pub fn check(entry: &Path) -> Result<Checked, Diagnostics> {
    on_big_stack(|| {
        let project = Project::at(entry)?;
        let mut loader = Loader::with_library();
        let source_files = project.load(&mut loader)?;
        Ok(Checked {
            program: check_loaded(loader, LibraryCheck::Reached)?,
            native_files: project.native_files()?,
            root: project.root,
            source_files,
        })
    })
}

/// Checks a program of one file that is not on disk. `name` is its `FILE` in messages.
pub fn check_text(name: &str, text: &[u8], library: LibraryCheck) -> Result<Checked, Diagnostics> {
    on_big_stack(|| {
        let mut loader = Loader::with_library();
        loader.add("", name, text);
        Ok(Checked {
            program: check_loaded(loader, library)?,
            root: PathBuf::new(),
            source_files: Vec::new(),
            native_files: Vec::new(),
        })
    })
}

fn check_loaded(loader: Loader, library: LibraryCheck) -> Result<Program, Diagnostics> {
    let sources = Arc::new(loader.sources);
    let checked = match loader.errors {
        errors if errors.is_empty() => trimaran_check::check(&sources, &loader.modules, library),
        errors => Err(errors),
    };
    checked.map_err(|errors| Diagnostics::Invalid { sources, errors })
}

/// A program with no error in it. It need not have a `main`.
#[derive(Debug)]
pub struct Checked {
    program: Program,
    root: PathBuf,
    source_files: Vec<PathBuf>,
    native_files: Vec<PathBuf>,
}

impl Checked {
    /// The typed tree.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The folder that each `FILE` is relative to.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The entry file, then the modules.
    pub fn source_files(&self) -> &[PathBuf] {
        &self.source_files
    }

    /// The project's `native/*.c`, sorted. A lone file has none.
    pub fn native_files(&self) -> &[PathBuf] {
        &self.native_files
    }

    /// Complete messages, each starting with `warning:`. Empty if there is nothing to warn of.
    pub fn render_warnings(&self, styling: Styling) -> String {
        diagnostics::render_all(&self.program.warnings, &self.program.sources, styling)
    }

    /// Whether it can be run, rather than only tested.
    pub fn has_main(&self) -> bool {
        self.program.main.is_some()
    }

    /// The `#[test]` functions, in the order of the sources.
    pub fn tests(&self) -> &[Test] {
        &self.program.tests
    }
}

/// Runs `work` on a stack that holds any recursion over a tree within the parser's limit, and the
/// interpreter's deepest call. Only the pages that are touched cost memory.
pub(crate) fn on_big_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(trimaran_eval::STACK_BYTES);
        let running = thread
            .spawn_scoped(scope, work)
            .expect("a thread for the compiler starts");
        running
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
