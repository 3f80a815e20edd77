//! Loads a Tri project and takes it through the phases. It is the rest of Trimaran's only way
//! into Tri, and the only part of the compiler that reads sources from disk.
//!
//! It never knows targets, linkers or the matrix.

#![warn(missing_docs)]

#[cfg(feature = "llvm")]
mod compile;
mod diagnostics;
mod embed;
mod interpret;
mod item_paths;
mod listing;
mod load;
mod modules;
mod project;
mod session;
mod texts;

use std::path::{Path, PathBuf};
use std::sync::Arc;

#[cfg(feature = "llvm")]
pub use compile::{CompileError, Entry, IrOptions, Modules, PIECE_SIZE, piece_to_ir};
pub use diagnostics::Diagnostics;
pub use interpret::EvalError;
pub use load::MAX_FILE_BYTES;
pub use project::{entries_at, entry_at, programs_of};
pub use session::{Session, Snapshot};
pub use texts::{Text, TextSession};
pub use trimaran_check::{LibraryCheck, Program, Test};
pub use trimaran_eval::{Ending, World};
use trimaran_packages::Fetching;
pub use trimaran_syntax::Styling;
use trimaran_syntax::{FileId, Sources};

use crate::item_paths::ItemPaths;
use crate::load::{Loader, Origin};
use crate::modules::Buffers;
use crate::project::Project;

/// Checks the program at `entry`: a lone file, the entry file of a project or a package, or a
/// folder that has one program. Git dependencies are fetched if need be.
pub fn check(entry: &Path) -> Result<Checked, Diagnostics> {
    check_buffers(entry, &Buffers::new())
}

/// The same, with `text` in place of one of the program's [own files](Checked::own_file). The
/// tests in it count even if they otherwise run with another program.
pub fn check_edited(entry: &Path, file: &Path, text: String) -> Result<Checked, Diagnostics> {
    check_buffers(entry, &Buffers::from([(file.to_owned(), text)]))
}

fn check_buffers(entry: &Path, buffers: &Buffers) -> Result<Checked, Diagnostics> {
    on_big_stack(|| {
        let project = Project::at(entry, Fetching::Allowed)?;
        let mut loader = Loader::new();
        project.load(&mut loader, buffers)?;
        Ok(Checked {
            native_files: project.native_files()?,
            root: project.crates[0].base.clone(),
            ..check_loaded(loader, &project.manifests, buffers, LibraryCheck::Reached)?
        })
    })
}

/// Checks a program of one file that is not on disk. `name` is its `FILE` in messages.
pub fn check_text(name: &str, text: &[u8], library: LibraryCheck) -> Result<Checked, Diagnostics> {
    on_big_stack(|| {
        let mut loader = Loader::new();
        loader.add(0, "", Origin::of_text(name), text.to_owned());
        check_loaded(loader, &[], &Buffers::new(), library)
    })
}

fn check_loaded(
    mut loader: Loader,
    manifests: &[PathBuf],
    edited: &Buffers,
    library: LibraryCheck,
) -> Result<Checked, Diagnostics> {
    let invalid = |loader: &Loader, errors| Diagnostics::Invalid {
        sources: diagnostics::shown_sources(loader),
        errors,
    };
    let errors = loader.syntax_errors();
    if !errors.is_empty() {
        return Err(invalid(&loader, errors));
    }
    match library {
        LibraryCheck::Reached => loader.add_needed_library(),
        LibraryCheck::Whole => drop(loader.add_whole_library()),
    }
    let mut checked = trimaran_check::check(loader.input(), library);
    // The help for an error may name any part of the library.
    if checked.is_err() && loader.add_whole_library() {
        let first_errors = checked.err();
        checked = trimaran_check::check(loader.input(), library);
        // Nothing else would show this fault, which doubles the time of a check.
        debug_assert!(
            checked.is_err(),
            "a module of the library was needed but left out: {first_errors:?}"
        );
    }
    let mut program = checked.map_err(|errors| invalid(&loader, errors))?;
    let mut tests = std::mem::take(&mut program.tests);
    tests.retain(|test| {
        let origin = loader.origin(program.function(test.entry).span.file);
        let is_edited = |file: &PathBuf| edited.contains_key(file);
        origin.is_some_and(|it| it.is_tested || it.file.as_ref().is_some_and(is_edited))
    });
    program.tests = tests;
    Ok(Checked {
        program: Arc::new(program),
        shown_sources: diagnostics::shown_sources(&loader),
        root: PathBuf::new(),
        source_files: files_read(&loader, manifests),
        own_files: (loader.input().modules.iter())
            .filter(|module| module.package == 0)
            .filter_map(|module| Some((module.file, loader.origin(module.file)?.file.clone()?)))
            .collect(),
        item_paths: ItemPaths::of(&loader),
        native_files: Vec::new(),
    })
}

fn files_read(loader: &Loader, manifests: &[PathBuf]) -> Vec<PathBuf> {
    let modules = loader.origins().filter_map(|(_, it)| it.file.as_ref());
    let embedded = loader.embedded.borrow();
    let files = modules.chain(embedded.keys()).chain(manifests);
    files.cloned().collect()
}

/// A program with no error in it. It need not have a `main`.
#[derive(Debug)]
pub struct Checked {
    program: Arc<Program>,
    /// The program's sources, under the names that diagnostics give them.
    shown_sources: Arc<Sources>,
    root: PathBuf,
    source_files: Vec<PathBuf>,
    own_files: Vec<(FileId, PathBuf)>,
    item_paths: ItemPaths,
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

    /// All that was read: the entry file, the modules, the embedded files and the manifests.
    pub fn source_files(&self) -> &[PathBuf] {
        &self.source_files
    }

    /// The path of a file to which the entry file is `crate`. It is not that to a dependency, nor to
    /// the library beside a program.
    pub fn own_file(&self, file: FileId) -> Option<&Path> {
        let found = self.own_files.iter().find(|(id, _)| *id == file);
        found.map(|(_, path)| path.as_path())
    }

    /// How its own files can name an item of `file` with no `use`, such as `crate::shapes::Square`.
    /// Nothing for the standard library, or for a package that it does not depend on itself.
    pub fn path_of_item(&self, file: FileId, item: &str) -> Option<String> {
        self.item_paths.get(file, item)
    }

    /// The `native/*.c` of the project and its dependencies. A lone file has none.
    pub fn native_files(&self) -> &[PathBuf] {
        &self.native_files
    }

    /// Complete messages, each starting with `warning:`. Empty if there is nothing to warn of.
    pub fn render_warnings(&self, styling: Styling) -> String {
        self.warning_messages(styling).join("\n")
    }

    /// The same, one by one.
    pub fn warning_messages(&self, styling: Styling) -> Vec<String> {
        diagnostics::render_each(&self.program.warnings, &self.shown_sources, styling)
    }

    /// A message for each change in its own files that has to copy an array or a string first.
    pub fn copy_messages(&self, styling: Styling) -> Vec<String> {
        let mut copies = on_big_stack(|| self.program.copies());
        copies.retain(|it| self.own_files.is_empty() || self.own_file(it.span.file).is_some());
        diagnostics::render_each(&copies, &self.shown_sources, styling)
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
pub fn on_big_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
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
