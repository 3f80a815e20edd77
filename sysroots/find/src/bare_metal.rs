//! Installs the distribution's qemu-system and picolibc without root.
//!
//! The packages are only unpacked, and only as far as a target needs. Installing them would also
//! bring a cross gcc, and may remove another version's tools from the machine.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Component, Path, PathBuf};

use trimaran_files::folders;
use trimaran_targets::{Board, Target};

use crate::apt::Apt;
use crate::picolibc::{self, LIBRARIES, OF_DISTRIBUTION};
use crate::{PackageError, Picolibc, qemu};

/// Installs parts for bare metal. It fetches apt's lists once for all of them.
pub struct Installer {
    apt: Apt,
    data: PathBuf,
    _lists: tempfile::TempDir,
}

impl Installer {
    /// Fetches the lists.
    pub fn open() -> Result<Installer, PackageError> {
        let no_folder = || io::Error::other("there is no data folder: set HOME or XDG_DATA_HOME");
        let data = folders::data().ok_or_else(no_folder)?;
        fs::create_dir_all(&data)?;
        let lists = tempfile::tempdir_in(&data)?;
        Ok(Installer {
            apt: Apt::open(lists.path().join("apt"), None)?,
            data,
            _lists: lists,
        })
    }

    /// Puts the target's C library where [`Picolibc::find`] looks. It appears whole or not at all.
    pub fn install_picolibc(&self, target: &Target) -> Result<(), PackageError> {
        let board = board_of(target);
        let package = format!("picolibc-{}", board.picolibc);
        let package = self.first_known(&[&package])?;
        let staging = tempfile::tempdir_in(&self.data)?;
        let (unpacked, new) = (staging.path().join("unpacked"), staging.path().join("new"));

        // The package has the libraries of every CPU, which take up to a gigabyte.
        let prefix = Path::new(".").join(OF_DISTRIBUTION).join(board.picolibc);
        let folders = picolibc::library_folders(board);
        let is_needed = |name: &&Path| {
            let is_in = |folder: &PathBuf| LIBRARIES.iter().any(|it| folder.join(it) == *name);
            let stays_inside = name
                .components()
                .all(|it| matches!(it, Component::Normal(_)));
            stays_inside && (name.starts_with("include") || folders.iter().any(is_in))
        };
        self.apt.read_files(&[&package], |path, entry| {
            let name = path.strip_prefix(&prefix).ok().filter(is_needed);
            if let Some(name) = name.filter(|_| entry.header().entry_type().is_file()) {
                let path = unpacked.join(name);
                fs::create_dir_all(path.parent().unwrap_or(&unpacked))?;
                entry.unpack(path)?;
            }
            Ok(())
        })?;

        let found = Picolibc::below(&unpacked, board);
        let found = found.ok_or_else(|| lacks(package, format!("a picolibc for {target}")))?;
        fs::create_dir_all(new.join("lib"))?;
        fs::rename(found.include, new.join("include"))?;
        for (path, name) in found.libraries.iter().zip(LIBRARIES) {
            fs::rename(path, new.join("lib").join(name))?;
        }
        let folder = picolibc::folder(board).expect("there is a data folder");
        fs::create_dir_all(folder.parent().unwrap_or(&self.data))?;
        // A whole one is another `setup`'s, which has just ended. Anything else is damaged.
        if Picolibc::below(&folder, board).is_none() {
            let _ = fs::rename(&folder, staging.path().join("damaged"));
            fs::rename(new, folder)?;
        }
        Ok(())
    }

    /// Puts the target's emulator into [`qemu::system_folder`], beside those of its shared
    /// libraries that the machine lacks.
    pub fn install_emulator(&self, target: &Target) -> Result<(), PackageError> {
        let package = self.first_known(board_of(target).qemu_packages)?;
        let staging = tempfile::tempdir_in(&self.data)?;
        let (libraries, programs) = (staging.path().join("lib"), staging.path().join("bin"));
        fs::create_dir(&libraries)?;
        fs::create_dir(&programs)?;

        // The machine's loader fits only the machine's own C library.
        let is_library = |name: &&String| name.contains("lib") && *name != "libc6";
        let lacking = self.apt.lacking_for(&package)?;
        let lacking: Vec<&str> = lacking
            .iter()
            .filter(is_library)
            .map(String::as_str)
            .collect();
        self.apt.read_files(&lacking, |path, entry| {
            let name = path.file_name().unwrap_or_default();
            let to = libraries.join(name);
            let is_shared = name.to_string_lossy().split('.').any(|part| part == "so");
            if !is_shared || to.symlink_metadata().is_ok() {
                return Ok(());
            }
            match entry.link_name()? {
                Some(real) => symlink(real.file_name().unwrap_or_default(), to),
                None => entry.unpack(to).map(drop),
            }
        })?;

        // One package has the emulators of both ARM targets.
        let emulators = Target::all().filter(|it| it.board().is_some());
        let emulators: Vec<String> = emulators.map(|it| it.emulator()).collect();
        self.apt.read_files(&[&package], |path, entry| {
            let is_it = |name: &&String| path == Path::new("./usr/bin").join(name);
            match emulators.iter().find(is_it) {
                Some(name) if entry.header().entry_type().is_file() => {
                    entry.unpack(programs.join(name)).map(drop)
                }
                _ => Ok(()),
            }
        })?;
        if !programs.join(target.emulator()).is_file() {
            return Err(lacks(package, target.emulator()));
        }

        // An emulator counts as installed once it is there, so its libraries go first.
        let folder = qemu::system_folder().expect("there is a data folder");
        fs::create_dir_all(&folder)?;
        qemu::move_into_place(&libraries, &folder)?;
        Ok(qemu::move_into_place(&programs, &folder)?)
    }

    fn first_known(&self, packages: &[&str]) -> Result<String, PackageError> {
        let known = packages.iter().find(|package| self.apt.has(package));
        known
            .map(|name| (*name).to_owned())
            .ok_or_else(|| PackageError::NoPackage {
                package: packages.join(" or "),
                said: self.apt.complaints.clone(),
            })
    }
}

fn board_of(target: &Target) -> &'static Board {
    target.board().expect("the target is bare metal")
}

fn lacks(package: String, what: String) -> PackageError {
    PackageError::NotInPackage { package, what }
}
