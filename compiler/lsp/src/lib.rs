//! Serves Tri to editors, over the Language Server Protocol.
//!
//! It never resolves a name or infers a type: it asks the compiler's session and its index. It
//! writes no file of the user's, and never uses the network.
//!
//! `server` takes the messages in turn, on one thread. `workspace` has the open documents and a
//! session for each of their programs, and a `view` of one speaks in the protocol's places.

#![warn(missing_docs)]

mod capabilities;
mod diagnostics;
mod keywords;
mod library;
mod lines;
mod paths;
mod rename;
mod requests;
mod server;
mod view;
mod workspace;

use std::path::Path;

pub use keywords::KEYWORDS;
use lsp_server::Connection;

/// Why the server stopped without being asked to.
#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    /// The client broke the order of the protocol's messages.
    #[error(transparent)]
    Protocol(#[from] lsp_server::ProtocolError),
    /// Stdin did not hold messages, or stdout could not be written.
    #[error("cannot talk to the editor: {0}")]
    Transport(#[from] std::io::Error),
    /// The client left without the request `shutdown`.
    #[error("the editor left without shutting the server down")]
    Abandoned,
}

/// Serves the editor at stdin and stdout until it leaves. Copies of the library's files, which an
/// editor needs to show a definition there, are kept below `cache`.
pub fn serve_stdio(cache: &Path) -> Result<(), ServeError> {
    let (connection, threads) = Connection::stdio();
    let served = serve(connection, cache);
    // After a fault of the protocol the reader may still wait for input, and cannot be joined.
    if !matches!(&served, Err(ServeError::Protocol(error)) if !error.channel_is_disconnected()) {
        threads.join()?;
    }
    served
}

/// Like [`serve_stdio`], for any connection.
pub fn serve(connection: Connection, cache: &Path) -> Result<(), ServeError> {
    trimaran_tri::on_big_stack(move || server::run(&connection, cache))
}
