//! How a program on bare metal ended, which the last line of its stderr says.
//!
//! QEMU's exit code alone cannot tell. It is 1 when QEMU refuses to start, and 0 when the machine is
//! reset or QEMU is asked to stop.

use trimaran_process::{Ending, Finished, Signal};

use crate::{Error, Launch, messages};

/// Starts the line of a program that never got to `main`.
pub const CANNOT_START: &str = "trimaran: the program cannot start: ";

/// The name of a signal follows, and the exit code is 128 more than its number.
const RAISED: &str = "trimaran: the program raised ";

const EXITED: &str = "trimaran: the program exited";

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

/// The same for a process that is known to be the emulator `name`. Its own ending is an error. So is
/// an exit that the program did not confirm, if it `confirms`.
pub fn review_emulator(
    name: &str,
    confirms: bool,
    finished: &mut Finished,
    launch: Launch,
) -> Result<(), Error> {
    drop_warnings(name, launch.stderr_of(finished));
    let signature = format!("{name}: ");
    let complaint = messages::final_lines(finished)
        .find(|line| line.contains(&signature) || line.contains("qemu: fatal"));
    let cause = match finished.ending {
        Ending::TimedOut(_) | Ending::OutputLimit(_) => {
            let farewell = format!("{signature}terminating on signal");
            messages::take_note(launch.stderr_of(finished), &farewell);
            return Ok(());
        }
        // A guest has no way to send the emulator a signal.
        ending @ Ending::Signalled(_) => complaint.unwrap_or_else(|| format!("it {ending}")),
        Ending::Exited(code) => {
            if messages::take_note(launch.stderr_of(finished), EXITED).is_some() {
                return Ok(());
            }
            review(finished, launch)?;
            match complaint {
                _ if finished.ending != Ending::Exited(code) => return Ok(()),
                Some(complaint) if confirms || code == 0 || code == 1 || code == 127 => complaint,
                _ if !confirms => return Ok(()),
                _ => {
                    let said = messages::last_lines(finished).next().unwrap_or_default();
                    format!("the machine stopped with {code} before the program had ended\n{said}")
                }
            }
        }
    };
    Err(Error::RunnerFailed {
        runner: "the emulator",
        cause: cause.trim_end().to_owned(),
    })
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
        let launch = Launch::new(Path::new("program"), Path::new("."));
        let fault = "own\ntrimaran: the program raised SIGSEGV at pc 0x4\n";
        let exit = "own\ntrimaran: the program exited\n";
        let warned = &format!("qemu-system-arm: warning: nic has no peer\n{exit}");
        let lockup = "qemu: fatal: Lockup: can't escalate 3 to HardFault\nR00=0\n";
        let stopped = "own\nqemu-system-arm: terminating on signal 15 from pid 7\n";
        let timed_out = Ending::TimedOut(Default::default());
        for (confirms, ending, stderr, wanted) in [
            (true, timed_out, stopped, Some(timed_out)),
            (true, Exited(0), exit, Some(Exited(0))),
            (true, Exited(1), warned, Some(Exited(1))),
            (true, Exited(139), exit, Some(Exited(139))),
            (true, Exited(139), fault, Some(Signalled(Signal(11)))),
            (true, Exited(134), fault, None),
            (true, Exited(0), "own\n", None),
            (
                true,
                Exited(126),
                "trimaran: the program cannot start: no RAM\n",
                None,
            ),
            (true, Signalled(Signal(6)), lockup, None),
            (false, Exited(1), "own\n", Some(Exited(1))),
            (
                false,
                Exited(1),
                "qemu-system-arm: unsupported machine type\nUse -machine help\n",
                None,
            ),
            (
                false,
                Exited(0),
                "qemu-system-arm: terminating on signal 15\n",
                None,
            ),
            (false, Signalled(Signal(11)), "", None),
        ] {
            let mut run = finished(ending, "", stderr);
            let result = review_emulator("qemu-system-arm", confirms, &mut run, launch);
            assert_eq!(
                result.ok().map(|()| run.ending),
                wanted,
                "{ending}: {stderr}"
            );
            assert!(wanted.is_none() || run.stderr == b"own\n", "{stderr}");
        }
    }
}
