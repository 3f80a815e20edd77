//! Pattern matching: each arm tests the subject where it lies, and falls to the next on failure.
//!
//! The code is linear in the size of the patterns, and LLVM merges the tests that arms share.

use trimaran_check::{self as typed, Arm, Expr, ExprKind, Pattern};

use super::body::{Body, Reached, variable};
use super::expressions::tail;
use crate::operation::{BinaryOp, Operation};
use crate::program::{Argument, BlockId, Constant, Operand, Place, Step};
use crate::types::{Shape, TypeId};

/// What is matched.
enum Subject {
    Whole(Place),
    /// The parts of `match (a, b)`, whose tuple is never built.
    Parts(Vec<Place>),
}

/// One attempt to match.
struct Attempt {
    /// Nothing if the pattern is known to match.
    otherwise: Option<BlockId>,
    /// Made once every test has passed.
    bindings: Vec<(typed::LocalId, Place)>,
}

impl Body<'_, '_> {
    pub fn match_arms(&mut self, subject: &Expr, arms: &[Arm], ty: TypeId) -> Reached<Operand> {
        let subject = self.subject(subject, arms.iter().map(|arm| &arm.pattern))?;
        let end = self.new_join(ty);
        for (index, arm) in arms.iter().enumerate() {
            let next = self.new_block();
            // The last arm must match, or the checker would have asked for another.
            let otherwise = (index + 1 < arms.len()).then_some(next);
            self.bind(&arm.pattern, &subject, otherwise);
            let value = self.guard(arm, next).and_then(|()| self.value(&arm.body));
            self.at(tail(&arm.body), |body| body.arrive(end, value));
            if self.enter(next).is_none() {
                break;
            }
        }
        self.leave(end)
    }

    pub fn destructure(&mut self, pattern: &Pattern, value: &Expr) -> Reached {
        let subject = self.subject(value, [pattern].into_iter())?;
        self.bind(pattern, &subject, None);
        Some(())
    }

    fn subject<'p>(
        &mut self,
        expr: &Expr,
        mut patterns: impl Iterator<Item = &'p Pattern>,
    ) -> Reached<Subject> {
        match (&expr.kind, &expr.ty) {
            (ExprKind::Construct { fields, .. }, typed::Type::Tuple(_))
                if !patterns.any(binds_whole) =>
            {
                let parts = fields.iter().map(|field| self.snapshot(field));
                parts.collect::<Reached<_>>().map(Subject::Parts)
            }
            _ => self.snapshot(expr).map(Subject::Whole),
        }
    }

    fn guard(&mut self, arm: &Arm, otherwise: BlockId) -> Reached {
        let Some(guard) = &arm.guard else {
            return Some(());
        };
        let passed = self.new_block();
        self.test(guard, passed, otherwise);
        self.enter(passed)
    }

    /// Goes on, with the pattern's variables bound, if it matches.
    fn bind(&mut self, pattern: &Pattern, subject: &Subject, otherwise: Option<BlockId>) {
        let bindings = Vec::new();
        let mut attempt = Attempt {
            otherwise,
            bindings,
        };
        self.match_subject(pattern, subject, &mut attempt);
        for (id, place) in attempt.bindings {
            self.assign(variable(id), place);
        }
    }

    fn match_subject(&mut self, pattern: &Pattern, subject: &Subject, attempt: &mut Attempt) {
        match (pattern, subject) {
            (Pattern::Or(alternatives), _) => self.match_any(alternatives, subject, attempt),
            (_, Subject::Whole(place)) => self.match_place(pattern, place, attempt),
            (Pattern::Construct { fields, .. }, Subject::Parts(parts)) => {
                for (field, part) in fields.iter().zip(parts) {
                    self.match_place(field, part, attempt);
                }
            }
            (_, Subject::Parts(_)) => {}
        }
    }

    fn match_any(&mut self, alternatives: &[Pattern], subject: &Subject, attempt: &Attempt) {
        let matched = self.new_block();
        for (index, alternative) in alternatives.iter().enumerate() {
            let next = self.new_block();
            let is_last = index + 1 == alternatives.len();
            self.bind(
                alternative,
                subject,
                if is_last {
                    attempt.otherwise
                } else {
                    Some(next)
                },
            );
            self.goto(matched);
            if self.enter(next).is_none() {
                break;
            }
        }
        self.enter(matched);
    }

    fn match_place(&mut self, pattern: &Pattern, place: &Place, attempt: &mut Attempt) {
        let ty = self.type_of(place);
        match pattern {
            Pattern::Wildcard => {}
            Pattern::Bind(id, inner) => {
                attempt.bindings.push((*id, place.clone()));
                if let Some(inner) = inner {
                    self.match_place(inner, place, attempt);
                }
            }
            Pattern::Literal(literal) => {
                let literal = self.literal(literal, ty);
                self.expect(place.clone().into(), BinaryOp::Eq, literal, attempt);
            }
            Pattern::Range(low, high) => {
                for (operator, bound) in [(BinaryOp::Ge, low), (BinaryOp::Le, high)] {
                    let bound = Constant::bits(ty, *bound as u64);
                    self.expect(place.clone().into(), operator, bound, attempt);
                }
            }
            Pattern::Construct { variant, fields } => {
                let variant = *variant as usize;
                let is_enum = matches!(self.instances.types[ty].shape, Shape::Enum(_));
                if is_enum && attempt.otherwise.is_some() {
                    let tag = vec![Argument::lend(place.clone())];
                    let tag = self.compute(Operation::Tag, tag, TypeId::I64);
                    self.expect(tag, BinaryOp::Eq, Constant::i64(variant as i64), attempt);
                }
                for (field, pattern) in fields.iter().enumerate() {
                    let step = if is_enum {
                        Step::Payload { variant, field }
                    } else {
                        Step::Field(field)
                    };
                    self.match_place(pattern, &place.clone().then(step), attempt);
                }
            }
            Pattern::Array { first, last } => {
                self.match_array(first, last.as_deref(), place, attempt)
            }
            Pattern::Or(alternatives) => {
                self.match_any(alternatives, &Subject::Whole(place.clone()), attempt);
            }
        }
    }

    fn match_array(
        &mut self,
        first: &[Pattern],
        last: Option<&[Pattern]>,
        array: &Place,
        attempt: &mut Attempt,
    ) {
        let operator = if last.is_some() {
            BinaryOp::Ge
        } else {
            BinaryOp::Eq
        };
        let last = last.unwrap_or_default();
        let length = self.length(array);
        let needed = Constant::i64((first.len() + last.len()) as i64);
        self.expect(length.clone(), operator, needed, attempt);
        for (index, pattern) in (0..).zip(first) {
            self.match_place(pattern, &array.element(Constant::i64(index)), attempt);
        }
        for (offset, pattern) in (-(last.len() as i64)..).zip(last) {
            let index = self.offset(&length, offset);
            self.match_place(pattern, &array.element(index), attempt);
        }
    }

    fn expect(&mut self, value: Operand, operator: BinaryOp, bound: Constant, attempt: &Attempt) {
        let Some(otherwise) = attempt.otherwise else {
            return;
        };
        let holds = match bound.ty {
            TypeId::STRING => self.compare_strings(operator, value, bound.into()),
            _ => self.binary(operator, value, bound.into(), TypeId::BOOL),
        };
        self.require(holds, otherwise);
    }
}

fn binds_whole(pattern: &Pattern) -> bool {
    match pattern {
        Pattern::Bind(..) => true,
        Pattern::Or(alternatives) => alternatives.iter().any(binds_whole),
        _ => false,
    }
}
