//! What Trimaran and the agent say to each other.
//!
//! A frame is a byte for its kind, a job and a length as big-endian `u32`s, and a body. The body's
//! fields are text, each ended by a NUL; numbers are decimal. A job is one request with its
//! answers. Those of several jobs are mixed, and job 0 is the connection itself.

use std::io::{self, Read, Write};

/// The agent prints this before its first frame.
pub const MARK: &[u8] = b"trimaran agent 1\n";

/// The most data that one frame carries.
pub const CHUNK: usize = 64 << 10;

/// No kernel takes so many arguments, so a longer frame is noise.
const MAX_BODY: usize = 16 << 20;

/// `path`: makes a folder that the agent removes in the end. Done: `made`, or `found`.
pub const CLAIM: u8 = b'c';
/// `path, mode`, with its parents. Without a mode, it has the usual one. Like the next four, it has no answer.
pub const MAKE_FOLDER: u8 = b'd';
/// `path, target`
pub const LINK: u8 = b'l';
/// `path, mode`: a named pipe.
pub const MAKE_PIPE: u8 = b'f';
/// `path, offset, mode, mtime`, and data. The mode is -1 in all parts but the last.
pub const WRITE: u8 = b'w';
/// `path`, with all that is in it.
pub const REMOVE: u8 = b'x';
/// `path`: gives an [`ENTRY`] for it and for all that is in it, parents first.
pub const LIST: u8 = b's';
/// `path, kind, mode, size, mtime, nanoseconds, target`, where the kind is `f`, `d`, `l` or `p`.
/// A folder that cannot be read is followed by the kind `?` for the same path.
pub const ENTRY: u8 = b'N';
/// `path`: gives the file as [`STDOUT`]. Done: nothing, or `unreadable`.
pub const GET: u8 = b'g';
/// `path, folder, stdin, merges stderr, stack, timeout`, and the counted lists of arguments and
/// variables. Done: `exit`, `signal` or `timeout`, a number, the signal's name, and the time taken.
/// Times are in microseconds.
pub const RUN: u8 = b'r';
/// Data, or nothing for the end. The next waits for a [`RECEIVED`].
pub const STDIN: u8 = b'i';
/// Data.
pub const STDOUT: u8 = b'1';
/// Data.
pub const STDERR: u8 = b'2';
/// From Trimaran, the number of bytes of output that it has taken. From the agent, nothing.
pub const RECEIVED: u8 = b'a';
/// `name`: a signal for the job's program.
pub const SIGNAL: u8 = b'n';
/// Ends a job, and its program if that still runs.
pub const STOP: u8 = b'k';
/// Shows that the sender is still there.
pub const PING: u8 = b'p';
/// A job's last frame.
pub const DONE: u8 = b'E';
/// `why`: a job's last frame if it could not be done.
pub const FAILED: u8 = b'F';

#[derive(Debug, Clone, PartialEq)]
pub struct Frame {
    pub kind: u8,
    pub job: u32,
    pub body: Vec<u8>,
}

impl Frame {
    pub fn new(kind: u8) -> Frame {
        Frame {
            kind,
            job: 0,
            body: Vec::new(),
        }
    }

    pub fn field(self, field: impl AsRef<[u8]>) -> Frame {
        self.data(field.as_ref()).data(b"\0")
    }

    pub fn number(self, number: impl ToString) -> Frame {
        self.field(number.to_string())
    }

    pub fn data(mut self, data: &[u8]) -> Frame {
        self.body.extend_from_slice(data);
        self
    }

    /// Those that are missing are empty.
    pub fn fields<const N: usize>(&self) -> [&[u8]; N] {
        let mut fields = self.body.split(|&byte| byte == 0);
        std::array::from_fn(|_| fields.next().unwrap_or_default())
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    pub fn read(stream: &mut impl Read) -> io::Result<Frame> {
        let mut header = [0; 9];
        stream.read_exact(&mut header)?;
        let [kind, j0, j1, j2, j3, l0, l1, l2, l3] = header;
        let length = u32::from_be_bytes([l0, l1, l2, l3]) as usize;
        if length > MAX_BODY {
            return Err(io::Error::other("what arrived makes no sense"));
        }
        let mut body = vec![0; length];
        stream.read_exact(&mut body)?;
        let job = u32::from_be_bytes([j0, j1, j2, j3]);
        Ok(Frame { kind, job, body })
    }

    pub fn write(&self, stream: &mut impl Write) -> io::Result<()> {
        let (job, length) = (
            self.job.to_be_bytes(),
            (self.body.len() as u32).to_be_bytes(),
        );
        stream.write_all(&[&[self.kind][..], &job, &length, &self.body].concat())
    }
}

pub fn number(field: &[u8]) -> Option<i64> {
    str::from_utf8(field).ok()?.parse().ok()
}
