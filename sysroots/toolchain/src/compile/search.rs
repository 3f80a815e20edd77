//! Where a driver looks for headers.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use trimaran_cache::{Digest, Key};

use crate::Toolchain;
use crate::flags::{Flag, parse};
use crate::language::named_language;

/// What the driver says that it does with a set of flags.
#[derive(Serialize, Deserialize)]
pub(crate) struct Search {
    /// Where it looks for headers, with the folders that it passes over for now.
    folders: Vec<PathBuf>,
    /// Of the whole answer, which holds the compiler's real command line.
    pub digest: Digest,
}

impl Toolchain {
    /// The driver's own folders of headers, and those that the arguments add.
    pub(crate) fn header_folders(&self, arguments: &[String]) -> Option<Vec<PathBuf>> {
        let added = parse(arguments).filter_map(Flag::header_folder);
        let mut folders = self.search(arguments)?.folders.clone();
        folders.extend(added.map(PathBuf::from));
        Some(folders)
    }

    /// Flags whose effect is plain are left out of the question, so that it is seldom asked.
    pub(crate) fn search(&self, arguments: &[String]) -> Option<Arc<Search>> {
        let is_plain = |flag: &Flag| {
            flag.header_folder().is_some()
                || ["-D", "-U", "-fdebug-"]
                    .iter()
                    .any(|it| flag.name().starts_with(it))
        };
        let asked = parse(arguments).filter(|flag| !is_plain(flag));
        let arguments: Vec<String> = asked.flat_map(|flag| flag.0.to_vec()).collect();
        self.searches.get(arguments.clone(), || {
            let (cache, key) = (&self.context.cache, self.search_key(&arguments));
            if let Some((search, _)) = key.and_then(|key| cache.get_value(key)) {
                return Some(Arc::new(search));
            }
            let search = self.ask_for_search(&arguments)?;
            if let Some(key) = key.filter(|_| search.folders.iter().all(|it| it.is_absolute())) {
                cache.put_value(key, &search, &[]);
            }
            Some(Arc::new(search))
        })
    }

    /// The answer of a driver that reads files of its own only holds for one run.
    fn search_key(&self, arguments: &[String]) -> Option<Key> {
        let run = if self.driver.is_self_contained {
            None
        } else {
            Some(self.calling_run?)
        };
        Some(Key::new("search", (self.action("search", arguments)?, run)))
    }

    fn ask_for_search(&self, arguments: &[String]) -> Option<Search> {
        // Without `-MF`, zig puts a new temporary name into each answer.
        let question = ["-E", "-v", "-MD", "-MF", "-", "-x"];
        let language = named_language(arguments).unwrap_or("c");
        let command = self.command().args(arguments).args(question);
        let answer = self.context.run_tool(command.args([language, "/dev/null"]));
        let here = format!("-compilation-dir={}", self.context.root.display());
        let answer = String::from_utf8_lossy(&answer.ok()?.stderr).replace(&here, "");
        Some(Search {
            folders: search_folders(&answer)?.map(PathBuf::from).collect(),
            digest: Digest::of(answer.as_bytes()),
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
