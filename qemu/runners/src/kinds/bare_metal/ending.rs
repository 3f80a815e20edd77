//! How a program on bare metal ended.
//!
//! QEMU's exit code alone cannot tell. It is 1 when QEMU refuses to start, and 0 when the machine is
//! powered off or reset, or QEMU is asked to stop. Nor can it be a signal.

use trimaran_process::{Ending, Finished, Signal};

use super::trace::Stop;
use crate::{Error, Launch, messages};

/// Starts the line of a program that never got to `main`.
pub const CANNOT_START: &str = "trimaran: the program cannot start: ";

/// The name of a signal follows, and the exit code is 128 more than its number.
const RAISED: &str = "trimaran: the program raised ";

/// The value of `-action` by which a user says that a program ends by powering the machine off.
pub const POWER_OFF_IS_EXIT: &str = "shutdown=poweroff";

/// Turns the start code's line on a signal into that signal, whatever ran the program.
pub fn review(finished: &mut Finished, launch: Launch) -> Result<(), Error> {
    let Ending::Exited(code) = finished.ending else {
        return Ok(());
    };
    let stderr = launch.stderr_of(finished);
    if code == 126
        && let Some(note) = messages::take_note(stderr, CANNOT_START)
    {
        return Err(Error::Toolchain(note.replacen("trimaran: ", "", 1)));
    }
    let signal = Signal(code - 128);
    if code > 128 && messages::take_note(stderr, &format!("{RAISED}{signal}")).is_some() {
        finished.ending = Ending::Signalled(signal);
    }
    Ok(())
}

/// The same for a process that is known to be the emulator `name`. Its own ending is an error.
pub fn review_emulator(
    name: &str,
    stop: Stop,
    finished: &mut Finished,
    launch: Launch,
) -> Result<(), Error> {
    drop_warnings(name, launch.stderr_of(finished));
    let signature = format!("{name}: ");
    let complaint = messages::final_lines(finished)
        .find(|line| line.contains(&signature) || line.contains("qemu: fatal"));
    match (finished.ending, complaint) {
        (Ending::TimedOut(_) | Ending::OutputLimit(_), _) => {
            let farewell = format!("{signature}terminating on signal");
            messages::take_note(launch.stderr_of(finished), &farewell);
        }
        (Ending::Exited(_), _) if stop == Stop::Confirmed => review(finished, launch)?,
        (Ending::Exited(0 | 1 | 127) | Ending::Signalled(_), Some(complaint)) => {
            return Err(emulator_failed(complaint));
        }
        (ending, _) => {
            // The start code may have had to give up before it could confirm anything.
            review(finished, launch)?;
            if finished.ending == ending {
                let said = messages::last_lines(finished).next().unwrap_or_default();
                finished.ending = programs_own(ending, stop, &said)?;
            }
        }
    }
    Ok(())
}

/// The program's ending, given the emulator's. `said` is the last line on stderr, if that is known.
pub fn programs_own(ending: Ending, stop: Stop, said: &str) -> Result<Ending, Error> {
    // A guest has no way to send the emulator a signal.
    let Ending::Exited(code) = ending else {
        return Err(emulator_failed(format!("it {ending}")));
    };
    let cause = match stop {
        Stop::Confirmed | Stop::Exit => return Ok(ending),
        Stop::Finisher(code) => return Ok(Ending::Exited(code.into())),
        Stop::Unconfirmed => format!(
            "the machine stopped with {code} before the program had ended, as it does when it is \
             powered off or reset"
        ),
        Stop::PowerOff => format!(
            "the program powered the machine off, which does not say whether it has passed. Exit \
             by semihosting, or add \"-action\", \"{POWER_OFF_IS_EXIT}\" to `qemu-args` to have \
             that count as exit 0"
        ),
        Stop::Halt => "the machine was reset or stopped before the program had exited".to_owned(),
        Stop::Unknown => format!(
            "QEMU exited with {code}, and its log does not show that the machine ran. Start code \
             of your own needs a QEMU with the trace backend `log`, and no `-trace file=`"
        ),
    };
    let message = format!("{cause}\n{said}");
    Err(Error::Toolchain(message.trim_end().to_owned()))
}

fn emulator_failed(cause: String) -> Error {
    let runner = "the emulator";
    Error::RunnerFailed { runner, cause }
}

/// QEMU warns of a machine's unconnected devices before the program starts.
fn drop_warnings(name: &str, stderr: &mut Vec<u8>) {
    let start = format!("{name}: warning: ");
    let lines = stderr.split_inclusive(|&byte| byte == b'\n');
    let warnings = lines.take_while(|line| line.starts_with(start.as_bytes()));
    stderr.drain(..warnings.map(<[u8]>::len).sum::<usize>());
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::messages::tests::finished;

    #[test]
    fn only_an_ending_that_the_program_vouches_for_is_its_own() {
        use Ending::{Exited, Signalled};
        use Stop::{Confirmed, Exit, Finisher, Halt, PowerOff, Unconfirmed, Unknown};
        let launch = Launch::new(Path::new("program"), Path::new("."));
        let fault = "own\ntrimaran: the program raised SIGSEGV at pc 0x4\n";
        let warned = "qemu-system-arm: warning: nic has no peer\nown\n";
        let lockup = "qemu: fatal: Lockup: can't escalate 3 to HardFault\nR00=0\n";
        let stopped = "own\nqemu-system-arm: terminating on signal 15 from pid 7\n";
        let timed_out = Ending::TimedOut(Default::default());
        let no_ram = "trimaran: the program cannot start: no RAM\n";
        let refused = "qemu-system-arm: unsupported machine type\nUse -machine help\n";
        for (stop, ending, stderr, wanted) in [
            (Unconfirmed, timed_out, stopped, Some(timed_out)),
            (Confirmed, Exited(0), "own\n", Some(Exited(0))),
            (Confirmed, Exited(1), warned, Some(Exited(1))),
            (Confirmed, Exited(139), "own\n", Some(Exited(139))),
            (Confirmed, Exited(139), fault, Some(Signalled(Signal(11)))),
            (Unconfirmed, Exited(134), fault, None),
            (Unconfirmed, Exited(0), "own\n", None),
            (Unconfirmed, Exited(126), no_ram, None),
            (Confirmed, Exited(126), no_ram, None),
            (Unconfirmed, Signalled(Signal(6)), lockup, None),
            (Exit, Exited(1), "own\n", Some(Exited(1))),
            (Exit, Exited(1), refused, None),
            (Exit, Signalled(Signal(11)), "", None),
            (Finisher(1), Exited(0), "own\n", Some(Exited(1))),
            (PowerOff, Exited(0), "own\n", None),
            (Halt, Exited(0), stopped, None),
            (Halt, Exited(0), "own\n", None),
            (Unknown, Exited(0), "", None),
            (Unknown, Exited(1), "", None),
        ] {
            let mut run = finished(ending, "", stderr);
            let result = review_emulator("qemu-system-arm", stop, &mut run, launch);
            assert_eq!(
                result.ok().map(|()| run.ending),
                wanted,
                "{ending}: {stderr}"
            );
            assert!(wanted.is_none() || run.stderr == b"own\n", "{stderr}");
        }
    }
}
