//! One program on the build path, for `build` and `run`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use trimaran_config::TargetChoice;
use trimaran_engine::{Built, PlannedCell, Purpose, Resolver, TargetTools};
use trimaran_producers::Case;
use trimaran_targets::Profile;

use crate::problem::Problem;
use crate::session::{BuildArgs, Session};

#[derive(clap::Args)]
pub struct ProgramArgs {
    /// A Tri, IR, C or C++ file, a folder with a main or a tri.toml, or a case of a suite
    pub source: PathBuf,
    /// The program of this name, in a package or a workspace that has several
    #[arg(long, value_name = "NAME")]
    pub bin: Option<String>,
    /// [default: this machine's architecture]
    #[arg(long, value_name = "T")]
    pub target: Option<String>,
    /// Optimise and strip
    #[arg(long)]
    pub release: bool,
    #[command(flatten)]
    pub build: BuildArgs,
}

impl ProgramArgs {
    pub fn target(&self, session: &Session) -> Result<TargetChoice, Problem> {
        let name = self.target.as_deref().unwrap_or(std::env::consts::ARCH);
        Ok(session.engine.toolbox.table.choose(name)?)
    }

    pub fn profile(&self) -> Profile {
        if self.release {
            Profile::Release
        } else {
            Profile::Debug
        }
    }

    pub fn case(&self, session: &Session) -> Result<Arc<Case>, Problem> {
        // The helpers start while the case is looked for.
        session.engine.workers.warm_up();
        session.engine.context.supervisors.warm_up();
        let source = session.locate(&entry_file(&self.source, self.bin.as_deref())?)?;
        let columns = [(self.target(session)?, self.profile())];
        Ok(Arc::new(session.finder(&columns).program(&source)?))
    }

    pub fn plan<'t>(
        &self,
        session: &Session,
        tools: &'t TargetTools,
        purpose: Purpose,
    ) -> Result<PlannedCell<'t>, Problem> {
        let mut resolver = Resolver::new(session.engine.root(), None);
        Ok(resolver.plan(&self.case(session)?, tools, self.profile(), purpose)?)
    }
}

/// The entry file of the program that `--bin` names, or else `source` itself.
pub fn entry_file(source: &Path, bin: Option<&str>) -> Result<PathBuf, Problem> {
    if bin.is_none() {
        return Ok(source.to_owned());
    }
    trimaran_tri::entry_at(source, bin).map_err(|error| {
        let message = error.to_string();
        Problem::new(message.strip_prefix("error: ").unwrap_or(&message))
    })
}

/// The cell's program. An error in its source is told before any target is prepared.
pub fn executable(session: &Session, cell: &PlannedCell) -> Result<Built, Problem> {
    let unit = session
        .engine
        .produce(cell, false)
        .map_err(Problem::of_build)?;
    session.preparing(cell.target(), || cell.tools.toolchain.probe())?;
    let built = session.engine.build_from(cell, Ok(unit));
    built.program.map_err(Problem::of_build)
}
