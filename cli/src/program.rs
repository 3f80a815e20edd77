//! One program on the build path, for `build` and `run`.

use std::path::PathBuf;
use std::sync::Arc;

use trimaran_config::TargetChoice;
use trimaran_engine::{Built, Job, Resolver, Setup, TargetTools};
use trimaran_producers::{Case, Unit};
use trimaran_targets::{Profile, Target};

use crate::output;
use crate::problem::Problem;
use crate::session::{BuildArgs, Session};

#[derive(clap::Args)]
pub struct ProgramArgs {
    /// A .tri, .ll, .bc or .c file, a folder with a main, or a case of a suite
    pub source: PathBuf,
    /// [default: this machine's architecture]
    #[arg(long, value_name = "T")]
    target: Option<String>,
    /// Optimise and strip
    #[arg(long)]
    release: bool,
    #[command(flatten)]
    pub build: BuildArgs,
}

/// A program that its front end has translated.
pub struct Program {
    pub case: Case,
    pub setup: Setup,
    pub unit: Arc<Unit>,
    profile: Profile,
}

/// Whether an executable keeps its symbols and debug information, which slow its link down.
pub enum Symbols {
    ByProfile,
    Unused,
}

impl ProgramArgs {
    pub fn target(&self, session: &Session) -> Result<TargetChoice, Problem> {
        let host = std::env::consts::ARCH;
        Ok(session
            .toolbox
            .table
            .choose(self.target.as_deref().unwrap_or(host))?)
    }

    pub fn translate(&self, session: &Session, target: &Target) -> Result<Program, Problem> {
        let profile = if self.release {
            Profile::Release
        } else {
            Profile::Debug
        };
        let case = session.finder().program(&session.locate(&self.source)?)?;
        let setup = Resolver::new(&session.config.root, None).for_build(&case, target, profile)?;
        // The helpers start while the front end works.
        session.builder.workers.warm_up();
        session.builder.context.supervisors.warm_up();
        let unit = session.produce(&case, &setup, target, profile);
        Ok(Program {
            unit: unit.map_err(Problem::of_build)?,
            case,
            setup,
            profile,
        })
    }
}

impl Program {
    pub fn job<'a>(&'a self, tools: &'a TargetTools) -> Job<'a> {
        Job {
            unit: &self.unit,
            ingredients: &self.setup.ingredients,
            toolchain: &tools.toolchain,
            profile: self.profile,
            timeout: self.setup.back_end_timeout(),
        }
    }

    pub fn executable(
        &self,
        session: &Session,
        tools: &TargetTools,
        symbols: Symbols,
    ) -> Result<Built, Problem> {
        session.preparing(tools.target(), || tools.toolchain.probe())?;
        let strip = matches!(symbols, Symbols::Unused) || self.profile == Profile::Release;
        let built = session.builder.build_alone(self.job(tools), strip);
        let built = built.map_err(Problem::of_build)?;
        if session.shows_warnings {
            built.warnings.iter().for_each(output::remark);
        }
        Ok(built)
    }

    pub fn name(&self, session: &Session) -> String {
        self.case.program_name(&session.config.root)
    }
}
