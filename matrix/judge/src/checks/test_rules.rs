//! What a build system means by a test that passes.

use regex::bytes::Regex;
use trimaran_model::{Phase, Reason};
use trimaran_process::Ending;

use super::ending::unwanted;
use crate::{Check, Fault, Observation, Run};

/// The test passes by its project's rules. With none, it must exit with 0.
#[derive(Debug, Clone, Default)]
pub struct FollowsRules {
    /// If there are any, the output must match one of these, and the exit code does not count.
    pub pass_patterns: Vec<Regex>,
    /// The output must match none of these.
    pub fail_patterns: Vec<Regex>,
    /// The output must match this too, or the test did not get to its end.
    pub must_print: Option<Regex>,
    /// The test must exit, and fail by the rules above.
    pub inverted: bool,
    /// An exit code that no `xfail` excuses.
    pub error_code: Option<i32>,
}

/// A check whose fault no `xfail` excuses.
pub struct Inexcusable<C>(pub C);

impl<C: Check> Check for Inexcusable<C> {
    fn check(&self, observation: &Observation) -> Result<(), Box<Fault>> {
        self.0.check(observation).map_err(|mut fault| {
            fault.excusable = false;
            fault
        })
    }
}

impl Check for FollowsRules {
    fn check(&self, observation: &Observation) -> Result<(), Box<Fault>> {
        let run = observation.run()?;
        let Ending::Exited(code) = run.ending else {
            return Err(unwanted(run.ending, "should exit").into());
        };
        let fault = match (self.fault(run, code), self.inverted) {
            (None, false) | (Some(_), true) => return Ok(()),
            (Some(fault), false) => fault,
            (None, true) => Fault::new(Reason::Exit, Phase::Run, "succeeded, but should fail"),
        };
        Err(Box::new(Fault {
            excusable: self.error_code != Some(code),
            ..fault
        }))
    }
}

impl FollowsRules {
    fn fault(&self, run: &Run, code: i32) -> Option<Fault> {
        let of_output = |message: String| Some(Fault::new(Reason::Output, Phase::Compare, message));
        if let Some(line) = self
            .fail_patterns
            .iter()
            .find_map(|it| run.line_matching(it))
        {
            return of_output(format!(
                "printed what its project takes for a failure: {line}"
            ));
        }
        let is_printed = |pattern: &Regex| run.line_matching(pattern).is_some();
        if self.pass_patterns.is_empty() && code != 0 {
            return Some(unwanted(run.ending, "should exit with 0"));
        }
        if !self.pass_patterns.is_empty() && !self.pass_patterns.iter().any(is_printed) {
            let patterns: Vec<&str> = self.pass_patterns.iter().map(Regex::as_str).collect();
            return of_output(format!(
                "its output does not match `{}`",
                patterns.join("` or `")
            ));
        }
        if !self.must_print.iter().all(is_printed) {
            return of_output("the program ended before its test did".into());
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use trimaran_process::Signal;

    use super::*;

    fn passes(rules: &FollowsRules, ending: Ending, stdout: &str) -> bool {
        let run = Run {
            ending,
            stdout: stdout.into(),
            stderr: None,
            report: Default::default(),
            elapsed: Duration::ZERO,
            normal_form: Default::default(),
        };
        rules.check(&Observation::Ran(run)).is_ok()
    }

    #[test]
    fn patterns_replace_the_exit_code_and_inversion_never_covers_a_crash() {
        let mut rules = FollowsRules {
            pass_patterns: vec![Regex::new("good").unwrap()],
            fail_patterns: vec![Regex::new("bad").unwrap()],
            ..FollowsRules::default()
        };
        for inverted in [false, true] {
            rules.inverted = inverted;
            assert_eq!(passes(&rules, Ending::Exited(3), "good"), !inverted);
            assert_eq!(passes(&rules, Ending::Exited(0), "other"), inverted);
            assert_eq!(passes(&rules, Ending::Exited(0), "good\nbad"), inverted);
            assert!(!passes(&rules, Ending::Signalled(Signal(11)), "good"));
            assert!(!passes(&rules, Ending::TimedOut(Duration::ZERO), "other"));
        }
    }

    #[test]
    fn a_test_must_get_to_its_end_and_exit_well() {
        let rules = FollowsRules {
            must_print: Regex::new("1 passed").ok(),
            ..FollowsRules::default()
        };
        assert!(passes(&rules, Ending::Exited(0), "1 passed"));
        assert!(!passes(&rules, Ending::Exited(0), "running"));
        assert!(!passes(&rules, Ending::Exited(1), "1 passed"));
    }
}
