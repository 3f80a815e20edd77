//! The cases of a folder with a `tri.toml`: its programs and, for their tests, its library.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use trimaran_config::Error;
use trimaran_files::{extension_of, paths};
use trimaran_packages::{Fetching, Graph, MANIFEST, Manifest, Package, Role};

use super::{Case, Finder, companions};

/// The folder of a program's C files.
pub(super) const NATIVE: &str = "native";

impl Finder<'_> {
    /// The manifest in `folder`, if it has one.
    pub(super) fn manifest_in(&mut self, folder: &Path) -> Result<Option<Manifest>, Error> {
        if self.listings.of(folder)?.called(MANIFEST).is_empty() {
            return Ok(None);
        }
        Manifest::in_folder(&self.absolute(folder))
    }

    /// The package that a source of the built-in language is a part of.
    pub(super) fn package_of(&mut self, source: &Path) -> Result<Option<(Package, Role)>, Error> {
        let folder = paths::folder_of(source);
        if self.language_of(source).is_none() || self.outside_packages.contains(folder) {
            return Ok(None);
        }
        if Manifest::above(&self.absolute(folder))?.is_none() {
            self.outside_packages.insert(folder.to_owned());
            return Ok(None);
        }
        Package::holding(&self.absolute(source))
    }

    /// The entry files of a package that are cases. A library is one only for its tests.
    pub(super) fn entries_of(&self, package: &Package) -> Vec<PathBuf> {
        let is_case = |it: &&PathBuf| self.wants_tests || package.library.as_ref() != Some(it);
        let entries = package.entries().filter(is_case);
        entries.map(|entry| self.inside(entry)).collect()
    }

    /// Adds the cases of the package in `folder`. Gives the folders below it that hold others.
    pub(super) fn walk_package(
        &mut self,
        package: &Package,
        seen: &mut HashSet<PathBuf>,
        cases: &mut Vec<Case>,
    ) -> Result<Vec<PathBuf>, Error> {
        let mut nested = Vec::new();
        let mut files = self.gather(&self.inside(&package.folder), seen, &mut nested)?;
        files.retain(|file| !self.config.exclude.is_match(file));
        let (mut parts, others): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| self.is_source(file));
        self.passed_over.extend(others);
        parts.retain(|part| package.entries().all(|entry| self.inside(entry) != *part));
        for part in &parts {
            self.check_part_of_package(part, package)?;
        }
        for entry in self.entries_of(package) {
            if !self.config.exclude.is_match(&entry) {
                cases.push(self.case(&entry, parts.clone(), None)?);
            }
        }
        Ok(nested)
    }

    /// A program that was taken for a module would never run, and nobody would notice.
    pub(super) fn check_part_of_package(
        &mut self,
        part: &Path,
        package: &Package,
    ) -> Result<(), Error> {
        let listing = self.listings.of(paths::folder_of(part))?;
        let problem = if self.defines_main(part)? {
            "a `main`"
        } else if companions::of(part, listing).has_expected {
            "an expected file"
        } else {
            return Ok(());
        };
        let (part, name) = (part.display(), &package.name.value);
        let error = Error::new(format!(
            "{part} is a part of the package `{name}`, but has {problem} of its own"
        ));
        Err(error
            .help("list it as a `[[bin]]` in tri.toml, or make it the main of a folder of its own"))
    }

    /// Fetches what the package needs, before any build is timed. Gives the files whose comments
    /// hold settings for its entry file `source`: the package's own, and never a dependency's.
    pub(super) fn open_package(
        &mut self,
        package: &Package,
        source: &Path,
    ) -> Result<Vec<PathBuf>, Error> {
        if self.fetched_for.insert(package.folder.clone()) {
            Graph::of(package.clone(), Fetching::Allowed)?;
        }
        let mut folders = vec![self.inside(&package.folder)];
        if super::is_main(source) && paths::folder_of(source) != folders[0] {
            folders.push(paths::folder_of(source).to_owned());
        }
        let programs: Vec<_> = package
            .programs
            .iter()
            .map(|it| self.inside(&it.entry))
            .collect();
        let (mut found, warned_of) = (Vec::new(), self.other_projects.len());
        for folder in folders {
            let files = self.gather(&folder, &mut HashSet::new(), &mut Vec::new())?;
            let is_native = |file: &Path| {
                extension_of(file) == "c" && paths::folder_of(file) == folder.join(NATIVE)
            };
            found.extend(files.into_iter().filter(|file| {
                let is_module = self.language_of(file).is_some() && !programs.contains(file);
                file != source && (is_module || is_native(file))
            }));
        }
        self.other_projects.truncate(warned_of);
        Ok(found)
    }

    pub(super) fn absolute(&self, path: &Path) -> PathBuf {
        paths::tidy(&self.config.root.join(path))
    }

    /// An absolute path as seen from the root.
    pub(super) fn inside(&self, path: &Path) -> PathBuf {
        paths::relative(&self.config.root, path)
    }
}
