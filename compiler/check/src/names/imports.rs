//! Resolves `use`. One import may need another, so they are tried until none moves.

use trimaran_syntax::Diagnostic;
use trimaran_syntax::ast::{Import, Name};

use super::{Entry, Meaning, ModuleId, Names, Namespace};

pub type Pending<'a> = (ModuleId, bool, &'a Import);

impl Names<'_> {
    pub fn resolve_imports(&mut self) {
        let mut pending = self.imports.clone();
        loop {
            let before = pending.len();
            pending.retain(|&import| self.import(import).is_err());
            if pending.len() == before {
                break;
            }
        }
        for import @ (module, public, syntax) in pending {
            if let Err((parent, name)) = self.import(import) {
                self.errors.report(self.unresolved(module, parent, name));
            }
            if let Some(name) = &syntax.binding {
                self.bind_broken(module, name, public);
            }
        }
    }

    /// On failure, gives the name that was not found and what it was looked for in.
    fn import<'i>(
        &mut self,
        (module, public, import): Pending<'i>,
    ) -> Result<(), (Option<Meaning>, &'i Name)> {
        let look_up = |parent: Option<Meaning>, space, name: &Name| match parent {
            Some(parent) => self.member(module, parent, space, &name.text),
            None if space == Namespace::Values => None,
            None => self
                .top_module(module, &name.text)
                .or_else(|| self.lookup(module, space, &name.text)),
        };
        let find = |parent, space, name: &Name| {
            look_up(parent, space, name).inspect(|&meaning| self.note(name, meaning))
        };
        let last = &import.path[import.path.len() - 1];
        let mut parent = None;
        for name in &import.path[..import.path.len() - 1] {
            parent = Some(find(parent, Namespace::Types, name).ok_or((parent, name))?);
        }
        let found = [Namespace::Types, Namespace::Values]
            .map(|space| Some((space, find(parent, space, last)?)));
        match (&import.binding, found) {
            (_, [None, None]) | (None, [None, _]) => return Err((parent, last)),
            (None, [Some((_, meaning)), _]) => {
                let span = last.span;
                self.add_glob(
                    module,
                    Entry {
                        meaning,
                        public,
                        span,
                    },
                );
            }
            (Some(name), _) => {
                for (space, meaning) in found.into_iter().flatten() {
                    self.note(name, meaning);
                    self.bind(module, space, name, meaning, public);
                }
            }
        }
        Ok(())
    }

    /// The first glob that has a name gives it. The library's come last, so that a name which it
    /// gains does not change a program.
    fn add_glob(&mut self, module: ModuleId, glob: Entry) {
        let is_of_library = |glob: &Entry| match glob.meaning {
            Meaning::Module(module) => self.is_library(module),
            Meaning::Adt(id) => self.is_library(self.adt(id).module),
            _ => false,
        };
        let globs = &self.scopes[module.0].globs;
        let position = globs.partition_point(|it| is_of_library(&glob) || !is_of_library(it));
        self.scopes[module.0].globs.insert(position, glob);
    }

    fn unresolved(&self, from: ModuleId, parent: Option<Meaning>, name: &Name) -> Diagnostic {
        if parent.is_none() {
            self.offer_first_names(from, Namespace::Types, name);
        }
        match parent {
            Some(parent) => self.no_member(from, parent, name),
            None => Diagnostic::new(name.span, format!("there is no module `{name}`"))
                .help(self.help_with_module(from, &name.text))
                .maybe_help(self.suggest(from, Namespace::Types, &name.text, [])),
        }
    }
}
