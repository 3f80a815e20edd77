//! The declarations of a file as an outline, and those of the workspace as a list.

use lsp_types::{
    DocumentSymbol, DocumentSymbolResponse, SymbolInformation, SymbolKind, Url,
    WorkspaceSymbolResponse,
};
use trimaran_syntax::Span;
use trimaran_syntax::ast::{self, Definition, ItemKind, Shape};

use crate::view::View;
use crate::workspace::Workspace;

/// A search of the workspace gives no more than these, and the editor asks again as one types.
const MOST_FOUND: usize = 500;

struct Entry {
    name: String,
    kind: SymbolKind,
    name_span: Span,
    /// From its name to its last part.
    span: Span,
    children: Vec<Entry>,
}

pub fn document_symbols(workspace: &mut Workspace, uri: &Url) -> Option<DocumentSymbolResponse> {
    let path = workspace.path_of(uri);
    let view = workspace.view(&workspace.owner(&path)).ok()?;
    let file = view.file_at(&path)?;
    let module = view
        .snapshot
        .input()
        .modules
        .iter()
        .find(|it| it.file == file)?;
    Some(nested(&view, outline(&view, &module.tree.items)).into())
}

#[expect(deprecated, reason = "the field must be given")]
fn nested(view: &View, entries: Vec<Entry>) -> Vec<DocumentSymbol> {
    let symbols = entries.into_iter().map(|entry| DocumentSymbol {
        name: entry.name,
        detail: None,
        kind: entry.kind,
        tags: None,
        deprecated: None,
        range: view.range(entry.span),
        selection_range: view.range(entry.name_span),
        children: Some(nested(view, entry.children)),
    });
    symbols.collect()
}

/// Those whose names have the letters of `query` in that order, in any case. The shortest are first.
#[expect(deprecated, reason = "the field must be given")]
pub fn workspace_symbols(workspace: &mut Workspace, query: &str) -> WorkspaceSymbolResponse {
    let open: Vec<_> = workspace.documents.keys().cloned().collect();
    let open: Vec<_> = open.iter().map(|path| &**path).collect();
    let (query, mut found) = (query.to_lowercase(), Vec::new());
    for entry in workspace.programs_around(&open) {
        let Ok(view) = workspace.view(&entry) else {
            continue;
        };
        let modules = view.snapshot.input().modules.iter();
        let modules = modules.filter(|it| !view.is_library(it.file));
        let entries = modules.flat_map(|it| outline(&view, &it.tree.items));
        let mut pending: Vec<_> = entries.map(|entry| (None, entry)).collect();
        while let Some((container_name, entry)) = pending.pop() {
            pending.extend(
                entry
                    .children
                    .into_iter()
                    .map(|it| (Some(entry.name.clone()), it)),
            );
            let mut letters = entry.name.chars().flat_map(char::to_lowercase);
            if entry.kind != SymbolKind::OBJECT
                && query.chars().all(|wanted| letters.any(|it| it == wanted))
                && let Some(location) = view.location(entry.name_span)
            {
                found.push(SymbolInformation {
                    name: entry.name,
                    kind: entry.kind,
                    tags: None,
                    deprecated: None,
                    location,
                    container_name,
                });
            }
        }
    }
    found.sort_by_cached_key(|it| {
        (
            it.name.len(),
            it.location.uri.clone(),
            it.location.range.start,
        )
    });
    found.dedup();
    found.truncate(MOST_FOUND);
    WorkspaceSymbolResponse::Flat(found)
}

fn outline(view: &View, items: &[ast::Item]) -> Vec<Entry> {
    let members = |members: &[ast::Member]| {
        let entries = members.iter().map(|member| match &member.definition {
            Definition::Function(it) => function(view, it),
            Definition::Const(it) => constant(it),
        });
        entries.collect()
    };
    let entries = items.iter().filter_map(|item| {
        Some(match &item.kind {
            ItemKind::Use(_) => return None,
            ItemKind::Function(it) | ItemKind::Extern(it) => function(view, it),
            ItemKind::Const(it) => constant(it),
            ItemKind::Struct(it) => variant(&it.body, SymbolKind::STRUCT),
            ItemKind::Enum(it) => {
                let variants = it
                    .variants
                    .iter()
                    .map(|it| variant(it, SymbolKind::ENUM_MEMBER));
                Entry::new(&it.name, SymbolKind::ENUM, None, variants.collect())
            }
            ItemKind::Alias(it) => {
                Entry::new(&it.name, SymbolKind::CLASS, Some(it.ty.span), Vec::new())
            }
            ItemKind::Trait(it) => {
                Entry::new(&it.name, SymbolKind::INTERFACE, None, members(&it.members))
            }
            ItemKind::Impl(it) => {
                let span = it
                    .of_trait
                    .as_ref()
                    .map_or(it.ty.span, |path| path.span.to(it.ty.span));
                let text = format!("impl {}", view.text(span)).into();
                Entry::new(
                    &ast::Name { text, span },
                    SymbolKind::OBJECT,
                    None,
                    members(&it.members),
                )
            }
        })
    });
    entries.collect()
}

fn function(view: &View, function: &ast::Function) -> Entry {
    let kind = if function.has_receiver() {
        SymbolKind::METHOD
    } else {
        SymbolKind::FUNCTION
    };
    let end = function.body.as_ref().map(|body| body.span);
    Entry::new(&function.name, kind, end, outline(view, &function.items))
}

fn constant(constant: &ast::Const) -> Entry {
    let end = constant
        .value
        .as_ref()
        .map_or(constant.ty.span, |value| value.span);
    Entry::new(&constant.name, SymbolKind::CONSTANT, Some(end), Vec::new())
}

fn variant(variant: &ast::Variant, kind: SymbolKind) -> Entry {
    let named = variant
        .fields
        .iter()
        .filter(|_| variant.shape == Shape::Named);
    let fields =
        named.map(|it| Entry::new(&it.name, SymbolKind::FIELD, Some(it.ty.span), Vec::new()));
    let end = variant.fields.last().map(|field| field.ty.span);
    Entry::new(&variant.name, kind, end, fields.collect())
}

impl Entry {
    fn new(name: &ast::Name, kind: SymbolKind, end: Option<Span>, children: Vec<Entry>) -> Entry {
        let ends = end.into_iter().chain(children.last().map(|last| last.span));
        Entry {
            name: name.to_string(),
            kind,
            name_span: name.span,
            span: ends.fold(name.span, Span::to),
            children,
        }
    }
}
