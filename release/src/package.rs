//! What is to be released, from the command line and the config.

use std::path::PathBuf;
use std::sync::Arc;

use trimaran_config::{Config, Layer, Project, Smoke, check_label};
use trimaran_files::paths;
use trimaran_producers::{Case, Finder};
use trimaran_targets::Target;

use crate::archive::Entry;
use crate::{Error, include, project};

const DEFAULT_VERSION: &str = "0.0.0";

/// What the command line says, which beats the config.
pub struct Choices {
    /// The source, as a path from the root.
    pub source: Option<PathBuf>,
    /// The value of `--name`.
    pub name: Option<String>,
    /// The value of `--version`.
    pub version: Option<String>,
    /// Whether to ship without running anything.
    pub no_smoke: bool,
    /// The output folder, as an absolute path.
    pub out: Option<PathBuf>,
}

/// The program to release, and the files that ship with it.
pub struct Package {
    /// The name of its executable, which also starts each archive's.
    pub name: String,
    /// Its version.
    pub version: String,
    pub(crate) case: Case,
    pub(crate) smoke: Smoke,
    pub(crate) included: Vec<Entry>,
    /// The output folder, as an absolute path.
    pub out: PathBuf,
}

impl Package {
    /// Finds the program, and reads the files that it includes.
    pub fn new(config: &Config, finder: &mut Finder, choices: Choices) -> Result<Package, Error> {
        let table = config.release.as_ref();
        let project = table.filter(|_| choices.source.is_none());
        let project = project.and_then(|table| Case::for_build(&config.root, &table.suite));
        let source = choices
            .source
            .map_or_else(|| configured_source(config), Ok)?;
        let mut case = match (project, table) {
            (Some(project), _) => project,
            (None, Some(table)) => finder.released(&source, &table.suite)?,
            (None, None) => finder.program(&source)?,
        };
        // A smoke test is not compared with a reference.
        case.reference = None;
        let smoke = if choices.no_smoke {
            Smoke::Off
        } else {
            table.map(|table| table.smoke.clone()).unwrap_or_default()
        };
        if let Smoke::Configured { layer, .. } = &smoke {
            replace_expectations(&mut case, layer);
        }

        let name = choices.name.or(table.and_then(|table| table.name.clone()));
        let project = table.and_then(|table| table.suite.project.as_ref());
        let name = match (name, project.filter(|_| case.is_of_project)) {
            (Some(name), _) => name,
            (None, Some(project)) => first_program(project)?,
            (None, None) => case.program_name(&config.root),
        };
        let version = choices.version.or(table.and_then(|t| t.version.clone()));
        let version = version.unwrap_or(DEFAULT_VERSION.into());
        for (what, label) in [("name", &name), ("version", &version)] {
            check_label(what, label).map_err(|cause| Error::WithHelp {
                cause,
                help: vec![format!("give another with --{what}")],
            })?;
        }
        let out = choices.out.unwrap_or_else(|| config.root.join("dist"));
        let patterns = table.map_or(&[][..], |table| &table.include);
        Ok(Package {
            included: include::read(&config.root, patterns, &name, &out)?,
            out,
            name,
            version,
            case,
            smoke,
        })
    }

    pub(crate) fn executable_name(&self, target: &Target) -> String {
        format!("{}{}", self.name, target.executable_suffix())
    }

    /// The folder that the target's archive holds, and that archive's name before its extension.
    pub(crate) fn folder_name(&self, target: &Target) -> String {
        format!("{}-{}-{target}", self.name, self.version)
    }
}

/// The name of a project's folder differs between checkouts, so it cannot name the release.
fn first_program(project: &Project) -> Result<String, Error> {
    let unnamed = || project.error("the release of a project needs a `name`, or `programs`");
    let first = project.programs.first().ok_or_else(unnamed)?;
    Ok(project::name_of(&first.value).to_owned())
}

/// With no `source`, it is the root's `main`.
fn configured_source(config: &Config) -> Result<PathBuf, Error> {
    let Some(source) = config.release.as_ref().and_then(|r| r.source.as_ref()) else {
        return Ok(PathBuf::new());
    };
    let found = paths::from_root(&config.root, &config.root, source.value.as_ref());
    let unreadable = |error| source.error(format!("cannot read {}: {error}", source.value));
    Ok(found.map_err(unreadable)?)
}

/// The source's comments, expected file and stdin file describe its run as a case. A configured
/// smoke test is another run, so its settings take their place.
fn replace_expectations(case: &mut Case, smoke: &Arc<Layer>) {
    for layer in case.layers.iter_mut().filter(|layer| layer.is_comment) {
        let settings = &mut Arc::make_mut(layer).settings;
        *settings = settings.without_expectations();
        settings.skip = None;
    }
    case.layers.push(smoke.clone());
    case.has_expected = false;
    case.stdin = None;
}
