//! How one run of a program is set up, whatever runs it.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use trimaran_process::{Command, Environment, Finished};

/// The main thread's stack, natively and under emulation.
pub const DEFAULT_STACK: u64 = 8 << 20;

/// A program is stopped once its stdout and stderr hold more than this.
pub const OUTPUT_LIMIT: usize = 64 << 20;

/// All that a program sees of an environment, unless its case adds more. The locale and time zone
/// are fixed because a guest's C library would otherwise read the host's files for them.
pub const ENVIRONMENT: [(&str, &str); 3] =
    [("LC_ALL", "C"), ("PATH", "/usr/bin:/bin"), ("TZ", "UTC0")];

/// Those of the caller's variables that `names` has.
pub(crate) fn callers_variables(names: &[String]) -> impl Iterator<Item = (&String, OsString)> {
    let with_value = |name| Some((name, env::var_os(name)?));
    names.iter().filter_map(with_value)
}

/// One run of a program.
#[derive(Debug, Clone, Copy)]
pub struct Launch<'a> {
    /// The program's file.
    pub executable: &'a Path,
    /// The program's `argv[0]`.
    pub name: &'a str,
    /// The arguments after the name.
    pub args: &'a [String],
    /// Variables on top of [`ENVIRONMENT`].
    pub env: &'a [(String, String)],
    /// The working directory.
    pub dir: &'a Path,
    /// A file; without one, stdin is empty.
    pub stdin: Option<&'a Path>,
    /// Whether stderr goes where stdout does.
    pub merge_stderr: bool,
    /// The size of the stack, in bytes.
    pub stack: u64,
    /// Before the runner's factor.
    pub timeout: Duration,
}

impl<'a> Launch<'a> {
    /// A run in `dir` with no arguments, variables or stdin, the default stack and a minute.
    pub fn new(executable: &'a Path, dir: &'a Path) -> Self {
        Launch {
            executable,
            name: "program",
            args: &[],
            env: &[],
            dir,
            stdin: None,
            merge_stderr: false,
            stack: DEFAULT_STACK,
            timeout: Duration::from_secs(60),
        }
    }

    /// Gives a command that starts the program its arguments, variables, streams and limits.
    pub(crate) fn complete(&self, command: Command) -> Command {
        self.complete_passing(command, &[])
    }

    /// The same, with those of the caller's variables that `names` has. The run's own override them.
    pub(crate) fn complete_passing(&self, command: Command, names: &[String]) -> Command {
        let isolated = Command {
            environment: Environment::Only(Vec::new()),
            stdin: self.stdin.map(Into::into),
            merge_stderr: self.merge_stderr,
            timeout: self.timeout,
            output_limit: OUTPUT_LIMIT,
            may_leave_daemons: false,
            ..command.args(self.args).dir(self.dir)
        };
        let own = self.env.iter().cloned();
        let isolated = isolated.variables(ENVIRONMENT);
        isolated.variables(callers_variables(names)).variables(own)
    }

    /// The stream that the program's stderr, and so its runner's, went to.
    pub(crate) fn stderr_of<'f>(&self, finished: &'f mut Finished) -> &'f mut Vec<u8> {
        if self.merge_stderr {
            &mut finished.stdout
        } else {
            &mut finished.stderr
        }
    }
}
