//! Patterns whose names stand for the parts of a place: `match &value`, `let row = &grid[i]`.
//!
//! Such a name is an *alias*. It is checked as a mutable variable, and once its function is whole,
//! [`aliases`](super::aliases) puts the part itself wherever it is mentioned.

use trimaran_syntax::{Diagnostic, Span, ast};

use super::Checker;
use crate::build::Variable;
use crate::*;

/// What a pattern is matched against.
pub struct Subject {
    /// Runs first.
    pub setup: Vec<Statement>,
    /// In place, this reads the place through indices that are in temporaries.
    pub value: Expr,
    pub binding: Binding,
}

/// What the names of a pattern are.
pub enum Binding {
    Copies,
    Aliases,
    /// For a tuple such as `(&a, b)`.
    ByPart(Vec<Binding>),
}

impl Subject {
    pub fn is_in_place(&self) -> bool {
        !matches!(self.binding, Binding::Copies)
    }

    pub fn of_value(value: Expr) -> Subject {
        Subject {
            setup: Vec::new(),
            value,
            binding: Binding::Copies,
        }
    }
}

impl Checker<'_> {
    /// `stated` is the type that a `let` gives it.
    pub(super) fn subject(&mut self, written: &ast::Expr, stated: Option<&Type>) -> Subject {
        let mut setup = Vec::new();
        let value = match (&written.without_parentheses().kind, stated) {
            (ast::ExprKind::Inout(place), _) => {
                let place = self.infer(place);
                if let Some(stated) = stated {
                    self.unify(stated, &place.ty, written.span);
                }
                self.pin(place, &mut setup)
            }
            (ast::ExprKind::Tuple(parts), None) if parts.iter().any(is_marked) => {
                return self.tuple_subject(parts, written.span);
            }
            (_, stated) => {
                let value = match stated {
                    Some(stated) => self.check(written, stated),
                    None => self.infer(written),
                };
                match self.take_lookup(&value) {
                    Some(lookup) => self.optional_part(lookup, &mut setup),
                    None if self.is_found_part(&value) => self.pin(value, &mut setup),
                    None => return Subject::of_value(value),
                }
            }
        };
        Subject {
            setup,
            value,
            binding: Binding::Aliases,
        }
    }

    fn tuple_subject(&mut self, parts: &[ast::Expr], span: Span) -> Subject {
        let (mut setup, mut values, mut bindings) = (Vec::new(), Vec::new(), Vec::new());
        for written in parts {
            let mut part = self.subject(written, None);
            setup.append(&mut part.setup);
            values.push(if !part.is_in_place() {
                self.builder().keep(part.value, &mut setup).get()
            } else if part.value.as_place().is_some() {
                // A later part could move this one, which the alias makes an error.
                self.alias(part.value, &mut setup).get()
            } else {
                part.value
            });
            bindings.push(part.binding);
        }
        let ty = Type::Tuple(values.iter().map(|it| it.ty.clone()).collect());
        Subject {
            setup,
            value: Expr::construct(0, values, ty, span),
            binding: Binding::ByPart(bindings),
        }
    }

    /// Evaluates the indices and keys of a place in `setup`, and gives an expression that reads it.
    pub(super) fn pin(&mut self, place: Expr, setup: &mut Vec<Statement>) -> Expr {
        let span = place.span;
        let read = self.access(place).and_then(|mut access| {
            self.hoist(&mut access, setup);
            self.place(access, setup).1
        });
        read.unwrap_or_else(|| Expr::error(span))
    }

    /// A temporary that stands for the part which `read` reads.
    pub(super) fn alias(&mut self, read: Expr, setup: &mut Vec<Statement>) -> Variable {
        let alias = self.builder().keep_mutable(read, setup);
        self.scopes.frame.aliases.insert(alias.id, alias.id);
        alias
    }

    /// A pattern that may fail to match `subject`.
    pub(super) fn pattern_for(&mut self, written: &ast::Pattern, subject: &Subject) -> Pattern {
        let pattern = self.pattern(written, &subject.value.ty);
        self.bind_as(&subject.binding, &pattern);
        if !subject.is_in_place() {
            self.note_copies(&pattern, &subject.value);
        }
        pattern
    }

    fn bind_as(&mut self, binding: &Binding, pattern: &Pattern) {
        match (binding, pattern) {
            (Binding::Copies, _) => {}
            (Binding::Aliases, _) => self.make_aliases(pattern, &mut None),
            (Binding::ByPart(parts), Pattern::Construct { fields, .. }) => {
                parts
                    .iter()
                    .zip(fields)
                    .for_each(|(part, field)| self.bind_as(part, field));
            }
            (Binding::ByPart(_), _) => pattern.parts().for_each(|it| self.bind_as(binding, it)),
        }
    }

    /// Remembers, for a help, that the variables of `pattern` could have been aliases into `source`.
    pub(super) fn note_copies(&mut self, pattern: &Pattern, source: &Expr) {
        let could_change =
            |place: Place| self.scopes.original(place.local).0.mode != Mode::Immutable;
        if source.as_place().is_some_and(could_change) {
            let mut pending = vec![pattern];
            while let Some(pattern) = pending.pop() {
                if let Pattern::Bind(id, _) = pattern {
                    let declared = self.builder().locals[id.0 as usize].span;
                    self.variables.copied_from.insert(declared, source.span);
                }
                pending.extend(pattern.parts());
            }
        }
    }

    /// Turns the variables of `pattern` into aliases. `first` is the first of them.
    pub(super) fn make_aliases(&mut self, pattern: &Pattern, first: &mut Option<LocalId>) {
        let frame = &mut self.scopes.frame;
        if let Pattern::Bind(id, _) = pattern
            && !frame.postponed.rests.contains_key(id)
        {
            frame.builder.locals[id.0 as usize].mode = Mode::Mutable;
            frame.aliases.insert(*id, *first.get_or_insert(*id));
        }
        pattern
            .parts()
            .for_each(|part| self.make_aliases(part, first));
    }

    /// `let pattern = &place;`, with or without an `else`.
    pub(super) fn let_in_place(
        &mut self,
        declaration: &ast::Let,
        subject: Subject,
        statements: &mut Vec<Statement>,
    ) {
        let Subject {
            setup,
            value,
            binding,
        } = subject;
        statements.extend(setup);
        let (pattern, test) = match &declaration.otherwise {
            // The read checks the indices.
            None => (self.binding(&declaration.pattern, &value.ty), value.clone()),
            Some(otherwise) => {
                let otherwise = self.leaving_block(otherwise);
                let pattern = self.pattern(&declaration.pattern, &value.ty);
                let matched = Arm::new(pattern.clone(), Expr::unit(value.span));
                let arms = [matched, Arm::new(Pattern::Wildcard, otherwise)];
                (pattern, value.clone().matching(arms, Type::unit()))
            }
        };
        self.bind_as(&binding, &pattern);
        statements.push(Statement::Let(Pattern::Wildcard, test));
        statements.push(Statement::Let(pattern, value));
    }

    /// The two parts of the pattern in `for (key, value) in &map` or `for (i, x) in &items.enumerate()`.
    pub(super) fn pair_pattern<'p>(
        &self,
        pattern: &'p ast::Pattern,
        example: &str,
    ) -> Option<[&'p ast::Pattern; 2]> {
        match &pattern.kind {
            ast::PatternKind::Tuple(parts) if let [first, second] = &parts[..] => {
                Some([first, second])
            }
            _ => {
                let error = Diagnostic::new(
                    pattern.span,
                    "only the second part of each pair can be changed in place",
                );
                self.refuse(error.help(format!("write `{example}`")))
            }
        }
    }

    /// Finishes the body of a function or a closure, while its frame is still the current one.
    pub(super) fn end_frame(&mut self, body: &mut Expr) {
        self.forbid_kept_closures(body);
        self.resolve_aliases(body);
        self.index_named_ranges(body);
        // These variables have no value of their own, so a debugger must not show them.
        let frame = &mut self.scopes.frame;
        for id in frame.aliases.keys().chain(frame.named_closures.keys()) {
            frame.builder.locals[id.0 as usize].name.clear();
        }
    }
}

fn is_marked(expr: &ast::Expr) -> bool {
    matches!(expr.kind, ast::ExprKind::Inout(_))
}
