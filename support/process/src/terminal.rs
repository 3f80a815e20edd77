//! Runs a command on the caller's own terminal.

use std::ffi::CString;
use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::process::CommandExt;
use std::sync::Arc;

use rustix::process::{
    Pid, PidfdFlags, Resource, Rlimit, Signal, chdir, getrlimit, kill_process, pidfd_open,
    set_parent_process_death_signal, setrlimit,
};
use signal_hook::consts::SIGINT;

use crate::interrupt::{poll_readable, requests_to_stop};
use crate::layout::FixedLayout;
use crate::{Command, Ending};

/// Runs with the caller's streams and with no limit on time or output.
///
/// The terminal sends Ctrl-C to the program itself, which may do with it as it likes. Any other
/// request to stop is passed on as SIGTERM, and the program does not outlive this process.
pub fn run_on_terminal(command: &Command) -> io::Result<Ending> {
    run_with_stderr(command, None)
}

/// The same, but with its stderr going into a pipe if one is given.
pub fn run_with_stderr(command: &Command, stderr: Option<io::PipeWriter>) -> io::Result<Ending> {
    let core = Rlimit {
        current: Some(0),
        ..getrlimit(Resource::Core)
    };
    let own_stack = getrlimit(Resource::Stack);
    let stack = Rlimit {
        current: command.stack.or(own_stack.current),
        ..own_stack
    };
    if command
        .stack
        .zip(stack.maximum)
        .is_some_and(|(size, most)| size > most)
    {
        return Err(io::Error::other(
            "the program's `stack` is over the hard limit (`ulimit -Hs`)",
        ));
    }
    let namespace = command.binfmt.as_ref();
    let namespace = Arc::new(namespace.and_then(|binfmt| binfmt.in_new_namespace().ok()));
    // Entering a namespace changes the folder, so the child goes to its own afterwards.
    let dir = command.dir.as_ref().map(std::path::absolute).transpose()?;
    let dir = dir.map(|dir| CString::new(dir.into_os_string().into_vec()));
    let dir = dir.transpose()?;
    let expression = command.expression().before_spawn(move |command| {
        let (namespace, dir) = (namespace.clone(), dir.clone());
        let prepare = move || {
            if let Some(namespace) = &*namespace {
                namespace.enter()?;
                dir.as_deref().map(chdir).transpose()?;
            }
            setrlimit(Resource::Core, core)?;
            setrlimit(Resource::Stack, stack)?;
            Ok(set_parent_process_death_signal(Some(Signal::KILL))?)
        };
        // SAFETY: the closure only makes system calls.
        unsafe { command.pre_exec(prepare) };
        Ok(())
    });
    let (mut terminated, bell) = io::pipe()?;
    for signal in requests_to_stop() {
        if signal != SIGINT || !has_the_terminal() {
            signal_hook::low_level::pipe::register(signal, bell.try_clone()?)?;
        }
    }
    let layout = command.fixed_layout.then(FixedLayout::begin);
    let handle = match stderr {
        Some(pipe) => expression.stderr_file(pipe).start()?,
        None => expression.start()?,
    };
    drop(layout);
    let pid = Pid::from_raw(handle.pids()[0].cast_signed()).expect("a child has a process id");
    let exit = pidfd_open(pid, PidfdFlags::empty())?;
    while !poll_readable([exit.as_fd(), terminated.as_fd()], None)?[0] {
        io::Read::read_exact(&mut terminated, &mut [0])?;
        kill_process(pid, Signal::TERM)?;
    }
    Ok(handle.wait()?.status.into())
}

fn has_the_terminal() -> bool {
    let terminal = std::fs::File::open("/dev/tty");
    // SAFETY: the descriptor is open, and neither call touches memory.
    terminal.is_ok_and(|tty| unsafe { libc::tcgetpgrp(tty.as_raw_fd()) == libc::getpgrp() })
}
