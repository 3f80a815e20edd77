//! The one engine that resolves, builds and launches for every command.

mod cell;
mod expectations;
mod launch;
mod prepare;
mod produce;
mod reference;
mod stage;

use std::path::Path;

use trimaran_config::Config;
use trimaran_engine::{Builder, Toolbox};

pub use self::cell::{BuiltCell, ObservedCell, PlannedCell};
pub use self::expectations::Oracles;
use self::stage::Stages;

/// A project, and all that builds and runs its programs.
pub struct Engine {
    /// The project's config.
    pub config: Config,
    /// Compiles and links.
    pub builder: Builder,
    /// Finds each target's driver and runner.
    pub toolbox: Toolbox,
    stages: Stages,
}

impl Engine {
    /// Starts nothing.
    pub fn new(config: Config, builder: Builder, toolbox: Toolbox) -> Engine {
        Engine {
            config,
            builder,
            toolbox,
            stages: Stages::default(),
        }
    }

    /// The folder that the project's paths start at.
    pub fn root(&self) -> &Path {
        &self.config.root
    }
}
