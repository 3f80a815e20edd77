//! The inside of a supervisor: runs one command at a time and leaves nothing of it behind.

use std::io::{self, PipeReader, Read};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::process::{
    Pid, PidfdFlags, Resource, Rlimit, Signal, getpid, getrlimit, kill_process, kill_process_group,
    pidfd_open, pidfd_send_signal, set_child_subreaper, setrlimit, umask,
};
use serde::{Deserialize, Serialize};

use crate::binfmt::Residence;
use crate::family::{Tether, descendants, kill_orphans, start_in_own_group};
use crate::interrupt::poll_readable;
use crate::layout::FixedLayout;
use crate::{Channel, Command, Ending, Environment};

/// How long a command has between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_millis(300);

/// Output is passed on in pieces of about this size, so a supervisor stays small.
const PIECE: usize = 64 << 10;

/// The body of each message is more of the command's stdout and then more of its stderr.
#[derive(Serialize, Deserialize)]
pub(crate) struct Report {
    pub stdout_length: usize,
    pub end: Option<Result<(Ending, Duration), String>>,
}

/// Serves commands from the parent until it hangs up.
pub fn supervise() -> io::Result<()> {
    let channel = Channel::to_parent()?;
    start_from_a_clean_slate()?;
    let mut buffer = vec![0; PIECE];
    let mut residence = Residence::default();
    while let Ok((command, _)) = channel.receive::<Command>() {
        if let Some(binfmt) = &command.binfmt {
            residence.provide(binfmt)?;
        }
        let mut output = Output::new(&channel, &mut buffer);
        let end = run(&command, &mut output).map_err(|error| error.to_string());
        output.report(Some(end))?;
    }
    Ok(())
}

/// What children inherit must not depend on how Trimaran was started.
fn start_from_a_clean_slate() -> io::Result<()> {
    for signal in 1..32 {
        // SAFETY: the default action runs no code in a handler.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    // SAFETY: nor does ignoring a signal. The standard library restores this one in children.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    // SAFETY: an empty set is all zeros, and unblocking signals runs no code in a handler.
    unsafe { libc::sigprocmask(libc::SIG_SETMASK, &std::mem::zeroed(), std::ptr::null_mut()) };
    if let Ok(terminal) = std::fs::File::open("/dev/tty") {
        // SAFETY: the descriptor is open, and this request takes no argument.
        unsafe { libc::ioctl(terminal.as_raw_fd(), libc::TIOCNOTTY) };
    }
    // SAFETY: this only marks descriptors, to be closed in children. Before Linux 5.11 it fails.
    unsafe {
        libc::syscall(
            libc::SYS_close_range,
            3,
            u32::MAX,
            libc::CLOSE_RANGE_CLOEXEC,
        )
    };
    set_soft_limit(Resource::Core, Some(0))
}

fn set_soft_limit(resource: Resource, current: Option<u64>) -> io::Result<()> {
    let maximum = getrlimit(resource).maximum;
    Ok(setrlimit(resource, Rlimit { current, maximum })?)
}

fn run(command: &Command, output: &mut Output) -> io::Result<(Ending, Duration)> {
    set_child_subreaper((!command.may_leave_daemons).then(getpid))?;
    let started = Instant::now();
    let (handle, pid) = start(command, output)?;
    let stopped = watch(command, pid, started + command.timeout, output);
    let elapsed = started.elapsed();

    // The leader is not reaped yet, so its number cannot have passed to another process.
    let _ = kill_process_group(pid, Signal::KILL);
    let _ = kill_process(pid, Signal::KILL);
    let status = handle.wait()?.status;
    if !command.may_leave_daemons {
        kill_orphans();
    }
    let stopped = stopped?;
    // Take what is in the pipes now. A daemon that holds them open is not waited for.
    while output.total <= command.output_limit && output.read_available()? {}
    let flooded = output.total > command.output_limit;
    let flooded = flooded.then_some(Ending::OutputLimit(command.output_limit));
    Ok((stopped.or(flooded).unwrap_or(status.into()), elapsed))
}

fn start(command: &Command, output: &mut Output) -> io::Result<(duct::Handle, Pid)> {
    let (stdout, stdout_end) = io::pipe()?;
    let (stderr, mut stderr_end) = io::pipe()?;
    if command.merge_stderr {
        stderr_end = stdout_end.try_clone()?;
    }
    output.pipes = [Some(stdout), Some(stderr)];
    let expression = command.expression();
    let expression = expression.stdout_file(stdout_end).stderr_file(stderr_end);
    let expression = match &command.stdin {
        Some(file) => expression.stdin_path(file),
        None => expression.stdin_null(),
    };
    // This process has one thread, so it can lend the child its own settings.
    let own_stack = getrlimit(Resource::Stack).current;
    set_soft_limit(Resource::Stack, command.stack.or(own_stack))
        .map_err(|_| io::Error::other("its stack is over the hard limit (`ulimit -Hs`)"))?;
    let is_isolated = matches!(command.environment, Environment::Only(_));
    let own_umask = is_isolated.then(|| umask(rustix::fs::Mode::from_raw_mode(0o022)));
    let layout = command.fixed_layout.then(FixedLayout::begin);
    let child = start_in_own_group(&expression);
    drop(layout);
    own_umask.map(umask);
    set_soft_limit(Resource::Stack, own_stack)?;
    child
}

/// Passes output on until the command ends, or has to be stopped for the reason returned.
fn watch(
    command: &Command,
    pid: Pid,
    deadline: Instant,
    output: &mut Output,
) -> io::Result<Option<Ending>> {
    let _tether = Tether::new(pid)?;
    let exit: OwnedFd = pidfd_open(pid, PidfdFlags::empty())?;
    let stopped = loop {
        let pipes = output.pipes.iter().flatten().map(AsFd::as_fd);
        let watched = [exit.as_fd(), output.channel.as_fd()].into_iter();
        let ready = poll_readable(watched.chain(pipes), Some(deadline))?;
        if ready[0] {
            return Ok(None);
        }
        if ready[1] {
            break Err(io::Error::other("the parent hung up"));
        }
        output.read_available()?;
        if output.total > command.output_limit {
            return Ok(Some(Ending::OutputLimit(command.output_limit)));
        }
        if Instant::now() >= deadline {
            break Ok(Some(Ending::TimedOut(command.timeout)));
        }
    };
    // A tool that is stopped takes with it even those of its children that have their own group.
    let strays = if command.may_leave_daemons {
        descendants(pid)
    } else {
        Vec::new()
    };
    let strays: Vec<OwnedFd> = strays
        .into_iter()
        .flat_map(|p| pidfd_open(p, PidfdFlags::empty()))
        .collect();
    let _ = kill_process_group(pid, Signal::TERM);
    poll_readable([exit.as_fd()], Some(Instant::now() + GRACE))?;
    for stray in strays {
        let _ = pidfd_send_signal(stray, Signal::KILL);
    }
    stopped
}

/// A command's stdout and stderr, on their way to the parent.
struct Output<'a> {
    channel: &'a Channel,
    buffer: &'a mut [u8],
    pipes: [Option<PipeReader>; 2],
    pending: [Vec<u8>; 2],
    total: usize,
}

impl<'a> Output<'a> {
    fn new(channel: &'a Channel, buffer: &'a mut [u8]) -> Self {
        Output {
            channel,
            buffer,
            pipes: [None, None],
            pending: Default::default(),
            total: 0,
        }
    }

    /// Reads once from each pipe that would not block, and says whether there was anything.
    fn read_available(&mut self) -> io::Result<bool> {
        let before = self.total;
        for (slot, pending) in self.pipes.iter_mut().zip(&mut self.pending) {
            let Some(pipe) = slot else { continue };
            if !poll_readable([pipe.as_fd()], Some(Instant::now()))?[0] {
                continue;
            }
            let length = pipe.read(self.buffer)?;
            if length == 0 {
                *slot = None;
            }
            pending.extend_from_slice(&self.buffer[..length]);
            self.total += length;
        }
        if self.pending.iter().any(|pending| pending.len() >= PIECE) {
            self.report(None)?;
        }
        Ok(self.total > before)
    }

    fn report(&mut self, end: Option<Result<(Ending, Duration), String>>) -> io::Result<()> {
        let pending = std::mem::take(&mut self.pending);
        let stdout_length = pending[0].len();
        let report = Report { stdout_length, end };
        self.channel.send(&report, &pending.concat())
    }
}
