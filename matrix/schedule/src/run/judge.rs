//! Decides what, if anything, is wrong with each cell.

use trimaran_config::{Compared, Declared, without_settings};
use trimaran_model::{Difference, Oracle, Phase, Reason, Status, excerpt};
use trimaran_process::{Ending, Finished};
use trimaran_producers::{Case, FailureKind};
use trimaran_runners::Runner;
use trimaran_targets::Target;

use super::agreement;
use super::trial::{Fault, Trial, Trouble};

/// What a shell, or `env`, exits with when it cannot start a program.
const COULD_NOT_START: [i32; 2] = [126, 127];

/// What ssh exits with when it, and not the command, fails.
const CONNECTION_FAILED: i32 = 255;

pub fn judge_case(case: &Case, trials: &mut [Trial]) {
    for trial in trials.iter_mut() {
        trial.oracle = oracle(case, trial);
        let own = behaviour(case, trial);
        trial.fault = own.and_then(|()| expected_output(trial)).err();
    }
    agreement::compare_cells(trials);
}

pub fn status(trial: &Trial) -> Status {
    match &trial.fault {
        _ if trial.build.is_none() || trial.was_interrupted() => Status::Skipped,
        Some(fault) if fault.reason == Reason::Toolchain => Status::Error,
        Some(fault) if is_excused(trial, fault) => Status::Xfailed,
        Some(_) => Status::Failed,
        None if passed_unexpectedly(trial) => Status::Failed,
        None if trial.earlier_fault.is_some() => Status::Flaky,
        None => Status::Passed,
    }
}

pub fn is_excused(trial: &Trial, fault: &Fault) -> bool {
    trial.setup.xfail.is_some() && fault.excusable && trial.setup.xfail_on.contains(&fault.reason)
}

/// A program that is only built has had no chance to fail in the ways that a run would show.
pub fn passed_unexpectedly(trial: &Trial) -> bool {
    let of_build = |reason: &Reason| matches!(reason, Reason::Compile | Reason::Link);
    let had_chance = trial.run.is_some() || trial.setup.xfail_on.iter().any(of_build);
    trial.setup.xfail.is_some() && trial.fault.is_none() && had_chance
}

fn oracle(case: &Case, trial: &Trial) -> Oracle {
    if trial.run.is_none() || case.test.is_some() {
        Oracle::NotNeeded
    } else if trial.expected.is_some() {
        Oracle::Expected
    } else if compares(case, Compared::Stdout) {
        Oracle::Reference
    } else {
        Oracle::Nothing
    }
}

fn compares(case: &Case, what: Compared) -> bool {
    case.reference
        .iter()
        .any(|reference| reference.compare.contains(&what))
}

/// Judges everything but the expected file.
pub fn behaviour(case: &Case, trial: &Trial) -> Result<(), Fault> {
    build(case, trial)?;
    let run = match &trial.run {
        None => return Ok(()),
        Some(Err(trouble)) => return Err(Fault::toolchain(Phase::Run, &trouble.to_string())),
        Some(Ok(run)) => run,
    };
    let reference = trial.reference.as_ref().map(|answer| usable(answer, trial));
    let reference = reference.transpose()?;

    if let Ending::Exited(code) = run.ending
        && (COULD_NOT_START.contains(&code) || code == CONNECTION_FAILED)
        && trial.tools.runner.iter().flatten().any(Runner::is_custom)
        && !trial.setup.declares_exit(code)
        && reference.is_none_or(|reference| reference.ending != run.ending)
    {
        let message = format!("the runner exited with {code}, which is taken for its own failure");
        return Err(Fault::toolchain(Phase::Run, &message));
    }

    let reference_ending = reference.filter(|_| compares(case, Compared::Exit));
    match (&trial.setup.ending, reference_ending) {
        (Some(declared), _) => ending(run.ending, declared, trial.tools.target())?,
        (None, None) => ending(run.ending, &Declared::Exit(0), trial.tools.target())?,
        (None, Some(_)) => {}
    }
    let is_trap = matches!(
        trial.setup.ending,
        Some(Declared::Signal { trap: true, .. })
    );
    if let Some(reference) = reference_ending.filter(|r| r.ending != run.ending && !is_trap) {
        let message = format!("{}, but the reference {}", run.ending, reference.ending);
        return Err(Fault {
            log: excerpt(&reference.stderr, 4096),
            ..Fault::new(reason_of(run.ending), Phase::Run, message)
        });
    }

    let stderr = if trial.setup.merge_stderr {
        &run.stdout
    } else {
        &run.stderr
    };
    if !trial.setup.stderr.is_empty() {
        let stderr = [&trial.comparable(stderr)[..], b"\0", stderr].concat();
        if let Some(text) = missing(&trial.setup.stderr, &String::from_utf8_lossy(&stderr)) {
            let message = format!("stderr does not contain {text:?}");
            return Err(Fault::new(Reason::Output, Phase::Compare, message));
        }
    }
    if let Some(reference) = reference {
        if compares(case, Compared::Stdout) {
            same(
                trial,
                ("stdout", &run.stdout),
                ("reference", &reference.stdout),
            )?;
        }
        if compares(case, Compared::Stderr) {
            same(
                trial,
                ("stderr", &run.stderr),
                ("reference", &reference.stderr),
            )?;
        }
    }
    Ok(())
}

fn build(case: &Case, trial: &Trial) -> Result<(), Fault> {
    let wanted = &trial.setup.compile_error;
    match (&trial.build, wanted.first()) {
        (None, _) | (Some(Ok(_)), None) => Ok(()),
        (Some(Ok(_)), Some(text)) => {
            let message = format!("it compiled, but should have failed with {text:?}");
            Err(Fault::new(Reason::Compile, Phase::FrontEnd, message))
        }
        (Some(Err(failure)), None) => Err(failure.into()),
        (Some(Err(failure)), Some(text)) => {
            let mut fault = Fault::from(failure);
            fault.message = match (
                failure.kind,
                wanted
                    .iter()
                    .find(|text| !complains(case, &failure.log, text)),
            ) {
                (FailureKind::Rejected, None) => return Ok(()),
                (FailureKind::Rejected, Some(text)) => {
                    format!("the compiler's error does not contain {text:?}")
                }
                _ => format!("{}, which is not the compile error {text:?}", fault.message),
            };
            Err(fault)
        }
    }
}

/// Whether a compiler says `text` itself. It may also quote the line that holds the setting, and
/// it names the source, which is often called after its error.
fn complains(case: &Case, log: &str, text: &str) -> bool {
    let log = without_settings(log);
    let source = case.source.to_string_lossy();
    let name = case
        .source
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let stem = case
        .source
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy();
    match source.contains(text) && !text.contains(&*name) {
        true => log
            .replace(&*source, "")
            .replace(&format!("{stem}."), "")
            .contains(text),
        false => log.contains(text),
    }
}

/// A reference that crashed, hung or could not start has said nothing about the case.
fn usable<'a>(
    answer: &'a Result<std::sync::Arc<Finished>, Trouble>,
    trial: &Trial,
) -> Result<&'a Finished, Fault> {
    let broken = |text: String| Fault::toolchain(Phase::Compare, &text);
    let answer = answer
        .as_ref()
        .map_err(|trouble| broken(format!("the reference: {trouble}")))?;
    let signal_is_declared = matches!(trial.setup.ending, Some(Declared::Signal { .. }));
    match answer.ending {
        Ending::Exited(code)
            if !COULD_NOT_START.contains(&code) || trial.setup.declares_exit(code) =>
        {
            Ok(answer)
        }
        Ending::Signalled(_) if signal_is_declared => Ok(answer),
        other => Err(broken(format!(
            "the reference {other}\n{}",
            excerpt(&answer.stderr, 4096)
        ))),
    }
}

fn ending(ending: Ending, declared: &Declared, target: &Target) -> Result<(), Fault> {
    let wanted = match (declared, ending) {
        (Declared::Exit(wanted), Ending::Exited(code)) if i32::from(*wanted) == code => {
            return Ok(());
        }
        (Declared::Nonzero, Ending::Exited(1..)) => return Ok(()),
        (Declared::Signal { signals, trap }, Ending::Signalled(signal))
            if signals.contains(&signal)
                || (*trap && signal.to_string() == target.architecture.trap_signal) =>
        {
            return Ok(());
        }
        (Declared::Exit(code), _) => format!("exit with {code}"),
        (Declared::Nonzero, _) => "exit with a code other than 0".to_owned(),
        (Declared::Signal { signals, trap }, _) => {
            let names = signals.iter().map(ToString::to_string);
            let names: Vec<String> = names.chain(trap.then(|| "a trap".into())).collect();
            format!("be killed by {}", names.join(" or "))
        }
    };
    let (reason, message) = match (ending, declared) {
        // The limit differs by target, and equal failures should read the same.
        (Ending::TimedOut(_), _) => (Reason::Timeout, "timed out".to_owned()),
        (Ending::OutputLimit(_), _) => (Reason::OutputLimit, format!("{ending}, and was stopped")),
        (_, Declared::Signal { .. }) => (Reason::Signal, format!("{ending}, but should {wanted}")),
        _ => (reason_of(ending), format!("{ending}, but should {wanted}")),
    };
    Err(Fault::new(reason, Phase::Run, message))
}

fn reason_of(ending: Ending) -> Reason {
    match ending {
        Ending::Exited(_) => Reason::Exit,
        Ending::Signalled(_) => Reason::Signal,
        Ending::TimedOut(_) => Reason::Timeout,
        Ending::OutputLimit(_) => Reason::OutputLimit,
    }
}

fn missing<'a>(wanted: &'a [String], text: &str) -> Option<&'a String> {
    wanted.iter().find(|wanted| !text.contains(wanted.as_str()))
}

fn expected_output(trial: &Trial) -> Result<(), Fault> {
    match (&trial.expected, trial.finished()) {
        (Some(Ok(expected)), Some(run)) => {
            same(trial, ("stdout", &run.stdout), ("expected", expected))
        }
        (Some(Err(message)), Some(_)) => Err(Fault {
            excusable: false,
            ..Fault::new(Reason::Output, Phase::Compare, message)
        }),
        _ => Ok(()),
    }
}

/// Each side is a name and its bytes. What is wanted may be in normal form already.
fn same(trial: &Trial, got: (&str, &[u8]), wanted: (&str, &[u8])) -> Result<(), Fault> {
    let output = trial.comparable(got.1);
    if *output == *wanted.1 {
        return Ok(());
    }
    let normal = trial.comparable(wanted.1);
    if output == normal {
        return Ok(());
    }
    let difference = Difference::between(&normal, &output, wanted.0, got.0);
    let what = format!("{} is not the {} output", got.0, wanted.0);
    Err(Fault::differs(Reason::Output, &what, difference))
}
