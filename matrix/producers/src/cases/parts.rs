//! Tells the parts of a folder case from programs that only lie in its folder.

use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;
use trimaran_cache::Memo;
use trimaran_config::Error;
use trimaran_files::{extension_of, paths};
use trimaran_worker::Ir;

use super::{Finder, companions};

const C_MAIN: &str = r"(?-u)\bmain\s*\([^(){};]*\)\s*(?:noexcept\s*)?(?:->\s*int\s*)?(?:try\s*)?\{";
const IR_MAIN: &str = r"(?m-u)^\s*define\s[^@\n]*@main\(";
pub(super) const COMMENT_OR_STRING: &str = r#"(?s-u)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*""#;

impl Finder<'_> {
    /// A program that was taken for a part would never run, and nobody would notice.
    pub(super) fn check_part(&mut self, part: &Path, main: &Path) -> Result<(), Error> {
        let listing = self.listings.of(paths::folder_of(part))?;
        let problem = if self.defines_main(part)? {
            "has a `main` of its own"
        } else if companions::of(part, listing).has_expected {
            "has an expected file of its own"
        } else if self.language_of(part).is_some() && extension_of(part) != extension_of(main) {
            "can only be a module of a main in its own language"
        } else {
            return Ok(());
        };
        let (part, main) = (part.display(), main.display());
        let error = Error::new(format!(
            "{part} is a part of the folder case {main}, but {problem}"
        ));
        Err(error.help(format!(
            "move it out of that folder, or give {main} another name"
        )))
    }

    pub(super) fn defines_main(&self, file: &Path) -> Result<bool, Error> {
        let bytes = self.read(file)?;
        let pattern = match (self.language_of(file), extension_of(file).as_str()) {
            (Some(language), _) => language.main_pattern,
            (None, "c" | "cc" | "cpp" | "cxx") => C_MAIN,
            (None, "ll") => return Ok(regex(IR_MAIN).is_match(&bytes)),
            (None, _) => {
                let symbols = self.workers.symbols(Ir {
                    name: "",
                    bytes: &bytes,
                });
                return Ok(symbols.is_ok_and(|s| s.defined.iter().any(|name| name == "main")));
            }
        };
        let code = regex(COMMENT_OR_STRING).replace_all(&bytes, b" ");
        Ok(regex(pattern).is_match(&code))
    }
}

pub(super) fn regex(pattern: &'static str) -> std::sync::Arc<Regex> {
    static COMPILED: LazyLock<Memo<&str, std::sync::Arc<Regex>>> = LazyLock::new(Memo::default);
    COMPILED.get(pattern, || {
        Regex::new(pattern).expect("the pattern is valid").into()
    })
}
