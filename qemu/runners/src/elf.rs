//! What an ELF executable needs before it can start.

use std::path::Path;
use std::{fs, io};

use object::read::elf::{FileHeader, ProgramHeader};
use object::{Endianness, FileKind, ReadCache, ReadRef, elf};
use trimaran_targets::Architecture;

/// How every ELF file starts.
pub const MAGIC: &[u8] = b"\x7fELF";

/// The dynamic loader that a program asks for. A static program, or one that is no ELF, has none.
pub fn interpreter<'a>(program: impl ReadRef<'a>) -> Option<String> {
    match FileKind::parse(program).ok()? {
        FileKind::Elf32 => interpreter_of::<elf::FileHeader32<Endianness>>(program),
        FileKind::Elf64 => interpreter_of::<elf::FileHeader64<Endianness>>(program),
        _ => None,
    }
}

/// The same for a file, of which only the headers are read.
pub fn interpreter_of_file(path: &Path) -> io::Result<Option<String>> {
    Ok(interpreter(&ReadCache::new(fs::File::open(path)?)))
}

/// Whether a program is an ELF file that starts without a loader.
pub fn is_static(program: &[u8]) -> bool {
    program.starts_with(MAGIC) && interpreter(program).is_none()
}

/// How an architecture's programs start, and which bits of that count: the class, the byte order,
/// the machine, and the type, which is 2 for an executable or 3 for a position-independent one.
pub fn magic_and_mask(architecture: &Architecture) -> (Vec<u8>, Vec<u8>) {
    let (order, half): (u8, fn(u16) -> [u8; 2]) = if architecture.big_endian {
        (2, u16::to_be_bytes)
    } else {
        (1, u16::to_le_bytes)
    };
    let class = (architecture.pointer_width / 32) as u8;
    let machine = half(architecture.elf_machine);
    let magic = [MAGIC, &[class, order], &[0; 10], &half(2), &machine].concat();
    let mask = [&[0xff; 6][..], &[0; 10], &half(!1), &[0xff; 2]].concat();
    (magic, mask)
}

fn interpreter_of<'a, H: FileHeader<Endian = Endianness>>(
    data: impl ReadRef<'a>,
) -> Option<String> {
    let header = H::parse(data).ok()?;
    let endian = header.endian().ok()?;
    let mut segments = header.program_headers(endian, data).ok()?.iter();
    let path = segments.find_map(|segment| segment.interpreter(endian, data).ok()?)?;
    Some(String::from_utf8_lossy(path).into_owned())
}
