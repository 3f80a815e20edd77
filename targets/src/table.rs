//! The table of architectures. A new target is a new row, or one more platform in a row.

use crate::Platform::{self, Glibc, Macos, Musl, Wasi, Windows};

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
    /// The GNU triple for glibc, which names Debian's cross compilers and sysroots.
    pub gnu: &'static str,
    /// Debian's name for it.
    pub debian: &'static str,
    /// `e_machine` in an ELF header, or 0 if it has no ELF programs.
    pub elf_machine: u16,
    /// The emulator is `qemu-` and this.
    pub qemu: &'static str,
    /// CPUs by LLVM's name, each with the nearest that QEMU models. The baseline is one of them.
    pub qemu_cpus: &'static [(&'static str, &'static str)],
    /// QEMU's CPU with the most extensions.
    pub qemu_fullest_cpu: &'static str,
    /// Whether QEMU prints a line when a guest crashes. It does where it can write a core file.
    pub qemu_reports_crashes: bool,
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
    /// Whether C's plain `char` is unsigned on Linux.
    pub unsigned_char: bool,
    /// How narrow integers are widened, unless the platform has its own rule.
    pub extension: Extension,
    /// The signal that LLVM's trap instruction raises.
    pub trap_signal: &'static str,
    /// The signals of other instructions that a compiler may choose for a trap.
    pub other_trap_signals: &'static [&'static str],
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

const LINUX: &[Platform] = &[Musl, Glibc];

/// Every architecture that Trimaran knows.
pub static ARCHITECTURES: [Architecture; 8] = [
    Architecture {
        name: "x86_64",
        aliases: &["amd64", "x64"],
        platforms: &[Musl, Glibc, Windows, Macos],
        zig: "x86_64",
        gnu: "x86_64-linux-gnu",
        debian: "amd64",
        elf_machine: 62,
        qemu: "x86_64",
        qemu_cpus: &[("x86-64", "qemu64")],
        qemu_fullest_cpu: "max",
        qemu_reports_crashes: true,
        cpu: "x86-64",
        features: "",
        abi: "",
        abi_suffix: "",
        pointer_width: 64,
        big_endian: false,
        unsigned_char: false,
        extension: Extension::To32,
        trap_signal: "SIGILL",
        other_trap_signals: &[],
    },
    Architecture {
        name: "aarch64",
        aliases: &["arm64"],
        platforms: &[Musl, Glibc, Macos],
        zig: "aarch64",
        gnu: "aarch64-linux-gnu",
        debian: "arm64",
        elf_machine: 183,
        qemu: "aarch64",
        qemu_cpus: &[
            ("generic", "cortex-a53"),
            ("cortex-a53", "cortex-a53"),
            ("cortex-a72", "cortex-a72"),
            ("cortex-a76", "cortex-a76"),
            ("neoverse-n1", "neoverse-n1"),
        ],
        qemu_fullest_cpu: "max",
        qemu_reports_crashes: true,
        cpu: "generic",
        features: "+neon",
        abi: "",
        abi_suffix: "",
        pointer_width: 64,
        big_endian: false,
        unsigned_char: true,
        extension: Extension::None,
        trap_signal: "SIGTRAP",
        other_trap_signals: &[],
    },
    Architecture {
        name: "riscv64",
        aliases: &["riscv64gc"],
        platforms: LINUX,
        zig: "riscv64",
        gnu: "riscv64-linux-gnu",
        debian: "riscv64",
        elf_machine: 243,
        qemu: "riscv64",
        qemu_cpus: &[
            ("generic-rv64", "sifive-u54"),
            ("sifive-u54", "sifive-u54"),
            ("sifive-u74", "sifive-u54"),
        ],
        qemu_fullest_cpu: "rv64,v=true",
        qemu_reports_crashes: false,
        cpu: "generic-rv64",
        features: "+m,+a,+f,+d,+c,+zicsr,+zifencei",
        abi: "lp64d",
        abi_suffix: "",
        pointer_width: 64,
        big_endian: false,
        unsigned_char: true,
        extension: Extension::To64SignedWords,
        trap_signal: "SIGILL",
        // gcc traps with `ebreak`.
        other_trap_signals: &["SIGTRAP"],
    },
    Architecture {
        name: "s390x",
        aliases: &["systemz"],
        platforms: LINUX,
        zig: "s390x",
        gnu: "s390x-linux-gnu",
        debian: "s390x",
        elf_machine: 22,
        qemu: "s390x",
        // zig builds its C library for z13.
        qemu_cpus: &[("z196", "qemu")],
        qemu_fullest_cpu: "max",
        qemu_reports_crashes: true,
        cpu: "z196",
        features: "",
        abi: "",
        abi_suffix: "",
        pointer_width: 64,
        big_endian: true,
        unsigned_char: true,
        extension: Extension::To64,
        trap_signal: "SIGILL",
        // A trap behind a comparison becomes one compare-and-trap instruction.
        other_trap_signals: &["SIGFPE"],
    },
    Architecture {
        name: "powerpc64le",
        aliases: &["ppc64le", "ppc64el"],
        platforms: LINUX,
        zig: "powerpc64le",
        gnu: "powerpc64le-linux-gnu",
        debian: "ppc64el",
        elf_machine: 21,
        qemu: "ppc64le",
        qemu_cpus: &[
            ("ppc64le", "power8"),
            ("pwr8", "power8"),
            ("pwr9", "power9"),
        ],
        qemu_fullest_cpu: "power10",
        qemu_reports_crashes: true,
        cpu: "ppc64le",
        features: "",
        abi: "elfv2",
        abi_suffix: "",
        pointer_width: 64,
        big_endian: false,
        unsigned_char: true,
        extension: Extension::To64,
        trap_signal: "SIGTRAP",
        other_trap_signals: &[],
    },
    Architecture {
        name: "armv7",
        aliases: &["arm", "armhf", "armv7a", "armv7l"],
        platforms: LINUX,
        zig: "arm",
        gnu: "arm-linux-gnueabihf",
        debian: "armhf",
        elf_machine: 40,
        qemu: "arm",
        qemu_cpus: &[
            ("generic", "cortex-a9"),
            ("cortex-a7", "cortex-a7"),
            ("cortex-a9", "cortex-a9"),
            ("cortex-a15", "cortex-a15"),
        ],
        qemu_fullest_cpu: "max",
        qemu_reports_crashes: true,
        cpu: "generic",
        features: "+vfp3d16,-neon",
        abi: "",
        abi_suffix: "eabihf",
        pointer_width: 32,
        big_endian: false,
        unsigned_char: true,
        extension: Extension::To32,
        trap_signal: "SIGILL",
        other_trap_signals: &[],
    },
    Architecture {
        name: "i686",
        aliases: &["i386", "386", "x86"],
        platforms: LINUX,
        zig: "x86",
        gnu: "i686-linux-gnu",
        debian: "i386",
        elf_machine: 3,
        qemu: "i386",
        qemu_cpus: &[("pentium4", "qemu32")],
        qemu_fullest_cpu: "max",
        qemu_reports_crashes: true,
        // SSE2, so that doubles are not computed in x87's extended precision.
        cpu: "pentium4",
        features: "",
        abi: "",
        abi_suffix: "",
        pointer_width: 32,
        big_endian: false,
        unsigned_char: false,
        extension: Extension::To32,
        trap_signal: "SIGILL",
        other_trap_signals: &[],
    },
    Architecture {
        name: "wasm32",
        aliases: &["wasm"],
        platforms: &[Wasi],
        zig: "wasm32",
        gnu: "wasm32-wasi",
        debian: "wasm32",
        elf_machine: 0,
        qemu: "",
        qemu_cpus: &[],
        qemu_fullest_cpu: "",
        qemu_reports_crashes: false,
        cpu: "lime1",
        features: "",
        abi: "",
        abi_suffix: "",
        pointer_width: 32,
        big_endian: false,
        unsigned_char: false,
        extension: Extension::To32,
        // The same instruction as `abort`.
        trap_signal: "SIGABRT",
        other_trap_signals: &[],
    },
];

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
