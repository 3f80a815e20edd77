//! Finds the target of a ready-made program from its file.

use object::{Architecture as Machine, BinaryFormat, File, Object, ObjectKind};
use trimaran_targets::{Architecture, ObjectFormat, Platform, Target};

use crate::elf;
use crate::kinds::bare_metal::has_start_code;

const WASM_MAGIC: &[u8] = b"\0asm";

/// How ELF, PE, 64-bit Mach-O and WebAssembly files start.
const MAGICS: [&[u8]; 4] = [elf::MAGIC, b"MZ", b"\xcf\xfa\xed\xfe", WASM_MAGIC];

/// Why a file is no program of any target.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NoProgram {
    /// Its headers cannot be read.
    #[error("it is damaged or cut short ({cause})")]
    Damaged {
        /// What is wrong with them.
        cause: String,
    },
    /// It is an object file, a library or a core dump.
    #[error("it is an object file, a library or a core dump, and no program")]
    NotLinked,
    /// It is for a machine that no target has.
    #[error("it is for {machine}, which is none of `trimaran print-targets`")]
    UnknownMachine {
        /// The machine and the format, in words.
        machine: String,
    },
}

/// Whether a file starts as programs do, and as no source does.
pub fn looks_like_program(file: &[u8]) -> bool {
    MAGICS.iter().any(|magic| file.starts_with(magic))
}

/// The targets that can run a program, the usual one first. There is at least one. A static ELF
/// program brings its C library, so it has several, unless its start code says that it is for a board.
pub fn targets_of(program: &[u8]) -> Result<Vec<Target>, NoProgram> {
    if program.starts_with(WASM_MAGIC) {
        let is_wasm = |target: &Target| target.system().object_format == ObjectFormat::Wasm;
        return Ok(Target::all().filter(is_wasm).collect());
    }
    let file = File::parse(program).map_err(|error| NoProgram::Damaged {
        cause: error.to_string(),
    })?;
    let is_elf = file.format() == BinaryFormat::Elf;
    let is_position_independent = is_elf && file.kind() == ObjectKind::Dynamic && file.entry() != 0;
    if file.kind() != ObjectKind::Executable && !is_position_independent {
        return Err(NoProgram::NotLinked);
    }
    let platforms: &[Platform] = match file.format() {
        BinaryFormat::Elf => elf_platforms(program),
        BinaryFormat::MachO => &[Platform::Macos],
        _ => &[Platform::Windows],
    };
    let fits = |it: &Target| {
        let is_its_machine = if is_elf {
            has_elf_header_of(it.architecture, program)
        } else {
            Some(it.architecture) == named(file.architecture())
        };
        is_its_machine && platforms.contains(&it.platform)
    };
    let targets: Vec<Target> = Target::all().filter(fits).collect();
    if targets.is_empty() {
        let order = if file.is_little_endian() {
            "little"
        } else {
            "big"
        };
        let (machine, format) = (file.architecture(), file.format());
        let machine = format!("{machine:?} ({order}-endian, {format:?})");
        return Err(NoProgram::UnknownMachine { machine });
    }
    Ok(targets)
}

fn has_elf_header_of(architecture: &Architecture, program: &[u8]) -> bool {
    let (magic, mask) = elf::magic_and_mask(architecture);
    let masked = program.iter().zip(&mask).map(|(byte, mask)| byte & mask);
    masked.eq(magic)
}

fn elf_platforms(program: &[u8]) -> &'static [Platform] {
    match elf::interpreter(program) {
        None if has_start_code(program) => &[Platform::BareMetal],
        None => &[Platform::Musl, Platform::Glibc, Platform::BareMetal],
        Some(loader) if loader.contains("ld-musl") => &[Platform::Musl],
        Some(_) => &[Platform::Glibc],
    }
}

fn named(machine: Machine) -> Option<&'static Architecture> {
    Architecture::named(&format!("{machine:?}").to_lowercase())
}
