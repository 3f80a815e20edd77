//! Where every part of the checker reports, so that checking goes on past an error.

use std::cell::{Cell, RefCell};

use trimaran_syntax::{Diagnostic, Severity, Span};

/// Past this many, further functions are not checked and no more near names are looked for.
const ENOUGH: usize = 100;

#[derive(Default)]
pub struct Errors {
    errors: RefCell<Vec<Diagnostic>>,
    warnings: RefCell<Vec<Diagnostic>>,
    has_parser_error: Cell<bool>,
}

impl Errors {
    pub fn report(&self, diagnostic: Diagnostic) {
        let list = match diagnostic.severity {
            Severity::Error => &self.errors,
            Severity::Warning => &self.warnings,
        };
        list.borrow_mut().push(diagnostic);
    }

    pub fn at(&self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::new(span, message));
    }

    pub fn count(&self) -> usize {
        self.errors.borrow().len()
    }

    /// Counts the program as wrong for an error that the parser has reported already.
    pub fn note_parser_error(&self) {
        self.has_parser_error.set(true);
    }

    pub fn is_empty(&self) -> bool {
        self.count() == 0 && !self.has_parser_error.get()
    }

    pub fn has_enough(&self) -> bool {
        self.count() >= ENOUGH
    }

    /// Also gives the warnings that `work` reports.
    pub fn with_warnings<T>(&self, work: impl FnOnce() -> T) -> (T, Vec<Diagnostic>) {
        let before = self.warnings.borrow().len();
        let result = work();
        (result, self.warnings.borrow()[before..].to_vec())
    }

    pub fn take_errors(&self) -> Vec<Diagnostic> {
        sorted(self.errors.take())
    }

    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        sorted(self.warnings.take())
    }
}

/// In the order of the source, with the first one at each place.
fn sorted(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    diagnostics.sort_by_key(|it| it.span);
    diagnostics.dedup_by_key(|it| it.span);
    diagnostics
}

/// `1 argument`, `2 arguments`
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `` `a`, `b` and `c` ``, cut short if there are many.
pub fn listed<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 8;
    let mut quoted: Vec<_> = items.into_iter().map(|item| format!("`{item}`")).collect();
    if quoted.len() > SHOWN + 1 {
        let rest = quoted.split_off(SHOWN);
        quoted.push(format!("{} more", rest.len()));
    }
    match quoted.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => quoted.concat(),
    }
}
