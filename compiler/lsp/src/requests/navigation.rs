//! From a name to its definition, and to its other mentions.

use lsp_types::{
    DocumentHighlight, GotoDefinitionResponse, Location, ReferenceParams,
    TextDocumentPositionParams,
};

use crate::view::Cursor;
use crate::workspace::Workspace;

pub fn definition(
    workspace: &mut Workspace,
    place: &TextDocumentPositionParams,
) -> Option<GotoDefinitionResponse> {
    let cursor = Cursor::at(workspace, place)?;
    let span = cursor.mention()?.definition.span?;
    Some(cursor.view.location(span)?.into())
}

/// The mentions in the same file.
pub fn highlights(
    workspace: &mut Workspace,
    place: &TextDocumentPositionParams,
) -> Option<Vec<DocumentHighlight>> {
    let cursor = Cursor::at(workspace, place)?;
    let definition = &cursor.mention()?.definition;
    let mentions = cursor.index.mentions.iter();
    let highlights = mentions
        .filter(|it| it.definition == *definition)
        .map(|it| DocumentHighlight {
            range: cursor.view.range(it.span),
            kind: None,
        });
    Some(highlights.collect())
}

/// The mentions in every program of the workspace. Those inside the library are left out.
pub fn references(workspace: &mut Workspace, params: &ReferenceParams) -> Option<Vec<Location>> {
    let cursor = Cursor::at(workspace, &params.text_document_position)?;
    let symbol = cursor.view.symbol(&cursor.mention()?.definition)?;
    let here = cursor.view.path(cursor.file);
    let mut locations = Vec::new();
    for entry in workspace.programs_around(&[&here, &symbol.path]) {
        let Ok(view) = workspace.view(&entry) else {
            continue;
        };
        if view.file_at(&symbol.path).is_none() {
            continue;
        }
        let mut files = view.own_files();
        files.extend(view.file_at(&here));
        let is_wanted = view.is_mention_of(&symbol);
        for mention in view.index(&files).mentions.into_iter().filter(is_wanted) {
            if params.context.include_declaration || mention.definition.span != Some(mention.span) {
                locations.extend(view.location(mention.span));
            }
        }
    }
    locations.sort_by(|a, b| (&a.uri, a.range.start).cmp(&(&b.uri, b.range.start)));
    locations.dedup();
    Some(locations)
}
