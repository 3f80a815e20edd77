//! The dynamic loader, whose failures are the toolchain's and not the program's.

use std::path::{Path, PathBuf};

use trimaran_process::{Ending, Finished};
use trimaran_targets::Target;

use crate::{Error, elf, messages};

/// Which of `roots`, or else `/`, holds the loader that the program asks for. Looking first
/// matters: QEMU's own complaint is an exit code like any other.
pub fn root<'a>(
    target: &Target,
    program: &[u8],
    roots: &'a [PathBuf],
) -> Result<Option<&'a Path>, Error> {
    let Some(loader) = elf::interpreter(program) else {
        return Ok(None);
    };
    let mut roots = roots.iter().map(PathBuf::as_path).chain([Path::new("/")]);
    let root = roots.find(|root| root.join(loader.trim_start_matches('/')).is_file());
    root.map(Some)
        .ok_or_else(|| missing(target, &format!("dynamic loader {loader}")))
}

pub fn missing(target: &Target, what: &str) -> Error {
    let debian = target.architecture.debian;
    let remedy = if target.system().needs_loader {
        format!("run `apt-get install libc6-{debian}-cross`")
    } else {
        "link static libraries only".to_owned()
    };
    Error::Toolchain(format!(
        "the {what} of {target} is missing: {remedy}, or set `sysroot` in trimaran.toml"
    ))
}

/// Fails with the loader's complaint if the program never started.
pub fn check(finished: &Finished) -> Result<(), Error> {
    let complaint = messages::last_lines(finished).find(|line| match finished.ending {
        Ending::Exited(127) => {
            line.contains(": error while loading shared libraries: ")
                || (line.starts_with("Error relocating ") && line.ends_with("symbol not found"))
        }
        Ending::Exited(1) => line.contains(": version `GLIBC_") && line.contains("' not found"),
        _ => false,
    });
    complaint.map_or(Ok(()), |words| Err(not_loaded(&words)))
}

pub fn not_loaded(words: &str) -> Error {
    Error::Toolchain(format!("the program could not be loaded: {words}"))
}
