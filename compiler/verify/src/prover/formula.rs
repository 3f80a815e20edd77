//! SMT-LIB text. Each compound term gets a name, so the text grows no faster than the execution.

use std::borrow::Cow;
use std::fmt::{self, Write};

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Bool,
    Number,
    Bits(u32),
}

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Sort::Bool => write!(f, "Bool"),
            Sort::Number => write!(f, "Int"),
            Sort::Bits(width) => write!(f, "(_ BitVec {width})"),
        }
    }
}

/// A name or a literal.
#[derive(Clone, PartialEq)]
pub struct Term {
    text: Cow<'static, str>,
    pub sort: Sort,
}

impl Term {
    pub const TRUE: Term = Term::boolean(true);
    pub const FALSE: Term = Term::boolean(false);

    pub const fn boolean(value: bool) -> Term {
        Term {
            text: Cow::Borrowed(if value { "true" } else { "false" }),
            sort: Sort::Bool,
        }
    }

    pub fn literal(sort: Sort, text: String) -> Term {
        let text = text.into();
        Term { text, sort }
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[derive(Default)]
pub struct Formula {
    text: String,
    /// How many names it has.
    pub size: usize,
    /// The parts of the arguments.
    pub unknowns: Vec<Term>,
}

impl Formula {
    pub fn text(&self) -> &str {
        &self.text
    }

    fn declare(&mut self, sort: Sort) -> Term {
        self.size += 1;
        let name = Term::literal(sort, format!("t{}", self.size));
        let _ = writeln!(self.text, "(declare-const {name} {sort})");
        name
    }

    pub fn unknown(&mut self, sort: Sort) -> Term {
        let name = self.declare(sort);
        self.unknowns.push(name.clone());
        name
    }

    /// Only for what is true of every value of a type.
    pub fn assume(&mut self, fact: &Term) {
        let _ = writeln!(self.text, "(assert {fact})");
    }

    pub fn define(&mut self, sort: Sort, expression: String) -> Term {
        let name = self.declare(sort);
        let _ = writeln!(self.text, "(assert (= {name} {expression}))");
        name
    }

    pub fn not(&mut self, a: &Term) -> Term {
        match a.text() {
            "true" => Term::FALSE,
            "false" => Term::TRUE,
            _ => self.define(Sort::Bool, format!("(not {a})")),
        }
    }

    pub fn and(&mut self, a: &Term, b: &Term) -> Term {
        match (a.text(), b.text()) {
            ("true", _) | (_, "false") => b.clone(),
            (_, "true") | ("false", _) => a.clone(),
            _ => self.define(Sort::Bool, format!("(and {a} {b})")),
        }
    }

    pub fn or(&mut self, a: &Term, b: &Term) -> Term {
        match (a.text(), b.text()) {
            ("false", _) | (_, "true") => b.clone(),
            (_, "false") | ("true", _) => a.clone(),
            _ => self.define(Sort::Bool, format!("(or {a} {b})")),
        }
    }

    pub fn any(&mut self, terms: &[Term]) -> Term {
        terms.iter().fold(Term::FALSE, |a, b| self.or(&a, b))
    }

    pub fn equal(&mut self, a: &Term, b: &Term) -> Term {
        if a == b {
            return Term::TRUE;
        }
        self.define(Sort::Bool, format!("(= {a} {b})"))
    }

    pub fn choose(&mut self, condition: &Term, yes: &Term, no: &Term) -> Term {
        match condition.text() {
            "true" => yes.clone(),
            "false" => no.clone(),
            _ if yes == no => yes.clone(),
            _ => self.define(yes.sort, format!("(ite {condition} {yes} {no})")),
        }
    }
}
