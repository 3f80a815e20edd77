//! The table of platforms. A new platform is a name and its row.
//!
//! Other crates read a row's fields, and do not ask which platform they have.

use serde::{Deserialize, Serialize};

use crate::Extension;

/// An operating system and C library.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Platform {
    /// Linux with musl.
    Musl,
    /// Linux with glibc.
    Glibc,
    /// Windows with MinGW-w64.
    Windows,
    /// macOS 13 or later.
    Macos,
    /// WebAssembly's system interface, preview 1.
    Wasi,
    /// No operating system: picolibc, and semihosting for the streams.
    BareMetal,
}

/// How each tool spells a platform, and what its programs are like.
#[derive(Debug)]
pub struct System {
    /// What people call it.
    pub label: &'static str,
    /// What follows the architecture in a target's name.
    pub suffix: &'static str,
    /// What follows the architecture in LLVM's triple.
    pub llvm: &'static str,
    /// What follows the architecture in zig's triple.
    pub zig: &'static str,
    /// What follows the machine in the name of a cross gcc.
    pub gnu: &'static str,
    /// How the operating system in an LLVM triple may start.
    pub llvm_os: &'static [&'static str],
    /// The format of its objects and programs.
    pub object_format: ObjectFormat,
    /// What the name of a program ends in.
    pub executable_suffix: &'static str,
    /// What its programs call on when they run.
    pub kernel: Kernel,
    /// What a language's runtime can offer there, beyond the standard streams and a clock.
    pub facilities: &'static [Facility],
    /// Whether a bare architecture, such as `aarch64`, can mean this platform.
    pub is_implied: bool,
    /// Whether a release is linked with `-static`, and so runs on any distribution.
    pub ships_static: bool,
    /// Whether programs need the C library's dynamic loader, from a sysroot if they are foreign.
    pub needs_loader: bool,
    /// Whether code is position-independent.
    pub position_independent: bool,
    /// Whether a stream in text mode ends its lines in CRLF.
    pub writes_crlf: bool,
    /// Where the size of the stack is fixed at link time, the driver's flag that the size follows.
    pub stack_flag: Option<&'static str>,
    /// How narrow integers are widened, where that is not the architecture's rule.
    pub extension: Option<Extension>,
    /// What its users expect a release to come in.
    pub archive_format: ArchiveFormat,
}

/// The format of objects and programs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ObjectFormat {
    /// ELF.
    Elf,
    /// COFF objects and PE programs.
    Coff,
    /// Mach-O.
    MachO,
    /// WebAssembly modules.
    Wasm,
}

/// The system calls that a program makes, which its runner has to provide.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kernel {
    /// Linux's.
    Linux,
    /// Windows NT's.
    Nt,
    /// macOS's.
    Darwin,
    /// The imports of WASI.
    Wasi,
    /// None. The program has the machine to itself.
    None,
}

/// A service of an operating system that not every platform has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Facility {
    /// Files and folders.
    Files,
    /// Sockets.
    Network,
    /// Child processes.
    Processes,
    /// Threads.
    Threads,
}

impl Facility {
    /// What a message calls it, after "needs".
    pub fn label(self) -> &'static str {
        match self {
            Facility::Files => "a file system",
            Facility::Network => "a network",
            Facility::Processes => "child processes",
            Facility::Threads => "threads",
        }
    }
}

/// The format of a release's archive.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ArchiveFormat {
    /// `.tar.gz`.
    TarGz,
    /// `.zip`.
    Zip,
}

const MUSL: System = System {
    label: "musl",
    suffix: "linux-musl",
    llvm: "unknown-linux-musl",
    zig: "linux-musl",
    gnu: "linux-musl",
    llvm_os: &["linux"],
    object_format: ObjectFormat::Elf,
    executable_suffix: "",
    kernel: Kernel::Linux,
    facilities: &[
        Facility::Files,
        Facility::Network,
        Facility::Processes,
        Facility::Threads,
    ],
    is_implied: true,
    ships_static: true,
    needs_loader: false,
    position_independent: true,
    writes_crlf: false,
    stack_flag: None,
    extension: None,
    archive_format: ArchiveFormat::TarGz,
};

impl Platform {
    /// The platform's row. Each states how it differs from Linux with musl.
    pub fn system(self) -> &'static System {
        match self {
            Platform::Musl => &MUSL,
            Platform::Glibc => &System {
                label: "glibc",
                suffix: "linux-gnu",
                llvm: "unknown-linux-gnu",
                zig: "linux-gnu",
                gnu: "linux-gnu",
                ships_static: false,
                needs_loader: true,
                ..MUSL
            },
            Platform::Windows => &System {
                label: "Windows",
                suffix: "windows-gnu",
                llvm: "w64-windows-gnu",
                zig: "windows-gnu",
                gnu: "w64-mingw32",
                llvm_os: &["windows"],
                object_format: ObjectFormat::Coff,
                executable_suffix: ".exe",
                kernel: Kernel::Nt,
                is_implied: false,
                ships_static: false,
                writes_crlf: true,
                stack_flag: Some("-Wl,--stack,"),
                extension: Some(Extension::None),
                archive_format: ArchiveFormat::Zip,
                ..MUSL
            },
            Platform::Macos => &System {
                label: "macOS",
                suffix: "macos",
                llvm: "apple-macosx13.0.0",
                // Without a version, zig takes its own minimum, which rises with its releases.
                zig: "macos.13.0",
                gnu: "apple-darwin",
                llvm_os: &["macos", "darwin"],
                object_format: ObjectFormat::MachO,
                kernel: Kernel::Darwin,
                is_implied: false,
                ships_static: false,
                extension: Some(Extension::To32),
                ..MUSL
            },
            Platform::Wasi => &System {
                label: "WASI",
                suffix: "wasi",
                llvm: "unknown-wasip1",
                zig: "wasi",
                gnu: "wasi",
                llvm_os: &["wasi"],
                object_format: ObjectFormat::Wasm,
                executable_suffix: ".wasm",
                kernel: Kernel::Wasi,
                facilities: &[Facility::Files],
                ships_static: false,
                position_independent: false,
                stack_flag: Some("-Wl,-z,stack-size="),
                ..MUSL
            },
            // The triples differ by architecture, and are in its `Board`.
            Platform::BareMetal => &System {
                label: "bare metal",
                suffix: "none",
                llvm: "unknown-none",
                zig: "freestanding",
                gnu: "none-elf",
                llvm_os: &[],
                executable_suffix: ".elf",
                kernel: Kernel::None,
                facilities: &[],
                is_implied: false,
                ships_static: false,
                position_independent: false,
                ..MUSL
            },
        }
    }

    /// Whether its kernel is Linux.
    pub fn is_linux(self) -> bool {
        self.system().kernel == Kernel::Linux
    }

    /// What follows the architecture in a target's name.
    pub fn suffix(self) -> &'static str {
        self.system().suffix
    }

    /// What people call it.
    pub fn label(self) -> &'static str {
        self.system().label
    }
}
