//! A package with all that it depends on.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use trimaran_toml::{Error, Placed};

use crate::dependency::Source;
use crate::git::{Checkout, Checkouts};
use crate::package::portable;
use crate::{Dependency, MANIFEST, Manifest, Package, Pin, text};

/// Longer chains of dependencies than this are refused.
const MOST_LEVELS: usize = 200;

/// Whether git may be run, and the lock file written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fetching {
    /// What is not locked yet is resolved, and what is not on disk is fetched.
    Allowed,
    /// Either is an error.
    Forbidden,
}

/// A package and its dependencies, direct or not. It has no cycle, and no name twice.
#[derive(Debug)]
pub struct Graph {
    /// The package itself comes first.
    pub nodes: Vec<Node>,
    /// The lock file, if any dependency comes from git.
    pub lock_file: Option<PathBuf>,
}

/// One package of a [`Graph`].
#[derive(Debug)]
pub struct Node {
    /// The package. The folder of a dependency holds no symbolic link.
    pub package: Package,
    /// For each of its dependencies, the index of that node.
    pub uses: Vec<usize>,
    checkout: Option<Checkout>,
}

impl Node {
    /// Whether it is a copy of a git repository's, rather than the user's own folder.
    pub fn is_fetched(&self) -> bool {
        self.checkout.is_some()
    }
}

impl Graph {
    /// Finds the dependencies of `package`.
    pub fn of(package: Package, fetching: Fetching) -> Result<Graph, Error> {
        let mut checkouts = Checkouts::for_package(&package.folder, fetching);
        let nodes = Walk::from(package, &mut checkouts)?;
        // The lock file is the whole workspace's, so only all members can tell what it must hold.
        if checkouts.has_new_pins() {
            let outsiders = pin_members(&mut checkouts)?;
            // What those need is not known without fetching it, and a pin that is lost would move.
            if !outsiders.is_empty() {
                checkouts.keep_locked_pins();
            }
            checkouts.write_lock()?;
        }
        let lock_file = checkouts.lock_file();
        Ok(Graph { nodes, lock_file })
    }
}

/// Resolves each git dependency of the workspace or package around `folder` anew, and writes the
/// lock file. Gives each pin with its commit.
pub fn update(folder: &Path) -> Result<Vec<(Pin, String)>, Error> {
    let mut checkouts = Checkouts::ignoring_lock(folder);
    for outsider in pin_members(&mut checkouts)? {
        let pinned = Manifest::in_folder(&outsider).and_then(|manifest| {
            let package = manifest.and_then(|it| it.package);
            package.map(|it| Walk::from(it, &mut checkouts)).transpose()
        });
        // A broken package that was not asked for gets its pins when it is next built.
        if folder.starts_with(outsider) {
            pinned?;
        }
    }
    checkouts.write_lock()?;
    Ok(checkouts.used().collect())
}

/// Gives the folders of the other packages that share the lock file.
fn pin_members(checkouts: &mut Checkouts) -> Result<Vec<PathBuf>, Error> {
    let root = Manifest::root_for(checkouts.start())?;
    let members = root.packages()?;
    let outsiders = root.outsiders(&members);
    for package in members {
        Walk::from(package, checkouts)?;
    }
    Ok(outsiders)
}

/// A search in depth, from one package.
struct Walk<'a> {
    checkouts: &'a mut Checkouts,
    nodes: Vec<Node>,
    by_folder: HashMap<PathBuf, usize>,
    /// The nodes from the first to the one whose dependencies are being found.
    trail: Vec<usize>,
}

impl Walk<'_> {
    fn from(package: Package, checkouts: &mut Checkouts) -> Result<Vec<Node>, Error> {
        let mut walk = Walk {
            checkouts,
            nodes: Vec::new(),
            by_folder: HashMap::new(),
            trail: Vec::new(),
        };
        let real = package.folder.canonicalize();
        let real = real.map_err(|error| Error::unreadable(&package.folder, error))?;
        walk.visit(real, package, None)?;
        Ok(walk.nodes)
    }

    fn visit(
        &mut self,
        real: PathBuf,
        package: Package,
        checkout: Option<Checkout>,
    ) -> Result<usize, Error> {
        let (index, dependencies) = (self.nodes.len(), package.dependencies.clone());
        self.by_folder.insert(real, index);
        self.nodes.push(Node {
            package,
            uses: Vec::new(),
            checkout,
        });
        self.trail.push(index);
        for dependency in &dependencies {
            let used = self.follow(index, dependency)?;
            self.nodes[index].uses.push(used);
        }
        self.trail.pop();
        Ok(index)
    }

    fn follow(&mut self, from: usize, dependency: &Dependency) -> Result<usize, Error> {
        let name = &dependency.name;
        let (folder, checkout) = self.locate(from, dependency)?;
        let package = package_in(&folder, name)?;
        if let Some(&known) = self.by_folder.get(&package.folder) {
            return self.forbid_cycle(known, name).map(|()| known);
        }
        if self.trail.len() == MOST_LEVELS {
            return Err(name.error(format!("dependencies nest more than {MOST_LEVELS} deep")));
        }
        if package.library.is_none() {
            let error = name.error(format!(
                "the package `{}` has no lib.tri",
                package.name.value
            ));
            return Err(error.help("only a library can be a dependency"));
        }
        let mut others = self.nodes.iter().map(|node| &node.package);
        if let Some(other) = others.find(|it| it.name_in_code() == package.name_in_code()) {
            let (one, other) = (text::shown(&package.folder), text::shown(&other.folder));
            let called = &package.name.value;
            let error = name.error(format!("both {one} and {other} are the package `{called}`"));
            return Err(error.help("a program has one package of each name: depend on the same folder or commit everywhere"));
        }
        self.visit(package.folder.clone(), package, checkout)
    }

    /// The real path of a dependency's folder, and the checkout that holds it.
    fn locate(
        &mut self,
        from: usize,
        dependency: &Dependency,
    ) -> Result<(PathBuf, Option<Checkout>), Error> {
        let Node {
            package, checkout, ..
        } = &self.nodes[from];
        let (start, path, checkout) = match &dependency.source {
            Source::Path(path) => (package.folder.clone(), path, checkout.clone()),
            Source::Git(git) => {
                let fetched = self
                    .checkouts
                    .get(git, &package.folder, checkout.as_ref())?;
                match &git.path {
                    Some(path) => (fetched.folder.clone(), path, Some(fetched)),
                    None => return Ok((fetched.folder.clone(), Some(fetched))),
                }
            }
        };
        let folder = start.join(portable(&path.value)).canonicalize();
        let folder =
            folder.map_err(|cause| path.error(format!("cannot read {}: {cause}", path.value)))?;
        if checkout
            .as_ref()
            .is_some_and(|it| !folder.starts_with(&it.folder))
        {
            return Err(path.error("this path leads out of the dependency's repository"));
        }
        Ok((folder, checkout))
    }

    fn forbid_cycle(&self, known: usize, name: &Placed<String>) -> Result<(), Error> {
        let Some(start) = self.trail.iter().position(|&index| index == known) else {
            return Ok(());
        };
        let cycle = self.trail[start..].iter().chain([&known]);
        let names: Vec<&str> = cycle
            .map(|&it| &*self.nodes[it].package.name.value)
            .collect();
        let error = name.error(format!(
            "the dependencies form a cycle: {}",
            names.join(" -> ")
        ));
        Err(error.help("move what they share into a package of its own"))
    }
}

/// The package in `folder` or, if that is a workspace, its member of this name.
fn package_in(folder: &Path, name: &Placed<String>) -> Result<Package, Error> {
    let shown = text::shown(folder);
    let Some(manifest) = Manifest::in_folder(folder)? else {
        return Err(name.error(format!("{shown} has no {MANIFEST}")));
    };
    if let Some(package) = manifest
        .package
        .as_ref()
        .filter(|it| it.name_in_code() == name.value)
    {
        return Ok(package.clone());
    }
    let members = manifest.packages()?;
    let named = members.iter().find(|it| it.name_in_code() == name.value);
    let found = named.or(manifest.package.as_ref()).ok_or_else(|| {
        let error = name.error(format!(
            "the workspace {shown} has no package `{}`",
            name.value
        ));
        error.suggest(&name.value, members.iter().map(|it| &*it.name.value))
    })?;
    Ok(found.clone())
}
