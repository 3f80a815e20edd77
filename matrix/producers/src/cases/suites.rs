//! Finds the cases that the suites' globs name.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use trimaran_config::{Error, Suite, Template};
use trimaran_files::{extension_of, paths};
use trimaran_packages::Role;

use super::listing::Listings;
use super::{Case, Finder, companions, find_files, matches_nothing, name_of};

impl Finder<'_> {
    pub(super) fn of_suites(&mut self, paths: &[PathBuf]) -> Result<Vec<Case>, Error> {
        let wanted: BTreeSet<&Path> = paths.iter().map(PathBuf::as_path).collect();
        let is_wanted = |source: &&PathBuf| {
            wanted.is_empty() || source.ancestors().any(|place| wanted.contains(place))
        };
        let root = &self.config.root;
        let mut cases = Vec::new();
        for suite in self.config.suites.iter().filter(|it| it.project.is_none()) {
            if !suite.prepare.is_empty() {
                if !self.wanted_suites.is_empty() && !self.wanted_suites.contains(&suite.name) {
                    self.unprepared.push(suite.name.clone());
                    continue;
                }
                if !paths.is_empty() && !paths.iter().any(|path| may_cover(suite, root, path)) {
                    continue;
                }
                (self.prepare)(suite)?;
                self.listings = Listings::new(root);
            }
            let sources = self.sources_of(suite)?;
            let names: Result<Vec<&str>, _> = sources.iter().map(|s| name_of(s)).collect();
            suite.check_overrides(&names?)?;
            let before = cases.len();
            for source in sources.iter().filter(is_wanted) {
                cases.push(self.case(source, Vec::new(), Some(suite))?);
            }
            if cases.len() > before {
                suite
                    .front_end
                    .iter()
                    .try_for_each(|f| f.check_installed(root))?;
            }
        }
        Ok(cases)
    }

    /// The source that a suite's `program` names.
    pub(super) fn program_source(
        &mut self,
        written: &Template,
        suite: Option<&Suite>,
    ) -> Result<PathBuf, Error> {
        let root = &self.config.root;
        let path = paths::relative(root, &root.join(written.expand_root(root)));
        let path = self.chosen_program(&path)?;
        let found = if root.join(&path).is_dir() {
            self.main_in(&path, suite.is_some_and(|suite| suite.front_end.is_some()))?
        } else {
            Some(path).filter(|path| root.join(path).is_file())
        };
        let missing = format!(
            "`{}` is neither a source nor a folder with a main",
            written.text
        );
        found.ok_or_else(|| written.place.error(missing))
    }

    pub(super) fn sources_of(&mut self, suite: &Suite) -> Result<BTreeSet<PathBuf>, Error> {
        let root = &self.config.root;
        let is_built_in = suite.front_end.is_none() && suite.program.is_none();
        let mut sources = BTreeSet::new();
        for pattern in &suite.cases {
            let glob = pattern.expand_root(globset::escape(&root.to_string_lossy()).as_ref());
            let mut found = Vec::new();
            for path in find_files(root, &glob, &pattern.place)? {
                if !root.join(&path).is_dir() {
                    if !companions::is_companion(&path) {
                        found.push(path);
                    }
                } else if is_built_in && let Some(manifest) = self.manifest_in(&path)? {
                    let packages = manifest.packages()?;
                    found.extend(
                        packages
                            .iter()
                            .flat_map(|it| it.entries())
                            .map(|it| self.inside(it)),
                    );
                } else {
                    found.extend(self.main_in(&path, suite.front_end.is_some())?);
                }
            }
            if found.is_empty() {
                return Err(matches_nothing(pattern));
            }
            sources.extend(found);
        }
        // A built-in front end finds the modules of a project by itself.
        let mut modules = BTreeSet::new();
        for source in sources.iter().filter(|_| is_built_in) {
            if let Some((package, role)) = self.package_of(source)? {
                if matches!(role, Role::Module(_)) && !self.is_excluded(source, Some(suite)) {
                    self.check_part_of_package(source, &package)?;
                }
                if !(role == Role::Program || role == Role::Library && self.wants_tests) {
                    modules.insert(source.clone());
                }
                continue;
            }
            let main = paths::folder_of(source)
                .join("main")
                .with_extension(extension_of(source));
            if self.language_of(source).is_some() && *source != main && sources.contains(&main) {
                self.check_part(source, &main)?;
                modules.insert(source.clone());
            }
        }
        sources
            .retain(|source| !modules.contains(source) && !self.is_excluded(source, Some(suite)));
        Ok(sources)
    }
}

/// Whether a case of the suite could lie at or below `path`, whatever its `prepare` makes.
fn may_cover(suite: &Suite, root: &Path, path: &Path) -> bool {
    suite.cases.iter().any(|pattern| {
        let glob = paths::relative(root, &root.join(pattern.expand_root(root)));
        let is_plain = |step: &Component| {
            !step
                .as_os_str()
                .to_string_lossy()
                .contains(['*', '?', '[', '{'])
        };
        let start: PathBuf = glob.components().take_while(is_plain).collect();
        start.starts_with(path) || path.starts_with(start)
    })
}
