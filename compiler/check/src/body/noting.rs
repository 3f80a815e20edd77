//! Tells the index of a function's variables, fields and types. Without a recorder, each of these
//! does nothing.

use trimaran_syntax::Span;
use trimaran_syntax::ast::Name;

use super::Checker;
use super::path::Constructor;
use crate::Type;
use crate::catalog::Head;
use crate::index::{DefinitionKind, Recorder, Target};
use crate::names::{Meaning, Namespace};

impl Checker<'_> {
    /// `name` declares a variable, whose local has the place `key`.
    pub(super) fn note_declaration(&self, name: &Name, key: Span, ty: &Type) {
        if let Some(recorder) = self.catalog.names.recorder {
            recorder.mention(name, Target::Variable(key));
            let open = &mut recorder.record.borrow_mut().open_variables;
            open.push((key, name.clone(), ty.clone()));
        }
        // A pattern that starts like a constant or a variant may be half of one.
        if name.text.starts_with(char::is_uppercase) {
            for space in [Namespace::Values, Namespace::Types] {
                self.catalog
                    .names
                    .offer_first_names(self.module, space, name);
            }
        }
    }

    /// `name` means the variable whose local has the place `key`.
    pub(super) fn note_variable(&self, name: &Name, key: Span) {
        self.catalog.names.note_target(name, Target::Variable(key));
    }

    /// `name` means the field at `index`, if it means one.
    pub(super) fn note_field(&self, of: &Constructor, name: &Name, index: Option<usize>) {
        let names = self.catalog.names;
        match (index, names.recorder_at(name)) {
            (Some(index), _) => names.note_target(name, Target::Field(of.adt, of.variant, index)),
            (None, Some(recorder)) => self.offer_fields(recorder, of),
            (None, None) => {}
        }
    }

    /// An expression's parts are checked before it, so the first at the cursor is the smallest.
    pub(super) fn note_type(&self, span: Span, ty: &Type) {
        if let Some(recorder) = self.catalog.names.recorder
            && recorder.has_cursor(span)
        {
            let open = &mut recorder.record.borrow_mut().open_expression;
            open.get_or_insert_with(|| (span, ty.clone()));
        }
    }

    /// Spells the types that have been noted, once inference is over.
    pub(super) fn note_inferred_types(&self) {
        let Some(recorder) = self.catalog.names.recorder else {
            return;
        };
        let record = &mut *recorder.record.borrow_mut();
        for (key, name, ty) in record.open_variables.drain(..) {
            let signature = format!("{name}: {}", self.spell(&ty));
            record.variables.insert(key, (name.span, signature));
        }
        if let Some((span, ty)) = record.open_expression.take() {
            record.expression = Some((span, self.spell(&ty)));
        }
    }

    /// Offers all that an expression can start with.
    pub(super) fn offer_values(&mut self, name: &Name) {
        let names = self.catalog.names;
        let Some(recorder) = names.recorder_at(name) else {
            return;
        };
        let in_scope: Vec<_> = self.scopes.names().map(str::to_owned).collect();
        for variable in in_scope {
            if let Some(found) = self.scopes.find(&variable) {
                recorder.offer(&variable, Target::Variable(found.span));
            }
        }
        names.offer_first_names(self.module, Namespace::Values, name);
        names.offer_first_names(self.module, Namespace::Types, name);
    }

    /// Offers the methods that can follow `value.`, or all that can follow `Type::`.
    pub(super) fn offer_members(&self, ty: &Type, name: &Name) {
        let (catalog, names) = (self.catalog, self.catalog.names);
        let Some(recorder) = names.recorder_at(name) else {
            return;
        };
        let text = &catalog.sources.file(name.span.file).text;
        let before = text[..name.span.start as usize].trim_end();
        let is_of_value = before.ends_with('.');
        if !is_of_value && !before.ends_with("::") {
            return;
        }
        for member in self.member_names(ty) {
            let inherent = [Head::of(ty), Head::Any].map(|it| catalog.inherent.get(&(it, member)));
            let lists = inherent
                .into_iter()
                .chain([catalog.trait_members.get(member)]);
            if let Some(&id) = lists.flatten().flatten().next()
                && (!is_of_value || names.function(id).has_receiver())
            {
                recorder.offer(member, Target::Item(Meaning::Function(id)));
            }
        }
        if is_of_value {
            self.offer_built_in_methods(self.lookup_methods(ty), name);
        }
        match *ty {
            Type::Adt(adt, _) if !is_of_value => {
                names.offer_members(self.module, Meaning::Adt(adt), name);
            }
            Type::Adt(adt, _) if !names.adt(adt).is_enum => {
                let (variant, ty) = (0, ty.clone());
                self.offer_fields(recorder, &Constructor { adt, variant, ty });
            }
            _ => {}
        }
    }

    /// Offers methods that the checker knows by itself.
    pub(super) fn offer_built_in_methods(&self, methods: &[&str], name: &Name) {
        if let Some(recorder) = self.catalog.names.recorder_at(name) {
            for method in methods {
                recorder.offer(method, Target::BuiltIn(DefinitionKind::Method));
            }
        }
    }

    fn offer_fields(&self, recorder: &Recorder, of: &Constructor) {
        let names = self.catalog.names;
        let adt = names.adt(of.adt);
        for (index, field) in self.declared_fields(of).iter().enumerate() {
            if names.can_see(self.module, adt.module, field.public || adt.is_enum) {
                recorder.offer(&field.name.text, Target::Field(of.adt, of.variant, index));
            }
        }
    }
}
