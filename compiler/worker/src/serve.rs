//! The inside of a worker.

use std::io;

use serde::{Deserialize, Serialize};
use trimaran_process::Channel;

use crate::{Finding, Ir, Refusal, Retarget, Symbols};

/// What a worker can do with IR.
pub trait Backend {
    fn retarget(&mut self, ir: Ir, how: &Retarget) -> Result<Vec<u8>, Refusal>;
    fn lint(&mut self, ir: Ir) -> Result<Vec<Finding>, Refusal>;
    fn symbols(&mut self, ir: Ir) -> Result<Symbols, Refusal>;
    /// The module as text, for no target.
    fn text(&mut self, ir: Ir) -> Result<String, Refusal>;
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Job {
    Retarget(Retarget),
    Lint,
    Symbols,
    Text,
}

/// Serves jobs from the parent until it hangs up.
pub fn serve(mut backend: impl Backend) -> io::Result<()> {
    let channel = Channel::to_parent()?;
    while let Ok(((job, name), bytes)) = channel.receive::<(Job, String)>() {
        let ir = Ir {
            name: &name,
            bytes: &bytes,
        };
        match job {
            Job::Retarget(how) => match backend.retarget(ir, &how) {
                Ok(product) => channel.send(&Ok::<(), Refusal>(()), &product),
                Err(refusal) => channel.send(&Err::<(), Refusal>(refusal), &[]),
            },
            Job::Text => channel.send(&backend.text(ir), &[]),
            Job::Lint => channel.send(&backend.lint(ir), &[]),
            Job::Symbols => channel.send(&backend.symbols(ir), &[]),
        }?;
    }
    Ok(())
}
