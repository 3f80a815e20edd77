//! `[[suite]]` and `[[suite.override]]`.

use std::collections::BTreeSet;
use std::sync::Arc;

use globset::GlobSet;

use super::{FrontEndCommand, Keys, Layer, Reference, Settings, Table, TargetPatterns, Template};
use crate::commands::commands;
use crate::patterns::glob_set;
use crate::project::{self, PROJECT};
use crate::settings::parse;
use crate::{Document, Error, Exclude, Placed, Project, ProjectKind, TargetTable};

const SUITE: Keys = &[
    ("name", r#""exec""#),
    ("cases", r#"["tests/**/*.c"]"#),
    ("program", r#""src/main.c""#),
    ("prepare", r#"[["make", "compiler"]]"#),
    ("comments", "false"),
    ("exclude", r#"["*/helpers/*"]"#),
    (
        "frontend",
        r#"{ command = ["./mycc", "{file}"], emits = "ll" }"#,
    ),
    (
        "reference",
        r#"{ command = ["./mycc", "--interpret", "{file}"] }"#,
    ),
    ("override", r#"[{ cases = ["*/slow/*"], timeout = 300 }]"#),
];

const OVERRIDE: Keys = &[
    ("cases", r#"["*/slow/*"]"#),
    ("targets", r#"["*-musl"]"#),
    ("profiles", r#"["release"]"#),
];

/// Cases that are built and judged alike.
#[derive(Debug)]
pub struct Suite {
    /// Unique in its config.
    pub name: String,
    /// Globs of the sources.
    pub cases: Vec<Template>,
    /// The one source that is built, of which the cases are only inputs.
    pub program: Option<Template>,
    /// The project whose tests are its cases, in place of `cases`.
    pub project: Option<Project>,
    /// The commands that run before its globs are expanded.
    pub prepare: Vec<Vec<Template>>,
    /// Whether `//@` lines in its sources are settings, and not another tool's.
    pub comments: bool,
    /// Files that are neither its cases nor their checks.
    pub exclude: Exclude,
    /// The compiler of its sources, unless Trimaran knows their kind.
    pub front_end: Option<Arc<FrontEndCommand>>,
    /// What says how its cases must behave.
    pub reference: Option<Arc<Reference>>,
    /// The settings of all its cases.
    pub layer: Arc<Layer>,
    overrides: Vec<Arc<Layer>>,
    /// The indices of the overrides that have no `cases`.
    for_all_cases: Vec<usize>,
    /// The `cases` of all overrides, and for each glob its override and its pattern there.
    override_globs: GlobSet,
    override_of_glob: Vec<(usize, Placed<String>)>,
}

pub(super) fn read_all(top: &Table, targets: &TargetTable) -> Result<Vec<Suite>, Error> {
    let mut suites: Vec<Suite> = Vec::new();
    let keys = [SUITE, PROJECT, Settings::RUN_KEYS, Settings::BUILD_KEYS];
    for table in top.tables("suite", &keys)? {
        let suite = Suite::read(&table, targets)?;
        if suites.iter().any(|other| other.name == suite.name) {
            let error = table
                .place
                .error(format!("two suites are called `{}`", suite.name));
            return Err(error.help("give each a `name` of its own"));
        }
        suites.push(suite);
    }
    Ok(suites)
}

impl Suite {
    /// The suite of cases that no config names.
    pub const DEFAULT_NAME: &str = "default";

    fn read(table: &Table, targets: &TargetTable) -> Result<Suite, Error> {
        let keys = [OVERRIDE, Settings::RUN_KEYS, Settings::BUILD_KEYS];
        if table.place_of("project").is_some() {
            return Suite::with_project(table, &keys, targets);
        }
        let cases = table
            .filled_list("cases")?
            .ok_or_else(|| table.missing("cases"))?;
        let program = table
            .get("program")?
            .map(|path| Template::parse(path, &["root"]));
        let suite = Suite {
            cases: Template::parse_all(cases, &["root"])?,
            program: program.transpose()?,
            ..Suite::without_cases(table, &keys, targets)?
        };
        let is_handed_over = suite.layer.hands_over_the_case()
            || suite
                .overrides
                .iter()
                .any(|layer| layer.hands_over_the_case());
        if suite.program.is_some() && !is_handed_over {
            let error = table.wrong("program", "would do the same for every case");
            return Err(
                error.help(r#"hand it the case, as in `args = ["{file}"]` or `stdin = "{file}"`"#)
            );
        }
        Ok(suite)
    }

    /// The suite that `--project` stands for.
    pub fn of_project(project: Project) -> Suite {
        let document = Document::new("", "");
        let table = document.table(&[]).expect("an empty table is valid");
        let suite = Suite::without_cases(&table, &[], &TargetTable::default());
        Suite {
            project: Some(project),
            ..suite.expect("a suite needs no key")
        }
    }

    fn with_project(table: &Table, keys: &[Keys], targets: &TargetTable) -> Result<Suite, Error> {
        if let Some(place) = table.place_of("cases") {
            let error = place.error("`cases` and `project` rule each other out");
            return Err(error.help("a project's cases are the tests that its build system lists"));
        }
        let suite = Suite::without_cases(table, keys, targets)?;
        match suite.project.as_ref().map(|project| &project.kind) {
            Some(ProjectKind::Commands { test, .. }) if test.is_empty() => {
                let error = table.wrong("project", "has no `test`");
                Err(error.help(r#"for example, `test = ["make", "check"]`"#))
            }
            _ => Ok(suite),
        }
    }

    pub(super) fn without_cases(
        table: &Table,
        override_keys: &[Keys],
        targets: &TargetTable,
    ) -> Result<Suite, Error> {
        let project = Project::read(table)?;
        let mut overrides = Vec::new();
        let mut for_all_cases = Vec::new();
        let mut override_patterns = Vec::new();
        for (index, table) in table.tables("override", override_keys)?.iter().enumerate() {
            if project.is_some() {
                project::refuse_other_keys(table)?;
            }
            let cases = table.filled_list::<String>("cases")?;
            let patterns = table.filled_list("targets")?;
            let layer = Arc::new(Layer {
                targets: patterns
                    .map(|p| TargetPatterns::parse(p, targets))
                    .transpose()?,
                profiles: parse::profiles(table)?,
                is_comment: false,
                settings: Settings::read(table)?,
            });
            overrides.push(layer);
            if cases.is_none() {
                for_all_cases.push(index);
            }
            override_patterns.extend(cases.into_iter().flatten().map(|p| (index, p)));
        }
        Ok(Suite {
            name: table.value("name")?.unwrap_or(Suite::DEFAULT_NAME.into()),
            cases: Vec::new(),
            program: None,
            project,
            comments: table.value("comments")?.unwrap_or(true),
            prepare: commands(table, "prepare")?,
            exclude: Exclude::read(table)?,
            front_end: FrontEndCommand::read(table)?.map(Arc::new),
            reference: Reference::read(table)?.map(Arc::new),
            layer: Arc::new(Layer {
                settings: Settings::read(table)?,
                ..Layer::default()
            }),
            overrides,
            for_all_cases,
            override_globs: glob_set(override_patterns.iter().map(|(_, pattern)| pattern))?,
            override_of_glob: override_patterns,
        })
    }

    /// The suite's own layer and those of the overrides that name the case, in the file's order.
    pub fn layers_for(&self, case: &str) -> Vec<Arc<Layer>> {
        let named = self
            .patterns_matching(case)
            .map(|at| self.override_of_glob[at].0);
        let indices: BTreeSet<usize> = named.chain(self.for_all_cases.iter().copied()).collect();
        let overrides = indices.into_iter().map(|index| &self.overrides[index]);
        [&self.layer]
            .into_iter()
            .chain(overrides)
            .cloned()
            .collect()
    }

    /// Its own layer and those of all its overrides.
    pub fn layers(&self) -> impl Iterator<Item = &Arc<Layer>> {
        [&self.layer].into_iter().chain(&self.overrides)
    }

    /// An override that names no case is a typo, or outlived its case.
    pub fn check_overrides(&self, cases: &[&str]) -> Result<(), Error> {
        let mut used = vec![false; self.override_of_glob.len()];
        for at in cases.iter().flat_map(|case| self.patterns_matching(case)) {
            used[at] = true;
        }
        let Some(unused) = used.iter().position(|used| !used) else {
            return Ok(());
        };
        let (_, pattern) = &self.override_of_glob[unused];
        let message = format!(
            "`{}` matches no case of suite `{}`",
            pattern.value, self.name
        );
        let like_it = |case: &&str| strsim::jaro(case, &pattern.value).to_bits();
        let nearest = cases
            .iter()
            .copied()
            .max_by_key(like_it)
            .unwrap_or_default();
        Err(pattern.error(message).help(format!(
            "a pattern must match a whole name, such as `{nearest}`; `*` matches anything"
        )))
    }

    fn patterns_matching(&self, case: &str) -> impl Iterator<Item = usize> {
        self.override_globs
            .matches(case)
            .into_iter()
            .map(|glob| glob / 2)
    }
}
