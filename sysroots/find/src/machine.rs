//! Tells whether a binary is for a target's machine.

use object::{BinaryFormat, Object};
use trimaran_targets::{ObjectFormat, Target};

/// What a binary is, if it is not for the target's machine.
pub fn other_machine<'a>(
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
