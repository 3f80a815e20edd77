//! What a run of a Tri program got from outside, so that the interpreter can repeat it.
//!
//! A `recorder` is built into the program, and sends `events` among what the program writes to
//! stderr. Every runner carries that stream, so none needs to know of recordings. The `channel`
//! takes the two apart again, and the events go into a `file`.
//!
//! This crate never knows how a program is built or run.

#![warn(missing_docs)]

mod channel;
mod events;
mod file;
mod outcome;
mod recorder;

pub use channel::{END_OF_RUN, separate};
pub use file::{ProgramId, RecordedEnding, Recording, RecordingError};
pub use outcome::Difference;
pub use recorder::recorder_source;
