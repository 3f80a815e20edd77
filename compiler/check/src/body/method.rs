//! Finds the method, associated function or constant that a type has under a name.

use trimaran_syntax::ast::{self, Segment};
use trimaran_syntax::{Diagnostic, Span};

use super::Checker;
use super::call::{Call, Callable};
use crate::catalog::{Bound, Head};
use crate::names::{Owner, TraitId};
use crate::{Expr, ExprKind, FunctionId, Instance, Type, hints};

/// How well a member suits a type, worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    LacksTrait,
    Private,
    LacksBound,
    LibraryTrait,
    LibraryInherent,
    /// Above the library's, so that a new method there changes no program.
    UsersTrait,
    UsersInherent,
}

impl<'a> Checker<'a> {
    pub(super) fn method_call(
        &mut self,
        call: &ast::MethodCall,
        expected: Option<&Type>,
        span: Span,
    ) -> Expr {
        if let Some(test) = self.range_contains(call, span) {
            return test;
        }
        let name = &call.method.name;
        let receiver = self.infer(&call.receiver);
        if let Some(lookup) = self.take_lookup(&receiver) {
            return self.continue_lookup(lookup, call, span);
        }
        let ty = self.known(&receiver.ty, receiver.span);
        if self.lookup_methods(&ty).contains(&&*name.text) && !self.has_member(&ty, name) {
            return self.start_lookup(receiver, &ty, call, span);
        }
        if self.is_plain_clone(call, &ty) {
            // The block makes it a value: `a.clone().push(1)` must leave `a` alone.
            return Expr::new(ExprKind::Block(Vec::new(), Box::new(receiver)), ty, span);
        }
        let method = (ty != Type::ERROR)
            .then(|| self.member(&ty, &call.method))
            .flatten();
        let method = method.and_then(|method| {
            if self.catalog.names.function(method.function).has_receiver() {
                return Some(method);
            }
            let error = Diagnostic::new(name.span, format!("`{name}` does not take `self`"));
            self.refuse(error.help(format!(
                "name it through its type: `{}::{name}`",
                self.spell(&ty)
            )))
        });
        let Some(method) = method else {
            self.check_for_errors(&call.arguments);
            return Expr::error(span);
        };
        if let ("push_str", [text]) = (&*name.text, &call.arguments[..])
            && self
                .catalog
                .names
                .is_library(self.catalog.names.function(method.function).module)
            && let Some(append) = self.append_in_place(&receiver, text, span)
        {
            return append;
        }
        let call = Call {
            callable: Callable::Function(method),
            receiver: Some(receiver),
            arguments: &call.arguments,
            span: name.span.to(span),
        };
        self.apply(call, expected)
    }

    /// Is this `.clone()` on a type that has no method of that name?
    fn is_plain_clone(&mut self, call: &ast::MethodCall, ty: &Type) -> bool {
        let Segment { name, arguments } = &call.method;
        if !name.is("clone")
            || !arguments.is_empty()
            || !call.arguments.is_empty()
            || *ty == Type::ERROR
        {
            return false;
        }
        !self.has_member(ty, name)
    }

    fn has_member(&mut self, ty: &Type, name: &ast::Name) -> bool {
        let (best, _) = self.best_fit(self.candidates(ty, &name.text), ty, name.span);
        best.is_some_and(|(fit, _)| fit != Fit::LacksTrait)
    }

    /// Nothing once it has reported why. The outermost part of `ty` is known.
    pub(super) fn member(&mut self, ty: &Type, segment: &Segment) -> Option<Instance> {
        let (catalog, name) = (self.catalog, &segment.name);
        let (mut best, rival) = self.best_fit(self.candidates(ty, &name.text), ty, name.span);
        if best.is_none() {
            // No member fits. Look at every trait with a member of this name, so that the error can
            // say which trait the type lacks.
            let of_any_trait = catalog.trait_members.get(&*name.text).cloned();
            (best, _) = self.best_fit(of_any_trait.unwrap_or_default(), ty, name.span);
        }
        match (best, rival) {
            (None, _) if self.is_broken_member(name) => self.give_up(),
            (None, _) => self.refuse(self.no_member(ty, name)),
            (Some((Fit::Private, id)), _) => {
                let declared = catalog.names.function(id);
                if catalog.names.is_library(declared.module) {
                    return self.refuse(self.no_member(ty, name));
                }
                let error = Diagnostic::new(name.span, format!("`{name}` is private"));
                self.refuse(
                    error.related(declared.name.span, "write `pub` before this to export it"),
                )
            }
            (Some((Fit::UsersTrait, first)), Some(second)) => {
                let declared = |id| catalog.names.function(id).name.span;
                let error = Diagnostic::new(
                    name.span,
                    format!("two traits give `{name}` to `{}`", self.spell(ty)),
                )
                .related(declared(first), "one")
                .related(declared(second), "the other");
                self.refuse(error.help(format!("say which: `Trait::{name}(…)`")))
            }
            (Some((_, id)), _) => {
                let inherited = self.adopt(id, ty, name.span)?;
                Some(self.instantiate(id, inherited, segment))
            }
        }
    }

    /// Found without a look at every trait of the user's, since many may share the name.
    fn candidates(&self, ty: &Type, name: &str) -> Vec<FunctionId> {
        let (catalog, names) = (self.catalog, self.catalog.names);
        let mut found: Vec<FunctionId> = Vec::new();
        for table in [&catalog.inherent, &catalog.implemented] {
            let lists = [Head::of(ty), Head::Any].map(|head| table.get(&(head, name)));
            found.extend(lists.into_iter().flatten().flatten());
        }
        let bounds = self.assumed_bounds(ty);
        found.extend(
            bounds
                .iter()
                .filter_map(|it| names.traits[it.id.0].members.get(name)),
        );
        let of_traits = catalog.trait_members.get(name).into_iter().flatten();
        found.extend(of_traits.take_while(|&&id| names.is_library(names.function(id).module)));
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Also gives a member of another of the user's traits that fits as well.
    fn best_fit(
        &mut self,
        candidates: Vec<FunctionId>,
        ty: &Type,
        span: Span,
    ) -> (Option<(Fit, FunctionId)>, Option<FunctionId>) {
        let (mut best, mut rival) = (None, None);
        for candidate in candidates {
            let mark = self.inference.mark();
            let fit = self.fit(candidate, ty, span);
            self.inference.undo(mark);
            match (fit, best) {
                (Some(Fit::UsersTrait), Some((Fit::UsersTrait, _))) => rival = Some(candidate),
                (Some(fit), _) if best.is_none_or(|(best, _)| fit > best) => {
                    best = Some((fit, candidate))
                }
                _ => {}
            }
        }
        (best, rival)
    }

    /// The type arguments with which the impl or trait of `member` is for `ty`.
    fn adopt(&mut self, member: FunctionId, ty: &Type, span: Span) -> Option<Vec<Type>> {
        let declaration = self.catalog.function(member);
        let arguments: Vec<_> = (0..declaration.inherited)
            .map(|_| self.inference.fresh(span))
            .collect();
        let self_type = declaration.self_type.as_ref()?.substitute(&arguments);
        self.inference.unify(&self_type, ty).then_some(arguments)
    }

    fn fit(&mut self, candidate: FunctionId, ty: &Type, span: Span) -> Option<Fit> {
        let (catalog, names) = (self.catalog, self.catalog.names);
        let (syntax, declaration) = (names.function(candidate), catalog.function(candidate));
        let is_users = !names.is_library(syntax.module);
        if is_users && names.is_library(self.module) {
            return None;
        }
        if let Owner::Trait(id) = syntax.owner
            && !names.can_see_trait(self.module, id)
        {
            return None;
        }
        let arguments = self.adopt(candidate, ty, span)?;
        let assumed = &self.declaration.generics;
        let is_met =
            catalog.may_meet_bounds(&declaration.generics, &arguments, &self.inference, assumed);
        let is_of_trait = matches!(syntax.owner, Owner::Trait(_));
        let is_for_any = declaration.self_type == Some(Type::Param(0));
        Some(match (is_met, is_of_trait, is_users) {
            (false, true, _) => Fit::LacksTrait,
            (false, false, _) if is_for_any => return None,
            _ if !names.can_see(self.module, syntax.module, syntax.public) => Fit::Private,
            (false, false, _) => Fit::LacksBound,
            (true, true, false) => Fit::LibraryTrait,
            (true, false, false) => Fit::LibraryInherent,
            (true, true, true) => Fit::UsersTrait,
            (true, false, true) => Fit::UsersInherent,
        })
    }

    fn no_member(&self, ty: &Type, name: &ast::Name) -> Diagnostic {
        self.offer_members(ty, name);
        if let Some(hidden) = self.hidden_trait_with(ty, name) {
            let message = format!("`{name}` belongs to the trait `{hidden}`, which is private");
            let mend = "to be used elsewhere, this must be `pub` and outside any function";
            return Diagnostic::new(name.span, message).related(hidden.span, mend);
        }
        let mut candidates = self.member_names(ty);
        let mut help = hints::for_rust_method(&name.text, &candidates).map(str::to_owned);
        let mut kind = "method";
        if let Type::Adt(id, _) = ty {
            let adt = self.catalog.names.adt(*id);
            if adt.is_enum && name.text.starts_with(char::is_uppercase) {
                candidates.extend(adt.variant_indices.keys());
                kind = "variant";
            } else if adt.variants[0]
                .fields
                .iter()
                .any(|field| field.name.text == name.text)
            {
                help = Some(format!(
                    "`{name}` is a field; a function in it is called as `(x.{name})(…)`"
                ));
            }
        }
        let message = format!("`{}` has no {kind} `{name}`", self.spell(ty));
        Diagnostic::new(name.span, message)
            .maybe_help(help.or_else(|| hints::near_name(&name.text, candidates)))
    }

    /// The name of a trait that would give `ty` this member, if it could be seen from here.
    fn hidden_trait_with(&self, ty: &Type, member: &ast::Name) -> Option<&'a ast::Name> {
        let (catalog, names) = (self.catalog, self.catalog.names);
        let ty = self.inference.resolve(ty)?;
        let mut members = catalog.trait_members.get(&*member.text)?.iter();
        members.find_map(|&id| match names.function(id).owner {
            Owner::Trait(id)
                if !names.can_see_trait(self.module, id) && self.may_have_trait(&ty, id) =>
            {
                Some(&names.traits[id.0].syntax.name)
            }
            _ => None,
        })
    }

    /// With any type arguments.
    fn may_have_trait(&self, ty: &Type, id: TraitId) -> bool {
        let params = &self.catalog.names.traits[id.0].syntax.generics.params;
        let bound = Bound::new(id, &vec![Type::ERROR; params.len()]);
        self.catalog
            .prove(ty, &bound, &self.declaration.generics)
            .is_ok()
    }

    /// What `ty` has, roughly, for suggestions.
    pub(super) fn member_names(&self, ty: &Type) -> Vec<&'a str> {
        let (catalog, names, generics) =
            (self.catalog, self.catalog.names, &self.declaration.generics);
        let Some(ty) = self
            .inference
            .resolve(ty)
            .filter(|_| !catalog.errors.has_enough())
        else {
            return Vec::new();
        };
        let is_had = |id: &FunctionId| {
            let syntax = names.function(*id);
            match syntax.owner {
                Owner::Trait(of_trait) => {
                    names.can_see_trait(self.module, of_trait) && self.may_have_trait(&ty, of_trait)
                }
                _ => names.can_see(self.module, syntax.module, syntax.public),
            }
        };
        let is_for_type = |head| match head {
            Head::Any => catalog.is_integer(&ty, generics),
            _ => head == Head::of(&ty),
        };
        let inherent = catalog
            .inherent
            .iter()
            .filter(|((head, _), _)| is_for_type(*head));
        let members = inherent
            .map(|((_, name), ids)| (name, ids))
            .chain(&catalog.trait_members);
        members
            .filter(|(_, ids)| ids.iter().any(is_had))
            .map(|(name, _)| *name)
            .chain(self.lookup_methods(&ty).iter().copied())
            .collect()
    }
}
