//! What a path means in an expression or a pattern.

use trimaran_syntax::ast::{self, Segment, Shape};
use trimaran_syntax::{Diagnostic, Span};

use super::call::Callable;
use super::{Checker, embed};
use crate::build::Variable;
use crate::catalog::Prefix;
use crate::hints::near_name;
use crate::names::{Meaning, Namespace};
use crate::*;

pub enum Value {
    Variable(Variable),
    /// One that changes what it captures, and that a `let` has named.
    Closure(Expr),
    /// A constant too.
    Function(Instance),
    Constructor(Constructor),
}

/// A struct, or one variant of an enum.
#[derive(Clone)]
pub struct Constructor {
    pub adt: AdtId,
    pub variant: u32,
    pub ty: Type,
}

impl<'a> Checker<'a> {
    pub(super) fn path_expr(&mut self, path: &ast::Path) -> Expr {
        match self.value(path) {
            Some(value) => self.value_expr(value, path),
            None => Expr::error(path.span),
        }
    }

    pub(super) fn value_expr(&mut self, value: Value, path: &ast::Path) -> Expr {
        let span = path.span;
        match value {
            Value::Variable(variable) => Variable { span, ..variable }.get(),
            Value::Function(instance)
                if self.catalog.names.function(instance.function).is_const() =>
            {
                let ty = &self.catalog.function(instance.function).signature.output;
                let ty = ty.substitute(&instance.arguments);
                Expr::new(ExprKind::Const(instance), ty, span)
            }
            Value::Closure(closure) => Expr { span, ..closure },
            Value::Function(instance) if self.library_function(&instance) == Some("embed") => {
                self.fail(embed::needs_literal(span))
            }
            Value::Function(instance) => self.function_value(Callable::Function(instance), span),
            Value::Constructor(it) if self.shape(&it) == Shape::Positional => {
                self.function_value(Callable::Constructor(it), span)
            }
            Value::Constructor(it) if self.has_shape(&it, Shape::Unit, path) => {
                Expr::construct(it.variant, [], it.ty, span)
            }
            Value::Constructor(_) => Expr::error(span),
        }
    }

    /// Nothing once it has reported why.
    pub(super) fn value(&mut self, path: &ast::Path) -> Option<Value> {
        if let Some((closure, name)) = path
            .as_name()
            .and_then(|it| self.scopes.find_closure(&it.text))
        {
            self.note_variable(&path.last().name, name);
            self.variables.mentioned.insert(name);
            return Some(Value::Closure(closure));
        }
        match path.as_name().and_then(|name| self.scopes.find(&name.text)) {
            Some(variable) => {
                self.note_variable(&path.last().name, variable.span);
                self.variables.mentioned.insert(variable.span);
                Some(Value::Variable(variable))
            }
            None => self.item(path),
        }
    }

    fn item(&mut self, path: &ast::Path) -> Option<Value> {
        let (catalog, names, from) = (self.catalog, self.catalog.names, self.module);
        let (last, qualifiers) = path.segments.split_last()?;
        let name = &last.name;
        let spaces = [Namespace::Values, Namespace::Types].into_iter();
        if qualifiers.is_empty() {
            self.offer_values(name);
            let found = spaces
                .filter_map(|space| names.lookup(from, space, &name.text))
                .next();
            return match (found, &self.declaration.self_type) {
                (Some(meaning), _) => self.meaning(meaning, last),
                (None, Some(ty)) if name.is("Self") => self.structure(ty.clone(), name),
                _ if self.is_in_broken_text(name) => None,
                _ => {
                    let help = self.suggest_member(name);
                    let help = help.or_else(|| {
                        names.suggest(from, Namespace::Values, &name.text, self.scopes.names())
                    });
                    let help =
                        help.or_else(|| names.suggest(from, Namespace::Types, &name.text, []));
                    self.refuse(
                        Diagnostic::new(name.span, format!("cannot find `{name}`"))
                            .maybe_help(help),
                    )
                }
            };
        }
        match catalog.prefix(&mut self.type_scope(), qualifiers) {
            Prefix::Module(module) => {
                let parent = Meaning::Module(module);
                match spaces
                    .filter_map(|space| names.member(from, parent, space, &name.text))
                    .next()
                {
                    Some(meaning) => self.meaning(meaning, last),
                    None => self.refuse(names.no_member(from, parent, name)),
                }
            }
            Prefix::Trait(bound) => {
                let id = bound.id;
                names.offer_members(from, Meaning::Trait(id), name);
                let members = &names.traits[id.0].members;
                let Some(&member) = members.get(&*name.text) else {
                    let message = format!("`{}` has no member `{name}`", catalog.trait_name(id));
                    let help = near_name(&name.text, members.keys().copied());
                    return self.refuse(Diagnostic::new(name.span, message).maybe_help(help));
                };
                let self_type = self.inference.fresh(path.span);
                Some(Value::Function(self.instantiate(
                    member,
                    bound.with_self(&self_type),
                    last,
                )))
            }
            Prefix::Type(Type::Unknown(_)) => self.give_up(),
            Prefix::Type(ty) => {
                if let Type::Adt(id, _) = ty
                    && names.adt(id).is_enum
                    && let Some(&variant) = names.adt(id).variant_indices.get(&*name.text)
                {
                    names.note(name, Meaning::Variant(id, variant));
                    if !last.arguments.is_empty() {
                        let stated = catalog.applied(&mut self.type_scope(), id, last);
                        self.unify(&ty, &stated, path.span);
                    }
                    return Some(self.constructor_of(id, variant, ty, name.span));
                }
                self.member(&ty, last).map(Value::Function)
            }
        }
    }

    fn meaning(&mut self, meaning: Meaning, segment: &Segment) -> Option<Value> {
        let (catalog, name) = (self.catalog, &segment.name);
        match meaning {
            Meaning::Broken => self.give_up(),
            Meaning::Function(id) => {
                Some(Value::Function(self.instantiate(id, Vec::new(), segment)))
            }
            Meaning::Variant(id, variant) => {
                catalog.names.note(name, meaning);
                let ty = catalog.applied(&mut self.type_scope(), id, segment);
                Some(self.constructor_of(id, variant, ty, name.span))
            }
            _ => match catalog.meaning(&mut self.type_scope(), meaning, segment) {
                Prefix::Type(ty) => self.structure(ty, name),
                Prefix::Module(_) | Prefix::Trait(_) => {
                    let error = Diagnostic::new(name.span, format!("`{name}` is not a value"));
                    self.refuse(error.help(format!("name something in it: `{name}::…`")))
                }
            },
        }
    }

    fn structure(&mut self, ty: Type, name: &ast::Name) -> Option<Value> {
        let help = match ty {
            Type::Unknown(_) => return None,
            Type::Adt(id, _) => match self.catalog.adt(id) {
                adt if adt.is_enum => Some(format!(
                    "name a variant, such as `{name}::{}`",
                    adt.variants[0].name
                )),
                _ => return Some(self.constructor_of(id, 0, ty, name.span)),
            },
            _ => None,
        };
        self.refuse(
            Diagnostic::new(name.span, format!("`{name}` is a type, not a value")).maybe_help(help),
        )
    }

    fn constructor_of(&mut self, adt: AdtId, variant: u32, ty: Type, span: Span) -> Value {
        if let Type::Adt(_, arguments) = &ty {
            self.demand_bounds(&self.catalog.adt_generics[adt.0 as usize], arguments, span);
        }
        Value::Constructor(Constructor { adt, variant, ty })
    }

    /// `inherited` are the arguments of its impl or trait, and `segment` may give its own.
    pub(super) fn instantiate(
        &mut self,
        function: FunctionId,
        inherited: Vec<Type>,
        segment: &Segment,
    ) -> Instance {
        let (catalog, mut arguments) = (self.catalog, inherited);
        catalog.names.mention_function(self.module, function);
        catalog
            .names
            .note(&segment.name, Meaning::Function(function));
        let generics = &catalog.function(function).generics;
        let own = generics.names.len() - arguments.len();
        arguments.extend_from_slice(&catalog.arguments(&mut self.type_scope(), segment, own));
        self.demand_bounds(generics, &arguments, segment.name.span);
        if arguments.is_empty() {
            return Instance::of(function);
        }
        Instance {
            function,
            arguments: arguments.into(),
        }
    }

    /// The struct or variant that `path` names, which is used with fields of this `shape`.
    pub(super) fn constructor(&mut self, path: &ast::Path, shape: Shape) -> Option<Constructor> {
        self.any_constructor(path)
            .filter(|it| self.has_shape(it, shape, path))
    }

    pub(super) fn any_constructor(&mut self, path: &ast::Path) -> Option<Constructor> {
        match self.item(path)? {
            Value::Constructor(it) => Some(it),
            _ => self.refuse(Diagnostic::new(
                path.span,
                "this is not a struct or a variant",
            )),
        }
    }

    /// Reports it if not.
    pub(super) fn has_shape(
        &self,
        constructor: &Constructor,
        used: Shape,
        path: &ast::Path,
    ) -> bool {
        let (declared, name) = (
            self.shape(constructor),
            self.catalog.sources.text(path.span),
        );
        if declared != used {
            let (problem, example) = match declared {
                Shape::Unit => ("has no fields", ""),
                Shape::Positional => ("has positional fields", "(…)"),
                Shape::Named => ("has named fields", " { … }"),
            };
            let error = Diagnostic::new(path.span, format!("`{name}` {problem}"));
            self.report(error.help(format!("write `{name}{example}`")));
        }
        declared == used
    }

    fn shape(&self, constructor: &Constructor) -> Shape {
        self.catalog.names.adt(constructor.adt).variants[constructor.variant as usize].shape
    }

    pub(super) fn declared_fields(&self, constructor: &Constructor) -> &'a [ast::Field] {
        &self.catalog.names.adt(constructor.adt).variants[constructor.variant as usize].fields
    }

    /// For a field or a method of `self` that is named without it.
    fn suggest_member(&self, name: &ast::Name) -> Option<String> {
        let ty @ Type::Adt(id, _) = self.declaration.self_type.as_ref()? else {
            return None;
        };
        let fields = &self.catalog.adt(*id).variants[0].fields;
        if fields.iter().any(|field| name.is(&field.name)) {
            return Some(format!("the field is `self.{name}`"));
        }
        let is_member = self.member_names(ty).contains(&&*name.text);
        is_member.then(|| format!("write `self.{name}` or `Self::{name}`"))
    }

    pub(super) fn refuse<T>(&self, error: Diagnostic) -> Option<T> {
        self.report(error);
        None
    }
}
