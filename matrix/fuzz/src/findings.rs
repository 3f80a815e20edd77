//! The folder that findings are kept in. No file in it is ever replaced.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};
use std::sync::Mutex;

use trimaran_cache::Digest;

use crate::Error;
use crate::subject::{CaseFiles, Finding};

/// The folder of a campaign's findings.
pub struct Findings {
    folder: PathBuf,
    /// The files that this campaign's findings are in.
    kept: Mutex<Vec<PathBuf>>,
}

/// A finding on disk.
pub struct Kept {
    /// Its source.
    pub file: PathBuf,
    /// How long that is.
    pub lines: usize,
    /// The flags with which `trimaran matrix` shows it.
    pub flags: Vec<String>,
    /// How it fails.
    pub message: String,
}

impl Findings {
    /// Fails now if a finding could not be saved later. The folder is made for the first one.
    pub fn in_folder(folder: &Path) -> Result<Findings, Error> {
        let findings = Findings {
            folder: folder.to_owned(),
            kept: Mutex::default(),
        };
        let writable = path::absolute(folder).and_then(|folder| {
            let nearest = folder.ancestors().find(|it| it.symlink_metadata().is_ok());
            tempfile::tempfile_in(nearest.unwrap_or(&folder))
        });
        writable.map_err(|source| findings.error(source))?;
        Ok(findings)
    }

    /// Gives nothing if this campaign has an equal finding already.
    pub(crate) fn keep(&self, Finding { case, failure }: &Finding) -> Result<Option<Kept>, Error> {
        let mut kept = self.kept.lock().unwrap();
        let sources = case.sources();
        let digest = Digest::of(&sources).to_string();
        let stem = format!("{}-{}", failure.symptom.word(), &digest[..8]);
        let file = self
            .save(&stem, case)
            .map_err(|source| self.error(source))?;
        if kept.contains(&file) {
            return Ok(None);
        }
        kept.push(file.clone());
        Ok(Some(Kept {
            file,
            lines: sources.trim_ascii().split(|&byte| byte == b'\n').count(),
            flags: failure.flags(),
            message: failure.message.clone(),
        }))
    }

    /// Takes the first name that is free or that holds this case already.
    fn save(&self, stem: &str, case: &CaseFiles) -> io::Result<PathBuf> {
        fs::create_dir_all(&self.folder)?;
        let numbered = (2u32..).map(|number| format!("{stem}-{number}"));
        for name in [stem.to_owned()].into_iter().chain(numbered) {
            let path = self.folder.join(name);
            let (source, expected) = case.paths(&path);
            let files = case.files(&path);
            let is_free = |file: &Path| file.symlink_metadata().is_err();
            if is_free(&expected) && files.iter().all(|(file, _)| is_free(file)) {
                for (file, contents) in &files {
                    self.create(file, contents)?;
                }
                return Ok(source);
            }
            // The footer names a seed, so it differs between equal findings.
            let has_program = fs::read(&source).is_ok_and(|it| it.starts_with(&case.program));
            let is_there =
                |(file, contents): &(_, _)| fs::read(file).is_ok_and(|it| it == *contents);
            let has_others = files[1..].iter().all(is_there);
            if has_program && has_others && is_free(&expected) == case.expected.is_none() {
                return Ok(source);
            }
        }
        unreachable!("the numbers do not run out")
    }

    fn create(&self, path: &Path, contents: &[u8]) -> io::Result<()> {
        let mut file = tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(&self.folder)?;
        file.write_all(contents)?;
        fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
        file.persist_noclobber(path)?;
        Ok(())
    }

    fn error(&self, source: io::Error) -> Error {
        let folder = self.folder.clone();
        Error::Findings { folder, source }
    }
}
