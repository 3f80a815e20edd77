//! Finds the cases: by a suite's globs, or by looking through folders.

mod companions;
mod discover;
mod glob;
mod listing;
mod parts;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use trimaran_config::{Config, Error, FrontEndCommand, Layer, Reference, Suite, layers_in};
use trimaran_files::{extension_of, paths};
use trimaran_worker::Workers;

use self::listing::Listings;
use crate::{Direct, FrontEnd};

pub use glob::{find_files, matches_nothing};

/// One program, before targets come into it.
#[derive(Clone)]
pub struct Case {
    pub suite: String,
    pub name: String,
    /// This and the other paths are from the root.
    pub source: PathBuf,
    /// The other sources of a folder case.
    pub parts: Vec<PathBuf>,
    pub front_end: Arc<dyn FrontEnd>,
    /// The same, if it is a command of the user's.
    pub outside_front_end: Option<Arc<FrontEndCommand>>,
    pub reference: Option<Arc<Reference>>,
    pub layers: Vec<Arc<Layer>>,
    /// Where its expected output is, or would be blessed to, unless a setting says otherwise.
    pub expected: PathBuf,
    pub has_expected: bool,
    pub stdin: Option<PathBuf>,
    /// The name of a test in the source, which checks itself. The program gets it as its argument.
    pub test: Option<String>,
}

/// A language whose front end is built in. It finds a project's other files in that language.
#[derive(Clone)]
pub struct Language {
    pub extension: &'static str,
    pub front_end: Arc<dyn FrontEnd>,
    /// A regular expression that finds the definition of `main`.
    pub main_pattern: &'static str,
}

pub struct Finder<'a> {
    config: &'a Config,
    languages: &'a [Language],
    workers: &'a Workers,
    listings: Listings<'a>,
    /// Folders that were passed over because they have a config of their own.
    pub other_projects: Vec<PathBuf>,
}

impl<'a> Finder<'a> {
    pub fn new(config: &'a Config, languages: &'a [Language], workers: &'a Workers) -> Self {
        Finder {
            config,
            languages,
            workers,
            listings: Listings::new(&config.root),
            other_projects: Vec::new(),
        }
    }

    /// The cases at or below `paths`, which are from the root, or else all cases. Each path must
    /// have one. They are sorted by suite and name.
    pub fn cases(&mut self, paths: &[PathBuf]) -> Result<Vec<Case>, Error> {
        let mut cases = Vec::new();
        if self.config.suites.is_empty() {
            let everywhere = [PathBuf::new()];
            for path in if paths.is_empty() { &everywhere } else { paths } {
                cases.extend(self.discover(path)?);
            }
        } else {
            cases = self.of_suites(paths)?;
            let covered: BTreeSet<&Path> = cases.iter().flat_map(Case::places).collect();
            if let Some(path) = paths.iter().find(|path| !covered.contains(path.as_path())) {
                let error = Error::new(format!("no case found at {}", shown(path)));
                return Err(error.help("add it to the `cases` of a suite in trimaran.toml"));
            }
        }
        cases.sort_by(|a, b| a.id().cmp(&b.id()));
        cases.dedup_by(|a, b| a.id() == b.id());
        Ok(cases)
    }

    /// The one program at `path`, as a suite builds it if it is a suite's case.
    pub fn program(&mut self, path: &Path) -> Result<Case, Error> {
        let is_folder = self.config.root.join(path).is_dir();
        let is_it = |case: &Case| match is_folder {
            true => is_main(&case.source) && paths::folder_of(&case.source) == path,
            false => case.source == path,
        };
        let of_suite = self.of_suites(&[path.to_owned()])?.into_iter().find(is_it);
        of_suite.map_or_else(|| self.lone_program(path, None), Ok)
    }

    /// The one program at `path`, as `[release]` builds it.
    pub fn released(&mut self, path: &Path, release: &Suite) -> Result<Case, Error> {
        if let Some(front_end) = &release.front_end {
            front_end.check_installed(&self.config.root)?;
        }
        self.lone_program(path, Some(release))
    }

    /// The file at `source`, which may lie anywhere, as if it were one of `suite`'s cases.
    pub fn guest(&mut self, source: &Path, suite: Option<&Suite>) -> Result<Case, Error> {
        self.case(source, Vec::new(), suite)
    }

    fn of_suites(&mut self, paths: &[PathBuf]) -> Result<Vec<Case>, Error> {
        let wanted: BTreeSet<&Path> = paths.iter().map(PathBuf::as_path).collect();
        let is_wanted = |source: &&PathBuf| {
            wanted.is_empty() || source.ancestors().any(|place| wanted.contains(place))
        };
        let root = &self.config.root;
        let mut cases = Vec::new();
        for suite in &self.config.suites {
            let sources = self.sources_of(suite)?;
            let names: Result<Vec<&str>, _> = sources.iter().map(|s| name_of(s)).collect();
            suite.check_overrides(&names?)?;
            let before = cases.len();
            for source in sources.iter().filter(is_wanted) {
                cases.push(self.case(source, Vec::new(), Some(suite))?);
            }
            if cases.len() > before {
                self.check_for_orphans(&cases[before..])?;
                suite
                    .front_end
                    .iter()
                    .try_for_each(|f| f.check_installed(root))?;
                suite
                    .reference
                    .iter()
                    .try_for_each(|r| r.check_installed(root))?;
            }
        }
        Ok(cases)
    }

    /// Other suites and tools may have expected files among a suite's cases, so only one with no
    /// source of any kind beside it, or an `expected.txt` beside a case that would be compared
    /// with nothing, is known to be a mistake.
    fn check_for_orphans(&mut self, cases: &[Case]) -> Result<(), Error> {
        let by_default = |case: &&Case| case.layers.iter().all(|l| l.settings.expected.is_none());
        let folders = cases
            .iter()
            .filter(by_default)
            .map(|case| paths::folder_of(&case.source));
        let named_elsewhere = cases.iter().filter(|case| !by_default(case));
        let named_elsewhere: BTreeSet<_> = named_elsewhere
            .map(|c| paths::folder_of(&c.source))
            .collect();
        let unchecked = cases
            .iter()
            .filter(|case| !case.has_expected && case.reference.is_none());
        let unchecked: BTreeSet<_> = unchecked.map(|c| paths::folder_of(&c.source)).collect();
        for folder in folders
            .collect::<BTreeSet<_>>()
            .difference(&named_elsewhere)
        {
            let listing = self.listings.of(folder)?;
            let passed_over =
                companions::without_main(&listing).filter(|_| unchecked.contains(folder));
            if let Some(file) = companions::orphan(&listing).or(passed_over) {
                return Err(companions::read_by_no_case(file));
            }
        }
        Ok(())
    }

    fn sources_of(&mut self, suite: &Suite) -> Result<BTreeSet<PathBuf>, Error> {
        let root = &self.config.root;
        let mut sources = BTreeSet::new();
        for pattern in &suite.cases {
            let glob = pattern.expand_root(globset::escape(&root.to_string_lossy()).as_ref());
            let mut found = Vec::new();
            for path in find_files(root, &glob, &pattern.place)? {
                match root.join(&path).is_dir() {
                    true => found.extend(self.main_in(&path, suite.front_end.is_some())?),
                    false if companions::is_companion(&path) => {}
                    false => found.push(path),
                }
            }
            if found.is_empty() {
                return Err(matches_nothing(pattern));
            }
            sources.extend(found);
        }
        // A built-in front end finds the modules of a project by itself.
        let mut modules = BTreeSet::new();
        for source in sources.iter().filter(|_| suite.front_end.is_none()) {
            let main = paths::folder_of(source)
                .join("main")
                .with_extension(extension_of(source));
            if self.language_of(source).is_some() && *source != main && sources.contains(&main) {
                self.check_part(source, &main)?;
                modules.insert(source.clone());
            }
        }
        sources.retain(|source| !modules.contains(source) && !suite.exclude.is_match(source));
        Ok(sources)
    }

    fn case(
        &mut self,
        source: &Path,
        parts: Vec<PathBuf>,
        suite: Option<&Suite>,
    ) -> Result<Case, Error> {
        let name = name_of(source)?;
        let mut layers = suite.map(|s| s.layers_for(name)).unwrap_or_default();
        for file in parts.iter().map(PathBuf::as_path).chain([source]) {
            let text = self.read(file)?;
            if extension_of(file) != "bc" {
                let found = layers_in(name_of(file)?, &text, &self.config.table)?;
                layers.extend(found.into_iter().map(Arc::new));
            }
        }
        let outside_front_end = suite.and_then(|suite| suite.front_end.clone());
        let front_end: Arc<dyn FrontEnd> = match outside_front_end.clone() {
            Some(command) => command,
            None => match self.language_of(source) {
                Some(language) => language.front_end.clone(),
                None if self.is_source(source) => Arc::new(Direct),
                None => return Err(self.unknown_kind(source)),
            },
        };
        let found = companions::of(source, self.listings.of(paths::folder_of(source))?);
        Ok(Case {
            suite: suite.map_or(Suite::DEFAULT_NAME, |s| &s.name).to_owned(),
            name: name.to_owned(),
            source: source.to_owned(),
            parts: parts
                .into_iter()
                .filter(|p| self.language_of(p).is_none())
                .collect(),
            front_end,
            outside_front_end,
            reference: suite.and_then(|suite| suite.reference.clone()),
            layers,
            expected: found.expected,
            has_expected: found.has_expected,
            stdin: found.stdin,
            test: None,
        })
    }

    fn read(&self, file: &Path) -> Result<Vec<u8>, Error> {
        let path = self.config.root.join(file);
        // Reading a pipe or a device might never end.
        if fs::metadata(&path).is_ok_and(|metadata| !metadata.is_file()) {
            return Err(Error::unreadable(file, "it is not a regular file"));
        }
        fs::read(path).map_err(|error| Error::unreadable(file, error))
    }

    fn language_of(&self, file: &Path) -> Option<&'a Language> {
        let extension = extension_of(file);
        self.languages.iter().find(|l| l.extension == extension)
    }

    fn extensions(&self) -> impl Iterator<Item = &'static str> {
        let built_in = self.languages.iter().map(|language| language.extension);
        built_in.chain(["ll", "bc", "c"])
    }

    fn is_source(&self, file: &Path) -> bool {
        let extension = extension_of(file);
        self.extensions().any(|known| known == extension)
    }

    fn kinds(&self) -> String {
        format!(".{}", self.extensions().collect::<Vec<_>>().join(", ."))
    }

    fn unknown_kind(&self, file: &Path) -> Error {
        let error = Error::new(format!("{} is not a known kind of source", shown(file)));
        error.help(format!(
            "Trimaran builds {} files. For others, give a suite in trimaran.toml a `frontend`",
            self.kinds()
        ))
    }
}

impl Case {
    pub fn id(&self) -> (&str, &str) {
        (&self.suite, &self.name)
    }

    /// One of the tests in this case's source, as a case of its own.
    pub fn test(&self, name: &str, front_end: Arc<dyn FrontEnd>) -> Case {
        let for_test = |layer: &Arc<Layer>| {
            let settings = layer.settings.without_expectations();
            Arc::new(Layer {
                settings,
                ..Layer::clone(layer)
            })
        };
        Case {
            name: format!("{}::{name}", self.name),
            front_end,
            reference: None,
            layers: self.layers.iter().map(for_test).collect(),
            has_expected: false,
            stdin: None,
            test: Some(name.to_owned()),
            ..self.clone()
        }
    }

    pub fn is_meant_not_to_compile(&self) -> bool {
        self.layers
            .iter()
            .any(|layer| !layer.settings.compile_error.is_empty())
    }

    /// Its source's stem, or its folder's name if that stem is `main`.
    pub fn program_name(&self, root: &Path) -> String {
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
    match path.as_os_str().is_empty() {
        true => "this folder".into(),
        false => path.display().to_string(),
    }
}
