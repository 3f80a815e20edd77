//! Writes a release's files in each format, and installs them again for the smoke test.

pub mod deb;
mod installer;
mod sbom;
mod statement;

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use trimaran_config::ReleaseFormat;
use trimaran_targets::ArchiveFormat::{TarGz, Zip};

use crate::bundle::Bundle;
use crate::manifest::{Artifact, File, Manifest, Sha256};
use crate::targets::Group;
use crate::{Error, Package, Release, archive, dist};

const DEB: &str = ".deb";
const SBOM: &str = ".cdx.json";
const PROVENANCE: &str = ".intoto.json";

/// A file that installs a bundle.
pub struct Packed {
    kind: Kind,
    pub file: File,
}

#[derive(Clone, Copy)]
enum Kind {
    Archive,
    Deb,
    Installer,
}

/// A bundle, once it is installed.
pub struct Installed {
    /// The folder that holds what the archive does.
    pub home: PathBuf,
    /// The folder in which users find the programs.
    pub programs: PathBuf,
    /// The folder in which they find `include` and `lib`.
    pub prefix: PathBuf,
}

/// What the names of a target's files can end in.
pub fn endings() -> impl Iterator<Item = &'static str> {
    let archives = [TarGz, Zip].map(archive::extension);
    archives.into_iter().chain([DEB, SBOM, PROVENANCE])
}

impl Package {
    /// Every target must get a package.
    pub(crate) fn check_formats(&self, groups: &[Group]) -> Result<(), Error> {
        let foreign = groups.iter().find(|it| !it.targets[0].platform.is_linux());
        match foreign.filter(|_| !self.writes(ReleaseFormat::Archive)) {
            None => Ok(()),
            Some(group) => {
                let message = format!("a .deb is for Linux, so {} would get nothing", group.name);
                let error = trimaran_config::Error::new(message);
                Err(error.help("add `archive` to the formats").into())
            }
        }
    }
}

impl Release<'_> {
    /// Writes the bundle's archive and its Debian package `into` a folder.
    pub(crate) fn pack(&self, bundle: &Bundle, into: &Path) -> Result<Vec<Packed>, Error> {
        let mut packed = Vec::new();
        if self.package.writes(ReleaseFormat::Archive) {
            let format = bundle.system().archive_format;
            let name = format!("{}{}", bundle.folder, archive::extension(format));
            let file = write(into, name, |output| {
                archive::write(format, output, &bundle.folder, &bundle.entries, self.epoch)
            })?;
            packed.push(Packed {
                kind: Kind::Archive,
                file,
            });
        }
        if self.has_deb(bundle) {
            let labels = deb::labels(self.package)?;
            let file = write(into, format!("{}{DEB}", bundle.folder), |output| {
                deb::write(output, self.package, &labels, bundle, self.epoch)
            })?;
            packed.push(Packed {
                kind: Kind::Deb,
                file,
            });
        }
        Ok(packed)
    }

    fn has_deb(&self, bundle: &Bundle) -> bool {
        self.package.writes(ReleaseFormat::Deb) && bundle.first_target().platform.is_linux()
    }

    /// Writes the one installer, and adds it to the packages of each bundle that it can install.
    pub(crate) fn add_installer(
        &self,
        bundles: &[Bundle],
        packages: &mut [Vec<Packed>],
        into: &Path,
    ) -> Result<(), Error> {
        if !self.package.writes(ReleaseFormat::Installer) {
            return Ok(());
        }
        let script = installer::script(self.package);
        let file = write_text(into, installer::NAME.to_owned(), &script)?;
        for (bundle, packed) in bundles.iter().zip(packages) {
            if installer::supports(bundle.system()) {
                let file = file.clone();
                packed.push(Packed {
                    kind: Kind::Installer,
                    file,
                });
            }
        }
        Ok(())
    }

    /// Installs a package below the empty folder `root`. It and the archive are in `from`.
    pub(crate) fn install(
        &self,
        bundle: &Bundle,
        (packed, archive): (&Packed, &File),
        from: &Path,
        root: &Path,
    ) -> Result<Installed, Error> {
        let path = from.join(&packed.file.name);
        let cannot = || Error::cannot(format!("install {} for the smoke test", packed.file.name));
        let linked = |prefix: PathBuf, home: String| Installed {
            home: prefix.join(home),
            programs: prefix.join("bin"),
            prefix,
        };
        match packed.kind {
            Kind::Archive => {
                archive::unpack(bundle.system().archive_format, &path, root).map_err(cannot())?;
                let home = root.join(&bundle.folder);
                Ok(Installed {
                    programs: home.clone(),
                    prefix: home.clone(),
                    home,
                })
            }
            Kind::Deb => {
                deb::unpack(&path, root).map_err(cannot())?;
                let name = deb::labels(self.package)?.name;
                Ok(linked(root.join("usr"), format!("lib/{name}")))
            }
            Kind::Installer => {
                let checksums = dist::checksums([archive].into_iter());
                fs::write(from.join(dist::CHECKSUMS), checksums).map_err(cannot())?;
                installer::run(&self.engine.context, from, &bundle.target, root)?;
                let Package { name, version, .. } = self.package;
                Ok(linked(root.to_owned(), format!("opt/{name}/{version}")))
            }
        }
    }

    /// Writes the bill of materials and the provenance, and adds them to the artifact.
    pub(crate) fn attest(
        &self,
        bundle: &Bundle,
        manifest: &Manifest,
        artifact: &mut Artifact,
        into: &Path,
    ) -> Result<(), Error> {
        let [has_sbom, has_provenance] =
            [ReleaseFormat::Sbom, ReleaseFormat::Provenance].map(|it| self.package.writes(it));
        if !has_sbom && !has_provenance {
            return Ok(());
        }
        let dependencies = self.dependencies(bundle)?;
        let write_json = |ending, json: serde_json::Value| {
            write_text(
                into,
                format!("{}{ending}", bundle.folder),
                &format!("{json:#}\n"),
            )
        };
        if has_sbom {
            let json = sbom::document(self.package, manifest, artifact, bundle, &dependencies);
            artifact.other_files.push(write_json(SBOM, json)?);
        }
        if has_provenance {
            let json = statement::document(manifest, artifact, &dependencies);
            artifact.other_files.push(write_json(PROVENANCE, json)?);
        }
        Ok(())
    }

    /// Only the user knows which Debian packages hold the shared libraries that a program loads.
    pub(crate) fn depends_warning(&self, bundles: &[Bundle]) -> Option<String> {
        let mut debs = bundles.iter().filter(|bundle| self.has_deb(bundle));
        let library = debs.find_map(deb::foreign_library)?;
        (self.package.metadata.depends.is_empty())
            .then(|| format!("the .deb needs {library}: name its package in `depends`"))
    }
}

fn write_text(into: &Path, name: String, text: &str) -> Result<File, Error> {
    write(into, name, |output| output.write_all(text.as_bytes()))
}

fn write(
    into: &Path,
    name: String,
    fill: impl FnOnce(&mut BufWriter<fs::File>) -> io::Result<()>,
) -> Result<File, Error> {
    let written = fs::File::create(into.join(&name)).and_then(|file| {
        let mut output = BufWriter::new(file);
        fill(&mut output)?;
        output.flush()?;
        Sha256::of_file(&into.join(&name))
    });
    let sha256 = written.map_err(Error::cannot(format!("pack {name}")))?;
    Ok(File { name, sha256 })
}
