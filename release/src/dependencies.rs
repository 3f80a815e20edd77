//! The sysroots and the libraries that a release was built with, or needs when it runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use object::{ImportFlags, Object};
use rayon::prelude::*;
use serde::Serialize;
use trimaran_sysroots::{DriverKind, Sysroot};
use trimaran_targets::Platform;
use walkdir::WalkDir;

use crate::binary::Binary;
use crate::bundle::Bundle;
use crate::manifest::Sha256;
use crate::provenance::hash;
use crate::{Error, Release};

/// Something that is not the project's own source. It has no path, which would differ by machine.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Dependency {
    pub used_as: Use,
    pub name: String,
    pub version: Option<String>,
    pub sha256: Option<Sha256>,
}

/// What part a dependency plays.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Use {
    /// Its headers and libraries were there for the build.
    Sysroot,
    /// It is the platform's C library.
    CLibrary,
    /// The linker was given this file.
    Linked,
    /// A program loads it when it starts.
    Loaded,
}

impl Release<'_> {
    /// Sorted, and each once.
    pub(crate) fn dependencies(&self, bundle: &Bundle) -> Result<Vec<Dependency>, Error> {
        let (mut all, mut hashed) = (BTreeSet::new(), BTreeSet::new());
        let mut add = |used_as, name: String, version, sha256| {
            all.insert(Dependency {
                used_as,
                name,
                version,
                sha256,
            });
        };
        for binary in &bundle.binaries {
            let target = binary.target();
            let sysroot = sysroot_of(binary);
            if let Some(sysroot) = &sysroot
                && hashed.insert(target.to_string())
            {
                let unreadable = Error::cannot(format!("read {}", sysroot.path.display()));
                let sha256 = hash_of_sysroot(sysroot).map_err(unreadable)?;
                add(
                    Use::Sysroot,
                    format!("sysroot-{target}"),
                    None,
                    Some(sha256),
                );
            }
            let libc = match target.platform {
                Platform::Windows => "mingw-w64",
                Platform::Macos => "libSystem",
                Platform::Wasi => "wasi-libc",
                Platform::BareMetal => "picolibc",
                Platform::Musl | Platform::Glibc => target.platform.label(),
            };
            add(
                Use::CLibrary,
                libc.to_owned(),
                target.glibc.map(|it| it.to_string()),
                None,
            );
            for file in self.linked_files(binary, sysroot.as_ref()) {
                let name = file.file_name().unwrap_or_default().display().to_string();
                add(Use::Linked, name, None, Some(hash(&file)?));
            }
            for name in binary.programs().flat_map(|it| shared_libraries(&it.bytes)) {
                add(Use::Loaded, name, None, None);
            }
        }
        Ok(all.into_iter().collect())
    }

    /// The files that `libs` stands for, looked for as a linker does, and the archives in `sources`.
    fn linked_files(&self, binary: &Binary, sysroot: Option<&Sysroot>) -> Vec<PathBuf> {
        let (cell, root) = (binary.built.planned, self.root());
        let ingredients = &cell.setup.ingredients;
        let words = [&ingredients.cflags[..], &ingredients.libs].concat();
        let mut folders = Vec::new();
        for (index, word) in words.iter().enumerate() {
            match word.strip_prefix("-L") {
                Some("") => folders.extend(words.get(index + 1).map(|next| root.join(next))),
                attached => folders.extend(attached.map(|folder| root.join(folder))),
            }
        }
        folders.extend(sysroot.iter().flat_map(|it| it.library_folders()));
        // zig builds its own C library, for which the hash of the driver stands.
        let is_zig = cell.tools.toolchain.driver.kind == DriverKind::Zig;
        if !is_zig && cell.target().is_native() {
            folders.extend(Sysroot::new("/".into(), cell.target()).library_folders());
        }
        let endings: &[&str] = if words.iter().any(|word| word == "-static") {
            &["a"]
        } else {
            &["so", "dylib", "dll.a", "a"]
        };
        let find = |lib: &str| {
            if lib.contains(['/', '.']) && root.join(lib).is_file() {
                return Some(root.join(lib));
            }
            let name = lib.strip_prefix("-l").unwrap_or(lib);
            let names = match name.strip_prefix(':') {
                Some(exact) => vec![exact.to_owned()],
                None => endings.iter().map(|it| format!("lib{name}.{it}")).collect(),
            };
            let mut paths = folders
                .iter()
                .flat_map(|it| names.iter().map(|name| it.join(name)));
            paths.find(|path| path.is_file())
        };
        let libs = ingredients.libs.iter().map(String::as_str);
        let libs = libs.chain(["c"].into_iter().filter(|_| !is_zig));
        let sources = ingredients.sources.iter();
        let archives = sources.filter(|it| it.extension() == Some("a".as_ref()));
        libs.filter_map(find)
            .chain(archives.map(|it| root.join(it)))
            .collect()
    }
}

/// The one that was chosen, or else the distribution's, which clang and gcc find by themselves.
fn sysroot_of(binary: &Binary) -> Option<Sysroot> {
    let toolchain = &binary.built.planned.tools.toolchain;
    let implied = Sysroot::of_distribution(binary.target());
    let implied = implied.filter(|_| toolchain.driver.kind != DriverKind::Zig);
    toolchain.sysroot.clone().or(implied)
}

/// The hash of a listing of its headers and libraries: a line as `sha256sum` writes it for each file,
/// sorted by path. A symlink's hash is that of the path that it holds.
fn hash_of_sysroot(sysroot: &Sysroot) -> io::Result<Sha256> {
    let mut files = BTreeSet::new();
    for folder in [sysroot.include_folders(), sysroot.library_folders()].concat() {
        for entry in WalkDir::new(folder).min_depth(1) {
            let entry = entry?;
            if entry.file_type().is_file() || entry.file_type().is_symlink() {
                files.insert(entry.into_path().into_os_string());
            }
        }
    }
    let line = |path: &Path| {
        let sha256 = match fs::read_link(path) {
            Ok(target) => Sha256::of(target.as_os_str().as_encoded_bytes()),
            Err(_) => Sha256::of_file(path)?,
        };
        let name = path.strip_prefix(&sysroot.path).unwrap_or(path);
        Ok(format!("{}  {}\n", sha256.0, name.display()))
    };
    let lines: io::Result<String> = files.par_iter().map(|path| line(path.as_ref())).collect();
    Ok(Sha256::of(lines?.as_bytes()))
}

/// The names of the shared libraries that a program loads.
pub fn shared_libraries(program: &[u8]) -> Vec<String> {
    let file = object::File::parse(program).ok();
    let libraries = file.iter().flat_map(|file| file.import_libraries());
    let names = libraries.flatten().flatten().map(|library| library.name());
    names
        .map(|name| String::from_utf8_lossy(name).into())
        .collect()
}

/// The newest version of glibc whose symbols a program needs.
pub fn newest_glibc(program: &[u8]) -> Option<[u32; 2]> {
    let file = object::File::parse(program).ok()?;
    let versions = file.imports().ok()?.flatten().filter_map(|import| {
        let ImportFlags::Elf { version, .. } = import.flags() else {
            return None;
        };
        let mut numbers = str::from_utf8(version?)
            .ok()?
            .strip_prefix("GLIBC_")?
            .split('.');
        Some([numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?])
    });
    versions.max()
}
