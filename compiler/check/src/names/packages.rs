//! What one package can see of another.

use rustc_hash::{FxHashMap, FxHashSet};
use trimaran_syntax::{Diagnostic, FileId};

use super::{Meaning, ModuleId, Names, Scope};
use crate::Parsed;
use crate::graph::reachable;

/// A package's place among the scopes.
pub(super) struct Root {
    pub module: ModuleId,
    /// Itself, and the packages that it depends on, directly or not.
    reaches: FxHashSet<usize>,
}

impl Names<'_> {
    /// The first package's root is [`Names::ROOT`], and its paths start with no name.
    pub(super) fn add_packages(&mut self) {
        let packages = self.input.packages.iter().enumerate();
        let used = |package: &crate::Package| package.uses.iter().map(|it| it.1).collect();
        let edges: FxHashMap<usize, Vec<usize>> = (packages.clone())
            .map(|(index, package)| (index, used(package)))
            .collect();
        for (index, package) in packages {
            self.roots.push(Root {
                module: ModuleId(self.scopes.len()),
                reaches: reachable(vec![index], &edges),
            });
            let path = if index == 0 { "" } else { &package.name };
            self.scopes.push(Scope {
                path: path.to_owned(),
                package: index,
                ..Scope::default()
            });
        }
    }

    /// The index of the package that a module of the user's is in. The library is in none.
    pub fn package_of(&self, module: ModuleId) -> Option<usize> {
        let scope = &self.scopes[module.0];
        (!scope.is_library).then_some(scope.package)
    }

    /// The module that is `crate` in `from`.
    pub(super) fn crate_of(&self, from: ModuleId) -> ModuleId {
        self.roots[self.scopes[from.0].package].module
    }

    /// A module of the package of `from`, or a package that it uses.
    pub(super) fn module_or_package(&self, from: ModuleId, name: &str) -> Option<Meaning> {
        let package = &self.input.packages[self.scopes[from.0].package];
        let used = || package.uses.iter().find(|(used, _)| used == name);
        self.child(self.crate_of(from), name)
            .or_else(|| Some(Meaning::Module(self.roots[used()?.1].module)))
            .or_else(|| self.child(self.roots[package.library?].module, name))
    }

    /// Whether `module` is another package's root, whose modules are seen only if it exports them.
    pub(super) fn hides_modules(&self, from: ModuleId, module: ModuleId) -> bool {
        let (own, other) = (self.scopes[from.0].package, self.scopes[module.0].package);
        own != other
            && module == self.crate_of(module)
            && self.input.packages[own].library != Some(other)
    }

    /// Whether the code of `from` can have been written with that of `module` at hand. A package
    /// means the same in each program that uses it, so it knows nothing of those programs.
    pub(super) fn depends_on(&self, from: ModuleId, module: ModuleId) -> bool {
        let reaches = &self.roots[self.scopes[from.0].package].reaches;
        self.package_of(module)
            .is_none_or(|it| reaches.contains(&it))
    }

    /// How a `use` in `from` names `module`, if it can.
    pub(super) fn path_from(&self, from: ModuleId, module: ModuleId) -> Option<&str> {
        let (own, scope) = (self.scopes[from.0].package, &self.scopes[module.0]);
        let package = &self.input.packages[own];
        if module == self.crate_of(from) {
            Some("crate")
        } else if scope.is_library || scope.package == own || package.library == Some(scope.package)
        {
            Some(&scope.path)
        } else {
            let is_root = |used: usize| self.roots[used].module == module;
            let (name, _) = package.uses.iter().find(|(_, used)| is_root(*used))?;
            Some(name)
        }
    }

    /// Where a module that is not found could have come from.
    pub(super) fn help_with_module(&self, from: ModuleId, name: &str) -> String {
        let package = &self.input.packages[self.scopes[from.0].package];
        let used = package.uses.iter().map(|(name, _)| &**name);
        if package.name.is_empty() {
            return format!("a module is a file, `{name}.tri`, beside the entry file");
        }
        crate::hints::near_name(name, used).unwrap_or_else(|| {
            format!(
                "a module is a file, `{name}.tri`; a package is one of `[dependencies]` in tri.toml"
            )
        })
    }
}

impl Parsed<'_> {
    /// Drops the warnings about dependencies, which the user cannot mend from here.
    pub(crate) fn own_warnings(&self, mut warnings: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let is_own = |package| package == 0 || Some(package) == self.packages[0].library;
        let foreign = self.modules.iter().filter(|it| !is_own(it.package));
        let foreign: FxHashSet<FileId> = foreign.map(|module| module.file).collect();
        warnings.retain(|warning| !foreign.contains(&warning.span.file));
        warnings
    }
}
