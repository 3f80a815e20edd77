//! What stopped a machine, which QEMU's trace shows.
//!
//! QEMU exits from the running machine when a program asks for that by semihosting. After a
//! power-off, a reset or a signal it first stops the machine, and then exits with 0. A test finisher
//! is a device by which a program says that it has passed or failed. It takes the first way up to
//! QEMU 8.1, and the second since.

use trimaran_targets::Target;

const STATE: &str = "runstate_set";
const SHUTDOWN: &str = "qemu_system_shutdown_request";
const DEVICE_WRITE: &str = "memory_region_ops_write";

/// The reason of a [`SHUTDOWN`] that the program asked for.
const BY_THE_GUEST: &str = "6";

/// The test finishers of RISC-V's `virt` and `spike`, as the trace names them.
const SIFIVE_TEST: &str = "'riscv.sifive.test'";
const HTIF: &str = "'riscv.htif.uart'";

/// The lower half of a word for [`SIFIVE_TEST`]. The upper half is the exit code.
const PASS: u64 = 0x5555;
const FAIL: u64 = 0x3333;

/// What ended a run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stop {
    /// Trimaran's start code said that the program had ended.
    Confirmed,
    /// Trimaran's start code did not.
    Unconfirmed,
    /// QEMU exited with the program's code, unless it has complained.
    Exit,
    /// The program gave this exit code to the test finisher.
    Finisher(u8),
    /// The program powered the machine off.
    PowerOff,
    /// A reset under `-no-reboot`, a signal, a debugger or QEMU's monitor.
    Halt,
    /// The trace does not show that the machine ever ran.
    Unknown,
}

/// What the trace has shown so far.
#[derive(Default)]
pub struct Trace {
    is_running: Option<bool>,
    /// The program may run on for a moment after it, so only the first counts.
    request: Option<Stop>,
    follows_write_to_htif: bool,
}

/// The events to turn on. Writes to devices may be many, and only RISC-V has test finishers.
pub fn events(target: &Target) -> &'static [&'static str] {
    if target.emulator().contains("riscv") {
        &[STATE, SHUTDOWN, DEVICE_WRITE]
    } else {
        &[STATE, SHUTDOWN]
    }
}

impl Trace {
    /// Takes a line of QEMU's log, and says whether it was one of [`events`].
    pub fn read(&mut self, line: &str) -> bool {
        let line = line.trim_end();
        // `-msg timestamp=on` puts the time before the name.
        let first = line.split(' ').next().unwrap_or_default();
        let request = match first.rsplit(':').next().unwrap_or_default() {
            STATE => {
                self.is_running = Some(line.ends_with("(running)"));
                None
            }
            SHUTDOWN if line.rsplit('=').next() != Some(BY_THE_GUEST) => Some(Stop::Halt),
            SHUTDOWN if self.follows_write_to_htif => Some(Stop::Exit),
            SHUTDOWN => Some(Stop::PowerOff),
            DEVICE_WRITE if line.ends_with(SIFIVE_TEST) => finisher_code(line).map(Stop::Finisher),
            DEVICE_WRITE => None,
            _ => return false,
        };
        self.request = self.request.or(request);
        self.follows_write_to_htif = line.ends_with(HTIF);
        true
    }

    /// The answer, once QEMU has exited.
    pub fn stop(&self) -> Stop {
        self.request.unwrap_or(match self.is_running {
            Some(true) => Stop::Exit,
            Some(false) => Stop::Halt,
            None => Stop::Unknown,
        })
    }
}

/// QEMU itself exits with 0 for a failure that has no code.
fn finisher_code(write: &str) -> Option<u8> {
    let number = |label: &str| {
        let digits = write.split_once(label)?.1.split(' ').next()?;
        u64::from_str_radix(digits, 16).ok()
    };
    let (offset, value) = (number(" addr 0x")? & 0xfff, number(" value 0x")?);
    let code = (value >> 16) as u8;
    match (offset, value & 0xffff) {
        (0, PASS) => Some(code),
        (0, FAIL) => Some(code.max(1)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(device: &str, value: u32) -> String {
        format!(
            "{DEVICE_WRITE} cpu 0 mr 0x5634 addr 0x100000 value {value:#x} size 4 name {device}"
        )
    }

    #[test]
    fn only_the_programs_own_word_is_an_exit() {
        let started = "runstate_set current_run_state 6 (prelaunch) new_state 9 (running)";
        let stopped = "runstate_set current_run_state 9 (running) new_state 11 (shutdown)";
        let timed = &format!("71@1700000000.000001:{started}");
        let off = "qemu_system_shutdown_request reason=6";
        let quit = "qemu_system_shutdown_request reason=2";
        let [pass, bare, three, wrapped, reset] =
            &[0x5555, 0x3333, 0x3_3333, 0x100_3333, 0x7777].map(|it| write(SIFIVE_TEST, it));
        let (htif, uart) = (&write(HTIF, 1), &write("'serial'", 0x5555));
        let rows: [(&[&str], Stop); 13] = [
            (&["Invalid write at addr 0x0"], Stop::Unknown),
            (&[started], Stop::Exit),
            (&[timed], Stop::Exit),
            (&[started, uart, off, stopped], Stop::PowerOff),
            (&[started, htif, quit, stopped], Stop::Halt),
            (&[started, reset, stopped], Stop::Halt),
            (&[started, reset], Stop::Exit),
            (&[started, pass], Stop::Finisher(0)),
            (&[started, pass, off, stopped], Stop::Finisher(0)),
            (&[started, bare], Stop::Finisher(1)),
            (&[started, wrapped], Stop::Finisher(1)),
            (&[started, three, pass, off, stopped], Stop::Finisher(3)),
            (&[started, htif, off, stopped], Stop::Exit),
        ];
        for (lines, wanted) in rows {
            let mut trace = Trace::default();
            for line in lines {
                assert_eq!(trace.read(line), !line.starts_with("Invalid"));
            }
            assert_eq!(trace.stop(), wanted, "{lines:?}");
        }
    }
}
