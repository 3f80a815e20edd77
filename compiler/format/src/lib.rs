//! Lays Tri text out in the one standard way.
//!
//! It never knows files on disk, names or types.
//!
//! `layout` turns the concrete syntax tree and its `comments` into a `doc`, which says where lines
//! may break, and `print` chooses among those places. The result is parsed again, and is given out
//! only if its `fingerprint` is that of the original.

#![warn(missing_docs)]

mod comments;
mod doc;
mod fingerprint;
mod framing;
mod layout;
mod print;
mod source;

use trimaran_syntax::{Diagnostic, Sources, Styling, parse_concrete};

use crate::fingerprint::Fingerprint;
use crate::framing::Framing;
use crate::source::Source;

/// A comment that the first pass has moved to the end of a line keeps that line from being joined
/// in the second. So the text is formatted until it stays the same, which takes two or three passes.
const MOST_PASSES: usize = 8;

/// Why a text was not formatted.
#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    /// It does not parse.
    #[error("{}", .0.render(Styling::Plain).trim_end())]
    Syntax(SyntaxErrors),
    /// Formatting would have done harm, which is a fault of the formatter's.
    #[error("{name} is left as it is, since formatting {harm}. Please report this with the file")]
    Unsafe {
        /// The name that was given for the text.
        name: String,
        /// What would have happened.
        harm: &'static str,
    },
}

/// What keeps a text from being parsed.
#[derive(Debug)]
pub struct SyntaxErrors {
    /// The text that the errors point into.
    pub sources: Sources,
    /// At least one.
    pub errors: Vec<Diagnostic>,
}

impl SyntaxErrors {
    /// The first error with its excerpt, and a final newline.
    pub fn render(&self, styling: Styling) -> String {
        self.errors[0].render(&self.sources, styling) + "\n"
    }
}

/// Formats `text`, which messages call `name`. Its byte-order mark and kind of line end are kept.
///
/// The caller's stack must hold a recursion over trees of [`trimaran_syntax::MAX_DEPTH`].
pub fn format(name: &str, text: &str) -> Result<String, FormatError> {
    let refusal = |harm| FormatError::Unsafe {
        name: name.to_owned(),
        harm,
    };
    let framing = Framing::of(text);
    let (mut formatted, original) = pass(name, text, framing).map_err(FormatError::Syntax)?;
    if formatted == text {
        return Ok(formatted);
    }
    for _ in 1..MOST_PASSES {
        let (again, fingerprint) = pass(name, &formatted, framing)
            .map_err(|_| refusal("would keep it from being parsed"))?;
        if fingerprint != original {
            return Err(refusal("would change its code or its comments"));
        }
        if again == formatted {
            return Ok(formatted);
        }
        formatted = again;
    }
    Err(refusal("does not arrive at one layout"))
}

/// The new text, and the fingerprint of the old one.
fn pass(name: &str, text: &str, framing: Framing) -> Result<(String, Fingerprint), SyntaxErrors> {
    let mut sources = Sources::default();
    let file = sources.add(name, text);
    let tree = match parse_concrete(&sources, file) {
        Ok(tree) => tree,
        Err(errors) => return Err(SyntaxErrors { sources, errors }),
    };
    let source = Source::new(&sources.file(file).text, &tree);
    let (docs, root) = layout::file(&source, &tree);
    let printed = print::print(&docs, root);
    Ok((framing.apply(printed), Fingerprint::of(&source, &tree)))
}
