//! The programs of the built-in language that no suite names. Their tests run all the same, since a
//! suite is usually written for something else, such as the inputs of the program itself.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use trimaran_config::{Error, Suite};
use trimaran_files::paths;
use trimaran_packages::{Role, project_above};

use super::parts::{COMMENT_OR_STRING, regex};
use super::{Case, Finder};

const TEST: &str = r"(?-u)#\s*\[\s*test\s*\]";

impl Finder<'_> {
    /// Those at or below `paths`, or else all, that are none of the suites' cases `listed`.
    pub(super) fn unlisted(
        &mut self,
        paths: &[PathBuf],
        listed: &[Case],
    ) -> Result<Vec<Case>, Error> {
        let wanted = self.wanted_suites;
        if !self.wants_tests
            || !wanted.is_empty() && !wanted.iter().any(|it| it == Suite::DEFAULT_NAME)
        {
            return Ok(Vec::new());
        }
        let (everywhere, warned_of) = ([PathBuf::new()], self.other_projects.len());
        let mut files = Vec::new();
        for path in if paths.is_empty() { &everywhere } else { paths } {
            if self.config.root.join(path).is_dir() {
                self.sources_below(path, &mut HashSet::new(), &mut files);
            } else if self.language_of(path).is_some() {
                files.push(path.clone());
            }
        }
        self.other_projects.truncate(warned_of);

        let mut taken: HashSet<PathBuf> = listed.iter().map(|case| case.source.clone()).collect();
        let suites = &self.config.suites;
        let is_left_out = |finder: &Self, file: &Path| {
            finder.is_excluded(file, None) || suites.iter().any(|it| it.exclude.is_match(file))
        };
        let mut cases = Vec::new();
        for file in files {
            // The tests of an entry file that is asked for by name may all be in its modules.
            let may_have_tests = || paths.contains(&file) || self.has_tests(&file);
            if taken.contains(&file) || is_left_out(self, &file) || !may_have_tests() {
                continue;
            }
            let entry = self.tested_with(&file)?;
            if !is_left_out(self, &entry) && taken.insert(entry.clone()) {
                cases.push(self.case(&entry, Vec::new(), None)?);
            }
        }
        Ok(cases)
    }

    /// A folder that cannot be read is none of Trimaran's business, as no suite names it.
    fn sources_below(
        &mut self,
        folder: &Path,
        seen: &mut HashSet<PathBuf>,
        found: &mut Vec<PathBuf>,
    ) {
        let Ok(listing) = self.listings.of(folder) else {
            return;
        };
        let files = listing.files.iter();
        found.extend(
            files
                .filter(|file| self.language_of(file).is_some())
                .cloned(),
        );
        for inner in self.folders_to_enter(folder, seen).unwrap_or_default() {
            self.sources_below(&inner, seen, found);
        }
    }

    fn has_tests(&self, file: &Path) -> bool {
        let code = |text: Vec<u8>| {
            regex(COMMENT_OR_STRING)
                .replace_all(&text, b" ")
                .into_owned()
        };
        self.read(file)
            .is_ok_and(|text| regex(TEST).is_match(&code(text)))
    }

    /// The entry file with whose tests those of `file` run.
    fn tested_with(&mut self, file: &Path) -> Result<PathBuf, Error> {
        let owner = match self.package_of(file)? {
            Some((_, Role::Module(owner))) => Some(owner),
            Some(_) => None,
            None if self.defines_main(file)? => None,
            None => project_above(&paths::tidy(&self.config.root.join(file))),
        };
        Ok(owner.map_or(file.to_owned(), |owner| self.inside(&owner)))
    }
}
