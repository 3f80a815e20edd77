//! Debian packages.
//!
//! What the archive holds goes into `/usr/lib/NAME`, so that a program still finds the files beside
//! it. Links lead there from `/usr/bin` and the like, as they do for the installer.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use tar::EntryType;
use trimaran_targets::Platform;

use crate::archive::{Entry, tar_header};
use crate::bundle::Bundle;
use crate::dependencies::{newest_glibc, shared_libraries};
use crate::{Epoch, Error, Package};

const DATA: &str = "data.tar.gz";

/// How the names of the shared libraries in Debian's `libc6` start.
const OF_LIBC: &[&str] = &[
    "ld-",
    "ld64.",
    "libc.",
    "libdl.",
    "libm.",
    "libpthread.",
    "libresolv.",
    "librt.",
    "libutil.",
];

/// A release's name and version, as Debian spells them.
pub struct Labels {
    pub name: String,
    version: String,
}

pub fn labels(package: &Package) -> Result<Labels, Error> {
    let refuse = |what: &str, label: &str, rule: &str| Error::WithHelp {
        cause: trimaran_config::Error::new(format!("{label:?} cannot be a .deb's {what}: {rule}")),
        help: vec![format!("give another with --{what}")],
    };
    let name = package.name.to_ascii_lowercase().replace(['_', '~'], "-");
    if !name.is_ascii() || name.len() < 2 || name.starts_with('-') {
        let rule = "it needs two or more ASCII characters, and starts with a letter or digit";
        return Err(refuse("name", &package.name, rule));
    }
    // `1.0~rc.1` comes before `1.0`, as `1.0-rc.1` is meant to.
    let version = package
        .version
        .strip_prefix('v')
        .unwrap_or(&package.version);
    let version = version.replace('-', "~").replace('_', ".");
    if !version.is_ascii() || !version.starts_with(|c: char| c.is_ascii_digit()) {
        let rule = "it is ASCII, and starts with a digit";
        return Err(refuse("version", &package.version, rule));
    }
    Ok(Labels { name, version })
}

pub fn write(
    output: impl Write,
    package: &Package,
    labels: &Labels,
    bundle: &Bundle,
    epoch: Epoch,
) -> io::Result<()> {
    let control = Entry {
        path: "control".into(),
        executable: false,
        bytes: control(package, labels, bundle).as_bytes().into(),
    };
    let home = format!("lib/{}", labels.name);
    let has_library = (bundle.entries.iter()).any(|it| it.path.starts_with("lib/pkgconfig/"));
    let (mut files, mut links) = (Vec::new(), Vec::new());
    for entry in &bundle.entries {
        files.push((format!("usr/{home}/{}", entry.path), entry));
        if let Some(link) = link_to(entry, has_library) {
            let up = "../".repeat(link.matches('/').count());
            links.push((format!("usr/{link}"), format!("{up}{home}/{}", entry.path)));
        }
    }
    let members = [
        ("debian-binary", b"2.0\n".to_vec()),
        (
            "control.tar.gz",
            tarball(&[(control.path.clone(), &control)], &[], epoch)?,
        ),
        (DATA, tarball(&files, &links, epoch)?),
    ];
    let mut archive = ar::Builder::new(output);
    for (name, bytes) in members {
        let mut header = ar::Header::new(name.into(), bytes.len() as u64);
        header.set_mode(0o100644);
        header.set_mtime(epoch.0.into());
        archive.append(&header, &*bytes)?;
    }
    Ok(())
}

/// Puts the package's files below `root`, as dpkg would.
pub fn unpack(path: &Path, root: &Path) -> io::Result<()> {
    let mut archive = ar::Archive::new(File::open(path)?);
    while let Some(member) = archive.next_entry().transpose()? {
        if member.header().identifier() == DATA.as_bytes() {
            return tar::Archive::new(GzDecoder::new(member)).unpack(root);
        }
    }
    Err(io::Error::other(format!("it has no {DATA}")))
}

/// A shared library that a program loads, and that neither ships with it nor is glibc's.
pub fn foreign_library(bundle: &Bundle) -> Option<String> {
    let ships = |name: &str| (bundle.entries.iter()).any(|it| Path::new(&it.path).ends_with(name));
    let mut loaded = bundle
        .products
        .iter()
        .flat_map(|it| shared_libraries(&it.bytes));
    loaded.find(|name| !ships(name) && !OF_LIBC.iter().any(|start| name.starts_with(start)))
}

/// Where below `/usr` a file is linked. `place` in install.sh has the same rules.
fn link_to(entry: &Entry, has_library: bool) -> Option<String> {
    let path = &entry.path;
    let is_linked = match path.split('/').collect::<Vec<_>>()[..] {
        [name] => {
            let is_shared = name.ends_with(".so") || name.contains(".so.");
            return (entry.executable && !is_shared).then(|| format!("bin/{name}"));
        }
        ["bin", ..] | ["share", _, _, ..] => true,
        ["include", ..] | ["lib", "pkgconfig", ..] => has_library,
        ["lib", ..] => has_library && path.starts_with("lib/lib") && path.ends_with(".a"),
        _ => false,
    };
    is_linked.then(|| path.clone())
}

fn control(package: &Package, labels: &Labels, bundle: &Bundle) -> String {
    let (metadata, target) = (&package.metadata, bundle.first_target());
    let mut depends = metadata.depends.clone();
    let glibc = bundle
        .products
        .iter()
        .filter_map(|it| newest_glibc(&it.bytes));
    if let Some([major, minor]) = glibc.max().filter(|_| target.platform == Platform::Glibc) {
        depends.insert(0, format!("libc6 (>= {major}.{minor})"));
    }
    let kibibytes = bundle
        .entries
        .iter()
        .map(|it| it.bytes.len().div_ceil(1024));
    let description = metadata.description.as_ref().unwrap_or(&package.name);
    let or_dot = |line: &str| if line.is_empty() { "." } else { line }.to_owned();
    let lines: Vec<String> = description.lines().map(str::trim_end).map(or_dot).collect();
    let fields = [
        ("Package", labels.name.clone()),
        ("Version", labels.version.clone()),
        ("Architecture", target.architecture.debian.to_owned()),
        (
            "Maintainer",
            metadata.maintainer.clone().unwrap_or("unknown".into()),
        ),
        ("Installed-Size", kibibytes.sum::<usize>().to_string()),
        ("Depends", depends.join(", ")),
        ("Priority", "optional".to_owned()),
        ("Homepage", metadata.homepage.clone().unwrap_or_default()),
        // A line that starts with a space continues its field, whatever it says.
        ("Description", lines.join("\n ")),
    ];
    let filled = fields.into_iter().filter(|(_, value)| !value.is_empty());
    filled
        .map(|(key, value)| format!("{key}: {value}\n"))
        .collect()
}

/// dpkg needs each folder listed before what it holds, and links after what they lead to.
fn tarball(
    files: &[(String, &Entry)],
    links: &[(String, String)],
    epoch: Epoch,
) -> io::Result<Vec<u8>> {
    let paths = (files.iter().map(|(path, _)| path)).chain(links.iter().map(|(path, _)| path));
    let folders = paths.flat_map(|path| Path::new(path).ancestors().skip(1));
    let folders = BTreeSet::from_iter(folders.filter(|folder| *folder != Path::new("")));
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::best()));
    for folder in folders {
        let mut header = tar_header(EntryType::Directory, 0o755, 0, epoch);
        archive.append_data(&mut header, folder, io::empty())?;
    }
    for (path, entry) in files {
        let mut header = tar_header(EntryType::Regular, entry.mode(), entry.bytes.len(), epoch);
        archive.append_data(&mut header, path, &*entry.bytes)?;
    }
    for (path, target) in links {
        let mut header = tar_header(EntryType::Symlink, 0o777, 0, epoch);
        archive.append_link(&mut header, path, target)?;
    }
    archive.into_inner()?.finish()
}
