//! `trimaran doctor`.

use trimaran_config::TargetChoice;
use trimaran_process::shell_line;
use trimaran_runners::Runner;

use crate::output;
use crate::problem::{INTERRUPTED, OK, Outcome, UNTRUSTED};
use crate::session::{BuildArgs, Session};

#[derive(clap::Args)]
pub struct Args {
    /// A target to probe; may be repeated [default: those of `matrix`]
    #[arg(long = "target", value_name = "T", value_delimiter = ',')]
    targets: Vec<String>,
    #[command(flatten)]
    build: BuildArgs,
}

pub fn run(args: &Args) -> Outcome {
    let session = Session::open(&args.build)?;
    examine(&session, &session.engine.wanted_targets(&args.targets)?)
}

pub fn examine(session: &Session, choices: &[TargetChoice]) -> Outcome {
    let mut code = OK;
    let mut fail = |target: &dyn std::fmt::Display, error: trimaran_toolchain::Error| {
        output::say(format!(
            "FAILED  {target}: {}",
            error.to_string().trim_end()
        ));
        code = UNTRUSTED;
    };
    let mut found = Vec::new();
    for choice in choices {
        match session.engine.toolbox.find(choice) {
            Ok(tools) => found.push(tools),
            Err(error) => fail(choice, error),
        }
    }
    let probed = session.probe(&found);
    if trimaran_process::interrupted() {
        return Ok(INTERRUPTED);
    }
    for (tools, probed) in found.iter().zip(probed) {
        match probed {
            Err(error) => fail(tools.target(), error),
            Ok(info) => {
                let ran = match &tools.runner {
                    Ok(None) => "built only".to_owned(),
                    _ if info.runner.is_empty() => "ran natively".to_owned(),
                    _ => format!("ran under {}", shell_line(&info.runner)),
                };
                output::say(format!(
                    "ok      {}: {}; {ran}",
                    info.target, info.driver_version
                ));
                // Most tests start nothing, so this is no failure.
                let runners = tools.runner.iter().flatten();
                let mut emulators = runners.filter(|it| it.capabilities().exec_needs_binfmt);
                if let Some(reason) = emulators.find_map(Runner::why_no_exec) {
                    output::say(format!("note    {reason}"));
                }
            }
        }
    }
    Ok(code)
}
