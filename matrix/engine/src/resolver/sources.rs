//! Finds the files that `sources` names.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use trimaran_config::{Error, SourceSet, Template, first_setting};
use trimaran_files::extension_of;
use trimaran_producers::{Case, Globs, matches_nothing};

use crate::Ingredients;

const TEXT_KINDS: &[&str] = &["c", "cc", "cpp", "cxx", "s", "ll"];
const BINARY_KINDS: &[&str] = &["bc", "o", "a"];
const HEADER_KINDS: &[&str] = &["h", "hh", "hpp", "hxx"];

/// When the globs of a cell are expanded.
#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    /// While the cells are planned. A front end may have yet to make some of the files.
    Planning,
    /// When the cell's front end has run, and has perhaps made or removed files.
    AfterFrontEnd,
}

/// Expands the globs of many cells, and remembers what it learnt of the files on the way.
#[derive(Default)]
pub struct SourceFinder {
    globs: Globs,
    /// What each glob found while planning.
    found: HashMap<String, Vec<PathBuf>>,
    /// The files that are known to hold no setting.
    without_settings: HashSet<PathBuf>,
}

impl SourceFinder {
    /// Gives `ingredients` the case's parts and the files of `sets`, with their flags.
    pub fn fill(
        &mut self,
        ingredients: &mut Ingredients,
        root: &Path,
        case: &Case,
        sets: &[SourceSet],
        moment: Moment,
    ) -> Result<(), Error> {
        let mut sources = case.parts.clone();
        ingredients.source_flags.clear();
        for set in sets {
            let found = self.files_of(set, root, case, moment)?;
            for file in found.iter().filter(|_| !set.cflags.is_empty()) {
                let flags = ingredients.source_flags.entry(file.clone()).or_default();
                flags.extend_from_slice(&set.cflags);
            }
            sources.extend(found);
        }
        let mut seen = HashSet::new();
        sources.retain(|source| seen.insert(source.clone()));
        for source in &sources {
            self.refuse_settings_in(source, root, case)?;
        }
        ingredients.sources = sources;
        Ok(())
    }

    /// A file of `sources` is shared between cases, so none of them takes settings from it.
    fn refuse_settings_in(&mut self, source: &Path, root: &Path, case: &Case) -> Result<(), Error> {
        let is_text = is_of(TEXT_KINDS, source);
        if !is_text || !case.reads_comments || self.without_settings.contains(source) {
            return Ok(());
        }
        // If the file cannot be read, its compiler will say so. A pipe might never end.
        let path = Some(root.join(source)).filter(|path| path.is_file());
        let text = path
            .and_then(|path| fs::read(path).ok())
            .unwrap_or_default();
        match first_setting(&source.to_string_lossy(), &text) {
            None => drop(self.without_settings.insert(source.to_owned())),
            Some(_) if case.settings_from.iter().any(|file| file == source) => {}
            Some(place) => {
                let error = place.error("a setting has no effect in a file of `sources`");
                let help = format!("move it to {}, or to a suite in trimaran.toml", case.name);
                return Err(error.help(help));
            }
        }
        Ok(())
    }

    fn files_of(
        &mut self,
        set: &SourceSet,
        root: &Path,
        case: &Case,
        moment: Moment,
    ) -> Result<Vec<PathBuf>, Error> {
        let (glob, pattern) = (&set.glob, &set.glob.template);
        let mut found = Vec::new();
        for meaning in &glob.globs {
            if found.is_empty() {
                found = self.find(meaning, pattern, root, moment)?;
            }
        }
        let may_be_made = moment == Moment::Planning && case.front_end.is_some();
        if found.is_empty() && !glob.may_match_nothing && !may_be_made {
            return Err(matches_nothing(pattern));
        }
        found.retain(|file| file != case.built_from() && !set.exclude.is_match(file));
        let is_linkable = |file: &Path| is_of(TEXT_KINDS, file) || is_of(BINARY_KINDS, file);
        match found.iter().find(|file| !is_linkable(file)) {
            None => Ok(found),
            Some(file) => Err(pattern
                .place
                .error(format!("{} cannot be one of `sources`", file.display()))
                .help("`sources` takes .c, .cc, .cpp, .cxx, .s, .S, .ll, .bc, .o and .a files")),
        }
    }

    fn find(
        &mut self,
        glob: &str,
        pattern: &Template,
        root: &Path,
        moment: Moment,
    ) -> Result<Vec<PathBuf>, Error> {
        let without_headers = |mut found: Vec<PathBuf>| {
            found.retain(|file| !is_of(HEADER_KINDS, file) && !root.join(file).is_dir());
            found
        };
        if moment == Moment::AfterFrontEnd {
            let found = self.globs.find_now(root, glob, &pattern.place);
            return found.map(without_headers);
        }
        if !self.found.contains_key(glob) {
            let found = self.globs.find(root, glob, &pattern.place)?;
            self.found.insert(glob.to_owned(), without_headers(found));
        }
        Ok(self.found[glob].clone())
    }
}

fn is_of(kinds: &[&str], file: &Path) -> bool {
    kinds.contains(&extension_of(file).as_str())
}
