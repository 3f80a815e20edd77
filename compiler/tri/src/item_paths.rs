//! How a program's own code can name the items of each module, with no `use`.

use trimaran_check::{Module, Parsed};
use trimaran_syntax::FileId;
use trimaran_syntax::ast::ItemKind;

use crate::load::Loader;

/// The paths of the user's modules that the program can reach.
#[derive(Debug)]
pub struct ItemPaths {
    modules: Vec<ModulePath>,
}

#[derive(Debug)]
struct ModulePath {
    file: FileId,
    /// Such as `crate::shapes`.
    path: String,
    /// For each item that a dependency's `lib.tri` exports by name: that name, and its path there.
    exported: Vec<(String, String)>,
    /// The dependency's name, if its `lib.tri` exports all of the module's items.
    exported_whole_by: Option<String>,
}

impl ItemPaths {
    pub fn of(loader: &Loader) -> ItemPaths {
        let input = loader.input();
        let is_users = |module: &&Module| loader.origin(module.file).is_some();
        let modules = input.modules.iter().filter(is_users);
        let modules = modules.filter_map(|module| ModulePath::of(module, &input));
        ItemPaths {
            modules: modules.collect(),
        }
    }

    pub fn get(&self, file: FileId, item: &str) -> Option<String> {
        let module = self.modules.iter().find(|it| it.file == file)?;
        if let Some((_, path)) = module.exported.iter().find(|(name, _)| name == item) {
            return Some(path.clone());
        }
        let start = module.exported_whole_by.as_ref().unwrap_or(&module.path);
        Some(format!("{start}::{item}"))
    }
}

impl ModulePath {
    fn of(module: &Module, input: &Parsed) -> Option<ModulePath> {
        let plain = |start: &str| ModulePath {
            file: module.file,
            path: joined(start, &module.path),
            exported: Vec::new(),
            exported_whole_by: None,
        };
        let program = &input.packages[0];
        if module.package == 0 {
            return Some(plain("crate"));
        }
        if program.library == Some(module.package) && !module.path.is_empty() {
            return Some(plain(""));
        }
        let (package, _) = (program.uses.iter()).find(|(_, index)| *index == module.package)?;
        let mut found = plain(package);
        // A package's `lib.tri` is the first of its modules.
        let library = (input.modules.iter()).find(|it| it.package == module.package)?;
        for item in library.tree.items.iter().filter(|item| item.public) {
            let ItemKind::Use(import) = &item.kind else {
                continue;
            };
            let steps = import.path.iter().skip_while(|step| step.is("crate"));
            let steps: Vec<&str> = steps.map(|step| &*step.text).collect();
            let is_module = |steps: &[&str]| steps.join("::") == module.path;
            match (&import.binding, steps.split_last()) {
                (None, _) if is_module(&steps) => found.exported_whole_by = Some(package.clone()),
                (Some(name), _) if is_module(&steps) => found.path = joined(package, &name.text),
                (Some(name), Some((item, holder))) if is_module(holder) => {
                    let path = joined(package, &name.text);
                    found.exported.push((item.to_string(), path));
                }
                _ => {}
            }
        }
        Some(found)
    }
}

/// Either half may be empty.
fn joined(start: &str, rest: &str) -> String {
    format!("{start}::{rest}").trim_matches(':').to_owned()
}
