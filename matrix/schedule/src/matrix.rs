//! One run of `trimaran matrix`, from the cases that were found to the results.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use trimaran_config::{Error, Suite, TargetChoice};
use trimaran_engine::{Engine, PlannedCell, TargetTools};
use trimaran_model::{Observer, Results};
use trimaran_producers::Case;
use trimaran_targets::Profile;

use crate::last_failed::{Failures, LastFailed};
use crate::{Column, Plan, Run, Selector, sources};

/// What the command line asks for.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Which cases run.
    pub selector: Selector,
    /// The targets as they were typed. With none, the config decides.
    pub targets: Vec<String>,
    /// The same for the profiles.
    pub profiles: Vec<Profile>,
    /// How long a program may run, whatever its settings say.
    pub timeout: Option<Duration>,
    /// The C driver that a flag or the environment names.
    pub cc: Option<String>,
    /// How many things run at once.
    pub jobs: usize,
    /// How often a cell that failed at run time runs again.
    pub retries: u32,
    /// How often each cell must pass. With 0 it runs once too.
    pub repeat: u32,
    /// A cell does not run if nothing has changed since it passed.
    pub changed: bool,
    /// The results say why each step was or was not spared, and where the time went.
    pub explain: bool,
    /// Expected files are written.
    pub bless: bool,
    /// No case starts after the first failure.
    pub fail_fast: bool,
    /// The results may be merged with others, so they list the files that they rest on.
    pub lists_sources: bool,
    /// The cases are throw-away: no failure is explained, and none is recorded in the project.
    pub leaves_no_trace: bool,
    /// The folder that the run was started in.
    pub here: PathBuf,
    /// Trimaran itself, as a user would type it.
    pub program: String,
    /// The build system that `--project` names.
    pub project: Option<String>,
    /// The subcommand, which has cases of its own kind.
    pub subcommand: &'static str,
}

/// A run that is yet to be planned.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    /// What builds and launches.
    pub engine: &'a Engine,
    /// What was asked for.
    pub options: &'a Options,
    /// Who is told of the run's progress.
    pub observer: Observer<'a>,
}

impl Matrix<'_> {
    /// Those of the sorted `cases` that would run.
    pub fn list(&self, cases: Vec<Case>) -> Result<Vec<Case>, Error> {
        self.engine.wanted_targets(&self.options.targets)?;
        let selector = &self.options.selector;
        let failures = self.failures(&cases)?;
        let cases = self.with_tests(cases, failures.as_ref())?;
        if let Some((what, failure)) = self.engine.failed_project() {
            return Err(Error::new(format!("{what}: {}", failure.story())));
        }
        let mut cases = selector.choose(cases, &mut Vec::new(), self.observer)?;
        cases.retain(|case| !case.is_build());
        let mut cases = selector.deal(cases);
        cases.retain(|case| failures.as_ref().is_none_or(|failed| failed.has(case)));
        Ok(cases)
    }

    /// Runs the sorted `cases`. Whatever is known when an error stops that is in `results`.
    pub fn run(&self, cases: Vec<Case>, results: &mut Results) -> Result<(), Error> {
        let (engine, options) = (self.engine, self.options);
        let clock = &mut Instant::now();
        let failures = self.failures(&cases)?;
        let projects = options.selector.projects_among(&cases);
        let cases = self.with_tests(cases, failures.as_ref())?;
        let cases = options
            .selector
            .choose(cases, &mut results.left_out, self.observer)?;
        results.selection = options.selector.describe(&cases, projects, &engine.config);

        let (tools, columns) = self.columns(&cases, failures.as_ref())?;
        let cases = cases.into_iter().zip(columns);
        let mut plan = Plan::new(engine, cases, &tools, options.timeout)?;
        // No shard can do without a project's build, so each tells of one that failed.
        let is_build = |cells: &mut Vec<PlannedCell>| cells.iter().any(|it| it.case.is_build());
        let mut builds: Vec<_> = plan.cases.extract_if(.., is_build).collect();
        // Every shard plans every case, so that all of them find the same faults in the project.
        if options.lists_sources {
            results.sources = sources::digests(engine, &plan, options);
        }
        let is_skipped = |cell: &PlannedCell| cell.setup.skip.is_some();
        let is_idle = plan.cells().chain(builds.iter().flatten()).all(is_skipped);
        if is_idle && options.selector.shard.is_some() && failures.is_none() {
            return Err(Error::new(
                "no cell was executed: every shard's are skipped",
            ));
        }
        plan.cases = options.selector.deal(plan.cases);
        plan.cases.retain(|cells| !cells.is_empty());
        if !builds.is_empty() {
            plan.cases.append(&mut builds);
            plan.cases
                .sort_by(|a, b| a[0].case.id().cmp(&b[0].case.id()));
        }
        plan.needed = self.needed_cells(&plan)?;

        let profiles = self.profiles_of(&plan);
        results.selection.profiles = profiles.iter().map(Profile::to_string).collect();
        let absent = self.absent_columns(&tools, &profiles);
        if failures.is_some() {
            results.selection.cases = plan.cases.len();
            results
                .left_out
                .push("the cells that did not fail last time".to_owned());
        } else {
            results.left_out.extend(absent.iter().cloned());
        }
        if options.bless {
            self.check_all_configured_have_a_say(&tools, &profiles)?;
        }

        results.end_stage("planning", clock);
        results.targets = engine.prove(&tools, self.observer)?;
        results.end_stage("probing targets", clock);
        let run = Run::new(*self, absent);
        results.cells = run.execute(&plan)?;
        results.blessed = run.blessed();
        results.end_stage("cells", clock);
        Ok(())
    }

    fn failures(&self, cases: &[Case]) -> Result<Option<Failures>, Error> {
        let record = LastFailed::of(self.engine, self.options);
        let wanted = self.options.selector.last_failed;
        wanted.then(|| record.failures(cases)).transpose()
    }

    /// The run's tools, and for each case the targets and profiles that it runs in.
    pub(crate) fn columns(
        &self,
        cases: &[Case],
        failures: Option<&Failures>,
    ) -> Result<(Vec<TargetTools>, Vec<Vec<Column>>), Error> {
        let (engine, options) = (self.engine, self.options);
        let mut choices = engine.wanted_targets(&options.targets)?;
        let is_run = |suite: &&Suite| {
            suite.project.is_some() && cases.iter().any(|case| case.suite == suite.name)
        };
        let projects = Vec::from_iter(engine.config.suites.iter().filter(is_run));
        let mut tools = engine.tools_for_projects(&choices, &projects)?;
        let targets: Vec<String> = tools.iter().map(|t| t.target().to_string()).collect();
        let usual = Column::product(&targets, &self.usual_profiles());
        let Some(failures) = failures else {
            return Ok((tools, vec![usual; cases.len()]));
        };

        // Flags widen the matrix around a failure, and an expected file needs every cell's say.
        let typed = if options.targets.is_empty() {
            &[][..]
        } else {
            &targets
        };
        let more = if options.bless { &usual[..] } else { &[] };
        let columns_of = |case| failures.columns(case, typed, &options.profiles, more);
        let columns: Vec<Vec<Column>> = cases.iter().map(columns_of).collect();
        let mut used: Vec<String> = columns.iter().flatten().map(|c| c.target.clone()).collect();
        used.sort();
        used.dedup();
        if !used.is_empty() {
            choices.extend(engine.wanted_targets(&used)?);
        }
        tools = engine.tools_for_projects(&choices, &projects)?;
        tools.retain(|tools| used.contains(&tools.target().to_string()));
        Ok((tools, columns))
    }

    /// The profiles that were typed, or else the config's, or else `release`.
    pub fn usual_profiles(&self) -> Vec<Profile> {
        let typed = Some(self.options.profiles.clone()).filter(|typed| !typed.is_empty());
        let chosen = typed.or(self.engine.config.profiles.clone());
        let mut profiles = chosen.unwrap_or(vec![Profile::Release]);
        profiles.sort();
        profiles.dedup();
        profiles
    }

    fn profiles_of(&self, plan: &Plan) -> Vec<Profile> {
        if !self.options.selector.last_failed {
            return self.usual_profiles();
        }
        let is_used = |profile: &Profile| plan.cells().any(|cell| cell.profile == *profile);
        [Profile::Debug, Profile::Release]
            .into_iter()
            .filter(is_used)
            .collect()
    }

    /// The targets and profiles of a run with no flags that this one lacks, each as a phrase.
    fn absent_columns(&self, tools: &[TargetTools], profiles: &[Profile]) -> Vec<String> {
        let config = &self.engine.config;
        let targets = config
            .targets
            .clone()
            .unwrap_or_else(TargetChoice::defaults);
        let targets = targets.iter().filter(|choice| !covers(tools, choice));
        let usual = config.profiles.clone().unwrap_or(vec![Profile::Release]);
        let absent = usual.iter().filter(|profile| !profiles.contains(profile));
        let targets = targets.map(|choice| format!("the target {choice}"));
        targets
            .chain(absent.map(|p| format!("the profile {p}")))
            .collect()
    }

    /// An expected file speaks for every cell that the config has.
    fn check_all_configured_have_a_say(
        &self,
        tools: &[TargetTools],
        profiles: &[Profile],
    ) -> Result<(), Error> {
        let config = &self.engine.config;
        let configured = self
            .engine
            .tools(config.targets.as_deref().unwrap_or_default())?;
        let targets = configured.iter().map(TargetTools::target);
        let targets = targets.filter(|target| tools.iter().all(|t| t.target() != *target));
        let other_profiles = config
            .profiles
            .iter()
            .flatten()
            .filter(|p| !profiles.contains(p));
        let mut left_out: Vec<String> = targets.map(ToString::to_string).collect();
        left_out.extend(other_profiles.map(ToString::to_string));
        if left_out.is_empty() {
            return Ok(());
        }
        Err(Error::new(format!(
            "--bless needs all of a case's configured cells, and this run leaves out {}. \
             Run it without --target and --profile",
            left_out.join(", ")
        )))
    }
}

fn covers(tools: &[TargetTools], choice: &TargetChoice) -> bool {
    let names: Vec<String> = choice
        .candidates()
        .iter()
        .map(ToString::to_string)
        .collect();
    tools
        .iter()
        .any(|t| names.contains(&t.target().to_string()))
}
