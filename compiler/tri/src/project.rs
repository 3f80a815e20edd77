//! Which files make up a program.
//!
//! Every `.tri` file in and below the folder of a `main.tri` is a module, so that no test or error
//! in it goes unnoticed. A file beside a lone file is one only if a `use` names it, since its
//! neighbours may be other programs.

use std::collections::{HashSet, VecDeque};
use std::fs::{DirEntry, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use trimaran_check::Module;

use crate::Diagnostics;
use crate::load::{Loader, MAX_FILE_BYTES};

const MAIN: &str = "main.tri";

/// A subfolder that holds one of these is another program or project.
const BOUNDARIES: [&str; 5] = [MAIN, "main.c", "main.ll", "main.bc", "trimaran.toml"];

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
            pending.extend(self.files_at_any_depth()?);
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

    /// The project's `.tri` files, the shallowest first.
    fn files_at_any_depth(&self) -> Result<Vec<PathBuf>, Diagnostics> {
        let real = |path: &Path| path.canonicalize().map_err(unreadable(path));
        let (mut files, mut seen) = (Vec::new(), HashSet::new());
        let (mut folders, mut links) = (VecDeque::from([self.root.clone()]), VecDeque::new());
        // Links come last and are followed only to what is new, so a folder keeps its own name
        // and a loop of links ends.
        while let Some(folder) = folders.pop_front().or_else(|| links.pop_front()) {
            let is_root = folder == self.root;
            if !is_root {
                if seen.is_empty() {
                    seen.extend(real(&self.root)?.ancestors().map(Path::to_owned));
                }
                if !seen.insert(real(&folder)?) {
                    continue;
                }
            }
            let listing = Listing::of(&folder)?;
            if !is_root && listing.files.iter().any(|file| is_boundary(file)) {
                continue;
            }
            files.extend(with_extension(listing.files, "tri"));
            folders.extend(listing.folders);
            links.extend(listing.linked_folders);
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
                let file = folder.join(format!("{name}.tri"));
                if file.is_file() {
                    files.push(file);
                }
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
    is_named(file, MAIN)
}

fn is_boundary(file: &Path) -> bool {
    BOUNDARIES.iter().any(|name| is_named(file, name))
}

fn is_named(file: &Path, name: &str) -> bool {
    file.file_name()
        .is_some_and(|it| it.eq_ignore_ascii_case(name))
}

/// Reads little more than the limit, so that the loader can refuse a larger file at once.
fn read(path: &Path) -> Result<Vec<u8>, Diagnostics> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(unreadable(path))?;
    Ok(bytes)
}

fn files_in(folder: &Path, extension: &str) -> Result<Vec<PathBuf>, Diagnostics> {
    Ok(with_extension(Listing::of(folder)?.files, extension))
}

fn with_extension(mut files: Vec<PathBuf>, extension: &str) -> Vec<PathBuf> {
    files.retain(|file| {
        file.extension()
            .is_some_and(|it| it.eq_ignore_ascii_case(extension))
    });
    files
}

/// What a folder holds: sorted, and without the hidden entries that editors and archivers leave.
#[derive(Default)]
struct Listing {
    files: Vec<PathBuf>,
    folders: Vec<PathBuf>,
    linked_folders: Vec<PathBuf>,
}

impl Listing {
    fn of(folder: &Path) -> Result<Listing, Diagnostics> {
        let entries = folder.read_dir().and_then(Iterator::collect);
        let mut entries: Vec<DirEntry> = entries.map_err(unreadable(folder))?;
        entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        entries.sort_by_cached_key(DirEntry::file_name);
        let mut listing = Listing::default();
        for entry in entries {
            let path = entry.path();
            let kind = entry.file_type().map_err(unreadable(&path))?;
            if kind.is_dir() {
                listing.folders.push(path);
            } else if kind.is_symlink() && path.is_dir() {
                listing.linked_folders.push(path);
            } else {
                listing.files.push(path);
            }
        }
        Ok(listing)
    }
}

fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> Diagnostics {
    let path = path.to_owned();
    |source| Diagnostics::Unreadable { path, source }
}
