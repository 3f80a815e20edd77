//! Runs a binary among the files that ship with it, as if its archive had been unpacked.

use std::path::Path;
use std::{fs, io};

use trimaran_config::Smoke;
use trimaran_files::paths;
use trimaran_judge::{Observation, first_fault};
use trimaran_model::excerpt;
use trimaran_process::{Ending, shell_line, write_executable};

use crate::archive::Entry;
use crate::binary::Binary;
use crate::manifest::Status;
use crate::{Error, Release};

const STDERR_SHOWN: usize = 4096;

const NOT_CONFIGURED: &str = "help: with no `smoke` in `[release]`, the program runs as a case \
    of the matrix would. Set `smoke = { args = [\"--version\"] }`, or pass --no-smoke";

impl Release<'_> {
    pub(crate) fn smoke_test(&self, binary: &Binary) -> Result<Status, Error> {
        let (package, cell) = (self.package, binary.built.planned);
        if cell.runner().is_none() {
            return Ok(Status::Built);
        }
        if let Some(why) = &cell.setup.unresolved {
            return Err(Error::Failed(why.clone()));
        }
        let oracles = self
            .engine
            .oracles(std::slice::from_ref(&binary.built))
            .remove(0);
        if let Some(Err(unreadable)) = &oracles.expected {
            return Err(trimaran_config::Error::new(unreadable).into());
        }
        let expectations = cell.expectations(&oracles);
        let no_stage = || Error::cannot("set up the smoke test in the temporary folder");
        let scratch = self.engine.context.scratch().map_err(no_stage())?;
        let folder = scratch.join(package.folder_name(binary.target()));
        unpack(&self.entries(binary), &folder).map_err(no_stage())?;

        let suffix = binary.target().executable_suffix();
        let name_of = |program: &Entry| {
            program
                .path
                .strip_suffix(suffix)
                .unwrap_or(&program.path)
                .to_owned()
        };
        let launch = |program: &Entry| {
            let (executable, name) = (
                folder.join(&program.path),
                format!("./{}", name_of(program)),
            );
            self.engine
                .launch(cell, &program.bytes, &executable, &name, &folder)
        };
        let command_of =
            |program: &Entry| shell_line([&name_of(program)].into_iter().chain(&cell.setup.args));
        // The arguments may mean nothing to the other programs, so any exit code will do.
        for other in &binary.others {
            let ending = launch(other)?.ending;
            if !matches!(ending, Ending::Exited(_)) {
                return Err(Error::Failed(format!(
                    "the smoke test `{}` {ending}",
                    command_of(other)
                )));
            }
        }
        let run = launch(&binary.program)?;
        let stderr = excerpt(run.stderr.as_deref().unwrap_or_default(), STDERR_SHOWN);
        let Some(fault) = first_fault(&Observation::Ran(run), &expectations.checks) else {
            return Ok(Status::Run);
        };

        let command = command_of(&binary.program);
        let mut story = format!(
            "the smoke test `{command}` failed: {}\n{}",
            fault.message, fault.diff
        );
        if !stderr.is_empty() {
            story += &format!("stderr:\n{}\n", stderr.trim_end());
        }
        if matches!(package.smoke, Smoke::AsCase) {
            story += NOT_CONFIGURED;
        }
        Err(Error::Failed(story))
    }
}

fn unpack(entries: &[Entry], folder: &Path) -> io::Result<()> {
    for entry in entries {
        let path = folder.join(&entry.path);
        fs::create_dir_all(paths::folder_of(&path))?;
        if entry.executable {
            write_executable(&path, &entry.bytes)?;
        } else {
            fs::write(&path, &entry.bytes)?;
        }
    }
    Ok(())
}
