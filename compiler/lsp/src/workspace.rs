//! The documents that the editor has open, and a compiler session for each of their programs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use lsp_types::Url;
use trimaran_files::extension_of;
use trimaran_tri::{Diagnostics, Session, programs_of};

use crate::library::Library;
use crate::paths;
use crate::view::View;

pub struct Workspace {
    pub documents: BTreeMap<PathBuf, Document>,
    pub library: Library,
    /// By their entry files.
    programs: BTreeMap<PathBuf, Program>,
    /// Whether anything has changed since diagnostics were last published.
    has_news: bool,
}

pub struct Document {
    pub uri: Url,
    pub version: i32,
    pub text: String,
    /// The entry file of the program that it is checked in.
    pub owner: PathBuf,
}

struct Program {
    session: Session,
    is_current: bool,
    /// Why its last check could not read it.
    failure: Option<Diagnostics>,
}

impl Workspace {
    pub fn new(cache: &Path) -> Workspace {
        Workspace {
            documents: BTreeMap::new(),
            library: Library::below(cache),
            programs: BTreeMap::new(),
            has_news: false,
        }
    }

    pub fn open(&mut self, uri: Url, version: i32, text: String) {
        let path = self.path_of(&uri);
        let document = Document {
            owner: self.owner_of(&path),
            uri: uri.clone(),
            version,
            text: String::new(),
        };
        self.documents.insert(path, document);
        self.change(&uri, version, text);
    }

    pub fn change(&mut self, uri: &Url, version: i32, text: String) {
        let path = self.path_of(uri);
        let Some(document) = self.documents.get_mut(&path) else {
            return;
        };
        for (entry, program) in &mut self.programs {
            program.session.set_text(&path, &text);
            let snapshot = program.session.snapshot();
            if *entry == document.owner || snapshot.is_none_or(|it| it.file_at(&path).is_some()) {
                program.is_current = false;
            }
        }
        (document.version, document.text) = (version, text);
        self.has_news = true;
    }

    pub fn close(&mut self, uri: &Url) {
        let path = self.path_of(uri);
        self.documents.remove(&path);
        for program in self.programs.values_mut() {
            program.session.clear_text(&path);
        }
        self.notice_disk();
    }

    /// Any file may have changed, and so any document may now belong to another program.
    pub fn notice_disk(&mut self) {
        let owners: Vec<_> = self.documents.keys().map(|it| self.owner_of(it)).collect();
        self.programs.retain(|entry, _| owners.contains(entry));
        for (document, owner) in self.documents.values_mut().zip(owners) {
            document.owner = owner;
        }
        for program in self.programs.values_mut() {
            program.is_current = false;
        }
        self.has_news = true;
    }

    /// An open document keeps its path, whatever then happens to its folders.
    pub fn path_of(&self, uri: &Url) -> PathBuf {
        let open = self
            .documents
            .iter()
            .find(|(_, document)| document.uri == *uri);
        open.map_or_else(|| paths::of_uri(uri), |(path, _)| path.clone())
    }

    pub fn forget_sessions(&mut self) {
        self.programs.clear();
    }

    pub fn take_news(&mut self) -> bool {
        std::mem::take(&mut self.has_news)
    }

    /// The entry file of the program that a file is checked in, whether or not it is open.
    pub fn owner(&self, path: &Path) -> PathBuf {
        let open = self.documents.get(path).map(|it| it.owner.clone());
        open.unwrap_or_else(|| self.owner_of(path))
    }

    fn owner_of(&self, path: &Path) -> PathBuf {
        if self.library.holds(path) {
            return self.library.empty_program();
        }
        if extension_of(path) != "tri" {
            // A script without the extension is no module of the project around it.
            return path.to_owned();
        }
        programs_of(path)
            .into_iter()
            .next()
            .unwrap_or(path.to_owned())
    }

    /// The entry files of the programs of the open documents.
    pub fn open_programs(&self) -> BTreeSet<PathBuf> {
        self.documents.values().map(|it| it.owner.clone()).collect()
    }

    /// The programs of the workspaces that these files are in.
    pub fn related_programs(&self, files: &[&Path]) -> BTreeSet<PathBuf> {
        let own = files.iter().filter(|it| !self.library.holds(it));
        own.flat_map(|file| programs_of(file)).collect()
    }

    /// The programs that may hold one of `files`: the related ones, and the open ones.
    /// Each is read afresh, since not every editor tells of changes on disk.
    pub fn programs_around(&mut self, files: &[&Path]) -> BTreeSet<PathBuf> {
        for program in self.programs.values_mut() {
            program.is_current = false;
        }
        &self.open_programs() | &self.related_programs(files)
    }

    /// The program at `entry`, checked as the editor has it now.
    pub fn view(&mut self, entry: &Path) -> Result<View<'_>, &Diagnostics> {
        self.program(entry).check();
        self.checked(entry)
    }

    /// Looks at the program as it would be with these texts in place of those files.
    pub fn suppose<T>(
        &mut self,
        entry: &Path,
        texts: &BTreeMap<PathBuf, String>,
        look: impl FnOnce(Result<View, &Diagnostics>) -> T,
    ) -> T {
        let program = self.program(entry);
        for (path, text) in texts {
            program.session.set_text(path, text);
        }
        program.is_current = false;
        let seen = look(self.view(entry));
        let program = self.programs.get_mut(entry).expect("it was just checked");
        for path in texts.keys() {
            match self.documents.get(path) {
                Some(document) => program.session.set_text(path, &document.text),
                None => program.session.clear_text(path),
            }
        }
        program.is_current = false;
        seen
    }

    fn program(&mut self, entry: &Path) -> &mut Program {
        self.programs.entry(entry.to_owned()).or_insert_with(|| {
            let mut session = Session::new(entry);
            session.set_text(&self.library.empty_program(), "");
            for (path, document) in &self.documents {
                session.set_text(path, &document.text);
            }
            Program {
                session,
                is_current: false,
                failure: None,
            }
        })
    }

    fn checked(&self, entry: &Path) -> Result<View<'_>, &Diagnostics> {
        let program = &self.programs[entry];
        match &program.failure {
            Some(failure) => Err(failure),
            None => {
                let snapshot = program.session.snapshot().expect("the check went through");
                Ok(View::new(snapshot, self))
            }
        }
    }
}

impl Program {
    fn check(&mut self) {
        if !self.is_current {
            self.failure = self.session.check().err();
            self.is_current = true;
        }
    }
}
