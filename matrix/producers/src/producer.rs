//! The first step of a build: from a case's source to code.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use trimaran_targets::{Profile, Target};
use trimaran_toolchain::BuildContext;
use trimaran_worker::Workers;

use crate::{Failure, Unit};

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
    /// How long it may take.
    pub timeout: Duration,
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
