//! Universal files for macOS, which hold a program or a library for each architecture.

use object::macho::{self, FatArch32, FatHeader};
use object::{BigEndian, U32, pod};
use trimaran_targets::Target;

/// Each slice starts on a page of 16 KiB, which is the largest that macOS has.
const ALIGNMENT_BITS: u32 = 14;

/// Gives nothing if the file would pass the 4 GiB that its header can describe.
pub fn join(slices: &[(&Target, &[u8])]) -> Option<Vec<u8>> {
    let number = |value: usize| Some(U32::new(BigEndian, u32::try_from(value).ok()?));
    let header = FatHeader {
        magic: U32::new(BigEndian, macho::FAT_MAGIC),
        nfat_arch: number(slices.len())?,
    };
    let mut headers = pod::bytes_of(&header).to_vec();
    let mut file = vec![0; headers.len() + slices.len() * size_of::<FatArch32>()];
    for (target, bytes) in slices {
        let (cpu, subtype) = match target.architecture.name {
            "x86_64" => (macho::CPU_TYPE_X86_64, macho::CPU_SUBTYPE_X86_64_ALL.into()),
            _ => (macho::CPU_TYPE_ARM64, macho::CPU_SUBTYPE_ARM64_ALL.into()),
        };
        file.resize(file.len().next_multiple_of(1 << ALIGNMENT_BITS), 0);
        headers.extend(pod::bytes_of(&FatArch32 {
            cputype: U32::new(BigEndian, cpu),
            cpusubtype: U32::new(BigEndian, subtype),
            offset: number(file.len())?,
            size: number(bytes.len())?,
            align: U32::new(BigEndian, ALIGNMENT_BITS),
        }));
        file.extend(*bytes);
    }
    file[..headers.len()].copy_from_slice(&headers);
    Some(file)
}
