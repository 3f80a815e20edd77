//! Replaces a file in one step, so that it is whole at every moment, even while it is executed.

use std::fs::{self, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::NamedTempFile;

use crate::{Destination, paths};

/// The mode of a new file that is no program, before the umask.
pub(crate) const ORDINARY_MODE: u32 = 0o666;

/// Replaces whatever is at `path`, keeping its permissions and any symbolic link to it.
///
/// This is for a file that the user asked to have replaced, as with `--bless`, and for the files
/// in Trimaran's own folders. The result counts as the user's: no [`Output`](crate::Output)
/// will replace it.
pub fn overwrite(path: &Path, contents: &[u8]) -> io::Result<()> {
    Destination::of(path)?.write(contents)
}

impl Destination {
    pub(crate) fn write(&self, contents: &[u8]) -> io::Result<()> {
        match self {
            Destination::Discarded => Ok(()),
            Destination::Stdout => {
                let mut stdout = io::stdout().lock();
                stdout.write_all(contents)?;
                stdout.flush()
            }
            Destination::Stream(path) => {
                let mut stream = OpenOptions::new().append(true).open(path)?;
                stream.write_all(contents)
            }
            Destination::File(path) => {
                let draft = draft(path, contents, ORDINARY_MODE)?;
                if let Ok(old) = fs::metadata(path) {
                    draft.as_file().set_permissions(old.permissions())?;
                }
                draft.persist(path)?;
                Ok(())
            }
        }
    }
}

/// A hidden file beside `path` that holds `contents`. The umask applies to `mode`.
pub(crate) fn draft(path: &Path, contents: &[u8], mode: u32) -> io::Result<NamedTempFile> {
    let mut draft = tempfile::Builder::new()
        .prefix(".trimaran-")
        .permissions(Permissions::from_mode(mode))
        .tempfile_in(paths::folder_of(path))?;
    draft.as_file_mut().write_all(contents)?;
    Ok(draft)
}
