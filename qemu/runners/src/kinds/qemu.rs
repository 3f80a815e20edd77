//! qemu-user: its command line, and how to tell its failures from a guest's.

use std::path::{Path, PathBuf};

use trimaran_process::{Command, Ending, Finished};
use trimaran_targets::Target;

use crate::{Error, Launch, faults};

#[derive(Debug, Clone)]
pub struct Qemu {
    pub program: PathBuf,
    pub args: Vec<String>,
}

impl Qemu {
    pub fn find(target: &Target, users_args: &[String]) -> Result<Qemu, Error> {
        let name = name(target);
        let found = which::which(&name).or_else(|_| which::which(format!("{name}-static")));
        let program = found.map_err(|_| {
            Error::Toolchain(format!(
                "{target} needs the emulator `{name}`, which is not on the PATH: run \
                 `apt-get install qemu-user`, or set `runner` in trimaran.toml"
            ))
        })?;
        let args = with_cpu(target, users_args);
        Ok(Qemu { program, args })
    }

    /// `root` is the folder that the guest takes for `/` when it opens a file that is there.
    /// The variables that would act on QEMU itself move from `env` to the command line.
    pub fn command(
        &self,
        launch: Launch,
        root: Option<&Path>,
        env: &mut Vec<(String, String)>,
    ) -> Command {
        let acts_on_qemu = |name: &str| name.starts_with("LD_") || name.starts_with("QEMU_");
        let for_guest = env.extract_if(.., |(name, _)| acts_on_qemu(name));
        Command::new(&self.program)
            .args(for_guest.flat_map(|(name, value)| ["-E".into(), format!("{name}={value}")]))
            .args(root.into_iter().flat_map(|root| [Path::new("-L"), root]))
            .args(["-0", launch.name, "-s", &launch.stack.to_string()])
            .args(&self.args)
            .arg(launch.executable)
    }
}

fn name(target: &Target) -> String {
    format!("qemu-{}", target.architecture.qemu)
}

/// QEMU's own default has extensions that the target lacks, so a CPU is named. Where QEMU stands in
/// for this machine, whose C library may need those, the default stays.
fn with_cpu(target: &Target, users_args: &[String]) -> Vec<String> {
    let mut args = users_args.to_vec();
    let flag = args.iter().rposition(|arg| arg == "-cpu" || arg == "--cpu");
    match flag.and_then(|flag| args.get_mut(flag + 1)) {
        Some(cpu) => *cpu = target.complete_qemu_cpu(cpu),
        None if target.is_native() => {}
        None => drop(args.splice(..0, ["-cpu".to_owned(), target.qemu_cpu()])),
    }
    args
}

/// Fails if it was QEMU that failed, and takes its note on a guest's fatal signal off the output.
/// Its own abort looks like a guest's SIGSEGV, and its refusal to start like a guest's `exit(1)`.
pub fn review(target: &Target, finished: &mut Finished, launch: Launch) -> Result<(), Error> {
    let name = name(target);
    let own = |line: &str| {
        let ends = [": ", "-static: "];
        ends.iter()
            .any(|end| line.contains(&format!("{name}{end}")))
    };
    let last_words = faults::last_lines(finished).find(|line| match finished.ending {
        Ending::Signalled(_) => {
            (own(line) && (line.contains("Assertion") || line.contains("QEMU internal")))
                || line.contains("Bail out! ERROR:../")
                || line.contains("received signal outside vCPU context")
        }
        Ending::Exited(1 | 255) => own(line) && line.starts_with(&name),
        _ => false,
    });
    if let Some(words) = last_words {
        let message = format!("the emulator itself failed: {words}");
        return Err(Error::Toolchain(message));
    }
    let stderr = launch.stderr_of(finished);
    faults::take_note(stderr, "qemu: uncaught target signal ");
    Ok(())
}
