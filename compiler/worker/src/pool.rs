//! Hands jobs to workers, and outlives them.

use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use trimaran_process::{Ending, Launcher, Pool, Signal, Silence, interrupted};

use crate::serve::Job;
use crate::{Finding, Ir, Refusal, Retarget, Symbols};

/// Reading a module takes a fraction of what compiling it does.
const READING_TIME: Duration = Duration::from_secs(120);

pub struct Workers {
    pool: Pool,
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The IR brought LLVM down.
    #[error("LLVM aborted on this IR: it {ending}\n{last_words}")]
    Aborted { ending: Ending, last_words: String },
    #[error("LLVM did not finish within {} s", .0.as_secs_f64())]
    TimedOut(Duration),
    /// Nothing is known about the IR.
    #[error("the LLVM worker is lost: {0}")]
    Lost(String),
    #[error("interrupted")]
    Interrupted,
}

impl Workers {
    /// The launcher's subcommand must call [`serve`](crate::serve).
    pub fn new(launcher: Launcher) -> Workers {
        Workers {
            pool: Pool::killable(launcher),
        }
    }

    pub fn warm_up(&self) {
        self.pool.warm_up();
    }

    pub fn dismiss(&self) {
        self.pool.dismiss();
    }

    pub fn retarget(&self, ir: Ir, how: Retarget, timeout: Duration) -> Result<Vec<u8>, Error> {
        let ((), product) = self.ask(Job::Retarget(how), ir, timeout)?;
        Ok(product)
    }

    pub fn lint(&self, ir: Ir) -> Result<Vec<Finding>, Error> {
        Ok(self.ask(Job::Lint, ir, READING_TIME)?.0)
    }

    pub fn symbols(&self, ir: Ir) -> Result<Symbols, Error> {
        Ok(self.ask(Job::Symbols, ir, READING_TIME)?.0)
    }

    pub fn text(&self, ir: Ir) -> Result<String, Error> {
        Ok(self.ask(Job::Text, ir, READING_TIME)?.0)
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
            Err(Silence::TimedOut) => Err(Error::TimedOut(timeout)),
            Err(_) => match worker.last_words().map_err(lost)? {
                // LLVM does not send these; somebody outside did, or memory ran out.
                (ending @ Ending::Signalled(Signal(9 | 15)), _) => {
                    Err(Error::Lost(format!("it {ending}")))
                }
                (ending, last_words) => Err(Error::Aborted { ending, last_words }),
            },
        }
    }
}
