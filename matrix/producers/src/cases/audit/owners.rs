//! Which chosen case, if any, a file that looks like a check can belong to.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use trimaran_files::paths::folder_of;

use super::names::{Lookalike, Stream, holds_expected_files, lower_case_name};
use super::reads::{Reads, has_reference_output};
use crate::Case;
use crate::cases::is_main;
use crate::cases::listing::Listing;

/// A chosen case, and what it reads.
pub type Chosen<'a> = (&'a Case, &'a Reads);

/// The chosen cases of one suite, by the names and places that their files may have.
#[derive(Default)]
pub struct Owners<'a> {
    /// By folder and lower-case name. A folder case is also in its folder's folder.
    beside: HashMap<(&'a Path, String), Vec<Chosen<'a>>>,
    /// A case that lacks a file for the stream, by lower-case name.
    lacking_by_name: HashMap<(Stream, String), Chosen<'a>>,
    /// The same, by folder.
    lacking_by_folder: HashMap<(Stream, &'a Path), Chosen<'a>>,
}

impl<'a> Owners<'a> {
    pub fn add(&mut self, chosen: Chosen<'a>) {
        let (case, reads) = chosen;
        let folder = folder_of(&case.source);
        let mut names = vec![
            (folder, lower_case_name(&case.source)),
            (folder, lower_case_name(&case.source.with_extension(""))),
        ];
        if is_main(&case.source) {
            names.push((folder, String::new()));
            names.extend(
                folder
                    .parent()
                    .map(|above| (above, lower_case_name(folder))),
            );
        }
        for (folder, name) in names {
            for stream in [Stream::Stdout, Stream::Stdin] {
                if reads.lacks(stream) {
                    self.lacking_by_folder
                        .entry((stream, folder))
                        .or_insert(chosen);
                    if !name.is_empty() {
                        self.lacking_by_name
                            .entry((stream, name.clone()))
                            .or_insert(chosen);
                    }
                }
            }
            self.beside.entry((folder, name)).or_default().push(chosen);
        }
        // In `t/foo/test.c`, the folder gives the name.
        if reads.lacks(Stream::Stdout) {
            let name = lower_case_name(folder);
            if !name.is_empty() {
                self.lacking_by_name
                    .entry((Stream::Stdout, name))
                    .or_insert(chosen);
            }
        }
    }

    /// The case that `file` was meant for. `listing` is that of its folder.
    pub fn of(&self, file: &Path, look: &Lookalike, listing: &Listing) -> Option<Chosen<'a>> {
        let (folder, stream) = (folder_of(file), look.stream);
        let wants_it = |(case, reads): &Chosen| {
            look.is_certain || (reads.lacks(stream) && !has_reference_output(case))
        };
        for name in &look.case_names {
            if let Some(cases) = self.beside.get(&(folder, name.clone())) {
                return cases.iter().copied().find(wants_it);
            }
            if source_beside(file, name, listing).is_some() {
                return None;
            }
        }
        // It has no source, so it may be that of a case which lacks one, and lies elsewhere or was renamed.
        let is_apart = folder.ancestors().any(holds_expected_files);
        let mut names = look
            .case_names
            .iter()
            .filter(|_| look.is_certain || is_apart);
        let by_name = names.find_map(|name| self.lacking_by_name.get(&(stream, name.clone())));
        let by_folder = || {
            let is_plain = look.is_certain || lower_case_name(file).starts_with("expected");
            let home = if holds_expected_files(folder) {
                folder_of(folder)
            } else {
                folder
            };
            let mut folders = [folder, home].into_iter().filter(|_| is_plain);
            folders.find_map(|folder| self.lacking_by_folder.get(&(stream, folder)))
        };
        by_name.or_else(by_folder).copied().filter(wants_it)
    }
}

/// The file called `name` or `name.EXT`, in whatever language, that `file` goes with.
pub fn source_beside<'l>(file: &Path, name: &str, listing: &'l Listing) -> Option<&'l PathBuf> {
    let name = if name.is_empty() { "main" } else { name };
    // With no extension, it is more likely a program that was left behind than a source.
    let mut named = listing
        .with_stem(name)
        .chain(listing.called(name).iter().filter(|_| name.contains('.')));
    named
        .find(|other| *other != file && Lookalike::of(Path::new(&lower_case_name(other))).is_none())
}
