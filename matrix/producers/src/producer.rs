//! The first step of a build: from a case's source to code.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use trimaran_config::{Template, Tools, Values};
use trimaran_context::BuildContext;
use trimaran_targets::{Profile, Target};
use trimaran_worker::Workers;

use crate::{Failure, FailureKind, Step, Unit};

/// Whatever gives a case its code.
pub trait Producer: Send + Sync {
    /// The code for one cell.
    fn produce(&self, request: Request) -> Result<Arc<Unit>, Failure>;

    /// Whether each target needs code of its own.
    fn varies_with_target(&self) -> bool {
        false
    }

    /// Whether each profile does.
    fn varies_with_profile(&self) -> bool {
        false
    }

    /// The tests in the source, if its language has such a thing.
    fn tests(&self, _: Request) -> Result<Option<Tests>, Failure> {
        Ok(None)
    }

    /// If this [produces tests](Tests::producer), and the one of this name passes only by a panic:
    /// a text that the panic's message must hold, which may be empty.
    fn expected_panic(&self, _test: &str) -> Option<&str> {
        None
    }
}

/// What a producer is asked for, and what it can work with.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// Runs tools, and has the cache and the scratch folders.
    pub context: &'a BuildContext,
    /// Run what is built into Trimaran.
    pub workers: &'a Workers,
    /// A path from the root.
    pub source: &'a Path,
    /// The cell's target.
    pub target: &'a Target,
    /// The cell's profile.
    pub profile: Profile,
    /// The target's tools, if they were looked for.
    pub tools: Option<&'a dyn Tools>,
    /// The case's `frontend-args`.
    pub args: &'a [Template],
    /// Somebody will read the code, so it must not be split into pieces only for speed.
    pub one_module: bool,
    /// What to give, for a producer that has a choice.
    pub form: Form,
    /// How long it may take.
    pub timeout: Duration,
}

/// The code that a producer with several back ends is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Form {
    /// LLVM IR.
    Ir,
    /// C, which is linked with the [runtime](Unit::runtime).
    C,
    /// C that holds the runtime too.
    StandaloneC,
}

impl Request<'_> {
    /// Has `expand` fill in placeholders, among which are these `paths`.
    pub(crate) fn with_values<T>(
        &self,
        paths: &[(&str, &Path)],
        expand: impl FnOnce(Values) -> T,
    ) -> Result<T, Failure> {
        let mut values = Values::new(&self.context.root, self.source).on(self.target, self.profile);
        values.paths = paths;
        let lacking = |why| Failure::new(Step::FrontEnd, FailureKind::Toolchain, why);
        values.with_tools(self.tools, expand).map_err(lacking)
    }
}

/// The tests in one source.
pub struct Tests {
    /// Their names.
    pub names: Vec<String>,
    /// Gives the program that runs the test which its argument names.
    pub producer: Arc<dyn Producer>,
}

/// The producer of `.ll`, `.bc` and `.c` files, which are code already.
pub struct Direct;

impl Producer for Direct {
    fn produce(&self, request: Request) -> Result<Arc<Unit>, Failure> {
        Unit::read(&request.context.root, request.source).map(Arc::new)
    }
}
