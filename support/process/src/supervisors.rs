//! Runs commands through a pool of supervisors.

use crate::script::fault_of_first_line;
use crate::supervisor::Report;
use crate::{Command, Finished, Helper, Launcher, NoReply, Pool, interrupted};

type Observer = Box<dyn Fn(&str) + Send + Sync>;

/// Runs commands, each below a supervisor that cleans up after it.
pub struct Supervisors {
    pool: Pool,
    /// For commands with a `binfmt`. These supervisors move into a namespace and cannot leave it,
    /// and other commands are not to feel its limits.
    namespaced: Pool,
    observer: Option<Observer>,
}

/// Why a command has no ending to report.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// This process was asked to stop.
    #[error("interrupted")]
    Interrupted,
    /// The command did not start, or its supervisor died.
    #[error("cannot run `{program}`: {cause}")]
    CannotRun {
        /// The command's program.
        program: String,
        /// What went wrong.
        cause: String,
    },
}

impl Supervisors {
    /// The launcher's subcommand must call [`supervise`](crate::supervise).
    pub fn new(launcher: Launcher) -> Supervisors {
        Supervisors {
            pool: Pool::self_ending(launcher.clone()),
            namespaced: Pool::self_ending(launcher),
            observer: None,
        }
    }

    /// Tells `observer` the shell line of each command before it starts.
    pub fn observed_by(mut self, observer: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.observer = Some(Box::new(observer));
        self
    }

    /// Tells the observer of a step that is done without a command of its own.
    pub fn announce(&self, line: impl FnOnce() -> String) {
        if let Some(observer) = &self.observer {
            observer(&line());
        }
    }

    /// Starts a supervisor now, so that the first command does not wait for one.
    pub fn warm_up(&self) {
        self.pool.warm_up();
    }

    /// Has the idle supervisors end now, so that dropping this does not wait for them.
    pub fn dismiss(&self) {
        self.pool.dismiss();
        self.namespaced.dismiss();
    }

    /// Runs a command to its end, or until it passes one of its limits.
    pub fn run(&self, command: &Command) -> Result<Finished, Error> {
        if interrupted() {
            return Err(Error::Interrupted);
        }
        self.announce(|| command.to_string());
        let cannot_run = |cause: String| Error::CannotRun {
            program: command.program.to_string_lossy().into_owned(),
            cause,
        };
        let pool = match command.binfmt {
            Some(_) => &self.namespaced,
            None => &self.pool,
        };
        let helper = pool.take();
        let helper = helper.map_err(|error| cannot_run(format!("no supervisor: {error}")))?;
        match converse(&helper, command) {
            Ok(result) => {
                pool.give_back(helper);
                result.map_err(|cause| cannot_run(fault_of_first_line(command).unwrap_or(cause)))
            }
            Err(_) if interrupted() => Err(Error::Interrupted),
            Err(_) => Err(cannot_run(match helper.wait_with_stderr() {
                Ok((ending, stderr)) => format!("its supervisor {ending} {}", stderr.trim()),
                Err(error) => format!("its supervisor is lost: {error}"),
            })),
        }
    }
}

fn converse(helper: &Helper, command: &Command) -> Result<Result<Finished, String>, NoReply> {
    helper.send(command, &[])?;
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    loop {
        let (report, body): (Report, _) = helper.receive(None)?;
        stdout.extend_from_slice(&body[..report.stdout_length]);
        stderr.extend_from_slice(&body[report.stdout_length..]);
        if let Some(end) = report.end {
            return Ok(end.map(|(ending, elapsed)| Finished {
                ending,
                stdout,
                stderr,
                elapsed,
            }));
        }
    }
}
