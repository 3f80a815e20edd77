//! Reads the declarations of traits, types and functions.

use trimaran_syntax::Diagnostic;
use trimaran_syntax::ast::{self, TypeKind};

use super::{Bound, Catalog, Declaration, Generics, TypeScope};
use crate::names::{FunctionSyntax, Item, ModuleId, Owner, Source, TraitId, builtin_type};
use crate::{Adt, AdtId, Field, Input, Signature, Type, Variant, limits};

impl Catalog<'_> {
    pub(super) fn declare_traits(&mut self) {
        let ids = || (0..self.names.traits.len()).map(TraitId);
        let direct: Vec<_> = ids().map(|id| self.supertraits(id)).collect();
        self.implied = ids()
            .map(|id| self.close_over_supertraits(id, &direct))
            .collect();
        for (id, container) in ids().zip(&self.names.traits) {
            let _inside = self.names.enter(Item::Trait(id));
            let mut generics = Generics::default();
            generics.names.push("Self".into());
            generics = self.generics(container.module, generics, &container.syntax.generics, None);
            self.add_bound(&mut generics, 0, &self.implied[id.0][0]);
            self.trait_generics.push(generics);
            for (name, &member) in &container.members {
                self.trait_members.entry(name).or_default().push(member);
            }
        }
    }

    fn supertraits(&self, id: TraitId) -> Vec<Bound> {
        let _inside = self.names.enter(Item::Trait(id));
        let declared = &self.names.traits[id.0];
        let params = declared
            .syntax
            .generics
            .params
            .iter()
            .map(|it| it.text.clone());
        let generics = Generics {
            names: ["Self".into()].into_iter().chain(params).collect(),
            bounds: Vec::new(),
        };
        let scope = &mut TypeScope::of_item(declared.module, &generics, None);
        let paths = declared.syntax.supertraits.iter();
        paths
            .filter_map(|path| self.written_trait(scope, path))
            .collect()
    }

    /// The trait itself, then all that it extends. `direct` has the supertraits of each trait.
    fn close_over_supertraits(&self, id: TraitId, direct: &[Vec<Bound>]) -> Vec<Bound> {
        let syntax = self.names.traits[id.0].syntax;
        let arguments = (1..=syntax.generics.params.len() as u32)
            .map(Type::Param)
            .collect();
        let (mut implied, mut pending) = (Vec::new(), vec![(Bound { id, arguments }, Vec::new())]);
        while let Some((next, mut way)) = pending.pop() {
            if way.contains(&next.id) {
                if next.id == id {
                    let name = &syntax.name;
                    self.errors
                        .at(name.span, format!("`{name}` extends itself"));
                }
            } else if next.arguments.iter().any(limits::is_too_large) {
                self.errors.report(limits::type_too_large(syntax.name.span));
                break;
            } else if !implied.contains(&next) {
                way.push(next.id);
                let arguments = next.with_self(&Type::Param(0));
                let extended = direct[next.id.0].iter();
                pending.extend(extended.map(|it| (it.substitute(&arguments), way.clone())));
                implied.push(next);
            }
        }
        implied
    }

    pub(super) fn declare_types(&mut self) {
        for (index, (_, alias)) in self.names.aliases.iter().enumerate() {
            self.forbid_builtin_name(&alias.name);
            self.alias(index, alias.name.span);
        }
        for (index, syntax) in (0..).zip(&self.names.adts) {
            let _inside = self.names.enter(Item::Adt(AdtId(index)));
            self.forbid_builtin_name(syntax.name);
            let generics = self.generics(syntax.module, Generics::default(), syntax.generics, None);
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
        self_type: Option<&Type>,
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
            let scope = &mut TypeScope::of_item(module, &generics, self_type);
            if let Some(bound) = self.written_trait(scope, path) {
                self.add_bound(&mut generics, param as u32, &bound);
            }
        }
        generics
    }

    fn add_bound(&self, generics: &mut Generics, param: u32, bound: &Bound) {
        for implied in self.implied_by(bound, &Type::Param(param)) {
            if !generics.bounds_of(param).any(|it| *it == implied) {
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
            Owner::Trait(id) => (self.trait_generics[id.0].clone(), Some(Type::Param(0))),
        };
        let inherited = generics.names.len();
        if let Some(header) = syntax.header() {
            generics = self.generics(
                syntax.module,
                generics,
                &header.generics,
                self_type.as_ref(),
            );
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
