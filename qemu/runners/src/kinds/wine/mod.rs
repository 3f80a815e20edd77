//! Runs Windows programs under Wine.
//!
//! A prefix takes seconds to make, so one is kept. Programs run in light copies of it, each with a
//! server that lasts until the runner is dropped. Wine's background services are never started:
//! they take a second, and console programs do without them.
//!
//! A copy serves one program at a time. Of two that started together, one would wait forever for
//! the other to start those services.

mod crashes;
mod prefix;
mod programs;
mod server;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Mutex;

use tempfile::TempDir;
use trimaran_process::{Command, Ending, Environment, Finished, Supervisors};
use trimaran_targets::Target;

use crate::{Error, Launch};
use programs::{Boot, Programs};
use server::Server;

pub struct Wine {
    pub programs: Programs,
    kept_prefix: PathBuf,
    idle: Mutex<Vec<Session>>,
}

/// A light copy of the prefix and its server, which comes first so that it is gone before the
/// copy is deleted.
pub struct Session {
    server: Server,
    prefix: TempDir,
}

impl Wine {
    pub fn find(target: &Target, kept_prefix: Option<PathBuf>) -> Result<Wine, Error> {
        let no_folder = "Wine's prefix needs a data folder: set HOME or XDG_DATA_HOME";
        Ok(Wine {
            programs: Programs::find(target)?,
            kept_prefix: kept_prefix.ok_or_else(|| Error::Toolchain(no_folder.into()))?,
            idle: Mutex::default(),
        })
    }

    /// What leads `wine` to the kept prefix, and the program to its libraries.
    pub fn variables(&self, library_path: &[PathBuf]) -> Vec<(OsString, OsString)> {
        let mut variables = programs::variables(&self.kept_prefix, Boot::Never);
        if !library_path.is_empty() {
            let folders = library_path.iter().map(|f| format!("Z:{}", f.display()));
            let path = folders.collect::<Vec<_>>().join(";").replace('/', "\\");
            variables.push(("WINEPATH".into(), path.into()));
        }
        variables
    }

    /// Leads a command to a light copy instead, which is its alone while the result lives.
    pub fn attach(
        &self,
        supervisors: &Supervisors,
        command: &mut Command,
    ) -> Result<Session, Error> {
        let idle = self.idle.lock().unwrap().pop();
        let session = idle.map_or_else(|| self.start(supervisors), Ok)?;
        if let Environment::Only(variables) = &mut command.environment {
            variables.extend(programs::variables(session.prefix.path(), Boot::Never));
        }
        Ok(session)
    }

    fn start(&self, supervisors: &Supervisors) -> Result<Session, Error> {
        let prefix = prefix::light_copy(&self.programs, &self.kept_prefix, supervisors)?;
        let server = Server::start(&self.programs, prefix.path())?;
        Ok(Session { server, prefix })
    }

    /// Takes Wine's own lines off the output, and makes a crash end as it would on Linux.
    pub fn run(
        &self,
        supervisors: &Supervisors,
        mut command: Command,
        launch: Launch,
    ) -> Result<Finished, Error> {
        let session = self.attach(supervisors, &mut command)?;
        crashes::log_calls(&mut command);
        let mut finished = supervisors.run(&command)?;
        if !session.server.is_running() {
            return Err(Error::Toolchain("Wine's server died".into()));
        }
        // The server may not yet have let go of a program that was killed.
        if let Ending::Exited(_) = finished.ending {
            self.idle.lock().unwrap().push(session);
        }
        let ending = finished.ending;
        finished.ending = crashes::true_ending(ending, launch.stderr_of(&mut finished))?;
        Ok(finished)
    }

    pub fn remedy(&self) -> String {
        format!(
            "Delete {} to have Wine's prefix made anew, or reinstall Wine \
             (`apt-get install --reinstall wine wine64`)",
            self.kept_prefix.display()
        )
    }
}
