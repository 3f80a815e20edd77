//! Checks a Tri syntax tree and gives a typed tree.
//!
//! It never knows files on disk, targets or how values are laid out.
//!
//! `names` finds what each name means, `catalog` gives every declaration its types, `body` checks
//! one function against the catalog, `lint` looks at all of the user's functions together, and
//! `reach` follows calls into the library.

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
mod infer;
mod input;
mod limits;
mod lint;
mod names;
mod reach;
mod typed;

pub use input::{Files, Module, Package, Parsed};
pub use limits::{MAX_INSTANCES, MAX_TYPE_SIZE};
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
    let Parsed {
        sources, modules, ..
    } = input;
    let errors = Errors::default();
    let names = Names::collect(input, &errors);
    let Some(catalog) = Catalog::build(&names, sources, &errors) else {
        return Err(errors.take_errors());
    };
    coherence::forbid_foreign_impls(&catalog);

    let mut bodies = Bodies::new(&catalog);
    let mut roots = bodies.check_declared(library);
    let (main, tests) = entry::wrap_entries(&catalog, &mut bodies);
    roots.extend(main.iter().chain(tests.iter().map(|test| &test.entry)));
    if errors.is_empty() {
        bodies.lint();
        bodies.reach(&roots);
    }
    if !errors.is_empty() {
        return Err(errors.take_errors());
    }

    let own = modules.iter().filter(|it| !it.path.starts_with("std::"));
    let first_own_file = own.map(|module| module.file).min();
    let (functions, dispatch) = bodies.into_tables();
    Ok(Program {
        sources: sources.clone(),
        main,
        tests,
        warnings: input.own_warnings(errors.take_warnings()),
        first_own_file: first_own_file.unwrap_or(FileId(u32::MAX)),
        adts: catalog.adts,
        externs: catalog.externs,
        functions,
        dispatch,
    })
}
