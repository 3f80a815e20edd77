//! Runs the other implementation that a case is held against.

use std::env;

use trimaran_config::Reference;
use trimaran_process::{Command, Environment, Finished};
use trimaran_runners::{ENVIRONMENT, Error};

use crate::launch::{REPORT, no_stage};
use crate::{Engine, Setup, files};

impl Engine {
    /// A reference runs the test, so it sees no more of the caller's environment than a runner.
    pub(super) fn run_reference(
        &self,
        reference: &Reference,
        words: &[String],
        setup: &Setup,
    ) -> Result<Finished, Error> {
        let stdin = self.stdin(setup).map_err(no_stage)?;
        let empty = self.context.scratch().map_err(no_stage)?;
        let named = reference.pass_env.iter().map(String::as_str);
        let passed = ["PATH", "HOME"].into_iter().chain(named);
        let passed = passed.filter_map(|name| Some((name.into(), env::var_os(name)?)));
        let fixed = ENVIRONMENT
            .iter()
            .map(|(n, value)| (n.into(), value.into()));
        let (args, own) = setup.reporting_to(&empty.join(REPORT).display().to_string());
        let own = own.into_iter().map(|(n, value)| (n.into(), value.into()));
        let dir = if reference.isolated {
            files::copy(&setup.copies, self.root(), &empty).map_err(no_stage)?;
            self.working_folder(setup, &empty)
        } else {
            self.root().to_owned()
        };
        let command = Command {
            environment: Environment::Only(fixed.chain(passed).chain(own).collect()),
            stdin: stdin.as_ref().map(|stdin| stdin.path.clone().into()),
            merge_stderr: setup.merge_stderr,
            timeout: setup.tool_timeout(),
            may_leave_daemons: false,
            ..Command::from_words(words).args(args).dir(&dir)
        };
        Ok(self.context.supervisors.run(&command)?)
    }
}
