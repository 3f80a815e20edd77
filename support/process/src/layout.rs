//! Turns the kernel's address space randomisation off for the programs that this thread starts.

/// While this lives, new programs and all their descendants are laid out the same way each time.
///
/// Docker's seccomp profile forbids that. Nothing changes there, so a caller must not rely on it.
pub struct FixedLayout {
    previous: libc::c_int,
}

/// Asks for the personality, and leaves it as it is.
const QUERY: libc::c_ulong = 0xffff_ffff;

impl FixedLayout {
    pub fn begin() -> FixedLayout {
        // SAFETY: this reads the thread's flags, and touches no memory.
        let previous = unsafe { libc::personality(QUERY) };
        set_personality(previous | libc::ADDR_NO_RANDOMIZE);
        FixedLayout { previous }
    }
}

impl Drop for FixedLayout {
    fn drop(&mut self) {
        set_personality(self.previous);
    }
}

fn set_personality(flags: libc::c_int) {
    // SAFETY: the one flag that changes has no effect before the next `exec`.
    unsafe { libc::personality(flags.cast_unsigned().into()) };
}
