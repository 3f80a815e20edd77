//! The one engine that resolves, builds and launches for every command.
//!
//! This crate never knows Tri, or what is done with a verdict.

#![warn(missing_docs)]

mod build;
mod cell;
mod directives;
mod expectations;
mod files;
mod launch;
mod lint;
mod objects;
mod pieces;
mod prepare;
mod produce;
mod project;
mod reachable;
mod reference;
mod resolver;
mod setup;
mod ssh;
mod stage;
mod targets;
mod tools;

use std::path::Path;
use std::sync::Arc;

use trimaran_cache::{Key, Memo};
use trimaran_config::{Config, Error};
use trimaran_context::BuildContext;
use trimaran_producers::Failure;
use trimaran_worker::Workers;

use self::objects::SharedObject;
use self::reachable::Reachability;

pub use self::build::{Built, Ingredients, Job, Purpose};
pub use self::cell::{BuiltCell, ObservedCell, PlannedCell};
pub use self::expectations::Oracles;
pub use self::files::Copied;
pub use self::lint::Module;
use self::produce::Programs;
use self::project::ProjectBuilds;
pub use self::project::{BuiltProject, ProjectBuild, ProjectOrder, ProjectTest};
pub use self::resolver::Resolver;
pub use self::setup::Setup;
pub use self::tools::{TargetTools, Toolbox};

/// A project, and all that builds and runs its programs.
pub struct Engine {
    /// The project's config.
    pub config: Config,
    /// Runs tools, and has the cache and the scratch folders.
    pub context: Arc<BuildContext>,
    /// Run LLVM and the built-in compiler.
    pub workers: Arc<Workers>,
    /// Finds each target's driver and runner.
    pub toolbox: Toolbox,
    shared: Memo<Key, Result<Arc<SharedObject>, Failure>>,
    /// The commands of `prepare` that have run, each with the number of its twins before it.
    prepared: Memo<(Vec<String>, usize), Result<(), Error>>,
    programs: Programs,
    projects: ProjectBuilds,
    reachability: Reachability,
}

impl Engine {
    /// Starts nothing.
    pub fn new(
        config: Config,
        context: Arc<BuildContext>,
        workers: Workers,
        toolbox: Toolbox,
    ) -> Engine {
        Engine {
            config,
            context,
            workers: Arc::new(workers),
            toolbox,
            shared: Memo::default(),
            prepared: Memo::default(),
            programs: Programs::default(),
            projects: ProjectBuilds::default(),
            reachability: Reachability::default(),
        }
    }

    /// The folder that the project's paths start at.
    pub fn root(&self) -> &Path {
        &self.config.root
    }
}
