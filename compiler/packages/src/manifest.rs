//! One `tri.toml`.

use std::path::{Path, PathBuf};

use trimaran_toml::{Document, Error, Keys, Placed};

use crate::{Package, text};

/// The name of a package's or a workspace's manifest.
pub const MANIFEST: &str = "tri.toml";

const SPELLINGS: [&str; 4] = [MANIFEST, "Tri.toml", "tri.TOML", "TRI.TOML"];

const SECTIONS: Keys = &[
    ("package", r#"{ name = "shapes" }"#),
    ("dependencies", r#"{ shapes = { path = "../shapes" } }"#),
    ("bin", r#"[{ name = "draw", path = "bin/draw.tri" }]"#),
    ("workspace", r#"{ members = ["app", "libs/*"] }"#),
];

const WORKSPACE: Keys = &[("members", r#"["app", "libs/*"]"#)];

/// A `tri.toml`, which describes a package, a workspace or both.
#[derive(Clone, Debug)]
pub struct Manifest {
    /// The folder that holds it.
    pub folder: PathBuf,
    /// What its `[package]`, `[dependencies]` and `[[bin]]` say.
    pub package: Option<Package>,
    pub(crate) workspace: Option<Members>,
}

/// Which packages a `[workspace]` has.
#[derive(Clone, Debug)]
pub(crate) enum Members {
    /// All in and below its folder.
    All,
    /// The folders that these globs name.
    Listed(Vec<Placed<String>>),
}

impl Manifest {
    /// Reads the manifest in `folder`, an absolute path, if there is one.
    pub fn in_folder(folder: &Path) -> Result<Option<Manifest>, Error> {
        let file = Manifest::file_in(folder);
        file.map(|file| Manifest::read(folder, &file)).transpose()
    }

    /// The path of the manifest in `folder`, if there is one.
    pub fn file_in(folder: &Path) -> Option<PathBuf> {
        let mut files = SPELLINGS.iter().map(|name| folder.join(name));
        files.find(|file| file.symlink_metadata().is_ok())
    }

    fn read(folder: &Path, file: &Path) -> Result<Manifest, Error> {
        let (name, text) = (text::shown(file), text::read(file)?);
        let document = Document::new(&name, &text);
        let top = document.table(&[SECTIONS])?;
        let package = Package::read(&top, folder, file)?;
        let workspace = match top.table("workspace", &[WORKSPACE])? {
            Some(table) => Some(table.list("members")?.map_or(Members::All, Members::Listed)),
            None if package.is_none() => return Err(top.missing("package")),
            None => None,
        };
        Ok(Manifest {
            folder: folder.to_owned(),
            package,
            workspace,
        })
    }
}
