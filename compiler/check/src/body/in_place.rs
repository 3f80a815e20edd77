//! Patterns whose names stand for the parts of a place: `match &value`, `let row = &grid[i]`.
//!
//! Such a name is an *alias*. It is checked as a mutable variable, and once its function is whole,
//! [`aliases`](super::aliases) puts the part itself wherever it is mentioned.

use trimaran_syntax::{Diagnostic, ast};

use super::Checker;
use crate::build::Variable;
use crate::*;

/// What a pattern is matched against.
pub struct Subject {
    /// Runs first.
    pub setup: Vec<Statement>,
    /// In place, this reads the place through indices that are in temporaries.
    pub value: Expr,
    pub is_in_place: bool,
}

impl Subject {
    pub fn of_value(value: Expr) -> Subject {
        Subject {
            setup: Vec::new(),
            value,
            is_in_place: false,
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
            is_in_place: true,
        }
    }

    /// Evaluates the indices and keys of a place in `setup`, and gives an expression that reads it.
    fn pin(&mut self, place: Expr, setup: &mut Vec<Statement>) -> Expr {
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
        if subject.is_in_place {
            self.make_aliases(&pattern, &mut None);
        }
        pattern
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
        let Subject { setup, value, .. } = subject;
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
        self.make_aliases(&pattern, &mut None);
        statements.push(Statement::Let(Pattern::Wildcard, test));
        statements.push(Statement::Let(pattern, value));
    }

    /// The `key` and the `value` of `for (key, value) in &map`.
    pub(super) fn entry_pattern<'p>(
        &self,
        pattern: &'p ast::Pattern,
    ) -> Option<[&'p ast::Pattern; 2]> {
        match &pattern.kind {
            ast::PatternKind::Tuple(parts) if let [key, value] = &parts[..] => Some([key, value]),
            _ => {
                let error = Diagnostic::new(
                    pattern.span,
                    "only the values of a map can be changed in place",
                );
                self.refuse(error.help("write `for (key, value) in &map`"))
            }
        }
    }

    /// Finishes the body of a function or a closure, while its frame is still the current one.
    pub(super) fn end_frame(&mut self, body: &mut Expr) {
        self.forbid_kept_closures(body);
        self.resolve_aliases(body);
        // These variables have no value of their own, so a debugger must not show them.
        let frame = &mut self.scopes.frame;
        for id in frame.aliases.keys().chain(frame.named_closures.keys()) {
            frame.builder.locals[id.0 as usize].name.clear();
        }
    }
}
