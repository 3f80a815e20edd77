//! The kinds of runner. A new one implements [`Kind`] in a file here, and is listed in [`FINDERS`].

pub(crate) mod bare_metal;
mod custom;
mod native;
mod qemu;
mod ssh;
pub mod wasi;
mod wine;

use std::any::Any;
use std::sync::Arc;

use trimaran_process::{Binfmt, Command, Ending, Finished, Supervisors, shell_line};
use trimaran_ssh::Board;
use trimaran_targets::Target;

use crate::{Error, Launch, RunnerOptions};

pub use qemu::Qemu;

/// Takes the place of a foreign program if this process was started for one, and else returns. A
/// binary that runs a [`Runner`](crate::Runner)'s commands calls this before anything else.
pub fn emulate_if_asked() {
    ssh::stand_in_if_asked();
    qemu::emulate_if_asked();
}

/// Nothing if the target and its options are not for this kind, and an error if they are but a
/// tool is missing.
pub type Found = Result<Option<Arc<dyn Kind>>, Error>;

/// The first kind that takes a target runs its programs.
pub const FINDERS: &[fn(&Target, &RunnerOptions) -> Found] = &[
    ssh::find,
    custom::find,
    native::find,
    qemu::find,
    bare_metal::find,
    wine::find,
    wasi::find,
];

/// Something that a command needs while it runs, such as a server. Dropping it ends that.
pub type Session = Box<dyn Any + Send>;

/// One way to run a target's programs.
pub trait Kind: Send + Sync {
    /// The runner's own command, which is empty if it has none.
    fn words(&self) -> Vec<String>;

    /// The command that runs `program`, whose bytes are at `launch.executable`.
    fn command(&self, program: &[u8], launch: Launch) -> Result<Command, Error>;

    /// The words that run a program which is named after them, with its arguments, if any do.
    fn prefix(&self) -> Option<Vec<String>> {
        Some(self.words())
    }

    /// What lets other programs exec the target's, if this kind has it.
    fn binfmt(&self) -> Option<Binfmt> {
        None
    }

    /// Lets a command of this machine's start the target's programs.
    fn host_command(&self, command: Command) -> Command {
        Command {
            binfmt: self.binfmt(),
            ..command
        }
    }

    /// Runs such a command, which needs this machine's tools.
    fn run_tool(&self, with: &Supervisors, command: &Command) -> Result<Finished, Error> {
        Ok(with.run(command)?)
    }

    /// Runs such a command that is a test, and so is about the target's programs.
    fn run_script(&self, with: &Supervisors, command: &Command) -> Result<Finished, Error> {
        self.run_tool(with, command)
    }

    /// The other machine, if its programs run on one.
    fn board(&self) -> Option<&Board> {
        None
    }

    /// What to try when not even a probe runs.
    fn remedy(&self) -> String;

    /// What it can do.
    fn capabilities(&self) -> Capabilities {
        Capabilities::EMULATOR
    }

    /// Runs the command. The result is the program's alone: the runner's own messages are taken
    /// out, and its own failure is an error.
    fn run(&self, with: &Supervisors, command: Command, _: Launch) -> Result<Finished, Error> {
        Ok(with.run(&command)?)
    }

    /// Starts what `command` needs, for a caller that runs the command itself.
    fn attach(&self, _: &Supervisors, _command: &mut Command) -> Result<Option<Session>, Error> {
        Ok(None)
    }

    /// Ends what [`Kind::attach`] started. Given the command's ending, it gives the program's.
    fn detach(&self, _: Session, ending: Ending) -> Result<Ending, Error> {
        Ok(ending)
    }

    /// The variables that the command cannot do without, given those that lead a loader to
    /// shared libraries. None may be a secret.
    fn variables(&self, _for_loader: Vec<(String, String)>) -> Vec<(String, String)> {
        Vec::new()
    }

    /// The tool's version, for reports.
    fn version(&self, _: &Supervisors) -> Option<String> {
        None
    }

    /// What this machine lacks to run programs, as far as files can tell.
    fn lacks(&self) -> Option<Error> {
        None
    }
}

/// A prefix for a command that does not end in the program. Each `{exe}` in `words` stands for it.
fn prefix_around(words: &[String]) -> Vec<String> {
    let quote = |word: &String| {
        let pieces: Vec<String> = word.split("{exe}").map(|it| shell_line([it])).collect();
        pieces.join("\"$0\"")
    };
    let line = words.iter().map(quote).collect::<Vec<_>>().join(" ");
    vec!["/bin/sh".into(), "-c".into(), format!("exec {line} \"$@\"")]
}

/// What a runner can do. Callers ask this, and never which runner they have.
#[derive(Debug, Clone, Copy)]
pub struct Capabilities {
    /// How much longer than natively a program may take, unless the config says.
    pub timeout_factor: f64,
    /// Whether a program can `exec` another of its target only with the kernel's binfmt_misc.
    pub exec_needs_binfmt: bool,
    /// Whether its command needs variables of the caller's, whose values may be secrets.
    pub needs_callers_variables: bool,
    /// Whether programs run on another machine. Its commands then end with this process.
    pub is_remote: bool,
    /// Whether QEMU can take its place, to serve a debugger.
    pub can_debug: bool,
    /// The exit codes with which it reports its own failure. A program may exit with them too,
    /// so they are the program's only where its case expects that very code.
    pub own_exit_codes: &'static [i32],
}

impl Capabilities {
    const EMULATOR: Capabilities = Capabilities {
        timeout_factor: 4.0,
        exec_needs_binfmt: false,
        needs_callers_variables: false,
        is_remote: false,
        can_debug: false,
        own_exit_codes: &[],
    };
}
