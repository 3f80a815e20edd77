//! A pipe from QEMU, by which a run learns what stopped the machine.
//!
//! Trimaran's start code writes to it when the program ends, which works with every build of QEMU.
//! For other start code it carries QEMU's log. Either opens it by its path in `/proc`, so there is no
//! file to leave behind.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Write};
use std::os::fd::AsRawFd;
use std::thread::{self, JoinHandle};

use super::trace::{Stop, Trace};
use crate::OUTPUT_LIMIT;

/// The start code's line.
const CONFIRMATION: &[u8] = b"trimaran: the program ended\n";

/// Ends the reading. A child of QEMU's may keep the pipe open for ever.
const LAST_LINE: &[u8] = b"\0\n";

/// Where the log goes that the user has asked QEMU for.
pub enum UsersLog {
    NotAsked,
    File(File),
    Stderr,
    /// Into the result of [`Watch::finish`].
    Kept(Vec<u8>),
}

pub struct Watch {
    /// What QEMU is to open.
    pub path: String,
    pipe: PipeWriter,
    reader: JoinHandle<(Stop, UsersLog)>,
}

impl Watch {
    /// For Trimaran's start code.
    pub fn for_confirmation() -> io::Result<Watch> {
        Watch::start(|pipe| {
            let confirmations = lines(pipe).filter(|line| line == CONFIRMATION).count();
            let stop = if confirmations > 0 {
                Stop::Confirmed
            } else {
                Stop::Unconfirmed
            };
            (stop, UsersLog::NotAsked)
        })
    }

    /// For QEMU's log. A user who `traces` may have asked for Trimaran's events too.
    pub fn for_trace(mut log: UsersLog, traces: bool) -> io::Result<Watch> {
        Watch::start(move |pipe| {
            let mut trace = Trace::default();
            for line in lines(pipe) {
                if !trace.read(&String::from_utf8_lossy(&line)) || traces {
                    log.add(&line);
                }
            }
            (trace.stop(), log)
        })
    }

    fn start(
        read: impl FnOnce(PipeReader) -> (Stop, UsersLog) + Send + 'static,
    ) -> io::Result<Watch> {
        let (reading_end, pipe) = io::pipe()?;
        let process = fs::read_link("/proc/self")?;
        Ok(Watch {
            path: format!("/proc/{}/fd/{}", process.display(), pipe.as_raw_fd()),
            pipe,
            reader: thread::Builder::new().spawn(move || read(reading_end))?,
        })
    }

    /// What stopped the machine, and the log if it was kept. QEMU must have exited.
    pub fn finish(mut self) -> (Stop, Vec<u8>) {
        let _ = self.pipe.write_all(LAST_LINE);
        drop(self.pipe);
        match self.reader.join().expect("reading a pipe does not panic") {
            (stop, UsersLog::Kept(log)) => (stop, log),
            (stop, _) => (stop, Vec::new()),
        }
    }
}

fn lines(pipe: PipeReader) -> impl Iterator<Item = Vec<u8>> {
    let mut pipe = BufReader::new(pipe);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        let length = pipe.read_until(b'\n', &mut line).ok()?;
        (length > 0 && !line.ends_with(LAST_LINE)).then_some(line)
    })
}

impl UsersLog {
    /// As for QEMU, a log that cannot be written does not end the run.
    fn add(&mut self, line: &[u8]) {
        let _ = match self {
            UsersLog::File(file) => file.write_all(line),
            UsersLog::Stderr => io::stderr().write_all(line),
            UsersLog::Kept(log) if log.len() < OUTPUT_LIMIT => log.write_all(line),
            UsersLog::Kept(_) | UsersLog::NotAsked => Ok(()),
        };
    }
}
