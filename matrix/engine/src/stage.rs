//! The place where one program runs: a copy of it, and an empty folder to work in.
//!
//! Making and deleting those costs more than a small native program takes to run. So a stage that
//! its program left exactly as it found it serves the next one, under a new name.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fs, io};

use trimaran_context::{BuildContext, ScratchFolder};
use trimaran_process::{rewrite_executable, write_executable};

const WORK: &str = "work";

pub struct Stage {
    folder: ScratchFolder,
    program: String,
    /// How it looked when it was new.
    looks: Vec<Look>,
}

/// A file's name within the stage, its inode, mode, owner and number of links.
type Look = (PathBuf, [u64; 4]);

#[derive(Default)]
pub struct Stages {
    spare: Mutex<Vec<Stage>>,
}

impl Stages {
    /// The program is a copy, which it may do with as it likes, and which no eviction can take.
    pub fn take(&self, context: &BuildContext, name: &str, program: &[u8]) -> io::Result<Stage> {
        let spare = {
            let mut spare = self.spare.lock().unwrap();
            let at = spare.iter().position(|stage| stage.program == name);
            at.map(|at| spare.swap_remove(at))
        };
        if let Some(mut stage) = spare
            && stage.folder.rename().is_ok()
            && rewrite_executable(&stage.executable(), program).is_ok()
        {
            return Ok(stage);
        }
        let folder = context.scratch()?;
        fs::create_dir(folder.join(WORK))?;
        write_executable(&folder.join(name), program)?;
        Ok(Stage {
            looks: looks(&folder)?,
            program: name.to_owned(),
            folder,
        })
    }

    pub fn give_back(&self, stage: Stage) {
        if looks(&stage.folder).is_ok_and(|looks| looks == stage.looks) {
            self.spare.lock().unwrap().push(stage);
        }
    }
}

impl Stage {
    pub fn executable(&self) -> PathBuf {
        self.folder.join(&self.program)
    }

    pub fn work(&self) -> PathBuf {
        self.folder.join(WORK)
    }
}

fn looks(folder: &Path) -> io::Result<Vec<Look>> {
    // One more than a new stage has is enough to tell it from one.
    let walk = walkdir::WalkDir::new(folder).follow_root_links(false);
    let look = |entry: walkdir::Result<walkdir::DirEntry>| {
        let entry = entry?;
        let found = entry.metadata()?;
        let name = entry.path().strip_prefix(folder).unwrap_or(folder);
        let facts = [
            found.ino(),
            found.mode().into(),
            found.uid().into(),
            found.nlink(),
        ];
        Ok((name.to_owned(), facts))
    };
    walk.into_iter().take(4).map(look).collect()
}
