//! The symbols that the other parties to a link know of.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use object::read::archive::ArchiveFile;
use object::{BinaryFormat, Object, ObjectSymbol};
use serde::{Deserialize, Serialize};
use trimaran_cache::{Digest, Key};

use super::line::LinkLine;
use crate::{LinkFlags, Toolchain};

/// The starts of the linker's flags that neither export a symbol nor hide a name inside themselves.
const PLAIN_FLAGS: &[&str] = &[
    "--allow-shlib-undefined",
    "--as-needed",
    "--build-id",
    "--dynamic-linker",
    "--eh-frame-hdr",
    "--end-group",
    "--error-limit=",
    "--fix-cortex-a53-",
    "--gc-sections",
    "--hash-style=",
    "--image-base=",
    "--no-as-needed",
    "--pop-state",
    "--push-state",
    "--start-group",
    "--sysroot=",
    "--threads=",
    "-Bdynamic",
    "-Bstatic",
    "-EB",
    "-EL",
    "-L",
    "-O",
    "-X",
    "-dynamic-linker",
    "-float-abi=",
    "-l",
    "-m",
    "-no-pie",
    "-pie",
    "-rpath",
    "-static",
    "-target-abi=",
    "-z",
];

/// Flags whose value is the next word, and so counts as a name.
const FLAGS_BEFORE_A_VALUE: &[&str] = &["--entry", "-e", "-o", "-u"];

/// The global symbols that some files define or need.
#[derive(Debug, Default)]
pub struct Names {
    set: HashSet<String>,
    lines: String,
}

/// Where an ELF link finds every name that it could look for in an object.
#[derive(Serialize, Deserialize)]
pub(super) struct Parties {
    words: Vec<String>,
    files: Vec<PathBuf>,
}

impl Names {
    /// Those of an ELF object, a library or a linker script. Nothing for any other file.
    pub fn of(file: &[u8]) -> Option<Names> {
        let mut set = HashSet::new();
        collect(file, &mut set)?;
        Some(Names::from(set))
    }

    /// Whether the name is among them.
    pub fn contains(&self, name: &str) -> bool {
        self.set.contains(name)
    }

    /// Each name, ended by a newline.
    pub fn lines(&self) -> &str {
        &self.lines
    }
}

impl From<HashSet<String>> for Names {
    fn from(set: HashSet<String>) -> Names {
        let lines = set.iter().flat_map(|name| [name, "\n"]).collect();
        Names { set, lines }
    }
}

impl Parties {
    /// A copy with each word and path spelt as `respell` gives it.
    pub fn respelt(&self, respell: impl Fn(&str) -> String) -> Parties {
        let file = |file: &PathBuf| respell(&file.to_string_lossy()).into();
        Parties {
            words: self.words.iter().map(|word| respell(word)).collect(),
            files: self.files.iter().map(file).collect(),
        }
    }

    /// Nothing if a flag of the line is not known to be plain, as `--export-dynamic` is not.
    pub fn of(line: &LinkLine, files: Vec<PathBuf>) -> Option<Parties> {
        let is_plain = |word: &str| {
            !word.starts_with(['-', '@'])
                || FLAGS_BEFORE_A_VALUE.contains(&word)
                || PLAIN_FLAGS.iter().any(|flag| word.starts_with(flag))
        };
        let words = line.fixed_words().map(str::to_owned).collect();
        let is_known = line.fixed_words().all(is_plain);
        is_known.then_some(Parties { words, files })
    }
}

impl Toolchain {
    /// The names that the start files, the libraries and the flags of a link know, and a digest of
    /// those parties. Nothing if the link could reach a symbol of an object in any other way.
    pub fn names_in_link(&self, flags: &LinkFlags) -> Option<(Arc<Names>, Digest)> {
        let linkage = self.linkage(flags).ok()?;
        let (parties, (libraries, digest)) =
            linkage.parties.as_ref().zip(linkage.inputs.as_ref())?;
        let (context, key) = (
            &self.context,
            Key::new("names", (digest, self.context.identity)),
        );
        let recall_or_read = || {
            if let Some((set, _)) = context.cache.get_value::<HashSet<String>>(key) {
                return Some(set);
            }
            let mut set: HashSet<String> = parties.words.iter().cloned().collect();
            for file in &parties.files {
                collect(&fs::read(context.root.join(file)).ok()?, &mut set)?;
            }
            if context.files.unchanged(libraries) {
                context.cache.put_value(key, &set, &[]);
            }
            Some(set)
        };
        let names = linkage
            .names
            .get_or_init(|| recall_or_read().map(|set| Arc::new(set.into())));
        Some((names.clone()?, *digest))
    }
}

fn collect(file: &[u8], names: &mut HashSet<String>) -> Option<()> {
    if let Ok(archive) = ArchiveFile::parse(file) {
        if archive.is_thin() {
            return None;
        }
        let mut members = archive.members();
        return members.try_for_each(|member| collect(member.ok()?.data(file).ok()?, names));
    }
    let Ok(object) = object::File::parse(file) else {
        let script = str::from_utf8(file).ok()?;
        let words = script.split(|it: char| !it.is_alphanumeric() && !"_.$".contains(it));
        names.extend(words.map(str::to_owned));
        return Some(());
    };
    if object.format() != BinaryFormat::Elf || super::objects::asks_for_library(&object) {
        return None;
    }
    let symbols = object.symbols().chain(object.dynamic_symbols());
    for symbol in symbols.filter(ObjectSymbol::is_global) {
        let name = String::from_utf8_lossy(symbol.name_bytes().ok()?);
        // What follows an `@` may be a version.
        names.extend(name.split_once('@').map(|(name, _)| name.to_owned()));
        names.insert(name.into_owned());
    }
    Some(())
}
