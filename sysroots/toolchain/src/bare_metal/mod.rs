//! What a program for bare metal is built with: picolibc, start code and a linker script.
//!
//! The start code is in `c/`. It is compiled like any source, and then kept with the scripts in a
//! folder that is named after their contents. To the rest of a link they are ordinary files.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use trimaran_cache::Digest;
use trimaran_files::paths::folder_of;
use trimaran_files::{folders, overwrite};
use trimaran_sysroots::Picolibc;
use trimaran_targets::{Board, Profile};

use crate::flags::parse;
use crate::{Compilation, Error, Source, Toolchain};

macro_rules! files {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("c/", $name)))),*]
    };
}

const START: &str = include_str!("c/start.c");
const INCLUDED: &[(&str, &str)] = files![
    "aarch64.c",
    "board.h",
    "command_line.c",
    "ending.c",
    "files.c",
    "memory.c",
    "riscv64.c",
    "streams.c",
    "thumbv7m.c"
];
const LAYOUT: &str = include_str!("picolibc.ld");

/// The script that the linker is given. Its folder is searched first, so its name must be none that
/// a user's script would include.
const SCRIPT: &str = "trimaran-link.ld";

/// Asked for these, zig would look for a C library of its own. picolibc has the first two in one
/// archive, and a program that needs the others fails on the symbol that it lacks.
const NO_SUCH_LIBRARIES: &[&str] = &["c", "m", "c++", "unwind"];

/// The part of a toolchain that only bare metal has.
pub(crate) struct BareMetal {
    board: &'static Board,
    picolibc: Picolibc,
    /// The folder with the start code and the scripts, once a link has needed it.
    start_files: OnceLock<Result<PathBuf, Error>>,
}

impl BareMetal {
    pub fn new(board: &'static Board, picolibc: Picolibc) -> BareMetal {
        BareMetal {
            board,
            picolibc,
            start_files: OnceLock::new(),
        }
    }

    /// zig takes C for a board to be freestanding, where `main` is a function like any other.
    pub fn compile_flags(&self) -> [String; 3] {
        let include = self.picolibc.include.display().to_string();
        ["-fhosted".into(), "-isystem".into(), include]
    }
}

impl Toolchain {
    /// Makes the files that [`Toolchain::with_board`] names.
    pub(crate) fn prepare_board(&self) -> Result<(), Error> {
        if self.target.board().is_some() {
            let covered = self.driver.covers(&self.target, self.sysroot.as_ref());
            covered.map_err(|missing| Error::Toolchain(missing.0))?;
        }
        if let Some(bare) = &self.bare_metal {
            let made = bare
                .start_files
                .get_or_init(|| self.write_start_files(bare));
            made.as_ref().map_err(Error::clone)?;
        }
        Ok(())
    }

    /// The words of a link with what bare metal adds. On any other target they stay as they are.
    pub(crate) fn with_board(&self, words: Vec<String>) -> Vec<String> {
        let Some(bare) = &self.bare_metal else {
            return words;
        };
        let Some(Ok(folder)) = bare.start_files.get() else {
            return words;
        };
        let has = |flags: [&str; 2]| words.iter().any(|word| flags.contains(&word.as_str()));
        let path = |path: &Path| path.display().to_string();
        // Of two scripts zig takes the later, and so one that is among the words.
        let mut line = vec![
            "-T".into(),
            path(&folder.join(SCRIPT)),
            "-Wl,-z,norelro".into(),
        ];
        for flag in parse(&words) {
            let library = flag.value_of("-l");
            if !library.is_some_and(|name| NO_SUCH_LIBRARIES.contains(&name)) {
                line.extend_from_slice(flag.0);
            }
        }
        if !has(["-nostdlib", "-nostartfiles"]) {
            line.push(path(&folder.join("start.o")));
        }
        if !has(["-nostdlib", "-nodefaultlibs"]) {
            line.extend(bare.picolibc.libraries.iter().map(|it| path(it)));
        }
        line.retain(|word| word != "-nostartfiles");
        line
    }

    /// The folders that the script has the linker search, in their order.
    pub(crate) fn script_folders(&self) -> Vec<PathBuf> {
        let bare = self.bare_metal.as_ref();
        let start_files = bare.and_then(|bare| bare.start_files.get()?.as_deref().ok());
        let own = self.linker_script.as_deref().map(folder_of);
        start_files.into_iter().chain(own).map(Into::into).collect()
    }

    fn write_start_files(&self, bare: &BareMetal) -> Result<PathBuf, Error> {
        let object = self.compile(Compilation {
            source: Source::Text {
                name: "start.c",
                bytes: START.as_bytes(),
                beside: INCLUDED,
            },
            cflags: &["-ffunction-sections", "-fdata-sections"].map(String::from),
            profile: Profile::Release,
            assembly: false,
            timeout: Duration::from_secs(300),
        })?;
        let memory = match &self.linker_script {
            Some(own) => format!(
                "SEARCH_DIR(\"{}\")\nINCLUDE \"{}\"\n",
                folder_of(own).display(),
                own.display()
            ),
            None => memory_of(bare.board),
        };
        let no_folder =
            || Error::Toolchain("there is no data folder: set HOME or XDG_DATA_HOME".into());
        let name = Digest::of_value((&object.bytes, LAYOUT, &memory)).to_string();
        let folder = folders::data().ok_or_else(no_folder)?;
        let folder = folder.join("start-files").join(name);
        let script = format!("SEARCH_DIR(\"{}\")\n{memory}", folder.display());
        for (name, bytes) in [
            ("start.o", &object.bytes[..]),
            ("picolibc.ld", LAYOUT.as_bytes()),
            (SCRIPT, script.as_bytes()),
        ] {
            let path = folder.join(name);
            if !fs::read(&path).is_ok_and(|old| old == bytes) {
                let written = fs::create_dir_all(&folder).and_then(|()| overwrite(&path, bytes));
                written.map_err(|error| {
                    Error::Toolchain(format!("cannot write {}: {error}", path.display()))
                })?;
            }
        }
        Ok(folder)
    }
}

/// The script for the board that QEMU emulates unless it is told otherwise.
fn memory_of(board: &Board) -> String {
    let ((flash, flash_size), (ram, ram_size)) = (board.flash, board.ram);
    format!(
        "__flash = {flash:#x};\n__flash_size = {flash_size:#x};\n\
         __ram = {ram:#x};\n__ram_size = {ram_size:#x};\nINCLUDE picolibc.ld\n"
    )
}
