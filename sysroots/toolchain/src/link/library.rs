//! A static library, and the part of it that a link can notice.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use object::read::archive::{ArchiveFile, ArchiveOffset};
use object::{BinaryFormat, Object, ObjectSymbol, ReadCache};

/// A global symbol of an object.
pub struct Mention {
    pub name: Vec<u8>,
    /// The linker may look for it in a library.
    pub is_wanted: bool,
}

/// Members are known by the offsets of their headers, which are in the archive's order.
pub struct Library {
    file: ReadCache<File>,
    definers: HashMap<Vec<u8>, Vec<u64>>,
    /// The members that define a symbol which was mentioned.
    kept: BTreeSet<u64>,
    /// Those of them that the linker may take.
    reached: HashSet<u64>,
}

impl Library {
    pub fn open(path: &Path) -> Option<Library> {
        let file = ReadCache::new(File::open(path).ok()?);
        let archive = ArchiveFile::parse(&file).ok().filter(|it| !it.is_thin())?;
        let mut definers: HashMap<_, Vec<_>> = HashMap::new();
        for symbol in archive.symbols().ok()?? {
            let symbol = symbol.ok()?;
            let members = definers.entry(symbol.name().to_vec()).or_default();
            members.push(symbol.offset().0);
        }
        Some(Library {
            file,
            definers,
            kept: BTreeSet::new(),
            reached: HashSet::new(),
        })
    }

    /// Keeps the members that define the symbol, and gives what they mention in turn.
    ///
    /// Even a member that is never taken fixes the symbol's place in the linker's tables.
    pub fn notice(&mut self, mention: &Mention) -> Option<Vec<Mention>> {
        let mut further = Vec::new();
        for &member in self.definers.get(&mention.name).into_iter().flatten() {
            self.kept.insert(member);
            if mention.is_wanted && self.reached.insert(member) {
                further.extend(mentions(self.member(member).ok()?)?);
            }
        }
        Some(further)
    }

    /// Whether any member is left out.
    pub fn is_cut(&self) -> bool {
        let mut members = self.definers.values().flatten();
        members.any(|member| !self.kept.contains(member))
    }

    pub fn kept_count(&self) -> usize {
        self.kept.len()
    }

    /// Writes an archive of the kept members. lld needs no index, and no names.
    pub fn write_kept(&self, path: &Path) -> io::Result<()> {
        let mut archive = object::archive::MAGIC.to_vec();
        for &member in &self.kept {
            let bytes = self.member(member).map_err(io::Error::other)?;
            let size = bytes.len();
            let (name, time, user, group, mode) = ("member.o/", 0, 0, 0, 644);
            writeln!(
                archive,
                "{name:16}{time:<12}{user:<6}{group:<6}{mode:<8}{size:<10}`"
            )?;
            archive.extend(bytes);
            archive.resize(archive.len().next_multiple_of(2), b'\n');
        }
        std::fs::write(path, archive)
    }

    fn member(&self, offset: u64) -> object::Result<&[u8]> {
        let member = ArchiveFile::parse(&self.file)?.member(ArchiveOffset(offset))?;
        member.data(&self.file)
    }
}

/// Gives nothing for a file that is no ELF object, or that brings libraries of its own.
pub fn mentions(object: &[u8]) -> Option<Vec<Mention>> {
    let file = object::File::parse(object).ok()?;
    if file.format() != BinaryFormat::Elf || super::objects::asks_for_library(&file) {
        return None;
    }
    let mention = |symbol: object::Symbol| {
        Some(Mention {
            name: symbol.name_bytes().ok()?.to_vec(),
            is_wanted: symbol.is_undefined() || symbol.is_common(),
        })
    };
    let globals = file.symbols().filter(ObjectSymbol::is_global);
    globals.map(mention).collect()
}
