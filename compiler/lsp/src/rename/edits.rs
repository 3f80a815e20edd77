//! The changes of text that a rename makes.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use lsp_types::{TextEdit, Url, WorkspaceEdit};
use trimaran_check::{DefinitionKind, Index};
use trimaran_syntax::Span;

use super::{Refusal, Subject};
use crate::view::View;

#[derive(Default)]
pub struct Edits(BTreeMap<PathBuf, File>);

struct File {
    uri: Url,
    text: String,
    /// By where each starts. Several programs may find the same.
    edits: BTreeMap<usize, (Range<usize>, TextEdit)>,
}

impl Edits {
    /// Adds those of one program, and says how many it has.
    pub(super) fn add(
        &mut self,
        view: &View,
        index: &Index,
        subject: &Subject,
        new_name: &str,
    ) -> Result<usize, Refusal> {
        let (is_of_subject, mut count) = (view.is_mention_of(&subject.symbol), 0);
        for mentions in index.mentions.chunk_by(|a, b| a.span == b.span) {
            let span = mentions[0].span;
            if !mentions.iter().any(&is_of_subject) || view.text(span) != subject.name {
                continue;
            }
            let uri = view
                .uri(span.file)
                .filter(|_| !view.snapshot.is_fetched(span.file));
            let uri = uri.ok_or_else(|| Refusal::ReadOnly(subject.name.clone()))?;
            let text = &view.source(span.file).text;
            // In `Point { x }` the one word names a field and a value, which now part.
            let (span, new_text) = match mentions {
                [field, _, ..] if field.definition.kind == DefinitionKind::Field => {
                    if is_of_subject(field) {
                        (start_of_pattern(text, span), format!("{new_name}: "))
                    } else {
                        let start = start_of_pattern(text, span);
                        let mode = &text[start.start as usize..span.start as usize];
                        (
                            start.to(span),
                            format!("{}: {mode}{new_name}", subject.name),
                        )
                    }
                }
                _ => (span, new_name.to_owned()),
            };
            let file = self.0.entry(view.path(span.file)).or_insert_with(|| File {
                uri,
                text: text.clone(),
                edits: BTreeMap::new(),
            });
            let edit = TextEdit::new(view.range(span), new_text);
            file.edits.insert(span.start as usize, (span.range(), edit));
            count += 1;
        }
        Ok(count)
    }

    /// The new text of each file that changes.
    pub fn texts(&self) -> BTreeMap<PathBuf, String> {
        let texts = self.0.iter().map(|(path, file)| {
            let (mut text, mut copied) = (String::new(), 0);
            for (range, edit) in file.edits.values() {
                text.extend([&file.text[copied..range.start], &edit.new_text]);
                copied = range.end;
            }
            (path.clone(), text + &file.text[copied..])
        });
        texts.collect()
    }

    pub fn into_edit(self) -> WorkspaceEdit {
        let changes = self.0.into_values().map(|file| {
            let edits = file.edits.into_values().map(|(_, edit)| edit);
            (file.uri, edits.collect())
        });
        WorkspaceEdit::new(changes.collect())
    }
}

/// The empty span before `name`, or before its `mut` in `Point { mut x }`.
fn start_of_pattern(text: &str, name: Span) -> Span {
    let before = text[..name.start as usize].trim_end().strip_suffix("mut");
    let before = before.filter(|it| it.trim_end().ends_with(['{', ',']));
    let start = before.map_or(name.start, |it| it.len() as u32);
    Span {
        start,
        end: start,
        ..name
    }
}
