//! Gives a name another spelling in every program that uses it.
//!
//! No list of rules says when that is safe. The edits are tried on each program, which must then
//! compile, with every name bound as it was before.

mod edits;
mod meaning;

use std::collections::BTreeMap;

use lsp_types::{PrepareRenameResponse, RenameParams, TextDocumentPositionParams, WorkspaceEdit};
use trimaran_check::DefinitionKind;
use trimaran_syntax::ast::ItemKind;
use trimaran_syntax::{Sources, Span, parse};

use self::edits::Edits;
use self::meaning::Meaning;
use crate::view::{Cursor, Symbol};
use crate::workspace::Workspace;

/// These are names to the lexer, but have a meaning of their own.
const SPECIAL: [&str; 4] = ["_", "self", "Self", "crate"];

/// Why nothing is renamed.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("there is no name here that can be renamed")]
    NoName,
    #[error("`{0}` cannot be a name")]
    BadName(String),
    #[error("`{0}` is a module, which is named by its file or in tri.toml")]
    Module(String),
    #[error("`{0}` is a C function, whose name the linker looks for")]
    Extern(String),
    #[error("`{0}` belongs to the library or to a git dependency")]
    ReadOnly(String),
    #[error("names cannot all be found in a program with errors; mend this first: {0}")]
    HasError(String),
    #[error("the new name would cause an error: {0}")]
    CausesError(String),
    #[error("the new name would change what a name means, at {0}")]
    Rebinds(String),
    #[error("the new name would change which function is `main`")]
    ChangesMain,
}

pub struct Renamed {
    pub edit: WorkspaceEdit,
    pub warning: Option<String>,
}

/// The mentions of `symbol` that are spelled `name`. Others go through a `use … as`.
struct Subject {
    symbol: Symbol,
    name: String,
    span: Span,
}

pub fn prepare(
    workspace: &mut Workspace,
    place: &TextDocumentPositionParams,
) -> Result<PrepareRenameResponse, Refusal> {
    let cursor = Cursor::at(workspace, place).ok_or(Refusal::NoName)?;
    Ok(PrepareRenameResponse::Range(
        cursor.view.range(subject(&cursor)?.span),
    ))
}

pub fn rename(workspace: &mut Workspace, params: &RenameParams) -> Result<Renamed, Refusal> {
    let new_name = params.new_name.trim();
    if !is_name(new_name) {
        return Err(Refusal::BadName(new_name.to_owned()));
    }
    let cursor = Cursor::at(workspace, &params.text_document_position).ok_or(Refusal::NoName)?;
    let subject = subject(&cursor)?;
    let here = cursor.view.path(cursor.file);

    let (mut edits, mut meanings) = (Edits::default(), BTreeMap::new());
    let files = [&*here, &subject.symbol.path];
    let related = workspace.related_programs(&files);
    for entry in workspace.programs_around(&files) {
        let view = match workspace.view(&entry) {
            Ok(view) if view.file_at(&subject.symbol.path).is_some() => view,
            Err(failure) if related.contains(&entry) => {
                return Err(Refusal::HasError(failure.to_string()));
            }
            _ => continue,
        };
        let index = view.index(&view.own_files());
        let is_of_library = view
            .file_at(&subject.symbol.path)
            .is_some_and(|it| view.is_library(it));
        let count = edits.add(&view, &index, &subject, new_name)?;
        if count > 0 || !is_of_library {
            meanings.insert(
                entry,
                Meaning::of(&view, &index).map_err(Refusal::HasError)?,
            );
        }
    }

    let (texts, mut changes_output) = (edits.texts(), false);
    for (entry, before) in meanings {
        let after = workspace.suppose(&entry, &texts, |view| {
            let view = view.map_err(ToString::to_string)?;
            Meaning::of(&view, &view.index(&view.own_files()))
        });
        let after = after.map_err(Refusal::CausesError)?;
        before.require_bound_as(&after)?;
        changes_output |= before.texts != after.texts;
    }
    let warning = changes_output.then(|| {
        format!(
            "The program can print the name `{}`, in a value that it shows or in a panic. \
             It will now print `{new_name}` there.",
            subject.name
        )
    });
    let edit = edits.into_edit();
    Ok(Renamed { edit, warning })
}

fn subject(cursor: &Cursor) -> Result<Subject, Refusal> {
    let view = &cursor.view;
    let mention = cursor.mention().ok_or(Refusal::NoName)?;
    let (definition, name) = (&mention.definition, view.text(mention.span).to_owned());
    if !is_name(&name) {
        return Err(Refusal::NoName);
    }
    let declared = definition.span.filter(|&span| view.text(span) == name);
    let is_fixed = |span: Span| view.is_library(span.file) || view.snapshot.is_fetched(span.file);
    match definition.kind {
        DefinitionKind::Module => Err(Refusal::Module(name)),
        DefinitionKind::Extern if declared.is_some() => Err(Refusal::Extern(name)),
        _ if is_fixed(mention.span) || declared.is_some_and(is_fixed) => {
            Err(Refusal::ReadOnly(name))
        }
        _ => Ok(Subject {
            symbol: view.symbol(definition).ok_or(Refusal::NoName)?,
            name,
            span: mention.span,
        }),
    }
}

fn is_name(text: &str) -> bool {
    let mut sources = Sources::default();
    let file = sources.add("", &format!("fn {text}() {{}}"));
    let items = parse(&sources, file)
        .map(|tree| tree.items)
        .unwrap_or_default();
    let is_it = |kind: &ItemKind| matches!(kind, ItemKind::Function(it) if it.name.is(text));
    items.iter().any(|item| is_it(&item.kind)) && !SPECIAL.contains(&text)
}
