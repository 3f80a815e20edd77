//! A program that is checked again and again while it is edited.

use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use trimaran_check::{Parsed, Program};
use trimaran_files::paths;
use trimaran_packages::Fetching;
use trimaran_syntax::{Diagnostic, FileId, Sources};

use crate::Diagnostics;
use crate::load::Loader;
use crate::modules::Buffers;
use crate::project::{Project, Standing};

/// Keeps what it has parsed and checked of one program. After an edit it checks the bodies in the
/// edited files, and those that depend on a declaration which has changed. It never runs git or writes a lock file.
///
/// It must be used, and dropped, inside [`on_big_stack`](crate::on_big_stack).
pub struct Session {
    entry: PathBuf,
    buffers: Buffers,
    loader: Loader,
    checker: trimaran_check::Session,
    /// The errors of the last check. Nothing unless the loader still holds what that saw.
    errors: Option<Vec<Diagnostic>>,
}

/// What a [`Session`] found when it last checked.
#[derive(Clone, Copy)]
pub struct Snapshot<'a> {
    pub(crate) loader: &'a Loader,
    pub(crate) checker: &'a trimaran_check::Session,
    pub(crate) errors: &'a [Diagnostic],
}

impl Session {
    /// A session for the program or library that starts at the file `entry`. Nothing is read yet.
    pub fn new(entry: &Path) -> Session {
        Session {
            entry: absolute(entry),
            buffers: Buffers::new(),
            loader: Loader::new(),
            checker: trimaran_check::Session::default(),
            errors: None,
        }
    }

    /// Has `text` stand in for the file at `path`, which need not exist.
    pub fn set_text(&mut self, path: &Path, text: &str) {
        self.buffers.insert(absolute(path), text.to_owned());
    }

    /// Goes back to what is on disk at `path`.
    pub fn clear_text(&mut self, path: &Path) {
        self.buffers.remove(&absolute(path));
    }

    /// Reads the files again and checks them, also those that do not parse. It fails only if a file
    /// cannot be read or a manifest is wrong.
    pub fn check(&mut self) -> Result<Snapshot<'_>, Diagnostics> {
        self.load()?;
        self.loader.add_whole_library();
        self.errors = Some(check_loaded(&mut self.checker, &self.loader));
        Ok(self.snapshot().expect("it has just been checked"))
    }

    /// The files that the program reads or looks for: its modules, embedded files, C files,
    /// manifests and lock file. It is checked only if that takes knowing what it embeds.
    pub fn files(&mut self) -> Result<Vec<PathBuf>, Diagnostics> {
        let project = self.load()?;
        let sources = &self.loader.sources;
        if self
            .loader
            .origins()
            .any(|(id, _)| sources.file(id).text.contains("embed"))
        {
            self.check()?;
        }
        let read = crate::files_read(&self.loader, &project.manifests);
        Ok([read, project.native_files()?].concat())
    }

    fn load(&mut self) -> Result<Project, Diagnostics> {
        let project = Project::at(&self.entry, Fetching::Forbidden)?;
        self.errors = None;
        self.loader.clear();
        project.load(&mut self.loader, &self.buffers)?;
        Ok(project)
    }

    /// What the last check found, unless that could not read the files.
    pub fn snapshot(&self) -> Option<Snapshot<'_>> {
        Some(Snapshot {
            loader: &self.loader,
            checker: &self.checker,
            errors: self.errors.as_ref()?,
        })
    }
}

impl<'a> Snapshot<'a> {
    /// The errors or, if there is none, the warnings. They are in the order of the sources.
    pub fn diagnostics(self) -> &'a [Diagnostic] {
        self.program()
            .map_or(self.errors, |program| &program.warnings)
    }

    /// The typed tree, if there is no error.
    pub fn program(self) -> Option<&'a Program> {
        self.shared_program().map(Arc::as_ref)
    }

    /// The same, as the interpreter takes it.
    pub fn shared_program(self) -> Option<&'a Arc<Program>> {
        let program = self.checker.outcome()?.as_ref().ok();
        program.filter(|_| self.errors.is_empty())
    }

    /// The names of the functions and constants whose bodies were not known from an earlier check.
    pub fn checked_anew(self) -> &'a [String] {
        self.checker.checked_anew()
    }

    /// The texts that all spans point into.
    pub fn sources(self) -> &'a Arc<Sources> {
        &self.loader.sources
    }

    /// What the checker was given.
    pub fn input(self) -> Parsed<'a> {
        self.loader.input()
    }

    /// The absolute path of a file. Nothing for one of the library's.
    pub fn path_of(self, file: FileId) -> Option<&'a Path> {
        self.loader.origin(file)?.file.as_deref()
    }

    /// The file at `path`, if it is a part of the program.
    pub fn file_at(self, path: &Path) -> Option<FileId> {
        let path = Some(absolute(path));
        let mut origins = self.loader.origins();
        Some(origins.find(|(_, origin)| origin.file == path)?.0)
    }

    /// Whether a file is a git dependency's, and so not the user's to change.
    pub fn is_fetched(self, file: FileId) -> bool {
        let origin = self.loader.origin(file);
        origin.is_some_and(|origin| origin.standing == Standing::Fetched)
    }
}

/// Gives the errors of the parser and of the checker, which repeats some of the parser's.
pub(crate) fn check_loaded(
    checker: &mut trimaran_check::Session,
    loader: &Loader,
) -> Vec<Diagnostic> {
    let mut errors = loader.syntax_errors();
    errors.extend(
        checker
            .check(loader.input())
            .as_ref()
            .err()
            .into_iter()
            .flatten()
            .cloned(),
    );
    errors.sort_by_key(|error| error.span);
    errors.dedup_by_key(|error| error.span);
    errors
}

fn absolute(path: &Path) -> PathBuf {
    paths::tidy(&path::absolute(path).unwrap_or(path.to_owned()))
}
