//! The process that stands on this machine for a program that runs on the other.

use std::convert::Infallible;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};
use std::os::unix::net::{SocketAddr, UnixStream};
use std::path::{self, Path};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;
use std::{env, process, thread};

use rustix::pipe::{SpliceFlags, tee};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::Signals;
use trimaran_process::{Command, Ending, Environment, Signal};

use crate::frame::{self, Frame};
use crate::program;

/// The variable that leads a stand-in to its relay.
pub const RELAY: &str = "TRIMARAN_SSH_RELAY";

/// The variable that names, with `=` between them, those that a forwarded program gets even though
/// Trimaran's caller has them too.
pub const ALSO_PASSED: &str = "TRIMARAN_SSH_VARIABLES";

/// The value of [`ALSO_PASSED`] that names every variable.
pub const ALL_PASSED: &str = "*";

/// The signals that are passed on to the program.
const FORWARDED_SIGNALS: [i32; 7] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM];

/// What a forwarded program finds in its working folder, if that is the user's.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum WorkingFolder {
    /// Only the files that it names, as a lone program may be run from a home folder.
    Empty,
    /// All that is in it, as a build system's tests expect.
    Copied,
}

impl WorkingFolder {
    /// Ends the address of a relay that is to be asked for a copy.
    const COPIED: &str = "+folder";

    /// The address that leads a stand-in to the relay's `socket`, and has it ask for this.
    pub(crate) fn after(self, socket: &str) -> String {
        match self {
            WorkingFolder::Empty => socket.to_owned(),
            WorkingFolder::Copied => [socket, Self::COPIED].concat(),
        }
    }

    fn split_off(address: &[u8]) -> (&[u8], WorkingFolder) {
        match address.strip_suffix(Self::COPIED.as_bytes()) {
            Some(socket) => (socket, WorkingFolder::Copied),
            None => (address, WorkingFolder::Empty),
        }
    }
}

/// What the thread that reads stdin shares with the one that listens to the relay.
struct Line {
    relay: Mutex<UnixStream>,
    stdin: File,
    /// The bytes of stdin that are on their way, if any are.
    unconfirmed: Mutex<Option<Taken>>,
    confirmed: Condvar,
}

enum Taken {
    /// This many are still in stdin, for another process to read if the program does not.
    Peeked(usize),
    Read,
}

/// Has the relay at `address` run a program, and ends this process as that ends.
pub fn stand_in(
    address: &[u8],
    program: &Path,
    argv0: OsString,
    args: Vec<OsString>,
) -> io::Result<Infallible> {
    let (socket, folder) = WorkingFolder::split_off(address);
    let mut relay = UnixStream::connect_addr(&SocketAddr::from_abstract_name(socket)?)
        .map_err(|_| io::Error::other("the Trimaran that had the SSH connection has ended"))?;
    let (mut stdout, mut stderr) = (own(io::stdout().as_fd())?, own(io::stderr().as_fd())?);
    let identity = |file: &File| file.metadata().ok().map(|it| (it.dev(), it.ino()));
    let command = Command {
        argv0: Some(argv0),
        args,
        environment: Environment::Only(env::vars_os().collect()),
        merge_stderr: identity(&stdout) == identity(&stderr),
        timeout: Duration::MAX,
        stack: getrlimit(Resource::Stack).current,
        ..Command::new(path::absolute(program)?).dir(&env::current_dir()?)
    };
    let request = postcard::to_stdvec(&(command, folder)).map_err(io::Error::other)?;
    Frame::new(frame::RUN).data(&request).write(&mut relay)?;

    let line = Arc::new(Line {
        relay: Mutex::new(relay.try_clone()?),
        stdin: own(io::stdin().as_fd())?,
        unconfirmed: Mutex::new(None),
        confirmed: Condvar::new(),
    });
    let mut signals = Signals::new(FORWARDED_SIGNALS.into_iter().filter(|&it| !is_ignored(it)))?;
    let (feeding, signalling) = (line.clone(), line.clone());
    thread::spawn(move || {
        for number in &mut signals {
            signalling.send(&Frame::new(frame::SIGNAL).field(Signal(number).to_string()));
        }
    });
    thread::spawn(move || feeding.feed_stdin());
    loop {
        let answer = Frame::read(&mut relay)?;
        match answer.kind {
            frame::STDOUT => stdout.write_all(&answer.body)?,
            frame::STDERR => stderr.write_all(&answer.body)?,
            frame::RECEIVED => line.confirm_stdin()?,
            frame::FAILED => return Err(io::Error::other(answer.text())),
            _ => return end_as(&answer),
        }
        if answer.kind != frame::RECEIVED {
            line.send(&Frame::new(frame::RECEIVED).number(answer.body.len()));
        }
    }
}

/// A shell has its background jobs ignore Ctrl-C, and `nohup` a hang-up.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: an action may be all zeros, and with no new one the call only reads the present one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// A standard stream with no buffer.
fn own(stream: BorrowedFd) -> io::Result<File> {
    Ok(stream.try_clone_to_owned()?.into())
}

impl Line {
    /// The relay stops listening when the program has ended, which must not raise SIGPIPE.
    fn send(&self, frame: &Frame) {
        let _ = frame.write(&mut *self.relay.lock().unwrap());
    }

    fn feed_stdin(&self) {
        let mut chunk = vec![0; frame::CHUNK];
        let mut peeked = self.peek(&mut chunk).ok();
        loop {
            let (length, taken) = match peeked.take() {
                Some(length) => (length, Taken::Peeked(length)),
                None => ((&self.stdin).read(&mut chunk).unwrap_or(0), Taken::Read),
            };
            *self.unconfirmed.lock().unwrap() = Some(taken);
            self.send(&Frame::new(frame::STDIN).data(&chunk[..length]));
            if length == 0 {
                return;
            }
            let unconfirmed = self.unconfirmed.lock().unwrap();
            drop(self.confirmed.wait_while(unconfirmed, |it| it.is_some()));
        }
    }

    /// In `while read line; do program; done < list`, the rest of the list is not the program's.
    /// So the first bytes of a file or a pipe stay there until the program reads.
    fn peek(&self, chunk: &mut [u8]) -> io::Result<usize> {
        if !self.stdin.metadata()?.file_type().is_fifo() {
            return self.stdin.read_at(chunk, (&self.stdin).stream_position()?);
        }
        let (mut copy, end) = io::pipe()?;
        let length = tee(&self.stdin, &end, chunk.len(), SpliceFlags::empty())?;
        copy.read_exact(&mut chunk[..length])?;
        Ok(length)
    }

    fn confirm_stdin(&self) -> io::Result<()> {
        let mut unconfirmed = self.unconfirmed.lock().unwrap();
        if let Some(Taken::Peeked(length)) = unconfirmed.take()
            && (&self.stdin)
                .seek(SeekFrom::Current(length as i64))
                .is_err()
        {
            (&self.stdin).read_exact(&mut vec![0; length])?;
        }
        self.confirmed.notify_one();
        Ok(())
    }
}

fn end_as(done: &Frame) -> io::Result<Infallible> {
    match program::ending(done, Duration::MAX) {
        Some((Ending::Exited(code), _)) => process::exit(code),
        Some((Ending::Signalled(signal), _)) => {
            let no_core = Rlimit {
                current: Some(0),
                maximum: Some(0),
            };
            setrlimit(Resource::Core, no_core)?;
            // SAFETY: the default action runs no code in a handler.
            unsafe {
                libc::signal(signal.0, libc::SIG_DFL);
                libc::raise(signal.0);
            }
            process::exit(128 + signal.0)
        }
        _ => Err(io::Error::other("the program's ending is not known")),
    }
}
