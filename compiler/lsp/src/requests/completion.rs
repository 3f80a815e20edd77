//! The names that can stand at the cursor.
//!
//! A name that means nothing is put there, which makes a whole expression of `value.` or `Type::`.
//! The checker fails to find it, and lists what it would have found.

use std::collections::BTreeMap;
use std::path::Path;

use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionParams, CompletionResponse,
    CompletionTriggerKind, Documentation,
};
use trimaran_check::{Definition, DefinitionKind};
use trimaran_syntax::Sources;

use super::hover::{doc_comment, markdown};
use crate::KEYWORDS;
use crate::lines::Lines;
use crate::view::View;
use crate::workspace::Workspace;

const PLACEHOLDER: &str = "trimaran_completes_here";

pub fn completion(
    workspace: &mut Workspace,
    params: &CompletionParams,
) -> Option<CompletionResponse> {
    let place = &params.text_document_position;
    let path = workspace.path_of(&place.text_document.uri);
    let document = workspace.documents.get(&path)?;
    let mut sources = Sources::default();
    let file = sources.add("", &document.text);
    let text = &sources.file(file).text;
    let offset = Lines::of_document(text, &document.text).offset(place.position);
    let (before, after) = text.split_at(offset);

    // A lone `:` and a range's `..` also end in a character that asks for completion.
    let trigger = params.context.as_ref().map(|it| it.trigger_kind);
    let asks_for_member =
        before.ends_with("::") || (before.ends_with('.') && !before.ends_with(".."));
    if trigger == Some(CompletionTriggerKind::TRIGGER_CHARACTER) && !asks_for_member {
        return None;
    }
    let entry = document.owner.clone();
    for ending in endings(before, after) {
        let text = format!("{before}{PLACEHOLDER}{ending}{after}");
        let texts = BTreeMap::from([(path.clone(), text)]);
        let items = workspace.suppose(&entry, &texts, |view| names(&view.ok()?, &path, offset))?;
        if !items.is_empty() {
            return Some(items.into());
        }
    }
    starts_item(before).then(|| Vec::from(KEYWORDS.map(keyword)).into())
}

/// What may have to follow the placeholder, for its line to parse: nothing, or the brackets that the
/// line has opened and the end of a statement, an arm or a header.
fn endings(before: &str, after: &str) -> Vec<String> {
    let rest_of_line = after.split('\n').next().unwrap_or(after);
    if !rest_of_line.trim().is_empty() {
        return vec![String::new()];
    }
    let mut open = Vec::new();
    for character in last_line(before).chars() {
        match character {
            '(' => open.push(')'),
            '[' => open.push(']'),
            '{' => open.push('}'),
            ')' | ']' | '}' => drop(open.pop()),
            _ => {}
        }
    }
    let closers: String = open.into_iter().rev().collect();
    let endings = [";", " => {}", " {}"].map(|end| format!("{closers}{end}"));
    [String::new()].into_iter().chain(endings).collect()
}

/// Nothing if the placeholder, which is at `offset`, is in a comment.
fn names(view: &View, path: &Path, offset: usize) -> Option<Vec<CompletionItem>> {
    let (file, input) = (view.file_at(path)?, view.snapshot.input());
    let comments = &input
        .modules
        .iter()
        .find(|it| it.file == file)?
        .tree
        .comments;
    if comments.iter().any(|it| it.range().contains(&offset)) {
        return None;
    }
    let candidates = trimaran_check::index(input, &[file], Some((file, offset as u32))).candidates;
    let names = candidates
        .iter()
        .filter(|(name, _)| !name.contains(PLACEHOLDER));
    let mut items: Vec<_> = names.map(|(name, it)| item(view, name, it)).collect();
    // The built-in types are offered exactly where a path can start, and there a keyword can too.
    if candidates.iter().any(|(name, _)| name == "i64") {
        items.extend(KEYWORDS.map(keyword));
    }
    Some(items)
}

fn last_line(text: &str) -> &str {
    text.rsplit('\n').next().unwrap_or(text)
}

/// Is the word that is being typed the first of its line, `pub` aside?
fn starts_item(before: &str) -> bool {
    let line = last_line(before);
    matches!(
        line.trim_end_matches(char::is_alphabetic).trim(),
        "" | "pub"
    )
}

fn item(view: &View, name: &str, definition: &Definition) -> CompletionItem {
    use {CompletionItemKind as Item, DefinitionKind as Kind};
    let kind = match definition.kind {
        Kind::Module => Item::MODULE,
        Kind::Struct | Kind::Type => Item::STRUCT,
        Kind::Enum => Item::ENUM,
        Kind::Trait => Item::INTERFACE,
        Kind::TypeParameter => Item::TYPE_PARAMETER,
        Kind::Function | Kind::Extern => Item::FUNCTION,
        Kind::Method => Item::METHOD,
        Kind::Constant => Item::CONSTANT,
        Kind::Variant => Item::ENUM_MEMBER,
        Kind::Field => Item::FIELD,
        Kind::Variable => Item::VARIABLE,
    };
    let rank = match definition.span {
        _ if matches!(definition.kind, Kind::Variable | Kind::Field) => 0,
        Some(span) if !view.is_library(span.file) => 1,
        _ => 2,
    };
    let comment = doc_comment(view, definition);
    CompletionItem {
        label: name.to_owned(),
        kind: Some(kind),
        detail: definition
            .signature
            .lines()
            .next()
            .map(|it| it.trim_end_matches(" {").to_owned()),
        documentation: comment.map(|text| Documentation::MarkupContent(markdown(text))),
        sort_text: Some(format!("{rank}{name}")),
        ..CompletionItem::default()
    }
}

fn keyword(word: &str) -> CompletionItem {
    CompletionItem {
        label: word.to_owned(),
        kind: Some(CompletionItemKind::KEYWORD),
        sort_text: Some(format!("3{word}")),
        ..CompletionItem::default()
    }
}
