//! Takes the client's messages in turn, and sends each to the code that answers it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response, ResponseError};
use lsp_types::notification::{self as note, Notification as _};
use lsp_types::request;
use lsp_types::{MessageType, ShowMessageParams};
use serde_json::{Value, from_value};

use crate::diagnostics::Published;
use crate::workspace::Workspace;
use crate::{ServeError, capabilities, rename, requests};

const CRASH: &str = "Tri's language server has a bug, which its log describes. Please report it";

pub fn run(connection: &Connection, cache: &Path) -> Result<(), ServeError> {
    let (id, parameters) = connection.initialize_start()?;
    connection.initialize_finish(id, capabilities::introduction())?;
    let mut server = Server {
        connection,
        workspace: Workspace::new(cache),
        published: Published::default(),
    };
    if let Some(request) = capabilities::watch_request(&parameters) {
        server.send(request);
    }
    for message in &connection.receiver {
        match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => return Ok(()),
            Message::Request(request) => {
                server.publish_diagnostics();
                server.answer(request);
            }
            Message::Notification(it) if it.method == note::Exit::METHOD => break,
            Message::Notification(it) => {
                if let Err(error) = server.take_note(it) {
                    server.show(
                        MessageType::ERROR,
                        format!("a notification is wrong: {error}"),
                    );
                }
            }
            Message::Response(_) => {}
        }
        // Edits that arrive faster than they can be checked are checked together.
        if connection.receiver.is_empty() {
            server.publish_diagnostics();
        }
    }
    Err(ServeError::Abandoned)
}

struct Server<'a> {
    connection: &'a Connection,
    workspace: Workspace,
    published: Published,
}

impl Server<'_> {
    fn answer(&mut self, Request { id, method, params }: Request) {
        let answered = self.guarded(|server| server.dispatch(&method, params));
        self.send(Response {
            id,
            response_result: answered.unwrap_or(Err(failure(ErrorCode::InternalError, CRASH))),
        });
    }

    fn dispatch(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        use request::*;
        let workspace = &mut self.workspace;
        match method {
            HoverRequest::METHOD => call::<HoverRequest>(params, |it| {
                Ok(requests::hover(
                    workspace,
                    &it.text_document_position_params,
                ))
            }),
            GotoDefinition::METHOD => call::<GotoDefinition>(params, |it| {
                Ok(requests::definition(
                    workspace,
                    &it.text_document_position_params,
                ))
            }),
            References::METHOD => {
                call::<References>(params, |it| Ok(requests::references(workspace, &it)))
            }
            DocumentHighlightRequest::METHOD => call::<DocumentHighlightRequest>(params, |it| {
                Ok(requests::highlights(
                    workspace,
                    &it.text_document_position_params,
                ))
            }),
            Completion::METHOD => {
                call::<Completion>(params, |it| Ok(requests::completion(workspace, &it)))
            }
            DocumentSymbolRequest::METHOD => call::<DocumentSymbolRequest>(params, |it| {
                Ok(requests::document_symbols(workspace, &it.text_document.uri))
            }),
            WorkspaceSymbolRequest::METHOD => call::<WorkspaceSymbolRequest>(params, |it| {
                Ok(Some(requests::workspace_symbols(workspace, &it.query)))
            }),
            Formatting::METHOD => call::<Formatting>(params, |it| {
                requests::formatting(workspace, &it.text_document.uri).map_err(refusal)
            }),
            PrepareRenameRequest::METHOD => call::<PrepareRenameRequest>(params, |it| {
                rename::prepare(workspace, &it).map(Some).map_err(refusal)
            }),
            Rename::METHOD => call::<Rename>(params, |it| {
                let renamed = rename::rename(&mut self.workspace, &it).map_err(refusal)?;
                if let Some(warning) = renamed.warning {
                    self.show(MessageType::WARNING, warning);
                }
                Ok(Some(renamed.edit))
            }),
            _ => Err(failure(
                ErrorCode::MethodNotFound,
                format!("there is no `{method}`"),
            )),
        }
    }

    fn take_note(
        &mut self,
        Notification { method, params }: Notification,
    ) -> serde_json::Result<()> {
        match &*method {
            note::DidOpenTextDocument::METHOD => {
                let lsp_types::DidOpenTextDocumentParams { text_document: it } =
                    from_value(params)?;
                self.workspace.open(it.uri, it.version, it.text);
            }
            note::DidChangeTextDocument::METHOD => {
                let mut it: lsp_types::DidChangeTextDocumentParams = from_value(params)?;
                if let Some(last) = it.content_changes.pop() {
                    let document = it.text_document;
                    self.workspace
                        .change(&document.uri, document.version, last.text);
                }
            }
            note::DidCloseTextDocument::METHOD => {
                let it: lsp_types::DidCloseTextDocumentParams = from_value(params)?;
                self.workspace.close(&it.text_document.uri);
            }
            note::DidSaveTextDocument::METHOD | note::DidChangeWatchedFiles::METHOD => {
                self.workspace.notice_disk();
            }
            _ => {}
        }
        Ok(())
    }

    fn publish_diagnostics(&mut self) {
        if !self.workspace.take_news() {
            return;
        }
        match self.guarded(|server| server.published.update(&mut server.workspace)) {
            Some(changes) => {
                for change in changes {
                    self.notify::<note::PublishDiagnostics>(change);
                }
            }
            None => self.show(MessageType::ERROR, CRASH.to_owned()),
        }
    }

    /// Half-typed code reaches corners of the compiler. A panic there costs one answer, and the
    /// sessions, which it may have left in any state.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self)));
        if outcome.is_err() {
            self.workspace.forget_sessions();
        }
        outcome.ok()
    }

    fn show(&self, typ: MessageType, message: String) {
        self.notify::<note::ShowMessage>(ShowMessageParams { typ, message });
    }

    fn notify<N: note::Notification>(&self, params: N::Params) {
        self.send(Notification::new(N::METHOD.to_owned(), params));
    }

    fn send(&self, message: impl Into<Message>) {
        // If the client has gone, the loop ends when it looks for the next message.
        let _ = self.connection.sender.send(message.into());
    }
}

fn call<R: request::Request>(
    params: Value,
    handler: impl FnOnce(R::Params) -> Result<R::Result, ResponseError>,
) -> Result<Value, ResponseError> {
    let params = from_value(params).map_err(|error| failure(ErrorCode::InvalidParams, error))?;
    serde_json::to_value(handler(params)?).map_err(|error| failure(ErrorCode::InternalError, error))
}

fn refusal(reason: impl ToString) -> ResponseError {
    failure(ErrorCode::RequestFailed, reason)
}

fn failure(code: ErrorCode, message: impl ToString) -> ResponseError {
    ResponseError {
        code: code as i32,
        message: message.to_string(),
        data: None,
    }
}
