//! The steps of a release. Only the last touches the output folder.

use std::path::Path;

use rayon::prelude::*;
use trimaran_engine::Engine;
use trimaran_model::Observer;
use trimaran_model::wording::count;
use trimaran_process::interrupted;

use crate::binary::Binary;
use crate::bundle::Bundle;
use crate::manifest::{GENERATOR, Manifest, SCHEMA};
use crate::{Epoch, Error, Package, Targets, dist};

/// All that a release is made from.
pub struct Release<'a> {
    /// What to release.
    pub package: &'a Package,
    /// Builds and runs it.
    pub engine: &'a Engine,
    /// From [`Package::targets`]. The smoke test runs wherever there is a runner.
    pub targets: &'a Targets,
    /// Is told of each step as it starts.
    pub progress: &'a (dyn Fn(&str) + Sync),
    /// Who is told of a project's builds.
    pub observer: Observer<'a>,
    /// The time that the archived files get.
    pub epoch: Epoch,
    /// The running binary's version.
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
        let components = &self.package.components;
        let plans = components.iter().map(|component| self.plan(component));
        let plans = plans.collect::<Result<Vec<_>, _>>()?;
        let (mut binaries, mut sources) = (Vec::new(), Vec::new());
        for (component, cells) in components.iter().zip(&plans) {
            let targets = count(cells.len(), "target");
            (self.progress)(&format!("building {} for {targets}", component.name));
            match &self.engine.config.release {
                Some(table) if component.case.is_of_project => {
                    (binaries, sources) = self.project_binaries(&table.suite, cells)?;
                }
                _ => {
                    binaries.extend(self.binaries(component, cells)?);
                    sources.push(component.case.source.clone());
                }
            }
        }
        let groups = self.targets.groups.iter();
        let bundles = groups.map(|group| Bundle::new(self.package, group, &binaries));
        let bundles = bundles.collect::<Result<Vec<_>, _>>()?;

        (self.progress)(&format!("packing {}", count(bundles.len(), "target")));
        let packed = self.engine.context.scratch();
        let packed = packed.map_err(Error::cannot("make a temporary folder"))?;
        let packages = bundles.par_iter().map(|bundle| self.pack(bundle, &packed));
        let mut packages = packages.collect::<Result<Vec<_>, _>>()?;
        self.add_installer(&bundles, &mut packages, &packed)?;

        // One at a time, as the cells of a case are: a program may write to a fixed path.
        let smoke_tests = bundles.iter().zip(&packages);
        let statuses = Error::gather(smoke_tests.map(|(bundle, packages)| {
            (&bundle.target, self.smoke_test(bundle, packages, &packed))
        }))?;

        let tools = self.describe_tools()?;
        let mut manifest = Manifest {
            schema: SCHEMA,
            generator: GENERATOR.to_owned(),
            name: self.package.name.clone(),
            version: self.package.version.clone(),
            source_date_epoch: self.epoch.0,
            compiler: tools.compiler,
            frontend: tools.front_end,
            inputs: self.describe_inputs(&sources, &binaries)?,
            artifacts: Vec::new(),
            kept: Vec::new(),
        };
        for (index, (bundle, packages)) in bundles.iter().zip(packages).enumerate() {
            let driver = &tools.drivers[self.targets.groups[index].first_tools];
            let files = packages.into_iter().map(|package| package.file).collect();
            let mut artifact = bundle.describe(files, statuses[index], driver.clone());
            self.attest(bundle, &manifest, &mut artifact, &packed)?;
            manifest.artifacts.push(artifact);
        }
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
                .chain(self.depends_warning(&bundles))
                .collect(),
            removed: published.removed,
            manifest,
        })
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
