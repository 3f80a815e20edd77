//! Tells a project's own failure to build from the reasons to stop the whole run.

use trimaran_config::Error;
use trimaran_context::MachineFault;
use trimaran_process::Ending;
use trimaran_producers::{Failure, FailureKind, Step};
use trimaran_projects::Mirror;
use trimaran_runners::Runner;

use super::run::could_not_exec;

/// The failure of one target, or else the error that ends the run.
pub fn of_build(
    error: trimaran_projects::Error,
    mirror: &Mirror,
    runner: Option<&Runner>,
) -> Result<Failure, Error> {
    let trimaran_projects::Error::Failed {
        step,
        tool,
        ending,
        log,
    } = error
    else {
        return Err(Error::new(mirror.with_original_paths(&error.to_string())));
    };
    let (kind, cause) = match (MachineFault::of(ending, &log), ending) {
        // Configuring prints the errors of its own experiments, so only the end is evidence.
        (Some(fault), _) if MachineFault::of(ending, last_lines(&log)).is_some() => {
            (FailureKind::Toolchain, fault.to_string())
        }
        (_, Ending::TimedOut(_)) => (FailureKind::TimedOut, format!("`{tool}` {ending}")),
        _ => (FailureKind::Failed, format!("`{tool}` {ending}")),
    };
    let no_exec = runner.and_then(|runner| could_not_exec(runner, log.as_bytes()));
    let outside = mirror.neighbour_named_in(&log).map(|neighbour| {
        format!(
            "{} lies outside the project, and is not in the copy that is built. If the build needs \
             it, put trimaran.toml in a folder above both, and name the project's with `dir`",
            neighbour.display()
        )
    });
    Ok(Failure {
        log: mirror.with_original_paths(&log),
        notes: no_exec.into_iter().chain(outside).collect(),
        ..Failure::new(Step::Codegen, kind, format!("{step} failed: {cause}"))
    })
}

fn last_lines(log: &str) -> &str {
    let start = log.rmatch_indices('\n').nth(20);
    &log[start.map_or(0, |(at, _)| at)..]
}
