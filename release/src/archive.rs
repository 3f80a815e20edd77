//! Archives whose bytes depend on their files' paths and contents, and on nothing of the machine.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;
use std::sync::Arc;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use trimaran_targets::ArchiveFormat;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::Epoch;

/// A file in an archive.
#[derive(Debug, Clone)]
pub struct Entry {
    /// Below the archive's one folder.
    pub path: String,
    pub executable: bool,
    pub bytes: Arc<[u8]>,
}

/// The ending of an archive's name.
pub fn extension(format: ArchiveFormat) -> &'static str {
    match format {
        ArchiveFormat::TarGz => ".tar.gz",
        ArchiveFormat::Zip => ".zip",
    }
}

/// Writes `entries`, in their order, below `folder`.
pub fn write(
    format: ArchiveFormat,
    output: impl Write + Seek,
    folder: &str,
    entries: &[Entry],
    epoch: Epoch,
) -> io::Result<()> {
    let files = entries.iter().map(|e| (format!("{folder}/{}", e.path), e));
    match format {
        ArchiveFormat::TarGz => write_tar_gz(output, files, epoch),
        ArchiveFormat::Zip => write_zip(output, files, epoch),
    }
}

/// Unpacks the archive at `path` into the folder `into`.
pub fn unpack(format: ArchiveFormat, path: &Path, into: &Path) -> io::Result<()> {
    let file = File::open(path)?;
    match format {
        ArchiveFormat::TarGz => tar::Archive::new(GzDecoder::new(file)).unpack(into),
        ArchiveFormat::Zip => Ok(ZipArchive::new(file)?.extract(into)?),
    }
}

/// A header that says nothing of this machine.
pub fn tar_header(kind: tar::EntryType, mode: u32, size: usize, epoch: Epoch) -> tar::Header {
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(kind);
    header.set_size(size as u64);
    header.set_mode(mode);
    header.set_uid(0);
    header.set_gid(0);
    header.set_mtime(epoch.0.into());
    header
}

impl Entry {
    /// Its permissions.
    pub fn mode(&self) -> u32 {
        if self.executable { 0o755 } else { 0o644 }
    }
}

fn write_tar_gz<'a>(
    output: impl Write,
    files: impl Iterator<Item = (String, &'a Entry)>,
    epoch: Epoch,
) -> io::Result<()> {
    let mut archive = tar::Builder::new(GzEncoder::new(output, Compression::best()));
    for (path, entry) in files {
        let mut header = tar_header(
            tar::EntryType::Regular,
            entry.mode(),
            entry.bytes.len(),
            epoch,
        );
        archive.append_data(&mut header, path, &*entry.bytes)?;
    }
    archive.into_inner()?.finish()?.flush()
}

fn write_zip<'a>(
    output: impl Write + Seek,
    files: impl Iterator<Item = (String, &'a Entry)>,
    epoch: Epoch,
) -> io::Result<()> {
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(epoch.for_zip());
    let mut archive = ZipWriter::new(output);
    for (path, entry) in files {
        archive.start_file(path, options.unix_permissions(entry.mode()))?;
        archive.write_all(&entry.bytes)?;
    }
    archive.finish()?.flush()
}
