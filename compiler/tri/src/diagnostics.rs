//! Why a program could not be checked.

use std::path::PathBuf;
use std::sync::Arc;
use std::{fmt, io};

use trimaran_syntax::{Diagnostic, Severity, Sources, Styling};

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
    /// The program has compile errors.
    Invalid {
        /// The texts that the errors point into.
        sources: Arc<Sources>,
        /// At least one.
        errors: Vec<Diagnostic>,
    },
}

impl Diagnostics {
    /// Whether the program is at fault, rather than the reading of its files.
    pub fn is_compile_error(&self) -> bool {
        matches!(self, Diagnostics::Invalid { .. })
    }

    /// Complete messages, each starting with `error:`, with a final newline.
    pub fn render(&self, styling: Styling) -> String {
        match self {
            Diagnostics::Unreadable { path, source } => {
                format!("error: cannot read {}: {source}\n", path.display())
            }
            Diagnostics::Invalid { sources, errors } => render_all(errors, sources, styling),
        }
    }
}

/// The first few of `diagnostics`, which have one severity, with a blank line between them.
pub(crate) fn render_all(
    diagnostics: &[Diagnostic],
    sources: &Sources,
    styling: Styling,
) -> String {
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
    parts.join("\n")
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
