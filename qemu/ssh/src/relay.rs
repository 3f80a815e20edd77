//! Serves stand-ins: runs their programs on the board, and passes frames both ways.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::net::Shutdown;
use std::os::fd::AsRawFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, Weak};
use std::{env, thread};

use trimaran_process::{Command, Environment};

use crate::board::Forwarded;
use crate::frame::{self, Frame};
use crate::{ALL_PASSED, ALSO_PASSED, Board, Error, RELAY, mentions, program};

/// What a shell sets by itself. `PWD` would also have the whole working folder copied.
const OF_THE_SHELL: [&str; 4] = ["PWD", "OLDPWD", "SHLVL", "_"];

pub struct Relay {
    board: Weak<Board>,
    /// A name in Linux's abstract namespace, which leaves no file behind.
    address: OnceLock<String>,
    failures: Mutex<Vec<Error>>,
}

impl Relay {
    pub fn new(board: Weak<Board>) -> Relay {
        Relay {
            board,
            address: OnceLock::new(),
            failures: Mutex::default(),
        }
    }

    /// Starts to listen. If that fails, each stand-in says that it finds no relay.
    pub fn address(&self) -> &str {
        self.address.get_or_init(|| {
            let name = format!("trimaran-{:016x}", RandomState::new().hash_one(()));
            let address = SocketAddr::from_abstract_name(&name);
            if let Ok(listener) = address.and_then(|it| UnixListener::bind_addr(&it)) {
                let board = self.board.clone();
                thread::spawn(move || accept(&listener, &board));
            }
            name
        })
    }

    /// Why forwarded programs could not be run, in order.
    pub fn failures(&self) -> MutexGuard<'_, Vec<Error>> {
        self.failures.lock().unwrap()
    }
}

fn accept(listener: &UnixListener, board: &Weak<Board>) {
    for stand_in in listener.incoming().flatten().filter(is_own_user) {
        let Some(board) = board.upgrade() else { return };
        thread::spawn(move || {
            let last = serve(&board, &stand_in).unwrap_or_else(|error| {
                board.relay.failures().push(error.clone());
                Some(Frame::new(frame::FAILED).data(error.to_string().as_bytes()))
            });
            // Once the stand-in ends, so may this process, which must then close the connection.
            drop(board);
            last.map(|last| last.write(&mut &stand_in))
        });
    }
}

/// Anybody on this machine can reach an abstract socket.
fn is_own_user(stream: &UnixStream) -> bool {
    let mut peer = libc::ucred {
        pid: 0,
        uid: 0,
        gid: 0,
    };
    let mut size = size_of_val(&peer) as libc::socklen_t;
    let (fd, place) = (stream.as_raw_fd(), (&raw mut peer).cast());
    // SAFETY: the socket is open, and `place` has room for `size` bytes.
    let status =
        unsafe { libc::getsockopt(fd, libc::SOL_SOCKET, libc::SO_PEERCRED, place, &mut size) };
    status == 0 && peer.uid == rustix::process::geteuid().as_raw()
}

/// Gives the frame with the program's ending, or nothing if the stand-in went away first.
fn serve(board: &Board, mut stand_in: &UnixStream) -> Result<Option<Frame>, Error> {
    let request = Frame::read(&mut stand_in).ok();
    let Some((command, folder)) = request.and_then(|it| postcard::from_bytes(&it.body).ok()) else {
        return Ok(None);
    };
    let forwarded = board.start_forwarded(&board.with_own_variables(command), folder)?;
    let has_left = AtomicBool::new(false);
    let done = thread::scope(|scope| {
        scope.spawn(|| {
            let _ = pass_input(stand_in, &forwarded);
            has_left.store(true, Ordering::SeqCst);
            forwarded.job.send(Frame::new(frame::STOP))
        });
        let done = pass_output(stand_in, &forwarded);
        let was_stopped = has_left.load(Ordering::SeqCst);
        let _ = stand_in.shutdown(Shutdown::Read);
        match done {
            Err(Error::Refused { .. }) if was_stopped => Ok(None),
            other => other.map(Some),
        }
    })?;
    board.finish_forwarded(&forwarded)?;
    Ok(done)
}

fn pass_input(mut stand_in: &UnixStream, forwarded: &Forwarded) -> io::Result<()> {
    loop {
        let frame = Frame::read(&mut stand_in)?;
        if matches!(frame.kind, frame::STDIN | frame::RECEIVED | frame::SIGNAL) {
            forwarded.job.send(frame).map_err(io::Error::other)?;
        }
    }
}

fn pass_output(mut stand_in: &UnixStream, forwarded: &Forwarded) -> Result<Frame, Error> {
    loop {
        let mut answer = forwarded.job.receive()?;
        if answer.kind == frame::DONE {
            return Ok(answer);
        }
        // The stand-in confirms only what it gets.
        let size = answer.body.len();
        answer.body = mentions::without_prefix(&answer.body, &forwarded.prefix);
        if answer.body.len() < size {
            let receipt = Frame::new(frame::RECEIVED).number(size - answer.body.len());
            forwarded.job.send(receipt)?;
        }
        let _ = answer.write(&mut stand_in);
    }
}

impl Board {
    /// The same command without the variables that it has only inherited from Trimaran's caller.
    /// Those are about this machine, and may be secrets.
    pub fn with_own_variables(&self, command: Command) -> Command {
        let mut variables = program::variables(&command);
        let named = variables.iter().find(|(name, _)| name == ALSO_PASSED);
        let named = named.map_or(String::new(), |(_, names)| names.display().to_string());
        variables.retain(|(name, value)| {
            let is_plumbing = [RELAY, ALSO_PASSED]
                .iter()
                .chain(&OF_THE_SHELL)
                .any(|it| name == *it);
            let is_inherited = env::var_os(name).as_ref() == Some(value);
            !is_plumbing
                && (!is_inherited || named.split('=').any(|it| name == it || it == ALL_PASSED))
        });
        let command = Command {
            environment: Environment::Only(Vec::new()),
            ..command
        };
        let base = self.options.base_variables.iter().cloned();
        command.variables(base).variables(variables)
    }
}
