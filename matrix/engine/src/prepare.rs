//! `prepare`: the commands that make what a suite needs.

use std::time::Duration;

use trimaran_config::{Error, Suite, TargetChoice, Template, Values, anchored};
use trimaran_model::excerpt;
use trimaran_process::{Command, shell_line};
use trimaran_targets::Profile;

use crate::Engine;

/// Such a command may well build a whole compiler.
const TIMEOUT: Duration = Duration::from_secs(3600);

const OUTPUT_SHOWN: usize = 8 << 10;

impl Engine {
    /// Runs the suite's commands in their order. One that names the target or the profile runs for
    /// each of these `columns`. No command runs twice.
    pub fn prepare_suite(
        &self,
        suite: &Suite,
        columns: &[(TargetChoice, Profile)],
    ) -> Result<(), Error> {
        for command in &suite.prepare {
            let expand = |values: Values| command.iter().map(|word| word.expand(values)).collect();
            let values = Values::new(self.root(), "".as_ref());
            if !command.iter().any(Template::varies_by_cell) {
                self.run_once(suite, command, expand(values))?;
                continue;
            }
            for (choice, profile) in columns {
                let tools = self
                    .toolbox
                    .find(choice)
                    .map_err(|e| Error::new(e.to_string()))?;
                let values = values.on(tools.target(), *profile);
                let words = values.with_tools(Some(&tools), expand);
                self.run_once(
                    suite,
                    command,
                    words.map_err(|e| command[0].place.error(e))?,
                )?;
            }
        }
        Ok(())
    }

    fn run_once(
        &self,
        suite: &Suite,
        written: &[Template],
        words: Vec<String>,
    ) -> Result<(), Error> {
        // Two suites may need the same compiler, but one suite may need `make` twice.
        let same = suite
            .prepare
            .iter()
            .take_while(|other| !std::ptr::eq(&other[..], written));
        let texts = |words: &[Template]| words.iter().map(|w| w.text.clone()).collect::<Vec<_>>();
        let repeat = same.filter(|other| texts(other) == texts(written)).count();
        self.prepared.get((words.clone(), repeat), || {
            let line = shell_line(&words);
            let timeout = suite
                .layer
                .settings
                .build_timeout
                .unwrap_or_default()
                .max(TIMEOUT);
            let command = Command {
                merge_stderr: true,
                ..Command::from_words(&anchored(words, self.root()))
            };
            let ran = self
                .context
                .supervisors
                .run(&command.dir(self.root()).timeout(timeout));
            let problem = match ran {
                Ok(ran) if ran.succeeded() => return Ok(()),
                Ok(ran) => format!("{}\n{}", ran.ending, excerpt(&ran.stdout, OUTPUT_SHOWN)),
                Err(error) => format!("did not run: {error}"),
            };
            let message = format!("`{line}` of `prepare` {}", problem.trim_end());
            Err(written[0].place.error(message))
        })
    }
}
