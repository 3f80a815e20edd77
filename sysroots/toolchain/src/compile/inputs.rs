//! The paths that a compilation depended on, from what the compiler itself reports.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memmem;
use trimaran_cache::Digest;
use trimaran_files::paths::folder_of;

use super::Tripwires;
use super::invocation::Output;
use crate::dependencies::shadowing_paths;
use crate::{DriverKind, Toolchain};

/// What the driver says that it does with a set of flags.
pub(crate) struct Search {
    /// Where it looks for headers, with the folders that it passes over for now.
    folders: Vec<PathBuf>,
    /// Of the whole answer, which holds the compiler's real command line.
    pub(super) digest: Digest,
}

impl Toolchain {
    /// Every path whose contents, or whose absence, shaped a compilation.
    pub(super) fn paths_consulted(
        &self,
        output: &Output,
        arguments: &[String],
    ) -> Option<Vec<PathBuf>> {
        let mut folders = self
            .search(arguments)
            .filter(|_| output.lists_all)?
            .folders
            .clone();
        // A name in quotes is first looked for beside the file that includes it. One that a flag
        // or the assembler asks for is looked for in the root.
        folders.extend(output.read.iter().map(|file| folder_of(file).into()));
        folders.push(PathBuf::new());
        let mut paths = shadowing_paths(&output.read, &folders);
        paths.extend_from_slice(&output.read);
        // Wherever gcc looks for a header, it first looks for a precompiled one.
        if self.driver.kind == DriverKind::Gcc {
            let precompiled = |path: &PathBuf| path.with_added_extension("gch");
            paths.extend(paths.iter().map(precompiled).collect::<Vec<_>>());
        }
        Some(paths)
    }

    /// The tripwires to compile again with, if those that it passed do not vouch for the output.
    pub(super) fn tripwires_for(
        &self,
        output: &Output,
        arguments: &[String],
        used: Tripwires,
    ) -> Option<Tripwires> {
        let root = &self.context.root;
        let is_precompiled = |path: &PathBuf| {
            path.extension().is_some_and(|extension| extension == "gch") && root.join(path).exists()
        };
        // Bitcode is only assembled by the linker, and gcc passes over a precompiled header that
        // comes after the tripwires.
        let paths = || self.paths_consulted(output, arguments).unwrap_or_default();
        if output.bytes.starts_with(b"BC\xc0\xde")
            || (self.driver.kind == DriverKind::Gcc && paths().iter().any(is_precompiled))
        {
            return Some(Tripwires::None);
        }
        // `__has_include_next` has no tripwire. The system's headers only ask it for their own
        // names, which are watched in every folder.
        let may_ask = |file: PathBuf| {
            let text = fs::read(root.join(file));
            !text.is_ok_and(|text| memmem::find(&text, b"has_include_next").is_none())
        };
        let mut own = output.read.iter().filter_map(|file| self.in_project(file));
        if used == Tripwires::All && own.any(may_ask) {
            return Some(Tripwires::Assembler);
        }
        used.after(&output.log)
    }

    /// A file's path from the root, unless it is the system's or the driver's, which may be
    /// installed below the root.
    pub(super) fn in_project(&self, file: &Path) -> Option<PathBuf> {
        let root = &self.context.root;
        let file = root.join(file);
        let from_root = file.strip_prefix(root).ok()?;
        let driver = Path::new(self.driver.compiler.as_ref()?).parent()?;
        let is_drivers = !root.starts_with(driver) && file.starts_with(driver);
        (!is_drivers).then(|| from_root.to_owned())
    }

    pub(super) fn search(&self, arguments: &[String]) -> Option<Arc<Search>> {
        self.searches.get(arguments.to_vec(), || {
            // Without `-MF`, zig puts a new temporary name into each answer.
            let question = ["-E", "-v", "-MD", "-MF", "-", "-x", "c", "/dev/null"];
            let command = self.command().args(arguments).args(question);
            let answer = self.context.run_tool(command).ok()?.stderr;
            let here = format!("-compilation-dir={}", self.context.root.display());
            let answer = String::from_utf8_lossy(&answer).replace(&here, "");
            Some(Arc::new(Search {
                folders: search_folders(&answer)?.map(PathBuf::from).collect(),
                digest: Digest::of(answer.as_bytes()),
            }))
        })
    }
}

/// The header folders that a driver's `-v` output names.
fn search_folders(answer: &str) -> Option<impl Iterator<Item = &str>> {
    let (before, list) = answer.split_once("#include \"...\" search starts here:")?;
    let (list, _) = list.split_once("End of search list.")?;
    let ignored = before.lines().filter_map(|line| {
        let (_, folder) = line.strip_prefix("ignoring ")?.split_once('"')?;
        folder.strip_suffix('"')
    });
    Some(ignored.chain(list.lines().filter_map(|line| line.strip_prefix(' '))))
}
