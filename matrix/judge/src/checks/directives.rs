//! `check` and `check-asm`.

use std::sync::Arc;

use crate::{Check, Fault, Observation};

/// Holds a text against the FileCheck directives of a source. LLVM does that, so it is handed in.
pub type Matcher = Arc<dyn Fn(&[u8]) -> Result<(), Box<Fault>> + Send + Sync>;

/// The program's stdout matches the directives.
pub struct StdoutMatches(pub Matcher);

/// The program's assembly matches the directives.
#[derive(Clone)]
pub struct AssemblyMatches {
    /// The assembly, or why there is none.
    pub assembly: Result<Arc<[u8]>, Box<Fault>>,
    /// The directives.
    pub matcher: Matcher,
}

impl Check for StdoutMatches {
    fn check(&self, observation: &Observation) -> Result<(), Box<Fault>> {
        self.0(&observation.run()?.output())
    }
}

impl Check for AssemblyMatches {
    fn check(&self, _: &Observation) -> Result<(), Box<Fault>> {
        (self.matcher)(self.assembly.as_ref().map_err(Clone::clone)?)
    }
}
