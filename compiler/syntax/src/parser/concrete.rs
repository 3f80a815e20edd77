//! Notes each construct that has been read, for a caller that wants the concrete tree.

use super::{Parsed, Parser};
use crate::concrete::{Kind, Tree, nest};
use crate::{Diagnostic, FileId, Sources, Span};

/// Parses one file into a tree that holds every token. The caller's stack must hold
/// [`MAX_DEPTH`](super::MAX_DEPTH) levels of descent.
pub fn parse_concrete(sources: &Sources, file: FileId) -> Result<Tree, Vec<Diagnostic>> {
    let whole = sources.whole(file);
    let parsed = Parser::run(sources, whole, |parser| {
        // Parsing moves the borders of tokens where it splits a `>>`.
        let lexemes = parser.lexemes.clone();
        parser.constructs = Some(Vec::new());
        let comments = parser.file().comments;
        (lexemes, parser.constructs.take(), comments)
    });
    let (lexemes, constructs, comments) = parsed.whole()?;
    let root = nest(whole, lexemes, constructs.unwrap_or_default());
    Ok(Tree { root, comments })
}

impl Parser<'_> {
    /// Notes that the tokens from `start` on are one construct.
    pub(super) fn note(&mut self, kind: Kind, start: Span) {
        if self.constructs.is_some() {
            let span = self.since(start);
            self.constructs.get_or_insert_default().push((kind, span));
        }
    }

    /// Notes all that `parse` reads as one construct.
    pub(super) fn noted<T>(
        &mut self,
        kind: Kind,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let start = self.span();
        let parsed = parse(self)?;
        self.note(kind, start);
        Ok(parsed)
    }
}
