//! Runs programs on another machine, over one connection of the user's own `ssh`.
//!
//! The other end is a small C program, the *agent*, which is copied there and removes itself. The
//! files that a run needs go there too. A program that one of this machine's starts, such as a
//! test's script, is *forwarded*: a stand-in process hands it to the *relay* of the Trimaran that
//! holds the connection, and passes on its streams and its ending.
//!
//! This crate never knows targets, or how the agent is built.

#![warn(missing_docs)]

mod board;
mod connection;
mod error;
mod files;
mod frame;
mod luggage;
mod mentions;
mod program;
mod relay;
mod stand_in;

pub use board::{Board, Options};
pub use error::Error;
pub use stand_in::{ALL_PASSED, ALSO_PASSED, RELAY, WorkingFolder, stand_in};

/// The agent's C source. The first file is the one to compile, and includes the others.
pub const AGENT_SOURCE: &[(&str, &str)] = &[
    ("agent.c", include_str!("../agent/agent.c")),
    ("files.c", include_str!("../agent/files.c")),
    ("frames.c", include_str!("../agent/frames.c")),
    ("program.c", include_str!("../agent/program.c")),
    ("supervisor.c", include_str!("../agent/supervisor.c")),
];
