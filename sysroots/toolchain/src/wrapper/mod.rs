//! `cc`, `c++`, `ar` and `ranlib` for one target, as other compilers and build systems call them.
//!
//! Each is a small script. The compilers start Trimaran's binary with a file of settings, which
//! holds all that the run has found out about the driver, so that a call asks nothing again.

mod call;
mod compile;
mod link;
mod rules;
mod serve;
mod text;

use std::ffi::OsStr;
use std::path::{self, Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs, io, process};

use serde::{Deserialize, Serialize};
use trimaran_cache::Digest;
use trimaran_files::{folders, overwrite};
use trimaran_process::{shell_line, write_executable};
use trimaran_sysroots::{Driver, DriverKind, Sysroot};
use trimaran_targets::Target;

use crate::{Error, LinkFlags, Toolchain};
pub use serve::serve_wrapper;

/// The hidden subcommand that must call [`serve_wrapper`].
pub const WRAPPER: &str = "__cc";

/// The file that a compiler leaves beside itself once it has made an object or a program.
const USED: &str = "cc.used";

/// Whether the compilers in `folder` have made anything since they were written.
pub fn were_wrappers_used(folder: &Path) -> bool {
    folder.join(USED).exists()
}

/// The paths of a target's tools.
#[derive(Debug, Clone)]
pub struct Wrappers {
    /// Compiles and links C.
    pub cc: PathBuf,
    /// Compiles and links C++.
    pub cxx: PathBuf,
    /// Makes static libraries.
    pub ar: PathBuf,
    /// Indexes them.
    pub ranlib: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Settings {
    target: Target,
    driver: Driver,
    sysroot: Option<Sysroot>,
    linker_script: Option<PathBuf>,
    root: PathBuf,
    cache: Option<PathBuf>,
    /// Trimaran and the driver as they were. Scripts in a build folder may outlive both.
    programs: Vec<(PathBuf, Option<Digest>)>,
    run: Digest,
}

impl Toolchain {
    /// Writes the wrappers into `folder`. Paths in their cache keys start at `root`.
    pub fn write_wrappers(&self, folder: &Path, root: &Path) -> Result<Wrappers, Error> {
        self.prepare_driver(&LinkFlags::default())?;
        self.write_wrappers_in(folder, root).map_err(|error| {
            let folder = folder.display();
            Error::Toolchain(format!("cannot write the compilers into {folder}: {error}"))
        })
    }

    fn write_wrappers_in(&self, folder: &Path, root: &Path) -> io::Result<Wrappers> {
        let (folder, program) = (path::absolute(folder)?, env::current_exe()?);
        fs::create_dir_all(&folder)?;
        let _ = fs::remove_file(folder.join(USED));
        let cache = folders::cache().filter(|_| self.driver.identity.is_some());
        let programs = self.driver.programs().into_iter().chain([program.clone()]);
        let programs = programs.filter(|_| cache.is_some());
        let with_digest = |path: PathBuf| Ok((path.clone(), self.context.files.digest(&path)?));
        let settings = Settings {
            target: self.target.clone(),
            driver: (*self.driver).clone(),
            sysroot: self.sysroot.clone(),
            linker_script: self.linker_script.clone(),
            root: path::absolute(root)?,
            programs: programs.map(with_digest).collect::<io::Result<_>>()?,
            cache,
            run: Digest::of_value((process::id(), SystemTime::now())),
        };
        let settings_file = folder.join("cc.settings");
        let settings = postcard::to_stdvec(&settings).map_err(io::Error::other)?;
        overwrite(&settings_file, &settings)?;

        let compiler = |name: &str| {
            let words: [&OsStr; 4] = [
                program.as_ref(),
                WRAPPER.as_ref(),
                settings_file.as_ref(),
                name.as_ref(),
            ];
            write_script(&folder.join(name), &shell_line(words))
        };
        let archiver = |name| write_script(&folder.join(name), &self.archiver(name));
        Ok(Wrappers {
            cc: compiler("cc")?,
            cxx: compiler("c++")?,
            ar: archiver("ar")?,
            ranlib: archiver("ranlib")?,
        })
    }

    /// The shell line of an `ar` or a `ranlib` that knows the target's objects.
    fn archiver(&self, name: &str) -> String {
        if let (DriverKind::Zig, Some(zig)) = (self.driver.kind, &self.driver.compiler) {
            return shell_line([zig, name]);
        }
        let llvms = (self.driver.kind == DriverKind::Clang).then(|| format!("llvm-{name}"));
        let mut names = llvms.into_iter().chain([name.to_owned()]);
        let found = names.find_map(|name| self.driver.program(&self.context, &name));
        // The plain name could be this very script. With this one, the shell says what is missing.
        shell_line([found.unwrap_or_else(|| format!("llvm-{name}").into())])
    }
}

/// A script that is right already is left alone, or build systems would start over.
fn write_script(path: &Path, line: &str) -> io::Result<PathBuf> {
    let script = format!("#!/bin/sh\nexec {line} \"$@\"\n");
    if !fs::read(path).is_ok_and(|old| old == script.as_bytes()) {
        let draft = path.with_added_extension(process::id().to_string());
        write_executable(&draft, script.as_bytes())?;
        fs::rename(draft, path)?;
    }
    Ok(path.to_owned())
}
