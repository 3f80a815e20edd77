//! The file that holds a recording: a signature, the [`Recording`], and a checksum of both.

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use trimaran_eval::Replay;
use trimaran_syntax::Sources;

use crate::events::{decode, recorded_intrinsics};

const SIGNATURE: &[u8] = b"Tri recording ";
/// Follows the signature, and changes with the format.
const VERSION: &[u8] = b"1\n";

/// One run of one program.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    program: ProgramId,
    /// The target that it ran on.
    pub target: String,
    /// How it ended.
    pub ending: RecordedEnding,
    /// The digest of what its main task printed, unless it was killed.
    pub(crate) printed: Option<u32>,
    /// The names of the intrinsics, in the order that `events` numbers them.
    intrinsics: Vec<String>,
    events: Vec<u8>,
}

/// How a recorded run ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RecordedEnding {
    /// With this code.
    Exited(u8),
    /// By a signal.
    Killed {
        /// Such as `SIGSEGV`.
        signal: String,
        /// The code that `run` gave for it.
        code: u8,
    },
}

impl fmt::Display for RecordedEnding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            RecordedEnding::Exited(code) => write!(f, "exited with {code}"),
            RecordedEnding::Killed { signal, .. } => write!(f, "was killed by {signal}"),
        }
    }
}

/// Tells a program from every other, wherever it lies and however its lines end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProgramId(blake3::Hash);

impl ProgramId {
    /// `files` are all that the checker read, in its order. Manifests do not count: they only lead
    /// to other files.
    pub fn of(files: &[impl AsRef<Path>]) -> io::Result<ProgramId> {
        let mut hasher = blake3::Hasher::new();
        for file in files.iter().map(AsRef::as_ref) {
            let name = file.file_name().unwrap_or_default().to_ascii_lowercase();
            if name == "tri.toml" || name == "tri.lock" {
                continue;
            }
            let mut bytes = fs::read(file)?;
            if file
                .extension()
                .is_some_and(|it| it.eq_ignore_ascii_case("tri"))
            {
                let mut sources = Sources::default();
                let as_read = sources.add("", &String::from_utf8_lossy(&bytes));
                bytes = sources.file(as_read).text.clone().into();
            }
            hasher.update(blake3::hash(&bytes).as_bytes());
        }
        Ok(ProgramId(hasher.finalize()))
    }
}

/// Why there is no recording to keep, or to replay.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum RecordingError {
    /// The file has no signature.
    #[error("it is not a recording; `trimaran run --record FILE` makes one")]
    NotARecording,
    /// The checksum is wrong.
    #[error("it is damaged or cut short")]
    Damaged,
    /// The format or a call in it is not known.
    #[error("another version of Trimaran made it")]
    OtherVersion,
    /// The sources differ.
    #[error("it is a recording of another program, or of this one before an edit")]
    OtherProgram,
    /// Not even the first event came.
    #[error("the program did not start, or its runner does not pass on its stderr")]
    NeverStarted,
    /// The first event came twice.
    #[error("the program started a copy of itself with no variables, and both were recorded")]
    TwoProcesses,
}

impl Recording {
    /// `events` are what [`separate`](crate::separate) gave.
    pub fn new(
        program: ProgramId,
        target: String,
        ending: RecordedEnding,
        events: Vec<u8>,
    ) -> Result<Recording, RecordingError> {
        let intrinsics: Vec<_> = recorded_intrinsics().map(|it| it.name().into()).collect();
        Ok(Recording {
            printed: decode(&events, &intrinsics)?.printed,
            program,
            target,
            ending,
            intrinsics,
            events,
        })
    }

    /// The contents of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let start = [SIGNATURE, VERSION].concat();
        let mut bytes = postcard::to_extend(self, start).expect("a recording can be encoded");
        bytes.extend(blake3::hash(&bytes).as_bytes());
        bytes
    }

    /// Reads the contents of a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Recording, RecordingError> {
        if !bytes.starts_with(SIGNATURE) {
            return Err(RecordingError::NotARecording);
        }
        let (checked, checksum) = bytes.split_last_chunk().ok_or(RecordingError::Damaged)?;
        if blake3::hash(checked) != blake3::Hash::from_bytes(*checksum) {
            return Err(RecordingError::Damaged);
        }
        let body = checked.strip_prefix(&[SIGNATURE, VERSION].concat()[..]);
        postcard::from_bytes(body.ok_or(RecordingError::OtherVersion)?)
            .map_err(|_| RecordingError::Damaged)
    }

    /// The answers for a run of `program` in the interpreter.
    pub fn replay(&self, program: ProgramId) -> Result<Arc<Replay>, RecordingError> {
        if program != self.program {
            return Err(RecordingError::OtherProgram);
        }
        Ok(Replay::new(decode(&self.events, &self.intrinsics)?.calls))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: [u8; 5] = [0; 5];

    fn recording(events: &[u8]) -> Result<Recording, RecordingError> {
        let program = ProgramId(blake3::hash(b""));
        Recording::new(
            program,
            "riscv64".into(),
            RecordedEnding::Exited(3),
            events.into(),
        )
    }

    #[test]
    fn no_change_of_a_byte_and_no_cut_goes_unnoticed() {
        let original = recording(&START).unwrap();
        let bytes = original.to_bytes();
        assert_eq!(Recording::from_bytes(&bytes), Ok(original));
        for at in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[at] ^= 1;
            assert!(Recording::from_bytes(&changed).is_err());
            assert!(Recording::from_bytes(&bytes[..at]).is_err());
        }
    }

    #[test]
    fn a_program_is_the_same_with_other_line_ends_and_another_manifest() {
        let folder = tempfile::tempdir().unwrap();
        let id = |manifest: &str, source: &str| {
            let files = ["Tri.toml", "main.tri"].map(|name| folder.path().join(name));
            fs::write(&files[0], manifest).unwrap();
            fs::write(&files[1], source).unwrap();
            ProgramId::of(&files).unwrap()
        };
        let original = id("", "a\nb\n");
        assert_eq!(id("# a note", "\u{feff}a\r\nb\r\n"), original);
        assert_eq!(id("", "a\rb\r"), original);
        assert_ne!(id("", "a\nc\n"), original);
    }

    #[test]
    fn a_run_starts_exactly_once() {
        assert_eq!(recording(&[]), Err(RecordingError::NeverStarted));
        assert_eq!(recording(&[0; 10]), Err(RecordingError::TwoProcesses));
    }

    #[test]
    fn an_event_that_was_cut_short_is_left_out() {
        // The first kind of call is `os_fetched`, here with two of its three bytes.
        let cut = recording(&[&START[..], &[2, 0, 0, 0, 3, b'a', b'b']].concat()).unwrap();
        assert_eq!(cut.replay(cut.program).unwrap().left_over(), None);
        let whole = recording(&[&cut.events[..], b"c"].concat()).unwrap();
        assert!(whole.replay(whole.program).unwrap().left_over().is_some());
    }
}
