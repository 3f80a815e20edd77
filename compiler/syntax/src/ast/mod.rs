//! The syntax tree: a file as it was written.

mod expr;
mod item;

use std::fmt;
use std::rc::Rc;

pub use expr::*;
pub use item::*;

use crate::Span;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Rc<str>,
    pub span: Span,
}

impl Name {
    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// `a::b::<T>::c`. Never empty.
#[derive(Debug)]
pub struct Path {
    pub segments: Box<[Segment]>,
    pub span: Span,
}

impl Path {
    /// The name that is all of this path.
    pub fn as_name(&self) -> Option<&Name> {
        match &*self.segments {
            [only] if only.arguments.is_empty() => Some(&only.name),
            _ => None,
        }
    }

    pub fn last(&self) -> &Segment {
        &self.segments[self.segments.len() - 1]
    }
}

impl From<Name> for Path {
    fn from(name: Name) -> Path {
        Path {
            span: name.span,
            segments: Box::new([Segment {
                name,
                arguments: Box::default(),
            }]),
        }
    }
}

#[derive(Debug)]
pub struct Segment {
    pub name: Name,
    pub arguments: Box<[Type]>,
}

#[derive(Debug)]
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum TypeKind {
    Path(Path),
    Array(Box<Type>),
    Tuple(Vec<Type>),
    /// Each input says whether it is `inout`.
    Function(Vec<(bool, Type)>, Option<Box<Type>>),
    Never,
    /// `_`
    Inferred,
}
