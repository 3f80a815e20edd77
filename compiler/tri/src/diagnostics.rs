//! Why a program could not be checked.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fmt, io};

use trimaran_files::paths;
use trimaran_syntax::{Diagnostic, Severity, Sources, Styling};

use crate::load::Loader;
use crate::project::Standing;

/// More would only scroll the first ones away.
const SHOWN: usize = 30;

/// Displays as [`render`](Self::render) does without colour.
#[derive(thiserror::Error)]
pub enum Diagnostics {
    /// The program is not at fault: a file or folder of it could not be read.
    Unreadable {
        /// The file or the folder.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// A manifest is wrong, or a dependency cannot be had.
    Package(#[from] trimaran_packages::Error),
    /// The program has compile errors.
    Invalid {
        /// The texts that the errors point into.
        sources: Arc<Sources>,
        /// At least one.
        errors: Vec<Diagnostic>,
    },
}

impl Diagnostics {
    pub(crate) fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> Diagnostics + use<> {
        let path = path.to_owned();
        |source| Diagnostics::Unreadable { path, source }
    }

    /// For an error in a manifest or a lock file: its absolute path, and the line and the column,
    /// which count from 1.
    pub fn place(&self) -> Option<(PathBuf, usize, usize)> {
        let Diagnostics::Package(error) = self else {
            return None;
        };
        let place = error.place.as_ref()?;
        let file = paths::tidy(&env::current_dir().ok()?.join(&place.file));
        Some((file, place.line, place.column))
    }

    /// Whether the program is at fault, rather than the reading of its files.
    pub fn is_compile_error(&self) -> bool {
        matches!(self, Diagnostics::Invalid { .. })
    }

    /// Complete messages, each starting with `error:`, with a final newline.
    pub fn render(&self, styling: Styling) -> String {
        self.messages(styling).join("\n")
    }

    /// The same, one by one.
    pub fn messages(&self, styling: Styling) -> Vec<String> {
        match self {
            Diagnostics::Unreadable { path, source } => {
                vec![format!("error: cannot read {}: {source}\n", path.display())]
            }
            Diagnostics::Package(error) => vec![format!("error: {error}\n")],
            Diagnostics::Invalid { sources, errors } => render_each(errors, sources, styling),
        }
    }
}

/// The loader's texts, with each file of a package named by its path from the current folder.
pub(crate) fn shown_sources(loader: &Loader) -> Arc<Sources> {
    let mut shown = loader.sources.clone();
    let of_packages = loader
        .origins()
        .filter(|it| it.1.standing != Standing::Plain);
    for (id, origin) in of_packages {
        if let (Some(file), Ok(here)) = (&origin.file, env::current_dir()) {
            let name = paths::relative(&here, file).display().to_string();
            Arc::make_mut(&mut shown).replace(id, &name, &loader.sources.file(id).text);
        }
    }
    shown
}

/// The first few of `diagnostics`, which have one severity, each with a final newline.
pub(crate) fn render_each(
    diagnostics: &[Diagnostic],
    sources: &Sources,
    styling: Styling,
) -> Vec<String> {
    let shown = diagnostics.iter().take(SHOWN);
    let mut parts: Vec<_> = shown.map(|it| it.render(sources, styling) + "\n").collect();
    if let Some(next) = diagnostics.get(SHOWN) {
        let kind = match next.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
        };
        parts.push(format!(
            "{kind}: there are more {kind}s than these {SHOWN}\n"
        ));
    }
    parts
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.render(Styling::Plain).trim_end())
    }
}

impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
