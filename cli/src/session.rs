//! What every command that builds sets up: the config, the cache, the helpers and the tools.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use trimaran_cache::Cache;
use trimaran_config::{Config, Project, Suite, TargetChoice, parse_size};
use trimaran_context::BuildContext;
use trimaran_engine::{Engine, TargetTools, Toolbox};
use trimaran_files::{folders, paths};
use trimaran_model::{Event, TargetInfo};
use trimaran_producers::{Finder, Language};
use trimaran_reports::Console;
use trimaran_targets::{Profile, Target};

use crate::problem::Problem;
use crate::{helpers, remote, tri};

const DEFAULT_CACHE_BUDGET: u64 = 2 << 30;

#[derive(clap::Args, Default)]
pub struct BuildArgs {
    /// The C driver, such as "zig cc" or "ccache clang" [env: TRIMARAN_CC]
    #[arg(long, value_name = "CMD")]
    pub cc: Option<String>,
    /// Neither read nor write Trimaran's cache
    #[arg(long)]
    pub no_cache: bool,
    /// Show every command line
    #[arg(long, short)]
    pub verbose: bool,
}

pub struct Session {
    /// The current folder.
    pub here: PathBuf,
    /// The running binary.
    pub program: PathBuf,
    pub engine: Engine,
    pub console: Arc<Console>,
    /// The driver's command as the flag or the environment gave it.
    pub forced_cc: Option<String>,
    /// What the search for cases has passed over.
    pub left_out: Mutex<Vec<String>>,
    languages: Vec<Language>,
    cache_budget: u64,
    is_verbose: bool,
}

impl Session {
    pub fn open(args: &BuildArgs) -> Result<Session, Problem> {
        Session::with_console(args, Console::new(args.verbose).into())
    }

    pub fn with_console(args: &BuildArgs, console: Arc<Console>) -> Result<Session, Problem> {
        trimaran_process::catch_interrupts()?;
        let (here, program) = (current_folder()?, env::current_exe()?);
        let config = Config::find(&here)?;
        let from_environment = env::var("TRIMARAN_CC")
            .ok()
            .filter(|cc| !cc.trim().is_empty());
        let forced_cc = args.cc.clone().or(from_environment);
        let mut table = config.table.clone();
        table.forced_cc = forced_cc
            .as_ref()
            .map(|cc| driver_words(cc, &here))
            .transpose()?;

        let mut supervisors = helpers::supervisors();
        if args.verbose {
            let console = console.clone();
            supervisors = supervisors.observed_by(move |line| console.event(Event::Command(line)));
        }
        let cache = folders::cache().filter(|_| !args.no_cache);
        let cache = cache.map_or(Cache::disabled(), |folder| Cache::at(&folder));
        let cache = remote::behind(cache)?;
        let context =
            BuildContext::new(config.root.clone(), supervisors, helpers::linkers(), cache);
        let no_scratch = |error| Problem::new(format!("cannot make a folder in TMPDIR: {error}"));
        let context = Arc::new(context.map_err(no_scratch)?);
        let observer = console.clone();
        context.observe_preparation(move |target, is_done| {
            if is_done {
                observer.event(Event::Prepared { target });
            } else {
                observer.event(Event::Preparing { target });
            }
        });
        let toolbox = Toolbox::new(context.clone(), table, helpers::wasi_engine(&program));
        Ok(Session {
            engine: Engine::new(config, context, helpers::workers(), toolbox),
            left_out: Mutex::default(),
            languages: vec![tri::language()],
            cache_budget: cache_budget()?,
            is_verbose: args.verbose,
            here,
            program,
            console,
            forced_cc,
        })
    }

    /// Suites are prepared for these targets and profiles before their cases are looked for.
    pub fn finder<'a>(&'a self, columns: &'a [(TargetChoice, Profile)]) -> Finder<'a> {
        let engine = &self.engine;
        let mut finder = Finder::new(&engine.config, &self.languages, &engine.workers);
        finder.prepare = Box::new(move |suite| engine.prepare_suite(suite, columns));
        finder
    }

    /// Leaves the config only its projects of the build system that `--project` names. If it has
    /// none, the project in the folder that was `typed`, or else in this one, becomes its suite.
    /// Says whether any suite was left out.
    pub fn choose_project(&mut self, system: &str, typed: Option<&Path>) -> Result<bool, Problem> {
        let dir = self.locate(typed.unwrap_or(Path::new(".")))?;
        let suites = &mut self.engine.config.suites;
        let before = suites.len();
        suites.retain(|suite| suite.project.as_ref().is_some_and(|it| it.uses(system)));
        let has_left_out = suites.len() < before;
        if suites.is_empty() {
            suites.push(Suite::of_project(Project::of_system(
                system,
                &dir.to_string_lossy(),
            )));
        }
        Ok(has_left_out)
    }

    /// A path that the user typed, as seen from the root.
    pub fn locate(&self, typed: &Path) -> Result<PathBuf, Problem> {
        let path = paths::from_root(&self.engine.config.root, &self.here, typed);
        path.map_err(|error| Problem::new(format!("cannot read {}: {error}", typed.display())))
    }

    /// Probes the tools, which must all pass.
    pub fn prepare(&self, tools: &[TargetTools]) -> Result<Vec<TargetInfo>, Problem> {
        Ok(self
            .engine
            .prove(tools, &|event| self.console.event(event))?)
    }

    /// Does what may take long on a target's first use, and says so if it does.
    pub fn preparing<T>(&self, target: &Target, work: impl FnOnce() -> T) -> T {
        let target = &target.to_string();
        self.console.event(Event::Preparing { target });
        let done = work();
        self.console.event(Event::Prepared { target });
        done
    }

    pub fn probe(&self, tools: &[TargetTools]) -> Vec<Result<TargetInfo, trimaran_context::Error>> {
        self.engine
            .probe_each(tools, &|event| self.console.event(event))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.engine.close_projects();
        if !trimaran_process::interrupted() {
            remote::finish(&self.engine.context.cache, self.is_verbose);
            self.engine.context.cache.keep_within(self.cache_budget);
        }
    }
}

pub fn current_folder() -> Result<PathBuf, Problem> {
    let gone = |error| Problem::new(format!("cannot read the current folder: {error}"));
    env::current_dir().map_err(gone)
}

pub fn cache_budget() -> Result<u64, Problem> {
    match env::var("TRIMARAN_CACHE_SIZE") {
        Ok(size) if !size.is_empty() => parse_size(&size).ok_or_else(|| {
            Problem::new("TRIMARAN_CACHE_SIZE is not a size such as `500M` or `4 GiB`")
        }),
        _ => Ok(DEFAULT_CACHE_BUDGET),
    }
}

/// The driver will start in the root, but a path that was typed is meant from here.
fn driver_words(line: &str, here: &Path) -> Result<Vec<String>, Problem> {
    if line.contains('/') && here.join(line).is_file() {
        return Ok(vec![paths::tidy(&here.join(line)).display().to_string()]);
    }
    let words = shlex::split(line).filter(|words| !words.is_empty());
    let mut words =
        words.ok_or_else(|| Problem::new(format!("`{line}` is no command for a C driver")))?;
    if words[0].contains('/') {
        words[0] = here.join(&words[0]).display().to_string();
    }
    Ok(words)
}
