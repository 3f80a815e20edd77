//! Checks a program again after a change, and keeps the bodies that the change cannot affect.
//!
//! Declarations are cheap, and are read anew each time. `outline` compares their texts with the
//! last check's, `stale` finds the bodies that rest on a changed one, and `numbering` keeps the ids
//! that the other bodies hold. A body with an error is never kept.

mod numbering;
mod outline;
mod stale;

use std::mem::take;
use std::sync::Arc;

use trimaran_syntax::Diagnostic;

use self::numbering::Numbering;
use self::outline::Outline;
use self::stale::Stale;
use crate::catalog::Catalog;
use crate::errors::Errors;
use crate::names::{Names, ScopeKeys};
use crate::reach::{Bodies, Kept};
use crate::{LibraryCheck, Package, Parsed, Program};

/// Gives what [`check`](crate::check) would for each input, with less work.
///
/// All inputs must have the same library, and a file must keep its id.
#[derive(Default)]
pub struct Session {
    memory: Memory,
    outcome: Option<Result<Arc<Program>, Vec<Diagnostic>>>,
}

/// What is known from the last check that got as far as the bodies.
#[derive(Default)]
struct Memory {
    packages: Vec<Package>,
    outline: Outline,
    numbering: Numbering,
    scopes: ScopeKeys,
    bodies: Kept,
}

impl Session {
    /// Checks the program as it is now. The caller's stack must be as for [`check`](crate::check).
    pub fn check(&mut self, input: Parsed) -> &Result<Arc<Program>, Vec<Diagnostic>> {
        // Should the checker panic, nothing of it is left here.
        let mut memory = take(&mut self.memory);
        if let Some(Ok(program)) = self.outcome.take() {
            memory.bodies.functions = match Arc::try_unwrap(program) {
                Ok(mut program) => take(&mut program.functions),
                Err(shared) => shared.functions.clone(),
            };
        }
        if memory.packages != input.packages {
            memory = Memory::default();
        }
        let outcome = memory.check(input);
        self.memory = memory;
        self.outcome.insert(outcome)
    }

    /// What the last check gave.
    pub fn outcome(&self) -> Option<&Result<Arc<Program>, Vec<Diagnostic>>> {
        self.outcome.as_ref()
    }

    /// The names of the functions and constants whose bodies the last check had to look at.
    pub fn checked_anew(&self) -> &[String] {
        &self.memory.bodies.checked_anew
    }
}

impl Memory {
    fn check(&mut self, input: Parsed) -> Result<Arc<Program>, Vec<Diagnostic>> {
        let errors = Errors::default();
        let mut outline = Outline::of(input, &self.outline);
        let mut names = Names::declared(input, &errors);
        let (numbering, moved) = self.numbering.carry_over(&mut names, &outline);
        names.resolve_imports();
        let Some(catalog) = Catalog::build(&names, input.sources, &errors) else {
            self.bodies.checked_anew.clear();
            return Err(errors.take_errors());
        };
        outline.attach_impls(&catalog);

        let stale = Stale::between(&self.outline, &outline, moved);
        let (mut kept, scopes) = (take(&mut self.bodies), names.scope_keys());
        kept.retain(names.functions.len(), |id| {
            numbering.agrees_on(&self.numbering, id) && !stale.has(&names, input.sources, id)
        });
        if scopes != self.scopes {
            kept.rename_scopes(&self.scopes.leading_to(&scopes));
        }
        let mut bodies = Bodies::resuming(&catalog, kept);
        let entries = crate::check_bodies(&catalog, &mut bodies, LibraryCheck::Reached);
        let (kept, dispatch) = bodies.finish();
        *self = Memory {
            packages: input.packages.to_vec(),
            outline,
            numbering,
            scopes,
            bodies: kept,
        };
        if !errors.is_empty() {
            return Err(errors.take_errors());
        }
        let functions = take(&mut self.bodies.functions);
        let mut program = crate::assemble(input, catalog, entries, functions, dispatch);
        let errors = crate::tasks::check(&program);
        if !errors.is_empty() {
            self.bodies.functions = take(&mut program.functions);
            return Err(errors);
        }
        let mut tests = take(&mut program.tests);
        tests.sort_by_key(|test| program.function(test.entry).span);
        program.tests = tests;
        Ok(Arc::new(program))
    }
}
