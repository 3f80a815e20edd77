//! Decides which files go with a command, and gives the command the other machine's paths.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use trimaran_files::paths;
use trimaran_process::{Command, Environment};

use crate::files::Copies;
use crate::{Error, mentions, program};

/// The variables that name a folder to write to, which the other machine may not have.
const OWN_FOLDERS: [&str; 2] = ["HOME", "TMPDIR"];

/// Where a process finds its own descriptors.
const DESCRIPTORS: [&str; 2] = ["/dev/fd", "/proc/self/fd"];

/// A command as the other machine is to run it.
pub struct Luggage {
    pub command: Command,
    /// The working folder, by this machine's path.
    pub dir: PathBuf,
    /// The program, its stdin and what its arguments and variables name, outside shared folders.
    /// Some may not exist yet.
    pub paths: Vec<PathBuf>,
}

struct Packer<'a> {
    copies: &'a Copies,
    folders: &'a [PathBuf],
    paths: Vec<PathBuf>,
}

/// A path in one of `folders` is this machine's. Any other, such as `/dev/null`, is the other's.
/// `home` is an empty folder there.
pub fn pack(
    command: &Command,
    folders: &[PathBuf],
    copies: &Copies,
    home: &Path,
) -> Result<Luggage, Error> {
    let mut packer = Packer {
        copies,
        folders,
        paths: Vec::new(),
    };
    let dir = paths::tidy(command.dir.as_deref().unwrap_or("/".as_ref()).as_ref());
    for argument in &command.args {
        packer.refuse_channels(argument, &dir)?;
        packer.take_relative(argument, &dir);
    }
    let variables = program::variables(command).into_iter();
    let variables = variables.map(|(name, value)| {
        let is_folder = OWN_FOLDERS.iter().any(|it| name == *it);
        if is_folder && env::var_os(&name).as_ref() == Some(&value) {
            (name, home.into())
        } else if name == "PATH" {
            (name, packer.translate_search_path(&value))
        } else {
            (name, packer.translate(&value))
        }
    });
    let environment = Environment::Only(variables.collect());
    let command = Command {
        environment,
        program: packer.translate(&command.program),
        argv0: command.argv0.as_ref().map(|name| packer.translate(name)),
        args: command.args.iter().map(|it| packer.translate(it)).collect(),
        dir: Some(copies.there(&dir).into()),
        stdin: command.stdin.as_ref().map(|it| packer.translate(it)),
        ..command.clone()
    };
    let mut paths = packer.paths;
    paths.sort();
    paths.dedup();
    Ok(Luggage {
        command,
        dir,
        paths,
    })
}

/// A shell's `<(command)` is the path of a descriptor that only this machine's programs inherit.
pub fn refuse_descriptors(command: &Command) -> Result<(), Error> {
    let is_descriptor = |path: &&Path| {
        let number = DESCRIPTORS.iter().find_map(|it| path.strip_prefix(it).ok());
        let number = number.and_then(|it| it.to_str()?.parse::<u32>().ok());
        number.is_some_and(|number| number > 2)
    };
    let mut names = command.args.iter().flat_map(|argument| names_in(argument));
    match names.find(is_descriptor) {
        Some(path) => Err(Error::LocalChannel(path.to_owned())),
        None => Ok(()),
    }
}

/// An argument, and its part after `=`.
fn names_in(argument: &OsStr) -> impl Iterator<Item = &Path> {
    let whole = argument.as_bytes();
    let value = whole.splitn(2, |&byte| byte == b'=').nth(1);
    let names = [whole].into_iter().chain(value);
    names.map(|name| Path::new(OsStr::from_bytes(name)))
}

impl Luggage {
    /// Gives the program `folder` for its temporary files, unless it has one. In the machine's own
    /// they would outlast the connection.
    pub fn default_temporary_folder(&mut self, folder: &Path) {
        if let Environment::Only(variables) = &mut self.command.environment {
            variables.insert(0, ("TMPDIR".into(), folder.into()));
        }
    }
}

impl Packer<'_> {
    fn translate(&mut self, word: &OsStr) -> OsString {
        let mut found = mentions::find(word, self.folders);
        // A program that is pointed at the temporary folder has no use for all that is in it.
        found.retain(|it| !self.copies.is_shared(&it.path) && it.path != env::temp_dir());
        self.paths
            .extend(found.iter().map(|it| paths::tidy(&it.path)));
        let starts = found.iter().map(|it| it.start);
        mentions::with_prefix(word, starts, self.copies.prefix())
    }

    /// The caller's own tools may lie in the temporary folder, and are of no use on the other machine.
    fn translate_search_path(&mut self, value: &OsStr) -> OsString {
        let callers = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
        let mut folders = Vec::new();
        for folder in env::split_paths(value) {
            let is_users = |it: &PathBuf| *it != env::temp_dir() && folder.starts_with(it);
            if callers.contains(&folder) && !self.folders.iter().any(is_users) {
                folders.push(folder.into_os_string());
            } else {
                folders.push(self.translate(folder.as_os_str()));
            }
        }
        folders.join(":".as_ref())
    }

    /// A program that names a pipe means to talk through it, and would wait for ever at its copy.
    fn refuse_channels(&self, argument: &OsStr, dir: &Path) -> Result<(), Error> {
        for name in names_in(argument) {
            let path = paths::tidy(&dir.join(name));
            let is_ours = name.is_relative()
                || self.copies.is_shared(&path)
                || self.folders.iter().any(|it| path.starts_with(it));
            if is_ours && self.copies.is_local_channel(&path) {
                return Err(Error::LocalChannel(path));
            }
        }
        Ok(())
    }

    /// Takes the files that an argument names from the working folder.
    fn take_relative(&mut self, argument: &OsStr, dir: &Path) {
        for name in names_in(argument) {
            let path = paths::tidy(&dir.join(name));
            // An output that is yet to be written needs its folder.
            let is_path =
                path.exists() || name.components().count() > 1 && paths::folder_of(&path).is_dir();
            // `..` may be the whole home folder.
            let is_too_wide = dir.starts_with(&path)
                && (path == env::temp_dir() || !self.folders.iter().any(|it| path.starts_with(it)));
            if name.is_relative()
                && !name.as_os_str().is_empty()
                && is_path
                && !is_too_wide
                && !self.copies.is_shared(&path)
            {
                self.paths.push(path);
            }
        }
    }
}
