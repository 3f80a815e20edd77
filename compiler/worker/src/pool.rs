//! Hands jobs to workers, and outlives them.

use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use trimaran_process::{Ending, Launcher, NoReply, Pool, Signal, interrupted};

use crate::serve::Job;
use crate::{Checked, Compiled, FileCheck, Finding, Ir, Part, Refusal, Retarget, Symbols};

/// Reading a module takes a fraction of what compiling it does.
const READING_TIME: Duration = Duration::from_secs(120);

/// A pool of workers, each of which does one job at a time.
pub struct Workers {
    pool: Pool,
}

/// Why a job has no result.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// LLVM found fault with the IR or the target.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The job brought the worker down.
    #[error("the compiler's worker {ending}\n{stderr}")]
    Aborted {
        /// How the worker ended.
        ending: Ending,
        /// The end of what it wrote to stderr.
        stderr: String,
    },
    /// The worker was killed after this long.
    #[error("the compiler's worker did not finish within {} s", .0.as_secs_f64())]
    TimedOut(Duration),
    /// Nothing is known about the job.
    #[error("the compiler's worker is lost: {0}")]
    Lost(String),
    /// This process was asked to stop.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// The end of what a worker that crashed wrote to stderr. Other errors have none.
    pub fn stderr(&self) -> &str {
        match self {
            Error::Aborted { stderr, .. } => stderr,
            _ => "",
        }
    }
}

impl Workers {
    /// The launcher's subcommand must call [`serve_with`](crate::serve_with).
    pub fn new(launcher: Launcher) -> Workers {
        Workers {
            pool: Pool::killable(launcher),
        }
    }

    /// Starts a worker now, so that the first job does not wait for one.
    pub fn warm_up(&self) {
        self.pool.warm_up();
    }

    /// Has the idle workers end now, so that dropping the pool does not wait for them.
    pub fn dismiss(&self) {
        self.pool.dismiss();
    }

    /// The product for one target, with LLVM's warnings: of the whole module, or of `part`.
    pub fn compile(
        &self,
        ir: Ir,
        how: Retarget,
        part: Option<Part>,
        timeout: Duration,
    ) -> Result<Compiled, Error> {
        let (compiled, bytes) = self.ask(Job::Retarget(how, part), ir, timeout)?;
        Ok(Compiled { bytes, ..compiled })
    }

    /// What in the module is not portable.
    pub fn lint(&self, ir: Ir) -> Result<Vec<Finding>, Error> {
        Ok(self.ask(Job::Lint, ir, READING_TIME)?.0)
    }

    /// What the module offers and needs.
    pub fn symbols(&self, ir: Ir) -> Result<Symbols, Error> {
        Ok(self.ask(Job::Symbols, ir, READING_TIME)?.0)
    }

    /// The module as text, for no target.
    pub fn text(&self, ir: Ir) -> Result<String, Error> {
        Ok(self.ask(Job::Text, ir, READING_TIME)?.0)
    }

    /// Whether `input` satisfies the directives, as LLVM's FileCheck judges it.
    pub fn file_check(
        &self,
        check: &FileCheck,
        input: &[u8],
        timeout: Duration,
    ) -> Result<Checked, Error> {
        let body = Ir {
            name: "",
            bytes: input,
        };
        Ok(self.ask(Job::FileCheck(check.clone()), body, timeout)?.0)
    }

    /// Has the handler that the binary gave to [`serve_with`](crate::serve_with) answer `request`.
    pub fn call(&self, request: &[u8], timeout: Duration) -> Result<Vec<u8>, Error> {
        let body = Ir {
            name: "",
            bytes: request,
        };
        let ((), answer) = self.ask(Job::Call, body, timeout)?;
        Ok(answer)
    }

    fn ask<T: DeserializeOwned>(
        &self,
        job: Job,
        ir: Ir,
        timeout: Duration,
    ) -> Result<(T, Vec<u8>), Error> {
        let lost = |error: std::io::Error| Error::Lost(error.to_string());
        let worker = self.pool.take().map_err(lost)?;
        let answer = worker
            .send(&(job, ir.name), ir.bytes)
            .and_then(|()| worker.receive::<Result<T, Refusal>>(Some(Instant::now() + timeout)));
        match answer {
            Ok((answer, body)) => {
                self.pool.give_back(worker);
                Ok((answer?, body))
            }
            Err(_) if interrupted() => Err(Error::Interrupted),
            Err(NoReply::TimedOut) => Err(Error::TimedOut(timeout)),
            Err(_) => match worker.wait_with_stderr().map_err(lost)? {
                // A worker does not send these; somebody outside did, or memory ran out.
                (ending @ Ending::Signalled(Signal(9 | 15)), _) => {
                    Err(Error::Lost(format!("it {ending}")))
                }
                (ending, stderr) => Err(Error::Aborted { ending, stderr }),
            },
        }
    }
}
