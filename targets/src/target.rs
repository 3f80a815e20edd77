//! One target, and each tool's spelling of it.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{ARCHITECTURES, Architecture, Extension, GlibcVersion, Platform};

/// An architecture on a platform, perhaps with a CPU of the user's choice.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Target {
    pub architecture: &'static Architecture,
    pub platform: Platform,
    pub glibc: Option<GlibcVersion>,
    /// The name that a config gave this variant of the target.
    pub variant: Option<String>,
    /// LLVM's name for a CPU other than the baseline.
    pub cpu: Option<String>,
    /// LLVM features on top of the CPU's, each with its sign: `+sve`.
    pub features: Vec<String>,
}

impl Target {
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

    pub fn llvm_triple(&self) -> String {
        let Architecture {
            name, abi_suffix, ..
        } = self.architecture;
        match self.platform {
            Platform::Musl => format!("{name}-unknown-linux-musl{abi_suffix}"),
            Platform::Glibc => format!("{name}-unknown-linux-gnu{abi_suffix}"),
            Platform::Windows => format!("{name}-w64-windows-gnu"),
            Platform::Macos => format!("{name}-apple-macosx13.0.0"),
            Platform::Wasi => format!("{name}-unknown-wasip1"),
        }
    }

    pub fn zig_triple(&self) -> String {
        let Architecture {
            zig, abi_suffix, ..
        } = self.architecture;
        let floor = self.glibc.map(|v| format!(".{v}")).unwrap_or_default();
        format!("{zig}-{}{abi_suffix}{floor}", self.platform.suffix())
    }

    /// The prefix of a cross gcc, and the folder below `/usr` that holds its sysroot.
    pub fn gnu_triple(&self) -> String {
        match self.platform {
            Platform::Musl => self.architecture.gnu.replace("-gnu", "-musl"),
            Platform::Glibc | Platform::Wasi => self.architecture.gnu.to_owned(),
            Platform::Windows => format!("{}-w64-mingw32", self.architecture.name),
            Platform::Macos => format!("{}-apple-darwin", self.architecture.name),
        }
    }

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

    pub fn extension(&self) -> Extension {
        match self.platform {
            Platform::Macos => Extension::To32,
            Platform::Windows => Extension::None,
            _ => self.architecture.extension,
        }
    }

    pub fn has_unsigned_char(&self) -> bool {
        self.platform.is_linux() && self.architecture.unsigned_char
    }

    /// Whether this machine's CPU and kernel are the target's.
    pub fn is_native(&self) -> bool {
        self.platform.is_linux() && Architecture::host() == Some(self.architecture)
    }

    pub fn executable_suffix(&self) -> &'static str {
        match self.platform {
            Platform::Windows => ".exe",
            Platform::Wasi => ".wasm",
            _ => "",
        }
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
