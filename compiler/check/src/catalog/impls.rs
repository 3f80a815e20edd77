//! Reads impls, and checks them against their traits and against each other.

use std::sync::Arc;

use trimaran_syntax::{Diagnostic, ast};

use super::{Bound, Catalog, Generics, Head, Impl, TypeScope};
use crate::errors::listed;
use crate::hints::near_name;
use crate::infer::Inference;
use crate::names::{Container, ImplId, Item, Owner, TraitId, defined_twice};
use crate::{FunctionId, Type};

impl Catalog<'_> {
    pub(super) fn declare_impls(&mut self) {
        for (index, container) in self.names.impls.iter().enumerate() {
            let Container { module, syntax, .. } = *container;
            let _inside = self.names.enter(Item::Impl(ImplId(index)));
            let errors = self.errors.count();
            let generics = self.generics(module, Generics::default(), &syntax.generics, None);
            let ty =
                self.written_type(&mut TypeScope::of_item(module, &generics, None), &syntax.ty);
            let scope = &mut TypeScope::of_item(module, &generics, Some(&ty));
            let bound = syntax
                .of_trait
                .as_ref()
                .and_then(|path| self.written_trait(scope, path));
            let declared = Impl {
                of_trait: bound.as_ref().map(|it| it.id),
                trait_arguments: bound.map(|it| it.arguments).unwrap_or_default(),
                generics,
                ty,
            };
            let is_read = self.errors.count() == errors
                && syntax.of_trait.is_some() == declared.of_trait.is_some();
            if is_read && declared.ty != Type::ERROR && self.is_permitted(container, &declared) {
                let head = Head::of(&declared.ty);
                match declared.of_trait {
                    Some(id) => self.add_trait_impl(id, head, ImplId(index)),
                    None => {
                        for (name, &member) in &container.members {
                            self.inherent.entry((head, name)).or_default().push(member);
                        }
                    }
                }
            }
            self.impls.push(declared);
        }
    }

    fn add_trait_impl(&mut self, of_trait: TraitId, head: Head, id: ImplId) {
        let impls = self.trait_impls.entry((of_trait, head)).or_default();
        impls.push(id);
        let declared = &self.names.traits[of_trait.0];
        if impls.len() == 1 && !self.names.is_library(declared.module) {
            for (name, &member) in &declared.members {
                self.implemented
                    .entry((head, name))
                    .or_default()
                    .push(member);
            }
        }
    }

    fn is_permitted(&self, container: &Container<ast::Impl>, declared: &Impl) -> bool {
        let syntax = container.syntax;
        let is_unused =
            |(param, _): &(Type, _)| !declared.header().any(|ty| ty.mentions(&|it| it == param));
        let unused = declared
            .generics
            .identity()
            .zip(&syntax.generics.params)
            .find(is_unused);
        let is_users = |module| !self.names.is_library(module);
        let owns_type = declared.header().any(|ty| self.is_users_type(ty));
        let owns_trait = declared
            .of_trait
            .is_some_and(|id| is_users(self.names.traits[id.0].module));
        let ty = self.spell(&declared.ty, &declared.generics);

        self.errors.report(if let Some((_, name)) = unused {
            Diagnostic::new(name.span, format!("`{name}` is not a part of `{ty}`"))
        } else if declared.of_trait == Some(self.lang.integer) {
            Diagnostic::new(syntax.ty.span, "only the built-in integers are `Integer`")
        } else if declared
            .of_trait
            .is_some_and(|id| self.is_implied_by_dyn(declared, id))
        {
            Diagnostic::new(syntax.ty.span, format!("`{ty}` has this trait already"))
                .help("each value in it answers with its own impl")
        } else if is_users(container.module) && !owns_type && !owns_trait {
            Diagnostic::new(
                syntax.ty.span,
                format!("`{ty}` is not a type of this program"),
            )
            .help("implement a trait of your own for it, or wrap it in a struct")
        } else {
            return true;
        });
        false
    }

    fn is_implied_by_dyn(&self, declared: &Impl, id: TraitId) -> bool {
        let wanted = Bound::new(id, &declared.trait_arguments);
        Bound::of_dyn(&declared.ty)
            .is_some_and(|own| self.implied_by(&own, &declared.ty).any(|it| it == wanted))
    }

    pub(super) fn check_impls(&self) {
        for (index, declared) in self.impls.iter().enumerate() {
            if let Some(of_trait) = declared.of_trait {
                self.check_against_trait(ImplId(index), of_trait);
            }
        }
        for (&(of_trait, head), impls) in &self.trait_impls {
            let blankets = self.trait_impls.get(&(of_trait, Head::Any));
            let blankets = blankets
                .filter(|_| head != Head::Any)
                .map_or(&[][..], |it| it);
            for (position, &id) in impls.iter().enumerate() {
                let mut rivals = impls[..position].iter().chain(blankets);
                if let Some(&rival) = rivals.find(|&&rival| self.overlap(id, rival)) {
                    let span = |id: ImplId| self.names.impls[id.0].syntax.ty.span;
                    let name = self.trait_name(of_trait);
                    let error = Diagnostic::new(span(id), format!("`{name}` is implemented twice"));
                    self.errors
                        .report(error.related(span(rival), "this covers the same type"));
                }
            }
        }
        for members in self.inherent.values() {
            for (position, &member) in members.iter().enumerate() {
                let member = self.names.function(member);
                for rival in members[..position]
                    .iter()
                    .map(|&id| self.names.function(id))
                {
                    if let (Owner::Impl(a), Owner::Impl(b)) = (member.owner, rival.owner)
                        && self.overlap(a, b)
                    {
                        self.errors
                            .report(defined_twice(member.name, rival.name.span));
                        break;
                    }
                }
            }
        }
    }

    /// Could both apply to one type?
    fn overlap(&self, a: ImplId, b: ImplId) -> bool {
        let span = self.names.impls[a.0].syntax.ty.span;
        let mut inference = Inference::default();
        let [a, b] = [a, b].map(|id| {
            let it = &self.impls[id.0];
            let arguments: Vec<_> = it
                .generics
                .identity()
                .map(|_| inference.fresh(span))
                .collect();
            (it, arguments)
        });
        let mut pairs = a.0.header().zip(b.0.header());
        pairs.all(|(x, y)| inference.unify(&x.substitute(&a.1), &y.substitute(&b.1)))
            && [a, b].iter().all(|(it, arguments)| {
                self.may_meet_bounds(&it.generics, arguments, &inference, &Generics::default())
            })
    }

    fn check_against_trait(&self, id: ImplId, of_trait: TraitId) {
        let (declared, given) = (&self.impls[id.0], &self.names.impls[id.0]);
        let (wanted, span) = (&self.names.traits[of_trait.0], given.syntax.ty.span);
        let trait_name = self.trait_name(of_trait);
        let header: Vec<_> = declared.header().cloned().collect();
        let itself = &self.implied[of_trait.0][0];
        for (param, asked) in &self.trait_generics[of_trait.0].bounds {
            let (ty, bound) = (&header[*param as usize], asked.substitute(&header));
            if (*param, asked) != (0, itself)
                && let Err(lack) = self.prove(ty, &bound, &declared.generics)
            {
                let error = self.lacks(ty, &bound, lack, &declared.generics, span);
                let verb = if *param == 0 { "extends" } else { "asks for" };
                let because = format!("`{trait_name}` {verb} `{}`", self.trait_name(bound.id));
                let path = given
                    .syntax
                    .of_trait
                    .as_ref()
                    .map_or(span, |path| path.span);
                self.errors.report(error.related(path, because));
            }
        }
        if !given.syntax.broken.is_empty() {
            // A call of such a member has no body to lead to.
            self.errors.note_parser_error();
        }
        let is_missing = |name: &&ast::Name| {
            let has_default = self
                .names
                .function(wanted.members[&*name.text])
                .body()
                .is_some();
            let is_broken = given.syntax.broken.iter().any(|it| it.text == name.text);
            !has_default && !is_broken && !given.members.contains_key(&*name.text)
        };
        let missing = wanted
            .syntax
            .members
            .iter()
            .map(ast::Member::name)
            .filter(is_missing);
        let missing = listed(missing);
        if !missing.is_empty() {
            self.errors
                .at(span, format!("this impl of `{trait_name}` lacks {missing}"));
        }
        for (&name, &member) in &given.members {
            match wanted.members.get(name) {
                Some(&model) => self.check_member(declared, member, model),
                None if wanted.syntax.broken.iter().any(|it| it.is(name)) => {}
                None => {
                    let message = format!("`{trait_name}` has no member `{name}`");
                    let error = Diagnostic::new(self.names.function(member).name.span, message);
                    let help = near_name(name, wanted.members.keys().copied());
                    self.errors.report(error.maybe_help(help));
                }
            }
        }
    }

    /// Compares a member of an impl with its declaration in the trait.
    fn check_member(&self, owner: &Impl, member: FunctionId, model: FunctionId) {
        let (given, wanted) = (self.function(member), self.function(model));
        let (syntax, model_syntax) = (self.names.function(member), self.names.function(model));
        let name = syntax.name;
        let complain = |problem: String| {
            let error = Diagnostic::new(name.span, format!("`{name}` differs from the trait's"));
            let error = error.label(problem);
            self.errors
                .report(error.related(model_syntax.name.span, "declared here"));
        };
        let own_params: Vec<Type> = given.generics.identity().skip(given.inherited).collect();
        if syntax.is_const() != model_syntax.is_const() {
            return complain("one is a constant and the other a function".to_owned());
        }
        if syntax.has_receiver() != model_syntax.has_receiver() {
            return complain("only one of them takes `self`".to_owned());
        }
        if own_params.len() != wanted.generics.names.len() - wanted.inherited {
            return complain("their numbers of type parameters differ".to_owned());
        }

        let arguments: Vec<_> = owner.header().cloned().chain(own_params).collect();
        let expected = Type::Function(Arc::new(wanted.signature.clone())).substitute(&arguments);
        let found = Type::Function(Arc::new(given.signature.clone()));
        if !Inference::default().unify(&expected, &found) {
            let [expected, found] = [expected, found].map(|ty| self.spell(&ty, &given.generics));
            return complain(format!("expected `{expected}`, found `{found}`"));
        }
        for (param, bound) in &given.generics.bounds {
            let mut promised = wanted.generics.bounds.iter();
            let is_promised = owner.generics.bounds_of(*param).any(|it| it == bound)
                || promised.any(|(it, of)| {
                    arguments[*it as usize] == Type::Param(*param)
                        && of.substitute(&arguments) == *bound
                });
            if !is_promised {
                let param = &given.generics.names[*param as usize];
                let bound = self.spell_bound(bound, &given.generics);
                return complain(format!("the trait does not ask for `{param}: {bound}`"));
            }
        }
    }
}
