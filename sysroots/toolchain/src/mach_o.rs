//! What can be known of a macOS program on a machine that cannot run it.

use object::read::macho::{LoadCommandData, MachHeader, MachOFile64};
use object::{BigEndian, Endianness, macho};
use sha2::{Digest, Sha256};
use trimaran_targets::Target;

/// Checks the header and, on aarch64, where macOS runs nothing unsigned, the signature.
pub fn check(target: &Target, program: &[u8]) -> Result<(), String> {
    let file = MachOFile64::<Endianness>::parse(program).map_err(damaged)?;
    let (header, endian) = (file.macho_header(), file.endian());
    let cpu = match target.architecture.name {
        "aarch64" => macho::CPU_TYPE_ARM64,
        _ => macho::CPU_TYPE_X86_64,
    };
    if header.cputype(endian) != cpu {
        return Err("its Mach-O header names another CPU".into());
    }
    if header.filetype(endian) != macho::MH_EXECUTE {
        return Err("its Mach-O header is not that of an executable".into());
    }

    let mut commands = Vec::new();
    let mut rest = file.macho_load_commands().map_err(damaged)?;
    while let Some(command) = rest.next().map_err(damaged)? {
        commands.push(command);
    }
    let find = |kind| commands.iter().find(|command| command.cmd() == kind);
    find(macho::LC_MAIN).ok_or("it has no entry point")?;
    if cpu == macho::CPU_TYPE_ARM64 {
        let signature = find(macho::LC_CODE_SIGNATURE).ok_or("it has no signature")?;
        check_signature(signature, endian, program)?;
    }
    Ok(())
}

/// An ad-hoc signature is the hash of each page of the file, up to the signature itself.
fn check_signature(
    command: &LoadCommandData<Endianness>,
    endian: Endianness,
    program: &[u8],
) -> Result<(), String> {
    let command: &macho::LinkeditDataCommand<_> = command.data().map_err(damaged)?;
    let signature = command.code_signature(endian, program).map_err(damaged)?;
    let mut blobs = signature.blobs().flatten();
    let directory = blobs.find_map(|blob| blob.code_directory().transpose());
    let directory = directory.ok_or("its signature lists no hashes")?;
    let directory = directory.map_err(damaged)?;
    let header = directory.header();
    if !header.flags.get(BigEndian).contains(macho::CS_ADHOC)
        || header.hash_type != macho::CS_HASHTYPE_SHA256
        || !(12..=16).contains(&header.page_size)
    {
        return Err("its signature is not an ad-hoc one with SHA-256 hashes of pages".into());
    }

    let signed = &program[..command.dataoff.get(endian) as usize];
    let pages = signed.chunks(1 << header.page_size);
    if directory.code_limit() != signed.len() as u64
        || header.n_code_slots.get(BigEndian) as usize != pages.len()
    {
        return Err("its signature does not cover the whole file".into());
    }
    for (index, page) in (0..).zip(pages) {
        if directory.code_hash(index).map_err(damaged)? != &Sha256::digest(page)[..] {
            return Err(format!("its signature does not match page {index}"));
        }
    }
    Ok(())
}

fn damaged(error: object::Error) -> String {
    format!("it is no sound Mach-O file ({error})")
}
