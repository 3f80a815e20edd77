//! A program that `trimaran run` gets already built.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use trimaran_config::TargetChoice;
use trimaran_runners::{looks_like_program, targets_of};
use trimaran_targets::{Profile, Target};

use crate::problem::Problem;
use crate::program::ProgramArgs;
use crate::session::Session;

/// An executable, and the target that is to run it.
pub struct ReadyMade {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub target: Target,
}

impl ReadyMade {
    /// Gives nothing for what has to be built first.
    pub fn find(session: &Session, args: &ProgramArgs) -> Result<Option<ReadyMade>, Problem> {
        let path = session.here.join(&args.source);
        let bytes = path.is_file().then(|| fs::read(&path).ok()).flatten();
        let Some(bytes) = bytes.filter(|bytes| looks_like_program(bytes)) else {
            return Ok(None);
        };
        // A suite's cases may be binaries, as those of a compiler from WebAssembly are.
        if session
            .finder(&[])
            .program(&session.locate(&args.source)?)
            .is_ok()
        {
            return Ok(None);
        }
        let name = args.source.display();
        let refuse = |cause: String| Problem::new(format!("cannot run {name}: {cause}"));
        let fitting = targets_of(&bytes).map_err(|cause| refuse(cause.to_string()))?;
        let mut target = fitting[0].clone();
        if let Some(typed) = &args.target {
            let choice = session.engine.toolbox.table.choose(typed)?;
            let unfit = || {
                refuse(format!(
                    "it is a program for {target}, and not for {choice}"
                ))
            };
            target = narrow(&choice, &fitting).ok_or_else(unfit)?;
        }
        if args.profile() == Profile::Release {
            return Err(refuse("it is built already, so leave out --release".into()));
        }
        if target.platform.is_linux() && fs::metadata(&path)?.permissions().mode() & 0o111 == 0 {
            return Err(refuse("it is not executable; `chmod +x` mends that".into()));
        }
        let options = session.engine.toolbox.table.options(&target);
        target.cpu = options.cpu;
        target.features = options.features.unwrap_or_default();
        Ok(Some(ReadyMade {
            path,
            bytes,
            target,
        }))
    }
}

/// Of the targets that the user's name can mean, the first that the program fits.
fn narrow(choice: &TargetChoice, fitting: &[Target]) -> Option<Target> {
    let fits = |named: &Target| fitting.iter().any(|it| it.base_name() == named.base_name());
    choice.candidates().into_iter().find(fits)
}
