//! What LLVM's FileCheck is asked, and what it answers.

use serde::{Deserialize, Serialize};

/// Directives to hold some text against.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FileCheck {
    /// What messages call the file with the directives.
    pub directives_name: String,
    /// That file.
    pub directives: Vec<u8>,
    /// What messages call the text, such as `stdout` or `the assembly`.
    pub input_name: String,
    /// The words that start a directive. Only one of them need occur.
    pub prefixes: Vec<String>,
}

/// FileCheck's verdict.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Checked {
    /// Every directive holds.
    Matched,
    /// None of the prefixes starts a directive in the file.
    NoDirectives,
    /// FileCheck cannot read a directive, or does not allow a prefix.
    Malformed {
        /// Its complaint, with the place.
        log: String,
    },
    /// A directive does not hold.
    Mismatch {
        /// One line with the first such directive and its line number.
        summary: String,
        /// Each of the first few, beside the lines of the text where its search stood.
        log: String,
    },
}
