//! One `ssh` process with the agent at its other end, which all jobs share.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::thread;
use std::time::{Duration, Instant};

use trimaran_process::{interrupted, shell_line};

use crate::Error;
use crate::frame::{self, Frame};

/// Long enough to type a passphrase.
const TIME_TO_CONNECT: Duration = Duration::from_secs(180);

/// Either end takes this much silence for a network that is gone.
const SILENCE: Duration = Duration::from_secs(60);
const HEARTBEAT: Duration = Duration::from_secs(5);

/// How long the agent may take to clean up before it is left to finish alone.
const TIME_TO_CLOSE: Duration = Duration::from_secs(10);

/// The bootstrap prints this line when it waits for the agent. Sent any earlier, that could be taken
/// by the login shell's start-up files, and even be run as commands.
const READY: &str = "trimaran is ready for its agent";

/// How often a wait looks for an interrupt.
const GLANCE: Duration = Duration::from_millis(50);

pub struct Connection {
    link: Arc<Link>,
    next_job: AtomicU32,
    /// The agent's own folder.
    pub folder: PathBuf,
    /// What `uname -srm` prints there.
    pub system: String,
}

/// What the connection shares with its threads and its jobs.
struct Link {
    destination: String,
    ssh: Mutex<Child>,
    ssh_stderr: File,
    /// `ssh`'s stdin and stdout.
    stream: UnixStream,
    turn_to_write: Mutex<()>,
    /// Where each job's frames go. There is no table once the connection has ended.
    jobs: Mutex<Option<HashMap<u32, Sender<Frame>>>>,
    why_lost: OnceLock<String>,
}

/// One request. Dropping it stops what it has started.
pub struct Job {
    link: Arc<Link>,
    id: u32,
    frames: Mutex<Receiver<Frame>>,
}

/// The remote login shell may be any, so this is one line for `sh`. The trap covers an agent that
/// cannot start. Nothing is sent after the agent until it answers, so `head` cannot read too far.
fn bootstrap(size: usize) -> String {
    let script = format!(
        "d=$(mktemp -d \"${{TMPDIR:-/tmp}}/trimaran.XXXXXX\") || exit; \
         leave() {{ cd /; rm -rf \"$d\"; }}; trap leave EXIT; trap exit HUP INT TERM PIPE; \
         echo {READY}; head -c {size} > \"$d/agent\" && chmod 700 \"$d/agent\" && \"$d/agent\" \"$d\" || \
         echo \"that machine is $(uname -sm), and could not run a program for this target in $d\" >&2"
    );
    format!("sh -c '{script}'")
}

impl Connection {
    /// `args` are the user's own, which `ssh` lets beat later ones.
    pub fn open(destination: &str, args: &[String], agent: Vec<u8>) -> Result<Connection, Error> {
        let not_connected = |cause| Error::NotConnected {
            destination: destination.to_owned(),
            cause,
        };
        let link = Link::start(destination, args, agent.len()).map_err(|error| {
            not_connected(format!(
                "cannot run `ssh`: {error}. `apt-get install openssh-client` installs it"
            ))
        })?;
        let link = Arc::new(link);
        let greeting = Job::new(&link, 0);
        let reader = link.clone();
        thread::spawn(move || reader.hand_out_frames(&agent));
        let greeting = greeting.receive_unless_interrupted().map_err(|error| {
            let _ = link.ssh.lock().unwrap().kill();
            match error {
                Error::Lost { cause, .. } => not_connected(cause),
                other => other,
            }
        })?;
        let pinged = Arc::downgrade(&link);
        thread::spawn(move || keep_pinging(&pinged));
        let [folder, system] = greeting.fields();
        Ok(Connection {
            link,
            next_job: AtomicU32::new(1),
            folder: OsStr::from_bytes(folder).into(),
            system: String::from_utf8_lossy(system).into_owned(),
        })
    }

    /// Sends a request that has no answer.
    pub fn tell(&self, request: &Frame) -> Result<(), Error> {
        self.link.send(request)
    }

    pub fn ask(&self, request: Frame) -> Result<Job, Error> {
        let job = Job::new(&self.link, self.next_job.fetch_add(1, Ordering::Relaxed));
        job.send(request)?;
        Ok(job)
    }
}

impl Drop for Connection {
    /// The agent cleans up when its stdin ends, which it also does if this process is killed.
    fn drop(&mut self) {
        let _ = self.link.stream.shutdown(Shutdown::Write);
        self.link.end_ssh_within(TIME_TO_CLOSE);
    }
}

impl Link {
    fn start(destination: &str, args: &[String], agent_size: usize) -> io::Result<Link> {
        let (stream, theirs) = UnixStream::pair()?;
        let ssh_stderr = tempfile::tempfile()?;
        let mut ssh = Command::new("ssh");
        ssh.args(args)
            .args(["-T", "-o", "RemoteCommand=none", "--", destination])
            .arg(bootstrap(agent_size))
            .stdin(OwnedFd::from(theirs.try_clone()?))
            .stdout(OwnedFd::from(theirs))
            .stderr(ssh_stderr.try_clone()?);
        // It stays in the terminal's foreground, where it can ask for a passphrase. So Ctrl-C
        // reaches it too, but the connection has to last until the agent has cleaned up.
        let ignore_interrupts = || {
            // SAFETY: ignoring a signal runs no code in a handler.
            unsafe { libc::signal(libc::SIGINT, libc::SIG_IGN) };
            Ok(())
        };
        // SAFETY: the closure makes one call, which is allowed between `fork` and `exec`.
        unsafe { ssh.pre_exec(ignore_interrupts) };
        Ok(Link {
            destination: destination.to_owned(),
            ssh: Mutex::new(ssh.spawn()?),
            ssh_stderr,
            stream,
            turn_to_write: Mutex::default(),
            jobs: Mutex::new(Some(HashMap::new())),
            why_lost: OnceLock::new(),
        })
    }

    fn send(&self, frame: &Frame) -> Result<(), Error> {
        let _turn = self.turn_to_write.lock().unwrap();
        frame.write(&mut &self.stream).map_err(|_| self.lost())
    }

    /// Waits for the reading thread, which learns why.
    fn lost(&self) -> Error {
        Error::Lost {
            destination: self.destination.clone(),
            cause: self.why_lost.wait().clone(),
        }
    }

    fn hand_out_frames(&self, agent: &[u8]) {
        let mut stream = BufReader::new(&self.stream);
        let cause = match self.start_agent(&mut stream, agent) {
            Ok(()) => self
                .read_frames(&mut stream)
                .unwrap_or_else(|it| self.explain(&it)),
            Err(cause) => cause,
        };
        let _ = self.why_lost.set(cause);
        let _ = self.stream.shutdown(Shutdown::Both);
        self.jobs.lock().unwrap().take();
    }

    /// Sends the agent once the machine asks for it, and reads up to its first frame.
    fn start_agent(&self, stream: &mut impl BufRead, agent: &[u8]) -> Result<(), String> {
        let mut banner = String::new();
        let mut start = || {
            self.stream.set_read_timeout(Some(TIME_TO_CONNECT))?;
            skip_to(format!("{READY}\n").as_bytes(), stream, &mut banner)?;
            banner.clear();
            self.stream.set_write_timeout(Some(TIME_TO_CONNECT))?;
            (&self.stream).write_all(agent)?;
            self.stream.set_write_timeout(None)?;
            skip_to(frame::MARK, stream, &mut banner)
        };
        start().map_err(|error| {
            let mut cause = self.explain(&error);
            if error.kind() == io::ErrorKind::WouldBlock {
                cause +=
                    ". Its shell's start-up files must not wait for input, or start another shell";
            }
            if !banner.is_empty() {
                cause += &format!("\nits shell printed: {banner}");
            }
            cause
        })
    }

    fn explain(&self, error: &io::Error) -> String {
        match error.kind() {
            io::ErrorKind::WouldBlock => "it does not answer".to_owned(),
            io::ErrorKind::Other => error.to_string(),
            _ => self.what_ssh_said(),
        }
    }

    /// Goes on until the stream fails, or the agent gives up and says why.
    fn read_frames(&self, stream: &mut impl Read) -> io::Result<String> {
        self.stream.set_read_timeout(Some(SILENCE))?;
        loop {
            let frame = Frame::read(stream)?;
            if (frame.kind, frame.job) == (frame::FAILED, 0) {
                return Ok(frame.text());
            }
            let jobs = self.jobs.lock().unwrap();
            if let Some(job) = jobs.as_ref().and_then(|jobs| jobs.get(&frame.job)) {
                let _ = job.send(frame);
            }
        }
    }

    fn what_ssh_said(&self) -> String {
        self.end_ssh_within(TIME_TO_CLOSE);
        let mut said = [0; 4096];
        let size = self.ssh_stderr.metadata().map_or(0, |it| it.len());
        let start = size.saturating_sub(said.len() as u64);
        let length = self.ssh_stderr.read_at(&mut said, start).unwrap_or(0);
        match String::from_utf8_lossy(&said[..length]).trim() {
            "" => format!("`{}` ended", shell_line(["ssh", &self.destination])),
            said => said.replace('\r', ""),
        }
    }

    fn end_ssh_within(&self, time: Duration) {
        let (mut ssh, deadline) = (self.ssh.lock().unwrap(), Instant::now() + time);
        while matches!(ssh.try_wait(), Ok(None)) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(2));
        }
        let _ = ssh.kill();
        let _ = ssh.wait();
    }
}

/// Reads past the line that ends in `mark`. If none does, `banner` is left with the last one of the
/// login shell's, which may say why.
fn skip_to(mark: &[u8], stream: &mut impl BufRead, banner: &mut String) -> io::Result<()> {
    loop {
        let mut line = Vec::new();
        let length = stream
            .take(frame::CHUNK as u64)
            .read_until(b'\n', &mut line);
        if line.ends_with(mark) {
            return Ok(());
        }
        if !line.trim_ascii().is_empty() {
            *banner = String::from_utf8_lossy(line.trim_ascii()).into_owned();
        }
        if length? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
}

fn keep_pinging(link: &Weak<Link>) {
    let ping = |link: Arc<Link>| link.send(&Frame::new(frame::PING)).is_ok();
    while link.upgrade().is_some_and(ping) {
        thread::sleep(HEARTBEAT);
    }
}

impl Job {
    fn new(link: &Arc<Link>, id: u32) -> Job {
        let (sender, frames) = channel();
        if let Some(jobs) = link.jobs.lock().unwrap().as_mut() {
            jobs.insert(id, sender);
        }
        Job {
            link: link.clone(),
            id,
            frames: Mutex::new(frames),
        }
    }

    pub fn send(&self, frame: Frame) -> Result<(), Error> {
        self.link.send(&Frame {
            job: self.id,
            ..frame
        })
    }

    /// The next answer. One that says that the job failed is an error.
    ///
    /// It outlasts Ctrl-C, which a forwarded program gets itself, and may write files after.
    pub fn receive(&self) -> Result<Frame, Error> {
        self.receive_unless(|| false)
    }

    pub fn receive_unless_interrupted(&self) -> Result<Frame, Error> {
        self.receive_unless(interrupted)
    }

    fn receive_unless(&self, gives_up: fn() -> bool) -> Result<Frame, Error> {
        let frames = self.frames.lock().unwrap();
        while !gives_up() {
            match frames.recv_timeout(GLANCE) {
                Ok(frame) if frame.kind == frame::FAILED => return Err(self.refusal(frame.text())),
                Ok(frame) => return Ok(frame),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(self.link.lost()),
            }
        }
        Err(Error::Interrupted)
    }

    pub fn refusal(&self, cause: String) -> Error {
        Error::Refused {
            destination: self.link.destination.clone(),
            cause,
        }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        if let Some(jobs) = self.link.jobs.lock().unwrap().as_mut() {
            jobs.remove(&self.id);
        }
        // The greeting is no request, and the stream may still be taking the agent.
        if self.id != 0 {
            let _ = self.send(Frame::new(frame::STOP));
        }
    }
}
