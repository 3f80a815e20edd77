//! A command to run, and how it ended.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Binfmt, Signal};

/// A program to start, with all that it gets and its limits.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Command {
    /// A path, or a name on the `PATH`.
    pub program: OsString,
    /// What the program sees as its own name, if not `program`.
    pub argv0: Option<OsString>,
    /// The arguments after its name.
    pub args: Vec<OsString>,
    /// The working directory, if not the caller's.
    pub dir: Option<OsString>,
    /// Its variables.
    pub environment: Environment,
    /// A file; without one, stdin is empty.
    pub stdin: Option<OsString>,
    /// Whether stderr goes where stdout does.
    pub merge_stderr: bool,
    /// How long it may run.
    pub timeout: Duration,
    /// The most bytes that stdout and stderr may hold together.
    pub output_limit: usize,
    /// The limit on its stack in bytes, if not the caller's.
    pub stack: Option<u64>,
    /// Whether to turn address space randomisation off, where the machine allows that.
    pub fixed_layout: bool,
    /// Descendants that leave the process group may live on, as a compiler's cache server does.
    pub may_leave_daemons: bool,
    /// More programs that it can exec, where [`Binfmt::check`] passes.
    pub binfmt: Option<Binfmt>,
}

/// The variables that a command gets.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Environment {
    /// The caller's.
    Inherited,
    /// These and no others.
    Only(Vec<(OsString, OsString)>),
}

/// What a command did.
#[derive(Debug, Clone)]
pub struct Finished {
    /// How it ended.
    pub ending: Ending,
    /// What it wrote to stdout, with stderr if that was merged.
    pub stdout: Vec<u8>,
    /// What it wrote to stderr.
    pub stderr: Vec<u8>,
    /// How long it ran.
    pub elapsed: Duration,
}

/// How a command ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// By itself, with this code.
    Exited(i32),
    /// By a signal that Trimaran did not send.
    Signalled(Signal),
    /// It was stopped after this long.
    TimedOut(Duration),
    /// It was stopped for writing more than this many bytes.
    OutputLimit(usize),
}

impl Environment {
    /// The list of variables. An inherited environment first becomes a copy of the caller's.
    fn listed(&mut self) -> &mut Vec<(OsString, OsString)> {
        match self {
            Environment::Only(variables) => variables,
            Environment::Inherited => {
                *self = Environment::Only(std::env::vars_os().collect());
                self.listed()
            }
        }
    }
}

impl Command {
    /// A tool: it inherits the environment, and has ten minutes and 64 MiB of output.
    pub fn new(program: impl Into<OsString>) -> Command {
        Command {
            program: program.into(),
            argv0: None,
            args: Vec::new(),
            dir: None,
            environment: Environment::Inherited,
            stdin: None,
            merge_stderr: false,
            timeout: Duration::from_secs(600),
            output_limit: 64 << 20,
            stack: None,
            fixed_layout: false,
            may_leave_daemons: true,
            binfmt: None,
        }
    }

    /// A tool from its program and arguments. There must be a program.
    pub fn from_words(words: &[impl AsRef<OsStr>]) -> Command {
        Command::new(&words[0]).args(&words[1..])
    }

    /// Adds an argument.
    pub fn arg(self, arg: impl AsRef<OsStr>) -> Command {
        self.args([arg])
    }

    /// Adds arguments.
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        let args = args.into_iter().map(|arg| arg.as_ref().to_owned());
        self.args.extend(args);
        self
    }

    /// Adds variables. Of two with one name, the later counts.
    pub fn variables(
        mut self,
        more: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Command {
        let more = more
            .into_iter()
            .map(|(name, value)| (name.into(), value.into()));
        self.environment.listed().extend(more);
        self
    }

    /// Takes a variable out.
    pub fn without_variable(mut self, name: &str) -> Command {
        self.environment.listed().retain(|(own, _)| own != name);
        self
    }

    /// Sets the working directory.
    pub fn dir(mut self, dir: &Path) -> Command {
        self.dir = Some(dir.into());
        self
    }

    /// Sets how long it may run.
    pub fn timeout(self, timeout: Duration) -> Command {
        Command { timeout, ..self }
    }

    pub(crate) fn expression(&self) -> duct::Expression {
        let mut expression = duct::cmd(&self.program, &self.args).unchecked();
        if let Some(dir) = &self.dir {
            expression = expression.dir(dir);
        }
        if let Environment::Only(variables) = &self.environment {
            expression = expression.full_env(variables.iter().cloned());
        }
        if let Some(argv0) = self.argv0.clone() {
            expression = expression.before_spawn(move |command| {
                command.arg0(&argv0);
                Ok(())
            });
        }
        expression
    }
}

/// The shell line, without the environment, whose values may be secrets.
impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&shell_line([&self.program].into_iter().chain(&self.args)))?;
        match &self.stdin {
            Some(file) => write!(f, " < {}", shell_line([file])),
            None => Ok(()),
        }
    }
}

/// Quotes words so that a POSIX shell reads them back.
pub fn shell_line(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
    let quoter = shlex::Quoter::new().allow_nul(true);
    let quote = |word: &OsStr| {
        let word = word.to_string_lossy();
        quoter.quote(&word).unwrap_or_default().into_owned()
    };
    let words: Vec<String> = words.into_iter().map(|w| quote(w.as_ref())).collect();
    words.join(" ")
}

impl Finished {
    /// Whether it exited with 0.
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }

    /// All that a tool said, whichever stream it used.
    pub fn said(&self) -> String {
        String::from_utf8_lossy(&[&self.stdout[..], &self.stderr[..]].concat()).into_owned()
    }
}

impl From<ExitStatus> for Ending {
    fn from(status: ExitStatus) -> Ending {
        match status.signal() {
            Some(number) => Ending::Signalled(Signal(number)),
            None => Ending::Exited(status.code().unwrap_or(-1)),
        }
    }
}

/// Completes a sentence whose subject is the program.
impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ending::Exited(code) => write!(f, "exited with {code}"),
            Ending::Signalled(signal) => write!(f, "was killed by {signal}"),
            Ending::TimedOut(limit) => write!(f, "did not end within {} s", limit.as_secs_f64()),
            Ending::OutputLimit(limit) => write!(f, "printed more than {} MiB", limit >> 20),
        }
    }
}
