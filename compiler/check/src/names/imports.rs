//! Resolves `use`. One import may need another, so they are tried until none moves.

use trimaran_syntax::Diagnostic;
use trimaran_syntax::ast::{Import, Name};

use super::{Entry, Meaning, ModuleId, Names, Namespace};

pub type Pending<'a> = (ModuleId, bool, &'a Import);

impl Names<'_> {
    pub(super) fn resolve_imports(&mut self) {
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
            for space in [Namespace::Types, Namespace::Values] {
                if let Some(name) = &syntax.binding {
                    self.bind(module, space, name, Meaning::Broken, public);
                }
            }
        }
    }

    /// On failure, gives the name that was not found and what it was looked for in.
    fn import<'i>(
        &mut self,
        (module, public, import): Pending<'i>,
    ) -> Result<(), (Option<Meaning>, &'i Name)> {
        let find = |parent: Option<Meaning>, space, name: &Name| match parent {
            Some(parent) => self.member(module, parent, space, &name.text),
            None if space == Namespace::Values => None,
            None => self
                .top_module(module, &name.text)
                .or_else(|| self.lookup(module, space, &name.text)),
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
            (None, [Some((_, meaning)), _]) => self.scopes[module.0].globs.push(Entry {
                meaning,
                public,
                span: last.span,
            }),
            (Some(name), _) => {
                for (space, meaning) in found.into_iter().flatten() {
                    self.bind(module, space, name, meaning, public);
                }
            }
        }
        Ok(())
    }

    fn unresolved(&self, from: ModuleId, parent: Option<Meaning>, name: &Name) -> Diagnostic {
        match parent {
            Some(parent) => self.no_member(from, parent, name),
            None => Diagnostic::new(name.span, format!("there is no module `{name}`"))
                .help(format!(
                    "a module is a file, `{name}.tri`, beside the entry file"
                ))
                .maybe_help(self.suggest(from, Namespace::Types, &name.text, [])),
        }
    }
}
