//! The packages of a workspace.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use globset::Glob;
use trimaran_files::paths;
use trimaran_toml::{Error, Placed};
use walkdir::{DirEntry, WalkDir};

use crate::dependency::Source;
use crate::manifest::Members;
use crate::package::portable;
use crate::{MANIFEST, Manifest, Package, Program, text};

impl Manifest {
    /// The manifest whose folder has the lock file for the package in `folder`: the nearest one
    /// with a `[workspace]`, or else the package's own.
    pub fn root_for(folder: &Path) -> Result<Manifest, Error> {
        let mut own = None;
        for above in folder.ancestors() {
            match Manifest::in_folder(above)? {
                Some(manifest) if manifest.workspace.is_some() => return Ok(manifest),
                other => own = own.or(other),
            }
        }
        let missing = || format!("there is no {MANIFEST} in or above {}", text::shown(folder));
        own.ok_or_else(|| Error::new(missing()))
    }

    /// Its own package and, for a workspace, its members with their path dependencies inside it.
    pub fn packages(&self) -> Result<Vec<Package>, Error> {
        let mut packages = Vec::from_iter(self.package.clone());
        let mut folders = match &self.workspace {
            None => return Ok(packages),
            Some(Members::All) => folders_with_manifests(&self.folder),
            Some(Members::Listed(globs)) => {
                let found = globs.iter().map(|glob| self.members_named_by(glob));
                found.collect::<Result<Vec<_>, _>>()?.concat()
            }
        };
        folders.extend(packages.iter().flat_map(path_dependencies));
        let mut seen = HashSet::from([self.folder.clone()]);
        let mut next = 0;
        while let Some(folder) = folders.get(next).cloned() {
            next += 1;
            if folder.starts_with(&self.folder)
                && seen.insert(folder.clone())
                && let Some(package) = Manifest::in_folder(&folder)?.and_then(|it| it.package)
            {
                folders.extend(path_dependencies(&package));
                packages.push(package);
            }
        }
        if packages.is_empty() {
            let message = format!(
                "the workspace in {} has no package",
                text::shown(&self.folder)
            );
            return Err(Error::new(message).help("`trimaran new FOLDER` starts one"));
        }
        Ok(packages)
    }

    /// The folders of the packages that share a workspace's lock file, and are not its `members`.
    pub(crate) fn outsiders(&self, members: &[Package]) -> Vec<PathBuf> {
        if self.workspace.is_none() {
            return Vec::new();
        }
        let mut folders = folders_with_manifests(&self.folder);
        folders.retain(|folder| {
            let has_other_root =
                Manifest::root_for(folder).is_ok_and(|it| it.folder != self.folder);
            *folder != self.folder
                && !has_other_root
                && members.iter().all(|member| member.folder != *folder)
        });
        folders
    }

    /// The program that is called `name`. Without a name, it is this package's `main.tri`, or
    /// else the only program of all its packages.
    pub fn program(&self, name: Option<&str>) -> Result<Program, Error> {
        let own = self.package.iter().flat_map(|package| &package.programs);
        let is_main = |it: &&Program| {
            it.entry.parent() == Some(&self.folder) && crate::is_named(&it.entry, crate::MAIN_FILE)
        };
        if let (None, Some(main)) = (name, own.clone().find(is_main)) {
            return Ok(main.clone());
        }
        let packages = self.packages()?;
        let all: Vec<&Program> = packages.iter().flat_map(|it| &it.programs).collect();
        let is_wanted = |program: &&&Program| name.is_none_or(|name| program.name == name);
        let place = text::shown(&self.folder.join(MANIFEST));
        let names = all.iter().map(|program| &*program.name);
        match (&all.iter().filter(is_wanted).collect::<Vec<_>>()[..], name) {
            ([only], _) => Ok(Program::clone(only)),
            ([], _) if all.is_empty() => {
                let error = Error::new(format!("{place} has a library, and no program"));
                Err(error.help(
                    "`check` and `test` take a library; a main.tri or a `[[bin]]` adds a program",
                ))
            }
            ([], Some(name)) => {
                Err(Error::new(format!("{place} has no program `{name}`")).suggest(name, names))
            }
            (_, Some(name)) => {
                let error = Error::new(format!("several packages have a program `{name}`"));
                Err(error.help("name the folder of one"))
            }
            (_, None) => {
                let names = names.collect::<Vec<_>>().join("`, `");
                let error = Error::new(format!("{place} has several programs: `{names}`"));
                Err(error.help("choose one with `--bin NAME`, or name its file"))
            }
        }
    }

    /// The folders with a manifest that one entry of `members` names.
    fn members_named_by(&self, glob: &Placed<String>) -> Result<Vec<PathBuf>, Error> {
        let mut folders = vec![self.folder.clone()];
        for step in paths::tidy(&portable(&glob.value)).components() {
            let Component::Normal(step) = step else {
                return Err(glob.error("a member lies in or below the workspace's folder"));
            };
            let pattern = Glob::new(&step.to_string_lossy());
            let pattern = pattern.map_err(|error| glob.error(error.to_string()))?;
            let pattern = pattern.compile_matcher();
            let inner = folders.iter().flat_map(|folder| below(folder, 1));
            let matching = inner.filter(|entry| pattern.is_match(entry.file_name()));
            folders = matching.map(DirEntry::into_path).collect();
        }
        folders.retain(|folder| Manifest::file_in(folder).is_some());
        if folders.is_empty() {
            return Err(glob.error(format!(
                "`{}` names no folder with a {MANIFEST}",
                glob.value
            )));
        }
        Ok(folders)
    }
}

fn path_dependencies(package: &Package) -> Vec<PathBuf> {
    let sources = package.dependencies.iter().map(|it| &it.source);
    let folders = sources.filter_map(|source| match source {
        Source::Path(path) => Some(paths::tidy(&package.folder.join(portable(&path.value)))),
        Source::Git(_) => None,
    });
    folders.collect()
}

fn folders_with_manifests(root: &Path) -> Vec<PathBuf> {
    let entries = below(root, usize::MAX).filter(|entry| crate::is_named(entry.path(), MANIFEST));
    let folders = entries.map(|entry| paths::folder_of(entry.path()).to_owned());
    folders.collect()
}

/// What lies at most `depth` levels below `folder` and is not hidden, sorted.
fn below(folder: &Path, depth: usize) -> impl Iterator<Item = DirEntry> + use<> {
    let walk = WalkDir::new(folder).min_depth(1).max_depth(depth);
    let is_visible = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = walk.sort_by_file_name().into_iter();
    entries.filter_entry(is_visible).flatten()
}
