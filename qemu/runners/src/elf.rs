//! What an ELF executable needs before it can start.

use object::read::elf::{ElfFile, FileHeader, ProgramHeader};
use object::{Endianness, File};

/// The dynamic loader that a program asks for. A static program, or one that is no ELF, has none.
pub fn interpreter(program: &[u8]) -> Option<String> {
    match File::parse(program).ok()? {
        File::Elf32(file) => interpreter_of(&file),
        File::Elf64(file) => interpreter_of(&file),
        _ => None,
    }
}

/// Whether a program is an ELF file that starts without a loader.
pub fn is_static(program: &[u8]) -> bool {
    program.starts_with(b"\x7fELF") && interpreter(program).is_none()
}

fn interpreter_of<H: FileHeader<Endian = Endianness>>(file: &ElfFile<H>) -> Option<String> {
    let mut headers = file.elf_program_headers().iter();
    let path = headers.find_map(|header| header.interpreter(file.endian(), file.data()).ok()?)?;
    Some(String::from_utf8_lossy(path).into_owned())
}
