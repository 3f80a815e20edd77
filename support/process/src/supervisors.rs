//! Runs commands through a pool of supervisors.

use crate::supervisor::Report;
use crate::{Command, Finished, Helper, Launcher, Pool, Silence, interrupted};

type Observer = Box<dyn Fn(&str) + Send + Sync>;

pub struct Supervisors {
    pool: Pool,
    observer: Option<Observer>,
}

/// Why a command has no ending to report.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error("interrupted")]
    Interrupted,
    #[error("cannot run `{program}`: {cause}")]
    CannotRun { program: String, cause: String },
}

impl Supervisors {
    /// The launcher's subcommand must call [`supervise`](crate::supervise).
    pub fn new(launcher: Launcher) -> Supervisors {
        Supervisors {
            pool: Pool::attentive(launcher),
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

    pub fn warm_up(&self) {
        self.pool.warm_up();
    }

    pub fn dismiss(&self) {
        self.pool.dismiss();
    }

    pub fn run(&self, command: &Command) -> Result<Finished, Error> {
        if interrupted() {
            return Err(Error::Interrupted);
        }
        self.announce(|| command.to_string());
        let cannot_run = |cause: String| Error::CannotRun {
            program: command.program.to_string_lossy().into_owned(),
            cause,
        };
        let helper = self.pool.take();
        let helper = helper.map_err(|error| cannot_run(format!("no supervisor: {error}")))?;
        match converse(&helper, command) {
            Ok(result) => {
                self.pool.give_back(helper);
                result.map_err(cannot_run)
            }
            Err(_) if interrupted() => Err(Error::Interrupted),
            Err(_) => Err(cannot_run(match helper.last_words() {
                Ok((ending, words)) => format!("its supervisor {ending} {}", words.trim()),
                Err(error) => format!("its supervisor is lost: {error}"),
            })),
        }
    }
}

fn converse(helper: &Helper, command: &Command) -> Result<Result<Finished, String>, Silence> {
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
