//! The oldest glibc that a program must run on.

use object::read::elf::{ElfFile, FileHeader};
use object::{Endianness, File};
use trimaran_process::Command;
use trimaran_targets::GlibcVersion;

use crate::{DriverKind, Error, Toolchain};

/// Checks the symbol versions that a program asks the loader for.
pub fn check(floor: GlibcVersion, program: &[u8]) -> Result<(), String> {
    let needed = match File::parse(program) {
        Ok(File::Elf32(file)) => versions_needed(&file),
        Ok(File::Elf64(file)) => versions_needed(&file),
        _ => return Err("it is no ELF file".into()),
    };
    let needed = needed.map_err(|error| format!("its symbol versions are damaged ({error})"))?;
    let too_new: Vec<String> = needed.into_iter().filter(|v| is_above(floor, v)).collect();
    if too_new.is_empty() {
        Ok(())
    } else {
        Err(format!(
            "it needs {}, which glibc {floor} lacks",
            too_new.join(", ")
        ))
    }
}

fn versions_needed<H: FileHeader<Endian = Endianness>>(
    file: &ElfFile<H>,
) -> object::Result<Vec<String>> {
    let (endian, data, sections) = (file.endian(), file.data(), file.elf_section_table());
    let mut names = Vec::new();
    if let Some((mut libraries, strings)) = sections.gnu_verneed(endian, data)? {
        let strings = sections.strings(endian, data, strings)?;
        while let Some((_, mut versions)) = libraries.next()? {
            while let Some(version) = versions.next()? {
                names.push(String::from_utf8_lossy(version.name(endian, strings)?).into_owned());
            }
        }
    }
    Ok(names)
}

fn is_above(floor: GlibcVersion, version: &str) -> bool {
    let number = match version.strip_prefix("GLIBC_") {
        None => return false,
        Some("ABI_DT_RELR") => "2.36",
        Some(number) => number,
    };
    let parts: Result<Vec<u32>, _> = number.split('.').map(str::parse).collect();
    // A version with no number, such as GLIBC_PRIVATE, is promised by no release.
    !parts.is_ok_and(|parts| parts[..] <= [floor.major, floor.minor, 0][..])
}

impl Toolchain {
    /// Given a floor that it does not know, zig builds for another without a word. Other drivers
    /// never hear of the floor.
    pub(crate) fn check_floor_is_known(&self) -> Result<(), Error> {
        let (Some(floor), target) = (self.target.glibc, &self.target) else {
            return Ok(());
        };
        let zig = self.driver.compiler.as_ref();
        let Some(zig) = zig.filter(|_| self.driver.kind == DriverKind::Zig) else {
            let message = format!("{target} needs zig: no other driver builds for an older glibc");
            return Err(Error::Toolchain(message));
        };
        let listing = self.context.run_tool(Command::new(zig).arg("targets"));
        let listing = listing?.said();
        let known = listing.split_once(".glibc = .{");
        let known = known.and_then(|(_, rest)| Some(rest.split_once('}')?.0));
        if known.is_none_or(|known| known.contains(&format!("\"{floor}.0\""))) {
            Ok(())
        } else {
            Err(Error::Toolchain(format!(
                "cannot build for {target}: this zig knows no glibc {floor}. `zig targets` lists \
                 the versions that it has"
            )))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_as_numbers() {
        let floor = "2.17".parse().unwrap();
        for version in ["GLIBC_2.2.5", "GLIBC_2.4", "GLIBC_2.17", "GCC_7.0.0"] {
            assert!(!is_above(floor, version), "{version}");
        }
        for version in ["2.17.1", "2.18", "3.0", "PRIVATE", "ABI_DT_RELR"] {
            assert!(is_above(floor, &format!("GLIBC_{version}")), "{version}");
        }
    }
}
