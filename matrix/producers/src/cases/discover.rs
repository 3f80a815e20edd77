//! Finds cases where no suite names them: every source is one, unless its folder holds a `main`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use trimaran_config::{Error, FILE_NAME, Suite};
use trimaran_files::paths;
use trimaran_packages::{MANIFEST, Role};

use super::{Case, Finder, companions, is_main, shown};

impl Finder<'_> {
    pub(super) fn discover(&mut self, path: &Path) -> Result<Vec<Case>, Error> {
        let is_folder = self.config.root.join(path).is_dir();
        if is_folder && self.is_other_project(path) {
            let error = Error::new(format!("{} has a {FILE_NAME} of its own", shown(path)));
            return Err(error.help("run Trimaran in that folder"));
        }
        let mut cases = Vec::new();
        let folder = if is_folder {
            path
        } else {
            paths::folder_of(path)
        };
        let exclude = &self.config.exclude;
        if exclude.is_match(path) && !is_folder {
            let error = Error::new(format!("no case found at {}", shown(path)));
            return Err(error.help("the `exclude` of `[matrix]` in trimaran.toml leaves it out"));
        }
        if !is_folder && let Some((package, role)) = self.package_of(path)? {
            let entry = match role {
                Role::Module(owner) => self.inside(&owner),
                Role::Library | Role::Program => path.to_owned(),
            };
            self.walk(
                &self.inside(&package.folder),
                &mut HashSet::new(),
                &mut cases,
            )?;
            cases.retain(|case| case.source == entry);
            if cases.is_empty() {
                let error = Error::new(format!("{} is a part of a library", shown(path)));
                return Err(error.help("`trimaran test` runs a library's tests"));
            }
            return Ok(cases);
        }
        match self
            .main_in(folder, false)?
            .filter(|main| !exclude.is_match(main))
        {
            _ if is_folder => self.walk(path, &mut HashSet::new(), &mut cases)?,
            _ if !self.is_source(path) => return Err(self.unknown_kind(path)),
            Some(main) if main == path || !self.defines_main(path)? => {
                self.walk(folder, &mut HashSet::new(), &mut cases)?;
                cases.retain(|case| case.source == main);
            }
            _ => cases.push(self.case(path, Vec::new(), None)?),
        }
        if cases.is_empty() && is_folder && self.manifest_in(path)?.is_some() {
            let error = Error::new(format!("no program found in {}", shown(path)));
            return Err(error.help("`trimaran test` runs a library's tests"));
        }
        if cases.is_empty() {
            let error = Error::new(format!("no case found in {}", shown(path)));
            return Err(error.help(format!(
                "a case is one of these kinds of file: {}. For your own compiler's sources, \
                 `trimaran init` writes a config",
                self.kinds()
            )));
        }
        Ok(cases)
    }

    /// A program for `build`, `run` or `release`. Unlike a folder case, it may lie among other
    /// programs. Parts are only looked for where `suite` does not say what it is made of.
    pub(super) fn lone_program(
        &mut self,
        path: &Path,
        suite: Option<&Suite>,
    ) -> Result<Case, Error> {
        let has_front_end = suite.is_some_and(|suite| suite.front_end.is_some());
        let lists_parts = suite
            .and_then(|suite| suite.layer.settings.sources.as_ref())
            .is_some_and(|globs| !globs.is_empty());
        let source = if self.config.root.join(path).is_dir() {
            self.main_in(path, has_front_end)?.ok_or_else(|| {
                let error = Error::new(format!("{} holds no main source", shown(path)));
                error.help("name a file, or a folder with a `main.tri`, `main.c` or `main.ll`")
            })?
        } else {
            path.to_owned()
        };
        let mut parts = Vec::new();
        if is_main(&source) && self.language_of(&source).is_none() && !has_front_end && !lists_parts
        {
            let folder = paths::folder_of(&source);
            for file in self.gather(folder, &mut HashSet::new(), &mut Vec::new())? {
                let is_part = self.is_source(&file) && self.language_of(&file).is_none();
                let exclude = &self.config.exclude;
                let is_left_out = exclude.is_match(&file) && !exclude.is_match(&source);
                if is_part && !is_left_out && file != source && !self.defines_main(&file)? {
                    parts.push(file);
                }
            }
        }
        self.case(&source, parts, suite)
    }

    fn walk(
        &mut self,
        folder: &Path,
        seen: &mut HashSet<PathBuf>,
        cases: &mut Vec<Case>,
    ) -> Result<(), Error> {
        if let Some(package) = self.manifest_in(folder)?.and_then(|it| it.package) {
            let nested = self.walk_package(&package, seen, cases)?;
            return nested.iter().try_for_each(|it| self.walk(it, seen, cases));
        }
        let mut folders = Vec::new();
        let main = self.main_in(folder, false)?;
        let main = main.filter(|main| !self.config.exclude.is_match(main));
        let mut files = if main.is_some() {
            self.gather(folder, seen, &mut folders)?
        } else {
            folders = self.folders_to_enter(folder, seen)?;
            self.listings.of(folder)?.files.clone()
        };
        files.retain(|file| !self.config.exclude.is_match(file));
        let (mut sources, others): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| self.is_source(file));
        self.passed_over.extend(others);
        if let Some(main) = main {
            sources.retain(|source| *source != main);
            for part in &sources {
                self.check_part(part, &main)?;
            }
            cases.push(self.case(&main, sources, None)?);
        } else {
            for source in &sources {
                cases.push(self.case(source, Vec::new(), None)?);
            }
        }
        folders
            .iter()
            .try_for_each(|folder| self.walk(folder, seen, cases))
    }

    /// The files of a folder case: those in and below its folder, up to the folders that hold a
    /// `main` or a manifest of their own, which are added to `nested`.
    pub(super) fn gather(
        &mut self,
        folder: &Path,
        seen: &mut HashSet<PathBuf>,
        nested: &mut Vec<PathBuf>,
    ) -> Result<Vec<PathBuf>, Error> {
        let mut files = self.listings.of(folder)?.files.clone();
        for inner in self.folders_to_enter(folder, seen)? {
            let is_package = !self.listings.of(&inner)?.called(MANIFEST).is_empty();
            if is_package || self.main_in(&inner, false)?.is_some() {
                nested.push(inner);
            } else {
                files.extend(self.gather(&inner, seen, nested)?);
            }
        }
        Ok(files)
    }

    /// A symlink is followed unless it leads to a folder that was seen, or to one above it, so
    /// loops end.
    pub(super) fn folders_to_enter(
        &mut self,
        folder: &Path,
        seen: &mut HashSet<PathBuf>,
    ) -> Result<Vec<PathBuf>, Error> {
        let root = &self.config.root;
        let real = |path: &Path| {
            root.join(path)
                .canonicalize()
                .map_err(|e| Error::unreadable(path, e))
        };
        seen.extend(real(folder)?.ancestors().map(Path::to_owned));
        let mut folders = self.listings.of(folder)?.folders.clone();
        folders.sort_by_cached_key(|inner| root.join(inner).is_symlink());
        let mut wanted = Vec::new();
        for inner in folders {
            if self.config.exclude.covers(&inner) {
                continue;
            }
            if self.is_other_project(&inner) {
                self.other_projects.push(inner);
            } else if seen.insert(real(&inner)?) {
                wanted.push(inner);
            }
        }
        Ok(wanted)
    }

    fn is_other_project(&self, folder: &Path) -> bool {
        let config = self.config.root.join(folder).join(FILE_NAME).canonicalize();
        let own = self
            .config
            .file
            .as_ref()
            .and_then(|file| file.canonicalize().ok());
        config.is_ok_and(|config| Some(config) != own)
    }

    /// With `any_kind`, also a source in a language that only a suite's front end knows.
    pub(super) fn main_in(
        &mut self,
        folder: &Path,
        any_kind: bool,
    ) -> Result<Option<PathBuf>, Error> {
        let listing = self.listings.of(folder)?;
        let is_program = |file: &&PathBuf| {
            if any_kind {
                !companions::is_companion(file)
            } else {
                self.is_source(file)
            }
        };
        let mut mains = listing.with_stem("main").filter(is_program);
        match (mains.next(), mains.next()) {
            (Some(one), Some(other)) => {
                let message = format!(
                    "both {} and {} are a folder's main",
                    shown(one),
                    shown(other)
                );
                Err(Error::new(message).help("a folder is one case: rename or move one of them"))
            }
            (main, _) => Ok(main.cloned()),
        }
    }
}
