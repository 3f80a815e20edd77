//! Lowers Tri's typed tree to monomorphic code with explicit reference counting.
//!
//! It never knows files, targets or LLVM.

#![warn(missing_docs)]

mod anchor;
mod build;
mod copies;
mod flow;
mod key;
mod layout;
mod loops;
mod operand;
mod operation;
mod ownership;
mod program;
mod recursion;
mod sizes;
mod split;
mod types;

pub use anchor::Anchor;
pub use layout::TypeTooLarge;
pub use operation::*;
pub use program::*;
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

/// Lowers the functions that `start` can reach.
///
/// It recurses as deep as the typed tree is.
pub fn lower(
    checked: &trimaran_check::Program,
    start: Start,
    goal: Goal,
) -> Result<Program, TypeTooLarge> {
    let mut program = build::build(checked, start, goal);
    layout::lay_out(&mut program.types)?;
    ownership::place_counts(&mut program.functions, &program.types);
    if goal == Goal::Speed {
        let graph = sizes::CallGraph::of(&program.functions);
        for function in &mut program.functions {
            loops::hoist_checks(function, &program.types, &graph);
        }
    }
    for function in &mut program.functions {
        copies::remove_copies(function, &program.types);
        function.skip_empty_blocks();
    }
    recursion::mark_recursive(&mut program.functions);
    Ok(program)
}
