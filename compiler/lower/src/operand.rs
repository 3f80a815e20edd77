//! What statements work on: constants, locals and their parts.

use serde::{Deserialize, Serialize};

use crate::program::{FunctionId, Local, StaticId};
use crate::types::TypeId;

/// An operand, and how it is passed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Argument {
    /// What the operation may do with it.
    pub mode: Mode,
    /// The value or the place.
    pub operand: Operand,
}

impl Argument {
    pub(crate) fn lend(value: impl Into<Operand>) -> Self {
        let (mode, operand) = (Mode::Lend, value.into());
        Self { mode, operand }
    }

    pub(crate) fn give(value: impl Into<Operand>) -> Self {
        let (mode, operand) = (Mode::Give, value.into());
        Self { mode, operand }
    }

    pub(crate) fn inout(place: impl Into<Place>) -> Self {
        let (mode, operand) = (Mode::Inout, Operand::Place(place.into()));
        Self { mode, operand }
    }
}

/// What an operation may do with an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    /// Look at it.
    Lend,
    /// Keep it, with one count. It is a whole local, or a constant, which needs no count.
    Give,
    /// Change it. Every array on the way to it is unshared.
    Inout,
}

/// What a statement works on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Operand {
    /// The value that is in a local, or in a part of one.
    Place(Place),
    /// A value that is known at compile time.
    Constant(Constant),
}

impl Operand {
    /// The place, unless this is a constant.
    pub fn place(&self) -> Option<&Place> {
        match self {
            Operand::Place(place) => Some(place),
            Operand::Constant(_) => None,
        }
    }

    /// Visits the place that this is, and the places of its indices.
    pub(crate) fn for_each_place(&mut self, visit: &mut impl FnMut(&mut Place)) {
        let Operand::Place(place) = self else { return };
        visit(place);
        for step in &mut place.path {
            if let Step::Element(index) = step {
                index.for_each_place(visit);
            }
        }
    }

    /// Visits the locals that it reads.
    pub(crate) fn for_each_local(&self, visit: &mut impl FnMut(Local)) {
        let Operand::Place(place) = self else { return };
        visit(place.local);
        for step in &place.path {
            if let Step::Element(index) = step {
                index.for_each_local(visit);
            }
        }
    }
}

/// A value that is known at compile time, and needs no reference count.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Constant {
    /// Its type.
    pub ty: TypeId,
    /// Its contents.
    pub value: ConstantValue,
}

impl Constant {
    pub(crate) const UNIT: Self = Self::bits(TypeId::UNIT, 0);

    pub(crate) const fn bits(ty: TypeId, bits: u64) -> Self {
        let value = ConstantValue::Bits(bits);
        Self { ty, value }
    }

    pub(crate) const fn i64(value: i64) -> Self {
        Self::bits(TypeId::I64, value as u64)
    }
}

/// The contents of a [`Constant`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ConstantValue {
    /// A number or a `bool`. Bits above the width of the type mean nothing.
    Bits(u64),
    /// A string or an array that is part of the executable.
    Array(StaticId),
    /// A closure that captures nothing.
    Closure(FunctionId),
}

/// A local, or a part of one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// The local.
    pub local: Local,
    /// The way from the local to the part, which is empty for the whole.
    pub path: Vec<Step>,
}

impl Place {
    pub(crate) fn then(mut self, step: Step) -> Self {
        self.path.push(step);
        self
    }

    pub(crate) fn element(&self, index: impl Into<Operand>) -> Self {
        self.clone().then(Step::Element(Box::new(index.into())))
    }

    /// The arrays that this place is inside, from the outermost.
    pub(crate) fn arrays(&self) -> impl Iterator<Item = Place> {
        let steps = self.path.iter().enumerate();
        (steps.filter(|(_, step)| matches!(step, Step::Element(_)))).map(|(depth, _)| Place {
            local: self.local,
            path: self.path[..depth].to_vec(),
        })
    }
}

/// One step from a value to a part of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    /// A field of a struct or a tuple, by position.
    Field(usize),
    /// A field of an enum that is known to be of this variant.
    Payload {
        /// The position of the variant in its enum.
        variant: usize,
        /// The position of the field in that variant.
        field: usize,
    },
    /// The index is in range, and is a constant or a local that only its declaration assigns.
    Element(Box<Operand>),
    /// The record, of this type, that a closure holds.
    Captures(TypeId),
}

/// Whether two paths from one local may lead to the same value, or one into the other.
pub(crate) fn paths_overlap(a: &[Step], b: &[Step]) -> bool {
    let differ = |steps| matches!(steps, (&Step::Field(a), &Step::Field(b)) if a != b);
    !a.iter().zip(b).any(differ)
}

impl From<Local> for Place {
    fn from(local: Local) -> Self {
        let path = Vec::new();
        Self { local, path }
    }
}

impl From<Local> for Operand {
    fn from(local: Local) -> Self {
        Self::Place(local.into())
    }
}

impl From<Place> for Operand {
    fn from(place: Place) -> Self {
        Self::Place(place)
    }
}

impl From<Constant> for Operand {
    fn from(constant: Constant) -> Self {
        Self::Constant(constant)
    }
}
