//! Operators and casts, with the conditions under which they panic.

use trimaran_check::{BinaryOp, IntType, Type, UnaryOp};

use super::execution::{Execution, Obstacle};
use super::formula::Term;
use super::symbolic::CODE;

/// The integer type that stands for this one.
pub fn integer_type(ty: &Type) -> Option<IntType> {
    match ty {
        Type::Int(int) => Some(*int),
        Type::Char => Some(CODE),
        _ => None,
    }
}

impl Execution<'_> {
    fn int(&mut self, ty: &Type) -> Option<IntType> {
        integer_type(ty).or_else(|| self.give_up(Obstacle::Type))
    }

    pub(super) fn unary(&mut self, op: UnaryOp, a: &Term, ty: &Type) -> Option<Term> {
        if *ty == Type::Bool {
            return Some(self.formula.not(a));
        }
        let int = self.int(ty)?;
        match op {
            UnaryOp::Not => Some(self.integers(int).invert(a)),
            UnaryOp::Negate => {
                let zero = self.integers(int).constant(0);
                self.binary(BinaryOp::Sub, (zero, ty.clone()), (a.clone(), ty.clone()))
            }
        }
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        (a, ty): (Term, Type),
        (b, b_type): (Term, Type),
    ) -> Option<Term> {
        use BinaryOp::*;
        let (result, is_defined) = match (op, &ty) {
            (Eq | Ne | Lt | Le | Gt | Ge, _) => return self.compare(op, &a, &b, &ty),
            (And, Type::Bool) => return Some(self.formula.and(&a, &b)),
            (Or, Type::Bool) => return Some(self.formula.or(&a, &b)),
            (Xor, Type::Bool) => return self.compare(Ne, &a, &b, &ty),
            (Add | Sub | Mul, Type::Int(int)) => self.integers(*int).arithmetic(op, &a, &b, false),
            (Div | Rem, Type::Int(int)) => self.integers(*int).division(op, &a, &b),
            (And | Or | Xor, Type::Int(int)) => (self.bitwise(*int, op, &a, &b)?, Term::TRUE),
            (Shl | Shr, Type::Int(int)) => {
                let amount_type = self.int(&b_type)?;
                let last_bit = i128::from(int.bits()) - 1;
                let is_in_range = self.integers(amount_type).is_between(&b, 0, last_bit);
                let amount = self.integers(*int).cast(&b, amount_type);
                (self.bitwise(*int, op, &a, &amount)?, is_in_range)
            }
            _ => return self.give_up(Obstacle::Type),
        };
        self.panic_unless(&is_defined)?;
        Some(result)
    }

    fn bitwise(&mut self, int: IntType, op: BinaryOp, a: &Term, b: &Term) -> Option<Term> {
        let result = self.integers(int).bitwise(op, a, b);
        result.or_else(|| self.give_up(Obstacle::Theory))
    }

    fn compare(&mut self, op: BinaryOp, a: &Term, b: &Term, ty: &Type) -> Option<Term> {
        use BinaryOp::*;
        let holds = match op {
            Eq | Ne => self.formula.equal(a, b),
            Lt | Ge => self.is_less(a, b, ty)?,
            _ => self.is_less(b, a, ty)?,
        };
        let is_opposite = matches!(op, Ne | Ge | Le);
        Some(if is_opposite {
            self.formula.not(&holds)
        } else {
            holds
        })
    }

    fn is_less(&mut self, a: &Term, b: &Term, ty: &Type) -> Option<Term> {
        if *ty == Type::Bool {
            let is_false = self.formula.not(a);
            return Some(self.formula.and(&is_false, b));
        }
        let int = self.int(ty)?;
        Some(self.integers(int).is_less(a, b))
    }

    pub(super) fn cast(&mut self, a: &Term, from: &Type, to: &Type) -> Option<Term> {
        let to = self.int(to)?;
        if *from == Type::Bool {
            let [zero, one] = [0, 1].map(|value| self.integers(to).constant(value));
            return Some(self.formula.choose(a, &one, &zero));
        }
        let from = self.int(from)?;
        Some(self.integers(to).cast(a, from))
    }
}
