//! The prefix that is kept, and the light copies of it that programs run in.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::Path;

use tempfile::TempDir;
use trimaran_process::{Command, Supervisors, wait_for_lock};
use walkdir::WalkDir;

use super::crashes::WATCHED_CALLS;
use super::programs::{self, Programs};
use super::server::Server;
use crate::Error;

/// Holds the version of the Wine that made the prefix. It is written last.
const MADE_BY: &str = "made-by";

/// Makes the kept prefix first, unless this Wine has done so before.
pub fn light_copy(
    programs: &Programs,
    kept: &Path,
    supervisors: &Supervisors,
) -> Result<TempDir, Error> {
    let version = programs.version(supervisors)?;
    let is_made = || fs::read_to_string(kept.join(MADE_BY)).is_ok_and(|made| made == version);
    if !is_made() {
        fs::create_dir_all(kept).map_err(trouble(kept))?;
        let turn = File::create(kept.with_extension("lock")).map_err(trouble(kept))?;
        wait_for_lock(&turn)?;
        if !is_made() {
            make(programs, kept, supervisors)?;
            fs::write(kept.join(MADE_BY), &version).map_err(trouble(kept))?;
        }
    }
    copy(kept).map_err(|error| {
        Error::Toolchain(format!(
            "cannot copy Wine's prefix to the temporary folder: {error}. If {} is damaged, \
             delete it",
            kept.display()
        ))
    })
}

fn make(programs: &Programs, prefix: &Path, supervisors: &Supervisors) -> Result<(), Error> {
    let emptied = fs::remove_dir_all(prefix).and_then(|()| fs::create_dir(prefix));
    emptied.map_err(trouble(prefix))?;
    let run = |command: Command| match supervisors.run(&command)? {
        finished if finished.succeeded() => Ok(()),
        finished => Err(Error::Toolchain(format!(
            "cannot make Wine's prefix in {}: `{command}` {}\n{}",
            prefix.display(),
            finished.ending,
            finished.said()
        ))),
    };
    let _server = Server::start(programs, prefix)?;
    run(programs::command(&programs.wine, prefix).args(["wineboot", "--init"]))?;
    // Asked to stop, the server writes the registry.
    run(programs::command(&programs.server, prefix).arg("--kill"))
}

/// The registry and the user's folders are the copy's own. The system's files are shared.
fn copy(kept: &Path) -> io::Result<TempDir> {
    let folder = TempDir::with_prefix_in("trimaran-wine-", std::env::temp_dir().canonicalize()?)?;
    let copy = folder.path();
    for registry in ["system.reg", "userdef.reg"] {
        fs::copy(kept.join(registry), copy.join(registry))?;
    }
    let settings = [fs::read(kept.join("user.reg"))?, WATCHED_CALLS.into()];
    fs::write(copy.join("user.reg"), settings.concat())?;
    for entry in WalkDir::new(kept.join("drive_c/users")) {
        let entry = entry?;
        if let Ok(path) = entry.path().strip_prefix(kept)
            && !entry.file_type().is_file()
        {
            fs::create_dir_all(copy.join(path))?;
        }
    }
    symlink(kept.join("drive_c/windows"), copy.join("drive_c/windows"))?;
    fs::create_dir(copy.join("dosdevices"))?;
    symlink("../drive_c", copy.join("dosdevices/c:"))?;
    symlink("/", copy.join("dosdevices/z:"))?;
    Ok(folder)
}

fn trouble(prefix: &Path) -> impl Fn(io::Error) -> Error {
    move |error| {
        let prefix = prefix.display();
        Error::Toolchain(format!("cannot make Wine's prefix in {prefix}: {error}"))
    }
}
