//! What a row of the table of architectures says.

use crate::{ARCHITECTURES, Platform, QemuVersion};

/// An instruction set, with the platforms that it is built for.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Architecture {
    /// Its name in a target's name and in LLVM's triple.
    pub name: &'static str,
    /// Other names: Debian's, Docker's, zig's and `uname`'s.
    pub aliases: &'static [&'static str],
    /// The first is what the bare architecture means.
    pub platforms: &'static [Platform],
    /// zig's name for it.
    pub zig: &'static str,
    /// zig's spelling of the baseline CPU, where its own default would not do.
    pub zig_cpu: Option<&'static str>,
    /// The GNU triple for glibc, which names Debian's cross compilers and sysroots.
    pub gnu: &'static str,
    /// Debian's name for it.
    pub debian: &'static str,
    /// The start of rustc's triple.
    pub rust: &'static str,
    /// `GOARCH`.
    pub go: &'static str,
    /// Meson's `cpu_family`.
    pub meson: &'static str,
    /// What `uname -m` prints on Linux, which is also CMake's name for it.
    pub uname: &'static str,
    /// `e_machine` in an ELF header, or 0 if it has no ELF programs.
    pub elf_machine: u16,
    /// The emulator is `qemu-` and this.
    pub qemu: &'static str,
    /// CPUs by LLVM's name, each with the nearest that QEMU models. The baseline is one of them.
    pub qemu_cpus: &'static [(&'static str, &'static str)],
    /// QEMU's CPU with the most extensions.
    pub qemu_fullest_cpu: &'static str,
    /// Pairs of a flag and its value that qemu-user always gets.
    pub qemu_user_args: &'static [[&'static str; 2]],
    /// Whether QEMU prints a line when a guest crashes. It does where it can write a core file.
    pub qemu_reports_crashes: bool,
    /// The first QEMU that has the architecture, where a system in use may have an older one.
    pub oldest_qemu: Option<QemuVersion>,
    /// The same for a feature, a CPU or a platform's label.
    pub oldest_qemu_with: &'static [(&'static str, QemuVersion)],
    /// LLVM's name for the baseline CPU.
    pub cpu: &'static str,
    /// LLVM's features on top of that CPU.
    pub features: &'static str,
    /// LLVM's ABI name, where its default is not what the C library uses.
    pub abi: &'static str,
    /// What follows `gnu` or `musl` in a triple.
    pub abi_suffix: &'static str,
    /// In bits.
    pub pointer_width: u32,
    /// Whether the most significant byte comes first.
    pub big_endian: bool,
    /// Whether C's plain `char` is unsigned on Linux and on bare metal.
    pub unsigned_char: bool,
    /// How narrow integers are widened, unless the platform has its own rule.
    pub extension: Extension,
    /// The signal that LLVM's trap instruction raises.
    pub trap_signal: &'static str,
    /// The signals of other instructions that a compiler may choose for a trap.
    pub other_trap_signals: &'static [&'static str],
    /// LLVM's trap instruction, if QEMU carries it out instead of refusing it as a CPU does.
    pub trap_that_qemu_misses: Option<[u8; 4]>,
    /// What its programs run on with no operating system, if that is among its platforms.
    pub board: Option<&'static Board>,
}

/// An architecture without an operating system: its names, its C library and QEMU's machine.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Board {
    /// What follows the architecture in LLVM's triple.
    pub llvm: &'static str,
    /// zig's whole triple.
    pub zig: &'static str,
    /// rustc's whole triple.
    pub rust: &'static str,
    /// The GNU triple in the names of Debian's package and folder for picolibc.
    pub picolibc: &'static str,
    /// The folder of picolibc's libraries for the baseline CPU, unless they are its default ones.
    pub multilib: &'static str,
    /// Whether its memory lies beyond the reach of LLVM's default code model.
    pub needs_medium_code_model: bool,
    /// The value of QEMU's `-machine`.
    pub machine: &'static str,
    /// Pairs of a flag and its value that go with that machine.
    pub machine_args: &'static [[&'static str; 2]],
    /// The same for every machine of the architecture.
    pub qemu_args: &'static [[&'static str; 2]],
    /// Debian's packages that may hold the emulator, that of the latest release first.
    pub qemu_packages: &'static [&'static str],
    /// The start and the size of the memory for code and constants.
    pub flash: (u64, u64),
    /// The same for variables, the heap and the stack.
    pub ram: (u64, u64),
}

/// How the C calling convention widens an integer that is narrower than a register.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Extension {
    /// Not at all: the receiver ignores the upper bits.
    None,
    /// To 32 bits, by its signedness.
    To32,
    /// To 64 bits, by its signedness.
    To64,
    /// To 64 bits by its signedness, except that 32-bit integers are always sign-extended.
    To64SignedWords,
}

impl Architecture {
    /// The row with this name or alias.
    pub fn named(name: &str) -> Option<&'static Architecture> {
        ARCHITECTURES
            .iter()
            .find(|row| row.name == name || row.aliases.contains(&name))
    }

    /// The architecture that Trimaran itself runs on.
    pub fn host() -> Option<&'static Architecture> {
        Self::named(&target_lexicon::HOST.architecture.to_string())
    }
}
