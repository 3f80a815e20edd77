//! The place where one program runs: a copy of it, and an empty folder to work in.

use std::path::PathBuf;
use std::{fs, io};

use trimaran_context::{BuildContext, ScratchFolder};
use trimaran_process::write_executable;

pub struct Stage {
    pub executable: PathBuf,
    pub work: PathBuf,
    _folder: ScratchFolder,
}

impl Stage {
    /// The program is a copy, which it may do with as it likes, and which no eviction can take.
    pub fn new(context: &BuildContext, name: &str, program: &[u8]) -> io::Result<Stage> {
        let folder = context.scratch()?;
        let (executable, work) = (folder.join(name), folder.join("work"));
        fs::create_dir(&work)?;
        write_executable(&executable, program)?;
        Ok(Stage {
            executable,
            work,
            _folder: folder,
        })
    }
}
