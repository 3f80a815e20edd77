//! Inlines functions, and models the intrinsics of integers.

use trimaran_check::{Argument, BinaryOp, Callee, FunctionId, Instance, IntType, Intrinsic, Type};

use super::execution::{Execution, Frame, Obstacle};
use super::formula::Term;
use super::symbolic::{CODE, Symbolic};
use crate::declaration::{Declaration, Owner};

impl Execution<'_> {
    pub(super) fn call(&mut self, callee: &Callee, arguments: &[Argument]) -> Option<Symbolic> {
        match callee {
            Callee::Function(instance) => self.call_function(instance, arguments),
            Callee::Intrinsic(intrinsic, subject) => {
                let values = self.values(arguments)?;
                let subject = subject.as_ref().map(|it| self.actual(it));
                self.intrinsic(*intrinsic, subject, &values)
            }
            _ => self.give_up(Obstacle::Type),
        }
    }

    /// A place is read only after all values have been evaluated.
    fn values(&mut self, arguments: &[Argument]) -> Option<Vec<Symbolic>> {
        let mut values = Vec::new();
        for argument in arguments {
            values.push(match argument {
                Argument::Value(expr) => self.expr(expr)?,
                Argument::Inout(place) => self.read(place)?,
            });
        }
        for (argument, value) in arguments.iter().zip(&mut values) {
            if let Argument::Inout(place) = argument {
                *value = self.read(place)?;
            }
        }
        Some(values)
    }

    pub(super) fn call_function(
        &mut self,
        callee: &Instance,
        arguments: &[Argument],
    ) -> Option<Symbolic> {
        let values = self.values(arguments)?;
        let callee = self.resolve(callee)?;
        let function = self.program.function(callee.function);
        let running = self
            .frames
            .iter()
            .filter(|it| std::ptr::eq(it.code, function));
        if running.count() > self.bound {
            return self.give_up(Obstacle::Bound);
        }

        self.frames
            .push(Frame::new(function, callee.arguments, values));
        let mut exits = Vec::new();
        self.leave_by(&function.body, &mut exits);
        let mut frame = self.frames.pop().expect("it was pushed above");
        exits.append(&mut frame.returns);
        let result = self.join(exits)?;

        for (argument, parameter) in arguments.iter().zip(&function.params) {
            if let Argument::Inout(place) = argument {
                let changed = frame.locals[parameter.0 as usize].take();
                self.write(place, changed.unwrap_or(Symbolic::Opaque))?;
            }
        }
        Some(result)
    }

    /// What a call runs. Gives up if that depends on a type that may be any.
    fn resolve(&mut self, callee: &Instance) -> Option<Instance> {
        let with_types = |arguments| Instance {
            function: callee.function,
            arguments,
        };
        let actual = with_types(callee.arguments.iter().map(|it| self.actual(it)).collect());
        let target = self.program.resolve(&actual, self.stand_ins);
        let is_open = |ty: &Type| ty.mentions(&|it| matches!(it, Type::Param(_)));
        if !actual.arguments.iter().any(is_open) {
            return Some(target);
        }
        if target.function != callee.function || !self.is_same_for_all_types(callee.function) {
            return self.give_up(Obstacle::Generic);
        }
        Some(actual)
    }

    /// A trait's default is not: the stand-in runs it, but another type may have its own.
    fn is_same_for_all_types(&mut self, function: FunctionId) -> bool {
        let program = self.program;
        *self.same_for_all_types.entry(function).or_insert_with(|| {
            let declaration = Declaration::of(program, program.function(function));
            declaration.is_some_and(|it| !matches!(it.owner, Owner::Trait { .. }))
        })
    }

    fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        subject: Option<Type>,
        values: &[Symbolic],
    ) -> Option<Symbolic> {
        use Intrinsic::*;
        use Symbolic::{Scalar, Variants};
        let op = match intrinsic {
            WrappingAdd | AddOverflows => BinaryOp::Add,
            WrappingSub | SubOverflows => BinaryOp::Sub,
            _ => BinaryOp::Mul,
        };
        Some(Scalar(match (intrinsic, subject, values) {
            (Panic, ..) => return self.panic_unless(&Term::FALSE).and(None),
            (VariantIndex, _, [Variants(tag, _)]) => self.integers(IntType::I64).cast(tag, CODE),
            (IntMin, Some(Type::Int(int)), []) => self.integers(int).constant(int.min()),
            (IntMax, Some(Type::Int(int)), []) => self.integers(int).constant(int.max()),
            (IntBits, Some(Type::Int(int)), []) => self.count(int.bits() as usize),
            (
                WrappingAdd | WrappingSub | WrappingMul,
                Some(Type::Int(int)),
                [Scalar(a), Scalar(b)],
            ) => self.integers(int).arithmetic(op, a, b, true).0,
            (
                AddOverflows | SubOverflows | MulOverflows,
                Some(Type::Int(int)),
                [Scalar(a), Scalar(b)],
            ) => {
                let (_, fits) = self.integers(int).arithmetic(op, a, b, false);
                self.formula.not(&fits)
            }
            (CountOnes | LeadingZeros | TrailingZeros, Some(Type::Int(int)), [Scalar(a)]) => {
                let bits = self.integers(int).bits(a);
                let bits = bits.or_else(|| self.give_up(Obstacle::Theory))?;
                self.count_bits(intrinsic, bits)?
            }
            _ => return self.give_up(Obstacle::Type),
        }))
    }

    fn count(&mut self, count: usize) -> Term {
        self.integers(IntType::I64).constant(count as i128)
    }

    /// `bits` start with the lowest.
    fn count_bits(&mut self, intrinsic: Intrinsic, mut bits: Vec<Term>) -> Option<Term> {
        if intrinsic == Intrinsic::CountOnes {
            // A narrow sum is far easier for Z3.
            let mut sum = self.integers(IntType::U8).constant(0);
            for bit in &bits {
                let one = self.cast(bit, &Type::Bool, &Type::Int(IntType::U8))?;
                (sum, _) = self
                    .integers(IntType::U8)
                    .arithmetic(BinaryOp::Add, &sum, &one, true);
            }
            return Some(self.integers(IntType::I64).cast(&sum, IntType::U8));
        }
        if intrinsic == Intrinsic::LeadingZeros {
            bits.reverse();
        }
        let mut zeros = self.count(bits.len());
        for (before, bit) in bits.iter().enumerate().rev() {
            let before = self.count(before);
            zeros = self.formula.choose(bit, &before, &zeros);
        }
        Some(zeros)
    }
}
