//! Calls of functions, closures, C functions and intrinsics.

use trimaran_check::{self as typed, Callee, Intrinsic};

use super::body::{Body, Reached};
use super::instances::Role;
use crate::operation::{BinaryOp, Operation, Primitive};
use crate::program::{Argument, Constant, Mode, Operand};
use crate::types::{Shape, TypeId};

impl Body<'_, '_> {
    pub fn call(
        &mut self,
        callee: &Callee,
        arguments: &[typed::Argument],
        ty: TypeId,
    ) -> Reached<Operand> {
        let checked = self.instances.checked;
        let (operation, arguments) = match callee {
            Callee::Function(function) => {
                let instance = checked.resolve(function, self.type_arguments);
                let mut arguments = self.arguments(arguments, Mode::Lend)?;
                if checked.function(instance.function).tracks_caller {
                    arguments.push(self.site());
                }
                (
                    Operation::Call(self.instances.function(instance, Role::Named)),
                    arguments,
                )
            }
            Callee::Value(closure) => {
                let closure = Argument::lend(self.value(closure)?);
                let mut arguments = self.arguments(arguments, Mode::Give)?;
                arguments.insert(0, closure);
                (Operation::CallClosure, arguments)
            }
            Callee::Extern(id) => {
                let arguments = self.arguments(arguments, Mode::Lend)?;
                for buffer in arguments.iter().filter(|it| it.mode == Mode::Inout) {
                    self.run(Operation::Unshare, vec![buffer.clone()]);
                }
                (Operation::CallC(self.instances.external(*id)), arguments)
            }
            Callee::Intrinsic(intrinsic, subject) => {
                let arguments = self.arguments(arguments, Mode::Lend)?;
                let subject = subject.as_ref().map(|subject| self.ty(subject));
                return Some(self.intrinsic(*intrinsic, subject, arguments, ty));
            }
        };
        Some(self.compute(operation, arguments, ty))
    }

    fn arguments(&mut self, arguments: &[typed::Argument], mode: Mode) -> Reached<Vec<Argument>> {
        let evaluated = arguments.iter().map(|argument| match argument {
            typed::Argument::Value(value) => {
                self.value(value).map(|operand| Argument { mode, operand })
            }
            typed::Argument::Inout(place) => self.locate(place).map(Argument::inout),
        });
        let evaluated: Vec<Argument> = evaluated.collect::<Reached<_>>()?;
        for (source, argument) in arguments.iter().zip(&evaluated) {
            if let (typed::Argument::Inout(source), Some(place)) =
                (source, argument.operand.place())
            {
                self.open_for_change(place, source.span);
            }
        }
        Some(evaluated)
    }

    fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        subject: Option<TypeId>,
        mut arguments: Vec<Argument>,
        ty: TypeId,
    ) -> Operand {
        use Intrinsic::*;
        let int = || match subject.map(|ty| &self.instances.types[ty].shape) {
            Some(Shape::Int(int)) => *int,
            _ => unreachable!("`{}` is of an integer type", intrinsic.name()),
        };
        let primitive = Operation::Primitive;
        let operation = match intrinsic {
            IntMin => return Constant::bits(ty, int().min() as u64).into(),
            IntMax => return Constant::bits(ty, int().max() as u64).into(),
            IntBits => return Constant::i64(int().bits().into()).into(),
            Panic => {
                arguments.push(self.site());
                Operation::Panic
            }
            Exit => {
                let code = self.compute(Operation::Cast, arguments, TypeId::I64);
                arguments = vec![Argument::lend(code)];
                Operation::CallRuntime("exit")
            }
            VariantIndex => Operation::Tag,
            CharFromCode => Operation::Read,
            WrappingAdd => primitive(Primitive::Wrapping(BinaryOp::Add)),
            WrappingSub => primitive(Primitive::Wrapping(BinaryOp::Sub)),
            WrappingMul => primitive(Primitive::Wrapping(BinaryOp::Mul)),
            AddOverflows => primitive(Primitive::Overflows(BinaryOp::Add)),
            SubOverflows => primitive(Primitive::Overflows(BinaryOp::Sub)),
            MulOverflows => primitive(Primitive::Overflows(BinaryOp::Mul)),
            MulHigh => primitive(Primitive::MulHigh),
            CountOnes => primitive(Primitive::CountOnes),
            LeadingZeros => primitive(Primitive::LeadingZeros),
            TrailingZeros => primitive(Primitive::TrailingZeros),
            Sqrt => primitive(Primitive::Sqrt),
            Floor => primitive(Primitive::Floor),
            FloatToBits => primitive(Primitive::FloatToBits),
            FloatFromBits => primitive(Primitive::FloatFromBits),
            _ if intrinsic.name().starts_with("os_") => Operation::CallRuntime(intrinsic.name()),
            _ => {
                let operands: Vec<Operand> = arguments.into_iter().map(|it| it.operand).collect();
                return self.array_intrinsic(intrinsic, &operands, ty);
            }
        };
        self.compute(operation, arguments, ty)
    }
}
