//! A user and mount namespace with a binfmt_misc of its own, which Linux has allowed since 6.7.
//!
//! Nobody can leave a user namespace, and making one can fail halfway. So a short-lived child
//! makes it, and a process enters only one that is complete.

use std::ffi::CStr;
use std::fs;
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, WaitOptions, fchdir, kill_process, waitpid};

use crate::identity::{Identity, checked};

/// Inside the namespace, a tmpfs covers the machine's own binfmt_misc here.
pub const FOLDER: &CStr = c"/proc/sys/fs/binfmt_misc";

/// The private binfmt_misc, which is mounted in that tmpfs.
const RULES: &CStr = c"/proc/sys/fs/binfmt_misc/rules";

/// With this variable set, no namespace is made.
const SWITCH: &str = "TRIMARAN_NO_NAMESPACE";

/// Why there can be no private binfmt_misc here. It displays as the cause and then the remedy.
#[derive(Debug, Clone, thiserror::Error)]
pub enum NoNamespace {
    /// The user asked for none.
    #[error("{SWITCH} is set. Unset it")]
    TurnedOff,
    /// The kernel refused a user namespace, or its ids.
    #[error(
        "this machine forbids user namespaces ({cause}). Start a Docker container with \
         `--security-opt seccomp=unconfined --security-opt apparmor=unconfined`; on Ubuntu run \
         `sysctl kernel.apparmor_restrict_unprivileged_userns=0`; elsewhere raise \
         `sysctl user.max_user_namespaces`"
    )]
    Forbidden {
        /// The system's error.
        cause: String,
    },
    /// The kernel gave the namespace no binfmt_misc.
    #[error(
        "a user namespace cannot mount binfmt_misc here ({cause}). That takes Linux 6.7 or later \
         with the module loaded (`modprobe binfmt_misc`); in Docker `--security-opt \
         apparmor=unconfined`; and on Ubuntu `sysctl kernel.apparmor_restrict_unprivileged_userns=0`"
    )]
    NoBinfmt {
        /// The system's error.
        cause: String,
    },
}

/// A complete namespace, which lasts while this value does or a process is in it.
pub struct Namespace {
    user: OwnedFd,
    mounts: OwnedFd,
    /// The caller's working directory, as it is among the namespace's mounts.
    working_folder: OwnedFd,
    identity: Identity,
    /// The tmpfs at [`FOLDER`].
    pub folder: OwnedFd,
    /// The private binfmt_misc.
    pub rules: OwnedFd,
}

impl Namespace {
    /// Makes one, and changes nothing for this process or any other.
    pub fn create() -> Result<Namespace, NoNamespace> {
        if std::env::var_os(SWITCH).is_some_and(|value| !value.is_empty()) {
            return Err(NoNamespace::TurnedOff);
        }
        let identity = Identity::of_this_process().map_err(forbidden)?;
        let maker = Maker::start().map_err(forbidden)?;

        // Only a namespace that has a root can write to its binfmt_misc. So an ordinary user is
        // root in a first namespace, and has their own id back in a second one inside it.
        maker.ask(Step::Unshare).map_err(forbidden)?;
        identity.map_as_root(maker.pid).map_err(forbidden)?;
        maker.ask(Step::Mount).map_err(no_binfmt)?;
        if !identity.is_root() {
            maker.ask(Step::Nest).map_err(forbidden)?;
        }

        let open = |name: &str, flags: OFlags| {
            let path = format!("/proc/{}/{name}", maker.pid.as_raw_pid());
            let opened = rustix::fs::open(path, flags | OFlags::CLOEXEC, Mode::empty());
            opened.map_err(|error| forbidden(error.into()))
        };
        let inside = |path: &CStr| open(&format!("root{}", path.to_string_lossy()), OFlags::PATH);
        Ok(Namespace {
            user: open("ns/user", OFlags::RDONLY)?,
            mounts: open("ns/mnt", OFlags::RDONLY)?,
            working_folder: open("cwd", OFlags::PATH)?,
            folder: inside(FOLDER)?,
            rules: inside(RULES)?,
            identity,
        })
    }

    /// Moves this process in, for good. It must have one thread. This only makes system calls, so
    /// it may run between fork and exec.
    pub fn enter(&self) -> io::Result<()> {
        // SAFETY: the descriptors are open, and the calls touch no memory.
        unsafe {
            checked(libc::setns(self.user.as_raw_fd(), libc::CLONE_NEWUSER))?;
            checked(libc::setns(self.mounts.as_raw_fd(), libc::CLONE_NEWNS))?;
        }
        fchdir(&self.working_folder)?;
        self.identity.restore_capabilities()
    }
}

fn forbidden(error: io::Error) -> NoNamespace {
    let cause = match error.raw_os_error() {
        // Its usual words speak of a full disk.
        Some(libc::ENOSPC) => "their limit is reached".to_owned(),
        _ => error.to_string(),
    };
    NoNamespace::Forbidden { cause }
}

pub fn no_binfmt(error: io::Error) -> NoNamespace {
    let cause = error.to_string();
    NoNamespace::NoBinfmt { cause }
}

/// The child that makes the namespace, one step at a time. Dropping it ends it.
struct Maker {
    pid: Pid,
    channel: UnixStream,
}

#[derive(Clone, Copy)]
enum Step {
    /// Moves into a new user and mount namespace.
    Unshare,
    /// Mounts [`FOLDER`] and [`RULES`].
    Mount,
    /// Moves on into a namespace in which root has the ids that the process started with.
    Nest,
}

impl Maker {
    fn start() -> io::Result<Maker> {
        let (channel, mut childs_end) = UnixStream::pair()?;
        let maps = Identity::maps_back_from_root();
        // SAFETY: the child only makes system calls, and never returns from here.
        if let Some(pid) = Pid::from_raw(checked(unsafe { libc::fork() })?) {
            return Ok(Maker { pid, channel });
        }
        drop(channel);
        let mut asked = [0];
        while childs_end.read_exact(&mut asked).is_ok() {
            let step = [Step::Unshare, Step::Mount, Step::Nest][usize::from(asked[0])];
            let error = step.take(&maps).err();
            let code = error.map_or(0, |error| error.raw_os_error().unwrap_or(libc::EIO));
            let _ = childs_end.write_all(&code.to_ne_bytes());
        }
        // SAFETY: this runs none of the parent's destructors or exit handlers.
        unsafe { libc::_exit(0) }
    }

    fn ask(&self, step: Step) -> io::Result<()> {
        (&self.channel).write_all(&[step as u8])?;
        let mut code = [0; size_of::<i32>()];
        (&self.channel).read_exact(&mut code)?;
        match i32::from_ne_bytes(code) {
            0 => Ok(()),
            code => Err(io::Error::from_raw_os_error(code)),
        }
    }
}

impl Drop for Maker {
    fn drop(&mut self) {
        let _ = kill_process(self.pid, Signal::KILL);
        let _ = waitpid(Some(self.pid), WaitOptions::empty());
    }
}

impl Step {
    fn take(self, maps: &[(&str, String)]) -> io::Result<()> {
        match self {
            Step::Unshare => unshare(),
            Step::Mount => {
                mount(c"tmpfs", FOLDER, c"mode=755")?;
                rustix::fs::mkdir(RULES, Mode::RWXU)?;
                mount(c"binfmt_misc", RULES, c"")
            }
            Step::Nest => {
                unshare()?;
                maps.iter().try_for_each(|(file, map)| fs::write(file, map))
            }
        }
    }
}

/// The kernel lets no mount spread from such a namespace to the one that it came from.
fn unshare() -> io::Result<()> {
    // SAFETY: the call touches no memory.
    checked(unsafe { libc::unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNS) }).map(drop)
}

fn mount(kind: &CStr, at: &CStr, options: &CStr) -> io::Result<()> {
    let (kind, options) = (kind.as_ptr(), options.as_ptr().cast());
    // SAFETY: each pointer is to a C string.
    checked(unsafe { libc::mount(kind, at.as_ptr(), kind, 0, options) }).map(drop)
}
