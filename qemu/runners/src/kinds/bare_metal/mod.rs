//! qemu-system, which runs a program with no operating system.
//!
//! The program reaches its streams, files and arguments by semihosting: it stops at a special
//! instruction, and QEMU does the work on the host. Its side of all that is said here is the start
//! code in `trimaran-toolchain`.

mod command_line;
pub mod ending;
mod trace;
mod watch;

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memmem;
use trimaran_process::{Command, Ending, Finished, Signal, Supervisors, interrupted};
use trimaran_targets::{Board, Target};

use super::qemu::acts_on_qemu;
use super::{Capabilities, Found, Kind, Session};
use crate::{DEFAULT_STACK, Error, Launch, RunnerOptions};
use trace::Stop;
use watch::{UsersLog, Watch};

const HEADLESS: [&str; 4] = ["-nodefaults", "-no-user-config", "-display", "none"];

/// With this a reset ends QEMU. It is for cells with Trimaran's start code. In any other run the
/// program starts again, as on a real board.
const END_AT_RESET: &str = "-no-reboot";

/// Linux takes 128 KiB in one argument. This leaves room for what is added to the line later.
const LONGEST_LINE: usize = 127 << 10;

/// The last flag of a command, and the two ways in which its value starts.
const SEMIHOSTING: &str = "-semihosting-config";
const WITH_LINE: &str = "enable=on,target=native,arg=";
const WITH_CONSOLE: &str = "enable=on,target=native,chardev=console";

/// Start code other than Trimaran's writes to semihosting's console, which would be QEMU's stderr.
const CONSOLE: [&str; 2] = ["-chardev", "stdio,id=console,signal=on"];

/// Only one device can have QEMU's stdio, so a UART that the user puts there shares the console.
const SHARED_CONSOLE: [&str; 2] = ["-chardev", "stdio,id=console,signal=on,mux=on"];

const SIGINT: Signal = Signal(2);

struct QemuSystem {
    target: Target,
    program: PathBuf,
    args: Vec<String>,
    /// Where `setup` put the shared libraries of the emulator that it unpacked.
    libraries: Option<PathBuf>,
}

pub fn find(target: &Target, options: &RunnerOptions) -> Found {
    let Some(board) = target.board() else {
        return Ok(None);
    };
    let name = target.emulator();
    let unpacked = || {
        let folder = options.qemu_folder.as_ref()?.join("system");
        Some((which::which(folder.join(&name)).ok()?, Some(folder)))
    };
    let on_path = which::which(&name).ok().map(|program| (program, None));
    let (program, libraries) = on_path.or_else(unpacked).ok_or_else(|| {
        Error::Toolchain(format!(
            "{target} needs the emulator `{name}`, which is not on the PATH: run `trimaran setup \
             --target {}`, or set `runner` in trimaran.toml",
            target.base_name()
        ))
    })?;
    Ok(Some(Arc::new(QemuSystem {
        target: target.clone(),
        program,
        args: machine_args(target, board, &options.qemu_args),
        libraries,
    })))
}

/// The same, but it waits at reset for a debugger on `socket`.
pub fn serving_debugger(target: &Target, options: &RunnerOptions, socket: &Path) -> Found {
    // QEMU's options take two commas for one.
    let path = socket.display().to_string().replace(',', ",,");
    let server = format!("socket,id=debugger,server=on,wait=off,path={path}");
    let flags = ["-S", "-chardev", &server, "-gdb", "chardev:debugger"];
    let mut options = options.clone();
    options.qemu_args.extend(flags.map(String::from));
    find(target, &options)
}

/// Whether a program was linked with Trimaran's start code.
pub fn has_start_code(program: &[u8]) -> bool {
    memmem::find(program, ending::CANNOT_START.as_bytes()).is_some()
}

/// The user's arguments, after those of the usual board that they leave open. A machine of the
/// user's own takes none of the usual one's.
fn machine_args(target: &Target, board: &Board, users: &[String]) -> Vec<String> {
    let is_named = |flag: &str| users.iter().any(|arg| is_flag(arg, flag));
    let cpu = target.qemu_cpu();
    let mut usual = Vec::new();
    if !is_named("-M") && !is_named("-machine") {
        usual.extend([["-machine", board.machine], ["-cpu", &cpu]]);
        usual.extend(board.machine_args);
    }
    usual.extend(board.qemu_args);
    usual.retain(|[flag, _]| !is_named(flag));
    let usual = usual.into_iter().flatten().map(String::from);
    usual.chain(users.iter().cloned()).collect()
}

/// QEMU takes two dashes for one.
fn is_flag(arg: &str, flag: &str) -> bool {
    arg == flag || arg.strip_prefix('-') == Some(flag)
}

impl QemuSystem {
    fn emulator(&self) -> Command {
        Command::new(&self.program).variables(self.variables(Vec::new()))
    }

    /// Has a command of this runner's say what stops its machine. `stderr` is for a log that the
    /// user has asked for without naming a file.
    fn watch(&self, command: &mut Command, stderr: UsersLog) -> Result<Watch, Error> {
        let no_watch = |error| Error::Toolchain(format!("cannot follow QEMU's run: {error}"));
        if let Some(line) = line_of(command) {
            let watch = Watch::for_confirmation().map_err(no_watch)?;
            let start = format!("{WITH_LINE}{}{} ", command_line::CONFIRM_EXIT, watch.path);
            *line = line.to_string_lossy().replacen(WITH_LINE, &start, 1).into();
            return Ok(watch);
        }
        let traces = (self.args.iter()).any(|it| is_flag(it, "-trace") || it.contains("trace:"));
        let log = match self.log_file(command) {
            Some(file) => UsersLog::File(file.map_err(no_watch)?),
            None if traces || self.args.iter().any(|it| is_flag(it, "-d")) => stderr,
            None => UsersLog::NotAsked,
        };
        let watch = Watch::for_trace(log, traces).map_err(no_watch)?;
        let events = trace::events(&self.target).iter();
        let flags = events.flat_map(|event| ["-trace", event]);
        // QEMU has one log, and the last `-D` says where it goes.
        let flags = flags.chain(["-D", &watch.path]).map(OsString::from);
        command.args.splice(self.args.len()..self.args.len(), flags);
        Ok(watch)
    }

    /// The file that the user's own `-D` names.
    fn log_file(&self, command: &Command) -> Option<io::Result<File>> {
        let name = &self.args.windows(2).rfind(|it| is_flag(&it[0], "-D"))?[1];
        let path = Path::new(command.dir.as_deref().unwrap_or_default()).join(name);
        let named = |error| io::Error::other(format!("{}: {error}", path.display()));
        Some(File::create(&path).map_err(named))
    }

    /// What a stop means under the user's arguments.
    fn meaning_of(&self, stop: Stop) -> Stop {
        let is_chosen = |arg: &String| arg.contains(ending::POWER_OFF_IS_EXIT);
        if stop == Stop::PowerOff && self.args.iter().any(is_chosen) {
            return Stop::Exit;
        }
        stop
    }
}

impl Kind for QemuSystem {
    fn words(&self) -> Vec<String> {
        [&[self.program.display().to_string()], &self.args[..]].concat()
    }

    fn command(&self, program: &[u8], launch: Launch) -> Result<Command, Error> {
        let variables = launch.env.iter().cloned();
        let (on_line, mut inherited): (Vec<_>, Vec<_>) =
            variables.partition(|(name, _)| acts_on_qemu(name));
        inherited.extend(self.variables(Vec::new()));
        let mut command = Command::from_words(&self.words()).args(HEADLESS);
        let semihosting = if has_start_code(program) {
            let env = &on_line;
            let line = format!("{WITH_LINE}{}", command_line::of(Launch { env, ..launch }));
            check_length(line.len())?;
            line
        } else {
            refuse_inputs(launch)?;
            command = with_console(command);
            WITH_CONSOLE.to_owned()
        };
        let command = command.args(["-kernel".as_ref(), launch.executable]);
        let command = command.args([SEMIHOSTING, &semihosting]);
        let (args, env) = (&[], &inherited);
        Ok(Launch {
            args,
            env,
            ..launch
        }
        .complete(command))
    }

    /// The caller has put its own arguments after the command, where QEMU would take them.
    fn attach(&self, _: &Supervisors, command: &mut Command) -> Result<Option<Session>, Error> {
        let own = self.args.len() + HEADLESS.len();
        let flag = command.args[own..]
            .iter()
            .position(|arg| arg == SEMIHOSTING);
        let end = own + flag.expect("the command is this runner's") + 2;
        for arg in command.args.split_off(end) {
            let line = line_of(command).ok_or_else(|| cannot_give("arguments"))?;
            line.push(format!(" {}", command_line::escaped(arg)));
            check_length(line.len())?;
        }
        Ok(Some(Box::new(self.watch(command, UsersLog::Stderr)?)))
    }

    fn detach(&self, session: Session, ending: Ending) -> Result<Ending, Error> {
        let watch = session.downcast::<Watch>().expect("`attach` made it");
        let (stop, _) = watch.finish();
        match ending::programs_own(ending, self.meaning_of(stop), "") {
            // QEMU takes Ctrl-C for a request to exit with 0.
            Err(_) if interrupted() => Ok(Ending::Signalled(SIGINT)),
            outcome => outcome,
        }
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            can_debug: true,
            ..Capabilities::EMULATOR
        }
    }

    fn prefix(&self) -> Option<Vec<String>> {
        None
    }

    fn remedy(&self) -> String {
        let check = "Check `qemu-args`, `cpu` and `features`, and that `linker-script` has the \
                     machine's memory";
        match &self.libraries {
            Some(folder) => format!(
                "{check}. To renew the emulator, delete {} and run `trimaran setup`",
                folder.display()
            ),
            None => check.to_owned(),
        }
    }

    fn run(
        &self,
        with: &Supervisors,
        mut command: Command,
        launch: Launch,
    ) -> Result<Finished, Error> {
        let watch = self.watch(&mut command, UsersLog::Kept(Vec::new()))?;
        if line_of(&mut command).is_some() {
            command.args.insert(0, END_AT_RESET.into());
        }
        let mut finished = with.run(&command)?;
        let (stop, log) = watch.finish();
        let stop = self.meaning_of(stop);
        ending::review_emulator(&self.target.emulator(), stop, &mut finished, launch)?;
        launch.stderr_of(&mut finished).extend(log);
        Ok(finished)
    }

    fn variables(&self, _: Vec<(String, String)>) -> Vec<(String, String)> {
        let variable = |folder: &PathBuf| ("LD_LIBRARY_PATH".into(), folder.display().to_string());
        self.libraries.iter().map(variable).collect()
    }

    fn version(&self, supervisors: &Supervisors) -> Option<String> {
        let answer = supervisors.run(&self.emulator().arg("--version"));
        answer.ok()?.said().lines().next().map(str::to_owned)
    }
}

fn with_console(mut command: Command) -> Command {
    let is_uart = |pair: &[OsString]| {
        is_flag(&pair[0].to_string_lossy(), "-serial")
            && (pair[1] == "stdio" || pair[1] == "mon:stdio")
    };
    let Some(flag) = command.args.windows(2).position(is_uart) else {
        return command.args(CONSOLE);
    };
    command.args[flag + 1] = "chardev:console".into();
    command.args(SHARED_CONSOLE)
}

/// Other start code has its own ways to get these, or none.
fn refuse_inputs(launch: Launch) -> Result<(), Error> {
    let inputs = [
        ("arguments", !launch.args.is_empty()),
        ("variables", !launch.env.is_empty()),
        ("stdin", launch.stdin.is_some()),
        ("the size of its stack", launch.stack != DEFAULT_STACK),
    ];
    let given = inputs.iter().find(|(_, is_given)| *is_given);
    given.map_or(Ok(()), |(what, _)| Err(cannot_give(what)))
}

fn check_length(line: usize) -> Result<(), Error> {
    if line > LONGEST_LINE {
        return Err(Error::Toolchain(
            "the arguments are too long for bare metal: keep them below 40 KiB in all, and give \
             the rest as stdin or as a file"
                .to_owned(),
        ));
    }
    Ok(())
}

fn cannot_give(what: &str) -> Error {
    Error::Toolchain(format!(
        "the program has start code of its own, so Trimaran cannot give it {what}"
    ))
}

/// The argument that holds the program's command line, if it takes one.
fn line_of(command: &mut Command) -> Option<&mut OsString> {
    let last = command.args.last_mut();
    last.filter(|arg| arg.to_string_lossy().starts_with(WITH_LINE))
}
