//! One checked program, with its files and spans in the protocol's terms.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use lsp_types::{Location, Range, TextDocumentPositionParams, Url};
use trimaran_check::{Definition, DefinitionKind, Index, Mention};
use trimaran_syntax::{FileId, SourceFile, Span};
use trimaran_tri::Snapshot;

use crate::lines::Lines;
use crate::workspace::Workspace;

pub struct View<'a> {
    pub snapshot: Snapshot<'a>,
    workspace: &'a Workspace,
    /// By [`FileId`].
    lines: Vec<OnceCell<Lines<'a>>>,
}

/// The place that a request is about, and the index of its file.
pub struct Cursor<'a> {
    pub view: View<'a>,
    pub index: Index,
    pub file: FileId,
    pub offset: u32,
}

/// A definition, in terms that are the same in each program that holds it.
#[derive(Clone, PartialEq, Eq)]
pub struct Symbol {
    pub kind: DefinitionKind,
    pub path: PathBuf,
    pub start: u32,
}

impl<'a> View<'a> {
    pub fn new(snapshot: Snapshot<'a>, workspace: &'a Workspace) -> View<'a> {
        View {
            snapshot,
            workspace,
            lines: snapshot
                .sources()
                .files()
                .map(|_| OnceCell::new())
                .collect(),
        }
    }

    pub fn source(&self, file: FileId) -> &'a SourceFile {
        self.snapshot.sources().file(file)
    }

    pub fn text(&self, span: Span) -> &'a str {
        self.snapshot.sources().text(span)
    }

    pub fn is_library(&self, file: FileId) -> bool {
        self.snapshot.path_of(file).is_none()
    }

    /// The modules of the program and of its dependencies, in the order of their paths.
    pub fn own_files(&self) -> Vec<FileId> {
        let modules = self.snapshot.input().modules.iter().map(|it| it.file);
        let mut files: Vec<_> = modules.filter(|&file| !self.is_library(file)).collect();
        files.sort_by_key(|&file| self.snapshot.path_of(file));
        files
    }

    pub fn file_at(&self, path: &Path) -> Option<FileId> {
        if !self.workspace.library.holds(path) {
            return self.snapshot.file_at(path);
        }
        let mut files = self.snapshot.input().modules.iter().map(|it| it.file);
        files.find(|&file| self.path(file) == path)
    }

    pub fn path(&self, file: FileId) -> PathBuf {
        match self.snapshot.path_of(file) {
            Some(path) => path.to_owned(),
            None => self.workspace.library.path_of(self.source(file)),
        }
    }

    /// Nothing for a file of the library that cannot be written out.
    pub fn uri(&self, file: FileId) -> Option<Url> {
        if self.is_library(file) {
            self.workspace.library.unpack(self.source(file)).ok()?;
        }
        let path = self.path(file);
        match self.workspace.documents.get(&path) {
            Some(document) => Some(document.uri.clone()),
            None => Url::from_file_path(path).ok(),
        }
    }

    pub fn lines(&self, file: FileId) -> &Lines<'a> {
        self.lines[file.0 as usize].get_or_init(|| {
            let document = self.workspace.documents.get(&self.path(file));
            Lines::of_document(&self.source(file).text, document.map_or("", |it| &it.text))
        })
    }

    pub fn range(&self, span: Span) -> Range {
        self.lines(span.file).range(span.range())
    }

    pub fn location(&self, span: Span) -> Option<Location> {
        Some(Location::new(self.uri(span.file)?, self.range(span)))
    }

    pub fn index(&self, files: &[FileId]) -> Index {
        trimaran_check::index(self.snapshot.input(), files, None)
    }

    pub fn symbol(&self, definition: &Definition) -> Option<Symbol> {
        let span = definition.span?;
        Some(Symbol {
            kind: definition.kind,
            path: self.path(span.file),
            start: span.start,
        })
    }

    /// Picks the mentions of `symbol`, which this program need not hold.
    pub fn is_mention_of(&self, symbol: &Symbol) -> impl Fn(&Mention) -> bool + use<> {
        let wanted = self.file_at(&symbol.path).map(|file| (file, symbol.start));
        let kind = symbol.kind;
        move |Mention { definition, .. }| {
            let place = definition.span.map(|span| (span.file, span.start));
            wanted.is_some() && place == wanted && definition.kind == kind
        }
    }
}

impl<'a> Cursor<'a> {
    /// Nothing if the file's program cannot be read, which its diagnostics say.
    pub fn at(workspace: &'a mut Workspace, place: &TextDocumentPositionParams) -> Option<Self> {
        let path = workspace.path_of(&place.text_document.uri);
        let view = workspace.view(&workspace.owner(&path)).ok()?;
        let file = view.file_at(&path)?;
        let offset = view.lines(file).offset(place.position) as u32;
        Some(Cursor {
            index: trimaran_check::index(view.snapshot.input(), &[file], Some((file, offset))),
            view,
            file,
            offset,
        })
    }

    /// The name that the cursor is in, or just after. In `Point { x }` it is the variable.
    pub fn mention(&self) -> Option<&Mention> {
        let touches = |it: &&Mention| (it.span.start..=it.span.end).contains(&self.offset);
        self.index.mentions.iter().rfind(touches)
    }
}
