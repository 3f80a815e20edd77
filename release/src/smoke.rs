//! Runs a binary among the files that ship with it, as if its archive had been unpacked.

use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use trimaran_config::Smoke;
use trimaran_engine::{Oracles, Setup};
use trimaran_files::paths;
use trimaran_judge::first_fault;
use trimaran_model::excerpt;
use trimaran_process::{shell_line, write_executable};

use crate::archive::Entry;
use crate::binary::Binary;
use crate::manifest::Status;
use crate::{Error, Release};

const STDERR_SHOWN: usize = 4096;

const NOT_CONFIGURED: &str = "help: with no `smoke` in `[release]`, the program runs as a case \
    of the matrix would. Set `smoke = { args = [\"--version\"] }`, or pass --no-smoke";

impl Release<'_> {
    pub(crate) fn smoke_test(&self, binary: &Binary) -> Result<Status, Error> {
        let (package, cell) = (self.package, &binary.cell);
        if cell.runner().is_none() {
            return Ok(Status::Built);
        }
        let expectations = cell.expectations(&Oracles {
            expected: self.expected_stdout(&cell.setup)?.map(Ok),
            ..Oracles::default()
        });
        let no_stage = || Error::cannot("set up the smoke test in the temporary folder");
        let scratch = self.engine.context.scratch().map_err(no_stage())?;
        let folder = scratch.join(package.folder_name(binary.target()));
        unpack(&self.entries(binary), &folder).map_err(no_stage())?;

        let executable = folder.join(package.executable_name(binary.target()));
        let name = format!("./{}", package.name);
        let run = self
            .engine
            .launch(cell, &binary.bytes, &executable, &name, &folder)?;
        let stderr = excerpt(&run.stderr, STDERR_SHOWN);
        let Some(fault) = first_fault(&cell.observation_of(run), &expectations.checks) else {
            return Ok(Status::Run);
        };

        let command = shell_line([&package.name].into_iter().chain(&cell.setup.args));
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

    fn expected_stdout(&self, setup: &Setup) -> Result<Option<Arc<[u8]>>, Error> {
        if let Smoke::Configured {
            stdout: Some(text), ..
        } = &self.package.smoke
        {
            return Ok(Some(text.as_bytes().into()));
        }
        let read = setup
            .has_expected
            .then(|| self.engine.read_expected(&setup.expected));
        Ok(read.transpose().map_err(trimaran_config::Error::new)?)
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
