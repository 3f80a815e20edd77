//! `.trimaran/`, where a project keeps which cells failed, and their files.

use std::path::{Path, PathBuf};
use std::{fs, io};

use trimaran_cache::Digest;
use trimaran_files::folders;
use trimaran_model::Cell;

pub(crate) struct State {
    pub folder: PathBuf,
    existed: bool,
}

impl State {
    /// A project that cannot be written to gets a folder among Trimaran's own.
    pub fn new(root: &Path) -> State {
        let is_writable = rustix::fs::access(root, rustix::fs::Access::WRITE_OK).is_ok();
        let name = Digest::of(root.as_os_str().as_encoded_bytes()).to_string();
        let folder = match folders::data().filter(|_| !is_writable) {
            Some(data) => data.join("projects").join(name),
            None => root.join(".trimaran"),
        };
        let existed = folder.exists();
        State { folder, existed }
    }

    pub fn artifact_folder(&self, cell: &Cell) -> PathBuf {
        let cell_name = format!("{}-{}", cell.target, cell.profile);
        let names = [&cell.suite, &cell.case, &cell_name];
        let steps = names.into_iter().flat_map(|name| name.split('/'));
        let inner: PathBuf = steps.map(portable_name).collect();
        self.folder.join("failed").join(inner)
    }

    /// An earlier failure's files must not pass for this run's.
    pub fn forget_artifacts(&self, folder: &Path) {
        let is_ours = || {
            let real = folder
                .canonicalize()
                .ok()
                .zip(self.folder.canonicalize().ok());
            real.is_some_and(|(folder, state)| folder.starts_with(state))
        };
        if self.existed && folder.exists() && is_ours() && fs::remove_dir_all(folder).is_ok() {
            let parents = folder.ancestors().skip(1);
            let _ = parents
                .take_while(|parent| *parent != self.folder)
                .try_for_each(fs::remove_dir);
        }
    }

    /// Makes `folder`, which is in or is the state's own.
    pub fn create(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        let ignore = self.folder.join(".gitignore");
        if !ignore.exists() {
            fs::write(ignore, "*\n")?;
        }
        Ok(())
    }
}

/// GitHub refuses to upload a folder with a name that Windows could not hold.
pub(crate) fn portable_name(name: &str) -> String {
    if matches!(name, "" | "." | "..") {
        return "_".to_owned();
    }
    let mut portable = String::new();
    for character in name.chars() {
        if r#"%:"<>|*?\"#.contains(character) || character.is_ascii_control() {
            portable += &format!("%{:02X}", u32::from(character));
        } else {
            portable.push(character);
        }
    }
    portable
}
