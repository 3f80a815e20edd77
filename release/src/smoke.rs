//! Runs a binary among the files that ship with it, as if its archive had been unpacked.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use trimaran_config::{Input, Smoke};
use trimaran_files::paths;
use trimaran_model::excerpt;
use trimaran_process::{shell_line, write_executable};
use trimaran_runners::Launch;
use trimaran_schedule::run::judge_alone;

use crate::archive::Entry;
use crate::binary::Binary;
use crate::manifest::Status;
use crate::{Error, Release};

const STDERR_SHOWN: usize = 4096;

const NOT_CONFIGURED: &str = "help: with no `smoke` in `[release]`, the program runs as a case \
    of the matrix would. Set `smoke = { args = [\"--version\"] }`, or pass --no-smoke";

impl Release<'_> {
    pub(crate) fn smoke_test(&self, binary: &Binary) -> Result<Status, Error> {
        let (package, setup) = (self.package, &binary.setup);
        let Ok(Some(runner)) = &binary.tools.runner else {
            return Ok(Status::Built);
        };
        let expected = self.expected_stdout(binary)?;
        let no_stage = || Error::cannot("set up the smoke test in the temporary folder");
        let scratch = self.builder.context.scratch().map_err(no_stage())?;
        let folder = scratch.join(package.folder_name(binary.target()));
        unpack(&self.entries(binary), &folder).map_err(no_stage())?;
        let stdin = setup
            .stdin
            .as_ref()
            .map(|input| self.stdin(input, &scratch));
        let stdin = stdin.transpose().map_err(no_stage())?;

        let name = package.executable_name(binary.target());
        let cwd = setup.cwd.as_ref().map(|cwd| self.root().join(cwd));
        let launch = Launch {
            executable: &folder.join(&name),
            name: &format!("./{}", package.name),
            args: &setup.args,
            env: &setup.env,
            dir: cwd.as_ref().unwrap_or(&folder),
            stdin: stdin.as_deref(),
            merge_stderr: setup.merge_stderr,
            stack: setup.stack,
            timeout: setup.timeout,
        };
        let run = runner.run(&self.builder.context.supervisors, &binary.bytes, launch)?;
        let stderr = excerpt(&run.stderr, STDERR_SHOWN);
        let Err(fault) = judge_alone(&package.case, setup, binary.tools, run, expected) else {
            return Ok(Status::Run);
        };

        let command = shell_line([&package.name].into_iter().chain(&setup.args));
        let mut story = vec![format!(
            "the smoke test `{command}` failed: {}",
            fault.message
        )];
        story.extend((!fault.diff.is_empty()).then_some(fault.diff));
        story.extend((!stderr.is_empty()).then(|| format!("stderr:\n{stderr}")));
        story.extend(matches!(package.smoke, Smoke::AsCase).then(|| NOT_CONFIGURED.into()));
        let lines: Vec<&str> = story.iter().map(|part| part.trim_end()).collect();
        Err(Error::Failed(lines.join("\n")))
    }

    fn expected_stdout(&self, binary: &Binary) -> Result<Option<Arc<[u8]>>, Error> {
        let file = &binary.setup.expected;
        match &self.package.smoke {
            Smoke::Configured {
                stdout: Some(text), ..
            } => Ok(Some(text.as_bytes().into())),
            _ if !binary.setup.has_expected => Ok(None),
            _ => fs::read(self.root().join(file))
                .map(|bytes| Some(bytes.into()))
                .map_err(Error::cannot(format!(
                    "read the expected file {}",
                    file.display()
                ))),
        }
    }

    fn stdin(&self, input: &Input<PathBuf>, scratch: &Path) -> io::Result<PathBuf> {
        match input {
            Input::File(file) => Ok(self.root().join(file)),
            Input::Text(text) => {
                let file = scratch.join("stdin");
                fs::write(&file, text).map(|()| file)
            }
        }
    }
}

fn unpack(entries: &[Entry], folder: &Path) -> io::Result<()> {
    for entry in entries {
        let path = folder.join(&entry.path);
        fs::create_dir_all(paths::folder_of(&path))?;
        match entry.executable {
            true => write_executable(&path, &entry.bytes)?,
            false => fs::write(&path, &entry.bytes)?,
        }
    }
    Ok(())
}
