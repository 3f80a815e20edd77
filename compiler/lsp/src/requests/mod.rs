//! The answers to the requests that only look at a program.

mod completion;
mod formatting;
mod hover;
mod navigation;
mod symbols;

pub use completion::completion;
pub use formatting::formatting;
pub use hover::hover;
pub use navigation::{definition, highlights, references};
pub use symbols::{document_symbols, workspace_symbols};
