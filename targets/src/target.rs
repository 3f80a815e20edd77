//! One target, and each tool's spelling of it.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{ARCHITECTURES, Architecture, Board, Extension, GlibcVersion, Platform, System};

/// WebAssembly's linker refuses a stack whose size is no multiple of this.
const STACK_ALIGNMENT: u64 = 16;

/// An architecture on a platform, perhaps with a CPU of the user's choice.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Target {
    /// Its instruction set.
    pub architecture: &'static Architecture,
    /// Its operating system and C library.
    pub platform: Platform,
    /// The oldest glibc that its programs must run on, if the user named one.
    pub glibc: Option<GlibcVersion>,
    /// The name that a config gave this variant of the target.
    pub variant: Option<String>,
    /// LLVM's name for a CPU other than the baseline.
    pub cpu: Option<String>,
    /// LLVM features on top of the CPU's, each with its sign: `+sve`.
    pub features: Vec<String>,
}

impl Target {
    /// The target with the baseline CPU.
    pub fn new(architecture: &'static Architecture, platform: Platform) -> Target {
        Target {
            architecture,
            platform,
            glibc: None,
            variant: None,
            cpu: None,
            features: Vec::new(),
        }
    }

    /// The same with another oldest glibc.
    pub fn with_glibc(self, glibc: Option<GlibcVersion>) -> Target {
        Target { glibc, ..self }
    }

    /// Every target in the table.
    pub fn all() -> impl Iterator<Item = Target> {
        ARCHITECTURES.iter().flat_map(|architecture| {
            let platforms = architecture.platforms.iter();
            platforms.map(move |&platform| Target::new(architecture, platform))
        })
    }

    /// The name in the table, without a variant or glibc version.
    pub fn base_name(&self) -> String {
        format!("{}-{}", self.architecture.name, self.platform.suffix())
    }

    /// What its platform is like.
    pub fn system(&self) -> &'static System {
        self.platform.system()
    }

    /// What it runs on, if it has no operating system.
    pub fn board(&self) -> Option<&'static Board> {
        let board = self.architecture.board;
        board.filter(|_| self.platform == Platform::BareMetal)
    }

    /// The triple for LLVM and clang.
    pub fn llvm_triple(&self) -> String {
        let row = self.architecture;
        if let Some(board) = self.board() {
            return format!("{}-{}", row.name, board.llvm);
        }
        format!("{}-{}{}", row.name, self.system().llvm, row.abi_suffix)
    }

    /// The triple for zig, with the oldest version of the system that programs must run on.
    pub fn zig_triple(&self) -> String {
        if let Some(board) = self.board() {
            return board.zig.to_owned();
        }
        let row = self.architecture;
        let floor = self.glibc.map(|v| format!(".{v}")).unwrap_or_default();
        format!("{}-{}{}{floor}", row.zig, self.system().zig, row.abi_suffix)
    }

    /// The prefix of a cross gcc, and the folder below `/usr` that holds its sysroot.
    pub fn gnu_triple(&self) -> String {
        (self.architecture.gnu).replace("linux-gnu", self.system().gnu)
    }

    /// LLVM's name for the user's CPU, or else for the baseline.
    pub fn llvm_cpu(&self) -> &str {
        self.cpu.as_deref().unwrap_or(self.architecture.cpu)
    }

    /// The baseline's features and then the user's, as LLVM takes them. What the baseline turns
    /// off is not taken from a CPU that the user named.
    pub fn llvm_features(&self) -> String {
        let baseline = self.architecture.features.split_terminator(',');
        let baseline = baseline.filter(|f| self.cpu.is_none() || f.starts_with('+'));
        let chosen = self.features.iter().map(String::as_str);
        baseline.chain(chosen).collect::<Vec<_>>().join(",")
    }

    /// How its C compilers widen narrow integers.
    pub fn extension(&self) -> Extension {
        let of_platform = self.system().extension;
        of_platform.unwrap_or(self.architecture.extension)
    }

    /// The driver's flag for a stack of `size` bytes, where that is fixed at link time.
    pub fn stack_flag(&self, size: u64) -> Option<String> {
        let flag = self.system().stack_flag?;
        Some(format!("{flag}{}", size.next_multiple_of(STACK_ALIGNMENT)))
    }

    /// The names of the signals that `llvm.trap` or `__builtin_trap` may raise, with any driver.
    pub fn trap_signals(&self) -> Vec<&'static str> {
        let row = self.architecture;
        [&[row.trap_signal], row.other_trap_signals].concat()
    }

    /// Whether C's plain `char` is unsigned.
    pub fn has_unsigned_char(&self) -> bool {
        (self.platform.is_linux() || self.board().is_some()) && self.architecture.unsigned_char
    }

    /// Whether this machine's CPU and kernel are the target's.
    pub fn is_native(&self) -> bool {
        self.platform.is_linux() && Architecture::host() == Some(self.architecture)
    }

    /// What the name of a program ends in, such as `.exe`.
    pub fn executable_suffix(&self) -> &'static str {
        self.system().executable_suffix
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.variant, self.glibc) {
            (Some(variant), _) => f.pad(variant),
            (None, Some(floor)) => f.pad(&format!("{}.{floor}", self.base_name())),
            (None, None) => f.pad(&self.base_name()),
        }
    }
}

impl Serialize for Architecture {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.name.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for &'static Architecture {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Architecture::named(&name).ok_or_else(|| serde::de::Error::custom("unknown architecture"))
    }
}
