//! All that is known about one cell while its case is under way.

use std::borrow::Cow;
use std::sync::Arc;

use trimaran_engine::{Built, Setup, TargetTools};
use trimaran_model::{Difference, Oracle, Phase, Reason, Timings};
use trimaran_process::Finished;
use trimaran_producers::{Failure, FailureKind, Step, Unit};
use trimaran_targets::{Platform, Profile};

pub struct Trial<'a> {
    pub setup: &'a Setup,
    pub tools: &'a TargetTools,
    pub profile: Profile,
    pub unit: Option<Arc<Unit>>,
    /// There is none for a cell that is skipped.
    pub build: Option<Result<Built, Failure>>,
    pub run: Option<Result<Finished, Trouble>>,
    pub reference: Option<Result<Arc<Finished>, Trouble>>,
    pub expected: Option<Result<Arc<[u8]>, String>>,
    pub oracle: Oracle,
    pub fault: Option<Fault>,
    /// What went wrong in an earlier attempt.
    pub earlier_fault: Option<Fault>,
    pub attempts: u32,
    pub timings: Timings,
}

pub type Trouble = trimaran_runners::Error;

#[derive(Debug, Clone)]
pub struct Fault {
    pub reason: Reason,
    pub phase: Phase,
    pub message: String,
    pub log: String,
    pub diff: String,
    /// The fault is the program's, so `xfail` may cover it.
    pub excusable: bool,
}

impl<'a> Trial<'a> {
    pub fn new(setup: &'a Setup, tools: &'a TargetTools, profile: Profile) -> Self {
        Trial {
            setup,
            tools,
            profile,
            unit: None,
            build: None,
            run: None,
            reference: None,
            expected: None,
            oracle: Oracle::NotNeeded,
            fault: None,
            earlier_fault: None,
            attempts: 0,
            timings: Timings::default(),
        }
    }

    pub fn built(&self) -> Option<&Built> {
        self.build.as_ref()?.as_ref().ok()
    }

    pub fn finished(&self) -> Option<&Finished> {
        self.run.as_ref()?.as_ref().ok()
    }

    pub fn should_run(&self) -> bool {
        let has_runner = matches!(self.tools.runner, Ok(Some(_)));
        self.built().is_some() && self.setup.runs() && has_runner
    }

    pub fn was_interrupted(&self) -> bool {
        matches!(&self.build, Some(Err(failure)) if failure.kind == FailureKind::Interrupted)
            || matches!(self.run, Some(Err(Trouble::Interrupted)))
            || matches!(self.reference, Some(Err(Trouble::Interrupted)))
    }

    /// Its stdout, in the form that is compared.
    pub fn output(&self) -> Cow<'_, [u8]> {
        self.comparable(self.finished().map_or(&[], |run| &run.stdout))
    }

    /// Applies `normalize`, after reading a Windows target's CRLF as LF.
    pub fn comparable<'b>(&self, bytes: &'b [u8]) -> Cow<'b, [u8]> {
        let mut text = Cow::Borrowed(bytes);
        if self.tools.target().platform == Platform::Windows {
            let is_kept = |at: &usize| !bytes[*at..].starts_with(b"\r\n");
            text = (0..bytes.len())
                .filter(is_kept)
                .map(|at| bytes[at])
                .collect();
        }
        for rule in &self.setup.normalize {
            if let Cow::Owned(changed) = rule.pattern.replace_all(&text, rule.replace.as_bytes()) {
                text = Cow::Owned(changed);
            }
        }
        text
    }
}

impl Fault {
    pub fn new(reason: Reason, phase: Phase, message: impl Into<String>) -> Fault {
        Fault {
            reason,
            phase,
            message: message.into(),
            log: String::new(),
            diff: String::new(),
            excusable: reason != Reason::Toolchain,
        }
    }

    pub fn differs(reason: Reason, what: &str, difference: Difference) -> Fault {
        let message = format!("{what}: {}", difference.summary);
        Fault {
            diff: difference.diff,
            ..Fault::new(reason, Phase::Compare, message)
        }
    }

    /// The first line of `text` is the message, and the rest the log.
    pub fn toolchain(phase: Phase, text: &str) -> Fault {
        let (message, log) = text.split_once('\n').unwrap_or((text, ""));
        Fault {
            log: log.to_owned(),
            ..Fault::new(Reason::Toolchain, phase, message)
        }
    }
}

impl From<&Failure> for Fault {
    fn from(failure: &Failure) -> Fault {
        let (phase, reason) = match failure.step {
            Step::FrontEnd => (Phase::FrontEnd, Reason::Compile),
            Step::Codegen => (Phase::Codegen, Reason::Compile),
            Step::Link => (Phase::Link, Reason::Link),
        };
        let reason = match failure.kind {
            FailureKind::Rejected | FailureKind::Failed => reason,
            FailureKind::TimedOut => Reason::Timeout,
            FailureKind::Toolchain | FailureKind::Interrupted => {
                return Fault::toolchain(phase, &format!("{}\n{}", failure.message, failure.log));
            }
        };
        Fault {
            log: failure.log.clone(),
            ..Fault::new(reason, phase, &failure.message)
        }
    }
}
