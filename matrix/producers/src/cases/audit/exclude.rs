//! An `exclude` that matches no file is a typo, or outlived its file.

use std::collections::BTreeSet;
use std::path::Path;

use trimaran_config::{Error, Exclude};
use trimaran_files::paths;
use walkdir::WalkDir;

use crate::Finder;

impl Finder<'_> {
    pub(super) fn check_exclude(&self, exclude: &Exclude) -> Result<(), Error> {
        let root = &self.config.root;
        let mut unused: BTreeSet<usize> = (0..exclude.patterns.len()).collect();
        let strike_out = |unused: &mut BTreeSet<usize>, file: &Path| {
            for index in exclude.matches(file) {
                unused.remove(&index);
            }
        };
        // The folders of the cases are read already, and nearly always hold the match.
        for file in self
            .listings
            .known()
            .flat_map(|(_, listing)| &listing.files)
        {
            if unused.is_empty() {
                break;
            }
            strike_out(&mut unused, file);
        }
        while let Some(&index) = unused.first() {
            let pattern = &exclude.patterns[index];
            let literal = pattern
                .value
                .split(['*', '?', '[', '{'])
                .next()
                .unwrap_or_default();
            let start = literal.rsplit_once('/').map_or("", |(folder, _)| folder);
            let mut entries = WalkDir::new(root.join(start))
                .follow_links(true)
                .into_iter()
                .flatten();
            let found = entries.any(|entry| {
                if !entry.file_type().is_dir() {
                    strike_out(&mut unused, &paths::relative(root, entry.path()));
                }
                !unused.contains(&index)
            });
            if !found {
                let text = pattern.value.trim_end_matches('/');
                let help = if root.join(text).is_dir() {
                    format!("for all that is in this folder, write `{text}/*`")
                } else {
                    "a pattern must match a file's whole path from the config's folder, and `*` \
                     matches anything. Mend it or delete it"
                        .to_owned()
                };
                let message = format!("`{}` in `exclude` matches no file", pattern.value);
                return Err(pattern.error(message).help(help));
            }
        }
        Ok(())
    }
}
