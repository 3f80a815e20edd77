//! Makes a trap end a program under QEMU as it does on a real CPU.
//!
//! LLVM traps on loongarch64 with an invalid instruction, for which a CPU raises SIGILL. QEMU carries
//! it out, and so writes to address 0. A trap and a null pointer would then pass for each other.

use object::{Object, ObjectSection, SectionKind};
use trimaran_targets::Target;

/// No instruction, to the CPU and to QEMU alike.
const INVALID: [u8; 4] = [0; 4];

/// The program with another invalid instruction in the place of each such trap. Gives nothing if
/// the target needs no such change.
pub fn with_plain_traps(target: &Target, program: &[u8]) -> Option<Vec<u8>> {
    let trap = target.architecture.trap_that_qemu_misses?;
    let file = object::File::parse(program).ok()?;
    let mut output = program.to_vec();
    for section in file.sections().filter(|it| it.kind() == SectionKind::Text) {
        let (start, size) = section.file_range()?;
        let code = output.get_mut(start as usize..)?.get_mut(..size as usize)?;
        for instruction in code.as_chunks_mut().0 {
            if *instruction == trap {
                *instruction = INVALID;
            }
        }
    }
    Some(output)
}
