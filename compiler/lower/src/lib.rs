//! Lowers Tri's typed tree to monomorphic code with explicit reference counting, and that to a
//! [flat form](flat) which a back end only has to print.
//!
//! It never knows files, targets or LLVM.

#![warn(missing_docs)]

mod anchor;
mod build;
mod copies;
pub mod flat;
mod flatten;
mod flow;
mod key;
mod layout;
mod loops;
mod operand;
mod operation;
mod ownership;
mod program;
mod recursion;
mod runtime_calls;
mod sizes;
mod split;
mod tasks;
mod types;

pub use anchor::Anchor;
pub use layout::TypeTooLarge;
pub use operation::*;
pub use program::*;
pub use runtime_calls::RuntimeCall;
pub use split::{Linkage, Linked, Piece, Root, split};
pub use types::*;

/// What a program does when it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// Runs this function, which gives the exit code.
    Function(trimaran_check::FunctionId),
    /// Runs the test that its first argument names.
    Tests,
}

/// What the lowered code should be good for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Goal {
    /// Each line of the source becomes one piece of code.
    Debugging,
    /// Inner loops get a second copy, whose checks are made once before it.
    Speed,
}

/// Lowers the functions that `start` can reach, as far as takes the whole program. Next come
/// [`split`] and [`Piece::finish`].
///
/// It recurses as deep as the typed tree is.
pub fn lower(
    checked: &trimaran_check::Program,
    start: Start,
    goal: Goal,
) -> Result<Program, TypeTooLarge> {
    let mut program = build::build(checked, start, goal);
    layout::lay_out(&mut program.types)?;
    tasks::adapt(&mut program);
    ownership::choose_owned_parameters(&mut program.functions, &program.types);
    recursion::mark_recursive(&mut program.functions);
    Ok(program)
}

impl Piece {
    /// Does the rest of lowering, which looks at one function at a time. It is left until the
    /// program is split, so that a piece which is in the cache is spared it.
    pub fn finish(&mut self) {
        let is_small: Vec<bool> = self.functions.iter().map(|it| it.item.is_small).collect();
        for function in self.functions.iter_mut().filter(|it| !it.is_imported()) {
            let function = &mut function.item;
            ownership::place_counts(function, &self.types);
            if self.goal == Goal::Speed {
                loops::hoist_checks(function, &self.types, &is_small);
            }
            copies::remove_copies(function, &self.types);
            function.skip_empty_blocks();
        }
    }
}
