//! Building tuples, arrays and structs, and reading their parts.

use trimaran_syntax::{Diagnostic, Span, ast};

use super::path::Constructor;
use super::{Checker, Demand};
use crate::errors::listed;
use crate::hints::near_name;
use crate::*;

impl Checker<'_> {
    pub(super) fn tuple(
        &mut self,
        parts: &[ast::Expr],
        expected: Option<&Type>,
        span: Span,
    ) -> Expr {
        let fields: Vec<_> = match expected.map(|ty| self.shallow(ty)) {
            Some(Type::Tuple(types)) if types.len() == parts.len() => parts
                .iter()
                .zip(&*types)
                .map(|(part, ty)| self.check(part, ty))
                .collect(),
            _ => parts.iter().map(|part| self.infer(part)).collect(),
        };
        let ty = Type::Tuple(fields.iter().map(|field| field.ty.clone()).collect());
        Expr::construct(0, fields, ty, span)
    }

    pub(super) fn array(
        &mut self,
        elements: &[ast::Expr],
        expected: Option<&Type>,
        span: Span,
    ) -> Expr {
        let element = self.expected_element(expected, span);
        let elements = elements.iter().map(|it| self.check(it, &element)).collect();
        Expr::new(ExprKind::Array(elements), Type::array(element), span)
    }

    pub(super) fn repeat(
        &mut self,
        value: &ast::Expr,
        count: &ast::Expr,
        expected: Option<&Type>,
        span: Span,
    ) -> Expr {
        let element = self.expected_element(expected, span);
        let arguments = [self.check(value, &element), self.check(count, &Type::I64)];
        let ty = Type::array(element.clone());
        Expr::intrinsic(Intrinsic::ArrayRepeat, &element, arguments, ty, span)
    }

    fn expected_element(&mut self, expected: Option<&Type>, span: Span) -> Type {
        match expected.map(|ty| self.shallow(ty)) {
            Some(Type::Array(element)) => (*element).clone(),
            _ => self.inference.fresh(span),
        }
    }

    pub(super) fn struct_literal(
        &mut self,
        literal: &ast::StructLiteral,
        expected: Option<&Type>,
        span: Span,
    ) -> Expr {
        let Some(constructor) = self.constructor(&literal.path, ast::Shape::Named) else {
            self.check_for_errors(literal.fields.iter().map(|(_, value)| value));
            return Expr::error(span);
        };
        let ty = &constructor.ty;
        self.anticipate(expected, ty);
        self.catalog
            .names
            .forbid_repeats(literal.fields.iter().map(|(name, _)| name));
        let types = self.catalog.field_types(ty, constructor.variant);
        let mut given = Vec::new();
        for (name, value) in &literal.fields {
            match self.field_index(&constructor, name, given.len()) {
                Some(index) => given.push((index, self.check(value, &types[index]))),
                None => self.check_for_errors([value]),
            }
        }
        let is_misspelled = given.len() < literal.fields.len();

        // Fields are evaluated as they are written, and stored as they are declared.
        let is_in_order = literal.base.is_none() && given.is_sorted_by_key(|(index, _)| *index);
        let mut statements = Vec::new();
        let mut fields = vec![None; types.len()];
        for (index, value) in given {
            let value = if is_in_order {
                value
            } else {
                self.builder().keep(value, &mut statements).get()
            };
            fields[index] = Some(value);
        }
        let declared = self.declared_fields(&constructor);
        if let Some(base) = &literal.base {
            if self.catalog.adt(constructor.adt).is_enum {
                return self.fail(Diagnostic::new(
                    base.span,
                    "only a struct takes its other fields from `..`",
                ));
            }
            // A variable is read in place. Copying it to a temporary would also share the fields
            // that are being replaced, and a change to one of those would then have to copy it.
            let mut base = self.check(base, ty);
            if !is_variable_or_field(&base) {
                base = self.builder().keep(base, &mut statements).get();
            }
            for (index, field) in fields.iter_mut().enumerate().filter(|(_, it)| it.is_none()) {
                self.require_visible(&constructor, index, base.span);
                *field = Some(base.clone().field(index as u32, types[index].clone()));
            }
        }
        let missing = declared
            .iter()
            .zip(&fields)
            .filter(|(_, value)| value.is_none());
        let missing = listed(missing.map(|(field, _)| &field.name));
        if !missing.is_empty() && !is_misspelled {
            let name = &literal.path.last().name;
            self.catalog
                .errors
                .at(literal.path.span, format!("this `{name}` lacks {missing}"));
        }
        let fields: Vec<_> = fields.into_iter().flatten().collect();
        Expr::construct(constructor.variant, fields, ty.clone(), span).after(statements)
    }

    /// Checks expressions that have no place to go, for the errors inside them.
    pub(super) fn check_for_errors<'e>(
        &mut self,
        orphans: impl IntoIterator<Item = &'e ast::Expr>,
    ) {
        for orphan in orphans {
            match &orphan.kind {
                ast::ExprKind::Inout(place) => self.check(place, &Type::ERROR),
                _ => self.check(orphan, &Type::ERROR),
            };
        }
    }

    /// The position of a field, which is most likely `guess`.
    pub(super) fn field_index(
        &self,
        constructor: &Constructor,
        name: &ast::Name,
        guess: usize,
    ) -> Option<usize> {
        let fields = self.declared_fields(constructor);
        let is_it = |field: &ast::Field| field.name.text == name.text;
        let guessed = fields.get(guess).is_some_and(is_it).then_some(guess);
        let index = guessed.or_else(|| fields.iter().position(is_it));
        self.note_field(constructor, name, index);
        match index {
            Some(index) => self.require_visible(constructor, index, name.span),
            None => {
                let names = || fields.iter().map(|field| &*field.name.text);
                let help = near_name(&name.text, names()).or_else(|| {
                    (!fields.is_empty()).then(|| format!("it has {}", listed(names())))
                });
                self.report(self.no_field(&constructor.ty, name, help));
            }
        }
        index
    }

    pub(super) fn require_visible(&self, constructor: &Constructor, index: usize, span: Span) {
        let names = self.catalog.names;
        let (adt, field) = (
            names.adt(constructor.adt),
            &self.declared_fields(constructor)[index],
        );
        if names.can_see(self.module, adt.module, field.public || adt.is_enum) {
            return;
        }
        let mut error = Diagnostic::new(
            span,
            format!("the field `{}` of `{}` is private", field.name, adt.name),
        );
        if !names.is_library(adt.module) {
            error = error.related(field.name.span, "write `pub` before this to export it");
        }
        self.report(error.maybe_help(self.suggest_call(&constructor.ty, &field.name)));
    }

    pub(super) fn field(&mut self, base: &ast::Expr, name: &ast::Name, span: Span) -> Expr {
        let base = self.infer(base);
        if let Some(lookup) = self.take_lookup(&base) {
            return self.refuse_member(&lookup, name);
        }
        let ty = self.known(&base.ty, base.span);
        let found = match &ty {
            Type::Unknown(_) => None,
            Type::Adt(id, arguments) if !self.catalog.adt(*id).is_enum => {
                let constructor = Constructor {
                    adt: *id,
                    variant: 0,
                    ty: ty.clone(),
                };
                let fields = &self.catalog.adt(*id).variants[0].fields;
                let index = self.field_index(&constructor, name, 0);
                index.map(|index| (index, fields[index].ty.substitute(arguments)))
            }
            _ => {
                let index = name
                    .text
                    .parse()
                    .ok()
                    .filter(|_| matches!(ty, Type::Tuple(_)));
                let found = index.and_then(|index| Some((index, ty.parts().nth(index)?.clone())));
                if found.is_none() {
                    let help = matches!(ty, Type::Adt(..))
                        .then(|| "take an enum apart with `match`".to_owned());
                    self.report(self.no_field(&ty, name, help));
                }
                found
            }
        };
        match found {
            Some((index, ty)) => Expr {
                span,
                ..base.field(index as u32, ty)
            },
            None => Expr::error(span),
        }
    }

    fn no_field(&self, ty: &Type, name: &ast::Name, help: Option<String>) -> Diagnostic {
        self.offer_members(ty, name);
        let message = format!("`{}` has no field `{name}`", self.spell(ty));
        Diagnostic::new(name.span, message).maybe_help(self.suggest_call(ty, name).or(help))
    }

    fn suggest_call(&self, ty: &Type, name: &ast::Name) -> Option<String> {
        let is_method = self.member_names(ty).contains(&&*name.text);
        is_method.then(|| format!("there is a method of that name: `{name}()`"))
    }

    /// An `Index` of a map stays in the tree until it is known whether it is read or changed.
    pub(super) fn index(&mut self, base: &ast::Expr, index: &ast::Expr, span: Span) -> Expr {
        let base = self.infer(base);
        let ty = self.known(&base.ty, base.span);
        let (key, element) = match (&ty, &index.kind) {
            (Type::Array(_) | Type::String, ast::ExprKind::Range(range)) => {
                return self.slice(base, &ty, range, span);
            }
            (Type::Array(_), _) if self.is_chain(&base) || self.is_deferrable(&base) => {
                let index = self.check(index, &Type::I64);
                return self.index_chain(base, index, span);
            }
            (Type::Array(element), _) => (Type::I64, (**element).clone()),
            (Type::Unknown(_), _) => return Expr::error(span),
            _ => match self.catalog.as_map(&ty) {
                Some((key, value)) => {
                    self.demand(key, span, Demand::Trait(self.catalog.lang.hash.into()));
                    (key.clone(), value.clone())
                }
                None => {
                    let message = format!("`{}` cannot be indexed", self.spell(&ty));
                    let help = match ty {
                        Type::String => Some(
                            "index its `chars()` or its `bytes()`, or take a `slice(from, to)`",
                        ),
                        Type::Tuple(_) => Some("a tuple's parts are `.0`, `.1` and so on"),
                        _ => None,
                    };
                    return self.fail(Diagnostic::new(span, message).maybe_help(help));
                }
            },
        };
        base.index(self.check(index, &key), element, span)
    }

    /// `base[from..to]` is `base.slice(from, to)`.
    fn slice(&mut self, base: Expr, ty: &Type, range: &ast::Range, span: Span) -> Expr {
        let from = match &range.start {
            Some(start) => self.check(start, &Type::I64),
            None => Expr::int(0, &Type::I64, span),
        };
        let to = range.end.as_ref().map(|end| {
            let end = self.check(end, &Type::I64);
            if !range.inclusive {
                return end;
            }
            let one = Expr::int(1, &Type::I64, span);
            let sum = ExprKind::Binary(BinaryOp::Add, end.into(), one.into());
            Expr::new(sum, Type::I64, span)
        });
        let may_wait = self.is_deferrable(&base) || self.is_named_walk(&base);
        if self.is_chain(&base) || (to.is_some() && may_wait) {
            return self.slice_chain(base, from, to, span);
        }
        let mut statements = Vec::new();
        let base = self.builder().keep(base, &mut statements);
        let to = to.unwrap_or_else(|| {
            let len = self.catalog.lang_method(ty, "len");
            Expr::call(len, [base.get().into()], Type::I64, span)
        });
        let arguments = [base.get(), from, to].map(Argument::Value);
        Expr::call(
            self.catalog.lang_method(ty, "slice"),
            arguments,
            ty.clone(),
            span,
        )
        .after(statements)
    }
}

fn is_variable_or_field(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Field(whole, _) => is_variable_or_field(whole),
        kind => matches!(kind, ExprKind::Local(_)),
    }
}
