//! Keeps a failed cell's files for a closer look.

use std::path::Path;
use std::sync::atomic::Ordering;
use std::{fs, io};

use trimaran_config::Input;
use trimaran_process::{shell_line, write_executable};
use trimaran_producers::Code;
use trimaran_runners::{ENVIRONMENT, Launch};

use super::Run;
use super::trial::Trial;

/// A run stops keeping artifacts after this many bytes. Running a case again keeps its own.
const BUDGET: usize = 1 << 30;

impl Run<'_> {
    /// Gives the folder as the user can type it, if the files were kept.
    pub(super) fn keep_artifacts(&self, folder: &Path, trial: &Trial) -> Option<String> {
        let mut files: Vec<(&str, &[u8])> = Vec::new();
        if let Some(unit) = trial.unit.as_ref().filter(|unit| unit.generated)
            && let Code::Ir(code) | Code::C(code) = &unit.code
        {
            files.push((&unit.name, code));
        }
        if let Some(run) = trial.finished() {
            files.extend([("stdout", &run.stdout[..]), ("stderr", &run.stderr[..])]);
        }
        if let Some(Ok(reference)) = &trial.reference {
            files.push(("reference.stdout", &reference.stdout));
            files.push(("reference.stderr", &reference.stderr));
        }
        if let Some(fault) = trial.fault.as_ref().filter(|fault| !fault.log.is_empty()) {
            files.push(("log", fault.log.as_bytes()));
        }
        if let Some(Input::Text(text)) = &trial.setup.stdin {
            files.push(("stdin", text.as_bytes()));
        }
        let program = trial.built().map(|built| &built.executable[..]);
        let size = files
            .iter()
            .map(|(_, bytes)| *bytes)
            .chain(program)
            .map(<[u8]>::len)
            .sum();
        if size == 0 || self.bytes_kept.fetch_add(size, Ordering::Relaxed) > BUDGET {
            return None;
        }
        self.state.create(folder).ok()?;
        files
            .iter()
            .try_for_each(|(name, bytes)| fs::write(folder.join(name), bytes))
            .ok()?;
        program
            .map_or(Ok(()), |program| self.keep_program(folder, trial, program))
            .ok()?;
        Some(self.as_seen_from_here(folder))
    }

    /// Also writes a script that runs it as the cell did.
    fn keep_program(&self, folder: &Path, trial: &Trial, program: &[u8]) -> io::Result<()> {
        let executable = folder.join(format!(
            "program{}",
            trial.tools.target().executable_suffix()
        ));
        write_executable(&executable, program)?;
        let setup = trial.setup;
        let stdin = setup.stdin.as_ref().map(|input| match input {
            Input::File(file) => self.root().join(file),
            Input::Text(_) => folder.join("stdin"),
        });
        let dir = setup
            .cwd
            .as_ref()
            .map_or(folder.to_owned(), |cwd| self.root().join(cwd));
        let launch = Launch {
            executable: &executable,
            name: "./program",
            args: &setup.args,
            env: &setup.env,
            dir: &dir,
            stdin: stdin.as_deref(),
            merge_stderr: setup.merge_stderr,
            stack: setup.stack,
            timeout: setup.timeout,
        };
        let runner = trial.tools.runner.iter().flatten().next();
        let Some(command) = runner.and_then(|runner| runner.command(program, launch).ok()) else {
            return Ok(());
        };
        // A user's runner needs the caller's variables, whose values are never written down.
        let is_custom = runner.is_some_and(|runner| runner.is_custom());
        let fixed = ENVIRONMENT.iter().filter(|_| !is_custom);
        let fixed = fixed.map(|&(name, value)| (name.to_owned(), value.to_owned()));
        let variables = fixed.chain(setup.env.iter().cloned());
        let variables = variables.chain(runner.iter().flat_map(|runner| runner.variables(program)));
        let variables = variables.map(|(name, value)| format!("{name}={value}"));
        let env = shell_line(variables);
        let env = if is_custom {
            format!("env {env}")
        } else {
            format!("env -i {env}")
        };
        let script = format!(
            "#!/bin/sh\ncd {} && exec {env} {command}\n",
            shell_line([&dir])
        );
        write_executable(&folder.join("run.sh"), script.as_bytes())
    }
}
