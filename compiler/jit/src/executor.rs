//! The prompt's side: starts the runner, hands it cells, and passes interrupts on.

use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicI32, Ordering};

use crate::protocol::{Cell, Reply, receive, send};

/// The exit code of a Tri program that has panicked.
const PANIC: i32 = 101;

/// The runner while it is in a cell, and else 0.
static BUSY: AtomicI32 = AtomicI32::new(0);

/// Runs cells, one after the other. A process has at most one.
pub struct Executor {
    socket: UnixStream,
    runner: i32,
}

/// How a cell ended. Unless it has [finished](Ending::Finished), memory is as it was before.
#[derive(Debug, PartialEq, Eq)]
pub enum Ending {
    /// It came to its end.
    Finished,
    /// It has said why on stderr.
    Panicked,
    /// By Ctrl-C.
    Interrupted,
    /// It called `exit` with this code.
    Exited(u8),
    /// This signal ended it.
    Crashed(i32),
    /// It could not be compiled or linked, for this reason.
    Refused(String),
}

/// The runner cannot be started, or is gone with all values.
#[derive(Debug, thiserror::Error)]
#[error("the process that runs the cells has failed: {0}")]
pub struct Error(#[from] io::Error);

impl Executor {
    /// `command` must call [`serve`](crate::serve) with the one argument that is added to it.
    pub fn start(mut command: Command) -> Result<Executor, Error> {
        let (socket, theirs) = UnixStream::pair()?;
        let descriptor = theirs.as_raw_fd();
        // SAFETY: these calls are async-signal-safe, and take no memory.
        unsafe {
            // A standby outlives its parent. It then becomes this process's child.
            libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
            command.pre_exec(move || {
                libc::signal(libc::SIGINT, libc::SIG_IGN);
                libc::fcntl(descriptor, libc::F_SETFD, 0);
                Ok(())
            });
        }
        let runner = command.arg(descriptor.to_string()).spawn()?.id() as i32;
        Ok(Executor { socket, runner })
    }

    /// From now on, an interrupt ends a running cell, and otherwise does nothing.
    pub fn catch_interrupts() {
        set_interrupt_handler(pass_on as extern "C" fn(i32) as libc::sighandler_t);
    }

    /// Runs a cell to its end, or until an interrupt.
    pub fn run(&mut self, cell: &Cell) -> Result<Ending, Error> {
        let before = set_interrupt_handler(pass_on as extern "C" fn(i32) as libc::sighandler_t);
        let ending = send(&self.socket, cell).and_then(|()| self.wait());
        BUSY.store(0, Ordering::SeqCst);
        set_interrupt_handler(before);
        Ok(ending?)
    }

    fn wait(&mut self) -> io::Result<Ending> {
        loop {
            match receive(&self.socket)? {
                Reply::Started => BUSY.store(self.runner, Ordering::SeqCst),
                Reply::Finished => return Ok(Ending::Finished),
                Reply::Refused { cause } => return Ok(Ending::Refused(cause)),
                Reply::RolledBack { runner } => {
                    BUSY.store(0, Ordering::SeqCst);
                    let status = reap(std::mem::replace(&mut self.runner, runner));
                    return Ok(match (status.code(), status.signal()) {
                        (Some(PANIC), _) => Ending::Panicked,
                        (Some(code), _) => Ending::Exited(code as u8),
                        (None, Some(libc::SIGINT)) => Ending::Interrupted,
                        (None, signal) => Ending::Crashed(signal.unwrap_or_default()),
                    });
                }
            }
        }
    }
}

impl Drop for Executor {
    /// The runner ends once its socket does.
    fn drop(&mut self) {
        let _ = self.socket.shutdown(std::net::Shutdown::Both);
        reap(self.runner);
    }
}

extern "C" fn pass_on(signal: i32) {
    let runner = BUSY.load(Ordering::SeqCst);
    if runner != 0 {
        // SAFETY: `kill` is async-signal-safe, and the runner has not been reaped.
        unsafe { libc::kill(runner, signal) };
    }
}

/// Gives the handler that it replaces.
fn set_interrupt_handler(handler: libc::sighandler_t) -> libc::sighandler_t {
    // SAFETY: the handler is `pass_on`, or one that was set before.
    unsafe { libc::signal(libc::SIGINT, handler) }
}

/// Waits for a child.
pub(crate) fn reap(child: i32) -> ExitStatus {
    let mut status = 0;
    // SAFETY: `status` is valid for the call.
    while unsafe { libc::waitpid(child, &mut status, 0) } < 0
        && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
    {}
    ExitStatus::from_raw(status)
}
