//! The process that runs the cells.

use std::io::{self, PipeReader};
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::os::unix::net::UnixStream;

use crate::anchors::Anchors;
use crate::executor::reap;
use crate::jit::Jit;
use crate::link::Linker;
use crate::protocol::{Cell, Reply, receive, send};
use crate::runtime::Runtime;

/// Address space only. A cell may use 256 MiB, and the rest is for the frames below that.
const STACK_BYTES: usize = 512 << 20;

/// Runs the cells that come on the socket with this descriptor, and then ends the process.
///
/// # Safety
///
/// The descriptor must be the one that [`Executor::start`](crate::Executor::start) has passed, and
/// no other thread may be running.
pub unsafe fn serve(descriptor: RawFd) -> io::Result<()> {
    // SAFETY: the caller vouches for the descriptor. What a cell starts must not inherit it.
    let socket = unsafe {
        libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
        UnixStream::from_raw_fd(descriptor)
    };
    // A standby has only the thread that forked it, so that thread ends the process.
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    let running = thread.spawn(move || {
        let served = Runner::new(socket).and_then(Runner::serve);
        let failure = served
            .err()
            .filter(|it| it.kind() != io::ErrorKind::UnexpectedEof);
        failure.iter().for_each(|error| eprintln!("error: {error}"));
        std::process::exit(failure.is_some().into())
    })?;
    running
        .join()
        .map_err(|_| io::Error::other("the runner has panicked"))
}

struct Runner {
    socket: UnixStream,
    runtime: Runtime,
    jit: Jit,
    linker: Linker,
    anchors: Anchors,
}

impl Runner {
    fn new(socket: UnixStream) -> io::Result<Runner> {
        Ok(Runner {
            socket,
            runtime: Runtime::load()?,
            jit: Jit::new().map_err(io::Error::other)?,
            linker: Linker::default(),
            anchors: Anchors::default(),
        })
    }

    fn serve(mut self) -> io::Result<()> {
        loop {
            let cell: Cell = receive(&self.socket)?;
            let runner = std::process::id() as i32;
            let (life, lifeline) = io::pipe()?;
            let standby = self.runtime.fork()?;
            let reply = if standby == 0 {
                drop(lifeline);
                self.stand_by(runner, &life)?
            } else {
                on_interrupt(libc::SIG_DFL);
                send(&self.socket, &Reply::Started)?;
                let outcome = self.run(cell);
                on_interrupt(libc::SIG_IGN);
                // SAFETY: the standby is a child that has not been reaped.
                unsafe { libc::kill(standby, libc::SIGKILL) };
                reap(standby);
                outcome.map_or_else(|cause| Reply::Refused { cause }, |()| Reply::Finished)
            };
            send(&self.socket, &reply)?;
        }
    }

    fn run(&mut self, cell: Cell) -> Result<(), String> {
        let linked = self.linker.link(&cell.ir, Runtime::has_symbol)?;
        let entry = self.jit.add(&linked.ir, &linked.entry)?;
        self.linker.note(linked);
        self.anchors.add(cell.anchors);
        // SAFETY: it is the `tri_main` of a module that Tri's compiler wrote, with its anchors.
        unsafe { self.runtime.run(entry, &self.anchors) };
        Ok(())
    }

    /// Waits until the `runner` has died, which closes the pipe `life`. If the prompt goes first,
    /// nobody could stop a cell that never ends, so this does.
    fn stand_by(&self, runner: i32, life: &PipeReader) -> io::Result<Reply> {
        let mut watched = [life.as_raw_fd(), self.socket.as_raw_fd()].map(|fd| libc::pollfd {
            fd,
            events: libc::POLLIN,
            revents: 0,
        });
        // SAFETY: the array is valid for the call, and the runner is alive while `life` is open.
        unsafe {
            while libc::poll(watched.as_mut_ptr(), 2, -1) < 0 {}
            if watched[0].revents == 0 {
                libc::kill(runner, libc::SIGKILL);
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        self.runtime.roll_back();
        let runner = std::process::id() as i32;
        Ok(Reply::RolledBack { runner })
    }
}

fn on_interrupt(action: libc::sighandler_t) {
    // SAFETY: neither action runs code.
    unsafe { libc::signal(libc::SIGINT, action) };
}
