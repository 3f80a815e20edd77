//! Hands the linker only those members of the C library that can matter.
//!
//! lld reads the symbols of every member of every archive, which for musl's thousand is a third of
//! a small link. Of a member that defines no symbol which the link mentions, nothing shows in the
//! program. So the archives on the line give way to excerpts, which grow as a run's programs
//! mention more.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::library::{Library, Mention, mentions};
use super::line::LinkLine;
use crate::{BuildContext, ScratchFolder};

/// The starts of lld's flags that bring in no symbol and no file.
const INERT_FLAGS: &[&str] = &[
    "--as-needed",
    "--build-id",
    "--eh-frame-hdr",
    "--error-limit=",
    "--gc-sections",
    "--image-base=",
    "--threads=",
    "-L",
    "-O",
    "-no-pie",
    "-static",
    "-znow",
];
const INERT_FLAGS_WITH_VALUE: &[&str] = &["-m", "-mllvm", "-o", "-z"];

pub struct Excerpts {
    line: LinkLine,
    /// Nothing once a library could not be read, as the excerpts may then lack members.
    selection: Mutex<Option<Selection>>,
}

/// A line that names excerpts, which last as long as it does.
pub struct ShortLine {
    pub line: LinkLine,
    members: usize,
    _folder: ScratchFolder,
}

#[derive(Default)]
struct Selection {
    /// Each with its place in the line.
    libraries: Vec<(usize, Library)>,
    latest: Option<Arc<ShortLine>>,
}

impl Excerpts {
    /// Gives nothing unless the line is that of the lld inside zig, and each word is understood.
    /// Only zig's own libraries are cut: others may hang on their members' names or on versions.
    pub fn of(line: &LinkLine, root: &Path) -> Option<Excerpts> {
        let mut words = line.0.iter().enumerate().skip(1);
        words.next().filter(|(_, word)| *word == "ld.lld")?;
        let (mut selection, mut entry, mut mentioned) =
            (Selection::default(), "_start", Vec::new());
        let start_file = line.0.iter().find(|word| word.ends_with("crt1.o"))?;
        let zigs_own = Path::new(start_file)
            .parent()?
            .parent()
            .filter(|it| it.ends_with("o"))?;
        while let Some((place, word)) = words.next() {
            match word.as_str() {
                "--entry" => entry = words.next()?.1,
                _ if INERT_FLAGS_WITH_VALUE.contains(&word.as_str()) => drop(words.next()),
                _ if INERT_FLAGS.iter().any(|flag| word.starts_with(flag)) => {}
                _ if LinkLine::stands_for_objects(word) => {}
                _ if !Path::new(word).starts_with(zigs_own) => return None,
                _ if word.ends_with(".o") => mentioned.extend(mentions_in(&root.join(word))?),
                _ => selection
                    .libraries
                    .push((place, Library::open(&root.join(word))?)),
            }
        }
        mentioned.push(Mention {
            name: entry.into(),
            is_wanted: true,
        });
        selection.notice(mentioned)?;
        Some(Excerpts {
            line: line.clone(),
            selection: Mutex::new(Some(selection)),
        })
    }

    pub fn line_for(&self, objects: &[PathBuf], context: &BuildContext) -> Option<Arc<ShortLine>> {
        let mentioned = objects.iter().map(|object| mentions_in(object));
        let mentioned: Vec<_> = mentioned.collect::<Option<_>>()?;
        let mut slot = self.selection.lock().unwrap();
        let mut selection = slot.take()?;
        selection.notice(mentioned.into_iter().flatten().collect())?;
        slot.insert(selection).short_line(&self.line, context)
    }
}

impl Selection {
    fn notice(&mut self, mut pending: Vec<Mention>) -> Option<()> {
        while let Some(mention) = pending.pop() {
            for (_, library) in &mut self.libraries {
                pending.extend(library.notice(&mention)?);
            }
        }
        Some(())
    }

    fn short_line(&mut self, full: &LinkLine, context: &BuildContext) -> Option<Arc<ShortLine>> {
        let members = self.libraries.iter().map(|(_, it)| it.kept_count()).sum();
        if self.latest.as_ref().is_none_or(|it| it.members < members) {
            let (mut line, folder) = (full.clone(), context.scratch().ok()?);
            for (place, library) in self.libraries.iter().filter(|(_, it)| it.is_cut()) {
                let path = folder.join(format!("excerpt{place}.a"));
                library.write_kept(&path).ok()?;
                line.0[*place] = path.to_str()?.to_owned();
            }
            self.latest = Some(Arc::new(ShortLine {
                line,
                members,
                _folder: folder,
            }));
        }
        self.latest.clone()
    }
}

fn mentions_in(object: &Path) -> Option<Vec<Mention>> {
    mentions(&fs::read(object).ok()?)
}
