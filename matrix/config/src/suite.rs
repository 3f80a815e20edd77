//! `[[suite]]` and `[[suite.override]]`.

use std::sync::Arc;

use globset::{GlobSet, GlobSetBuilder};

use super::{
    FrontEndCommand, Keys, Layer, Reference, Settings, Table, TargetPatterns, Template,
    name_patterns, values,
};
use crate::{Error, Placed, TargetTable};

const SUITE: Keys = &[
    ("name", r#""exec""#),
    ("cases", r#"["tests/**/*.c"]"#),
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

#[derive(Debug)]
pub struct Suite {
    pub name: String,
    pub cases: Vec<Template>,
    pub exclude: GlobSet,
    pub front_end: Option<Arc<FrontEndCommand>>,
    pub reference: Option<Arc<Reference>>,
    pub layer: Arc<Layer>,
    overrides: Vec<Override>,
    /// The `cases` of all overrides, and for each glob its override and its pattern there.
    override_globs: GlobSet,
    override_of_glob: Vec<(usize, Placed<String>)>,
}

#[derive(Debug)]
struct Override {
    for_all_cases: bool,
    layer: Arc<Layer>,
}

pub(super) fn read_all(top: &Table, targets: &TargetTable) -> Result<Vec<Suite>, Error> {
    let mut suites: Vec<Suite> = Vec::new();
    for table in top.tables("suite", &[SUITE, Settings::RUN_KEYS, Settings::BUILD_KEYS])? {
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
        let cases = table
            .filled_list("cases")?
            .ok_or_else(|| table.missing("cases"))?;
        let keys = [OVERRIDE, Settings::RUN_KEYS, Settings::BUILD_KEYS];
        Ok(Suite {
            cases: Template::parse_all(cases, &["root"])?,
            ..Suite::without_cases(table, &keys, targets)?
        })
    }

    pub(super) fn without_cases(
        table: &Table,
        override_keys: &[Keys],
        targets: &TargetTable,
    ) -> Result<Suite, Error> {
        let mut overrides = Vec::new();
        let mut override_patterns = Vec::new();
        for (index, table) in table.tables("override", override_keys)?.iter().enumerate() {
            let cases = table.filled_list::<String>("cases")?;
            let patterns = table.filled_list("targets")?;
            let layer = Arc::new(Layer {
                targets: patterns
                    .map(|p| TargetPatterns::parse(p, targets))
                    .transpose()?,
                profiles: values::profiles(table)?,
                is_comment: false,
                settings: Settings::read(table)?,
            });
            let for_all_cases = cases.is_none();
            overrides.push(Override {
                for_all_cases,
                layer,
            });
            override_patterns.extend(cases.into_iter().flatten().map(|p| (index, p)));
        }
        let exclude = table.list("exclude")?.unwrap_or_default();
        Ok(Suite {
            name: table.value("name")?.unwrap_or(Suite::DEFAULT_NAME.into()),
            cases: Vec::new(),
            exclude: glob_set(exclude.iter())?,
            front_end: FrontEndCommand::read(table)?.map(Arc::new),
            reference: Reference::read(table)?.map(Arc::new),
            layer: Arc::new(Layer {
                settings: Settings::read(table)?,
                ..Layer::default()
            }),
            overrides,
            override_globs: glob_set(override_patterns.iter().map(|(_, pattern)| pattern))?,
            override_of_glob: override_patterns,
        })
    }

    /// The suite's own layer and those of the overrides that name the case, in the file's order.
    pub fn layers_for(&self, case: &str) -> Vec<Arc<Layer>> {
        let named = self
            .patterns_matching(case)
            .map(|at| self.override_of_glob[at].0);
        let named: Vec<usize> = named.collect();
        let overrides = self.overrides.iter().enumerate();
        let overrides = overrides.filter(|(index, o)| o.for_all_cases || named.contains(index));
        let layers = [&self.layer]
            .into_iter()
            .chain(overrides.map(|(_, o)| &o.layer));
        layers.cloned().collect()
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

/// Pattern `n` is globs `2n` and `2n + 1` of the set.
fn glob_set<'a>(patterns: impl Iterator<Item = &'a Placed<String>>) -> Result<GlobSet, Error> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        for glob in name_patterns(&pattern.value).map_err(|e| pattern.error(e.to_string()))? {
            set.add(glob);
        }
    }
    set.build().map_err(|error| Error::new(error.to_string()))
}
