//! Tells the index what names mean, and which could stand at the cursor. Without a recorder, each
//! of these does nothing.

use rustc_hash::{FxHashMap, FxHashSet};
use trimaran_syntax::FileId;
use trimaran_syntax::ast::Name;

use super::lookup::OTHER_BUILTINS;
use super::{Item, Meaning, ModuleId, Names, Namespace, Owner};
use crate::IntType;
use crate::index::{DefinitionKind, Recorder, Target};

impl<'a> Names<'a> {
    pub fn note(&self, name: &Name, meaning: Meaning) {
        self.note_target(name, Target::Item(meaning));
    }

    pub fn note_target(&self, name: &Name, target: Target) {
        if let Some(recorder) = self.recorder {
            recorder.mention(name, target);
        }
    }

    /// `name` is one of the type parameters of the item that is being read.
    pub fn note_type_parameter(&self, name: &Name) {
        if let Some(recorder) = self.recorder
            && let Some(declared) = self.type_parameters().find(|it| it.text == name.text)
        {
            recorder.mention(name, Target::TypeParameter(declared.span));
        }
    }

    fn type_parameters(&self) -> impl Iterator<Item = &'a Name> {
        let generics_of = |item| match item {
            Item::Adt(id) => Some(self.adt(id).generics),
            Item::Alias(index) => Some(&self.aliases[index].1.generics),
            Item::Trait(id) => Some(&self.traits[id.0].syntax.generics),
            Item::Impl(id) => Some(&self.impls[id.0].syntax.generics),
            Item::Function(id) => Some(&self.function(id).header()?.generics),
        };
        let current = self.usage.current.get();
        let owner = current.and_then(|item| match item {
            Item::Function(id) => match self.function(id).owner {
                Owner::Trait(id) => Some(Item::Trait(id)),
                Owner::Impl(id) => Some(Item::Impl(id)),
                Owner::Module => None,
            },
            _ => None,
        });
        let items = current.into_iter().chain(owner);
        items.filter_map(generics_of).flat_map(|it| &it.params)
    }

    /// The recorder, if the cursor is at `name`.
    pub fn recorder_at(&self, name: &Name) -> Option<&'a Recorder> {
        self.recorder.filter(|it| it.has_cursor(name.span))
    }

    /// Offers all that can start a path in `from`.
    pub fn offer_first_names(&self, from: ModuleId, space: Namespace, name: &Name) {
        let Some(recorder) = self.recorder_at(name) else {
            return;
        };
        if space == Namespace::Types {
            for param in self.type_parameters() {
                recorder.offer(&param.text, Target::TypeParameter(param.span));
            }
            let integers = IntType::ALL.map(IntType::name).into_iter();
            for builtin in integers.chain(OTHER_BUILTINS.map(|(name, _)| name)) {
                recorder.offer(builtin, Target::BuiltIn(DefinitionKind::Type));
            }
        }
        self.offer_each(recorder, |name| self.peek(from, space, name));
    }

    /// Offers all that can follow `parent::` in `from`.
    pub fn offer_members(&self, from: ModuleId, parent: Meaning, name: &Name) {
        let Some(recorder) = self.recorder_at(name) else {
            return;
        };
        if let Meaning::Trait(id) = parent {
            for (name, &member) in &self.traits[id.0].members {
                recorder.offer(name, Target::Item(Meaning::Function(member)));
            }
        }
        for space in [Namespace::Values, Namespace::Types] {
            self.offer_each(recorder, |name| self.member(from, parent, space, name));
        }
    }

    /// Tries each name of the whole program, which leaves the rules of visibility to `look_up`.
    fn offer_each(&self, recorder: &Recorder, look_up: impl Fn(&str) -> Option<Meaning>) {
        let mut all = FxHashSet::from_iter(["crate"]);
        for scope in &self.scopes {
            let entries = scope.entries.iter().flat_map(|it| it.keys());
            all.extend(entries.chain(scope.children.keys()).map(|name| &**name));
        }
        all.extend(self.adts.iter().flat_map(|adt| adt.variant_indices.keys()));
        let packages = self.input.packages.iter();
        all.extend(packages.flat_map(|it| &it.uses).map(|(name, _)| &**name));
        for name in all {
            if let Some(meaning) = look_up(name) {
                recorder.offer(name, Target::Item(meaning));
            }
        }
    }

    /// The file of each module that has one.
    pub fn module_files(&mut self) -> FxHashMap<ModuleId, FileId> {
        let modules = self.input.modules.iter();
        let files = modules.map(|it| (self.add_module(it.package, &it.path), it.file));
        files.collect()
    }
}
