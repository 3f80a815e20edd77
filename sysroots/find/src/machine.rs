//! Tells whether a binary is for a target's machine.

use object::read::elf::FileHeader;
use object::{BinaryFormat, File, Object};
use trimaran_targets::{ObjectFormat, Target};

/// What a binary is, if it is not for the target's machine.
pub fn other_machine<'a>(
    file: &File<'a, impl object::ReadRef<'a>>,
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
    let same_machine = match file {
        File::Elf32(elf) => elf.elf_header().e_machine(elf.endian()).0 == architecture.elf_machine,
        File::Elf64(elf) => elf.elf_header().e_machine(elf.endian()).0 == architecture.elf_machine,
        _ => architecture.name == machine,
    };
    let fits = same_machine
        && file.is_64() == (architecture.pointer_width == 64)
        && file.is_little_endian() != architecture.big_endian
        && file.format() == format;
    (!fits).then(|| format!("{:?} for {machine}", file.format()))
}
