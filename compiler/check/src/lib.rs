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
mod derive;
mod entry;
mod errors;
mod exhaustive;
mod graph;
mod hints;
mod infer;
mod limits;
mod lint;
mod names;
mod reach;
mod typed;

use std::sync::Arc;

pub use limits::{MAX_INSTANCES, MAX_TYPE_SIZE};
use trimaran_syntax::{Diagnostic, FileId, Sources, ast};
pub use typed::*;

use crate::catalog::Catalog;
use crate::errors::Errors;
use crate::names::Names;
use crate::reach::Bodies;

/// One parsed file of a program.
#[derive(Debug)]
pub struct Module {
    /// `shapes` or `std::io`; empty for the entry file. Those below `std` are the library.
    pub path: String,
    /// The text that it was parsed from.
    pub file: FileId,
    /// Its items.
    pub tree: ast::File,
}

/// Which functions of the library are checked. The user's always are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LibraryCheck {
    /// Only those that the program can call.
    Reached,
    /// All of them, which is how the library itself is tested.
    Whole,
}

/// Checks a program. `modules` starts with the library, which includes [`Intrinsic::declarations`].
///
/// The caller's stack must hold a recursion over trees of [`trimaran_syntax::MAX_DEPTH`].
pub fn check(
    sources: &Arc<Sources>,
    modules: &[Module],
    library: LibraryCheck,
) -> Result<Program, Vec<Diagnostic>> {
    let errors = Errors::default();
    let names = Names::collect(modules, &errors);
    let Some(catalog) = Catalog::build(&names, sources, &errors) else {
        return Err(errors.take_errors());
    };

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

    let entry = modules.iter().find(|module| module.path.is_empty());
    let (functions, dispatch) = bodies.into_tables();
    Ok(Program {
        sources: sources.clone(),
        main,
        tests,
        warnings: errors.take_warnings(),
        first_own_file: entry.map_or(FileId(u32::MAX), |module| module.file),
        adts: catalog.adts,
        externs: catalog.externs,
        functions,
        dispatch,
    })
}
