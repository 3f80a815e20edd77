//! The results file: the model itself, as JSON.

use std::io::{self, Write};

use serde::Deserialize;

use crate::{Results, SCHEMA};

/// Why a file is not results that can be read. The message follows its name.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// It is not JSON of this shape.
    #[error("is not a results file, as `--json` writes them: {0}")]
    NotResults(#[from] serde_json::Error),
    #[error(
        "has schema {0}, and this Trimaran reads schema {SCHEMA}; use the version that wrote it"
    )]
    /// It has this other schema.
    OtherSchema(u32),
}

impl Results {
    /// Reads a results file.
    pub fn from_json(bytes: &[u8]) -> Result<Results, ReadError> {
        #[derive(Deserialize)]
        struct Version {
            schema: u32,
        }
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        // The version is read alone first, since another schema may have any shape.
        match serde_json::from_slice(bytes)? {
            Version { schema: SCHEMA } => Ok(serde_json::from_slice(bytes)?),
            Version { schema } => Err(ReadError::OtherSchema(schema)),
        }
    }
}

/// Writes a results file.
pub fn write(results: &Results, sink: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *sink, results)?;
    writeln!(sink)
}
