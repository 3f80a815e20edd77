//! Keeps lld loaded from one link to the next.
//!
//! lld sets LLVM's global options, so a process that links never compiles.

use std::ffi::OsString;
use std::io;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use trimaran_process::{Channel, Launcher, Pool};

/// One run of `ld.lld`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Link {
    /// The folder that relative paths start at.
    pub folder: OsString,
    /// The arguments, without the program's name.
    pub arguments: Vec<OsString>,
    /// What to write into the program's `.comment` in place of this lld's own name, so that the
    /// program can be compared with another lld's.
    pub signature: Option<String>,
}

/// A pool of workers, each of which does one link at a time.
pub struct Linkers {
    pool: Pool,
}

impl Linkers {
    /// The launcher's subcommand must call [`serve_links`].
    pub fn new(launcher: Launcher) -> Linkers {
        Linkers {
            pool: Pool::killable(launcher),
        }
    }

    /// Starts a worker now, so that it is ready by the time that there is a link for it.
    pub fn warm_up(&self) {
        self.pool.warm_up();
    }

    /// Gives lld's warnings, or nothing if it failed, crashed or hung.
    pub fn link(&self, link: &Link, timeout: Duration) -> Option<String> {
        let worker = self.pool.take().ok()?;
        worker.send(link, &[]).ok()?;
        let answer = worker.receive::<Option<String>>(Some(Instant::now() + timeout));
        // After an error lld may be in no state to link again, so that worker is dropped.
        let warnings = answer.ok()?.0?;
        self.pool.give_back(worker);
        Some(warnings)
    }

    /// Has the idle workers end now, so that dropping the pool does not wait for them.
    pub fn dismiss(&self) {
        self.pool.dismiss();
    }
}

/// Serves links from the parent until it hangs up. `lld` gives the warnings of one that succeeded.
pub fn serve_links(lld: impl Fn(&Link) -> Option<String>) -> io::Result<()> {
    let channel = Channel::to_parent()?;
    while let Ok((link, _)) = channel.receive::<Link>() {
        channel.send(&lld(&link), &[])?;
    }
    Ok(())
}
