//! The syntax tree: a file as it was written.

mod expr;
mod item;

use std::fmt;
use std::rc::Rc;

pub use expr::*;
pub use item::*;

use crate::Span;

/// An identifier, and where it stands.
#[derive(Clone, Debug)]
pub struct Name {
    /// The identifier itself.
    pub text: Rc<str>,
    /// Where it stands.
    pub span: Span,
}

impl Name {
    /// Whether it is spelled as `text`.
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
    /// The parts between the `::`s.
    pub segments: Box<[Segment]>,
    /// All of its text.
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

    /// The segment that names the item itself.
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

/// One part of a [`Path`].
#[derive(Debug)]
pub struct Segment {
    /// The name of a module, a type or an item.
    pub name: Name,
    /// Its type arguments, if any are written.
    pub arguments: Box<[Type]>,
}

/// A type as it was written.
#[derive(Debug)]
pub struct Type {
    /// Which form it has.
    pub kind: TypeKind,
    /// All of its text.
    pub span: Span,
}

/// The forms of a [`Type`].
#[derive(Debug)]
pub enum TypeKind {
    /// `i64` or `Map<K, V>`
    Path(Path),
    /// `[T]`
    Array(Box<Type>),
    /// `()`, `(A,)` or `(A, B)`
    Tuple(Vec<Type>),
    /// Each input says whether it is `inout`.
    Function(Vec<(bool, Type)>, Option<Box<Type>>),
    /// `dyn Trait`
    Dyn(Path),
    /// `!`
    Never,
    /// `_`
    Inferred,
}
