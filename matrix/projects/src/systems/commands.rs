//! A project that the user's own commands build and test.

use std::time::Duration;

use trimaran_process::Command;

use crate::{BuildSystem, Error, Products, Program, Site, Step, Test};

/// One such command is a whole test suite.
const TEST_TIMEOUT: Duration = Duration::from_secs(1800);

/// `project = { build, test }`, with its placeholders filled in. It builds in the source's copy.
#[derive(Debug)]
pub struct Commands {
    /// The commands that build it, in their order.
    pub build: Vec<Vec<String>>,
    /// The name of its one test.
    pub test_name: String,
    /// That test's command.
    pub test: Vec<String>,
    /// The paths of the programs that it ships, from its folder.
    pub programs: Vec<String>,
}

impl BuildSystem for Commands {
    fn name(&self) -> &'static str {
        "commands"
    }

    fn markers(&self) -> &'static [&'static str] {
        &[]
    }

    fn build(&self, site: &Site) -> Result<Products, Error> {
        for words in &self.build {
            let mut command = site.command(&words[0]).args(&words[1..]);
            if words[0].contains('/') {
                command.program = site.source.join(&words[0]).into();
            }
            // Flags that the caller gave make come later, and so count.
            let own_flags = std::env::var("MAKEFLAGS").unwrap_or_default();
            let flags = format!("-j{} {own_flags}", site.jobs.share());
            let command = Command {
                merge_stderr: true,
                ..command.variables([("MAKEFLAGS", flags.trim_end())])
            };
            site.run(Step::Build, command)?;
        }
        let test = Test {
            name: self.test_name.clone(),
            command: self.test.clone(),
            dir: site.source.to_owned(),
            timeout: Some(TEST_TIMEOUT),
            merge_stderr: true,
            may_be_misbuilt: true,
            ..Test::default()
        };
        let program = |path: &String| {
            let suffix = site.target.executable_suffix();
            let with_suffix = site.source.join(format!("{path}{suffix}"));
            let file = Some(with_suffix).filter(|file| file.exists());
            Program::at(file.unwrap_or(site.source.join(path)), site.target, true)
        };
        Ok(Products {
            tests: vec![test],
            programs: self.programs.iter().map(program).collect(),
        })
    }
}
