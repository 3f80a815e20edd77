//! Supervised child processes: bounded in time and output, and gone when they are done.
//!
//! Commands are started by *supervisors*, which are long-lived copies of this program. Each runs
//! one command at a time, so whatever is left below it afterwards belongs to that command, and it
//! outlives a SIGKILL of the main process just long enough to clean up.
//!
//! This crate never knows what the commands are for.

#![warn(missing_docs)]

mod binfmt;
mod channel;
mod command;
mod executable;
mod family;
mod helper;
mod identity;
mod interrupt;
mod layout;
mod lock;
mod namespace;
mod script;
mod service;
mod signals;
mod supervisor;
mod supervisors;
mod terminal;

pub use binfmt::{Binfmt, Exec};
pub use channel::Channel;
pub use command::{Command, Ending, Environment, Finished, shell_line};
pub use executable::write_executable;
pub use family::kill_marked;
pub use helper::{Helper, Launcher, NoReply, Pool};
pub use interrupt::{catch_interrupts, interrupted};
pub use lock::wait_for_lock;
pub use namespace::NoNamespace;
pub use service::Service;
pub use signals::Signal;
pub use supervisor::supervise;
pub use supervisors::{Error, Supervisors};
pub use terminal::{run_on_terminal, run_with_stderr};
