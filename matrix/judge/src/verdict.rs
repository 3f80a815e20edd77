//! From a cell's fault and its `xfail` to its status.

use trimaran_model::{Cell, Oracle, Phase, Reason, Status, TestResult, Xfail, excerpt};

use crate::Fault;

/// The judgement of one cell.
#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    /// What the reports say of it.
    pub status: Status,
    /// What went wrong, also where that was foreseen.
    pub fault: Option<Fault>,
    /// What its stdout was held against.
    pub oracle: Oracle,
    /// The digest of its stdout, if that has to agree with other cells'.
    pub output_digest: Option<String>,
    /// Why the program skipped its work, if it did.
    pub skip: Option<String>,
    /// The tests that the program reported.
    pub tests: Vec<TestResult>,
}

impl Verdict {
    /// The verdict on a cell that has this fault, or none.
    pub fn of(mut fault: Option<Fault>, xfail: Option<&Xfail>, has_run: bool) -> Verdict {
        let status = match (&mut fault, xfail) {
            (Some(fault), _) if fault.reason == Reason::Toolchain => Status::Error,
            (Some(fault), Some(xfail)) if fault.excusable && xfail.on.contains(&fault.reason) => {
                fault.message = format!("{} ({})", xfail.why, fault.message);
                Status::Xfailed
            }
            (Some(_), _) => Status::Failed,
            (None, Some(xfail)) if has_run || covers_the_build(xfail) => {
                let message = format!("passed, but is marked `xfail = {:?}`", xfail.why);
                fault = Some(Fault::new(Reason::UnexpectedPass, Phase::Compare, message));
                Status::Failed
            }
            (None, _) => Status::Passed,
        };
        Verdict {
            status,
            fault,
            oracle: Oracle::NotNeeded,
            output_digest: None,
            skip: None,
            tests: Vec::new(),
        }
    }

    /// The verdict on a program that ran only to say that it cannot be tested.
    pub fn skipped(why: String) -> Verdict {
        Verdict {
            status: Status::Skipped,
            skip: Some(why),
            ..Verdict::of(None, None, true)
        }
    }

    /// Whether another run could end differently. A build gives the same result again.
    pub fn deserves_retry(&self) -> bool {
        let is_of_run = |fault: &Fault| {
            matches!(fault.phase, Phase::Run | Phase::Compare)
                && fault.excusable
                && fault.reason != Reason::UnexpectedPass
        };
        self.status == Status::Failed && self.fault.as_ref().is_some_and(is_of_run)
    }

    /// Puts the verdict into the results, with about `limit` bytes of each text.
    pub fn record(&self, cell: &mut Cell, limit: usize) {
        let (fault, detail) = (self.fault.as_ref(), &mut cell.detail);
        cell.status = self.status;
        cell.reason = fault.map(|fault| fault.reason);
        detail.phase = fault.map(|fault| fault.phase);
        let message = fault.map(|f| &f.message).or(self.skip.as_ref());
        detail.message = message.cloned().unwrap_or_default();
        let shortened = |test: &TestResult| TestResult {
            message: excerpt(test.message.as_bytes(), limit),
            ..test.clone()
        };
        detail.tests = self.tests.iter().map(shortened).collect();
        detail.log = excerpt(fault.map_or("", |f| &f.log).as_bytes(), limit);
        detail.diff = excerpt(fault.map_or("", |f| &f.diff).as_bytes(), 2 * limit);
        detail.notes = fault.map(|f| f.notes.clone()).unwrap_or_default();
        detail.compared_with = self.oracle;
        detail.output_digest.clone_from(&self.output_digest);
    }
}

/// A program that is only built has had no chance to fail in the ways that a run would show.
fn covers_the_build(xfail: &Xfail) -> bool {
    xfail.on.contains(&Reason::Compile) || xfail.on.contains(&Reason::Link)
}
