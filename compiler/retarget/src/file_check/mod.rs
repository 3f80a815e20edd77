//! Holds text against FileCheck directives, with the library that the `FileCheck` program uses.

mod explain;
mod shim;

use trimaran_worker::{Checked, FileCheck, Refusal};

use crate::stderr;
use shim::Verdict;

/// FileCheck tells a file without directives from one with a bad directive only in its words.
const NO_DIRECTIVES: &str = "error: no check strings found";

pub fn run(check: &FileCheck, input: &[u8]) -> Result<Checked, Refusal> {
    let ((verdict, diagnostics), printed) = stderr::capture(|| shim::check(check, input))
        .map_err(|error| Refusal::Unsupported(format!("cannot run FileCheck: {error}")))?;
    Ok(match verdict {
        Verdict::Matched => Checked::Matched,
        Verdict::Unreadable if printed.starts_with(NO_DIRECTIVES) => Checked::NoDirectives,
        Verdict::Unreadable => Checked::Malformed {
            log: explain::complaint(&printed),
        },
        Verdict::Mismatch => explain::mismatch(check, input, &diagnostics),
    })
}
