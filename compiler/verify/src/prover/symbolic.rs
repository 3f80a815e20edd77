//! Values that depend on the unknown arguments.

use trimaran_check::{IntType, Step, Type};

use super::execution::Execution;
use super::formula::{Formula, Sort, Term};
use crate::samples::{Sample, Sampler};

/// The type of an enum's tag, and of a `char`.
pub const CODE: IntType = IntType::U32;

/// Arguments with more parts than this are not taken apart further.
const MAX_UNKNOWNS: usize = 1000;

#[derive(Clone)]
pub enum Symbolic {
    /// An integer, a `bool` or a `char`.
    Scalar(Term),
    /// A tuple, a struct or an enum: its tag, and the fields of each variant that it may be.
    Variants(Term, Vec<(u32, Vec<Symbolic>)>),
    /// It can be passed around, but a path that looks into it is not followed.
    Opaque,
}

impl Symbolic {
    pub fn fields(&self, variant: u32) -> Option<&[Symbolic]> {
        let Symbolic::Variants(_, variants) = self else {
            return None;
        };
        let found = variants.iter().find(|(index, _)| *index == variant);
        found.map(|(_, fields)| &fields[..])
    }

    /// The field that the steps of a place lead to, if it is modelled.
    pub fn part_mut(&mut self, steps: &[Step]) -> Option<&mut Symbolic> {
        steps.iter().try_fold(self, |whole, step| {
            let (variant, field) = match *step {
                Step::Field(field) => (0, field),
                Step::Payload(variant, field) => (variant, field),
                Step::Index(_) => return None,
            };
            let Symbolic::Variants(_, variants) = whole else {
                return None;
            };
            let (_, fields) = variants.iter_mut().find(|(index, _)| *index == variant)?;
            fields.get_mut(field as usize)
        })
    }

    /// `self` where `condition` holds, and `other` elsewhere.
    pub fn or_else(self, condition: &Term, other: Symbolic, formula: &mut Formula) -> Symbolic {
        match (self, other) {
            (yes, _) if *condition == Term::TRUE => yes,
            (Symbolic::Scalar(yes), Symbolic::Scalar(no)) => {
                Symbolic::Scalar(formula.choose(condition, &yes, &no))
            }
            (Symbolic::Variants(tag, mut variants), Symbolic::Variants(other_tag, others)) => {
                for (index, other_fields) in others {
                    let Some((_, fields)) = variants.iter_mut().find(|(it, _)| *it == index) else {
                        variants.push((index, other_fields));
                        continue;
                    };
                    let pairs = std::mem::take(fields).into_iter().zip(other_fields);
                    fields.extend(pairs.map(|(yes, no)| yes.or_else(condition, no, formula)));
                }
                Symbolic::Variants(formula.choose(condition, &tag, &other_tag), variants)
            }
            _ => Symbolic::Opaque,
        }
    }

    /// How many parts it has.
    pub fn size(&self) -> usize {
        let Symbolic::Variants(_, variants) = self else {
            return 1;
        };
        let fields = variants.iter().flat_map(|(_, fields)| fields);
        1 + fields.map(Symbolic::size).sum::<usize>()
    }

    /// What an argument is when the formula's unknowns have these `values`.
    pub fn in_model(
        &self,
        formula: &Formula,
        values: &[i128],
        ty: &Type,
        sampler: &Sampler,
    ) -> Option<Sample> {
        let value = |term: &Term| Some(values[formula.unknowns.iter().position(|it| it == term)?]);
        Some(match (self, ty) {
            (Symbolic::Scalar(term), Type::Int(int)) => Sample::Int(
                (value(term)? - IntType::min(*int)).rem_euclid(1 << int.bits())
                    + IntType::min(*int),
            ),
            (Symbolic::Scalar(term), Type::Char) => {
                Sample::Char(char::from_u32(value(term)? as u32)?)
            }
            (Symbolic::Scalar(term), _) => Sample::Bool(value(term)? == 1),
            (Symbolic::Variants(tag, _), _) => {
                let variant = value(tag)? as u32;
                let types = sampler.program.field_types(ty, variant);
                let fields = self.fields(variant)?.iter().zip(&types);
                let fields = fields.map(|(it, ty)| it.in_model(formula, values, ty, sampler));
                Sample::Variant(variant, fields.collect::<Option<_>>()?)
            }
            (Symbolic::Opaque, _) => sampler.simplest(ty)?,
        })
    }
}

impl Execution<'_> {
    /// Any value of a type. `within` are the types that it is a part of.
    pub(super) fn unknown(&mut self, ty: &Type, within: &mut Vec<Type>) -> Symbolic {
        let variant_count = match ty {
            Type::Bool => return Symbolic::Scalar(self.formula.unknown(Sort::Bool)),
            Type::Int(int) => return Symbolic::Scalar(self.integers(*int).unknown()),
            Type::Char => {
                return Symbolic::Scalar(self.unknown_code(&[(0, 0xd7ff), (0xe000, 0x10_ffff)]));
            }
            _ if within.contains(ty) || self.formula.unknowns.len() > MAX_UNKNOWNS => {
                return Symbolic::Opaque;
            }
            Type::Tuple(_) => 1,
            Type::Adt(id, _) => {
                let adt = self.program.adt(*id);
                // Not every value of their fields makes one of the library's structs.
                if !adt.is_enum && self.program.is_library(adt.file) {
                    return Symbolic::Opaque;
                }
                adt.variants.len() as u32
            }
            _ => return Symbolic::Opaque,
        };
        let tag = self.unknown_code(&[(0, i128::from(variant_count) - 1)]);
        within.push(ty.clone());
        let mut variants = Vec::new();
        for variant in 0..variant_count {
            let types = self.program.field_types(ty, variant);
            variants.push((
                variant,
                types.iter().map(|it| self.unknown(it, within)).collect(),
            ));
        }
        within.pop();
        Symbolic::Variants(tag, variants)
    }

    fn unknown_code(&mut self, ranges: &[(i128, i128)]) -> Term {
        let mut codes = self.integers(CODE);
        let code = codes.unknown();
        let is_in: Vec<_> = (ranges.iter())
            .map(|&(low, high)| codes.is_between(&code, low, high))
            .collect();
        let is_valid = self.formula.any(&is_in);
        self.formula.assume(&is_valid);
        code
    }

    pub(super) fn construct(&mut self, variant: u32, fields: Vec<Symbolic>) -> Symbolic {
        let tag = self.integers(CODE).constant(variant.into());
        Symbolic::Variants(tag, vec![(variant, fields)])
    }

    pub(super) fn unit(&mut self) -> Symbolic {
        self.construct(0, Vec::new())
    }
}
