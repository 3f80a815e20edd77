//! Chooses a release's targets, and proves their tools.

use trimaran_config::{ReleaseTarget, TargetChoice};
use trimaran_engine::{Engine, Resolver, TargetTools};
use trimaran_model::Observer;
use trimaran_targets::{Platform, Profile, Target};

use crate::{Error, Package};

const MUSL_HELP: &str = "in a release, a bare architecture always means musl. For glibc, name a \
                         target such as `x86_64-linux-gnu`";
const RUNNER_HELP: &str = "to ship binaries that were never run, pass --no-smoke";

/// The targets of a release, with tools that have passed their probes.
pub struct Targets {
    pub(crate) tools: Vec<TargetTools>,
    pub(crate) groups: Vec<Group>,
}

/// The targets that share an archive: one, or those of a universal binary.
pub struct Group {
    pub name: String,
    pub targets: Vec<Target>,
    /// The index of the first one's tools.
    pub first_tools: usize,
}

impl Targets {
    fn add(&mut self, engine: &Engine, wanted: &ReleaseTarget) -> Result<(), Error> {
        let found = engine.tools(&choices_of(wanted))?;
        let targets: Vec<Target> = found.iter().map(|it| it.target().clone()).collect();
        let name = match wanted {
            ReleaseTarget::One(_) => targets[0].to_string(),
            ReleaseTarget::UniversalMacos => ReleaseTarget::UNIVERSAL_MACOS.to_owned(),
        };
        for tools in found {
            if self.position(tools.target()).is_none() {
                self.tools.push(tools);
            }
        }
        if self.groups.iter().all(|group| group.name != name) {
            self.groups.push(Group {
                first_tools: self.position(&targets[0]).expect("they were just added"),
                name,
                targets,
            });
        }
        Ok(())
    }

    fn position(&self, target: &Target) -> Option<usize> {
        self.tools.iter().position(|it| it.target() == target)
    }
}

impl Package {
    /// The targets that were `typed`, or else the config's. A target that no program is to run on
    /// has no runner, and needs none.
    pub fn targets(
        &self,
        engine: &Engine,
        typed: &[String],
        observer: Observer,
    ) -> Result<Targets, Error> {
        let mut targets = Targets {
            tools: Vec::new(),
            groups: Vec::new(),
        };
        let wanted = wanted(engine, typed)?;
        let choices: Vec<TargetChoice> = wanted.iter().flat_map(choices_of).collect();
        // One error tells of every driver that is missing.
        engine.tools(&choices)?;
        for target in &wanted {
            targets.add(engine, target)?;
        }
        self.check_formats(&targets.groups)?;
        let mut resolver = Resolver::new(engine.root(), None);
        for tools in &mut targets.tools {
            let mut runs = false;
            for component in self.components.iter().filter(|it| !it.tests.is_empty()) {
                let setup = resolver.for_cell(&component.case, tools.target(), Profile::Release)?;
                runs |= setup.runs();
            }
            if !runs {
                tools.runner = Ok(None);
            }
        }
        let tools = &targets.tools;
        let Err(cause) = engine.prove(tools, observer) else {
            return Ok(targets);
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

fn wanted(engine: &Engine, typed: &[String]) -> Result<Vec<ReleaseTarget>, Error> {
    if !typed.is_empty() {
        let choose = |name: &String| Ok(ReleaseTarget::choose(name, &engine.toolbox.table)?);
        return typed.iter().map(choose).collect();
    }
    let table = engine.config.release.as_ref();
    if let Some(configured) = table.and_then(|table| table.targets.clone()) {
        return Ok(configured);
    }
    let usual = engine.wanted_targets(&[])?.into_iter();
    Ok(usual.map(ReleaseTarget::One).collect())
}

fn choices_of(wanted: &ReleaseTarget) -> Vec<TargetChoice> {
    let ReleaseTarget::One(choice) = wanted else {
        let macos = Target::all().filter(|target| target.platform == Platform::Macos);
        return macos.map(|target| (&target).into()).collect();
    };
    // Elsewhere a bare architecture takes whichever C library the driver has. What ships must not
    // depend on that.
    let mut choice = choice.clone();
    if choice.candidates()[0].platform.is_linux() {
        choice.name.platform.get_or_insert(Platform::Musl);
    }
    vec![choice]
}
