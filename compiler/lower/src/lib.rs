//! Lowers Tri's typed tree to monomorphic code with explicit reference counting.
//!
//! It never knows files, targets or LLVM.

#![warn(missing_docs)]

mod build;
mod flow;
mod layout;
mod loops;
mod operation;
mod ownership;
mod program;
mod recursion;
mod types;

pub use layout::TypeTooLarge;
pub use operation::*;
pub use program::*;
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    let mut program = build::build(checked, start);
    layout::lay_out(&mut program.types)?;
    ownership::place_counts(&mut program.functions, &program.types);
    for function in &mut program.functions {
        if goal == Goal::Speed {
            loops::hoist_checks(function, &program.types);
        }
        function.skip_empty_blocks();
    }
    recursion::mark_recursive(&mut program.functions);
    Ok(program)
}
