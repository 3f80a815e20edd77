//! A small program that shows whether a toolchain really gives the target's machine and C library.

use std::time::Duration;

use object::{BinaryFormat, Object};
use trimaran_process::shell_line;
use trimaran_targets::{ObjectFormat, Platform, Profile, Target};

use crate::{Compilation, Error, LinkFlags, Source, Toolchain};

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

    pub(crate) fn probe_object(&self) -> Result<Vec<u8>, Error> {
        let source = Source::Text {
            name: "probe.c",
            bytes: include_bytes!("probe.c"),
            beside: &[],
        };
        let object = self.compile(Compilation {
            source,
            cflags: &[],
            profile: Profile::Release,
            assembly: false,
            timeout: Duration::from_secs(300),
        });
        Ok(object?.bytes)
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
        let libc = match holds(GLIBC_MARK) || holds(b"GLIBC_2.") {
            true => Platform::Glibc,
            false => Platform::Musl,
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

/// What a binary is, if it is not for the target's machine.
pub(crate) fn other_machine<'a>(
    file: &object::File<'a, impl object::ReadRef<'a>>,
    target: &Target,
) -> Option<String> {
    let architecture = target.architecture;
    let format = match target.system().object_format {
        ObjectFormat::Coff => BinaryFormat::Pe,
        ObjectFormat::MachO => BinaryFormat::MachO,
        ObjectFormat::Elf => BinaryFormat::Elf,
        ObjectFormat::Wasm => BinaryFormat::Wasm,
    };
    let machine = format!("{:?}", file.architecture()).to_lowercase();
    let same_machine =
        architecture.name.starts_with(&machine) || architecture.aliases.contains(&machine.as_str());
    let fits = same_machine
        && file.is_64() == (architecture.pointer_width == 64)
        && file.is_little_endian() != architecture.big_endian
        && file.format() == format;
    (!fits).then(|| format!("{:?} for {machine}", file.format()))
}
