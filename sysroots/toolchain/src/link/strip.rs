//! Takes out of a linked program what it does not need to run, and what would differ between two
//! links of the same objects.
//!
//! zig cannot be asked to do this: it would build its C library a second time.

use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};
use object::read::pe::PeFile64;
use object::{Endian, Endianness, FileKind, LittleEndian, elf, pe, pod};

/// A program that is laid out in a way not foreseen here stays as it is.
pub fn strip(program: Vec<u8>) -> Vec<u8> {
    let stripped = match FileKind::parse(&*program) {
        Ok(FileKind::Elf32) => strip_elf::<elf::FileHeader32<Endianness>>(&program),
        Ok(FileKind::Elf64) => strip_elf::<elf::FileHeader64<Endianness>>(&program),
        Ok(FileKind::Pe64) => without_stamps(&program),
        _ => strip_wasm(&program),
    };
    stripped.unwrap_or(program)
}

/// Linkers put the sections that are not loaded last, so the file is cut off before them.
fn strip_elf<H: FileHeader<Endian = Endianness>>(program: &[u8]) -> Option<Vec<u8>> {
    let header = H::parse(program).ok()?;
    let endian = header.endian().ok()?;
    let table = header.sections(endian, program).ok()?;
    table.section_by_name(endian, b".symtab")?;
    let sections = table.iter().as_slice();
    let is_loaded = |section: &H::SectionHeader| section.sh_flags(endian).contains(elf::SHF_ALLOC);
    let kept = &sections[..=sections.iter().rposition(is_loaded)?];
    if !kept[1..].iter().all(is_loaded) {
        return None;
    }

    let segments = header.program_headers(endian, program).ok()?;
    let end_of = |segment: &H::ProgramHeader| {
        let (start, size) = segment.file_range(endian);
        (start + size) as usize
    };
    let loaded = segments.iter().filter(|s| s.p_type(endian) == elf::PT_LOAD);
    let end = loaded.map(end_of).max()?;
    let mut output = program.get(..end)?.to_vec();
    // RISC-V has a segment for its attributes, which are not loaded.
    for segment in segments.iter().filter(|segment| end_of(segment) > end) {
        output.get_mut(range_of(segment, program))?.fill(0);
    }

    // The names that are kept stay where they are in their table.
    let names = sections.get(header.shstrndx(endian, program).ok()? as usize)?;
    output.resize(end + names.data(endian, program).ok()?.len(), 0);
    for section in kept.iter().chain([names]) {
        let name = table.section_name(endian, section).ok()?;
        output[end + section.sh_name(endian) as usize..][..name.len()].copy_from_slice(name);
    }

    let word = size_of::<H::Word>();
    let table_start = output.len().next_multiple_of(word);
    output.resize(table_start, 0);
    output.extend(pod::bytes_of_slice(kept));
    let sh_offset = output.len() + 8 + 2 * word;
    output.extend(pod::bytes_of(names));
    let (e_shoff, e_shnum, e_shstrndx) = (24 + 2 * word, 36 + 3 * word, 38 + 3 * word);
    for (field, width, value) in [
        (sh_offset, word, end),
        (e_shoff, word, table_start),
        (e_shnum, 2, kept.len() + 1),
        (e_shstrndx, 2, kept.len()),
    ] {
        let field = &mut output[field..][..width];
        field.copy_from_slice(&(value as u64).to_le_bytes()[..width]);
        if endian.is_big_endian() {
            field.reverse();
        }
    }
    Some(output)
}

/// A Windows program without its time stamp, its checksum and its record of a PDB file.
pub fn without_stamps(program: &[u8]) -> Option<Vec<u8>> {
    let file = PeFile64::parse(program).ok()?;
    let headers = file.nt_headers();
    let mut stamps = vec![
        range_of(&headers.file_header.time_date_stamp, program),
        range_of(&headers.optional_header.check_sum, program),
    ];
    if let Some(directory) = file.data_directory(pe::IMAGE_DIRECTORY_ENTRY_DEBUG) {
        let records = directory.data(program, &file.section_table()).ok()?;
        for record in pod::slice_from_all_bytes::<pe::ImageDebugDirectory>(records).ok()? {
            let start = record.pointer_to_raw_data.get(LittleEndian) as usize;
            stamps.push(start..start + record.size_of_data.get(LittleEndian) as usize);
            stamps.push(range_of(record, program));
        }
        stamps.push(range_of(directory, program));
    }
    let mut output = program.to_vec();
    for stamp in stamps {
        output.get_mut(stamp)?.fill(0);
    }
    Some(output)
}

/// A module is a row of sections, each an id, a length and its contents. Names and debug
/// information are in the custom ones, whose id is 0 and whose contents start with their name.
fn strip_wasm(program: &[u8]) -> Option<Vec<u8>> {
    let header = b"\0asm\x01\0\0\0";
    let mut rest = object::Bytes(program.strip_prefix(header)?);
    let mut output = header.to_vec();
    while !rest.is_empty() {
        let start = rest.0;
        let id = *rest.read::<u8>().ok()?;
        let length = rest.read_uleb128().ok()?;
        let mut contents = rest.read_bytes(length as usize).ok()?;
        let is_unneeded = id == 0 && {
            let length = contents.read_uleb128().ok()?;
            let name = contents.read_bytes(length as usize).ok()?.0;
            name == b"name" || name.starts_with(b".debug")
        };
        if !is_unneeded {
            output.extend(&start[..start.len() - rest.len()]);
        }
    }
    Some(output)
}

/// Where a structure that was parsed in place lies in its file.
fn range_of<T>(part: &T, file: &[u8]) -> std::ops::Range<usize> {
    let start = std::ptr::from_ref(part).addr() - file.as_ptr().addr();
    start..start + size_of::<T>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_loses_its_names_and_keeps_its_other_sections() {
        let header = &b"\0asm\x01\0\0\0"[..];
        let (types, own) = (b"\x01\x81\x00\x00", b"\x00\x05\x03own!");
        let module = [header, b"\x00\x05\x04name", types, own].concat();
        assert_eq!(strip(module), [header, types, own].concat());

        let cut_short = [header, b"\x01\x09"].concat();
        assert_eq!(strip(cut_short.clone()), cut_short);
    }
}
