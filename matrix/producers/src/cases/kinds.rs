//! The kinds of source that need no front end of the user's.

use std::path::Path;

use trimaran_config::Error;
use trimaran_files::extension_of;

use super::{Finder, Language, shown};

impl<'a> Finder<'a> {
    pub(super) fn language_of(&self, file: &Path) -> Option<&'a Language> {
        let extension = extension_of(file);
        self.languages.iter().find(|l| l.extension == extension)
    }

    fn extensions(&self) -> impl Iterator<Item = &'static str> {
        let built_in = self.languages.iter().map(|language| language.extension);
        built_in.chain(["ll", "bc", "c", "cc", "cpp", "cxx"])
    }

    pub(super) fn is_source(&self, file: &Path) -> bool {
        let extension = extension_of(file);
        self.extensions().any(|known| known == extension)
    }

    pub(super) fn kinds(&self) -> String {
        format!(".{}", self.extensions().collect::<Vec<_>>().join(", ."))
    }

    pub(super) fn unknown_kind(&self, file: &Path) -> Error {
        let error = Error::new(format!("{} is not a known kind of source", shown(file)));
        error.help(format!(
            "Trimaran builds {} files. For others, give a suite in trimaran.toml a `frontend`",
            self.kinds()
        ))
    }
}
