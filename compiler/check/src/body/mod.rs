//! Checks one function: infers its types while it builds the typed tree, then fills them in.

mod aggregate;
mod aliases;
mod assign;
mod assigned;
mod bounds;
mod branch;
mod broken;
mod call;
mod captures;
mod closure;
mod coercion;
mod condition;
mod contract;
mod embed;
mod ended;
mod entry;
mod expr;
mod finish;
mod flow;
mod function;
mod guard;
mod in_place;
mod inout;
mod interpolation;
mod iteration;
mod lazy;
mod lending;
mod loops;
mod method;
mod named_range;
mod noting;
mod operator;
mod path;
mod pattern;
mod place;
mod prepend;
mod ranges;
mod release;
mod rest;
mod scope;
mod task_scope;
mod unset;
mod value_pattern;
mod variable;

use rustc_hash::FxHashMap;
use trimaran_syntax::{Diagnostic, Span, ast};

use crate::build::Builder;
use crate::catalog::{Bound, Catalog, Declaration, TypeScope};
use crate::exhaustive::ArmHead;
use crate::infer::Inference;
use crate::lint::Notes;
use crate::names::{Item, ModuleId};
use crate::{Expr, ExprKind, Function, FunctionId, Pattern, Type, hints, limits};

/// The function, and its closures, which are numbered from `first_closure`.
pub fn check(
    catalog: &Catalog,
    id: FunctionId,
    first_closure: FunctionId,
    notes: &mut Notes,
) -> (Function, Vec<Function>) {
    let _inside = catalog.names.enter(Item::Function(id));
    let declaration = catalog.function(id);
    let mut inference = Inference::default();
    let bounds = declaration.generics.bounds.iter();
    let integers = bounds.filter(|(_, bound)| bound.id == catalog.lang.integer);
    inference.integer_params = integers.map(|(param, _)| *param).collect();
    let mut checker = Checker {
        catalog,
        declaration,
        module: catalog.names.function(id).body_scope,
        name: function::display_name(catalog, id),
        inference,
        scopes: scope::Scopes::new(declaration.signature.output.clone()),
        variables: variable::Variables::default(),
        notes,
        first_closure,
        closures: Vec::new(),
        postponed: Vec::new(),
        deferred: Vec::new(),
        open_bounds: Vec::new(),
        lookups: FxHashMap::default(),
        broken_text: Vec::new(),
        has_given_up: false,
        earlier_errors: catalog.errors.count(),
        copy_budget: limits::MAX_COPIED,
    };
    let function = checker.function(catalog.names.function(id));
    checker.finish(function, is_entry(catalog, id))
}

/// Is this `main` or a test?
fn is_entry(catalog: &Catalog, id: FunctionId) -> bool {
    let header = catalog.names.function(id).header();
    header.is_some_and(|it| it.is_test) || function::display_name(catalog, id) == "main"
}

struct Checker<'a> {
    catalog: &'a Catalog<'a>,
    declaration: &'a Declaration,
    module: ModuleId,
    name: String,
    inference: Inference,
    scopes: scope::Scopes,
    variables: variable::Variables,
    notes: &'a mut Notes,
    first_closure: FunctionId,
    closures: Vec<Function>,
    /// For each closure, and then for the function itself.
    postponed: Vec<scope::Postponed>,
    deferred: Vec<(Type, Span, Demand)>,
    /// The bounds with type arguments of which not all are known yet.
    open_bounds: Vec<(Type, Bound, Span)>,
    /// Each `entry` or `get_mut`, by its span, until what follows it is checked.
    lookups: FxHashMap<Span, entry::Lookup>,
    /// The parts of the body so far that do not parse.
    broken_text: Vec<Span>,
    has_given_up: bool,
    earlier_errors: usize,
    /// What is left of [`limits::MAX_COPIED`].
    copy_budget: usize,
}

/// What must hold of a type once inference is over.
enum Demand {
    Trait(Bound),
    /// `?` can turn it into this type.
    Converts(Type),
    /// It has this integer among its values.
    Holds(i128),
    /// A format may give it a precision.
    Precision,
    /// These patterns match all its values.
    Covered(Vec<Pattern>, Coverage),
    /// Some value gets to each of these arms, whose patterns stand at these places.
    Reached(Vec<ArmHead>, Vec<Span>),
}

#[derive(Clone, Copy)]
enum Coverage {
    Match,
    Binding,
}

impl Checker<'_> {
    /// An expression of type `expected`.
    fn check(&mut self, expr: &ast::Expr, expected: &Type) -> Expr {
        let checked = self.branch(expr, expected);
        if checked.ty != Type::Never {
            return checked;
        }
        let span = checked.span;
        Expr::new(
            ExprKind::Block(Vec::new(), Box::new(checked)),
            expected.clone(),
            span,
        )
    }

    /// An expression of type `expected`, or one that gives no value and says so in its type.
    fn branch(&mut self, expr: &ast::Expr, expected: &Type) -> Expr {
        let checked = self.expr(expr, Some(expected));
        if checked.ty == Type::Never {
            if matches!(self.inference.shallow(expected), Type::Unknown(_)) {
                let diverging = self.inference.fresh_diverging(expr.span);
                self.inference.unify(expected, &diverging);
            }
            return checked;
        }
        let checked = self.coerce(checked, expected);
        if !self.unify(expected, &checked.ty, expr.span) {
            return Expr::error(expr.span);
        }
        checked
    }

    /// An expression of any type but `Never`.
    fn infer(&mut self, expr: &ast::Expr) -> Expr {
        let inferred = self.expr(expr, None);
        if inferred.ty != Type::Never {
            return inferred;
        }
        let ty = self.inference.fresh_diverging(expr.span);
        Expr::new(
            ExprKind::Block(Vec::new(), Box::new(inferred)),
            ty,
            expr.span,
        )
    }

    /// Reports a mismatch at `span` unless the two can be one type.
    fn unify(&mut self, expected: &Type, found: &Type, span: Span) -> bool {
        let unified = self.inference.unify(expected, found);
        if !unified {
            self.report(self.mismatch(expected, found, span));
        }
        unified
    }

    fn mismatch(&self, expected: &Type, found: &Type, span: Span) -> Diagnostic {
        let (wanted, given) = (self.spell(expected), self.spell(found));
        let (expected, found) = (self.shallow(expected), self.shallow(found));
        let is_number = |ty: &Type| matches!(ty, Type::Int(_) | Type::Float);
        let wraps = |outer: &Type, inner: &str| matches!(outer, Type::Adt(id, it) if *id == self.catalog.lang.option && self.spell(&it[0]) == inner);
        let help = if expected == Type::Float && self.inference.is_open_integer(&found) {
            Some("a float literal has a point, as in `1.0`; `as f64` converts a value".to_owned())
        } else if is_number(&expected) && is_number(&found) {
            Some(format!(
                "numbers are converted only by `as`, as in `x as {wanted}`"
            ))
        } else if wraps(&expected, &given) {
            Some("wrap it in `Some(…)`".to_owned())
        } else if wraps(&found, &wanted) {
            Some("take the value out with `match`, `?`, `unwrap()` or `unwrap_or(…)`".to_owned())
        } else if expected == Type::String && !found.is_unit() {
            Some("a value becomes text inside a string, as in \"{x}\"".to_owned())
        } else if let (Type::Function(wanted), Type::Function(given)) = (&expected, &found) {
            hints::for_inout_mismatch(wanted, given)
        } else {
            self.hint_for_dyn(&expected, &found)
        };
        Diagnostic::new(span, "mismatched types")
            .label(format!("expected `{wanted}`, found `{given}`"))
            .maybe_help(help)
    }

    fn shallow(&self, ty: &Type) -> Type {
        self.inference.shallow(ty).clone()
    }

    /// The type of a value that is about to be taken apart, which must be known by now.
    fn known(&mut self, ty: &Type, span: Span) -> Type {
        if matches!(self.inference.shallow(ty), Type::Unknown(_)) {
            self.infer_from_impls();
        }
        if self.inference.is_open_integer(ty) {
            self.inference.unify(ty, &Type::I64);
        }
        match self.shallow(ty) {
            unknown @ Type::Unknown(_) if unknown != Type::ERROR => {
                self.inference.unify(&unknown, &Type::ERROR);
                if !self.has_failed() {
                    let error = Diagnostic::new(span, "the type of this must be known here");
                    self.report(
                        error.help("state it where the variable is declared: `name: Type`"),
                    );
                }
                Type::ERROR
            }
            known => known,
        }
    }

    /// `ty` with all that is known of it filled in.
    fn resolve(&self, ty: &Type, span: Span) -> Type {
        self.inference.resolve(ty).unwrap_or_else(|| {
            if !self.has_failed() {
                self.report(limits::type_too_large(span));
            }
            Type::ERROR
        })
    }

    fn spell(&self, ty: &Type) -> String {
        let unknown = |ty: &Type| {
            if self.inference.is_open_integer(ty) {
                "{integer}"
            } else {
                "_"
            }
        };
        let ty = self.inference.resolve(ty).unwrap_or(Type::ERROR);
        self.catalog
            .spell_with(&ty, &self.declaration.generics, &unknown)
    }

    fn demand(&mut self, ty: &Type, span: Span, demand: Demand) {
        self.deferred.push((ty.clone(), span, demand));
    }

    fn type_scope(&mut self) -> TypeScope<'_> {
        TypeScope {
            module: self.module,
            generics: &self.declaration.generics,
            self_type: self.declaration.self_type.as_ref(),
            inference: Some(&mut self.inference),
        }
    }

    fn written_type(&mut self, written: &ast::Type) -> Type {
        self.catalog.written_type(&mut self.type_scope(), written)
    }

    fn builder(&mut self) -> &mut Builder {
        &mut self.scopes.frame.builder
    }

    fn report(&self, error: Diagnostic) {
        self.catalog.errors.report(error);
    }

    /// Reports `error`, and gives an expression to go on with.
    fn fail(&self, error: Diagnostic) -> Expr {
        let span = error.span;
        self.report(error);
        Expr::error(span)
    }

    /// Whether this is a function of the user's, and so gets warnings.
    fn is_users(&self) -> bool {
        !self.catalog.names.is_library(self.module)
    }

    /// Has this function had an error? What is unknown after one is no news.
    fn has_failed(&self) -> bool {
        self.has_given_up || self.catalog.errors.count() > self.earlier_errors
    }
}
