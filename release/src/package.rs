//! What is to be released, from the command line and the config.

use std::path::{Path, PathBuf};

use trimaran_config::{Config, Metadata, Placed, Project, ReleaseFormat, check_label};
use trimaran_files::paths;
use trimaran_packages::{Manifest, Program};
use trimaran_producers::Finder;

use crate::component::{self, Component};
use crate::formats::deb;
use crate::include::{self, Included};
use crate::{Error, project};

const DEFAULT_VERSION: &str = "0.0.0";

/// What the command line says, which beats the config.
pub struct Choices {
    /// The source, as a path from the root.
    pub source: Option<PathBuf>,
    /// The value of `--name`.
    pub name: Option<String>,
    /// The value of `--version`.
    pub version: Option<String>,
    /// The values of `--format`.
    pub formats: Vec<ReleaseFormat>,
    /// Whether to ship without running anything.
    pub no_smoke: bool,
    /// The output folder, as an absolute path.
    pub out: Option<PathBuf>,
}

/// The programs to release, and the files that ship with them.
pub struct Package {
    /// The name that starts each archive's.
    pub name: String,
    /// Its version.
    pub version: String,
    /// The main one comes first.
    pub(crate) components: Vec<Component>,
    pub(crate) included: Vec<Included>,
    pub(crate) formats: Vec<ReleaseFormat>,
    pub(crate) metadata: Metadata,
    /// The output folder, as an absolute path.
    pub out: PathBuf,
}

/// The programs of a Tri package or workspace, with the labels that its manifests give them.
pub(crate) struct Declared {
    name: String,
    version: Option<String>,
    pub programs: Vec<Program>,
}

impl Declared {
    /// All programs of the manifest in the folder `source`, or the one that starts at that file.
    fn of(source: &Path) -> Result<Option<Declared>, Error> {
        let packages = match Manifest::in_folder(source)? {
            Some(manifest) => manifest.packages()?,
            None => {
                let holder = trimaran_packages::Package::holding(source)?;
                let mut holder = Vec::from_iter(holder.map(|(package, _)| package));
                holder
                    .iter_mut()
                    .for_each(|it| it.programs.retain(|it| it.entry == source));
                holder
            }
        };
        let Some(first) = packages.iter().find(|it| !it.programs.is_empty()) else {
            return Ok(None);
        };
        let programs = Vec::from_iter(packages.iter().flat_map(|it| it.programs.clone()));
        let name = match &programs[..] {
            [only] => only.name.clone(),
            _ => first.name.value.clone(),
        };
        let version = first.version.clone();
        Ok(Some(Declared {
            name,
            version,
            programs,
        }))
    }
}

impl Choices {
    /// Decides on the name and the version, and fills them into the config's `[release]`.
    pub fn settle_labels(&mut self, config: &mut Config) -> Result<(), Error> {
        let (name, version) = self.labels(config)?;
        if let Some(table) = &mut config.release {
            *table = table.labelled(&name, &version, &config.table)?;
        }
        (self.name, self.version) = (Some(name), Some(version));
        Ok(())
    }

    fn labels(&self, config: &Config) -> Result<(String, String), Error> {
        let table = config.release.as_ref();
        let name = self.name.clone().or(table.and_then(|it| it.name.clone()));
        let declared = self.declared(config)?;
        let name = name.or(declared.as_ref().map(|it| it.name.clone()));
        let name = name.map_or_else(|| self.default_name(config), Ok)?;
        let version = self
            .version
            .clone()
            .or(table.and_then(|t| t.version.clone()));
        let version = version.or(declared.and_then(|it| it.version));
        let version = version.unwrap_or(DEFAULT_VERSION.into());
        for (what, label) in [("name", &name), ("version", &version)] {
            check_label(what, label).map_err(|cause| Error::WithHelp {
                cause,
                help: vec![format!("give another with --{what}")],
            })?;
        }
        Ok((name, version))
    }

    /// What a `tri.toml` says of the source, unless `[release]` lists programs or has a project.
    pub(crate) fn declared(&self, config: &Config) -> Result<Option<Declared>, Error> {
        let source = match (&self.source, &config.release) {
            (Some(typed), _) => typed.clone(),
            (None, None) => PathBuf::new(),
            (None, Some(table)) if table.programs.is_empty() && table.suite.project.is_none() => {
                locate(&config.root, table.source.as_ref())?
            }
            (None, Some(_)) => return Ok(None),
        };
        Declared::of(&paths::tidy(&config.root.join(source)))
    }

    fn default_name(&self, config: &Config) -> Result<String, Error> {
        let Some(table) = config.release.as_ref().filter(|_| self.source.is_none()) else {
            let source = self.source.clone().unwrap_or_default();
            return Ok(name_of(&config.root, &source));
        };
        if let Some(project) = &table.suite.project {
            return first_program(project);
        }
        let first = table.programs.first();
        if let Some(name) = first.and_then(|program| program.name.clone()) {
            return Ok(name);
        }
        let source = first.map(|it| &it.source).or(table.source.as_ref());
        Ok(name_of(&config.root, &locate(&config.root, source)?))
    }
}

impl Package {
    /// Finds the programs, and reads the files that they include.
    pub fn new(config: &Config, finder: &mut Finder, choices: Choices) -> Result<Package, Error> {
        let table = config.release.as_ref();
        let (name, version) = choices.labels(config)?;
        let components = component::find_all(config, finder, &choices, &name)?;
        let out = choices.out.unwrap_or_else(|| config.root.join("dist"));
        let includes = table.map_or(&[][..], |table| &table.include);
        let typed = Some(choices.formats).filter(|typed| !typed.is_empty());
        let formats = typed.or(table.and_then(|table| table.formats.clone()));
        let package = Package {
            included: include::read(&config.root, includes, &name, &out)?,
            formats: formats.unwrap_or(vec![ReleaseFormat::Archive]),
            metadata: table.map(|it| it.metadata.clone()).unwrap_or_default(),
            components,
            out,
            name,
            version,
        };
        if package.writes(ReleaseFormat::Deb) {
            deb::labels(&package)?;
        }
        Ok(package)
    }

    /// The installer needs archives, and so does a release that would have no package otherwise.
    pub(crate) fn writes(&self, format: ReleaseFormat) -> bool {
        let has = |format| self.formats.contains(&format);
        has(format)
            || format == ReleaseFormat::Archive
                && (has(ReleaseFormat::Installer) || !has(ReleaseFormat::Deb))
    }

    /// Whether a library is among its components.
    pub(crate) fn has_library(&self) -> bool {
        self.components.iter().any(|it| it.is_library)
    }
}

/// The name of a project's folder differs between checkouts, so it cannot name the release.
fn first_program(project: &Project) -> Result<String, Error> {
    let unnamed = || project.error("the release of a project needs a `name`, or `programs`");
    let first = project.programs.first().ok_or_else(unnamed)?;
    Ok(project::name_of(&first.value).to_owned())
}

/// A source's stem, or for a `main` or a folder that folder's name.
pub(crate) fn name_of(root: &Path, source: &Path) -> String {
    let source = paths::tidy(&root.join(source));
    let name = if source.is_dir() {
        source.file_name()
    } else if source.file_stem() == Some("main".as_ref()) {
        paths::folder_of(&source).file_name()
    } else {
        source.file_stem()
    };
    name.unwrap_or_default().to_string_lossy().into_owned()
}

/// A source's path from the root. With none, it is the root's `main`.
pub(crate) fn locate(root: &Path, source: Option<&Placed<String>>) -> Result<PathBuf, Error> {
    let Some(source) = source else {
        return Ok(PathBuf::new());
    };
    let found = paths::from_root(root, root, source.value.as_ref());
    let unreadable = |error| source.error(format!("cannot read {}: {error}", source.value));
    Ok(found.map_err(unreadable)?)
}
