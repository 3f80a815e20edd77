//! The steps of a release. Only the last touches the output folder.

use std::fs;
use std::io::BufWriter;
use std::path::Path;

use rayon::prelude::*;
use trimaran_engine::{Engine, TargetTools};
use trimaran_model::Observer;
use trimaran_process::interrupted;
use trimaran_producers::Unit;

use crate::archive::Entry;
use crate::binary::Binary;
use crate::manifest::{Artifact, File, GENERATOR, Manifest, SCHEMA, Sha256, Status, Tool};
use crate::{Epoch, Error, Package, archive, dist};

/// All that a release is made from.
pub struct Release<'a> {
    /// What to release.
    pub package: &'a Package,
    /// Builds and runs it.
    pub engine: &'a Engine,
    /// Each target's tools, from [`Package::tools`]. The smoke test runs wherever there is a runner.
    pub tools: &'a [TargetTools],
    /// Who is told of a project's builds.
    pub observer: Observer<'a>,
    /// The time that the archived files get.
    pub epoch: Epoch,
    /// The running binary.
    pub program: &'a Path,
    /// That binary's version.
    pub version: &'a str,
}

/// A release that is in its output folder.
pub struct Released {
    /// Describes this release alone, whatever else the folder holds.
    pub manifest: Manifest,
    /// The archives of an earlier release that this one took the place of.
    pub removed: Vec<String>,
    /// What the user should know of the archives or the folder.
    pub warnings: Vec<String>,
}

impl Release<'_> {
    /// Builds, tests, packs and publishes. After an error the output folder is as it was.
    pub fn make(&self) -> Result<Released, Error> {
        let cells = self.plan()?;
        let (binaries, sources) = match &self.engine.config.release {
            Some(table) if self.package.case.is_of_project => {
                self.project_binaries(&table.suite, &cells)?
            }
            _ => (
                self.binaries(&cells)?,
                vec![self.package.case.source.clone()],
            ),
        };
        // One at a time, as the cells of a case are: a program may write to a fixed path.
        let smoke_tests = binaries.iter().map(|b| (b.target(), self.smoke_test(b)));
        let statuses = Error::gather(smoke_tests)?;

        let tools = self.describe_tools()?;
        let packed = self.engine.context.scratch();
        let packed = packed.map_err(Error::cannot("make a temporary folder"))?;
        let artifacts = (&binaries, statuses, tools.drivers).into_par_iter();
        let artifacts = artifacts.map(|(b, status, driver)| self.pack(b, status, driver, &packed));
        let manifest = Manifest {
            schema: SCHEMA,
            generator: GENERATOR.to_owned(),
            name: self.package.name.clone(),
            version: self.package.version.clone(),
            source_date_epoch: self.epoch.0,
            compiler: tools.compiler,
            frontend: tools.front_end,
            inputs: self.describe_inputs(&sources, &binaries)?,
            artifacts: artifacts.collect::<Result<_, _>>()?,
            kept: Vec::new(),
        };
        if interrupted() {
            return Err(Error::Interrupted);
        }
        let published = dist::publish(&manifest, &packed, &self.package.out)?;

        let left = published.look_alikes.iter().map(|name| {
            format!("{name} is no part of this release. It stays, since Trimaran did not write it")
        });
        let outdated = published.outdated.iter().map(|name| {
            format!("{name} stays, but is of another version, or from other inputs or tools")
        });
        Ok(Released {
            warnings: outdated
                .chain(left)
                .chain(self.path_warning(&binaries))
                .collect(),
            removed: published.removed,
            manifest,
        })
    }

    fn pack(
        &self,
        binary: &Binary,
        status: Status,
        driver: Tool,
        into: &Path,
    ) -> Result<Artifact, Error> {
        let target = binary.target();
        let folder = self.package.folder_name(target);
        let format = target.system().archive_format;
        let name = format!("{folder}{}", archive::extension(format));
        let write = || {
            let file = BufWriter::new(fs::File::create(into.join(&name))?);
            archive::write(format, file, &folder, &self.entries(binary), self.epoch)?;
            Sha256::of_file(&into.join(&name))
        };
        let sha256 = write().map_err(Error::cannot(format!("pack {name}")))?;
        let describe = |entry: &Entry| File {
            name: format!("{folder}/{}", entry.path),
            sha256: Sha256::of(&entry.bytes),
        };
        Ok(Artifact {
            target: target.to_string(),
            status,
            archive: File { name, sha256 },
            executable: describe(&binary.program),
            other_executables: binary.others.iter().map(describe).collect(),
            ir_sha256: binary
                .built
                .unit
                .as_ref()
                .filter(|unit| unit.bytes().is_some())
                .map(|unit| {
                    let code = unit.with_pieces().filter_map(Unit::bytes);
                    Sha256::of(&code.collect::<Vec<_>>().concat())
                }),
            driver,
        })
    }

    /// What the smoke test runs in, and what the archive holds.
    pub(crate) fn entries(&self, binary: &Binary) -> Vec<Entry> {
        binary
            .programs()
            .chain(&self.package.included)
            .cloned()
            .collect()
    }

    fn path_warning(&self, binaries: &[Binary]) -> Option<String> {
        let binary = binaries.iter().find(|binary| binary.holds_its_folder())?;
        Some(format!(
            "the program holds the path {}, so a release from another folder will differ",
            binary.folder.display()
        ))
    }

    pub(crate) fn root(&self) -> &Path {
        self.engine.root()
    }
}
