//! `reference`.
//!
//! A reference may rightly end with an error, since the case may be about one. So its exit code
//! alone cannot tell an answer from its own failure, and what it wrote to stderr has to.

use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;
use trimaran_config::{Compared, Declared};
use trimaran_model::{Phase, excerpt};
use trimaran_process::{Ending, Finished};

use super::ending::unwanted;
use crate::{Check, Fault, Observation, Run};

/// What a shell, or `env`, exits with when it cannot start a program.
const COULD_NOT_START: [i32; 2] = [126, 127];

const STDERR_SHOWN: usize = 4096;

/// What the runtimes of Python, Rust, Go, Java, .NET, OCaml, Node and Ruby print when a program of
/// theirs dies, and what any program prints when the machine fails it.
static CRASH: LazyLock<Regex> = LazyLock::new(|| {
    let reports = [
        r"Traceback \(most recent call last\):",
        r"^thread '.*panicked at ",
        r"^goroutine \d+ \[",
        r"^Exception in thread ",
        r"^Unhandled exception\. ",
        r"^Fatal error: exception ",
        r"^Node\.js v\d+",
        r"\.rb:\d+:in ",
        r"No space left on device",
    ];
    Regex::new(&format!("(?m-u){}", reports.join("|"))).expect("the pattern is valid")
});

/// The program does what another implementation did with the same source.
pub struct MatchesReference {
    /// The reference's run, or why it could not be started.
    pub answer: Result<Arc<Finished>, String>,
    /// What must be the same.
    pub compare: Vec<Compared>,
    /// How the case's settings say that it ends.
    pub declared: Option<Declared>,
    /// The name of the case's source file.
    pub source_name: String,
}

impl Check for MatchesReference {
    fn check(&self, observation: &Observation) -> Result<(), Box<Fault>> {
        let run = observation.run()?;
        let answer = self.usable_answer()?;
        // An interpreter has no trap instruction, so it need not end by the same signal.
        let is_trap = matches!(self.declared, Some(Declared::Signal { trap: true, .. }));
        if self.compare.contains(&Compared::Exit) && answer.ending != run.ending && !is_trap {
            return Err(Box::new(Fault {
                log: excerpt(&answer.stderr, STDERR_SHOWN),
                ..unwanted(run.ending, &format!("the reference {}", answer.ending))
            }));
        }
        if self.compare.contains(&Compared::Stdout) {
            run.compare(("stdout", &run.stdout), ("reference", &answer.stdout))?;
        }
        if self.compare.contains(&Compared::Stderr) {
            let stderr = run.stderr.as_deref().unwrap_or_default();
            run.compare(("stderr", stderr), ("reference", &answer.stderr))?;
        }
        if self.only_complained(answer, run) {
            let fault = own_failure(&format!("{} with only an error", answer.ending), answer);
            let note = "if the case is meant to fail like this, declare its `exit`";
            return Err(fault.with_note(note).into());
        }
        Ok(())
    }
}

impl MatchesReference {
    /// A reference that crashed, hung or could not start has said nothing about the case.
    fn usable_answer(&self) -> Result<&Finished, Box<Fault>> {
        let unstarted = |why| Fault::toolchain(Phase::Compare, &format!("the reference: {why}"));
        let answer = self.answer.as_deref().map_err(unstarted)?;
        let is_answer = match (answer.ending, &self.declared) {
            (Ending::Exited(code), Some(Declared::Exit(meant))) if code == i32::from(*meant) => {
                true
            }
            (Ending::Exited(code), _) => !COULD_NOT_START.contains(&code),
            (Ending::Signalled(_), Some(Declared::Signal { .. })) => true,
            _ => false,
        };
        if !is_answer {
            return Err(own_failure(&answer.ending.to_string(), answer).into());
        }
        if !answer.succeeded() && self.shows_own_crash(answer) {
            return Err(own_failure(&format!("crashed and {}", answer.ending), answer).into());
        }
        Ok(answer)
    }

    /// Where the case is itself Python, say, a traceback through its source is its answer.
    fn shows_own_crash(&self, answer: &Finished) -> bool {
        let name = regex::escape(&self.source_name);
        let frame = Regex::new(&format!(r#"\b{name}(", line |:)\d"#));
        let stream = if answer.stderr.is_empty() {
            &answer.stdout
        } else {
            &answer.stderr
        };
        CRASH.is_match(stream) && !frame.is_ok_and(|frame| frame.is_match(stream))
    }

    /// A usage error or a missing script looks like this. The program says nothing of the kind,
    /// so all that the two would share is that they printed no result.
    fn only_complained(&self, answer: &Finished, run: &Run) -> bool {
        self.declared.is_none()
            && !answer.succeeded()
            && answer.stdout.is_empty()
            && !answer.stderr.is_empty()
            && run.messages().is_empty()
    }
}

fn own_failure(what: &str, answer: &Finished) -> Fault {
    let said = excerpt(&answer.stderr, STDERR_SHOWN);
    Fault::toolchain(Phase::Compare, &format!("the reference {what}\n{said}"))
}
