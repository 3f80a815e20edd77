//! Which files make up a program.
//!
//! Every `.tri` file beside a `main.tri` is a module. Any other file, in a subfolder or beside a
//! lone file, is one only if a `use` names it, since its neighbours may be other programs.

use std::collections::{HashSet, VecDeque};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use trimaran_check::Module;

use crate::Diagnostics;
use crate::load::{Loader, MAX_FILE_BYTES};

const MAIN: &str = "main.tri";

pub struct Project {
    pub root: PathBuf,
    entry: PathBuf,
    is_folder: bool,
}

impl Project {
    pub fn at(path: &Path) -> Result<Project, Diagnostics> {
        let entry = if path.is_dir() {
            let mut files = files_in(path, "tri")?.into_iter();
            files
                .find(|file| is_main(file))
                .unwrap_or_else(|| path.join(MAIN))
        } else {
            path.to_owned()
        };
        let parent = entry.parent().filter(|parent| *parent != Path::new(""));
        Ok(Project {
            root: parent.unwrap_or(Path::new(".")).to_owned(),
            is_folder: is_main(&entry),
            entry,
        })
    }

    /// Gives the files that it has read.
    pub fn load(&self, loader: &mut Loader) -> Result<Vec<PathBuf>, Diagnostics> {
        let mut pending = VecDeque::from([self.entry.clone()]);
        if self.is_folder {
            pending.extend(files_in(&self.root, "tri")?);
        }
        let (mut files, mut seen) = (Vec::new(), HashSet::new());
        while let Some(file) = pending.pop_front() {
            let parts = file.strip_prefix(&self.root).unwrap_or(&file).iter();
            let name = parts
                .map(|part| part.to_string_lossy())
                .collect::<Vec<_>>()
                .join("/");
            if !seen.insert(name.clone()) {
                continue;
            }
            let stem = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem);
            let path = if files.is_empty() {
                String::new()
            } else {
                stem.replace('/', "::")
            };
            let module = if path == "std" || path.starts_with("std::") {
                loader.refuse(
                    &name,
                    "",
                    "`std` is the name of the library",
                    "rename this file",
                )
            } else {
                loader.add(&path, &name, &read(&file)?)
            };
            pending.extend(module.into_iter().flat_map(|it| self.files_named_by(it)));
            files.push(file);
        }
        Ok(files)
    }

    /// `use a::b::c` may mean `a.tri`, `a/b.tri` and `a/b/c.tri`.
    fn files_named_by(&self, module: &Module) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for import in module.tree.imports() {
            if import.path[0].is("std") {
                continue;
            }
            let mut folder = self.root.clone();
            for name in import.path.iter().skip_while(|name| name.is("crate")) {
                files.extend(Some(folder.join(format!("{name}.tri"))).filter(|it| it.is_file()));
                folder.push(&*name.text);
                if !folder.is_dir() {
                    break;
                }
            }
        }
        files
    }

    pub fn native_files(&self) -> Result<Vec<PathBuf>, Diagnostics> {
        let folder = self.root.join("native");
        if self.is_folder && folder.is_dir() {
            files_in(&folder, "c")
        } else {
            Ok(Vec::new())
        }
    }
}

fn is_main(file: &Path) -> bool {
    file.file_name()
        .is_some_and(|name| name.eq_ignore_ascii_case(MAIN))
}

/// Reads little more than the limit, so that the loader can refuse a larger file at once.
fn read(path: &Path) -> Result<Vec<u8>, Diagnostics> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(unreadable(path))?;
    Ok(bytes)
}

/// Sorted, and without the hidden ones that editors and archivers leave.
fn files_in(folder: &Path, extension: &str) -> Result<Vec<PathBuf>, Diagnostics> {
    let mut files = Vec::new();
    for entry in folder.read_dir().map_err(unreadable(folder))? {
        let entry = entry.map_err(unreadable(folder))?;
        let (path, is_hidden) = (
            entry.path(),
            entry.file_name().as_encoded_bytes().starts_with(b"."),
        );
        if path
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case(extension))
            && !is_hidden
            && !path.is_dir()
        {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> Diagnostics {
    let path = path.to_owned();
    |source| Diagnostics::Unreadable { path, source }
}
