//! Reads a target's name in the spellings of LLVM, Rust, zig, Debian and Docker.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use target_lexicon::{Environment, OperatingSystem, Triple};

use crate::{ARCHITECTURES, Architecture, Platform, Target, nearest};

/// A target as someone named it. A bare architecture leaves the C library open.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct TargetName {
    /// The architecture, which every name has.
    pub architecture: &'static Architecture,
    /// The platform, if the name has one.
    pub platform: Option<Platform>,
    /// The version after the name, as in `aarch64-linux-gnu.2.17`.
    pub glibc: Option<GlibcVersion>,
}

/// The oldest glibc that a program must run on, such as 2.17.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct GlibcVersion {
    /// The 2 of 2.17.
    pub major: u32,
    /// The 17 of 2.17.
    pub minor: u32,
}

/// A name that means no target, with the nearest that does.
#[derive(Debug, thiserror::Error)]
#[error("unknown target `{typed}`: {advice}")]
pub struct UnknownTarget {
    typed: String,
    advice: String,
}

impl FromStr for TargetName {
    type Err = UnknownTarget;

    fn from_str(typed: &str) -> Result<Self, UnknownTarget> {
        parse(&typed.trim().to_lowercase()).ok_or_else(|| UnknownTarget::new(typed))
    }
}

impl TargetName {
    /// The targets that this name can mean, the preferred one first.
    pub fn candidates(self) -> Vec<Target> {
        let platforms = self.architecture.platforms;
        (platforms.iter().copied())
            .filter(|&platform| match self.platform {
                Some(named) => named == platform,
                None => platform.system().is_implied || platforms.len() == 1,
            })
            .map(|platform| Target::new(self.architecture, platform).with_glibc(self.glibc))
            .collect()
    }
}

fn parse(text: &str) -> Option<TargetName> {
    let text = match text.strip_prefix("linux/") {
        Some("arm/v7") => "armv7".to_owned(),
        Some(docker) => docker.trim_end_matches("/v8").to_owned(),
        None => text.replace("x86-64", "x86_64"),
    };
    let (text, glibc) = match text.split_once('.') {
        Some((name, version)) if name.contains("-gnu") => (name, Some(version.parse().ok()?)),
        _ => (text.as_str(), None),
    };
    let is_spelt_so = |target: &Target| target.board().is_some_and(|board| board.zig == text);
    if let Some(target) = Target::all().find(is_spelt_so) {
        return parse(&target.base_name());
    }
    let (architecture, system) = text.split_once('-').unwrap_or((text, ""));
    let architecture = Architecture::named(architecture)?;
    let platform = match system {
        "" if !text.ends_with('-') => None,
        "linux" | "unknown-linux" if architecture.platforms[0].is_linux() => None,
        _ => Some(platform_of(architecture, system)?),
    };
    let name = TargetName {
        architecture,
        platform,
        glibc,
    };
    let floor_fits = glibc.is_none() || platform == Some(Platform::Glibc);
    (floor_fits && !name.candidates().is_empty()).then_some(name)
}

fn platform_of(architecture: &Architecture, system: &str) -> Option<Platform> {
    let is_spelt_so = |platform: &&Platform| {
        let row = platform.system();
        [row.suffix, row.llvm, row.zig, row.gnu].contains(&system)
    };
    if let Some(&platform) = architecture.platforms.iter().find(is_spelt_so) {
        return Some(platform);
    }
    if let Some(board) = architecture.board {
        let ending = board.llvm.rsplit('-').next();
        let parts = system.trim_start_matches("unknown-");
        if Some(parts.trim_start_matches("none-")) == ending {
            return Some(Platform::BareMetal);
        }
    }
    let system = match system {
        "macos-none" | "apple-macos" => "apple-darwin",
        "windows" => "windows-gnu",
        "alpine-linux-musl" => "linux-musl",
        other => other,
    };
    let triple = Triple::from_str(&format!("{}-{system}", architecture.name)).ok()?;
    let has_suffix = |suffix| architecture.abi_suffix == suffix;
    match (triple.operating_system, triple.environment) {
        (OperatingSystem::Linux, Environment::Musl) => Some(Platform::Musl),
        (OperatingSystem::Linux, Environment::Gnu) => Some(Platform::Glibc),
        (OperatingSystem::Linux, Environment::Musleabihf) if has_suffix("eabihf") => {
            Some(Platform::Musl)
        }
        (OperatingSystem::Linux, Environment::Gnueabihf) if has_suffix("eabihf") => {
            Some(Platform::Glibc)
        }
        (OperatingSystem::Linux, Environment::Muslabi64) if has_suffix("abi64") => {
            Some(Platform::Musl)
        }
        (OperatingSystem::Linux, Environment::Gnuabi64) if has_suffix("abi64") => {
            Some(Platform::Glibc)
        }
        (OperatingSystem::Windows, Environment::Gnu) => Some(Platform::Windows),
        (OperatingSystem::Darwin(_) | OperatingSystem::MacOSX(_), _) => Some(Platform::Macos),
        (OperatingSystem::Wasi | OperatingSystem::WasiP1, _) => Some(Platform::Wasi),
        _ => None,
    }
}

impl UnknownTarget {
    fn new(typed: &str) -> Self {
        let full: Vec<String> = Target::all().map(|target| target.to_string()).collect();
        let bare = ARCHITECTURES.iter().map(|row| row.name);
        let listing = "`trimaran print-targets` lists the known ones";
        let advice = match nearest(typed, bare.chain(full.iter().map(String::as_str))) {
            Some(near) => format!("did you mean `{near}`? {listing}"),
            None => listing.to_owned(),
        };
        let typed = typed.to_owned();
        UnknownTarget { typed, advice }
    }
}

impl FromStr for GlibcVersion {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (major, minor) = text.split_once('.').unwrap_or((text, ""));
        Ok(GlibcVersion {
            major: major.parse()?,
            minor: minor.parse()?,
        })
    }
}

impl fmt::Display for GlibcVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn meanings(typed: &str) -> Vec<String> {
        let name: TargetName = typed.parse().unwrap();
        name.candidates().iter().map(Target::to_string).collect()
    }

    #[test]
    fn other_tools_spellings_are_accepted() {
        for (typed, shown) in [
            ("riscv64gc-unknown-linux-gnu", "riscv64-linux-gnu"),
            ("aarch64-unknown-linux-musl", "aarch64-linux-musl"),
            ("AArch64-Linux-GNU", "aarch64-linux-gnu"),
            ("x86_64-pc-linux-gnu", "x86_64-linux-gnu"),
            ("x86_64-pc-windows-gnu", "x86_64-windows-gnu"),
            ("x86_64-w64-mingw32", "x86_64-windows-gnu"),
            ("arm64-apple-darwin", "aarch64-macos"),
            ("arm-linux-gnueabihf", "armv7-linux-gnu"),
            ("armv7-unknown-linux-musleabihf", "armv7-linux-musl"),
            ("wasm32-wasip1", "wasm32-wasi"),
            ("wasm32", "wasm32-wasi"),
            ("mips64el-linux-gnuabi64", "mips64el-linux-gnu"),
            ("ppc64", "powerpc64-linux-musl"),
            ("riscv64gc-unknown-none-elf", "riscv64-none"),
            ("riscv64-unknown-elf", "riscv64-none"),
            ("aarch64-unknown-none", "aarch64-none"),
            ("thumbv7m-none-eabi", "thumbv7m-none"),
            ("thumbv7m", "thumbv7m-none"),
            ("aarch64-linux-gnu.2.17", "aarch64-linux-gnu.2.17"),
        ] {
            assert_eq!(meanings(typed), [shown], "{typed}");
        }
    }

    #[test]
    fn a_bare_architecture_prefers_musl() {
        for typed in ["aarch64", "arm64", "linux/arm64/v8", "aarch64-linux"] {
            assert_eq!(meanings(typed), ["aarch64-linux-musl", "aarch64-linux-gnu"]);
        }
    }

    #[test]
    fn every_target_reads_back_from_each_of_its_spellings() {
        for target in Target::all() {
            for typed in [
                target.to_string(),
                target.llvm_triple(),
                target.zig_triple(),
                target.rust_triple(),
            ] {
                assert_eq!(meanings(&typed), [target.to_string()], "{typed}");
            }
        }
    }

    #[test]
    fn another_abi_is_not_taken_for_a_known_one() {
        for typed in [
            "arm-linux-gnueabi",
            "x86_64-linux-gnux32",
            "x86_64-pc-windows-msvc",
            "riscv64-macos",
            "mips64el-linux-gnuabin32",
            "powerpc64-linux-gnu",
            "thumbv7m-none-eabihf",
            "thumbv7m-linux",
            "s390x-none",
            "aarch64-linux-musl.2.17",
            "aarch64-linux-gnu.2",
            "aarch64-",
            "",
        ] {
            assert!(typed.parse::<TargetName>().is_err(), "{typed}");
        }
    }

    #[test]
    fn a_misspelling_gets_a_suggestion() {
        let error = "aarch46".parse::<TargetName>().unwrap_err();
        assert!(error.to_string().contains("did you mean `aarch64`?"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_accepted_name_means_some_target(
            typed in "(arm|x86_64|wasm32|é)?(-(linux|gnu|musl|macos|wasi|pc|.)){0,3}(\\.[0-9.]{0,4})?"
        ) {
            if let Ok(name) = typed.parse::<TargetName>() {
                prop_assert!(!name.candidates().is_empty());
            }
        }
    }
}
