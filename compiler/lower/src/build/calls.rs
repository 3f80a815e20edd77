//! Calls of functions, closures, C functions and intrinsics.

use trimaran_check::{self as typed, Callee, ExprKind, Intrinsic};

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
                let function = checked.function(instance.function);
                if let Some(intrinsic) = wrapped_intrinsic(function) {
                    return Some(self.intrinsic(intrinsic, None, arguments, ty));
                }
                if function.tracks_caller {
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
            TaskSite => return self.site().operand,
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
            _ if is_in_runtime(intrinsic) => {
                return self.call_runtime(intrinsic.name(), arguments, ty);
            }
            _ => {
                let operands: Vec<Operand> = arguments.into_iter().map(|it| it.operand).collect();
                return self.array_intrinsic(intrinsic, &operands, ty);
            }
        };
        self.compute(operation, arguments, ty)
    }

    /// The runtime's only integer is the `i64`.
    fn call_runtime(
        &mut self,
        name: &'static str,
        arguments: Vec<Argument>,
        ty: TypeId,
    ) -> Operand {
        let widened = arguments.into_iter().map(|argument| {
            let ty = self.type_of_operand(&argument.operand);
            match self.instances.types[ty].shape {
                Shape::Int(int) if int.bits() < 64 => {
                    Argument::lend(self.compute(Operation::Cast, vec![argument], TypeId::I64))
                }
                _ => argument,
            }
        });
        let widened = widened.collect();
        self.compute(Operation::CallRuntime(name.into()), widened, ty)
    }
}

fn is_in_runtime(intrinsic: Intrinsic) -> bool {
    let name = intrinsic.name();
    let families = ["os_", "ptr_", "task_"];
    families.iter().any(|family| name.starts_with(family))
        || matches!(name, "exit" | "string_word" | "string_find_byte")
}

/// The intrinsic to which a library function, such as `len` or `push`, only hands its parameters.
/// Using it directly lets the later phases see what happens to the array.
fn wrapped_intrinsic(function: &typed::Function) -> Option<Intrinsic> {
    let mut body = &function.body;
    while let ExprKind::Block(statements, value) = &body.kind {
        body = match &statements[..] {
            [] => value,
            [typed::Statement::Expr(only)] if only.ty.is_unit() && is_unit_literal(value) => only,
            _ => return None,
        };
    }
    let ExprKind::Call(Callee::Intrinsic(intrinsic, _), arguments) = &body.kind else {
        return None;
    };
    let passed = arguments.iter().map(|argument| match argument {
        typed::Argument::Inout(place) => place.steps.is_empty().then_some(place.local),
        typed::Argument::Value(value) => match value.kind {
            ExprKind::Local(id) => Some(id),
            _ => None,
        },
    });
    let is_inout = |id| function.local(id).mode == typed::Mode::Inout;
    let keeps_modes = (arguments.iter().zip(&function.params))
        .all(|(argument, &id)| matches!(argument, typed::Argument::Inout(_)) == is_inout(id));
    let forwards = passed.eq(function.params.iter().copied().map(Some));
    (forwards && keeps_modes && !arguments.is_empty()).then_some(*intrinsic)
}

fn is_unit_literal(expr: &typed::Expr) -> bool {
    expr.ty.is_unit() && matches!(expr.kind, ExprKind::Construct { .. })
}
