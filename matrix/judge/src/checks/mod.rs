//! The kinds of check, one to a file.

mod builds;
mod compile_error;
mod directives;
mod ending;
mod own_tests;
mod panic;
mod reference;
mod runner_exit;
mod stderr;
mod stdout;
mod test_rules;

pub use builds::Builds;
pub use compile_error::FailsToCompile;
pub use directives::{AssemblyMatches, Matcher, StdoutMatches};
pub use ending::EndsAs;
pub use own_tests::{ReportIsWhole, TestsPass};
pub use panic::PanicsWith;
pub use reference::MatchesReference;
pub use runner_exit::RunnerWorked;
pub use stderr::StderrContains;
pub use stdout::PrintsExpected;
pub use test_rules::{FollowsRules, Inexcusable};

use crate::{Fault, Observation};

/// One thing that must hold of a cell.
pub trait Check: Send + Sync {
    /// Gives the fault if it does not hold.
    fn check(&self, observation: &Observation) -> Result<(), Box<Fault>>;
}
