//! An editor for the tests, with a folder of files and a server on another thread.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::thread::JoinHandle;

use lsp_server::{Connection, Message, Notification, Request};
use lsp_types::{Position, Range, TextEdit, Url};
use serde_json::{Value, from_value, json};
use tempfile::TempDir;
use trimaran_lsp::ServeError;

pub struct Client {
    folder: TempDir,
    connection: Connection,
    server: Option<JoinHandle<Result<(), ServeError>>>,
    buffers: BTreeMap<String, String>,
    diagnostics: BTreeMap<String, Vec<Value>>,
    /// What the server has asked to be shown.
    pub messages: Vec<String>,
    /// Numbers both the requests and the versions.
    counter: i32,
}

impl Client {
    pub fn new(files: &[(&str, &str)]) -> Client {
        let folder = tempfile::Builder::new()
            .prefix("lsp é #")
            .tempdir()
            .unwrap();
        let (connection, other_end) = Connection::memory();
        let cache = folder.path().join(".cache");
        let mut client = Client {
            folder,
            connection,
            server: Some(std::thread::spawn(move || {
                trimaran_lsp::serve(other_end, &cache)
            })),
            buffers: BTreeMap::new(),
            diagnostics: BTreeMap::new(),
            messages: Vec::new(),
            counter: 0,
        };
        for (name, text) in files {
            client.write(name, text);
        }
        client
            .request("initialize", json!({ "capabilities": {} }))
            .unwrap();
        client.notify("initialized", json!({}));
        client
    }

    /// With `main.tri` open.
    pub fn with_program(text: &str) -> Client {
        let mut client = Client::new(&[("main.tri", text)]);
        client.open("main.tri");
        client
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn document(&self, name: &str) -> Value {
        let uri = Url::parse(name).or_else(|_| Url::from_file_path(self.path(name)));
        json!({ "uri": uri.unwrap() })
    }

    fn name_of(&self, uri: &str) -> String {
        let Ok(path) = Url::parse(uri).unwrap().to_file_path() else {
            return uri.to_owned();
        };
        path.strip_prefix(self.folder.path())
            .unwrap()
            .to_str()
            .unwrap()
            .to_owned()
    }

    pub fn text(&self, name: &str) -> String {
        let open = self.buffers.get(name).cloned();
        open.unwrap_or_else(|| fs::read_to_string(self.path(name)).unwrap())
    }

    pub fn open(&mut self, name: &str) {
        self.edit(name, &self.text(name));
    }

    /// Opens the document if need be. Nothing is saved.
    pub fn edit(&mut self, name: &str, text: &str) {
        self.counter += 1;
        let mut document = self.document(name);
        document["version"] = self.counter.into();
        if self
            .buffers
            .insert(name.to_owned(), text.to_owned())
            .is_some()
        {
            let change = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
            self.notify("textDocument/didChange", change);
        } else {
            (document["languageId"], document["text"]) = ("tri".into(), text.into());
            self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        }
    }

    pub fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        self.notify(
            "textDocument/didClose",
            json!({ "textDocument": self.document(name) }),
        );
    }

    pub fn notify(&self, method: &str, params: Value) {
        let notification = Notification::new(method.to_owned(), params);
        self.connection.sender.send(notification.into()).unwrap();
    }

    /// Fails with the server's message.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.counter += 1;
        let request = Request::new(self.counter.into(), method.to_owned(), params);
        self.connection.sender.send(request.into()).unwrap();
        loop {
            match self.connection.receiver.recv().unwrap() {
                Message::Response(it) => return it.response_result.map_err(|error| error.message),
                Message::Notification(it) if it.method == "window/showMessage" => {
                    self.messages
                        .push(it.params["message"].as_str().unwrap().to_owned());
                }
                Message::Notification(it) => {
                    let name = self.name_of(it.params["uri"].as_str().unwrap());
                    self.diagnostics
                        .insert(name, from_value(it.params["diagnostics"].clone()).unwrap());
                }
                Message::Request(it) => panic!("the client did not offer {}", it.method),
            }
        }
    }

    /// A request at the `$` in `around`, which stands once in the file. `more` are other parameters.
    pub fn ask(
        &mut self,
        method: &str,
        name: &str,
        around: &str,
        more: Value,
    ) -> Result<Value, String> {
        let (text, plain) = (self.text(name), around.replace('$', ""));
        assert_eq!(text.matches(&plain).count(), 1, "{plain}");
        let offset = text.find(&plain).unwrap() + around.find('$').unwrap();
        self.ask_at(method, name, offset, more)
    }

    pub fn ask_at(
        &mut self,
        method: &str,
        name: &str,
        offset: usize,
        mut params: Value,
    ) -> Result<Value, String> {
        let text = self.text(name);
        let lines: Vec<_> = text[..offset].split('\n').collect();
        let column = lines[lines.len() - 1].encode_utf16().count();
        params["textDocument"] = self.document(name);
        params["position"] = json!({ "line": lines.len() - 1, "character": column });
        self.request(&format!("textDocument/{method}"), params)
    }

    /// Each as `FILE:LINE:COLUMN TEXT: MESSAGE`, where places count from 0.
    pub fn diagnostics(&mut self) -> Vec<String> {
        // The server publishes what is due before it answers any request.
        self.request("ping", Value::Null).unwrap_err();
        let all = self
            .diagnostics
            .iter()
            .flat_map(|(name, list)| list.iter().map(move |it| (name, it)));
        all.map(|(name, it)| {
            format!(
                "{}: {}",
                self.show(name, &it["range"]),
                it["message"].as_str().unwrap()
            )
        })
        .collect()
    }

    /// `FILE:LINE:COLUMN TEXT`
    pub fn location(&self, location: &Value) -> String {
        self.show(
            &self.name_of(location["uri"].as_str().unwrap()),
            &location["range"],
        )
    }

    fn show(&self, name: &str, range: &Value) -> String {
        let (text, Range { start, end }) = (self.text(name), from_value(range.clone()).unwrap());
        let covered = &text[offset_of(&text, start)..offset_of(&text, end)];
        format!("{name}:{}:{} {covered}", start.line, start.character)
    }

    /// Applies a list of `TextEdit`s to the document.
    pub fn apply(&mut self, name: &str, edits: &Value) {
        let mut edits: Vec<TextEdit> = from_value(edits.clone()).unwrap();
        edits.sort_by_key(|edit| edit.range.start);
        let mut text = self.text(name);
        for TextEdit { range, new_text } in edits.iter().rev() {
            let range = offset_of(&text, range.start)..offset_of(&text, range.end);
            text.replace_range(range, new_text);
        }
        self.edit(name, &text);
    }

    /// Applies a `WorkspaceEdit`.
    pub fn apply_all(&mut self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().unwrap() {
            self.apply(&self.name_of(uri), edits);
        }
    }
}

fn offset_of(text: &str, position: Position) -> usize {
    let lines = text.split_inclusive('\n').take(position.line as usize);
    let start: usize = lines.map(str::len).sum();
    let units: Vec<_> = text[start..]
        .encode_utf16()
        .take(position.character as usize)
        .collect();
    start + String::from_utf16(&units).unwrap().len()
}

impl Drop for Client {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.request("shutdown", Value::Null).unwrap();
            self.notify("exit", Value::Null);
            self.server.take().unwrap().join().unwrap().unwrap();
            assert_eq!(self.messages, [""; 0]);
        }
    }
}
