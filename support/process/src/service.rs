//! A server that commands share, and that does not outlive this process.

use std::io;

use crate::Command;
use crate::family::{Tether, start_in_own_group};

/// Runs in the foreground of its own process group, with no streams and no limit on time. It is
/// killed when this value is dropped or this process dies.
pub struct Service {
    handle: duct::Handle,
    _tether: Tether,
}

impl Service {
    /// Starts the server, without waiting for it to be ready.
    pub fn start(command: &Command) -> io::Result<Service> {
        let expression = command.expression().stdin_null();
        let (handle, pid) = start_in_own_group(&expression.stdout_null().stderr_null())?;
        let _tether = Tether::new(pid)?;
        Ok(Service { handle, _tether })
    }

    /// Its process id.
    pub fn pid(&self) -> u32 {
        self.handle.pids()[0]
    }

    /// Whether it has not ended yet.
    pub fn is_running(&self) -> bool {
        matches!(self.handle.try_wait(), Ok(None))
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        let _ = self.handle.kill();
        let _ = self.handle.wait();
    }
}
