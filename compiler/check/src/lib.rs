//! Checks a Tri syntax tree and gives a typed tree.
//!
//! It never knows files on disk, targets or how values are laid out.
//!
//! `names` finds what each name means, `catalog` gives every declaration its types, `body` checks
//! one function against the catalog, `lint` looks at all of the user's functions together, and
//! `reach` follows calls into the library. `session` does it all again after a change, with the
//! bodies that still hold.

#![warn(missing_docs)]

mod body;
mod build;
mod catalog;
mod coherence;
mod derive;
mod dispatch;
mod entry;
mod errors;
mod exhaustive;
mod graph;
mod hints;
mod index;
mod infer;
mod input;
mod limits;
mod lint;
mod names;
mod reach;
mod session;
mod tasks;
mod typed;

pub use index::{Definition, DefinitionKind, Index, Mention, index};
pub use input::{Files, Module, Package, Parsed};
pub use limits::{MAX_INSTANCES, MAX_TYPE_SIZE};
pub use session::Session;
use trimaran_syntax::{Diagnostic, FileId};
pub use typed::*;

use crate::catalog::Catalog;
use crate::errors::Errors;
use crate::names::Names;
use crate::reach::Bodies;

/// Which functions of the library are checked. The user's always are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LibraryCheck {
    /// Only those that the program can call.
    Reached,
    /// All of them, which is how the library itself is tested.
    Whole,
}

/// Checks a program.
///
/// The caller's stack must hold a recursion over trees of [`trimaran_syntax::MAX_DEPTH`].
pub fn check(input: Parsed, library: LibraryCheck) -> Result<Program, Vec<Diagnostic>> {
    let errors = Errors::default();
    let names = Names::collect(input, &errors);
    let Some(catalog) = Catalog::build(&names, input.sources, &errors) else {
        return Err(errors.take_errors());
    };
    let mut bodies = Bodies::new(&catalog);
    let entries = check_bodies(&catalog, &mut bodies, library);
    if !errors.is_empty() {
        return Err(errors.take_errors());
    }
    let (kept, dispatch) = bodies.finish();
    let program = assemble(input, catalog, entries, kept.functions, dispatch);
    let errors = tasks::check(&program);
    if errors.is_empty() {
        Ok(program)
    } else {
        Err(errors)
    }
}

/// The entry of `main`, and the tests.
type Entries = (Option<FunctionId>, Vec<Test>);

/// All that follows the catalog.
fn check_bodies(catalog: &Catalog, bodies: &mut Bodies, library: LibraryCheck) -> Entries {
    coherence::forbid_foreign_impls(catalog);
    let mut roots = bodies.check_declared(library);
    let (main, tests) = entry::wrap_entries(catalog, bodies);
    roots.extend(main.iter().chain(tests.iter().map(|test| &test.entry)));
    if catalog.errors.is_empty() {
        bodies.lint();
        bodies.reach(&roots);
    }
    (main, tests)
}

fn assemble(
    input: Parsed,
    catalog: Catalog,
    (main, tests): Entries,
    functions: Vec<Option<Function>>,
    dispatch: Dispatch,
) -> Program {
    let own = input.modules.iter().filter(|module| !module.is_library());
    let first_own_file = own.map(|module| module.file).min();
    Program {
        sources: input.sources.clone(),
        main,
        tests,
        warnings: input.own_warnings(catalog.errors.take_warnings()),
        first_own_file: first_own_file.unwrap_or(FileId(u32::MAX)),
        adts: catalog.adts,
        externs: catalog.externs,
        functions,
        dispatch,
    }
}
