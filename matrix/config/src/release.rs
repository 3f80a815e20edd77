//! `[release]` and `[[release.override]]`.

use std::path::{Component, Path};
use std::sync::Arc;

use super::{Keys, Layer, Settings, Suite, Table, Template, targets};
use crate::project::PROJECT;
use crate::{Error, Placed, ProjectKind, TargetChoice, TargetTable};

const RELEASE: Keys = &[
    ("name", r#""hello""#),
    ("version", r#""1.2.0""#),
    ("source", r#""main.tri""#),
    ("programs", r#"["hello", "hello-admin"]"#),
    ("targets", r#"["x86_64", "aarch64-macos"]"#),
    ("prepare", r#"[["make", "compiler"]]"#),
    ("include", r#"["README.md", "docs"]"#),
    (
        "smoke",
        r#"{ args = ["--version"], stdout = "hello 1.2.0\n" }"#,
    ),
    (
        "frontend",
        r#"{ command = ["./mycc", "{file}"], emits = "ll" }"#,
    ),
    (
        "override",
        r#"[{ targets = ["*-windows-*"], libs = ["ws2_32"] }]"#,
    ),
];

const OVERRIDE: Keys = &[("targets", r#"["*-musl"]"#), ("build-only", "true")];

const SMOKE: Keys = &[
    ("args", r#"["--version"]"#),
    ("env", r#"{ MODE = "fast" }"#),
    ("stdin", r#"{ text = "1 2" }"#),
    ("stdout", r#""hello 1.2.0\n""#),
    ("expected", r#""tests/help.txt""#),
    ("stderr", r#""usage:""#),
    ("exit", "3"),
    ("timeout", "120"),
];

/// With a target's name, a name and a version must fit in the 255 bytes of a file's name.
const LONGEST_LABEL: usize = 80;

/// The `[release]` table.
#[derive(Debug)]
pub struct Release {
    /// The name of the program and its archives.
    pub name: Option<String>,
    /// The version in the archives' names.
    pub version: Option<String>,
    /// The program's source or folder, from the root.
    pub source: Option<Placed<String>>,
    /// The targets to ship for.
    pub targets: Option<Vec<TargetChoice>>,
    /// Globs, from the root.
    pub include: Vec<Template>,
    /// How each binary is tried before it ships.
    pub smoke: Smoke,
    /// How the program is built. This suite has no cases.
    pub suite: Suite,
}

/// The test that a released binary must pass.
#[derive(Debug, Clone, Default)]
pub enum Smoke {
    /// The program runs as it would in a matrix.
    #[default]
    AsCase,
    /// The program does not run.
    Off,
    /// The program runs as `smoke` says.
    Configured {
        /// Its arguments, input and expectations.
        layer: Arc<Layer>,
        /// The text that it must print.
        stdout: Option<String>,
    },
}

pub(super) fn read(top: &Table, known: &TargetTable) -> Result<Option<Release>, Error> {
    let Some(table) = top.table("release", &[RELEASE, PROJECT, Settings::BUILD_KEYS])? else {
        return Ok(None);
    };
    let label = |key| {
        let checked = |label: Placed<String>| match check_label(key, &label.value) {
            Ok(()) => Ok(label.value),
            Err(problem) => Err(label.error(problem.kind)),
        };
        table.get(key)?.map(checked).transpose()
    };
    if table.place_of("programs").is_some() && table.place_of("project").is_none() {
        return Err(table.wrong("programs", "has no effect without a `project`"));
    }
    let suite = Suite::without_cases(&table, &[OVERRIDE, Settings::BUILD_KEYS], known)?;
    if let Some(ProjectKind::Commands { test, .. }) = suite.project.as_ref().map(|it| &it.kind)
        && let Some(program) = test.first()
    {
        let error = program.place.error("a release runs no `test`");
        return Err(error.help("`smoke` tries its program, and a `[[suite]]` tests the project"));
    }
    let include = table.list("include")?.unwrap_or_default();
    Ok(Some(Release {
        name: label("name")?,
        version: label("version")?,
        source: table.get("source")?,
        targets: targets::choices(&table, known)?,
        include: include
            .into_iter()
            .map(inner_glob)
            .collect::<Result<_, _>>()?,
        smoke: smoke(&table)?,
        suite,
    }))
}

/// A release's name and version become part of the names of files, on every system.
pub fn check_label(what: &str, label: &str) -> Result<(), Error> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_plain = label.chars().all(|c| is_word(c) || "-.+~".contains(c));
    if is_plain && label.starts_with(is_word) && label.len() <= LONGEST_LABEL {
        return Ok(());
    }
    Err(Error::new(format!(
        "{label:?} cannot be a release's {what}, which is part of file names: use up to \
         {LONGEST_LABEL} letters, digits and `_-.+~`, and start with a letter or digit"
    )))
}

fn inner_glob(placed: Placed<String>) -> Result<Template, Error> {
    let stays = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    if placed.value.is_empty() || !Path::new(&placed.value).components().all(stays) {
        let error = placed.error(format!("`{}` would lie outside the archive", placed.value));
        return Err(error.help(
            "an included file keeps its path from the config's folder, so it must be below that. \
             For one that is elsewhere, include a symlink to it",
        ));
    }
    Template::parse(placed, &[])
}

fn smoke(release: &Table) -> Result<Smoke, Error> {
    if let Ok(Some(false)) = release.value("smoke") {
        return Ok(Smoke::Off);
    }
    let Some(table) = release.table("smoke", &[SMOKE])? else {
        return Ok(Smoke::AsCase);
    };
    let (settings, stdout) = (Settings::read(&table)?, table.value("stdout")?);
    if settings.expected_file.is_some() && stdout.is_some() {
        return Err(table.wrong("stdout", "and `expected` rule each other out"));
    }
    let layer = Arc::new(Layer {
        settings,
        ..Layer::default()
    });
    Ok(Smoke::Configured { layer, stdout })
}
