//! What the prompt and the runner say to each other.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A program to run on the heap of those before it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Cell {
    /// Its one module, as Tri's compiler writes it without debug information.
    pub ir: String,
    /// What the places of its panics are relative to.
    pub anchors: Vec<Anchor>,
}

/// A place that the sites of panics are relative to.
#[derive(Debug, Serialize, Deserialize)]
pub struct Anchor {
    /// The upper half of those sites.
    pub id: u32,
    /// The `FILE` of a panic.
    pub file: String,
    /// What is added to a site's line.
    pub line: i64,
    /// What is added to a site's column.
    pub column: i64,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// The cell has a standby, and may be interrupted from now on.
    Started,
    Finished,
    /// Nothing was run.
    Refused {
        cause: String,
    },
    /// The runner has died, and the process with this id has taken its place.
    RolledBack {
        runner: i32,
    },
}

pub fn send(mut socket: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    socket.write_all(&[&(bytes.len() as u64).to_le_bytes(), &bytes[..]].concat())
}

pub fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<T> {
    let mut length = [0; 8];
    socket.read_exact(&mut length)?;
    let mut bytes = vec![0; u64::from_le_bytes(length) as usize];
    socket.read_exact(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
