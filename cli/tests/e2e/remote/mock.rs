//! A server on loopback that misbehaves on demand, and imitates the cache of GitHub Actions.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use serde_json::{Value, json};

#[derive(Default)]
pub struct State {
    /// By their paths.
    pub entries: HashMap<String, Vec<u8>>,
    pub requests: usize,
    /// The `Authorization` that it wants, except at the signed addresses of blobs.
    pub login: Option<String>,
    /// It takes requests, and never answers.
    pub is_silent: bool,
    finalized: Vec<String>,
}

#[derive(Clone)]
pub struct Mock {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Mock {
    pub fn start() -> Mock {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Mock {
            url: format!("http://{}", listener.local_addr().unwrap()),
            state: Arc::default(),
        };
        let server = mock.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (server, mut stream) = (server.clone(), BufReader::new(stream));
                thread::spawn(move || while server.serve(&mut stream).is_some() {});
            }
        });
        mock
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn serve(&self, stream: &mut BufReader<TcpStream>) -> Option<()> {
        let lines = stream.by_ref().lines().map_while(Result::ok);
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let (method, rest) = head.first()?.split_once(' ')?;
        let (path, _) = rest.split_once(' ')?;
        let header = |name: &str| {
            let mut headers = head.iter().filter_map(|line| line.split_once(": "));
            Some(headers.find(|it| it.0.eq_ignore_ascii_case(name))?.1)
        };
        let mut body = vec![0; header("content-length").unwrap_or("0").parse().ok()?];
        stream.read_exact(&mut body).ok()?;

        let mut state = self.state();
        state.requests += 1;
        let login = state
            .login
            .as_deref()
            .filter(|_| !path.starts_with("/blob/"));
        let (status, answer) = match method {
            _ if state.is_silent => return Some(()),
            // A careless server repeats the credentials.
            _ if header("authorization") != login => (403, head.concat().into()),
            "POST" => {
                let message = serde_json::from_slice(&body).ok()?;
                let answer = self.as_github(&mut state, path.rsplit('/').next()?, &message)?;
                (200, answer.to_string().into())
            }
            "PUT" => {
                state.entries.insert(path.into(), body);
                (201, Vec::new())
            }
            _ => match state.entries.get(path) {
                Some(entry) => (200, entry.clone()),
                None => (404, Vec::new()),
            },
        };
        drop(state);
        let head = format!(
            "HTTP/1.1 {status} -\r\nContent-Length: {}\r\n\r\n",
            answer.len()
        );
        stream
            .get_mut()
            .write_all(&[head.as_bytes(), &answer].concat())
            .ok()
    }

    fn as_github(&self, state: &mut State, method: &str, message: &Value) -> Option<Value> {
        let version = message["version"].as_str()?;
        let path = |key: &Value| Some(format!("/blob/{version}/{}", key.as_str()?));
        let blob = path(&message["key"])?;
        Some(match method {
            "CreateCacheEntry" => json!({
                "ok": !state.entries.contains_key(&blob),
                "signed_upload_url": format!("{}{blob}", self.url),
            }),
            "FinalizeCacheEntryUpload" => {
                let size = state.entries.get(&blob)?.len().to_string();
                let is_whole = message["size_bytes"] == size.as_str();
                if is_whole {
                    state.finalized.push(blob);
                }
                json!({ "ok": is_whole })
            }
            _ => {
                let start = path(&message["restore_keys"][0])?;
                match state.finalized.iter().rfind(|it| it.starts_with(&start)) {
                    Some(blob) => {
                        json!({ "ok": true, "signed_download_url": format!("{}{blob}", self.url) })
                    }
                    None => json!({ "ok": false, "signed_download_url": "" }),
                }
            }
        })
    }
}
