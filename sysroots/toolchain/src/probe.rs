//! A small program that shows whether a toolchain really gives the target's machine and C library.

use trimaran_process::shell_line;
use trimaran_sysroots::other_machine;
use trimaran_targets::{ObjectFormat, Platform};

use crate::{Error, LinkFlags, Toolchain};

/// What the probe prints, before its line end.
pub const PROBE_OUTPUT: &str = "probe 1.50 t";

const GLIBC_MARK: &[u8] = b"trimaran: built with glibc's headers";

impl Toolchain {
    /// Builds and checks the probe. The first time, zig also builds the target's C library here.
    pub fn probe(&self) -> Result<Vec<u8>, Error> {
        let broken = |problem: String| {
            let driver = shell_line(&self.driver.words);
            let lack = self
                .driver
                .covers(&self.target, self.sysroot.as_ref())
                .err();
            let remedy = match self.target.glibc {
                Some(_) => "That glibc may be older than the first for this architecture",
                None => "Mend it, or name another with --cc",
            };
            Error::Toolchain(match lack {
                Some(lack) => format!("{lack}\nGiven a probe, {problem}"),
                None if self.target.cpu.is_some() || !self.target.features.is_empty() => format!(
                    "`{driver}` cannot build for {}. Check its `cpu` and `features`, which have \
                     LLVM's names. `llc -mtriple={} -mcpu=help` lists them\nGiven a probe, {}",
                    self.target,
                    self.target.llvm_triple(),
                    without_listing(&problem)
                ),
                None => format!(
                    "`{driver}` cannot build for {}. {remedy}\nGiven a probe, {problem}",
                    self.target
                ),
            })
        };
        self.check_floor_is_known()?;
        let linkage = match self.linkage(&LinkFlags::default()) {
            Err(failed @ Error::Failed { .. }) => return Err(broken(failed.to_string())),
            other => other?,
        };
        match self.mismatch(&linkage.probe) {
            Some(problem) => Err(broken(problem)),
            None => Ok(linkage.probe.clone()),
        }
    }

    fn mismatch(&self, program: &[u8]) -> Option<String> {
        let platform = self.target.platform;
        if self.target.system().object_format == ObjectFormat::Wasm {
            let is_wasm = program.starts_with(b"\0asm");
            return (!is_wasm).then(|| "it made no WebAssembly module".into());
        }
        let Ok(file) = object::File::parse(program) else {
            return Some("it made a file that is no executable".into());
        };
        if let Some(other) = other_machine(&file, &self.target) {
            return Some(format!("it made {other}"));
        }
        let holds = |text: &[u8]| program.windows(text.len()).any(|bytes| bytes == text);
        let libc = if holds(GLIBC_MARK) || holds(b"GLIBC_2.") {
            Platform::Glibc
        } else {
            Platform::Musl
        };
        (platform.is_linux() && libc != platform)
            .then(|| format!("it used {} and not {}", libc.label(), platform.label()))
    }
}

/// zig lists every name that it knows before it says which one it does not.
fn without_listing(said: &str) -> String {
    let is_listing = |line: &&str| {
        line.starts_with(' ') || line.starts_with("info: available") || line.is_empty()
    };
    said.lines()
        .filter(|line| !is_listing(line))
        .collect::<Vec<_>>()
        .join("\n")
}
