//! Patterns and the variables that they bind.

use rustc_hash::{FxHashMap, FxHashSet};
use trimaran_syntax::ast::{self, PatternKind, Shape};
use trimaran_syntax::{Diagnostic, Span};

use super::{Checker, Coverage, Demand};
use crate::build::Variable;
use crate::errors::{counted, listed};
use crate::*;

#[derive(Default)]
struct Bindings<'p> {
    /// Whether the pattern stands where it may fail to match.
    is_refutable: bool,
    /// The alternatives of an `|` share the variable of a name.
    variables: FxHashMap<&'p str, Variable>,
    /// Those that the alternatives being checked have bound so far.
    bound: Vec<&'p ast::Name>,
    /// For each `name @ ..`, the temporary for the whole array.
    wholes: FxHashMap<&'p str, LocalId>,
    /// Of each name that was first bound by `name @ ..`. The other alternatives must agree.
    margins: FxHashMap<&'p str, Margins>,
}

/// How many elements stand before and after a `name @ ..`.
type Margins = (usize, usize);

impl Checker<'_> {
    /// A pattern that must match every value.
    pub(super) fn binding(&mut self, pattern: &ast::Pattern, ty: &Type) -> Pattern {
        let checked = self.whole_pattern(pattern, ty, Bindings::default());
        if !checked.is_wildcard() {
            self.demand(
                ty,
                pattern.span,
                Demand::Covered(vec![checked.clone()], Coverage::Binding),
            );
        }
        checked
    }

    /// A pattern that may fail to match.
    pub(super) fn pattern(&mut self, pattern: &ast::Pattern, ty: &Type) -> Pattern {
        let bindings = Bindings {
            is_refutable: true,
            ..Bindings::default()
        };
        self.whole_pattern(pattern, ty, bindings)
    }

    /// Declares its variables in the current scope.
    fn whole_pattern<'p>(
        &mut self,
        pattern: &'p ast::Pattern,
        ty: &Type,
        mut bindings: Bindings<'p>,
    ) -> Pattern {
        let checked = self.subpattern(pattern, ty, &mut bindings);
        if bindings.bound.len() > bindings.variables.len() {
            self.catalog
                .names
                .forbid_repeats(bindings.bound.iter().copied());
        }
        for name in bindings.bound {
            self.scopes
                .declare(&name.text, bindings.variables[&*name.text].id);
        }
        checked
    }

    fn subpattern<'p>(
        &mut self,
        pattern: &'p ast::Pattern,
        ty: &Type,
        bindings: &mut Bindings<'p>,
    ) -> Pattern {
        let span = pattern.span;
        let checked = match &pattern.kind {
            PatternKind::Wildcard => Some(Pattern::Wildcard),
            PatternKind::Rest => {
                let error = Diagnostic::new(span, "`..` stands once in a list of patterns");
                self.refuse(error.help("only in an array can it have a name: `[first, rest @ ..]`"))
            }
            PatternKind::Name {
                name,
                mutable: false,
                inner: None,
            } if self.names_a_value(name) => {
                self.value_pattern(&ast::Path::from(name.clone()).into(), ty)
            }
            PatternKind::Name {
                name,
                mutable,
                inner,
            } => {
                let id = self.variable(name, *mutable, ty, None, bindings);
                if bindings.is_refutable && !mutable && inner.is_none() {
                    self.forbid_upper_case(name, ty);
                }
                let inner = inner
                    .as_ref()
                    .map(|it| Box::new(self.subpattern(it, ty, bindings)));
                Some(Pattern::Bind(id, inner))
            }
            PatternKind::Value(value) => self.value_pattern(value, ty),
            PatternKind::Range(range) => self.range_pattern(range, ty, span),
            PatternKind::Tuple(parts) => {
                let types = match self.shallow(ty) {
                    Type::Tuple(types) if parts.iter().any(is_rest) => types,
                    _ => parts
                        .iter()
                        .map(|part| self.inference.fresh(part.span))
                        .collect(),
                };
                self.fit_pattern(ty, &Type::Tuple(types.clone()), span);
                Some(Pattern::construct(
                    0,
                    self.positional(parts, &types, span, bindings),
                ))
            }
            PatternKind::Array(parts) => Some(self.array_pattern(parts, ty, span, bindings)),
            PatternKind::Positional(path, parts) => {
                self.positional_pattern(path, parts, ty, span, bindings)
            }
            PatternKind::Named {
                path,
                fields,
                has_rest,
            } => self.named_pattern(path, fields, *has_rest, ty, bindings),
            PatternKind::Or(choices) => Some(self.alternatives(choices, ty, bindings)),
        };
        checked.unwrap_or(Pattern::Wildcard)
    }

    fn fit_pattern(&mut self, matched: &Type, pattern: &Type, span: Span) {
        if !self.unify(matched, pattern, span) {
            self.inference.unify(pattern, &Type::ERROR);
        }
    }

    fn variable<'p>(
        &mut self,
        name: &'p ast::Name,
        mutable: bool,
        ty: &Type,
        margins: Option<Margins>,
        bindings: &mut Bindings<'p>,
    ) -> LocalId {
        self.forbid_variant_name(name, ty);
        bindings.bound.push(name);
        if let Some(earlier) = bindings.variables.get(&*name.text) {
            if self.unify(&earlier.ty, ty, name.span)
                && bindings.margins.get(&*name.text).copied() != margins
            {
                let message =
                    format!("`{name} @ ..` must skip the same elements in each alternative");
                let error =
                    Diagnostic::new(name.span, message).related(earlier.span, "first bound here");
                self.report(error.help("give each alternative an arm of its own"));
            }
            self.note_variable(name, earlier.span);
            return earlier.id;
        }
        self.note_declaration(name, name.span, ty);
        self.variables.declared.push(name.clone());
        bindings.margins.extend(margins.map(|it| (&*name.text, it)));
        let mode = if mutable {
            Mode::Mutable
        } else {
            Mode::Immutable
        };
        let variable = self
            .builder()
            .local(&name.text, ty.clone(), mode, name.span);
        bindings.variables.entry(&name.text).or_insert(variable).id
    }

    fn array_pattern<'p>(
        &mut self,
        parts: &'p [ast::Pattern],
        ty: &Type,
        span: Span,
        bindings: &mut Bindings<'p>,
    ) -> Pattern {
        let element = self.inference.fresh(span);
        let array = Type::array(element.clone());
        self.fit_pattern(ty, &array, span);
        let mut each = |parts: &'p [ast::Pattern]| {
            parts
                .iter()
                .map(|it| self.subpattern(it, &element, bindings))
                .collect()
        };
        let rest = parts
            .iter()
            .position(|it| is_rest(it) || named_rest(it).is_some());
        let pattern = Pattern::Array {
            first: each(&parts[..rest.unwrap_or(parts.len())]),
            last: rest.map(|rest| each(&parts[rest + 1..])),
        };
        let Some((before, (name, mutable))) =
            rest.and_then(|it| Some((it, named_rest(&parts[it])?)))
        else {
            return pattern;
        };
        let margins = (before, parts.len() - before - 1);
        let rest = self.variable(name, mutable, &array, Some(margins), bindings);
        let whole = bindings.wholes.entry(&name.text);
        let whole = *whole.or_insert_with(|| self.builder().temporary(array, span).id);
        self.scopes.frame.postponed.rests.insert(whole, rest);
        Pattern::Bind(whole, Some(Box::new(pattern)))
    }

    fn positional_pattern<'p>(
        &mut self,
        path: &ast::Path,
        parts: &'p [ast::Pattern],
        ty: &Type,
        span: Span,
        bindings: &mut Bindings<'p>,
    ) -> Option<Pattern> {
        let Some(constructor) = self.constructor(path, Shape::Positional) else {
            self.bind_for_errors(parts, bindings);
            return None;
        };
        self.fit_pattern(ty, &constructor.ty, span);
        let types = self
            .catalog
            .field_types(&constructor.ty, constructor.variant);
        (0..types.len()).for_each(|index| self.require_visible(&constructor, index, span));
        Some(Pattern::construct(
            constructor.variant,
            self.positional(parts, &types, span, bindings),
        ))
    }

    /// One pattern for each of `types`.
    fn positional<'p>(
        &mut self,
        parts: &'p [ast::Pattern],
        types: &[Type],
        span: Span,
        bindings: &mut Bindings<'p>,
    ) -> Vec<Pattern> {
        let rest = parts.iter().position(is_rest);
        let given = parts.len() - usize::from(rest.is_some());
        let mut fields = vec![Pattern::Wildcard; types.len()];
        if given > types.len() || (rest.is_none() && given < types.len()) {
            let message = format!(
                "this pattern has {}, but the value has {}",
                counted(given, "field"),
                types.len()
            );
            self.catalog.errors.at(span, message);
            self.bind_for_errors(parts, bindings);
            return fields;
        }
        for (position, part) in parts.iter().enumerate() {
            let index = match rest {
                Some(rest) if position == rest => continue,
                Some(rest) if position > rest => types.len() + position - parts.len(),
                _ => position,
            };
            fields[index] = self.subpattern(part, &types[index], bindings);
        }
        fields
    }

    fn named_pattern<'p>(
        &mut self,
        path: &ast::Path,
        written: &'p [(ast::Name, ast::Pattern)],
        has_rest: bool,
        ty: &Type,
        bindings: &mut Bindings<'p>,
    ) -> Option<Pattern> {
        // `Name { .. }` matches a variant of any shape.
        let constructor = match written {
            [] if has_rest => self.any_constructor(path),
            _ => self.constructor(path, Shape::Named),
        };
        let Some(constructor) = constructor else {
            self.bind_for_errors(written.iter().map(|(_, pattern)| pattern), bindings);
            return None;
        };
        self.fit_pattern(ty, &constructor.ty, path.span);
        self.catalog
            .names
            .forbid_repeats(written.iter().map(|(name, _)| name));
        let types = self
            .catalog
            .field_types(&constructor.ty, constructor.variant);
        let mut fields = vec![None; types.len()];
        for (position, (name, pattern)) in written.iter().enumerate() {
            if pattern.as_name().is_some_and(|it| it.span == name.span) {
                self.variables.shorthands.insert(name.span);
            }
            match self.field_index(&constructor, name, position) {
                Some(index) => {
                    fields[index] = Some(self.subpattern(pattern, &types[index], bindings))
                }
                None => self.bind_for_errors([pattern], bindings),
            }
        }
        if !has_rest && written.len() < fields.len() {
            let missing = self
                .declared_fields(&constructor)
                .iter()
                .zip(&fields)
                .filter(|(_, it)| it.is_none());
            let message = format!(
                "this pattern lacks {}",
                listed(missing.map(|(field, _)| &field.name))
            );
            self.report(
                Diagnostic::new(path.span, message)
                    .help("end it with `..` to ignore the other fields"),
            );
        }
        let fields = fields
            .into_iter()
            .map(|field| field.unwrap_or(Pattern::Wildcard));
        Some(Pattern::construct(
            constructor.variant,
            fields.collect::<Vec<_>>(),
        ))
    }

    fn alternatives<'p>(
        &mut self,
        choices: &'p [ast::Pattern],
        ty: &Type,
        bindings: &mut Bindings<'p>,
    ) -> Pattern {
        let outside = bindings.bound.len();
        let mut checked = Vec::new();
        let mut first: Option<Vec<&ast::Name>> = None;
        for choice in choices {
            checked.push(self.subpattern(choice, ty, bindings));
            let bound = bindings.bound.split_off(outside);
            self.catalog.names.forbid_repeats(bound.iter().copied());
            let first = first.get_or_insert_with(|| bound.clone());
            for (has, lacks, span) in [
                (&*first, &bound, choice.span),
                (&bound, &*first, choices[0].span),
            ] {
                let others: FxHashSet<_> = lacks.iter().map(|name| &name.text).collect();
                if let Some(name) = has.iter().find(|name| !others.contains(&name.text)) {
                    let error =
                        Diagnostic::new(span, format!("this alternative does not bind `{name}`"));
                    self.report(error.related(name.span, "this one does"));
                }
            }
        }
        bindings.bound.extend(first.into_iter().flatten());
        Pattern::Or(checked)
    }

    /// Binds the variables inside a wrong pattern, so that their uses are not reported too.
    fn bind_for_errors<'p>(
        &mut self,
        parts: impl IntoIterator<Item = &'p ast::Pattern>,
        bindings: &mut Bindings<'p>,
    ) {
        for part in parts.into_iter().filter(|part| !is_rest(part)) {
            self.subpattern(part, &Type::ERROR, bindings);
        }
    }
}

/// The name of `name @ ..`, and whether it is `mut`.
fn named_rest(pattern: &ast::Pattern) -> Option<(&ast::Name, bool)> {
    match &pattern.kind {
        PatternKind::Name {
            name,
            mutable,
            inner: Some(inner),
        } if is_rest(inner) => Some((name, *mutable)),
        _ => None,
    }
}

fn is_rest(pattern: &ast::Pattern) -> bool {
    matches!(pattern.kind, PatternKind::Rest)
}
