//! Which folders make up a program.
//!
//! Every `.tri` file in and below the folder of a `main.tri` or a `tri.toml` is a module, so that
//! no test or error in it goes unnoticed. A file beside a lone file is one only if a `use` names
//! it, since its neighbours may be other programs.

use std::path::{self, Path, PathBuf};

use trimaran_files::paths;
use trimaran_packages::{
    Error, Fetching, Graph, MAIN_FILE, Manifest, Node, Package, Role, is_named, project_above,
};

use crate::Diagnostics;
use crate::listing::files_in;

/// One program, or one library, with all that it depends on.
pub struct Project {
    /// The program's own code comes first.
    pub crates: Vec<Crate>,
    /// The manifests and the lock file.
    pub manifests: Vec<PathBuf>,
}

/// An entry file and its modules, to which it is `crate`.
pub struct Crate {
    pub entry: PathBuf,
    /// The folder that each `FILE` is relative to.
    pub base: PathBuf,
    /// Whether each `FILE` starts with the package's name.
    pub is_named_in_panics: bool,
    /// The folders whose files are all modules.
    pub folders: Vec<PathBuf>,
    /// The one of them whose tests run with another entry file.
    pub tested_elsewhere: Option<PathBuf>,
    /// The entry files of the package's other crates.
    pub others: Vec<PathBuf>,
    pub standing: Standing,
    pub links: trimaran_check::Package,
}

/// Whose code a crate is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// A lone file or a project, with no manifest.
    Plain,
    /// A part of the package that is being built.
    Own,
    /// A dependency in a folder of the user's.
    Dependency,
    /// A dependency from git.
    Fetched,
}

impl Standing {
    pub fn is_dependency(self) -> bool {
        matches!(self, Standing::Dependency | Standing::Fetched)
    }
}

impl Project {
    /// The program at `path`: an entry file, a lone file, or a folder with one program.
    pub fn at(path: &Path, fetching: Fetching) -> Result<Project, Diagnostics> {
        let entry = entry_at(path, None)?;
        let file = absolute(&entry)?;
        match Package::holding(&file)? {
            None => Ok(Project::plain(entry)),
            Some((package, Role::Module(_))) => {
                let (file, name) = (path.display(), package.name.value);
                let error = Error::new(format!("{file} is a module of the package `{name}`"));
                Err(error
                    .help("a `[[bin]]` in tri.toml makes a file a program")
                    .into())
            }
            Some((package, _)) => Project::of_package(file, Graph::of(package, fetching)?),
        }
    }

    fn plain(entry: PathBuf) -> Project {
        let parent = entry.parent().filter(|parent| *parent != Path::new(""));
        let base = parent.unwrap_or(Path::new(".")).to_owned();
        let mut folders = Vec::new();
        if is_named(&entry, MAIN_FILE) {
            folders.push(base.clone());
        }
        Project {
            crates: vec![Crate {
                entry,
                base,
                is_named_in_panics: false,
                folders,
                tested_elsewhere: None,
                others: Vec::new(),
                standing: Standing::Plain,
                links: trimaran_check::Package::default(),
            }],
            manifests: Vec::new(),
        }
    }

    /// Each package's library is a crate, and `entry` is one more unless it is the first of those.
    fn of_package(entry: PathBuf, graph: Graph) -> Result<Project, Diagnostics> {
        graph.nodes.iter().try_for_each(forbid_hidden_dependency)?;
        let (own, package) = (&graph.nodes[0], &graph.nodes[0].package);
        let is_beside_library = package.library.as_ref().is_some_and(|it| *it != entry);
        let shift = usize::from(is_beside_library);
        let nodes = graph.nodes.iter().enumerate();
        let mut crates = Vec::from_iter(nodes.filter_map(|(index, node)| {
            let mut library = Crate::of(node, node.package.library.clone()?, shift);
            library
                .links
                .uses
                .push((node.package.name_in_code(), index + shift));
            library.folders.push(node.package.folder.clone());
            // A library's own tests place a panic as the programs that depend on it do.
            library.is_named_in_panics = index > 0 || !is_beside_library;
            library.standing = match index {
                0 => Standing::Own,
                _ if node.is_fetched() => Standing::Fetched,
                _ => Standing::Dependency,
            };
            Some(library)
        }));
        if package.library.as_ref() != Some(&entry) {
            let folder = paths::folder_of(&entry).to_owned();
            let mut program = Crate::of(own, entry, shift);
            if folder != package.folder && is_named(&program.entry, MAIN_FILE) {
                program.folders.push(folder);
            }
            if is_beside_library {
                program.links.uses.push((package.name_in_code(), 1));
                program.links.library = Some(1);
            } else {
                program.folders.push(package.folder.clone());
                if package.entries().next() != Some(&program.entry) {
                    program.tested_elsewhere = Some(package.folder.clone());
                }
            }
            crates.insert(0, program);
        }
        let manifests = graph.nodes.iter().map(|node| node.package.manifest.clone());
        let manifests = manifests.chain(graph.lock_file).collect();
        Ok(Project { crates, manifests })
    }

    /// The C files in each `native/` that belongs to a crate.
    pub fn native_files(&self) -> Result<Vec<PathBuf>, Diagnostics> {
        let folders = self.crates.iter().flat_map(|it| &it.folders);
        let folders = folders.map(|folder| folder.join("native"));
        let files = folders
            .filter(|it| it.is_dir())
            .map(|it| files_in(&it, "c"));
        Ok(files.collect::<Result<Vec<_>, _>>()?.concat())
    }
}

impl Crate {
    /// `shift` is what makes the index of a node that of its library's crate.
    fn of(node: &Node, entry: PathBuf, shift: usize) -> Crate {
        let package = &node.package;
        let names = package.dependencies.iter().map(|it| it.name.value.clone());
        let uses = names.zip(node.uses.iter().map(|used| used + shift));
        Crate {
            base: package.folder.clone(),
            is_named_in_panics: false,
            folders: Vec::new(),
            tested_elsewhere: None,
            others: package
                .entries()
                .filter(|it| **it != entry)
                .cloned()
                .collect(),
            standing: Standing::Own,
            links: trimaran_check::Package {
                name: package.name_in_code(),
                uses: uses.collect(),
                library: None,
            },
            entry,
        }
    }
}

/// A module would hide the dependency of its name.
fn forbid_hidden_dependency(node: &Node) -> Result<(), Error> {
    let package = &node.package;
    for name in package.dependencies.iter().map(|it| &it.name) {
        let file = package.folder.join(format!("{}.tri", name.value));
        let folder = file.with_extension("");
        let is_file = file.is_file() && package.entries().all(|entry| *entry != file);
        let is_folder = folder.is_dir()
            && Manifest::file_in(&folder).is_none()
            && files_in(&folder, "tri").is_ok_and(|files| {
                !files.is_empty() && !files.iter().any(|it| is_named(it, MAIN_FILE))
            });
        if is_file || is_folder {
            let error = name.error(format!("the package has a module `{}` too", name.value));
            return Err(error.help("rename the module, or give the dependency another name here"));
        }
    }
    Ok(())
}

/// The entry file of the program at `path`. In a package's or a workspace's folder, `name` chooses
/// among several.
pub fn entry_at(path: &Path, name: Option<&str>) -> Result<PathBuf, Diagnostics> {
    if let Some(manifest) = manifest_at(path)? {
        return Ok(manifest.program(name)?.entry);
    }
    if name.is_some() {
        let message = format!("{} is no folder with a tri.toml", path.display());
        return Err(Error::new(message).help("leave out `--bin`").into());
    }
    if !path.is_dir() {
        return Ok(path.to_owned());
    }
    let mut files = files_in(path, "tri")?.into_iter();
    let main = files.find(|file| is_named(file, MAIN_FILE));
    Ok(main.unwrap_or_else(|| path.join(MAIN_FILE)))
}

/// The entry files that it takes to check all that is at `path`: those of a workspace or a
/// package, or else one.
pub fn entries_at(path: &Path) -> Result<Vec<PathBuf>, Diagnostics> {
    if let Some(manifest) = manifest_at(path)? {
        let packages = manifest.packages()?;
        return Ok(packages
            .iter()
            .flat_map(Package::entries)
            .cloned()
            .collect());
    }
    let entry = entry_at(path, None)?;
    Ok(vec![match Package::holding(&absolute(&entry)?)? {
        Some((_, Role::Module(owner))) if entry.exists() => owner,
        _ => entry,
    }])
}

/// The entry files of all programs and libraries that may hold the file at this absolute path,
/// which need not exist. The first is the one that it belongs to.
pub fn programs_of(file: &Path) -> Vec<PathBuf> {
    let Ok(Some((package, role))) = Package::holding(file) else {
        let is_entry = is_named(file, MAIN_FILE);
        let main = project_above(file).filter(|_| !is_entry);
        return vec![main.unwrap_or(file.to_owned())];
    };
    let owner = match role {
        Role::Module(owner) => owner,
        Role::Library | Role::Program => file.to_owned(),
    };
    let members = Manifest::root_for(&package.folder).and_then(|root| root.packages());
    let packages = [vec![package], members.unwrap_or_default()].concat();
    let mut entries = vec![owner];
    for entry in packages.iter().flat_map(Package::entries) {
        if !entries.contains(entry) {
            entries.push(entry.clone());
        }
    }
    entries
}

/// The manifest that `path` names, by itself or by its folder.
fn manifest_at(path: &Path) -> Result<Option<Manifest>, Diagnostics> {
    let path = absolute(path)?;
    if is_named(&path, trimaran_packages::MANIFEST) {
        return Ok(Manifest::in_folder(paths::folder_of(&path))?);
    }
    Ok(Manifest::in_folder(&path)?)
}

fn absolute(path: &Path) -> Result<PathBuf, Diagnostics> {
    let absolute = path::absolute(path).map_err(Diagnostics::unreadable(path))?;
    Ok(paths::tidy(&absolute))
}
