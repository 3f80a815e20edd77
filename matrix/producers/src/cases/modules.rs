//! The files that a built-in front end adds to a program by itself. Their settings count as those
//! of a folder case's parts do, however the program was chosen.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use trimaran_config::Error;
use trimaran_files::{extension_of, paths};

use super::packages::NATIVE;
use super::parts::{COMMENT_OR_STRING, regex};
use super::{Finder, is_main};

const IMPORT: &str = r"(?-u)\b(?:use|mod)\s([^;]*);";

impl Finder<'_> {
    /// The modules of the program at `source`, whose text is `text`, and its native files.
    pub(super) fn modules_of(&mut self, source: &Path, text: &[u8]) -> Result<Vec<PathBuf>, Error> {
        let (folder, extension) = (paths::folder_of(source), extension_of(source));
        let listing = self.listings.of(folder)?;
        let mut found = Vec::new();
        let mut pending = self.imported_by(text, source)?;
        if is_main(source) {
            let beside = listing.files.iter();
            pending.extend(
                beside
                    .filter(|file| extension_of(file) == extension)
                    .cloned(),
            );
            if listing.has_folder(NATIVE) {
                let native = self.listings.of(&folder.join(NATIVE))?;
                found.extend(
                    native
                        .files
                        .iter()
                        .filter(|file| extension_of(file) == "c")
                        .cloned(),
                );
            }
        }
        let mut seen = BTreeSet::from([source.to_owned()]);
        while let Some(file) = pending.pop() {
            // A file that cannot be read is the front end's to report.
            if seen.insert(file.clone())
                && self.defines_main(&file).is_ok_and(|is_program| !is_program)
            {
                pending.extend(self.imported_by(&self.read(&file)?, source)?);
                found.push(file);
            }
        }
        Ok(found)
    }

    /// The files that the imports in `text` name. Their paths start at the folder of `source`.
    fn imported_by(&mut self, text: &[u8], source: &Path) -> Result<Vec<PathBuf>, Error> {
        let suffix = format!(".{}", extension_of(source));
        let code = regex(COMMENT_OR_STRING).replace_all(text, b" ");
        let mut files = Vec::new();
        for import in regex(IMPORT).captures_iter(&code) {
            let path = String::from_utf8_lossy(&import[1]);
            let words = path.split(|c: char| !c.is_alphanumeric() && c != '_');
            let mut folder = paths::folder_of(source).to_owned();
            for word in words.filter(|word| !["", "crate"].contains(word)) {
                let listing = self.listings.of(&folder)?;
                let file = listing.find(word, &suffix);
                files.extend(file.cloned());
                if listing.has_folder(word) {
                    folder.push(word);
                } else if folder == paths::folder_of(source) {
                    // The rest names items of this module, or of the standard library.
                    break;
                }
            }
        }
        Ok(files)
    }
}
