//! Files, folders and links.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{Seek, SeekFrom, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::Path;
use std::sync::Arc;

use trimaran_check::{Intrinsic, OsError};

use super::errors::Outcome;
use super::handles::{Native, Resource};
use super::{Os, lock};
use crate::value::{Value, ill_typed};

// The flags of `os_file_open`.
const READ: i64 = 1;
const WRITE: i64 = 2;
const APPEND: i64 = 4;
const CREATE: i64 = 8;
const TRUNCATE: i64 = 16;
const EXCLUSIVE: i64 = 32;

impl Os<'_> {
    pub(super) fn on_path(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Outcome {
        use Intrinsic::*;
        match (intrinsic, arguments) {
            (OsReadFile, [file]) => self.fetched = fs::read(path(file))?,
            (OsWriteFile, [file, bytes, append]) => {
                let how = if append.as_bool() { APPEND } else { TRUNCATE };
                open(path(file), WRITE | CREATE | how)?.write_all(bytes.as_bytes())?;
            }
            (OsRemoveFile, [file]) => fs::remove_file(path(file))?,
            (OsRename, [from, to]) => fs::rename(path(from), path(to))?,
            (OsCreateDir, [folder]) => fs::create_dir(path(folder))?,
            (OsRemoveDir, [folder]) => fs::remove_dir(path(folder))?,
            (OsFileRemoveTree, [folder]) => fs::remove_dir_all(path(folder))?,
            (OsReadDir, [folder]) => {
                self.fetched.clear();
                for entry in fs::read_dir(path(folder))? {
                    self.fetched.extend(entry?.file_name().as_bytes());
                    self.fetched.push(0);
                }
            }
            (OsIsDir, [file]) => return Ok(fs::metadata(path(file))?.is_dir().into()),
            (OsFileMetadata, [file, follows]) if follows.as_bool() => {
                self.fetch_metadata(&fs::metadata(path(file))?);
            }
            (OsFileMetadata, [file, _]) => self.fetch_metadata(&fs::symlink_metadata(path(file))?),
            (OsFileSetMode, [file, mode]) => {
                fs::set_permissions(path(file), Permissions::from_mode(mode.as_int() as u32))?;
            }
            (OsFileSymlink, [target, link]) => symlink(path(target), path(link))?,
            (OsFileHardLink, [original, link]) => fs::hard_link(path(original), path(link))?,
            (OsFileReadLink, [link]) => {
                self.fetched = fs::read_link(path(link))?.into_os_string().into_vec();
            }
            (OsFileCanonicalize, [file]) => {
                self.fetched = fs::canonicalize(path(file))?.into_os_string().into_vec();
            }
            (OsFileOpen, [file, flags]) => return self.open(path(file), flags.as_int()),
            (_, [handle, rest @ ..]) => return self.on_file(intrinsic, handle.as_int(), rest),
            _ => ill_typed(),
        }
        Ok(0)
    }

    fn open(&self, path: &Path, flags: i64) -> Outcome {
        let file = Arc::new(open(path, flags)?);
        let native = match file.metadata()?.file_type() {
            kind if kind.is_dir() => return Err(OsError::IsADirectory.into()),
            kind if kind.is_file() => Native::RegularFile(file),
            _ => Native::Device(file),
        };
        Ok(lock(&self.shared.handles).add(Resource {
            can_read: flags & READ != 0,
            can_write: flags & WRITE != 0,
            ..Resource::new(native)
        }))
    }

    fn on_file(&mut self, intrinsic: Intrinsic, handle: i64, arguments: &[Value]) -> Outcome {
        use Intrinsic::*;
        let mut handles = lock(&self.shared.handles);
        let resource = handles.get(handle)?;
        if matches!(intrinsic, OsFileSetLen | OsFileSync) && !resource.can_write {
            return Err(OsError::PermissionDenied.into());
        }
        resource.forget_unread()?;
        let file = match &resource.native {
            Native::Device(_) if intrinsic == OsFileSeek => return Err(OsError::Unsupported.into()),
            Native::RegularFile(file) | Native::Device(file) => file,
            _ => ill_typed(),
        };
        match (intrinsic, arguments) {
            (OsFileStatus, []) => {
                let metadata = file.metadata()?;
                drop(handles);
                self.fetch_metadata(&metadata);
            }
            (OsFileSeek, [offset, origin]) => {
                let to = match origin.as_int() {
                    0 => SeekFrom::Start(offset.as_int() as u64),
                    1 => SeekFrom::Current(offset.as_int()),
                    _ => SeekFrom::End(offset.as_int()),
                };
                return Ok(file.as_ref().seek(to)? as i64);
            }
            (OsFileSetLen, [length]) => file.set_len(length.as_int() as u64)?,
            (OsFileSync, []) => file.sync_all()?,
            _ => ill_typed(),
        }
        Ok(0)
    }

    fn fetch_metadata(&mut self, it: &Metadata) {
        let kinds = [it.is_file(), it.is_dir(), it.is_symlink(), true];
        let kind = kinds.iter().take_while(|&&is_it| !is_it).count();
        let modified = it.mtime().saturating_mul(1_000_000_000);
        self.fetch_words(&[
            kind as i64,
            it.len() as i64,
            modified.saturating_add(it.mtime_nsec()),
            (it.mode() & 0o7777).into(),
            it.nlink() as i64,
            it.dev() as i64,
            it.ino() as i64,
        ]);
    }
}

fn open(path: &Path, flags: i64) -> Outcome<File> {
    let has = |flag| flags & flag != 0;
    let file = File::options()
        .read(has(READ))
        .write(has(WRITE))
        .append(has(APPEND))
        .create(has(CREATE))
        .truncate(has(TRUNCATE))
        .create_new(has(EXCLUSIVE))
        .open(path)?;
    Ok(file)
}

pub fn path(value: &Value) -> &Path {
    Path::new(OsStr::from_bytes(value.as_bytes()))
}
