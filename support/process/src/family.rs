//! Ways to reach everything that a command started.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::process::CommandExt;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, wait};

/// Starts a process as the leader of a new group, out of reach of the terminal's Ctrl-C.
///
/// Nothing runs between fork and exec, so the standard library can use `posix_spawn`.
pub fn start_in_own_group(expression: &duct::Expression) -> io::Result<(duct::Handle, Pid)> {
    let grouped = expression.before_spawn(|command| {
        command.process_group(0);
        Ok(())
    });
    let handle = grouped.start()?;
    let pid = Pid::from_raw(handle.pids()[0].cast_signed()).expect("a child has a process id");
    Ok((handle, pid))
}

/// Has the kernel kill a process group when this value is dropped or its process dies, even by
/// SIGKILL. Unlike `PR_SET_PDEATHSIG` it reaches grandchildren and needs no fork.
///
/// Linux can signal a process group when a descriptor becomes ready (`O_ASYNC`), and closing one
/// end of a pipe makes the other ready. So this holds a pipe whose ends both ask for a SIGKILL of
/// the group. It takes both, because a process that dies closes them in no promised order.
pub struct Tether {
    _ends: (PipeReader, PipeWriter),
}

impl Tether {
    pub fn new(group: Pid) -> io::Result<Tether> {
        const F_SETSIG: libc::c_int = 10;
        let control = |fd: RawFd, command: libc::c_int, argument: libc::c_int| {
            // SAFETY: the descriptor is open, and these commands take an integer.
            match unsafe { libc::fcntl(fd, command, argument) } {
                -1 => Err(io::Error::last_os_error()),
                _ => Ok(()),
            }
        };
        let ends = io::pipe()?;
        for fd in [ends.0.as_raw_fd(), ends.1.as_raw_fd()] {
            control(fd, libc::F_SETOWN, -group.as_raw_pid())?;
            control(fd, F_SETSIG, libc::SIGKILL)?;
            control(fd, libc::F_SETFL, libc::O_ASYNC)?;
        }
        Ok(Tether { _ends: ends })
    }
}

/// Kills and reaps every child of this process, and those that it inherits from them as a
/// subreaper. Gives up after a second, since a process stuck in the kernel cannot be killed.
pub fn kill_orphans() {
    let deadline = Instant::now() + Duration::from_secs(1);
    // With no child left, which is the usual case, `wait` fails at once.
    while let Ok(reaped) = wait(WaitOptions::NOHANG) {
        if reaped.is_some() {
            continue;
        }
        for child in descendants(getpid()) {
            let _ = kill_process(child, Signal::KILL);
        }
        if Instant::now() > deadline {
            return;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// All below a process, in whichever group they are.
pub fn descendants(ancestor: Pid) -> Vec<Pid> {
    let processes: Vec<(Pid, Pid)> = processes().collect();
    let mut found = vec![ancestor];
    let mut done = 0;
    while let Some(&next) = found.get(done) {
        let children = processes
            .iter()
            .filter(|(pid, parent)| *parent == next && *pid != ancestor);
        found.extend(children.map(|(pid, _)| *pid));
        done += 1;
    }
    found.split_off(1)
}

/// Kills each process that was started with this variable, wherever it has gone since.
pub fn kill_marked(name: &str, value: &OsStr) {
    let mark = [name.as_bytes(), b"=", value.as_encoded_bytes()].concat();
    for (process, _) in processes() {
        let variables = fs::read(format!("/proc/{}/environ", process.as_raw_nonzero()));
        if variables.is_ok_and(|all| all.split(|&byte| byte == 0).any(|it| it == mark)) {
            let _ = kill_process(process, Signal::KILL);
        }
    }
}

/// Every process, with its parent.
fn processes() -> impl Iterator<Item = (Pid, Pid)> {
    let pid = |digits: &[u8]| Pid::from_raw(str::from_utf8(digits).ok()?.parse().ok()?);
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(move |entry| {
        let process = pid(entry.file_name().as_encoded_bytes())?;
        let stat = fs::read(entry.path().join("stat")).ok()?;
        // The line is `pid (name) state parent …`, and the name may hold anything.
        let after_name = stat.rsplit(|&byte| byte == b')').next()?;
        Some((
            process,
            pid(after_name.split(|&byte| byte == b' ').nth(2)?)?,
        ))
    })
}
