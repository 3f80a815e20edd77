//! The formatter's result, as edits of the lines that differ, so that cursors and marks stay put.

use std::time::{Duration, Instant};

use lsp_types::{TextEdit, Url};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};
use trimaran_format::FormatError;

use crate::lines::Lines;
use crate::workspace::Workspace;

/// After this, the search for the smallest edits gives way to larger ones.
const SEARCH_TIME: Duration = Duration::from_millis(200);

/// A document that does not parse is left as it is. Its diagnostics say why.
pub fn formatting(workspace: &Workspace, uri: &Url) -> Result<Option<Vec<TextEdit>>, FormatError> {
    let path = workspace.path_of(uri);
    let Some(document) = workspace.documents.get(&path) else {
        return Ok(None);
    };
    match trimaran_format::format(&path.to_string_lossy(), &document.text) {
        Ok(formatted) => Ok(Some(edits(&document.text, &formatted))),
        Err(FormatError::Syntax(_)) => Ok(None),
        Err(fault) => Err(fault),
    }
}

fn edits(old: &str, new: &str) -> Vec<TextEdit> {
    // A CR alone ends a line for the protocol. An LF in its place keeps every offset.
    let with_lf = if old.contains('\n') {
        old.to_owned()
    } else {
        old.replace('\r', "\n")
    };
    let lines = Lines::new(&with_lf);
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let deadline = Some(Instant::now() + SEARCH_TIME);
    let (mut edits, mut offset) = (Vec::new(), 0);
    for operation in capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline) {
        let start = offset;
        offset += old[operation.old_range()]
            .iter()
            .map(|line| line.len())
            .sum::<usize>();
        if operation.tag() != DiffTag::Equal {
            let text = new[operation.new_range()].concat();
            edits.push(TextEdit::new(lines.range(start..offset), text));
        }
    }
    edits
}
