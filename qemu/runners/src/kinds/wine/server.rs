//! The `wineserver` of one prefix.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use trimaran_process::{Service, interrupted};

use super::programs::{self, Programs};
use crate::Error;

const START_TIME: Duration = Duration::from_secs(120);

/// Left alone, `wine` would start a server below the first program, to be swept away with it.
pub struct Server {
    service: Service,
    /// Where its socket is, which differs from one build of Wine to the next.
    folder: PathBuf,
}

impl Server {
    /// Returns once programs can connect.
    pub fn start(programs: &Programs, prefix: &Path) -> Result<Server, Error> {
        let failed = |why: &str| Error::Toolchain(format!("Wine's server did not start: {why}"));
        let command = programs::command(&programs.server, prefix);
        let service = Service::start(&command.args(["--foreground", "--persistent"]));
        let service = service.map_err(|error| failed(&error.to_string()))?;
        let working_directory = format!("/proc/{}/cwd", service.pid());
        let started = Instant::now();
        while service.is_running() && started.elapsed() < START_TIME {
            if interrupted() {
                return Err(Error::Interrupted);
            }
            match fs::read_link(&working_directory) {
                Ok(folder) if folder.join("socket").exists() => {
                    return Ok(Server { service, folder });
                }
                _ => sleep(Duration::from_millis(2)),
            }
        }
        Err(failed("it opened no socket"))
    }

    pub fn is_running(&self) -> bool {
        self.service.is_running()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        for name in ["socket", "lock"] {
            let _ = fs::remove_file(self.folder.join(name));
        }
        let _ = fs::remove_dir(&self.folder);
        // Debian's server makes a `/tmp/wine-XXXXXX` around that folder, for each prefix.
        let is_own = |name: &OsStr| name.as_encoded_bytes().starts_with(b"wine-");
        if let Some(parent) = self.folder.parent()
            && parent.file_name().is_some_and(is_own)
        {
            let _ = fs::remove_dir(parent);
        }
    }
}
