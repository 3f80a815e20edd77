//! Turns Ctrl-C, SIGTERM and SIGHUP into something that every waiting thread sees.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

static FLAG: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Becomes readable at the first interrupt. Nobody reads it, so it stays so.
static ALARM: OnceLock<UnixStream> = OnceLock::new();

/// From now on an interrupt ends all supervised commands, instead of this process.
pub fn catch_interrupts() -> io::Result<()> {
    let (alarm, bell) = UnixStream::pair()?;
    if ALARM.set(alarm).is_err() {
        return Ok(());
    }
    for signal in requests_to_stop() {
        signal_hook::flag::register(signal, FLAG.clone())?;
        signal_hook::low_level::pipe::register(signal, bell.try_clone()?)?;
    }
    Ok(())
}

/// The signals that ask this process to stop. A hang-up does not under `nohup`, which ignores it.
pub(crate) fn requests_to_stop() -> Vec<i32> {
    // SAFETY: all zeros are a valid action, and without a new one the call only reads the old.
    let under_nohup = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(SIGHUP, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    };
    if under_nohup {
        vec![SIGINT, SIGTERM]
    } else {
        vec![SIGINT, SIGTERM, SIGHUP]
    }
}

/// Whether an interrupt has been caught.
pub fn interrupted() -> bool {
    FLAG.load(Ordering::SeqCst)
}

#[derive(PartialEq)]
pub(crate) enum Waited {
    Readable,
    Interrupted,
    TimedOut,
}

pub(crate) fn wait_readable(fd: BorrowedFd, deadline: Option<Instant>) -> io::Result<Waited> {
    let watched = [fd].into_iter().chain(ALARM.get().map(AsFd::as_fd));
    let ready = poll_readable(watched, deadline)?;
    Ok(match (interrupted(), ready[0]) {
        (true, _) => Waited::Interrupted,
        (false, true) => Waited::Readable,
        (false, false) => Waited::TimedOut,
    })
}

/// Says for each descriptor whether a read would return at once. None would if time ran out.
pub(crate) fn poll_readable<'a>(
    fds: impl IntoIterator<Item = BorrowedFd<'a>>,
    deadline: Option<Instant>,
) -> io::Result<Vec<bool>> {
    let watch = |fd| PollFd::from_borrowed_fd(fd, PollFlags::IN);
    let mut fds: Vec<PollFd> = fds.into_iter().map(watch).collect();
    loop {
        let left = deadline.map(|at| at.saturating_duration_since(Instant::now()));
        let left = left.and_then(|left| Timespec::try_from(left).ok());
        match poll(&mut fds, left.as_ref()) {
            Ok(_) => return Ok(fds.iter().map(|fd| !fd.revents().is_empty()).collect()),
            Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
}
