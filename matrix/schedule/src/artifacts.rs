//! Keeps a failed cell's files for a closer look.

use std::path::Path;
use std::sync::atomic::Ordering;
use std::{fs, io};

use trimaran_config::Input;
use trimaran_engine::PlannedCell;
use trimaran_files::paths;
use trimaran_process::{shell_line, write_executable};
use trimaran_producers::Code;
use trimaran_runners::{ENVIRONMENT, Launch};

use crate::Run;
use crate::case::JudgedCell;
use crate::state::portable_name;

/// A run stops keeping artifacts after this many bytes. Running a case again keeps its own.
const BUDGET: usize = 1 << 30;

impl Run<'_> {
    /// Gives the folder as the user can type it, if the files were kept.
    pub(crate) fn keep_artifacts(&self, folder: &Path, cell: &JudgedCell) -> Option<String> {
        let (built, planned) = (&cell.observed.built, cell.observed.planned());
        let mut files: Vec<(&str, &[u8])> = Vec::new();
        if let Some(unit) = built.unit.as_ref().filter(|unit| unit.generated) {
            let code = unit
                .with_pieces()
                .filter(|u| matches!(u.code, Code::Ir(_) | Code::Text(_)));
            files.extend(code.filter_map(|unit| Some((&*unit.name, unit.bytes()?))));
            files.extend(
                unit.headers
                    .iter()
                    .map(|(name, text)| (&**name, text.as_bytes())),
            );
        }
        if let Ok(run) = cell.observed.observation.run() {
            files.push(("stdout", &run.stdout));
            files.push(("stderr", run.stderr.as_deref().unwrap_or_default()));
        }
        if let Some(Ok(reference)) = &cell.observed.oracles.reference {
            files.push(("reference.stdout", &reference.stdout));
            files.push(("reference.stderr", &reference.stderr));
        }
        if let Some(fault) = cell.verdict.fault.as_ref().filter(|f| !f.log.is_empty()) {
            files.push(("log", fault.log.as_bytes()));
        }
        if let Some(Input::Text(text)) = &planned.setup.stdin {
            files.push(("stdin", text.as_bytes()));
        }
        let test = self.engine.project_test(planned);
        let of_project = test.as_ref().and_then(|test| {
            // The test's folder, and all that it wrote there, stay with its build.
            test.project.mirror.keep();
            test.own_program(planned)
        });
        let program = match &of_project {
            Some((_, bytes)) => Some(&bytes[..]),
            None if planned.case.is_of_project => None,
            None => built.program.as_ref().ok().map(|p| &p.executable[..]),
        };
        let contents = files.iter().map(|(_, bytes)| *bytes).chain(program);
        let size = contents.map(<[u8]>::len).sum();
        if size == 0 || self.bytes_kept.fetch_add(size, Ordering::Relaxed) > BUDGET {
            return None;
        }
        self.state.create(folder).ok()?;
        for (name, bytes) in files {
            fs::write(folder.join(portable_name(&name.replace('/', "_"))), bytes).ok()?;
        }
        if let Some(program) = program {
            self.keep_program(folder, planned, program).ok()?;
        }
        Some(self.as_seen_from_here(folder))
    }

    /// Also writes a script that runs it as the cell did.
    fn keep_program(&self, folder: &Path, cell: &PlannedCell, program: &[u8]) -> io::Result<()> {
        let executable = folder.join(format!("program{}", cell.target().executable_suffix()));
        write_executable(&executable, program)?;
        let stdin = cell.setup.stdin.as_ref().map(|input| match input {
            Input::File(file) => self.engine.root().join(file),
            Input::Text(_) => folder.join("stdin"),
        });
        let mut dir = self.engine.working_folder(&cell.setup, folder);
        // The script makes the copies of `files`, so they cost no room until somebody runs it.
        let mut copying = String::new();
        if !cell.setup.copies.is_empty() {
            dir = folder.join("work");
            for copy in &cell.setup.copies {
                let (from, to) = (self.engine.root().join(&copy.from), dir.join(&copy.to));
                let (parent, both) = (
                    shell_line([paths::folder_of(&to)]),
                    shell_line([&from, &to]),
                );
                copying += &format!("mkdir -p {parent} && cp -RLTf {both} || exit\n");
            }
        }
        let (args, env) = &cell.setup.reporting_to("results.xml");
        let launch = Launch {
            args,
            env,
            ..cell.launch(&executable, "./program", &dir, stdin.as_deref())
        };
        let Some(runner) = cell.runner().filter(|it| !it.capabilities().is_remote) else {
            return Ok(());
        };
        let Ok(command) = runner.command(program, launch) else {
            return Ok(());
        };
        // A user's runner needs the caller's variables, whose values are never written down.
        let mut words = vec!["env".to_owned()];
        if !runner.capabilities().needs_callers_variables {
            words.push("-i".to_owned());
            words.extend(ENVIRONMENT.map(|(name, value)| format!("{name}={value}")));
        }
        let variables = env.iter().cloned().chain(runner.variables(program));
        words.extend(variables.map(|(name, value)| format!("{name}={value}")));
        let (dir, env) = (shell_line([&dir]), shell_line(words));
        let caveat = if command.binfmt.is_some() {
            "# Unlike in its cell, the program cannot start other foreign programs from this script.\n\
             # `trimaran run` on it, or the command to reproduce the failure, lets it.\n"
        } else {
            ""
        };
        let script = format!("#!/bin/sh\n{caveat}{copying}cd {dir} && exec {env} {command}\n");
        write_executable(&folder.join("run.sh"), script.as_bytes())
    }
}
