//! Bytes to parsed modules. A file that was loaded before keeps its id, and its tree too unless
//! it has changed.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use trimaran_check::{Intrinsic, Module, Package, Parsed};
use trimaran_syntax::{Diagnostic, FileId, Partial, Sources, Span, ast, parse_outline_partial};

use crate::project::Standing;

/// The size of one source file, or of one that is embedded.
pub const MAX_FILE_BYTES: usize = 64 << 20;

/// A larger program gets the whole library. Searching it for the names of optional modules would
/// take longer than parsing them all.
const MAX_SEARCHED_BYTES: usize = 100_000;

static INTRINSICS: LazyLock<String> = LazyLock::new(Intrinsic::declarations);

/// The modules of one program.
pub struct Loader {
    pub sources: Arc<Sources>,
    pub packages: Vec<Package>,
    /// The bytes of each file that was embedded. Nothing for one that could not be read.
    pub embedded: RefCell<BTreeMap<PathBuf, Option<Arc<[u8]>>>>,
    modules: Vec<Module>,
    /// How many of the first `modules` are the library's.
    library_modules: usize,
    /// The user's files that have been loaded at any time.
    files: HashMap<FileId, Loaded>,
    /// By package and [`Origin::key`].
    ids: HashMap<(usize, String), FileId>,
}

/// Where a module's text comes from.
#[derive(Clone, PartialEq)]
pub struct Origin {
    /// What tells it from the other files of its package.
    pub key: String,
    /// The `FILE` of its panics.
    pub name: String,
    /// Nothing for a text that is not on disk.
    pub file: Option<PathBuf>,
    pub package_folder: PathBuf,
    pub standing: Standing,
    /// Whether its tests are this program's.
    pub is_tested: bool,
}

struct Loaded {
    origin: Origin,
    bytes: Vec<u8>,
    errors: Vec<Diagnostic>,
    /// Its tree, while it is not among the modules.
    spare: Option<ast::File>,
}

impl Origin {
    /// That of a text which is not on disk. It embeds from the current folder.
    pub fn of_text(name: &str) -> Origin {
        Origin {
            key: name.to_owned(),
            name: name.to_owned(),
            file: None,
            package_folder: PathBuf::new(),
            standing: Standing::Plain,
            is_tested: true,
        }
    }
}

/// Each module of the library with its text, in the order of their ids.
fn library() -> impl Iterator<Item = (&'static str, &'static str)> {
    let modules = trimaran_runtime::LIBRARY.iter().copied();
    modules.chain([(Intrinsic::MODULE, INTRINSICS.as_str())])
}

impl Loader {
    /// The library's texts take the first ids. None is parsed yet.
    pub fn new() -> Loader {
        let mut sources = Sources::default();
        for (path, text) in library() {
            sources.add(&format!("{}.tri", path.replace("::", "/")), text);
        }
        Loader {
            sources: Arc::new(sources),
            packages: vec![Package::default()],
            embedded: RefCell::default(),
            modules: Vec::new(),
            library_modules: 0,
            files: HashMap::new(),
            ids: HashMap::new(),
        }
    }

    /// Parses the part of the library that the user's modules can use.
    pub fn add_needed_library(&mut self) {
        let own = self.own_modules().iter();
        let texts = own.map(|module| &*self.sources.file(module.file).text);
        if texts.clone().map(str::len).sum::<usize>() > MAX_SEARCHED_BYTES {
            return self.add_library(|_| true);
        }
        let needed: Vec<_> = trimaran_runtime::library_for(texts)
            .map(|it| it.0)
            .collect();
        self.add_library(|path| path == Intrinsic::MODULE || needed.contains(&path));
    }

    /// Parses what is left of the library. Says whether anything was.
    pub fn add_whole_library(&mut self) -> bool {
        let before = self.library_modules;
        self.add_library(|_| true);
        self.library_modules > before
    }

    fn add_library(&mut self, is_wanted: impl Fn(&str) -> bool) {
        for (file, (path, _)) in (0..).map(FileId).zip(library()) {
            let parsed = &self.modules[..self.library_modules];
            if let (true, Err(position)) = (
                is_wanted(path),
                parsed.binary_search_by_key(&file, |it| it.file),
            ) {
                let Partial { tree, errors } = parse_outline_partial(&self.sources, file);
                if let Some(error) = errors.first() {
                    panic!(
                        "{}",
                        error.render(&self.sources, trimaran_syntax::Styling::Plain)
                    );
                }
                let (path, package) = (path.to_owned(), 0);
                self.modules.insert(
                    position,
                    Module {
                        path,
                        package,
                        file,
                        tree,
                    },
                );
                self.library_modules += 1;
            }
        }
    }

    /// Takes the user's modules away, so that they can be added again as they are now.
    pub fn clear(&mut self) {
        self.embedded.get_mut().clear();
        for module in self.modules.drain(self.library_modules..) {
            let loaded = self.files.get_mut(&module.file).expect("it was added");
            loaded.spare = Some(module.tree);
        }
    }

    /// Adds the module at `path` of a package, or as much of it as parses.
    pub fn add(&mut self, package: usize, path: &str, origin: Origin, bytes: Vec<u8>) -> &Module {
        let key = (package, origin.key.clone());
        let sources = &mut self.sources;
        let file = *(self.ids.entry(key)).or_insert_with(|| Arc::make_mut(sources).add("", ""));
        let known = self.files.remove(&file);
        let known = known.filter(|it| it.bytes == bytes && it.origin.name == origin.name);
        let Partial { tree, errors } = match known {
            Some(Loaded {
                spare: Some(tree),
                errors,
                ..
            }) => Partial { tree, errors },
            _ => self.parse(file, path, &origin.name, &bytes),
        };
        let spare = None;
        self.files.insert(
            file,
            Loaded {
                origin,
                bytes,
                errors,
                spare,
            },
        );
        // A module that was refused must not pass for one of the library's.
        let path = if is_of_library(path) {
            format!("_{path}")
        } else {
            path.to_owned()
        };
        self.modules.push(Module {
            path,
            package,
            file,
            tree,
        });
        &self.modules[self.modules.len() - 1]
    }

    fn parse(&mut self, file: FileId, path: &str, name: &str, bytes: &[u8]) -> Partial {
        let sources = Arc::make_mut(&mut self.sources);
        let refusal = match decode(path, bytes) {
            Ok(text) => {
                sources.replace(file, name, text);
                return parse_outline_partial(sources, file);
            }
            Err(refusal) => refusal,
        };
        sources.replace(file, name, "");
        let tree = parse_outline_partial(sources, file).tree;
        let mark = char::REPLACEMENT_CHARACTER;
        sources.replace(file, name, &format!("{}{mark}", refusal.readable));
        let end = sources.file(file).text.len() as u32;
        let start = end - mark.len_utf8() as u32;
        let error = Diagnostic::new(Span { file, start, end }, refusal.message);
        let errors = vec![error.help(refusal.help)];
        Partial { tree, errors }
    }

    pub fn input(&self) -> Parsed<'_> {
        Parsed {
            sources: &self.sources,
            modules: &self.modules,
            packages: &self.packages,
            files: self,
        }
    }

    fn own_modules(&self) -> &[Module] {
        &self.modules[self.library_modules..]
    }

    /// The user's files, in the order in which they were added.
    pub fn origins(&self) -> impl Iterator<Item = (FileId, &Origin)> {
        let ids = self.own_modules().iter().map(|module| module.file);
        ids.map(|file| (file, &self.files[&file].origin))
    }

    /// Nothing for a file of the library's.
    pub fn origin(&self, file: FileId) -> Option<&Origin> {
        Some(&self.files.get(&file)?.origin)
    }

    /// The errors that parsing the outlines has found.
    pub fn syntax_errors(&self) -> Vec<Diagnostic> {
        let files = self.own_modules().iter().map(|it| &self.files[&it.file]);
        files.flat_map(|it| it.errors.iter().cloned()).collect()
    }
}

fn is_of_library(path: &str) -> bool {
    path == "std" || path.starts_with("std::")
}

/// Why a file is not parsed. The error stands at the end of what is `readable`.
struct Refusal<'a> {
    readable: &'a str,
    message: String,
    help: &'static str,
}

fn decode<'a>(path: &str, bytes: &'a [u8]) -> Result<&'a str, Refusal<'a>> {
    let refuse = |readable, message, help| {
        Err(Refusal {
            readable,
            message,
            help,
        })
    };
    if is_of_library(path) {
        let message = "`std` is the name of the library".to_owned();
        return refuse("", message, "rename this file");
    }
    if bytes.len() > MAX_FILE_BYTES {
        let message = format!("this file is larger than {} MiB", MAX_FILE_BYTES >> 20);
        return refuse("", message, "split it into modules");
    }
    if let Ok(text) = str::from_utf8(bytes) {
        return Ok(text);
    }
    let text = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let message = match bytes {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "this file is UTF-16, not UTF-8".to_owned(),
        _ => format!("the byte {:#04x} is not valid UTF-8", bytes[text.len()]),
    };
    refuse(text, message, "save the file as UTF-8")
}
