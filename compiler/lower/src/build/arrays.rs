//! The intrinsics of arrays and strings, which have one layout.

use trimaran_check::Intrinsic;

use super::body::Body;
use crate::operation::{BinaryOp, Operation, Primitive};
use crate::program::{Argument, Constant, Operand, Place};
use crate::types::TypeId;

impl Body<'_, '_> {
    pub fn array_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        operands: &[Operand],
        ty: TypeId,
    ) -> Operand {
        use Intrinsic::*;
        if let (ArrayWithCapacity | ArrayRepeat, [.., length]) = (intrinsic, operands) {
            self.check(Operation::CheckLength, &[length]);
            let operation = match intrinsic {
                ArrayRepeat => Operation::Repeat,
                _ => Operation::NewArray,
            };
            return self.compute(
                operation,
                operands.iter().cloned().map(Argument::lend).collect(),
                ty,
            );
        }

        let array = &self.in_local(operands[0].clone());
        match (intrinsic, &operands[1..]) {
            (ArrayLen | StringLen, []) => return self.length(array),
            (ArrayAt | StringByte, [index]) => {
                if intrinsic == StringByte {
                    self.check_index(array, index);
                }
                let element = Argument::lend(array.element(index.clone()));
                return self.compute(Operation::Read, vec![element], ty);
            }
            (ArraySlice | StringSlice, [from, to]) => return self.slice(array, from, to, ty),
            (ArrayPop, []) => return self.pop(array),
            (ArrayRemove, [index]) => return self.remove(array, index),
            (ArrayPush | StringPush, [value]) => {
                let arguments = vec![
                    Argument::inout(array.clone()),
                    Argument::give(value.clone()),
                ];
                self.run(Operation::Push, arguments);
            }
            (ArrayInsert, [index, value]) => self.insert(array, index, value),
            (ArraySwap, [a, b]) => self.swap(array, a, b),
            (ArrayTruncate | StringTruncate, [length]) => self.truncate(array, length),
            (ArrayAppend | StringAppend, [source, from, to]) => {
                self.append(array, source, from, to)
            }
            (ArrayPrepend | StringPrepend, [front]) => {
                self.change(Operation::PrependElements, array, &[front])
            }
            _ => unreachable!("`{}` is not an intrinsic of arrays", intrinsic.name()),
        }
        Constant::UNIT.into()
    }

    fn slice(&mut self, array: &Place, from: &Operand, to: &Operand, ty: TypeId) -> Operand {
        let length = self.length(array);
        self.check(Operation::CheckRange, &[from, to, &length]);
        let arguments = lent(&[&array.clone().into(), from, to]).collect();
        self.compute(Operation::Slice, arguments, ty)
    }

    fn pop(&mut self, array: &Place) -> Operand {
        let length = self.length(array);
        let last = self.offset(&length, -1);
        self.check_index(array, &last);
        self.change(Operation::Unshare, array, &[]);
        let value = self.take(array, &last);
        self.change(Operation::SetLength, array, &[&last]);
        value
    }

    fn insert(&mut self, array: &Place, index: &Operand, value: &Operand) {
        let length = self.length(array);
        self.check(Operation::CheckPosition, &[index, &length]);
        self.change(Operation::Reserve, array, &[&Constant::i64(1).into()]);
        let (next, count) = (self.offset(index, 1), self.difference(&length, index));
        self.change(Operation::MoveElements, array, &[index, &next, &count]);
        self.refill(array, index, value);
        let longer = self.offset(&length, 1);
        self.change(Operation::SetLength, array, &[&longer]);
    }

    fn remove(&mut self, array: &Place, index: &Operand) -> Operand {
        self.check_index(array, index);
        self.change(Operation::Unshare, array, &[]);
        let value = self.take(array, index);
        let (length, next) = (self.length(array), self.offset(index, 1));
        let count = self.difference(&length, &next);
        self.change(Operation::MoveElements, array, &[&next, index, &count]);
        let shorter = self.offset(&length, -1);
        self.change(Operation::SetLength, array, &[&shorter]);
        value
    }

    fn swap(&mut self, array: &Place, a: &Operand, b: &Operand) {
        self.check_index(array, a);
        self.check_index(array, b);
        self.change(Operation::Unshare, array, &[]);
        // If the indices are equal, one value is taken twice and put back twice.
        let (first, second) = (self.take(array, a), self.take(array, b));
        self.refill(array, a, &second);
        self.refill(array, b, &first);
    }

    fn truncate(&mut self, array: &Place, shorter: &Operand) {
        let length = self.length(array);
        self.check(
            Operation::CheckRange,
            &[&Constant::i64(0).into(), shorter, &length],
        );
        self.change(Operation::Unshare, array, &[]);
        self.change(Operation::ReleaseElements, array, &[shorter, &length]);
        self.change(Operation::SetLength, array, &[shorter]);
    }

    fn append(&mut self, array: &Place, source: &Operand, from: &Operand, to: &Operand) {
        let available = Argument::lend(source.clone());
        let available = self.compute(Operation::Length, vec![available], TypeId::I64);
        self.check(Operation::CheckRange, &[from, to, &available]);
        let count = self.difference(to, from);

        self.change(Operation::AppendElements, array, &[source, from, &count]);
    }

    pub fn length(&mut self, array: &Place) -> Operand {
        self.compute(
            Operation::Length,
            vec![Argument::lend(array.clone())],
            TypeId::I64,
        )
    }

    pub fn offset(&mut self, index: &Operand, by: i64) -> Operand {
        self.difference(index, &Constant::i64(-by).into())
    }

    fn difference(&mut self, a: &Operand, b: &Operand) -> Operand {
        let subtract = Operation::Primitive(Primitive::Wrapping(BinaryOp::Sub));
        self.compute(subtract, lent(&[a, b]).collect(), TypeId::I64)
    }

    fn take(&mut self, array: &Place, index: &Operand) -> Operand {
        let element = array.element(index.clone());
        let ty = self.type_of(&element);
        self.compute(Operation::Take, vec![Argument::inout(element)], ty)
    }

    fn refill(&mut self, array: &Place, index: &Operand, value: &Operand) {
        let element = Argument::inout(array.element(index.clone()));
        self.run(
            Operation::Refill,
            vec![element, Argument::give(value.clone())],
        );
    }

    fn change(&mut self, operation: Operation, array: &Place, operands: &[&Operand]) {
        let arguments = [Argument::inout(array.clone())]
            .into_iter()
            .chain(lent(operands));
        self.run(operation, arguments.collect());
    }

    fn check(&mut self, operation: Operation, operands: &[&Operand]) {
        let site = self.site();
        self.run(operation, lent(operands).chain([site]).collect());
    }
}

fn lent(operands: &[&Operand]) -> impl Iterator<Item = Argument> {
    operands
        .iter()
        .map(|&operand| Argument::lend(operand.clone()))
}
