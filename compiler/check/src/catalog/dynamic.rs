//! Which traits can be `dyn`: those whose every member can be reached through one value.

use trimaran_syntax::{Diagnostic, Span};

use super::Catalog;
use crate::names::TraitId;
use crate::{FunctionId, Type};

const SELF: Type = Type::Param(0);

impl Catalog<'_> {
    /// Reports the `dyn` at `span` unless the trait can be one.
    pub(super) fn check_dyn(&self, id: TraitId, span: Span) {
        if self.functions.is_empty() {
            return self.unchecked_dyns.borrow_mut().push((id, span));
        }
        let name = self.trait_name(id);
        let error = Diagnostic::new(span, format!("`{name}` cannot be `dyn`"));
        let error = error.help(format!(
            "take a type parameter, `<T: {name}>`, or use an enum"
        ));
        for implied in &self.implied[id.0] {
            let extended = self.trait_name(implied.id);
            let whose = if implied.id == id {
                String::new()
            } else {
                format!("it extends `{extended}`, and ")
            };
            if implied.id == self.lang.integer || implied.arguments.iter().any(mentions_self) {
                let label = format!("{whose}a `dyn` cannot be `{extended}`");
                return self.errors.report(error.label(label));
            }
            let declared = &self.names.traits[implied.id.0];
            for member in declared.syntax.members.iter().map(|it| it.name()) {
                if let Some(obstacle) = self.obstacle(declared.members[&*member.text]) {
                    let error = error.label(format!("{whose}`{member}` {obstacle}"));
                    return self
                        .errors
                        .report(if self.names.is_library(declared.module) {
                            error
                        } else {
                            error.related(member.span, "declared here")
                        });
                }
            }
        }
    }

    pub(super) fn check_declared_dyns(&self) {
        for (id, span) in self.unchecked_dyns.take() {
            self.check_dyn(id, span);
        }
    }

    /// Why a member cannot be called on a value whose type is not known.
    fn obstacle(&self, member: FunctionId) -> Option<&'static str> {
        let (syntax, declaration) = (self.names.function(member), self.function(member));
        let (inputs, output) = (&declaration.signature.inputs, &declaration.signature.output);
        let mut bounds = declaration.generics.bounds.iter();
        if syntax.is_const() {
            Some("is a constant")
        } else if !syntax.has_receiver() {
            Some("does not take `self`")
        } else if inputs[1..].iter().any(|it| mentions_self(&it.ty)) {
            Some("takes a second value of the type `Self`")
        } else if *output != SELF && mentions_self(output) {
            Some("gives a type with `Self` inside it")
        } else if bounds.any(|(_, bound)| bound.arguments.iter().any(mentions_self)) {
            Some("has `Self` in a bound")
        } else {
            None
        }
    }
}

fn mentions_self(ty: &Type) -> bool {
    ty.mentions(&|it| *it == SELF)
}
