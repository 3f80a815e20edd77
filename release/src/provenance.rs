//! Hashes the inputs and the tools of a release.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use trimaran_context::OWN_BINARY;
use trimaran_files::paths;

use crate::binary::Binary;
use crate::manifest::{File, FrontEnd, GENERATOR, Input, Role, Sha256, Tool};
use crate::{Error, Release};

/// The programs that made a release, as its manifest lists them.
pub struct Tools {
    pub compiler: Tool,
    pub front_end: Option<FrontEnd>,
    /// In the order of the targets.
    pub drivers: Vec<Tool>,
}

impl Release<'_> {
    pub(crate) fn describe_tools(&self) -> Result<Tools, Error> {
        // The file that this process was started from may have been replaced since.
        let own = PathBuf::from(OWN_BINARY);
        let components = self.package.components.iter();
        let front_ends = components.filter_map(|it| it.case.front_end.as_ref());
        let front_end = front_ends.clone().next();
        let mut front_end_files = Vec::new();
        for file in front_ends.flat_map(|it| it.files(self.root())) {
            if !front_end_files.contains(&file) {
                front_end_files.push(file);
            }
        }
        let drivers = self
            .targets
            .tools
            .iter()
            .map(|tools| &tools.toolchain.driver);
        let drivers: Vec<_> = drivers.map(|d| (&d.version, d.programs())).collect();

        // These are large, and most targets share them.
        let mut all: Vec<&PathBuf> = drivers.iter().flat_map(|(_, files)| files).collect();
        all.extend([&own].into_iter().chain(&front_end_files));
        all.sort();
        all.dedup();
        let hashed = all.into_par_iter().map(|path| Ok((path, hash(path)?)));
        let hashes: BTreeMap<&PathBuf, Sha256> = hashed.collect::<Result<_, Error>>()?;
        let describe = |path: &PathBuf| File {
            name: path.file_name().unwrap_or_default().display().to_string(),
            sha256: hashes[path].clone(),
        };
        let tool = |version: &str, files: &[PathBuf]| Tool {
            version: version.to_owned(),
            files: files.iter().map(describe).collect(),
        };
        Ok(Tools {
            compiler: Tool {
                version: self.version.to_owned(),
                files: vec![File {
                    name: GENERATOR.to_owned(),
                    ..describe(&own)
                }],
            },
            front_end: front_end.map(|front_end| FrontEnd {
                command: front_end.words(),
                files: front_end_files.iter().map(describe).collect(),
            }),
            drivers: drivers.iter().map(|(v, files)| tool(v, files)).collect(),
        })
    }

    /// Sorted by role, and then by path.
    pub(crate) fn describe_inputs(
        &self,
        sources: &[PathBuf],
        binaries: &[Binary],
    ) -> Result<Vec<Input>, Error> {
        let root = self.root();
        let mut roles = BTreeMap::new();
        let mut add = |role: Role, path: &Path| {
            let path = paths::tidy(path.strip_prefix(root).unwrap_or(path));
            let known = roles.entry(path).or_insert(role);
            *known = role.min(*known);
        };
        self.engine
            .config
            .file
            .as_deref()
            .iter()
            .for_each(|f| add(Role::Config, f));
        for source in sources {
            add(Role::Source, &paths::relative(root, &root.join(source)));
        }
        for binary in binaries {
            let Some(unit) = &binary.built.unit else {
                continue;
            };
            let ingredients = &binary.built.planned.setup.ingredients;
            let sources = ingredients.sources.iter().chain(&unit.parts);
            sources.for_each(|file| add(Role::Source, file));
            unit.modules.iter().for_each(|file| add(Role::Module, file));
            binary
                .headers
                .iter()
                .for_each(|file| add(Role::Header, file));
            let by_path = |lib: &&String| lib.contains(['/', '.']) && root.join(lib).is_file();
            let libraries = ingredients.libs.iter().filter(by_path);
            libraries.for_each(|file| add(Role::Library, file.as_ref()));
        }

        let mut inputs = Vec::new();
        for (path, role) in roles {
            inputs.push(Input {
                sha256: hash(&root.join(&path))?,
                path: path.display().to_string(),
                role,
            });
        }
        let included = self.package.included.iter();
        let included = BTreeMap::from_iter(included.map(|it| (&it.source, &it.entry.bytes)));
        inputs.extend(included.into_iter().map(|(path, bytes)| Input {
            path: path.display().to_string(),
            role: Role::Include,
            sha256: Sha256::of(bytes),
        }));
        inputs.sort_by_key(|input| input.role);
        Ok(inputs)
    }
}

pub(crate) fn hash(path: &Path) -> Result<Sha256, Error> {
    Sha256::of_file(path).map_err(Error::cannot(format!("read {}", path.display())))
}
