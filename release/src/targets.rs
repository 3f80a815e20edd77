//! Chooses a release's targets, and proves their tools.

use trimaran_config::{Smoke, TargetChoice};
use trimaran_engine::{Engine, Resolver, TargetTools};
use trimaran_model::Observer;
use trimaran_targets::{Platform, Profile};

use crate::{Error, Package};

const MUSL_HELP: &str = "in a release, a bare architecture always means musl. For glibc, name a \
                         target such as `x86_64-linux-gnu`";
const RUNNER_HELP: &str = "to ship binaries that were never run, pass --no-smoke";

impl Package {
    /// The tools of the targets that were `typed`, or else of the config's, once they have passed
    /// their probes. A target that the program is not to run on has no runner, and needs none.
    pub fn tools(
        &self,
        engine: &Engine,
        typed: &[String],
        observer: Observer,
    ) -> Result<Vec<TargetTools>, Error> {
        let table = engine.config.release.as_ref();
        let mut choices = match table.and_then(|table| table.targets.clone()) {
            Some(configured) if typed.is_empty() => configured,
            _ => engine.wanted_targets(typed)?,
        };
        choices.iter_mut().for_each(default_to_musl);
        let mut tools = engine.tools(&choices)?;
        let mut resolver = Resolver::new(engine.root(), None);
        for tools in &mut tools {
            if matches!(self.smoke, Smoke::Off)
                || !resolver
                    .for_cell(&self.case, tools.target(), Profile::Release)?
                    .runs()
            {
                tools.runner = Ok(None);
            }
        }
        let Err(cause) = engine.prove(&tools, observer) else {
            return Ok(tools);
        };
        let mut help = Vec::new();
        let lacks_musl = |t: &TargetTools| t.target().system().ships_static && t.covered().is_err();
        if tools.iter().any(lacks_musl) {
            help.push(MUSL_HELP.to_owned());
        }
        if tools.iter().any(|tools| tools.runner.is_err()) {
            help.push(RUNNER_HELP.to_owned());
        }
        Err(Error::WithHelp { cause, help })
    }
}

/// Elsewhere a bare architecture takes whichever C library the driver has. What ships must not
/// depend on that.
fn default_to_musl(choice: &mut TargetChoice) {
    if choice.candidates()[0].platform.is_linux() {
        choice.name.platform.get_or_insert(Platform::Musl);
    }
}
