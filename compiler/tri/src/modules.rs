//! Finds and reads the modules of a project.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use trimaran_check::Module;
use trimaran_files::paths;
use trimaran_packages::{Package, Role, project_above};

use crate::Diagnostics;
use crate::listing::modules_below;
use crate::load::{Loader, MAX_FILE_BYTES, Origin};
use crate::project::{Crate, Project, Standing};

/// Texts that stand in for files, by their absolute paths.
pub type Buffers = HashMap<PathBuf, String>;

impl Project {
    /// Adds each module to `loader`.
    pub fn load(&self, loader: &mut Loader, buffers: &Buffers) -> Result<(), Diagnostics> {
        loader.packages = self.crates.iter().map(|it| it.links.clone()).collect();
        let mut crates = self.crates.iter().enumerate();
        crates.try_for_each(|(index, it)| it.load(index, loader, buffers))
    }
}

impl Crate {
    fn load(
        &self,
        index: usize,
        loader: &mut Loader,
        buffers: &Buffers,
    ) -> Result<(), Diagnostics> {
        // Each file stands with the folder at which the path of its module starts.
        let home = self.folders.first().unwrap_or(&self.base);
        let mut pending = VecDeque::from([(self.entry.clone(), home)]);
        for folder in &self.folders {
            let mut files = modules_below(folder)?;
            files.extend(self.unsaved_below(folder, buffers));
            pending.extend(files.into_iter().map(|file| (file, folder)));
        }
        let name_of = |file: &Path| steps(file, &self.base).join("/");
        let mut seen: HashSet<String> = self.others.iter().map(|it| name_of(it)).collect();
        while let Some((file, folder)) = pending.pop_front() {
            let name = name_of(&file);
            if !seen.insert(name.clone()) {
                continue;
            }
            let is_entry = file == self.entry;
            let path = if is_entry {
                String::new()
            } else {
                steps(&file.with_extension(""), folder).join("::")
            };
            let bytes = match buffers.get(&file) {
                Some(text) => text.clone().into_bytes(),
                None => read(&file).map_err(Diagnostics::unreadable(&file))?,
            };
            let origin = Origin {
                key: name.clone(),
                name: if self.is_named_in_panics {
                    format!("{}/{name}", self.links.name)
                } else {
                    name
                },
                standing: self.standing,
                package_folder: self.base.clone(),
                is_tested: index == 0
                    && (is_entry || self.tested_elsewhere.as_ref() != Some(folder)),
                file: Some(file),
            };
            let module = loader.add(index, &path, origin, bytes);
            if self.standing == Standing::Plain {
                let named = self.files_named_by(module, buffers);
                pending.extend(named.into_iter().map(|file| (file, &self.base)));
            }
        }
        Ok(())
    }

    /// The modules below `folder` that are only in an editor so far, sorted.
    fn unsaved_below(&self, folder: &Path, buffers: &Buffers) -> Vec<PathBuf> {
        let is_module = |file: &Path| match Package::holding(file) {
            Ok(Some((_, Role::Module(owner)))) => {
                owner == self.entry || self.others.contains(&owner)
            }
            Ok(None) => project_above(file).as_ref() == Some(&self.entry),
            _ => false,
        };
        let is_unsaved = |file: &&PathBuf| file.starts_with(folder) && !file.exists();
        let unsaved = buffers.keys().filter(is_unsaved);
        let mut files: Vec<PathBuf> = unsaved.filter(|it| is_module(it)).cloned().collect();
        files.sort();
        files
    }

    /// `use a::b::c` may mean `a.tri`, `a/b.tri` and `a/b/c.tri`.
    fn files_named_by(&self, module: &Module, buffers: &Buffers) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for import in module.tree.imports() {
            if import.path[0].is("std") {
                continue;
            }
            let mut folder = self.base.clone();
            for name in import.path.iter().skip_while(|name| name.is("crate")) {
                let file = folder.join(format!("{name}.tri"));
                if file.is_file() || buffers.contains_key(&file) {
                    files.push(file);
                }
                folder.push(&*name.text);
                if !folder.is_dir() {
                    break;
                }
            }
        }
        files
    }
}

/// The names on the way from `folder` to `file`.
fn steps(file: &Path, folder: &Path) -> Vec<String> {
    let inner = paths::tidy(file.strip_prefix(folder).unwrap_or(file));
    let names = inner.iter().map(|name| name.to_string_lossy().into_owned());
    names.collect()
}

/// Reads little more than the limit, so that the caller can refuse a larger file at once.
pub fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    let (file, limit) = (File::open(path)?, MAX_FILE_BYTES as u64 + 1);
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit) as usize);
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}
