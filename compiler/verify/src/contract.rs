//! Finds the functions that have a contract.

use std::path::Path;

use trimaran_check::{Function, Program, Type};
use trimaran_syntax::Span;
use trimaran_tri::Checked;

use crate::declaration::Declaration;

/// A function that has a `requires` or an `ensures` clause.
#[derive(Clone, Copy)]
pub struct Contract<'a> {
    /// The entry file of the program. A module may mean something else in each program that has it.
    pub entry: &'a Path,
    pub(crate) checked: &'a Checked,
    pub(crate) function: &'a Function,
    /// The file that it is written in.
    pub file: &'a Path,
}

/// The contracts of the program that was `checked` at `entry`, in the order of the sources. Those
/// of its dependencies are left to them.
pub fn contracts_of<'a>(entry: &'a Path, checked: &'a Checked) -> Vec<Contract<'a>> {
    let program = checked.program();
    let mut contracts: Vec<_> = program
        .own_functions()
        .map(|id| program.function(id))
        .filter(|function| !function.clauses.is_empty())
        .filter_map(|function| {
            Some(Contract {
                entry,
                checked,
                function,
                file: checked.own_file(function.span.file)?,
            })
        })
        .collect();
    contracts.sort_by_key(|contract| contract.function.span);
    contracts
}

impl<'a> Contract<'a> {
    /// Such as `half`, `shapes::area` or `Point::shift`.
    pub fn name(&self) -> &'a str {
        &self.function.name
    }

    /// Where in its file its function's name starts.
    pub fn offset(&self) -> u32 {
        self.function.span.start
    }

    pub(crate) fn program(&self) -> &'a Program {
        self.checked.program()
    }

    /// They may hold type parameters.
    pub(crate) fn parameter_types(&self) -> impl Iterator<Item = &'a Type> + use<'a> {
        let function = self.function;
        function.params.iter().map(|&id| &function.local(id).ty)
    }

    pub(crate) fn declaration(&self) -> Declaration {
        Declaration::of(self.program(), self.function).expect("only a `fn` has clauses")
    }

    /// The text of its file.
    pub(crate) fn source(&self) -> String {
        let sources = &self.program().sources;
        sources.file(self.function.span.file).text.clone()
    }

    pub(crate) fn start_of_clauses(&self) -> u32 {
        let clauses = self.function.clauses.iter();
        clauses.map(|it| it.span.start).min().unwrap_or_default()
    }

    pub(crate) fn last_requires(&self) -> Option<Span> {
        let clauses = self.function.clauses.iter();
        clauses.filter(|it| it.is_requires).map(|it| it.span).max()
    }
}
