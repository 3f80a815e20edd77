//! Reads the declarations of traits, types and functions.

use trimaran_syntax::Diagnostic;
use trimaran_syntax::ast::{self, TypeKind};

use super::{Catalog, Declaration, Generics, TypeScope};
use crate::names::{FunctionSyntax, Item, ModuleId, Owner, Source, TraitId, builtin_type};
use crate::{Adt, AdtId, Field, Input, Signature, Type, Variant};

impl Catalog<'_> {
    pub(super) fn declare_traits(&mut self) {
        let direct = self.names.traits.iter().enumerate().map(|(index, it)| {
            let _inside = self.names.enter(Item::Trait(TraitId(index)));
            if let Some(param) = it.syntax.generics.params.first() {
                self.errors.at(param.span, "a trait has no type parameters");
            }
            let paths = it.syntax.supertraits.iter();
            paths
                .filter_map(|path| self.written_trait(it.module, path))
                .collect()
        });
        let direct: Vec<Vec<TraitId>> = direct.collect();
        for (index, container) in self.names.traits.iter().enumerate() {
            let mut implied = vec![TraitId(index)];
            let mut pending = direct[index].clone();
            while let Some(next) = pending.pop() {
                if next.0 == index {
                    let name = &container.syntax.name;
                    self.errors
                        .at(name.span, format!("`{name}` extends itself"));
                } else if !implied.contains(&next) {
                    implied.push(next);
                    pending.extend(&direct[next.0]);
                }
            }
            self.implied.push(implied);
            for (name, &member) in &container.members {
                self.trait_members.entry(name).or_default().push(member);
            }
        }
    }

    pub(super) fn declare_types(&mut self) {
        for (index, (_, alias)) in self.names.aliases.iter().enumerate() {
            self.forbid_builtin_name(&alias.name);
            self.alias(index, alias.name.span);
        }
        for (index, syntax) in (0..).zip(&self.names.adts) {
            let _inside = self.names.enter(Item::Adt(AdtId(index)));
            self.forbid_builtin_name(syntax.name);
            let generics = self.generics(syntax.module, Generics::default(), syntax.generics);
            let self_type = Type::Adt(AdtId(index), generics.identity().collect());
            let scope = &mut TypeScope::of_item(syntax.module, &generics, Some(&self_type));
            let variants = syntax.variants.iter().map(|variant| {
                let fields = variant.fields.iter().map(|field| Field {
                    name: field.name.to_string(),
                    ty: self.written_type(scope, &field.ty),
                });
                Variant {
                    name: variant.name.to_string(),
                    fields: fields.collect(),
                }
            });
            let adt = Adt {
                name: syntax.name.to_string(),
                file: syntax.name.span.file,
                is_enum: syntax.is_enum,
                variants: variants.collect(),
            };
            self.adts.push(adt);
            self.adt_generics.push(generics);
        }
    }

    fn forbid_builtin_name(&self, name: &ast::Name) {
        if builtin_type(&name.text).is_some() {
            self.errors
                .at(name.span, format!("`{name}` is a built-in type"));
        }
    }

    /// `outer` with the parameters and bounds of `written` added.
    pub(super) fn generics(
        &self,
        module: ModuleId,
        outer: Generics,
        written: &ast::Generics,
    ) -> Generics {
        let mut generics = outer;
        for name in &written.params {
            if generics.names.contains(&name.text) {
                self.errors.at(
                    name.span,
                    format!("there is already a type parameter `{name}`"),
                );
            }
            generics.names.push(name.text.clone());
        }
        for (name, path) in &written.bounds {
            let Some(param) = generics.names.iter().position(|it| *it == name.text) else {
                self.errors
                    .at(name.span, format!("`{name}` is not a type parameter"));
                continue;
            };
            if let Some(id) = self.written_trait(module, path) {
                self.add_bound(&mut generics, param as u32, id);
            }
        }
        generics
    }

    fn add_bound(&self, generics: &mut Generics, param: u32, of_trait: TraitId) {
        for &implied in &self.implied[of_trait.0] {
            if !generics.assumes(param, implied) {
                generics.bounds.push((param, implied));
            }
        }
    }

    pub(super) fn declare_functions(&mut self) {
        let declarations = self.names.function_ids().map(|id| {
            let _inside = self.names.enter(Item::Function(id));
            self.declaration(self.names.function(id))
        });
        self.functions = declarations.collect();
    }

    fn declaration(&self, syntax: &FunctionSyntax) -> Declaration {
        let (mut generics, self_type) = match syntax.owner {
            Owner::Module => (Generics::default(), None),
            Owner::Impl(id) => {
                let owner = &self.impls[id.0];
                (owner.generics.clone(), Some(owner.ty.clone()))
            }
            Owner::Trait(id) => {
                let mut generics = Generics::default();
                generics.names.push("Self".into());
                self.add_bound(&mut generics, 0, id);
                (generics, Some(Type::Param(0)))
            }
        };
        let inherited = generics.names.len();
        if let Some(header) = syntax.header() {
            generics = self.generics(syntax.module, generics, &header.generics);
        }
        self.check_body_is_due(syntax);

        let scope = &mut TypeScope::of_item(syntax.module, &generics, self_type.as_ref());
        let signature = match syntax.source {
            Source::Const(constant) => Signature {
                inputs: Vec::new(),
                output: self.written_type(scope, &constant.ty),
            },
            Source::Function(it) | Source::Extern(it) | Source::Intrinsic(it, _) => {
                self.signature(scope, it)
            }
        };
        Declaration {
            generics,
            inherited,
            self_type,
            signature,
        }
    }

    fn check_body_is_due(&self, syntax: &FunctionSyntax) {
        let name = syntax.name;
        let needs_body = matches!(syntax.source, Source::Function(_) | Source::Const(_))
            && !matches!(syntax.owner, Owner::Trait(_));
        if syntax.body().is_some() {
            return;
        }
        if needs_body {
            let lacking = if syntax.is_const() { "value" } else { "body" };
            self.errors
                .at(name.span, format!("`{name}` has no {lacking}"));
        }
        let clauses = syntax.header().into_iter();
        for clause in clauses.flat_map(|it| it.requires.iter().chain(&it.ensures)) {
            self.errors.at(
                clause.span,
                "only a function with a body can have a contract",
            );
        }
    }

    fn signature(&self, scope: &mut TypeScope, header: &ast::Function) -> Signature {
        let inputs = header.params.iter().enumerate().map(|(index, param)| {
            let is_self = param.pattern.as_name().is_some_and(|it| it.is("self"));
            let ty = match (&param.ty, scope.self_type) {
                (Some(ty), _) if !is_self => self.written_type(scope, ty),
                (None, Some(ty)) if index == 0 => ty.clone(),
                _ => {
                    let error = Diagnostic::new(param.pattern.span, "`self` cannot stand here");
                    let help = "it is the first parameter of a method, and has no type after it";
                    self.errors.report(error.help(help));
                    Type::ERROR
                }
            };
            let inout = param.inout;
            Input { ty, inout }
        });
        Signature {
            inputs: inputs.collect(),
            output: match &header.output {
                None => Type::unit(),
                Some(ty) if matches!(ty.kind, TypeKind::Never) => Type::Never,
                Some(ty) => self.written_type(scope, ty),
            },
        }
    }
}
