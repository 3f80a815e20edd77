//! The inside of a worker.

use std::io;

use serde::{Deserialize, Serialize};
use trimaran_process::Channel;

use crate::{Checked, Compiled, FileCheck, Finding, Ir, Part, Refusal, Retarget, Symbols};

/// What a worker can ask of LLVM.
pub trait Backend {
    /// The product for one target, of the whole module or of a part.
    fn retarget(
        &mut self,
        ir: Ir,
        how: &Retarget,
        part: Option<&Part>,
    ) -> Result<Compiled, Refusal>;
    /// What in the module is not portable.
    fn lint(&mut self, ir: Ir) -> Result<Vec<Finding>, Refusal>;
    /// What the module offers and needs.
    fn symbols(&mut self, ir: Ir) -> Result<Symbols, Refusal>;
    /// The module as text, for no target.
    fn text(&mut self, ir: Ir) -> Result<String, Refusal>;
    /// Whether `input` satisfies the directives.
    fn file_check(&mut self, check: &FileCheck, input: &[u8]) -> Result<Checked, Refusal>;
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Job {
    Retarget(Retarget, Option<Part>),
    Lint,
    Symbols,
    Text,
    /// The body is the input.
    FileCheck(FileCheck),
    /// The body is a request for the binary's handler.
    Call,
}

/// Serves jobs from the parent until it hangs up. `handler` answers the request of each
/// [`call`](crate::Workers::call), and may panic or hang.
pub fn serve_with(
    mut backend: impl Backend,
    mut handler: impl FnMut(&[u8]) -> Vec<u8>,
) -> io::Result<()> {
    let channel = Channel::to_parent()?;
    while let Ok(((job, name), bytes)) = channel.receive::<(Job, String)>() {
        let ir = Ir {
            name: &name,
            bytes: &bytes,
        };
        match job {
            Job::Retarget(how, part) => match backend.retarget(ir, &how, part.as_ref()) {
                Ok(product) => channel.send(&Ok::<_, Refusal>(&product), &product.bytes),
                Err(refusal) => channel.send(&Err::<(), Refusal>(refusal), &[]),
            },
            Job::Call => channel.send(&Ok::<(), Refusal>(()), &handler(&bytes)),
            Job::FileCheck(check) => channel.send(&backend.file_check(&check, &bytes), &[]),
            Job::Text => channel.send(&backend.text(ir), &[]),
            Job::Lint => channel.send(&backend.lint(ir), &[]),
            Job::Symbols => channel.send(&backend.symbols(ir), &[]),
        }?;
    }
    Ok(())
}
