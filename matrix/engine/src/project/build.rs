//! Builds a project for several targets side by side.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use trimaran_cache::Digest;
use trimaran_config::{Error, Project, ProjectKind, Suite, TargetChoice, Template, Tools, Values};
use trimaran_files::{folders, paths};
use trimaran_model::{Event, Observer};
use trimaran_projects::{BuildSystem, Commands, Goal, Jobs, Mirror, SYSTEMS, Site, TestList, Tree};
use trimaran_targets::{Profile, Target};

use super::{BuiltProject, ProjectBuild, failure, placement};
use crate::targets::all_or_every_error;
use crate::{Engine, TargetTools};

/// One tool may well build the whole project.
const TOOL_TIME: Duration = Duration::from_secs(3600);

/// What to build of a suite's project.
#[derive(Clone, Copy)]
pub struct ProjectOrder<'a> {
    /// The suite, which has a project.
    pub suite: &'a Suite,
    /// What the builds are for.
    pub goal: Goal,
    /// The targets, whose tools have passed their probes, each with a profile.
    pub columns: &'a [(&'a TargetTools, Profile)],
    /// How many things may run at once in all.
    pub jobs: usize,
    /// Who is told of each build.
    pub observer: Observer<'a>,
}

/// What the builds of one order share.
struct Builder<'a> {
    engine: &'a Engine,
    order: ProjectOrder<'a>,
    project: &'a Project,
    /// There is none for the user's own commands.
    system: Option<&'static dyn BuildSystem>,
    dir: PathBuf,
    tree: &'a Tree,
    jobs: Jobs,
}

impl Engine {
    /// The files that a suite's project is built from, once its `prepare` has run.
    pub fn project_tree(&self, order: ProjectOrder) -> Result<Tree, Error> {
        let (suite, root) = (order.suite, self.root());
        let columns = order.columns.iter();
        let columns = columns.map(|(tools, profile)| (tools.target().into(), *profile));
        self.prepare_suite(suite, &Vec::from_iter(columns))?;
        let (_, dir) = self.locate_project(suite)?;
        let scratch = self.context.scratch().ok();
        let own = [
            folders::cache(),
            scratch.map(|it| paths::folder_of(&it).to_owned()),
        ];
        let own: Vec<PathBuf> = own
            .iter()
            .flatten()
            .flat_map(|it| it.canonicalize())
            .collect();
        let is_excluded = |path: &Path| {
            let from_root = paths::relative(root, path);
            own.iter().any(|folder| folder == path)
                || suite.exclude.is_match(&from_root)
                || suite.exclude.covers(&from_root)
        };
        let tree = Tree::read(&Tree::top_for(root, &dir), &dir, &is_excluded);
        tree.map_err(|error| Error::new(error.to_string()))
    }

    /// Builds a copy of `tree` for each column, and remembers the builds for the suite's cells.
    pub fn build_project(
        &self,
        order: ProjectOrder,
        tree: &Tree,
    ) -> Result<Vec<ProjectBuild>, Error> {
        let (system, dir) = self.locate_project(order.suite)?;
        let builder = Builder {
            engine: self,
            project: order.suite.project.as_ref().expect("it was located"),
            jobs: Jobs::new(order.jobs, order.columns.len()),
            order,
            system,
            dir,
            tree,
        };
        let next = AtomicUsize::new(0);
        let work = || {
            let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let places = places.take_while(|&place| place < order.columns.len());
            Vec::from_iter(places.map(|place| (place, builder.announce_and_build(place))))
        };
        let mut finished: Vec<_> = thread::scope(|scope| {
            let count = order.jobs.min(order.columns.len());
            let threads: Vec<_> = (0..count).map(|_| scope.spawn(work)).collect();
            let joined = threads.into_iter().map(|thread| thread.join());
            joined
                .flat_map(|it| it.expect("a build does not panic"))
                .collect()
        });
        finished.sort_by_key(|(place, _)| *place);
        let builds = all_or_every_error(finished.into_iter().map(|(_, build)| build))?;
        let mut known = self.projects.lock().unwrap();
        for ((tools, profile), build) in order.columns.iter().zip(&builds) {
            let key = (order.suite.name.clone(), tools.target().clone(), *profile);
            known.insert(key, build.clone());
        }
        Ok(builds)
    }

    /// The tools of each distinct target, for these suites. A bare architecture means the first of
    /// its targets for which all their build systems have what they need, if there is one.
    pub fn tools_for_projects(
        &self,
        choices: &[TargetChoice],
        suites: &[&Suite],
    ) -> Result<Vec<TargetTools>, Error> {
        let projects = suites.iter().filter(|suite| suite.project.is_some());
        let located: Vec<_> = projects.flat_map(|it| self.locate_project(it)).collect();
        let is_ready = |target: &Target| {
            let supervisors = &self.context.supervisors;
            (located.iter()).all(|(system, dir)| {
                system.is_none_or(|it| it.is_ready_for(target, dir, supervisors))
            })
        };
        self.distinct_tools(choices.iter().map(|choice| {
            let mut candidates = choice.candidates();
            if candidates.len() > 1
                && let Some(first_ready) = candidates.iter().position(is_ready)
            {
                candidates.drain(..first_ready);
            }
            self.toolbox.find_among(candidates)
        }))
    }

    /// A suite's build system, unless it has commands of its own, and its project's folder.
    pub fn locate_project(
        &self,
        suite: &Suite,
    ) -> Result<(Option<&'static dyn BuildSystem>, PathBuf), Error> {
        let project = suite.project.as_ref().expect("the suite has a project");
        let dir = self.root().join(&project.dir).canonicalize();
        let dir =
            dir.map_err(|error| project.error(format!("cannot read {}: {error}", project.dir)))?;
        let ProjectKind::System(name) = &project.kind else {
            return Ok((None, dir));
        };
        let Some(&system) = SYSTEMS
            .iter()
            .find(|it| it.name().eq_ignore_ascii_case(name))
        else {
            let error = project.error(format!("`{name}` is no known build system"));
            return Err(error.suggest(name, SYSTEMS.iter().map(|it| it.name())));
        };
        if system.marker_in(&dir).is_none() {
            let markers = system.markers().join(" or ");
            let error = project.error(format!("{} has no {markers}", dir.display()));
            return Err(
                error.help("name the project's folder with `dir`, or after `--project KIND`")
            );
        }
        Ok((Some(system), dir))
    }
}

impl Builder<'_> {
    fn announce_and_build(&self, place: usize) -> Result<ProjectBuild, Error> {
        let (tools, profile) = self.order.columns[place];
        let name = self.dir.file_name().unwrap_or_default().display();
        let what = &format!("{name} for {} ({profile})", tools.target());
        (self.order.observer)(Event::Building { what });
        let build = self.build(tools, profile);
        self.jobs.finish_one();
        (self.order.observer)(Event::Built { what });
        build
    }

    fn build(&self, tools: &TargetTools, profile: Profile) -> Result<ProjectBuild, Error> {
        let context = &self.engine.context;
        let incremental = self.system.is_some_and(|it| it.keeps_build_folder());
        let name = self.mirror_name(tools, profile, incremental);
        let mirror_in = |parent: &Path| Mirror::new(parent, &name, self.tree, incremental);
        let runner = tools.runner.iter().flatten().next();
        let is_tested = self.order.goal == Goal::Tests;
        let (mirror, scratch) =
            placement::place(context, runner.filter(|_| is_tested), &mirror_in)?;
        let home = mirror.home();
        let flags = match self.order.goal {
            Goal::Tests => Vec::new(),
            Goal::Programs => vec![format!("-ffile-prefix-map={}/=", home.display())],
        };
        let environment = tools.cross_environment(&mirror.tools(), home, Some(home), &flags);
        let (toolchain, cross) = environment.map_err(stop)?;

        let root = mirror.copy_of(self.engine.root());
        let values = Values::new(&root, "".as_ref()).on(tools.target(), profile);
        let compilers = Compilers { toolchain, tools };
        let expanded = values.with_tools(Some(&compilers), |values| {
            (expand(&self.project.args, values), self.commands(values))
        });
        let (args, commands) = expanded.map_err(|why| self.project.error(why))?;
        if let (Some(_), Ok(meson)) = (&commands, which::which("meson")) {
            cross.wrap_meson(&meson).map_err(stop)?;
        }
        let layers = self.order.suite.layers_for(trimaran_model::BUILD_CASE);
        let layers = layers
            .iter()
            .filter(|it| it.applies(tools.target(), profile));
        let timeout = layers.rev().find_map(|layer| layer.settings.build_timeout);
        let site = Site {
            source: &mirror.copy_of(&self.dir),
            build: &mirror.build(),
            home,
            target: tools.target(),
            profile,
            goal: self.order.goal,
            args: &args,
            cross: &cross,
            runner,
            jobs: &self.jobs,
            timeout: timeout.unwrap_or(TOOL_TIME),
            supervisors: &context.supervisors,
        };
        let own = commands.as_ref().map(|it| it as &dyn BuildSystem);
        match own
            .or(self.system)
            .expect("one of them builds it")
            .build(&site)
        {
            Ok(products) => Ok(Ok(Arc::new(BuiltProject {
                tests: TestList::new(products.tests),
                programs: products.programs,
                mirror,
                cross,
                _scratch: scratch,
            }))),
            Err(error) => {
                // The tool's words may name a log in the build folder.
                mirror.keep();
                failure::of_build(error, &mirror, runner).map(Err)
            }
        }
    }

    /// The checkout's own path is no part of the name, so another clone finds the compilers' cache
    /// as warm as this one left it. Only a build folder that is kept goes by the checkout's name,
    /// so that two projects do not take turns to replace it. It also goes by the driver and the
    /// sysroot, since the build system cannot see them change behind the wrappers.
    fn mirror_name(&self, tools: &TargetTools, profile: Profile, is_kept: bool) -> String {
        let (top, target) = (self.tree.top(), tools.target());
        let (driver, sysroot) = (&tools.toolchain.driver, &tools.toolchain.sysroot);
        let checkout = top.file_name().map(|name| name.to_string_lossy());
        let what = (
            is_kept.then_some((checkout, &driver.words, &driver.version, sysroot)),
            paths::relative(top, &self.dir)
                .to_string_lossy()
                .into_owned(),
            &self.order.suite.name,
            self.system.map(|system| system.name()),
            self.order.goal == Goal::Programs,
            target,
        );
        let digest = Digest::of_value(what).to_string();
        format!("{}-{}-{profile}", &digest[..12], target.architecture.name)
    }

    fn commands(&self, values: Values) -> Option<Commands> {
        let ProjectKind::Commands { build, test } = &self.project.kind else {
            return None;
        };
        let written: Vec<&str> = test.iter().map(|word| word.text.as_str()).collect();
        Some(Commands {
            build: build.iter().map(|words| expand(words, values)).collect(),
            test_name: written.join(" "),
            test: expand(test, values),
            programs: self
                .project
                .programs
                .iter()
                .map(|it| it.value.clone())
                .collect(),
        })
    }
}

/// The placeholders' paths, with the compilers that belong to one mirror.
struct Compilers<'a> {
    toolchain: trimaran_cross::Toolchain,
    tools: &'a TargetTools,
}

impl Tools for Compilers<'_> {
    fn path(&self, placeholder: &str) -> Result<PathBuf, String> {
        match placeholder {
            "cc" => Ok(self.toolchain.cc.clone()),
            "cxx" => Ok(self.toolchain.cxx.clone()),
            "ar" => Ok(self.toolchain.ar.clone()),
            other => self.tools.path(other),
        }
    }
}

fn expand(words: &[Template], values: Values) -> Vec<String> {
    words.iter().map(|word| word.expand(values)).collect()
}

fn stop(error: impl ToString) -> Error {
    Error::new(error.to_string())
}
