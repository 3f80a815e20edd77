//! Where every part of the checker reports, so that checking goes on past an error.

use std::cell::RefCell;

use trimaran_syntax::{Diagnostic, Span};

/// Past this many, further functions are not checked and no more near names are looked for.
const ENOUGH: usize = 100;

#[derive(Default)]
pub struct Errors(RefCell<Vec<Diagnostic>>);

impl Errors {
    pub fn report(&self, error: Diagnostic) {
        self.0.borrow_mut().push(error);
    }

    pub fn at(&self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::new(span, message));
    }

    pub fn count(&self) -> usize {
        self.0.borrow().len()
    }

    pub fn is_empty(&self) -> bool {
        self.count() == 0
    }

    pub fn has_enough(&self) -> bool {
        self.count() >= ENOUGH
    }

    /// In the order of the source, with the first error at each place.
    pub fn into_sorted(self) -> Vec<Diagnostic> {
        let mut errors = self.0.into_inner();
        errors.sort_by_key(|error| error.span);
        errors.dedup_by_key(|error| error.span);
        errors
    }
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
