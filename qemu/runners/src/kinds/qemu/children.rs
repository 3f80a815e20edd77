//! Starts QEMU for a foreign program that another program execs.

use std::convert::Infallible;
use std::env;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use trimaran_process::{Binfmt, Exec};

use super::Qemu;
use crate::{elf, loader};

/// How a shell and a dynamic loader end when they cannot start a program.
const NOT_STARTED: i32 = 127;

const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";

/// Becomes QEMU if the kernel started this binary in a foreign program's place, and else returns.
/// A binary that runs a [`Runner`](crate::Runner)'s commands calls this before anything else.
pub fn emulate_if_asked() {
    let Some(exec) = Exec::asked() else { return };
    let Err(error) = exec.and_then(emulate);
    eprintln!("{}{error}", loader::CHILD_NOT_STARTED);
    std::process::exit(NOT_STARTED);
}

fn emulate(exec: Exec) -> io::Result<Infallible> {
    let qemu: Qemu = postcard::from_bytes(&exec.settings).map_err(io::Error::other)?;
    let mut words: Vec<OsString> = vec![qemu.program.clone().into()];
    let mut variables: Vec<(OsString, OsString)> = env::vars_os().collect();
    if let Some(loader) = elf::interpreter_of_file(&exec.program)? {
        let root = loader::root_of(&qemu.target, &loader, &qemu.loader_roots);
        words.extend(["-L".into(), root.map_err(io::Error::other)?.into()]);
        extend_library_path(&mut variables, &qemu.library_path);
    }
    let mut inherited = Vec::new();
    for (name, value) in variables {
        let variable = [&*name, &value].join(OsStr::new("="));
        // One that `-E` would split still reaches the program by inheritance.
        if super::acts_on_qemu(&name.to_string_lossy()) && !variable.as_bytes().contains(&b',') {
            words.extend(["-E".into(), variable]);
        } else {
            inherited.push(variable);
        }
    }
    words.extend(["-0".into(), exec.argv0]);
    words.extend(qemu.args.iter().map(OsString::from));
    words.extend(["--".into(), exec.program.into()]);
    words.extend(exec.args);
    Exec::continue_as(&words, &inherited)
}

/// The target's folders come after those that the parent chose, as a system's own do.
fn extend_library_path(variables: &mut Vec<(OsString, OsString)>, folders: &[PathBuf]) {
    for folder in folders {
        match variables.iter_mut().find(|(name, _)| name == LIBRARY_PATH) {
            None => variables.push((LIBRARY_PATH.into(), folder.into())),
            Some((_, path)) if path.is_empty() => path.push(folder),
            Some((_, path)) if env::split_paths(path).any(|listed| listed == *folder) => {}
            Some((_, path)) => path.extend([OsStr::new(":"), folder.as_os_str()]),
        }
    }
}

impl Qemu {
    /// The format of the target's programs. This machine's own have none: a rule for them would
    /// also catch the shell, and QEMU itself.
    pub(super) fn format(&self) -> Option<Binfmt> {
        if self.target.is_native() {
            return None;
        }
        let (magic, mask) = elf::magic_and_mask(self.target.architecture);
        Some(Binfmt {
            magic,
            mask,
            settings: postcard::to_stdvec(self).ok()?,
        })
    }
}
