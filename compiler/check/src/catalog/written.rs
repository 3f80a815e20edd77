//! From types and traits as they are written to what they mean.

use std::sync::Arc;

use trimaran_syntax::ast::{self, Segment, TypeKind};
use trimaran_syntax::{Diagnostic, Span};

use super::{Bound, Catalog, Generics};
use crate::errors::counted;
use crate::infer::Inference;
use crate::names::{Item, Meaning, ModuleId, Namespace, builtin_type};
use crate::{AdtId, Input, Signature, Type, limits};

/// Where a type is written.
pub struct TypeScope<'s> {
    pub module: ModuleId,
    pub generics: &'s Generics,
    pub self_type: Option<&'s Type>,
    /// Inside a function, where `_` and omitted arguments are left to inference.
    pub inference: Option<&'s mut Inference>,
}

impl<'s> TypeScope<'s> {
    pub fn of_item(module: ModuleId, generics: &'s Generics, self_type: Option<&'s Type>) -> Self {
        TypeScope {
            module,
            generics,
            self_type,
            inference: None,
        }
    }
}

/// What a path means in the namespace of types.
pub enum Prefix {
    Module(ModuleId),
    Trait(Bound),
    Type(Type),
}

#[derive(Clone, Default)]
pub enum AliasState {
    #[default]
    Unread,
    Reading,
    Read(Type),
}

impl Catalog<'_> {
    pub fn written_type(&self, scope: &mut TypeScope, written: &ast::Type) -> Type {
        let span = written.span;
        let ty = match &written.kind {
            TypeKind::Path(path) => match self.prefix(scope, &path.segments) {
                Prefix::Type(ty) => ty,
                Prefix::Module(_) => {
                    self.wrong(Diagnostic::new(span, "this is a module, not a type"))
                }
                Prefix::Trait(bound) => {
                    let name = self.trait_name(bound.id);
                    let help =
                        format!("take a type parameter, `<T: {name}>`, or write `dyn {name}`");
                    self.wrong(Diagnostic::new(span, "this is a trait, not a type").help(help))
                }
            },
            TypeKind::Array(element) => Type::array(self.written_type(scope, element)),
            TypeKind::Tuple(parts) => Type::Tuple(
                parts
                    .iter()
                    .map(|it| self.written_type(scope, it))
                    .collect(),
            ),
            TypeKind::Function(inputs, output) => {
                let inputs = inputs.iter().map(|(inout, ty)| Input {
                    ty: self.written_type(scope, ty),
                    inout: *inout,
                });
                Type::Function(Arc::new(Signature {
                    inputs: inputs.collect(),
                    output: match output {
                        Some(output) => self.written_type(scope, output),
                        None => Type::unit(),
                    },
                }))
            }
            TypeKind::Dyn(path) => match self.written_trait(scope, path) {
                Some(Bound { id, arguments }) => {
                    self.check_dyn(id, span);
                    Type::Dyn(id.0 as u32, arguments)
                }
                None => Type::ERROR,
            },
            TypeKind::Never => self.wrong(Diagnostic::new(
                span,
                "`!` can only be the result of a declared function",
            )),
            TypeKind::Inferred => match &mut scope.inference {
                Some(inference) => inference.fresh(span),
                None => self.wrong(Diagnostic::new(
                    span,
                    "a declaration states its types in full",
                )),
            },
        };
        if limits::is_too_large(&ty) {
            return self.wrong(limits::type_too_large(span));
        }
        ty
    }

    pub(super) fn written_trait(&self, scope: &mut TypeScope, path: &ast::Path) -> Option<Bound> {
        match self.prefix(scope, &path.segments) {
            Prefix::Trait(bound) => return Some(bound),
            Prefix::Type(ty) if ty == Type::ERROR => {}
            _ => self.errors.at(path.span, "this is not a trait"),
        }
        None
    }

    /// Gives [`Type::ERROR`] for what it has reported. `segments` is not empty.
    pub fn prefix(&self, scope: &mut TypeScope, segments: &[Segment]) -> Prefix {
        let mut prefix = self.first_segment(scope, &segments[0]);
        for segment in &segments[1..] {
            let name = &segment.name;
            prefix = match prefix {
                Prefix::Module(module) => {
                    let parent = Meaning::Module(module);
                    match self
                        .names
                        .member(scope.module, parent, Namespace::Types, &name.text)
                    {
                        Some(meaning) => self.meaning(scope, meaning, segment),
                        None => Prefix::Type(self.wrong(self.names.no_member(
                            scope.module,
                            parent,
                            name,
                        ))),
                    }
                }
                Prefix::Type(ty) if ty == Type::ERROR => Prefix::Type(ty),
                _ => {
                    let message = format!("`{name}` is not a type: only modules hold types");
                    Prefix::Type(self.wrong(Diagnostic::new(name.span, message)))
                }
            };
        }
        prefix
    }

    fn first_segment(&self, scope: &mut TypeScope, segment: &Segment) -> Prefix {
        let name = &segment.name;
        self.names
            .offer_first_names(scope.module, Namespace::Types, name);
        let param = scope.generics.names.iter().position(|it| *it == name.text);
        let plain = if let Some(index) = param {
            self.names.note_type_parameter(name);
            Some(Type::Param(index as u32))
        } else if name.is("Self") {
            scope.self_type.cloned()
        } else if let Some(builtin) = builtin_type(&name.text) {
            Some(builtin)
        } else if let Some(meaning) = self
            .names
            .lookup(scope.module, Namespace::Types, &name.text)
        {
            return self.meaning(scope, meaning, segment);
        } else {
            None
        };
        Prefix::Type(match plain {
            Some(ty) => {
                self.arguments(scope, segment, 0);
                ty
            }
            None => {
                let params = scope.generics.names.iter().map(|it| &**it);
                let help = self
                    .names
                    .suggest(scope.module, Namespace::Types, &name.text, params);
                let message = format!("there is no type, trait or module `{name}`");
                self.wrong(Diagnostic::new(name.span, message).maybe_help(help))
            }
        })
    }

    /// `meaning` is of the namespace of types.
    pub fn meaning(&self, scope: &mut TypeScope, meaning: Meaning, segment: &Segment) -> Prefix {
        self.names.note(&segment.name, meaning);
        match meaning {
            Meaning::Module(module) => {
                self.arguments(scope, segment, 0);
                Prefix::Module(module)
            }
            Meaning::Trait(id) => {
                let count = self.names.traits[id.0].syntax.generics.params.len();
                let arguments = self.arguments(scope, segment, count);
                Prefix::Trait(Bound { id, arguments })
            }
            Meaning::Adt(id) => Prefix::Type(self.applied(scope, id, segment)),
            Meaning::Alias(index) => {
                let count = self.names.aliases[index].1.generics.params.len();
                let arguments = self.arguments(scope, segment, count);
                Prefix::Type(self.alias(index, segment.name.span).substitute(&arguments))
            }
            Meaning::Function(_) | Meaning::Variant(..) | Meaning::Broken => {
                Prefix::Type(Type::ERROR)
            }
        }
    }

    /// The struct or enum with the type arguments of `segment`.
    pub fn applied(&self, scope: &mut TypeScope, id: AdtId, segment: &Segment) -> Type {
        let count = self.names.adt(id).generics.params.len();
        Type::Adt(id, self.arguments(scope, segment, count))
    }

    /// Exactly `count` types, whatever `segment` has.
    pub fn arguments(&self, scope: &mut TypeScope, segment: &Segment, count: usize) -> Arc<[Type]> {
        let Segment { name, arguments } = segment;
        match (arguments.len(), &mut scope.inference) {
            (0, _) if count == 0 => Arc::default(),
            (0, Some(inference)) => (0..count).map(|_| inference.fresh(name.span)).collect(),
            (given, _) if given == count => arguments
                .iter()
                .map(|it| self.written_type(scope, it))
                .collect(),
            (given, _) => {
                let wanted = counted(count, "type argument");
                self.errors
                    .at(name.span, format!("`{name}` takes {wanted}, not {given}"));
                vec![Type::ERROR; count].into()
            }
        }
    }

    pub(super) fn alias(&self, index: usize, mention: Span) -> Type {
        let (module, alias) = self.names.aliases[index];
        let state = self.aliases.borrow()[index].clone();
        match state {
            AliasState::Read(ty) => ty,
            AliasState::Reading => {
                let message = format!("the alias `{}` stands for itself", alias.name);
                let help = "a recursive type is a `struct` or an `enum`";
                self.wrong(Diagnostic::new(mention, message).help(help))
            }
            AliasState::Unread => {
                let _inside = self.names.enter(Item::Alias(index));
                self.aliases.borrow_mut()[index] = AliasState::Reading;
                let generics = self.generics(module, Generics::default(), &alias.generics, None);
                let scope = &mut TypeScope::of_item(module, &generics, None);
                let ty = self.written_type(scope, &alias.ty);
                self.aliases.borrow_mut()[index] = AliasState::Read(ty.clone());
                ty
            }
        }
    }

    fn wrong(&self, error: Diagnostic) -> Type {
        self.errors.report(error);
        Type::ERROR
    }
}
