//! A package: its name, its library and its programs.

use std::path::{Path, PathBuf};

use trimaran_files::{extension_of, paths};
use trimaran_toml::{Error, Keys, Placed, Table, check_label};

use crate::ownership::file_named;
use crate::{Dependency, LIBRARY_FILE, MAIN_FILE, text};

const PACKAGE: Keys = &[
    ("name", r#""shapes""#),
    ("version", r#""1.2.0""#),
    ("description", r#""Areas and outlines""#),
];

const BIN: Keys = &[("name", r#""draw""#), ("path", r#""bin/draw.tri""#)];

/// A folder of sources with a `tri.toml`. All its paths are absolute.
#[derive(Clone, Debug)]
pub struct Package {
    /// Its name, which starts the `FILE` of its panics where it is a dependency.
    pub name: Placed<String>,
    /// What a release is labelled with.
    pub version: Option<String>,
    /// The folder that holds it.
    pub folder: PathBuf,
    /// Its `tri.toml`.
    pub manifest: PathBuf,
    /// Its `lib.tri`.
    pub library: Option<PathBuf>,
    /// Its `main.tri`, and then each other `[[bin]]`.
    pub programs: Vec<Program>,
    /// In the order in which they are written.
    pub dependencies: Vec<Dependency>,
}

/// One of a package's executables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    /// The executable's name.
    pub name: String,
    /// The file with its `main`.
    pub entry: PathBuf,
}

impl Package {
    pub(crate) fn read(top: &Table, folder: &Path, file: &Path) -> Result<Option<Package>, Error> {
        let Some(table) = top.table("package", &[PACKAGE])? else {
            let mut sections = ["dependencies", "bin"].into_iter();
            return match sections.find_map(|key| Some((key, top.place_of(key)?))) {
                Some((key, place)) => {
                    let error = place.error(format!("`{key}` needs a `[package]` in this file"));
                    Err(error.help("each member of a workspace has a tri.toml of its own"))
                }
                None => Ok(None),
            };
        };
        let name: Placed<String> = table.require("name")?;
        check_placed_name(&name)?;
        let version: Option<Placed<String>> = table.get("version")?;
        if let Some(version) = &version {
            check_label("version", &version.value).map_err(|error| version.error(error.kind))?;
        }
        table.value::<String>("description")?;
        let package = Package {
            version: version.map(|it| it.value),
            folder: folder.to_owned(),
            manifest: file.to_owned(),
            library: file_named(folder, LIBRARY_FILE),
            programs: read_programs(top, folder, &name.value)?,
            dependencies: Dependency::read_all(top)?,
            name,
        };
        if package.entries().next().is_none() {
            let message = format!("the package `{}` has no code", package.name.value);
            let help = "write a lib.tri or a main.tri beside this file, or add a `[[bin]]`";
            return Err(package.name.error(message).help(help));
        }
        Ok(Some(package))
    }

    /// The files at which its code starts: its library's, then its programs'. The first one
    /// answers for the package's modules.
    pub fn entries(&self) -> impl Iterator<Item = &PathBuf> {
        let programs = self.programs.iter().map(|program| &program.entry);
        self.library.iter().chain(programs)
    }

    /// What its own code calls it.
    pub fn name_in_code(&self) -> String {
        name_in_code(&self.name.value)
    }
}

fn read_programs(top: &Table, folder: &Path, package: &str) -> Result<Vec<Program>, Error> {
    let main = file_named(folder, MAIN_FILE);
    let mut listed: Vec<(Placed<String>, PathBuf)> = Vec::new();
    for table in top.tables("bin", &[BIN])? {
        let name: Placed<String> = table.require("name")?;
        check_label("name", &name.value).map_err(|error| name.error(error.kind))?;
        let entry = match (table.get("path")?, &main) {
            (Some(path), _) => written_entry(folder, &path)?,
            (None, Some(main)) if name.value == package => main.clone(),
            (None, _) => usual_entry(folder, &name)?,
        };
        if let Some((other, _)) = listed.iter().find(|(_, other)| *other == entry) {
            let file = text::shown(&entry);
            return Err(name.error(format!("{file} is already the program `{}`", other.value)));
        }
        listed.push((name, entry));
    }

    let is_listed = |main: &PathBuf| listed.iter().any(|(_, entry)| entry == main);
    let implied = main.clone().filter(|main| !is_listed(main));
    let mut programs = Vec::from_iter(implied.map(|entry| Program {
        name: package.to_owned(),
        entry,
    }));
    for (name, entry) in listed {
        let mut others = programs.iter();
        if let Some(other) = others.find(|it| it.name.eq_ignore_ascii_case(&name.value)) {
            let file = text::shown(&other.entry);
            let error = name.error(format!("{file} is called `{}` too", other.name));
            return Err(error.help("give each program a name of its own"));
        }
        let name = name.value;
        programs.push(Program { name, entry });
    }
    programs.sort_by_key(|program| Some(&program.entry) != main.as_ref());
    Ok(programs)
}

/// The file that the `path` of a `[[bin]]` names, which may be a folder with a `main.tri`.
fn written_entry(folder: &Path, written: &Placed<String>) -> Result<PathBuf, Error> {
    let path = paths::tidy(&folder.join(portable(&written.value)));
    let entry = file_named(&path, MAIN_FILE).unwrap_or(path);
    let problem = if !entry.starts_with(folder) {
        "lies outside the package"
    } else if !entry.is_file() || extension_of(&entry) != "tri" {
        "is neither a .tri file nor a folder with a main.tri"
    } else if Some(&entry) == file_named(folder, LIBRARY_FILE).as_ref() {
        "is the package's library"
    } else {
        return Ok(entry);
    };
    Err(written.error(format!("`{}` {problem}", written.value)))
}

fn usual_entry(folder: &Path, name: &Placed<String>) -> Result<PathBuf, Error> {
    let (bin, file) = (folder.join("bin"), format!("{}.tri", name.value));
    let found = file_named(&bin, &file)
        .or_else(|| file_named(&bin.join(&name.value), MAIN_FILE))
        .or_else(|| file_named(folder, &file));
    found.ok_or_else(|| {
        let error = name.error(format!("there is no bin/{file} and no {file}"));
        error.help("write that file, or name another with `path`")
    })
}

/// A written path, whose steps may be separated as on Windows.
pub(crate) fn portable(written: &str) -> PathBuf {
    written.replace('\\', "/").into()
}

/// Code cannot write a `-` in a name.
pub(crate) fn name_in_code(name: &str) -> String {
    name.replace('-', "_")
}

/// Refuses a name that cannot be a package's.
pub fn check_name(name: &str) -> Result<(), Error> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || !name.chars().all(is_allowed) {
        let error = Error::new(format!("{name:?} cannot be the name of a package"));
        return Err(error.help("start with a letter, and use only a to z, digits, `_` and `-`"));
    }
    if ["std", "crate", "self", "Self"].contains(&name) {
        let error = Error::new(format!("`{name}` means something else in a path"));
        return Err(error.help("choose another name"));
    }
    Ok(())
}

pub(crate) fn check_placed_name(name: &Placed<String>) -> Result<(), Error> {
    check_name(&name.value).map_err(|error| Error {
        place: Some(Box::new(name.place.clone())),
        ..error
    })
}
