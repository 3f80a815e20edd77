//! The one judgement of a run, which the exit code and every report repeat.

use std::fmt;

use crate::wording::count;
use crate::{Results, Status};

/// The judgement of a whole run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    /// Every cell is as expected.
    Passed,
    /// Some cell failed.
    Failed,
    /// The run says too little about the cases, for this reason.
    Untrusted(String),
    /// A signal stopped it.
    Interrupted,
}

impl Results {
    /// The judgement that follows from the cells.
    pub fn verdict(&self) -> Verdict {
        let with = |status| self.cells.iter().filter(move |cell| cell.status == status);
        if self.interrupted {
            Verdict::Interrupted
        } else if let Some(error) = &self.error {
            Verdict::Untrusted(error.clone())
        } else if let Some(first) = with(Status::Error).next() {
            let cells = count(with(Status::Error).count(), "cell");
            let cause = &first.detail.message;
            Verdict::Untrusted(format!("{cells} could not be judged: {cause}"))
        } else if with(Status::Failed).next().is_some() {
            Verdict::Failed
        } else if with(Status::Skipped).count() < self.cells.len() || self.had_nothing_to_do() {
            Verdict::Passed
        } else {
            Verdict::Untrusted("no cell was executed".to_owned())
        }
    }

    /// What is wrong with the run as a whole, if its cells do not tell the whole story.
    pub fn doubt(&self) -> Option<String> {
        match (self.verdict(), &self.error) {
            (Verdict::Passed | Verdict::Failed, _) => None,
            (verdict @ Verdict::Interrupted, Some(error)) => Some(format!("{verdict}: {error}")),
            (verdict, _) => Some(verdict.to_string()),
        }
    }

    /// Whether the run was rightly left with nothing to execute. Other shards have that, and a
    /// shard does not start if none has.
    fn had_nothing_to_do(&self) -> bool {
        let selection = &self.selection;
        let is_idle_shard = selection.shard.is_some_and(|shard| {
            !self.cells.is_empty() || (1..shard.index).contains(&selection.cases)
        });
        is_idle_shard || self.cells.is_empty() && selection.last_failed && selection.cases == 0
    }
}

impl Verdict {
    /// What the command exits with.
    pub fn exit_code(&self) -> u8 {
        match self {
            Verdict::Passed => 0,
            Verdict::Failed => 1,
            Verdict::Untrusted(_) => 2,
            Verdict::Interrupted => 130,
        }
    }

    /// One word for the verdict.
    pub fn word(&self) -> &'static str {
        match self {
            Verdict::Passed => "passed",
            Verdict::Failed => "failed",
            Verdict::Untrusted(_) => "untrusted",
            Verdict::Interrupted => "interrupted",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Verdict::Passed => f.write_str("the run passed"),
            Verdict::Failed => f.write_str("the run failed"),
            Verdict::Untrusted(why) => write!(f, "the run cannot be trusted: {why}"),
            Verdict::Interrupted => f.write_str("the run was interrupted, so it is incomplete"),
        }
    }
}
