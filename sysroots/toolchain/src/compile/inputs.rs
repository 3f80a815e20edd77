//! The paths that a compilation depended on, from what the compiler itself reports.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use memchr::memmem;
use trimaran_context::Sharing;
use trimaran_files::paths::folder_of;

use super::invocation::{Invocation, Output};
use super::{Source, Tripwires, scan};
use crate::dependencies::{in_each, possible_names};
use crate::{DriverKind, Toolchain};

/// What shaped a compilation.
pub(super) struct Inputs {
    /// Every path whose contents, or whose absence, did.
    pub paths: Vec<PathBuf>,
    /// Each name that a header may have been looked for by.
    pub names: BTreeSet<PathBuf>,
    pub sharing: Sharing,
}

/// A text that the compiler read.
struct Text {
    bytes: Vec<u8>,
    /// There is none for what Trimaran itself handed over.
    path: Option<PathBuf>,
    /// It is the project's, and not the system's.
    is_own: bool,
}

impl Toolchain {
    /// Gives nothing if the inputs cannot be known. If the tripwires that the output passed do not
    /// vouch for it, gives those to compile again with.
    pub(super) fn inputs_of(
        &self,
        invocation: Invocation,
        output: &Output,
        used: Tripwires,
    ) -> Result<Option<Inputs>, Tripwires> {
        if used == Tripwires::None {
            return Ok(None);
        }
        if let Some(fewer) = used.after(&output.log) {
            return Err(fewer);
        }
        // Bitcode is only assembled by the linker.
        if output.bytes.starts_with(b"BC\xc0\xde") {
            return Err(Tripwires::None);
        }
        let folders = self.header_folders(invocation.arguments);
        let texts = self.texts_of(invocation, output);
        let Some((mut folders, texts)) = folders.zip(texts).filter(|_| output.lists_all) else {
            return Ok(None);
        };
        // A name in quotes is first looked for beside the file that includes it. One that a flag
        // or the assembler asks for is looked for in the root.
        let including = texts
            .iter()
            .filter(|it| it.is_own || scan::looks_beside_itself(&it.bytes));
        folders.extend(including.filter_map(|it| Some(folder_of(it.path.as_ref()?).into())));
        folders.push(PathBuf::new());

        let asked = asked_about(&texts, used).ok_or(Tripwires::Assembler)?;
        // With no question in sight, whatever tripped the tripwire is spelt in some other way.
        let was_tripped = used != Tripwires::first_for(invocation.arguments);
        if used == Tripwires::AllButHasInclude && was_tripped && asked.is_empty() {
            return Err(Tripwires::Assembler);
        }
        let mut names = possible_names(&output.read, &folders);
        names.extend(asked);
        if let Source::Text { beside, .. } = invocation.source {
            names.extend(beside.iter().map(|(name, _)| name.into()));
        }
        let mut paths = in_each(&folders, &names);
        paths.extend_from_slice(&output.read);
        // Wherever gcc looks for a header, it first looks for a precompiled one. It passes over one
        // that comes after the tripwires.
        if self.driver.kind == DriverKind::Gcc {
            let precompiled = paths.iter().map(|path| path.with_added_extension("gch"));
            let precompiled: Vec<PathBuf> = precompiled.collect();
            if precompiled
                .iter()
                .any(|it| self.context.root.join(it).exists())
            {
                return Err(Tripwires::None);
            }
            paths.extend(precompiled);
        }
        Ok(Some(Inputs {
            paths,
            names,
            sharing: self.sharing(invocation.arguments, &texts),
        }))
    }

    fn texts_of(&self, invocation: Invocation, output: &Output) -> Option<Vec<Text>> {
        let mut given = vec![invocation.arguments.join("\n").into_bytes()];
        if let Source::Text { bytes, beside, .. } = invocation.source {
            given.push(bytes.to_vec());
            given.extend(beside.iter().map(|(_, text)| text.as_bytes().to_vec()));
        }
        let given = given.into_iter().map(|bytes| {
            Some(Text {
                bytes,
                path: None,
                is_own: true,
            })
        });
        let read = output.read.iter().map(|file| {
            Some(Text {
                bytes: fs::read(self.context.root.join(file)).ok()?,
                path: Some(file.clone()),
                is_own: self.in_project(file).is_some(),
            })
        });
        given.chain(read).collect()
    }

    /// `__FILE__` holds the checkout's path if a file was named by that, and no flag maps it away.
    fn sharing(&self, arguments: &[String], texts: &[Text]) -> Sharing {
        let Some(checkout) = &self.context.checkout else {
            return Sharing::AnyCheckout;
        };
        let maps = arguments.iter().filter_map(|word| {
            let map = word.strip_prefix("-ffile-prefix-map=");
            Some(
                map.or(word.strip_prefix("-fmacro-prefix-map="))?
                    .split_once('=')?
                    .0,
            )
        });
        let maps: Vec<&str> = maps.collect();
        let shows_checkout = |path: &PathBuf| {
            checkout.holds(path) && !maps.iter().any(|from| path.starts_with(from))
        };
        let own = || texts.iter().filter(|text| text.is_own);
        if own()
            .filter_map(|text| text.path.as_ref())
            .any(shows_checkout)
            && own().any(|text| scan::names_own_path(&text.bytes))
        {
            Sharing::ThisCheckout
        } else {
            Sharing::AnyCheckout
        }
    }

    /// A file's path from the root, unless it is the system's or the driver's, which may be
    /// installed below the root.
    pub(crate) fn in_project(&self, file: &Path) -> Option<PathBuf> {
        let root = &self.context.root;
        let file = root.join(file);
        let in_checkout = || {
            file.strip_prefix(&self.context.checkout.as_ref()?.root)
                .ok()
        };
        let from_root = file.strip_prefix(root).ok().or_else(in_checkout)?;
        let driver = Path::new(self.driver.compiler.as_ref()?).parent()?;
        let is_drivers = !root.starts_with(driver) && file.starts_with(driver);
        (!is_drivers).then(|| from_root.to_owned())
    }
}

/// The headers that the texts ask about past these tripwires, if the texts show them all.
fn asked_about(texts: &[Text], used: Tripwires) -> Option<Vec<PathBuf>> {
    let may_ask = |text: &&Text| match used {
        // `__has_include_next` has no tripwire. The system's headers only ask it for their own
        // names, which are watched in every folder.
        Tripwires::All => text.is_own && memmem::find(&text.bytes, b"has_include_next").is_some(),
        Tripwires::AllButHasInclude => true,
        Tripwires::Assembler | Tripwires::None => false,
    };
    let mut names = Vec::new();
    for text in texts.iter().filter(may_ask) {
        names.extend(scan::headers_asked_about(&text.bytes, text.is_own)?);
    }
    Some(names.into_iter().map(PathBuf::from).collect())
}
