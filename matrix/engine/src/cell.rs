//! The states of a cell: planned, built and observed.

use std::fmt;
use std::sync::Arc;

use trimaran_config::Compared;
use trimaran_judge::{Fault, Observation};
use trimaran_model::{Oracle, Phase, Reason, Timings};
use trimaran_producers::{Case, Failure, FailureKind, Step, Unit};
use trimaran_runners::Runner;
use trimaran_targets::{Profile, Target};

use crate::{Built, Job, Oracles, Purpose, Setup, TargetTools};

/// A case on one target in one profile, with its settings resolved.
#[derive(Clone)]
pub struct PlannedCell<'a> {
    /// Its case.
    pub case: Arc<Case>,
    /// Its settings.
    pub setup: Setup,
    /// Its target's driver and runner.
    pub tools: &'a TargetTools,
    /// Its profile.
    pub profile: Profile,
    /// What its program is for.
    pub purpose: Purpose,
}

/// A cell whose build is over, well or not.
pub struct BuiltCell<'a> {
    /// What was built.
    pub planned: &'a PlannedCell<'a>,
    /// What its producer gave.
    pub unit: Option<Arc<Unit>>,
    /// The program, or why there is none.
    pub program: Result<Built, Failure>,
    /// The time that it has taken so far.
    pub timings: Timings,
}

/// A cell that is ready to be judged.
pub struct ObservedCell<'a> {
    /// Its build.
    pub built: BuiltCell<'a>,
    /// What it is compared with.
    pub oracles: Oracles,
    /// What it did the last time that it ran.
    pub observation: Observation,
    /// How often it ran.
    pub attempts: u32,
}

impl PlannedCell<'_> {
    /// Its target.
    pub fn target(&self) -> &Target {
        self.tools.target()
    }

    /// Whether it gets as far as a build.
    pub fn is_built(&self) -> bool {
        self.setup.skip.is_none() && self.setup.unresolved.is_none()
    }

    /// What runs its program, unless that is not meant to run.
    pub fn runner(&self) -> Option<&Runner> {
        let runner = self.tools.runner.as_ref().ok()?.as_ref();
        runner.filter(|_| self.setup.runs())
    }

    /// Whether a reference says what its stdout must be.
    pub fn has_reference_output(&self) -> bool {
        let mut references = self.case.reference.iter();
        references.any(|reference| reference.compare.contains(&Compared::Stdout))
    }

    /// What its stdout is held against.
    pub fn oracle(&self) -> Oracle {
        let setup = &self.setup;
        if self.runner().is_none() || self.case.test.is_some() || setup.ignores_stdout {
            Oracle::NotNeeded
        } else if setup.has_expected || setup.expected_text.is_some() {
            Oracle::Expected
        } else if self.has_reference_output() {
            Oracle::Reference
        } else if setup.check.is_some() || setup.results.is_some() {
            Oracle::NotNeeded
        } else {
            Oracle::Nothing
        }
    }

    /// The build of `unit` for this cell.
    pub fn job<'j>(&'j self, unit: &'j Unit) -> Job<'j> {
        Job {
            unit,
            ingredients: &self.setup.ingredients,
            toolchain: &self.tools.toolchain,
            profile: self.profile,
            purpose: self.purpose,
            is_awaited: self.case.program.is_some(),
            known: None,
            timeout: self.setup.back_end_timeout(),
        }
    }
}

/// The target and the profile.
impl fmt::Display for PlannedCell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.target(), self.profile)
    }
}

impl BuiltCell<'_> {
    /// Whether there is a program, and it is meant to run.
    pub fn runs(&self) -> bool {
        self.program.is_ok() && self.planned.runner().is_some()
    }

    /// What is known of the cell without running it.
    pub fn observation(&self) -> Observation {
        let Err(failure) = &self.program else {
            return Observation::Built;
        };
        let (phase, reason) = match failure.step {
            Step::FrontEnd => (Phase::FrontEnd, Reason::Compile),
            Step::Codegen => (Phase::Codegen, Reason::Compile),
            Step::Link => (Phase::Link, Reason::Link),
        };
        let with_evidence = |fault: Fault| Fault {
            log: [fault.log.as_str(), &failure.log]
                .join("\n")
                .trim_start_matches('\n')
                .to_owned(),
            notes: failure.notes.clone(),
            ..fault
        };
        let fault = |reason| with_evidence(Fault::new(reason, phase, &failure.message));
        match failure.kind {
            FailureKind::Rejected => Observation::Rejected(fault(reason)),
            FailureKind::Failed => Observation::Failed(fault(reason)),
            FailureKind::TimedOut => Observation::Failed(fault(Reason::Timeout)),
            FailureKind::Toolchain | FailureKind::Interrupted => {
                Observation::Failed(with_evidence(Fault::toolchain(phase, &failure.message)))
            }
        }
    }
}

impl<'a> ObservedCell<'a> {
    /// The cell as it was planned.
    pub fn planned(&self) -> &'a PlannedCell<'a> {
        self.built.planned
    }
}
