//! What was seen of a cell.

use std::borrow::Cow;
use std::time::Duration;

use regex::bytes::Regex;
use trimaran_model::{Difference, Phase, Status, excerpt};
use trimaran_process::Ending;

use crate::{Expectations, Fault, NormalForm, TestReport};

/// How far a cell got, and what it did there.
#[derive(Debug, Clone)]
pub enum Observation {
    /// The program's own compiler found an error in it, and said so in good order.
    Rejected(Fault),
    /// Anything else kept the program from being built or started.
    Failed(Fault),
    /// The program was built, and was not meant to run.
    Built,
    /// The program ran.
    Ran(Run),
}

/// One run of a program.
#[derive(Debug, Clone)]
pub struct Run {
    /// How it ended.
    pub ending: Ending,
    /// Its stdout, which holds stderr too if the streams are merged.
    pub stdout: Vec<u8>,
    /// Its stderr, unless the streams are merged.
    pub stderr: Option<Vec<u8>>,
    /// What it said of its own tests, if it is meant to.
    pub report: TestReport,
    /// How long it took.
    pub elapsed: Duration,
    /// The form in which its streams are compared.
    pub normal_form: NormalForm,
}

impl Observation {
    /// The run, or the fault that prevented it.
    pub fn run(&self) -> Result<&Run, Box<Fault>> {
        match self {
            Observation::Ran(run) => Ok(run),
            Observation::Rejected(fault) | Observation::Failed(fault) => Err(fault.clone().into()),
            Observation::Built => Err(Fault::toolchain(Phase::Run, "it was not run").into()),
        }
    }
}

impl Run {
    /// Its stdout, in the form that is compared.
    pub fn output(&self) -> Cow<'_, [u8]> {
        self.normal_form.of(&self.stdout)
    }

    /// The stream that holds what it wrote to stderr.
    pub fn messages(&self) -> &[u8] {
        self.stderr.as_ref().unwrap_or(&self.stdout)
    }

    /// The line of its stdout in which the first match of `pattern` starts.
    pub(crate) fn line_matching(&self, pattern: &Regex) -> Option<String> {
        let output = self.output();
        let (before, after) = output.split_at(pattern.find(&output)?.start());
        let is_newline = |byte: &u8| *byte == b'\n';
        let halves = [
            before.rsplit(is_newline).next()?,
            after.split(is_newline).next()?,
        ];
        Some(excerpt(&halves.concat(), 200))
    }

    /// Why the program says that it tested nothing, if it does. A test that failed outweighs that.
    pub(crate) fn skips(&self, expectations: &Expectations) -> Option<String> {
        let tests = &self.report.tests;
        if tests.iter().any(|test| test.status == Status::Failed) {
            return None;
        }
        let mut said = expectations
            .skip_patterns
            .iter()
            .filter_map(|it| self.line_matching(it));
        if let (Ending::Exited(_), Some(line)) = (self.ending, said.next()) {
            return Some(format!("it printed: {line}"));
        }
        if expectations
            .skip_exit
            .is_some_and(|code| self.ending == Ending::Exited(code))
        {
            let streams = [self.messages(), &self.stdout].map(String::from_utf8_lossy);
            let said = streams
                .iter()
                .find_map(|text| text.trim_end().lines().last());
            let said = said.map(|line| format!(": {}", excerpt(line.as_bytes(), 200)));
            return Some(format!("it {}{}", self.ending, said.unwrap_or_default()));
        }
        let is_whole = self.report.flaw.is_none() && self.ending == Ending::Exited(0);
        let all_skipped = tests.iter().all(|test| test.status == Status::Skipped);
        let first = tests.first().filter(|_| is_whole && all_skipped)?;
        Some(
            format!("all its tests are skipped: {}", first.message)
                .trim_end_matches([':', ' '])
                .to_owned(),
        )
    }

    /// Compares one of its streams with what is wanted. Each side is a name and its bytes.
    pub fn compare(&self, got: (&str, &[u8]), wanted: (&str, &[u8])) -> Result<(), Box<Fault>> {
        let output = self.normal_form.of(got.1);
        // An expected file may be in normal form already, and a replacement may not apply twice.
        if *output == *wanted.1 {
            return Ok(());
        }
        let normal = self.normal_form.of(wanted.1);
        if output == normal {
            return Ok(());
        }
        let difference = Difference::between(&normal, &output, wanted.0, got.0);
        let claim = format!("{} is not the {} output", got.0, wanted.0);
        Err(Fault::differs(&claim, difference).into())
    }
}
