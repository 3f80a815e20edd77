//! Stops a run in which a file looks like a check, or like a case, and is none.
//!
//! The audit sees the cases before filters and shards thin them out, and it asks what they read on
//! any target. So no way of splitting a run changes its answer.

mod advice;
mod exclude;
mod lookups;
mod names;
mod owners;
mod reads;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use trimaran_config::{
    Error, Expected, FILE_NAME, Input, LookupReader, RunSettings, Suite, Values,
};
use trimaran_files::paths::folder_of;
use trimaran_files::{Encoding, extension_of};

use self::names::{Lookalike, Stream, holds_expected_files};
use self::owners::{Chosen, Owners, source_beside};
use self::reads::{Reads, handed_over, known_targets};
use super::listing::Listing;
use super::{Case, Finder, is_main};

/// What a C driver would compile, and Trimaran does not.
const C_FAMILY: &[&str] = &["c++", "m", "mm"];

/// A file with no NUL in this many bytes is text.
const TEXT_SAMPLE: u64 = 4096;

type Folders = BTreeMap<PathBuf, Rc<Listing>>;

/// A file that none of the chosen cases reads, although it seems to be meant for one.
struct Suspect<'a> {
    file: &'a Path,
    stream: Stream,
    owner: Chosen<'a>,
    suite: Option<&'a Suite>,
}

impl Finder<'_> {
    /// `cases` are the chosen ones, sorted by suite.
    pub(super) fn audit(&mut self, cases: &[Case]) -> Result<(), Error> {
        let config = self.config;
        let folders = self.folders_around(cases);
        self.check_exclude(&config.exclude)?;
        for suite in &config.suites {
            self.check_exclude(&suite.exclude)?;
        }
        let mut reader = LookupReader::default();
        self.check_lookups(cases, &mut reader)?;
        let mut unused: Vec<(&Path, Lookalike, &Listing)> = folders
            .values()
            .flat_map(|listing| listing.files.iter().map(move |file| (file, &**listing)))
            .filter_map(|(file, listing)| Some((file.as_path(), Lookalike::of(file)?, listing)))
            .collect();
        if unused.is_empty() {
            return self.check_passed_over(cases, &unused);
        }
        let targets = known_targets(config);
        let reads: Vec<Reads> = cases
            .iter()
            .map(|case| Reads::of(case, &config.root, &targets, &mut reader))
            .collect();
        let sources = cases.iter().map(|case| &case.source);
        let used = reads.iter().flat_map(Reads::all).chain(sources);
        let used: HashSet<&Path> = used.map(PathBuf::as_path).collect();
        unused.retain(|(file, ..)| !used.contains(file));
        self.check_passed_over(cases, &unused)?;
        if unused.is_empty() {
            return Ok(());
        }

        let chosen: Vec<Chosen> = cases.iter().zip(&reads).collect();
        let mut suspects = Vec::new();
        for of_suite in chosen.chunk_by(|(a, _), (b, _)| a.suite == b.suite) {
            let suite = config
                .suites
                .iter()
                .find(|suite| suite.name == of_suite[0].0.suite);
            let mut owners = Owners::default();
            of_suite.iter().for_each(|&chosen| owners.add(chosen));
            for &(file, ref look, listing) in &unused {
                if let Some(owner) = owners.of(file, look, listing)
                    && !self.is_excluded(file, suite)
                    && (look.is_certain || self.is_text(file))
                {
                    suspects.push(Suspect {
                        file,
                        stream: look.stream,
                        owner,
                        suite,
                    });
                }
            }
        }
        if suspects.is_empty() {
            return Ok(());
        }
        // Only now is it worth reading the cases that were not chosen.
        let mut settled = self.real_files_in_use(cases, &folders, &mut reader);
        suspects.retain(|suspect| settled.insert(self.real_path(suspect.file)));
        match suspects.first() {
            Some(first) => Err(advice::unread(
                first.file,
                first.stream,
                first.owner,
                first.suite,
                suspects.len() - 1,
            )),
            None => Ok(()),
        }
    }

    /// Where the files of `cases` may lie: the folders that were searched for them, those from
    /// theirs up to the root, the folders in these, and all below one that is called `expected`
    /// or the like. A folder that cannot be read, or is another project's, holds none.
    fn folders_around(&mut self, cases: &[Case]) -> Folders {
        let homes: BTreeSet<&Path> = cases.iter().map(|case| folder_of(&case.source)).collect();
        let mut above = homes.clone();
        for home in homes.iter().filter(|home| !home.starts_with("..")) {
            above.extend(home.ancestors());
        }
        let searched = self.listings.known().map(|(folder, _)| folder.clone());
        let mut pending: Vec<PathBuf> = searched.chain(above.iter().map(PathBuf::from)).collect();
        let mut folders = Folders::new();
        while let Some(folder) = pending.pop() {
            if folders.contains_key(&folder) {
                continue;
            }
            let Ok(listing) = self.listings.of(&folder) else {
                continue;
            };
            if above.contains(folder.as_path()) {
                pending.extend_from_slice(&listing.folders);
            } else if !listing.called(FILE_NAME).is_empty() {
                continue;
            } else if folder.ancestors().any(holds_expected_files) {
                let is_real = |inner: &&PathBuf| !self.config.root.join(inner).is_symlink();
                pending.extend(listing.folders.iter().filter(is_real).cloned());
            }
            folders.insert(folder, listing);
        }
        folders
    }

    /// Where no suite says what the cases are, a source must not be left out in silence: one in a
    /// language of the C family among the cases, or one of any kind that has an expected file.
    fn check_passed_over(
        &self,
        cases: &[Case],
        unused: &[(&Path, Lookalike, &Listing)],
    ) -> Result<(), Error> {
        if self.passed_over.is_empty() {
            return Ok(());
        }
        let homes: HashSet<&Path> = cases.iter().map(|case| folder_of(&case.source)).collect();
        let mains = cases.iter().filter(|case| is_main(&case.source));
        let of_mains: HashSet<&Path> = mains.map(|case| folder_of(&case.source)).collect();
        let above_mains: HashSet<&Path> = of_mains.iter().copied().map(folder_of).collect();
        let is_among_cases = |file: &&PathBuf| {
            let folder = folder_of(file);
            C_FAMILY.contains(&extension_of(file).as_str())
                && (homes.contains(folder)
                    || folder.ancestors().any(|above| of_mains.contains(above))
                    || (is_main(file) && above_mains.contains(folder_of(folder))))
        };
        let with_expected_file = unused
            .iter()
            .filter(|(file, look, _)| {
                look.is_certain && look.stream == Stream::Stdout && self.passed_over.contains(*file)
            })
            .filter_map(|(file, look, listing)| {
                let name = &look.case_names[0];
                // Beside `a.c`, the `a.h` is not what `a.expected` was meant for.
                let name_has_case = listing
                    .with_stem(name)
                    .chain(listing.called(name))
                    .any(|other| self.is_source(other));
                source_beside(file, name, listing).filter(|_| !name_has_case)
            })
            .filter(|source| self.passed_over.contains(*source));
        match self
            .passed_over
            .iter()
            .filter(is_among_cases)
            .chain(with_expected_file)
            .next()
        {
            Some(source) => Err(advice::passed_over(source, &self.kinds())),
            None => Ok(()),
        }
    }

    /// All that any case of the project uses, chosen or not. One that is broken uses nothing.
    fn real_files_in_use(
        &mut self,
        chosen: &[Case],
        folders: &Folders,
        reader: &mut LookupReader,
    ) -> HashSet<PathBuf> {
        let config = self.config;
        let known: HashSet<(&str, &Path)> = chosen
            .iter()
            .map(|case| (&*case.suite, &*case.source))
            .collect();
        let mut sources = Vec::new();
        for suite in &config.suites {
            let found = self.sources_of(suite).into_iter().flatten();
            sources.extend(found.map(|source| (Some(suite), source)));
        }
        for (folder, listing) in folders.iter().filter(|_| config.suites.is_empty()) {
            match self.main_in(folder, false) {
                Ok(Some(main)) => sources.push((None, main)),
                _ => {
                    let files = listing.files.iter().filter(|file| self.is_source(file));
                    sources.extend(files.map(|source| (None, source.clone())));
                }
            }
        }
        let mut others = Vec::new();
        for (suite, source) in sources {
            if !known.contains(&(suite.map_or(Suite::DEFAULT_NAME, |s| &s.name), &*source)) {
                others.extend(self.case(&source, Vec::new(), suite));
            }
        }
        let targets = known_targets(config);
        let mut files = HashSet::new();
        for case in chosen.iter().chain(&others) {
            let reads = Reads::of(case, &config.root, &targets, reader);
            files.extend(reads.all().cloned());
            files.extend(handed_over(case, &config.root));
            files.insert(case.source.clone());
        }
        for test in config.release.iter().flat_map(|it| it.smoke_tests()) {
            let layer = &test.layer;
            files.extend(test.source.iter().map(|source| source.value.clone().into()));
            let values = Values::new(&config.root, Path::new(""));
            let smoke = RunSettings::resolve(&[layer], values);
            let lookups = layer.settings.lookups.iter();
            files.extend(lookups.map(|lookup| lookup.file(layer, values)));
            if let Some(Expected::File(file)) = smoke.expected_file {
                files.insert(file);
            }
            if let Some(Input::File(file)) = smoke.stdin {
                files.insert(file);
            }
        }
        files.iter().map(|file| self.real_path(file)).collect()
    }

    /// A file that is read through a symlink is read.
    fn real_path(&self, file: &Path) -> PathBuf {
        let path = self.config.root.join(file);
        path.canonicalize().unwrap_or(path)
    }

    /// A compiler's `a.out` is no expected output.
    fn is_text(&self, file: &Path) -> bool {
        let path = self.config.root.join(file);
        let mut start = Vec::new();
        path.is_file()
            && File::open(path)
                .and_then(|file| file.take(TEXT_SAMPLE).read_to_end(&mut start))
                .is_ok()
            && (!start.contains(&0) || Encoding::of_mark(&start).is_some())
    }
}
