//! All that a cell's verdict depends on beside its program, or why that cannot be known.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use memchr::memmem;
use object::{Object, ObjectSegment};
use regex::Regex;
use serde::{Deserialize, Serialize};
use trimaran_cache::Digest;
use trimaran_config::Input;
use trimaran_engine::{Engine, PlannedCell};
use trimaran_model::Oracle;
use walkdir::WalkDir;

use crate::Column;

/// Why a cell's inputs cannot all be known.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Unknown {
    #[error("a build system's test may read any file")]
    Project,
    #[error("its reference may read any file")]
    Reference,
    #[error("`check-asm` reads assembly, which is not cached")]
    Assembly,
    #[error("`cwd` lets it read your files")]
    WorkingFolder,
    #[error("`args`, `env` or `stdin` holds a path outside its working folder; `files` needs none")]
    Path,
    #[error("its stdin, its expected file or one of `files` is no readable regular file")]
    Unreadable,
    #[error("its runner is a command or a script of yours, or is given a path")]
    Runner,
    #[error("its program loads shared libraries")]
    SharedLibraries,
    #[error("its program holds the project's path")]
    RootInProgram,
}

/// The digests of what a cell is given and held against.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inputs {
    trimaran: Option<Digest>,
    settings: Digest,
    runner: Option<Digest>,
    /// Its stdin and `files`.
    files: Digest,
    /// Its expected file, and the source that holds its directives.
    expectations: Digest,
    /// The cells that it must agree with.
    mates: Digest,
}

impl Inputs {
    /// `case` holds the cell and the others of its case. `runner` is from [`runner_digest`].
    pub fn of(
        engine: &Engine,
        cell: &PlannedCell,
        case: &[&PlannedCell],
        runner: Result<Digest, Unknown>,
    ) -> Result<Inputs, Unknown> {
        check_confined(cell, engine.root())?;
        let setup = &cell.setup;
        let digest = |file: &Path| {
            let digest = engine.context.files.digest(file);
            digest.ok().flatten().ok_or(Unknown::Unreadable)
        };
        let stdin = match &setup.stdin {
            Some(Input::File(file)) => Some(digest(file)?),
            Some(Input::Text(_)) | None => None,
        };
        let reads_expected = setup.has_expected && cell.oracle() == Oracle::Expected;
        let expected = reads_expected.then(|| digest(&setup.expected));
        let directives = setup.check.as_ref().map(|_| digest(&cell.case.source));
        let mates = case.iter().filter(|it| must_agree(cell) && must_agree(it));
        // The derived form names every setting, so a new one cannot be left out.
        let settings = format!(
            "{:?}",
            (&**setup, &setup.copies, &cell.case.test, cell.oracle())
        );
        Ok(Inputs {
            trimaran: engine.context.identity,
            settings: Digest::of(settings.as_bytes()),
            runner: cell.runner().map(|_| runner).transpose()?,
            files: Digest::of_value((stdin, copied_files(engine, cell)?)),
            expectations: Digest::of_value((expected.transpose()?, directives.transpose()?)),
            mates: Digest::of_value(Vec::from_iter(mates.map(|mate| Column::of(mate)))),
        })
    }

    /// The first thing that differs, as a phrase.
    pub fn difference(&self, earlier: &Inputs) -> Option<&'static str> {
        let parts = [
            (self.trimaran == earlier.trimaran, "Trimaran"),
            (self.runner == earlier.runner, "its runner"),
            (self.settings == earlier.settings, "its settings"),
            (self.files == earlier.files, "its stdin or `files`"),
            (
                self.expectations == earlier.expectations,
                "its expected output",
            ),
            (self == earlier, "the cells that it must agree with"),
        ];
        parts
            .into_iter()
            .find(|(is_same, _)| !is_same)
            .map(|(_, what)| what)
    }
}

/// Whether only the case's other cells say what it must print.
pub fn must_agree(cell: &PlannedCell) -> bool {
    cell.oracle() == Oracle::Nothing
}

/// The digest of what runs the programs of the cell's target.
pub fn runner_digest(engine: &Engine, cell: &PlannedCell) -> Result<Digest, Unknown> {
    let runner = cell.tools.runner.iter().flatten().next();
    let runner = runner.filter(|it| !it.capabilities().needs_callers_variables);
    let words = runner.ok_or(Unknown::Runner)?.words();
    let mut binary = None;
    if let [program, arguments @ ..] = &words[..] {
        let mut start = [0; 4];
        let read = File::open(program).and_then(|mut file| file.read_exact(&mut start));
        if read.is_err() || start != *b"\x7fELF" || arguments.iter().any(|it| leads_outside(it)) {
            return Err(Unknown::Runner);
        }
        let digest = engine.context.files.digest(program.as_ref());
        binary = Some(digest.ok().flatten().ok_or(Unknown::Runner)?);
    }
    let factor = engine.toolbox.table.options(cell.target()).timeout_factor;
    Ok(Digest::of_value((cell.target(), words, binary, factor)))
}

/// Fails for a program that depends on more than its own bytes.
pub fn check_program(program: &[u8], root: &Path) -> Result<(), Unknown> {
    let holds_root = |bytes| memmem::find(bytes, root.as_os_str().as_encoded_bytes()).is_some();
    let names_root = if program.starts_with(b"\0asm") {
        holds_root(program)
    } else {
        // Debug information may name the root too, but the program never sees that.
        let file = object::File::parse(program).ok();
        let file = file.filter(|_| trimaran_runners::is_static(program));
        let file = file.ok_or(Unknown::SharedLibraries)?;
        file.segments()
            .any(|segment| segment.data().map_or(true, holds_root))
    };
    if names_root {
        return Err(Unknown::RootInProgram);
    }
    Ok(())
}

/// Fails unless all that the cell is shown lies in its new working folder. A program that is given
/// the path of one file may well read those beside it, as an interpreter does for an import.
fn check_confined(cell: &PlannedCell, root: &Path) -> Result<(), Unknown> {
    let (setup, root) = (&cell.setup, root.to_string_lossy());
    let mut words = setup.args.iter().chain(setup.env.iter().map(|(_, it)| it));
    let stdin_names_root = matches!(&setup.stdin, Some(Input::Text(text)) if text.contains(&*root));
    if cell.case.is_of_project {
        Err(Unknown::Project)
    } else if cell.case.reference.is_some() {
        Err(Unknown::Reference)
    } else if setup.check_asm.is_some() {
        Err(Unknown::Assembly)
    } else if setup.cwd.is_some() {
        Err(Unknown::WorkingFolder)
    } else if stdin_names_root || words.any(|it| it.contains(&*root) || leads_outside(it)) {
        Err(Unknown::Path)
    } else {
        Ok(())
    }
}

/// Whether a word may hold an absolute path, also after a flag or in a list, or one that goes up.
fn leads_outside(word: &str) -> bool {
    static OUTSIDE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:^|[ -,:-@\[-^`{-~\t\n])(?:-[0-9A-Za-z_-]*)?/|\.\.").expect("it is valid")
    });
    word.contains(['/', '.']) && OUTSIDE.is_match(word)
}

/// The name, mode and digest of all that `files` copies.
fn copied_files(engine: &Engine, cell: &PlannedCell) -> Result<Digest, Unknown> {
    let describe = |entry: walkdir::DirEntry| -> Option<(PathBuf, u32, Option<Digest>)> {
        let mode = entry.metadata().ok()?.permissions().mode();
        let digest = engine.context.files.digest(entry.path()).ok()?;
        Some((entry.into_path(), mode, digest))
    };
    let mut all = Vec::new();
    for copy in &cell.setup.copies {
        let walk = WalkDir::new(engine.root().join(&copy.from)).follow_links(true);
        let entries = walk.sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|entry| entry.file_name() != ".trimaran") {
            all.push(entry.ok().and_then(describe).ok_or(Unknown::Unreadable)?);
        }
    }
    Ok(Digest::of_value(all))
}

#[cfg(test)]
mod tests {
    use super::leads_outside;

    #[test]
    fn a_path_is_found_wherever_it_stands_in_a_word() {
        for word in [
            "/a",
            "--in=/a",
            "-I/a",
            "-isystem/a",
            "a:/b",
            "@/a",
            "x -L/a",
            "{\"f\":\"/a\"}",
            "a/../..",
        ] {
            assert!(leads_outside(word), "{word}");
        }
        for word in [
            "",
            "a.txt",
            "./a",
            "data/a",
            "--in=data/a",
            "my-data/a",
            "é/a",
            "1.5",
        ] {
            assert!(!leads_outside(word), "{word}");
        }
    }
}
