//! What the server offers, and what it asks of a client.

use lsp_server::Request;
use lsp_types::request::{RegisterCapability, Request as _};
use lsp_types::{
    CompletionOptions, OneOf, RenameOptions, ServerCapabilities, TextDocumentSyncKind,
    TextDocumentSyncOptions,
};
use serde_json::{Value, json};

/// The answer to `initialize`. Positions count UTF-16 units, which every client must support.
pub fn introduction() -> Value {
    let synchronisation = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..TextDocumentSyncOptions::default()
    };
    let capabilities = ServerCapabilities {
        text_document_sync: Some(synchronisation.into()),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(vec![".".to_owned(), ":".to_owned()]),
            ..CompletionOptions::default()
        }),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        ..ServerCapabilities::default()
    };
    let name_and_version = json!({ "name": "trimaran", "version": env!("CARGO_PKG_VERSION") });
    json!({ "capabilities": capabilities, "serverInfo": name_and_version })
}

/// Asks to be told of changes on disk, if the client that sent these `parameters` can watch files.
pub fn watch_request(parameters: &Value) -> Option<Request> {
    let flag = "/capabilities/workspace/didChangeWatchedFiles/dynamicRegistration";
    if parameters.pointer(flag) != Some(&Value::Bool(true)) {
        return None;
    }
    let globs = ["**/*.tri", "**/tri.toml", "**/tri.lock"];
    let registration = json!({
        "id": "files",
        "method": "workspace/didChangeWatchedFiles",
        "registerOptions": { "watchers": globs.map(|glob| json!({ "globPattern": glob })) },
    });
    let method = RegisterCapability::METHOD.to_owned();
    Some(Request::new(
        0.into(),
        method,
        json!({ "registrations": [registration] }),
    ))
}
