//! From the one case that stands for a project to the tests that its builds list.

use std::collections::{BTreeSet, HashMap, HashSet};

use trimaran_config::{Error, Suite};
use trimaran_engine::{PlannedCell, ProjectOrder, Resolver, TargetTools};
use trimaran_model::BUILD_CASE;
use trimaran_producers::Case;
use trimaran_projects::Goal;

use crate::last_failed::Failures;
use crate::{Column, Matrix, Plan};

impl Matrix<'_> {
    /// Builds the projects among the sorted `cases`, and gives all cases with their tests.
    ///
    /// A project's own case stays only if it has something to tell: a build that failed, or that no
    /// build was wanted.
    pub(crate) fn with_tests(
        &self,
        cases: Vec<Case>,
        failures: Option<&Failures>,
    ) -> Result<Vec<Case>, Error> {
        let wanted = &self.options.selector.suites;
        let is_built =
            |case: &Case| case.is_of_project && (wanted.is_empty() || wanted.contains(&case.suite));
        let (projects, mut cases): (Vec<Case>, Vec<Case>) = cases.into_iter().partition(is_built);
        if projects.is_empty() {
            return Ok(cases);
        }
        for project in &projects {
            self.engine.locate_project(self.suite_of(project))?;
        }
        let (tools, columns) = self.columns(&projects, failures)?;
        self.engine.prove(&tools, self.observer)?;
        for (project, columns) in projects.iter().zip(columns) {
            if !columns.is_empty() {
                cases.extend(self.tests_of(project, &tools, &columns, failures)?);
            }
        }
        cases.sort_by(|a, b| a.id().cmp(&b.id()));
        Ok(cases)
    }

    fn tests_of(
        &self,
        project: &Case,
        tools: &[TargetTools],
        columns: &[Column],
        failures: Option<&Failures>,
    ) -> Result<Vec<Case>, Error> {
        let (engine, suite) = (self.engine, self.suite_of(project));
        let mut resolver = Resolver::new(engine.root(), None);
        let mut built = Vec::new();
        for Column { target, profile } in columns {
            let tools = tools.iter().find(|it| it.target().to_string() == *target);
            let mut is_skipped = |it: &&TargetTools| {
                resolver
                    .settings(project, it.target(), *profile)
                    .skip
                    .is_some()
            };
            built.extend(tools.filter(|it| !is_skipped(it)).map(|it| (it, *profile)));
        }
        let order = ProjectOrder {
            suite,
            goal: Goal::Tests,
            columns: &built,
            jobs: self.options.jobs,
            observer: self.observer,
        };
        let builds = engine.build_project(order, &engine.project_tree(order)?)?;
        let tests = builds.iter().flatten().flat_map(|build| build.tests.all());
        let mut names: BTreeSet<&str> = tests.map(|test| test.name.as_str()).collect();
        if builds.is_empty() || builds.iter().any(Result::is_err) {
            names.insert(BUILD_CASE);
        } else if names.is_empty() {
            let message = "the project was built, and has no tests";
            let error = suite.project.as_ref().expect("it was built").error(message);
            return Err(error.help("if an option turns them on, put that into `project-args`"));
        } else if let Some(failures) = failures {
            failures.check_listed(&suite.name, &names)?;
        } else if self.options.targets.is_empty() && self.options.profiles.is_empty() {
            // A run of fewer columns cannot know the tests that only the others list.
            suite.check_overrides(&Vec::from_iter(names.iter().copied().chain([BUILD_CASE])))?;
        }
        Ok(names
            .into_iter()
            .map(|name| project.of_project(suite, name))
            .collect())
    }

    fn suite_of(&self, case: &Case) -> &Suite {
        let mut suites = self.engine.config.suites.iter();
        suites
            .find(|suite| suite.name == case.suite)
            .expect("the case is a suite's")
    }

    /// The cells that the plan lacks, and that its tests need: their fixtures and dependencies.
    pub(crate) fn needed_cells<'t>(
        &self,
        plan: &Plan<'t>,
    ) -> Result<Vec<Vec<PlannedCell<'t>>>, Error> {
        let id = |cell: &PlannedCell, name: &str| {
            (cell.case.suite.clone(), name.to_owned(), Column::of(cell))
        };
        let of_projects = || plan.cells().filter(|cell| cell.case.is_of_project);
        let mut known: HashSet<_> = of_projects().map(|it| id(it, &it.case.name)).collect();
        let chosen = known.clone();
        let mut pending: Vec<PlannedCell> = of_projects().cloned().collect();
        let mut needed: HashMap<(String, String), Vec<PlannedCell>> = HashMap::new();
        let mut resolver = Resolver::new(self.engine.root(), self.options.timeout);
        while let Some(cell) = pending.pop() {
            let Some(listed) = self.engine.project_test(&cell).filter(|_| cell.is_built()) else {
                continue;
            };
            // A cleanup may check what its fixture's users have done, and alone would find nothing.
            // In a shard, those users run elsewhere with a cleanup of their own.
            let (tests, this) = (&listed.project.tests, listed.test());
            let has_users = !this.order.cleans_up.is_empty()
                && self.options.selector.shard.is_none()
                && chosen.contains(&id(&cell, &this.name));
            let users = tests.before(this).filter(|_| has_users);
            for test in tests.needed_by(this).chain(users) {
                if known.insert(id(&cell, &test.name)) {
                    let case = cell.case.of_project(self.suite_of(&cell.case), &test.name);
                    let key = (case.suite.clone(), case.name.clone());
                    let mut other =
                        resolver.plan(&case.into(), cell.tools, cell.profile, cell.purpose)?;
                    self.engine
                        .complete_from_project(&mut other, self.options.timeout.is_some());
                    needed.entry(key).or_default().push(other.clone());
                    pending.push(other);
                }
            }
        }
        Ok(needed.into_values().collect())
    }
}
