//! From a checked program to LLVM IR.

use std::path::Path;

use trimaran_emit::InvalidIr;
use trimaran_lower::{Goal, Start, TypeTooLarge};

use crate::{Checked, on_big_stack};

/// The choices that [`Checked::to_ir`] leaves to its caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IrOptions {
    /// Adds DWARF, which names the project's folder. Without it the IR holds no absolute path.
    pub debug_info: bool,
    /// What the executable does.
    pub entry: Entry,
}

/// What the executable does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// Runs `main`.
    Main,
    /// Runs the one `#[test]` that its argument names.
    Tests,
}

/// Why a program that has passed the checker gives no IR.
#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    /// There is no `main` to start at.
    #[error("the program has no `fn main`")]
    NoMain,
    /// A type's values would be too large.
    #[error(transparent)]
    TypeTooLarge(#[from] TypeTooLarge),
    /// The compiler has a bug.
    #[error(transparent)]
    InvalidIr(#[from] InvalidIr),
}

impl Checked {
    /// The program as verified IR text, which is the same for every target. It is linked with
    /// `trimaran_runtime::C_FILES` and the project's [native files](Self::native_files).
    pub fn to_ir(&self, options: IrOptions) -> Result<String, CompileError> {
        let start = match options.entry {
            Entry::Main => Start::Function(self.program.main.ok_or(CompileError::NoMain)?),
            Entry::Tests => Start::Tests,
        };
        let (goal, debug_root) = if options.debug_info {
            (
                Goal::Debugging,
                std::path::absolute(Path::new(".").join(&self.root)).ok(),
            )
        } else {
            (Goal::Speed, None)
        };
        on_big_stack(|| {
            let lowered = trimaran_lower::lower(&self.program, start, goal)?;
            Ok(trimaran_emit::emit(&lowered, debug_root.as_deref())?)
        })
    }
}
