//! Shows diagnostics in the cells as they were typed.

use std::sync::Arc;

use trimaran_check::Program;
use trimaran_syntax::{Diagnostic, FileId, Sources, Span, Styling};
use trimaran_tri::Snapshot;

use crate::cell::{Cell, name_of};
use crate::definitions::Definitions;
use crate::function::Function;

/// More would only scroll the first ones away.
const SHOWN: usize = 10;

/// Renders the diagnostics of one check.
pub struct Renderer<'a> {
    snapshot: Snapshot<'a>,
    /// Each file that stands for a cell, with that cell's name and text. The last is the function's.
    cells: Vec<(FileId, String, String)>,
    function: &'a Function,
    styling: Styling,
}

impl<'a> Renderer<'a> {
    pub fn new(
        snapshot: Snapshot<'a>,
        cell: &Cell,
        definitions: &Definitions,
        function: &'a Function,
        styling: Styling,
    ) -> Renderer<'a> {
        let typed = definitions
            .modules()
            .map(|it| (it.cell, it.original.to_string()));
        let typed = Vec::from_iter(typed.chain([(cell.number, cell.text.clone())]));
        let modules = snapshot.input().modules;
        let pairs = modules[modules.len() - typed.len()..].iter().zip(typed);
        let cells = pairs.map(|(module, (number, text))| (module.file, name_of(number), text));
        Renderer {
            snapshot,
            cells: cells.collect(),
            function,
            styling,
        }
    }

    pub fn render(&self, diagnostics: &[Diagnostic]) -> String {
        if diagnostics.is_empty() {
            return String::new();
        }
        let mut sources = Sources::clone(self.snapshot.sources());
        for (file, name, text) in &self.cells {
            sources.replace(*file, name, text);
        }
        let file = self.cells[self.cells.len() - 1].0;
        let mut diagnostics = diagnostics.to_vec();
        let is_typed =
            |span: Span| span.file != file || self.function.is_in_cell(span.start as usize);
        for diagnostic in &mut diagnostics {
            diagnostic.related.retain(|(span, _)| is_typed(*span));
        }
        let place = |offset| self.function.place_in_cell(offset);
        render(&sources, file, &diagnostics, &place, self.styling)
    }

    /// A copy of `program` whose panics have the columns that were typed, unless its own have.
    pub fn with_typed_columns(&self, program: &Program) -> Option<Program> {
        let mut texts = self.cells.clone();
        let (.., last) = texts.last_mut().expect("the function is last");
        *last = self.function.with_columns_of(last);
        // Each byte keeps its place, so only a character of several bytes can move a column.
        if texts.iter().all(|(.., text)| text.is_ascii()) {
            return None;
        }
        let mut program = program.clone();
        for (file, name, text) in &texts {
            Arc::make_mut(&mut program.sources).replace(*file, name, text);
        }
        Some(program)
    }
}

/// The syntax errors of a cell, whose offsets `place` makes those of `text`.
pub fn of_syntax(
    name: &str,
    text: &str,
    mut errors: Vec<Diagnostic>,
    place: &dyn Fn(usize) -> usize,
    styling: Styling,
) -> String {
    for error in errors
        .iter_mut()
        .filter(|it| place(it.span.start as usize) > text.len())
    {
        error.message = error
            .message
            .replace("found `}`", "found the end of the cell");
    }
    let mut sources = Sources::default();
    let file = sources.add(name, text);
    render(&sources, file, &errors, place, styling)
}

fn render(
    sources: &Sources,
    file: FileId,
    diagnostics: &[Diagnostic],
    place: &dyn Fn(usize) -> usize,
    styling: Styling,
) -> String {
    let text = &sources.file(file).text;
    let shift = |span: &mut Span| {
        if span.file == file {
            [span.start, span.end] = [span.start, span.end]
                .map(|it| text.floor_char_boundary(place(it as usize)) as u32);
        }
    };
    let messages = diagnostics
        .iter()
        .take(SHOWN)
        .cloned()
        .map(|mut diagnostic| {
            shift(&mut diagnostic.span);
            diagnostic
                .related
                .iter_mut()
                .for_each(|(span, _)| shift(span));
            diagnostic.render(sources, styling) + "\n"
        });
    Vec::from_iter(messages).join("\n")
}
