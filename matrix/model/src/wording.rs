//! The words that every report uses for the model's values.

#![warn(missing_docs)]

use std::fmt;

use crate::{Phase, Reason, Shard, Status};

/// "1 case", "2 cases".
pub fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// The first `most` items, and how many follow.
pub fn list(items: impl IntoIterator<Item = impl fmt::Display>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items
        .by_ref()
        .take(most)
        .map(|item| item.to_string())
        .collect();
    match items.count() {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Status::Passed => "passed",
            Status::Failed => "failed",
            Status::Error => "error",
            Status::Skipped => "skipped",
            Status::Xfailed => "xfailed",
            Status::Flaky => "flaky",
        })
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Reason::Output => "output",
            Reason::Exit => "exit",
            Reason::Signal => "signal",
            Reason::Timeout => "timeout",
            Reason::OutputLimit => "output-limit",
            Reason::Diverged => "diverged",
            Reason::Compile => "compile",
            Reason::Link => "link",
            Reason::UnexpectedPass => "unexpected-pass",
            Reason::Toolchain => "toolchain",
        })
    }
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Phase::FrontEnd => "front end",
            Phase::Codegen => "codegen",
            Phase::Link => "link",
            Phase::Run => "run",
            Phase::Compare => "compare",
        })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
