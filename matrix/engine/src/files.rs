//! `files`: what is copied into a cell's working folder.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use trimaran_config::{Error, SourceGlob};
use trimaran_files::paths;
use trimaran_producers::{Case, Globs, matches_nothing};

/// One file to copy.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Copied {
    /// Its path from the root.
    pub from: PathBuf,
    /// Its path from the working folder.
    pub to: PathBuf,
}

/// The files and folders that one glob of a case names. Each keeps its path from where the glob
/// starts: the source's folder for `{dir}/…` and for a comment's own files, and otherwise the root.
pub fn find(
    globs: &mut Globs,
    root: &Path,
    glob: &SourceGlob,
    case: &Case,
) -> Result<Vec<Copied>, Error> {
    let template = &glob.template;
    for (index, meaning) in glob.globs.iter().enumerate() {
        let is_beside = index + 1 < glob.globs.len() || template.text.starts_with("{dir}/");
        let start = if is_beside {
            paths::folder_of(&case.source)
        } else {
            Path::new("")
        };
        let mut copies = Vec::new();
        for from in globs.find(root, meaning, &template.place)? {
            let to = paths::relative(&paths::tidy(&root.join(start)), &root.join(&from));
            if to.components().any(|step| step == Component::ParentDir) {
                let message = format!("{} would lie outside the working folder", from.display());
                let help =
                    "a file keeps its path, so it must be below the folder that the glob starts in";
                return Err(template.place.error(message).help(help));
            }
            copies.push(Copied { from, to });
        }
        if !copies.is_empty() {
            // A folder is copied whole, and the matches are sorted.
            copies.dedup_by(|inner, outer| inner.from.starts_with(&outer.from));
            return Ok(copies);
        }
    }
    if glob.may_match_nothing {
        Ok(Vec::new())
    } else {
        Err(matches_nothing(template))
    }
}

/// Makes the copies, which the program may change as it likes.
pub fn copy(copies: &[Copied], root: &Path, folder: &Path) -> io::Result<()> {
    for Copied { from, to } in copies {
        let start = root.join(from);
        let is_visible = |entry: &walkdir::DirEntry| entry.file_name() != ".trimaran";
        for entry in walkdir::WalkDir::new(&start)
            .follow_links(true)
            .into_iter()
            .filter_entry(is_visible)
        {
            let entry = entry?;
            let inner = entry.path().strip_prefix(&start).unwrap_or(entry.path());
            let copy: PathBuf = folder
                .join(to)
                .components()
                .chain(inner.components())
                .collect();
            if entry.file_type().is_dir() {
                fs::create_dir_all(&copy)?;
            } else if entry.file_type().is_file() {
                fs::create_dir_all(paths::folder_of(&copy))?;
                // Two globs may name one file, whose first copy may be read-only.
                let _ = fs::remove_file(&copy);
                fs::copy(entry.path(), &copy)?;
            } else {
                let message = format!("{} is not a regular file", entry.path().display());
                return Err(io::Error::other(message));
            }
        }
    }
    Ok(())
}
