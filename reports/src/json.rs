//! The results file: the model itself, as JSON.

use std::io::{self, Write};

use crate::Results;

/// How every results file starts.
pub(crate) const SIGNATURE: &str = "{\n  \"schema\": ";

pub(crate) fn write(results: &Results, sink: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *sink, results)?;
    writeln!(sink)
}
