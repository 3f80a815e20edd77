//! The signature and the doc comment of a name, or the type of an expression.

use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind, TextDocumentPositionParams};
use trimaran_check::{Definition, DefinitionKind};

use crate::view::{Cursor, View};
use crate::workspace::Workspace;

pub fn hover(workspace: &mut Workspace, place: &TextDocumentPositionParams) -> Option<Hover> {
    let cursor = Cursor::at(workspace, place)?;
    let name = cursor.mention().filter(|it| cursor.offset < it.span.end);
    let (span, text) = match (name, &cursor.index.expression) {
        (Some(name), _) => {
            let signature = code_block(&name.definition.signature);
            match doc_comment(&cursor.view, &name.definition) {
                Some(comment) => (name.span, format!("{signature}\n\n{comment}")),
                None => (name.span, signature),
            }
        }
        (None, Some((span, ty))) => (*span, code_block(ty)),
        (None, None) => return None,
    };
    Some(Hover {
        contents: HoverContents::Markup(markdown(text)),
        range: Some(cursor.view.range(span)),
    })
}

pub fn markdown(value: String) -> MarkupContent {
    let kind = MarkupKind::Markdown;
    MarkupContent { kind, value }
}

/// The fence is longer than any row of backticks that a contract's strings may hold.
fn code_block(code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest + 1));
    format!("{fence}tri\n{code}\n{fence}")
}

/// The `///` lines above the declaration and its attributes.
pub fn doc_comment(view: &View, definition: &Definition) -> Option<String> {
    use DefinitionKind::*;
    let span = definition.span?;
    let before = &view.source(span.file).text[..span.start as usize];
    let mut lines = before.rsplit('\n').map(str::trim);
    // A name that follows a bracket or a comma is not the first on its line that is declared.
    let is_first = !lines.next()?.contains(['(', '{', '<', ',']);
    if !is_first || matches!(definition.kind, Module | TypeParameter) {
        return None;
    }
    let above = lines.filter(|line| !line.starts_with("#["));
    let comment = above.map_while(|line| line.strip_prefix("///"));
    let mut comment: Vec<_> = comment
        .map(|it| it.strip_prefix(' ').unwrap_or(it))
        .collect();
    comment.reverse();
    Some(comment.join("\n")).filter(|text| !text.is_empty())
}
