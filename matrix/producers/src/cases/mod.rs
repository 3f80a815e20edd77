//! Finds the cases: by a suite's globs, or by looking through folders.

mod audit;
mod companions;
mod discover;
mod glob;
mod kinds;
mod listing;
mod modules;
mod packages;
mod parts;
mod projects;
mod settings;
mod substrings;
mod suites;
mod unlisted;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use trimaran_config::{Config, Error, FrontEndCommand, Layer, Reference, Suite, layers_in};
use trimaran_files::{extension_of, paths};
use trimaran_packages::Manifest;
use trimaran_worker::Workers;

use self::listing::Listings;
use crate::{Direct, Producer};

pub use glob::{Globs, find_files, matches_nothing};

/// One program, before targets come into it.
#[derive(Clone)]
pub struct Case {
    /// The name of its suite.
    pub suite: String,
    /// Its source's path from the root, and for a test also `::` and the test's name.
    pub name: String,
    /// This and the other paths are from the root.
    pub source: PathBuf,
    /// The source of its suite's one `program`, to which it is only an input.
    pub program: Option<PathBuf>,
    /// What a package's manifest calls its executable.
    pub executable: Option<String>,
    /// The other sources of a folder case.
    pub parts: Vec<PathBuf>,
    /// The files beside the source whose comments give settings too: its parts and modules.
    pub settings_from: Vec<PathBuf>,
    /// Whether `//@` lines in its sources are settings.
    pub reads_comments: bool,
    /// What gives it its code.
    pub producer: Arc<dyn Producer>,
    /// The same, if it is a command of the user's.
    pub front_end: Option<Arc<FrontEndCommand>>,
    /// The implementation that says what it must do.
    pub reference: Option<Arc<Reference>>,
    /// Its settings, in the order in which they apply.
    pub layers: Vec<Arc<Layer>>,
    /// Where its expected output is, or would be blessed to, unless a setting says otherwise.
    pub expected: PathBuf,
    /// Whether `expected` exists.
    pub has_expected: bool,
    /// The stdin file beside its source.
    pub stdin: Option<PathBuf>,
    /// The name of a test in the source, which checks itself. The program gets it as its argument.
    pub test: Option<String>,
    /// It is a test of its suite's project, or stands for that project's build. `source` is then
    /// the project's folder, and `producer` has no part in it.
    pub is_of_project: bool,
}

/// A language whose front end is built in. It finds a project's other files in that language.
#[derive(Clone)]
pub struct Language {
    /// The extension of its sources, in lower case.
    pub extension: &'static str,
    /// Its compiler.
    pub producer: Arc<dyn Producer>,
    /// A regular expression that finds the definition of `main`.
    pub main_pattern: &'static str,
}

type Prepare<'a> = dyn Fn(&Suite) -> Result<(), Error> + 'a;

/// Finds cases and programs, and reads each folder only once.
pub struct Finder<'a> {
    config: &'a Config,
    languages: &'a [Language],
    workers: &'a Workers,
    listings: Listings<'a>,
    /// The settings in the comments of each suite's `program`.
    program_layers: HashMap<PathBuf, Vec<Arc<Layer>>>,
    /// The files that are no sources, in the folders where every source is a case or a part.
    passed_over: BTreeSet<PathBuf>,
    /// The folders that are known to have no `tri.toml` in or above them.
    outside_packages: HashSet<PathBuf>,
    /// The folders of the packages whose dependencies are at hand.
    fetched_for: HashSet<PathBuf>,
    /// Folders that were passed over because they have a config of their own.
    pub other_projects: Vec<PathBuf>,
    /// Runs a suite's `prepare`, before its globs are expanded.
    pub prepare: Box<Prepare<'a>>,
    /// Whether each project is wanted too, as the one case that stands for its build.
    pub wants_projects: bool,
    /// Whether the cases are wanted for the tests in them. Libraries count then, and so do the
    /// programs with tests that no suite names.
    pub wants_tests: bool,
    /// If it names any suite, the others are not worth preparing.
    pub wanted_suites: &'a [String],
    /// The suites that were passed over for that reason.
    pub unprepared: Vec<String>,
}

impl<'a> Finder<'a> {
    /// The `workers` look into bitcode, to tell a program from a part.
    pub fn new(config: &'a Config, languages: &'a [Language], workers: &'a Workers) -> Self {
        Finder {
            config,
            languages,
            workers,
            listings: Listings::new(&config.root),
            program_layers: HashMap::new(),
            passed_over: BTreeSet::new(),
            outside_packages: HashSet::new(),
            fetched_for: HashSet::new(),
            other_projects: Vec::new(),
            prepare: Box::new(|_| Ok(())),
            wants_projects: false,
            wants_tests: false,
            wanted_suites: &[],
            unprepared: Vec::new(),
        }
    }

    /// The cases at or below `paths`, which are from the root, or else all cases. Each path must
    /// have one. They are sorted by suite and name.
    ///
    /// A file that looks like a check of one of them, or like one more case, and is none, is an error.
    pub fn cases(&mut self, paths: &[PathBuf]) -> Result<Vec<Case>, Error> {
        let mut cases = Vec::new();
        let mut unaudited = self.projects(paths);
        if self.config.suites.is_empty() {
            let everywhere = [PathBuf::new()];
            for path in if paths.is_empty() { &everywhere } else { paths } {
                cases.extend(self.discover(path)?);
            }
        } else {
            cases = self.of_suites(paths)?;
            for of_suite in cases.chunk_by(|a, b| a.suite == b.suite) {
                if let Some(reference) = &of_suite[0].reference {
                    reference.check_installed(&self.config.root)?;
                }
            }
            unaudited.extend(self.unlisted(paths, &cases)?);
            let all = cases.iter().chain(&unaudited);
            let covered: BTreeSet<&Path> = all.flat_map(Case::places).collect();
            if let Some(path) = paths.iter().find(|path| !covered.contains(path.as_path())) {
                let error = Error::new(format!("no case found at {}", shown(path)));
                return Err(error.help("add it to the `cases` of a suite in trimaran.toml"));
            }
        }
        cases.sort_by(|a, b| a.id().cmp(&b.id()));
        cases.dedup_by(|a, b| a.id() == b.id());
        self.audit(&cases)?;
        cases.extend(unaudited);
        cases.sort_by(|a, b| a.id().cmp(&b.id()));
        Ok(cases)
    }

    /// The one program at `path`, as a suite builds it if it is a suite's case.
    pub fn program(&mut self, path: &Path) -> Result<Case, Error> {
        let path = &*self.chosen_program(path)?;
        let is_folder = self.config.root.join(path).is_dir();
        let is_it = |case: &Case| {
            if is_folder {
                is_main(&case.source) && paths::folder_of(&case.source) == path
            } else {
                case.source == path
            }
        };
        let of_suite = self.of_suites(&[path.to_owned()])?.into_iter().find(is_it);
        of_suite.map_or_else(|| self.lone_program(path, None), Ok)
    }

    /// The one program at `path`, as `[release]` builds it.
    pub fn released(&mut self, path: &Path, release: &Suite) -> Result<Case, Error> {
        (self.prepare)(release)?;
        if let Some(front_end) = &release.front_end {
            front_end.check_installed(&self.config.root)?;
        }
        let path = self.chosen_program(path)?;
        self.lone_program(&path, Some(release))
    }

    /// The entry file that a folder's manifest leads to, or else `path` itself.
    fn chosen_program(&self, path: &Path) -> Result<PathBuf, Error> {
        match Manifest::in_folder(&self.absolute(path))? {
            Some(manifest) => Ok(self.inside(&manifest.program(None)?.entry)),
            None => Ok(path.to_owned()),
        }
    }

    /// The file at `source`, which may lie anywhere, as if it were one of `suite`'s cases.
    pub fn guest(&mut self, source: &Path, suite: Option<&Suite>) -> Result<Case, Error> {
        self.case(source, Vec::new(), suite)
    }

    fn case(
        &mut self,
        source: &Path,
        parts: Vec<PathBuf>,
        suite: Option<&Suite>,
    ) -> Result<Case, Error> {
        let name = name_of(source)?;
        let mut layers = suite.map(|s| s.layers_for(name)).unwrap_or_default();
        let text = self.read(source)?;
        let program = suite.and_then(|suite| suite.program.as_ref());
        let program = program
            .map(|path| self.program_source(path, suite))
            .transpose()?;
        let built = program.as_deref().unwrap_or(source);
        let mut settings_from: BTreeSet<PathBuf> = parts.iter().cloned().collect();
        let mut executable = None;
        if suite.is_none_or(|suite| suite.front_end.is_none()) {
            let mut modules = Vec::new();
            if let Some((package, _)) = self.package_of(built)? {
                modules = self.open_package(&package, built)?;
                let entry = self.absolute(built);
                let mut programs = package.programs.into_iter();
                executable = programs.find(|it| it.entry == entry).map(|it| it.name);
            } else if program.is_none() && self.language_of(source).is_some() {
                modules = self.modules_of(source, &text)?;
            }
            if program.is_none() {
                settings_from.extend(modules);
            }
        }
        for file in &settings_from {
            layers.extend(self.comments(file, &self.read(file)?, suite)?);
        }
        if let Some(program) = program.as_ref().filter(|program| *program != source) {
            if !self.program_layers.contains_key(program) {
                let found = self.comments(program, &self.read(program)?, suite)?;
                self.program_layers.insert(program.clone(), found);
            }
            layers.extend_from_slice(&self.program_layers[program]);
        }
        layers.extend(self.comments(source, &text, suite)?);
        let front_end = suite.and_then(|suite| suite.front_end.clone());
        let producer: Arc<dyn Producer> = match front_end.clone() {
            Some(command) => command,
            None => match self.language_of(built) {
                Some(language) => language.producer.clone(),
                None if self.is_source(built) => Arc::new(Direct),
                None => return Err(self.unknown_kind(built)),
            },
        };
        let found = companions::of(source, self.listings.of(paths::folder_of(source))?);
        Ok(Case {
            suite: suite.map_or(Suite::DEFAULT_NAME, |s| &s.name).to_owned(),
            name: name.to_owned(),
            source: source.to_owned(),
            program,
            executable,
            reads_comments: suite.is_none_or(|suite| suite.comments),
            parts: parts
                .into_iter()
                .filter(|p| self.language_of(p).is_none())
                .collect(),
            settings_from: settings_from.into_iter().collect(),
            producer,
            front_end,
            reference: suite.and_then(|suite| suite.reference.clone()),
            layers,
            expected: found.expected,
            has_expected: found.has_expected,
            stdin: found.stdin,
            test: None,
            is_of_project: false,
        })
    }

    fn comments(
        &self,
        file: &Path,
        text: &[u8],
        suite: Option<&Suite>,
    ) -> Result<Vec<Arc<Layer>>, Error> {
        if extension_of(file) == "bc" || suite.is_some_and(|suite| !suite.comments) {
            return Ok(Vec::new());
        }
        let layers = layers_in(name_of(file)?, text, &self.config.table)?;
        Ok(layers.into_iter().map(Arc::new).collect())
    }

    fn is_excluded(&self, file: &Path, suite: Option<&Suite>) -> bool {
        self.config.exclude.is_match(file)
            || suite.is_some_and(|suite| suite.exclude.is_match(file))
    }

    fn read(&self, file: &Path) -> Result<Vec<u8>, Error> {
        let path = self.config.root.join(file);
        // Reading a pipe or a device might never end.
        if fs::metadata(&path).is_ok_and(|metadata| !metadata.is_file()) {
            return Err(Error::unreadable(file, "it is not a regular file"));
        }
        fs::read(path).map_err(|error| Error::unreadable(file, error))
    }
}

impl Case {
    /// Its suite and its name, which together are unique.
    pub fn id(&self) -> (&str, &str) {
        (&self.suite, &self.name)
    }

    /// The source that its program is built from.
    pub fn built_from(&self) -> &Path {
        self.program.as_ref().unwrap_or(&self.source)
    }

    /// One of the tests in this case's source, as a case of its own.
    pub fn test(&self, name: &str, producer: Arc<dyn Producer>) -> Case {
        let for_test = |layer: &Arc<Layer>| {
            let settings = layer.settings.without_expectations();
            Arc::new(Layer {
                settings,
                ..Layer::clone(layer)
            })
        };
        Case {
            name: format!("{}::{name}", self.name),
            producer,
            reference: None,
            layers: self.layers.iter().map(for_test).collect(),
            has_expected: false,
            stdin: None,
            test: Some(name.to_owned()),
            ..self.clone()
        }
    }

    /// Whether it has `compile-error` on any target.
    pub fn is_meant_not_to_compile(&self) -> bool {
        self.layers
            .iter()
            .any(|layer| layer.settings.compile_error.is_some())
    }

    /// The name in its package's manifest, or else its source's stem, or its folder's name if
    /// that stem is `main`.
    pub fn program_name(&self, root: &Path) -> String {
        if let Some(name) = &self.executable {
            return name.clone();
        }
        let source = paths::tidy(&root.join(&self.source));
        let folder = source.parent().and_then(|folder| folder.file_name());
        let stem = source.file_stem().unwrap_or_default();
        let name = folder.filter(|_| stem == "main").unwrap_or(stem);
        name.to_string_lossy().into_owned()
    }

    fn places(&self) -> impl Iterator<Item = &Path> {
        self.source.ancestors()
    }
}

fn is_main(file: &Path) -> bool {
    let stem = file.file_stem().unwrap_or_default();
    stem.eq_ignore_ascii_case("main") && file.extension().is_some()
}

fn name_of(file: &Path) -> Result<&str, Error> {
    let not_text = || Error::new(format!("the name of {} is not UTF-8", file.display()));
    file.to_str().ok_or_else(|| not_text().help("rename it"))
}

fn shown(path: &Path) -> String {
    if path.as_os_str().is_empty() {
        "this folder".into()
    } else {
        path.display().to_string()
    }
}
