//! An `xfail` that names some of a program's own tests, and excuses nothing else.

use trimaran_config::name_patterns;
use trimaran_model::{Phase, Reason, Status, Xfail};

use crate::{Check, Fault, Observation, Verdict};

/// The verdict on a cell whose `xfail` has `tests`.
pub fn judge(observation: &Observation, checks: &[Box<dyn Check>], xfail: &Xfail) -> Verdict {
    let mut observation = observation.clone();
    let (mut stale, mut has_failed) = (None, false);
    if let Observation::Ran(run) = &mut observation {
        for pattern in &xfail.tests {
            let globs = name_patterns(pattern).into_iter().flatten();
            let globs: Vec<_> = globs.map(|glob| glob.compile_matcher()).collect();
            let is_named = |name: &str| name == pattern || globs.iter().any(|g| g.is_match(name));
            let mut named = run
                .report
                .tests
                .iter_mut()
                .filter(|t| is_named(&t.name))
                .peekable();
            if named.peek().is_none() {
                stale = Some(format!(
                    "`xfail` names {pattern:?}, which is none of its tests"
                ));
            }
            for test in named {
                if test.status == Status::Passed {
                    stale = Some(format!("{} passed, but is marked `xfail`", test.name));
                } else if test.status == Status::Failed {
                    (test.status, has_failed) = (Status::Xfailed, true);
                }
            }
        }
    }
    // A program says by its exit code, too, that a test failed.
    let faults = checks
        .iter()
        .filter_map(|check| check.check(&observation).err());
    let faults = faults.filter(|fault| !(has_failed && fault.reason == Reason::Exit));
    let fault = faults.min_by_key(|fault| fault.reason != Reason::Toolchain);
    let stale = stale.map(|message| Fault::new(Reason::UnexpectedPass, Phase::Compare, message));
    let verdict = match fault.map(|fault| *fault).or(stale) {
        None if has_failed => Verdict {
            status: Status::Xfailed,
            ..Verdict::of(
                Some(Fault::new(Reason::Output, Phase::Compare, &xfail.why)),
                None,
                true,
            )
        },
        fault => Verdict::of(fault, None, true),
    };
    let tests = observation.run().map(|run| run.report.tests.clone());
    Verdict {
        tests: tests.unwrap_or_default(),
        ..verdict
    }
}
