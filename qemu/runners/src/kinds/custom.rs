//! The command that a config gives as a target's `runner`.

use std::sync::Arc;

use trimaran_process::{Command, Finished, Supervisors};
use trimaran_targets::Target;

use super::{Capabilities, Found, Kind, bare_metal, qemu};
use crate::{Error, Launch, RunnerOptions, wasmtime};

struct Custom {
    target: Target,
    words: Vec<String>,
    /// The caller's variables that it gets.
    pass_env: Vec<String>,
}

pub fn find(target: &Target, options: &RunnerOptions) -> Found {
    let Some(words) = options.command.clone() else {
        return Ok(None);
    };
    Ok(Some(Arc::new(Custom {
        target: target.clone(),
        words,
        pass_env: [&["PATH".into(), "HOME".into()], &options.pass_env[..]].concat(),
    })))
}

impl Kind for Custom {
    fn words(&self) -> Vec<String> {
        self.words.clone()
    }

    fn command(&self, _: &[u8], launch: Launch) -> Result<Command, Error> {
        let executable = launch.executable.to_string_lossy();
        let expand = |word: &String| word.replace("{exe}", &executable);
        let mut command = Command::from_words(&Vec::from_iter(self.words.iter().map(expand)));
        if !self.words.iter().any(|word| word.contains("{exe}")) {
            command = command.arg(launch.executable);
        }
        Ok(launch.complete_passing(command, &self.pass_env))
    }

    fn prefix(&self) -> Option<Vec<String>> {
        if self.words.iter().any(|word| word.contains("{exe}")) {
            return Some(super::prefix_around(&self.words));
        }
        Some(self.words())
    }

    fn remedy(&self) -> String {
        "Check `runner` in trimaran.toml".into()
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            needs_callers_variables: true,
            // A shell could not start the program, or ssh lost its connection.
            own_exit_codes: &[126, 127, 255],
            ..Capabilities::EMULATOR
        }
    }

    fn run(&self, with: &Supervisors, command: Command, launch: Launch) -> Result<Finished, Error> {
        let mut finished = with.run(&command)?;
        // The user's command may well start one of these.
        qemu::failures::review(&self.target, &mut finished, launch)?;
        if self.target.board().is_some() {
            bare_metal::ending::review(&mut finished, launch)?;
        }
        wasmtime::review(&mut finished, launch)?;
        Ok(finished)
    }

    fn lacks(&self) -> Option<Error> {
        let program = &self.words[0];
        which::which(program).err()?;
        Some(Error::Toolchain(format!(
            "the runner `{program}` is missing"
        )))
    }
}
