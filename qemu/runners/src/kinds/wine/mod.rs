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
use std::sync::{Arc, Mutex};

use tempfile::TempDir;
use trimaran_process::{Command, Ending, Finished, Supervisors};
use trimaran_targets::{Kernel, Target};

use super::{Found, Kind, Session};
use crate::{Error, Launch, RunnerOptions};
use programs::{Boot, FATAL_VARIABLE, Programs};
use server::Server;

/// How often Wine is started for a program that it does not reach. That happens by chance where
/// the machine forbids a [fixed layout](programs::with_fixed_layout).
const ATTEMPTS: usize = 3;

struct Wine {
    programs: Programs,
    kept_prefix: PathBuf,
    library_path: Vec<PathBuf>,
    idle: Mutex<Vec<Instance>>,
}

/// A light copy of the prefix and its server, which comes first so that it is gone before the
/// copy is deleted.
struct Instance {
    server: Server,
    prefix: TempDir,
}

pub fn find(target: &Target, options: &RunnerOptions) -> Found {
    if target.system().kernel != Kernel::Nt {
        return Ok(None);
    }
    let no_folder = "Wine's prefix needs a data folder: set HOME or XDG_DATA_HOME";
    let kept_prefix = options.wine_prefix.clone();
    Ok(Some(Arc::new(Wine {
        programs: Programs::find(target)?,
        kept_prefix: kept_prefix.ok_or_else(|| Error::Toolchain(no_folder.into()))?,
        library_path: options.library_path.clone(),
        idle: Mutex::default(),
    })))
}

impl Wine {
    /// What leads `wine` to the kept prefix, and the program to its libraries.
    fn own_variables(&self) -> Vec<(OsString, OsString)> {
        let mut variables = programs::variables(&self.kept_prefix, Boot::Never);
        if !self.library_path.is_empty() {
            let folders = self
                .library_path
                .iter()
                .map(|f| format!("Z:{}", f.display()));
            let path = folders.collect::<Vec<_>>().join(";").replace('/', "\\");
            variables.push(("WINEPATH".into(), path.into()));
        }
        variables
    }

    /// Leads a command to a light copy instead, which is its alone while the result lives.
    fn instance_for(&self, with: &Supervisors, command: &mut Command) -> Result<Instance, Error> {
        let idle = self.idle.lock().unwrap().pop();
        let instance = idle.map_or_else(|| self.start(with), Ok)?;
        let variables = programs::variables(instance.prefix.path(), Boot::Never);
        *command = command
            .clone()
            .variables(variables)
            .without_variable(FATAL_VARIABLE);
        Ok(instance)
    }

    /// It is [`Error::RunnerFailed`] only if none of the program ran.
    fn run_once(
        &self,
        with: &Supervisors,
        mut command: Command,
        launch: Launch,
    ) -> Result<Finished, Error> {
        let instance = self.instance_for(with, &mut command)?;
        let mut finished = with.run(&crashes::logging_calls(command))?;
        if !instance.server.is_running() {
            return Err(Error::Toolchain("Wine's server died".into()));
        }
        let ending = finished.ending;
        finished.ending = crashes::true_ending(ending, launch.stderr_of(&mut finished))?;
        // The server may not yet have let go of a program that was killed.
        if let Ending::Exited(_) = ending {
            self.idle.lock().unwrap().push(instance);
        }
        Ok(finished)
    }

    fn start(&self, supervisors: &Supervisors) -> Result<Instance, Error> {
        let prefix = prefix::light_copy(&self.programs, &self.kept_prefix, supervisors)?;
        let server = Server::start(&self.programs, prefix.path())?;
        Ok(Instance { server, prefix })
    }
}

impl Kind for Wine {
    fn words(&self) -> Vec<String> {
        vec![self.programs.wine.display().to_string()]
    }

    fn command(&self, _: &[u8], launch: Launch) -> Result<Command, Error> {
        let command = programs::with_fixed_layout(&self.programs.wine).arg(launch.executable);
        Ok(launch.complete(command).variables(self.own_variables()))
    }

    /// Each program needs a copy of Wine's prefix and a server, which no words can give it.
    fn prefix(&self) -> Option<Vec<String>> {
        None
    }

    fn remedy(&self) -> String {
        format!(
            "Delete {} to have Wine's prefix made anew, or reinstall Wine \
             (`apt-get install --reinstall wine wine64`)",
            self.kept_prefix.display()
        )
    }

    /// Also makes a crash end as it would on Linux.
    fn run(&self, with: &Supervisors, command: Command, launch: Launch) -> Result<Finished, Error> {
        for _ in 1..ATTEMPTS {
            match self.run_once(with, command.clone(), launch) {
                Err(Error::RunnerFailed { .. }) => {}
                outcome => return outcome,
            }
        }
        self.run_once(with, command, launch)
    }

    fn attach(&self, with: &Supervisors, command: &mut Command) -> Result<Option<Session>, Error> {
        Ok(Some(Box::new(self.instance_for(with, command)?)))
    }

    fn variables(&self, _: Vec<(String, String)>) -> Vec<(String, String)> {
        let text = |text: OsString| text.to_string_lossy().into_owned();
        let variables = self.own_variables().into_iter();
        variables
            .map(|(name, value)| (text(name), text(value)))
            .collect()
    }

    fn version(&self, supervisors: &Supervisors) -> Option<String> {
        self.programs.version(supervisors).ok()
    }
}
