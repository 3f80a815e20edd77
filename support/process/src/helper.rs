//! Long-lived copies of this program that take one job at a time.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

use rustix::fs::{MemfdFlags, memfd_create};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::family::{Tether, start_in_own_group};
use crate::interrupt::{Waited, wait_readable};
use crate::{Channel, Ending};

/// How to start a helper: a program, and the subcommand that makes it one.
#[derive(Debug, Clone)]
pub struct Launcher {
    /// The executable.
    pub program: PathBuf,
    /// Its only argument.
    pub subcommand: &'static str,
}

/// Helpers of one kind. They start when first needed, so there are as many as were ever busy.
pub struct Pool {
    launcher: Launcher,
    tethered: bool,
    idle: Mutex<Vec<Helper>>,
    /// They were told to end, and are waited for when the pool is dropped.
    leaving: Mutex<Vec<Helper>>,
}

/// One helper process. Dropping it ends the process and waits for it.
pub struct Helper {
    channel: Channel,
    handle: duct::Handle,
    stderr: File,
    tether: Option<Tether>,
}

/// Why a helper gave no answer.
#[derive(Debug)]
pub enum NoReply {
    /// This process was asked to stop.
    Interrupted,
    /// The deadline passed.
    TimedOut,
    /// The helper closed its channel.
    Died,
}

impl Pool {
    /// For helpers that hold nothing worth cleaning up: they are killed when dropped, or when
    /// this process dies.
    pub fn killable(launcher: Launcher) -> Pool {
        Pool::new(launcher, true)
    }

    /// For helpers that watch their channel, and clean up and exit once it closes.
    pub fn self_ending(launcher: Launcher) -> Pool {
        Pool::new(launcher, false)
    }

    fn new(launcher: Launcher, tethered: bool) -> Pool {
        Pool {
            launcher,
            tethered,
            idle: Mutex::default(),
            leaving: Mutex::default(),
        }
    }

    /// An idle helper, or else a new one.
    pub fn take(&self) -> io::Result<Helper> {
        loop {
            let idle = self.idle.lock().unwrap().pop();
            match idle {
                // Its death while idle is no fault of the next job.
                Some(helper) if helper.handle.try_wait()?.is_some() => {}
                Some(helper) => return Ok(helper),
                None => return self.start(),
            }
        }
    }

    /// Starts a helper now, so that it is ready by the time that there is a job for it.
    pub fn warm_up(&self) {
        if let Ok(helper) = self.take() {
            self.give_back(helper);
        }
    }

    /// Has the idle helpers end now, so that they are gone by the time that the pool is dropped.
    pub fn dismiss(&self) {
        let idle = std::mem::take(&mut *self.idle.lock().unwrap());
        idle.iter().for_each(Helper::dismiss);
        self.leaving.lock().unwrap().extend(idle);
    }

    /// Only a helper that finished its job comes back; any other is dropped.
    pub fn give_back(&self, helper: Helper) {
        self.idle.lock().unwrap().push(helper);
    }

    fn start(&self) -> io::Result<Helper> {
        let (ours, theirs) = UnixStream::pair()?;
        let stderr = File::from(memfd_create("stderr", MemfdFlags::CLOEXEC)?);
        let expression = duct::cmd(&self.launcher.program, [self.launcher.subcommand])
            .stdin_file(OwnedFd::from(theirs))
            .stdout_null()
            .stderr_file(stderr.try_clone()?)
            .unchecked();
        let (handle, pid) = start_in_own_group(&expression)?;
        Ok(Helper {
            channel: Channel(ours),
            handle,
            stderr,
            tether: self.tethered.then(|| Tether::new(pid)).transpose()?,
        })
    }
}

impl Helper {
    /// Sends the helper a message.
    pub fn send(&self, header: &impl Serialize, body: &[u8]) -> Result<(), NoReply> {
        self.channel.send(header, body).map_err(|_| NoReply::Died)
    }

    /// Waits for the helper's next message.
    pub fn receive<T: DeserializeOwned>(
        &self,
        deadline: Option<Instant>,
    ) -> Result<(T, Vec<u8>), NoReply> {
        match wait_readable(self.channel.as_fd(), deadline) {
            Ok(Waited::Readable) => self.channel.receive().map_err(|_| NoReply::Died),
            Ok(Waited::Interrupted) => Err(NoReply::Interrupted),
            Ok(Waited::TimedOut) => Err(NoReply::TimedOut),
            Err(_) => Err(NoReply::Died),
        }
    }

    /// How a helper that died ended, and the end of what it wrote to stderr.
    pub fn wait_with_stderr(mut self) -> io::Result<(Ending, String)> {
        const TAIL: u64 = 16 << 10;
        let _ = self.channel.0.shutdown(Shutdown::Both);
        let ending = self.handle.wait()?.status.into();
        let start = self.stderr.metadata()?.len().saturating_sub(TAIL);
        self.stderr.seek(io::SeekFrom::Start(start))?;
        let mut words = Vec::new();
        self.stderr.read_to_end(&mut words)?;
        Ok((ending, String::from_utf8_lossy(&words).into_owned()))
    }

    fn dismiss(&self) {
        let _ = self.channel.0.shutdown(Shutdown::Both);
        if self.tether.is_some() {
            let _ = self.handle.kill();
        }
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.dismiss();
        let _ = self.handle.wait();
    }
}
