//! Literals and `const` items.

use trimaran_check::{Argument as Passed, Callee, Expr, ExprKind, Instance, Literal, Type};

use super::body::{Body, Reached};
use super::instances::{Global, Instances, Role};
use crate::operation::Operation;
use crate::program::{Argument, Constant, Operand, StaticArray};
use crate::types::{IntType, Shape, TypeId};

/// The most operations for which a constant is computed at every use, where LLVM can fold it.
const MAX_FORMULA_SIZE: u32 = 64;

impl Body<'_, '_> {
    pub fn literal(&mut self, literal: &Literal, ty: TypeId) -> Constant {
        match literal {
            Literal::String(text) => self.instances.string(text),
            _ => Constant::bits(ty, bits(literal).unwrap_or_default()),
        }
    }

    /// An array that can be part of the executable, since it holds only numbers written out.
    pub fn static_array(&mut self, elements: &[Expr], ty: TypeId) -> Option<Constant> {
        let numbers = elements.iter().map(|element| match &element.kind {
            ExprKind::Literal(literal) => bits(literal),
            _ => None,
        });
        let numbers: Vec<u64> = numbers.collect::<Option<_>>()?;
        let element = self.instances.types.element(ty);
        let is_byte = matches!(
            self.instances.types[element].shape,
            Shape::Bool | Shape::Int(IntType::U8 | IntType::I8)
        );
        let array = if is_byte || numbers.is_empty() {
            StaticArray::Bytes(numbers.into_iter().map(|bits| bits as u8).collect())
        } else {
            StaticArray::Numbers(element, numbers)
        };
        Some(self.instances.static_array(ty, array))
    }

    pub fn constant(&mut self, constant: &Instance, ty: TypeId) -> Reached<Operand> {
        let checked = self.instances.checked;
        let instance = checked.resolve(constant, self.type_arguments);
        let initialiser = &checked.function(instance.function).body;
        let written_out = match &initialiser.kind {
            ExprKind::Literal(literal) => Some(self.literal(literal, ty)),
            ExprKind::Array(elements) => self.static_array(elements, ty),
            _ => None,
        };
        if let Some(constant) = written_out {
            return Some(constant.into());
        }

        let call = Operation::Call(self.instances.function(instance.clone(), Role::Named));
        if is_formula(initialiser, &instance, self.instances, &mut {
            MAX_FORMULA_SIZE
        }) {
            return Some(self.compute(call, Vec::new(), ty));
        }
        let global = self.instances.global(Global::Value(instance.clone()), ty);
        let (ready, first_use) = (self.new_block(), self.new_block());
        let is_set = self.compute(Operation::IsGlobalSet(global), Vec::new(), TypeId::BOOL);
        self.branch(is_set, ready, first_use);
        self.enter(first_use)?;
        self.start_computing(instance)?;
        let value = self.compute(call, Vec::new(), ty);
        self.run(Operation::SetGlobal(global), vec![Argument::give(value)]);
        self.goto(ready);
        self.enter(ready)?;
        Some(self.compute(Operation::Global(global), Vec::new(), ty))
    }

    /// Panics if the computation of `constant` has started before, since it then needs itself.
    fn start_computing(&mut self, constant: Instance) -> Reached<()> {
        let message = self
            .instances
            .checked
            .function(constant.function)
            .cycle_message();
        let started = self
            .instances
            .global(Global::Started(constant), TypeId::BOOL);
        let (again, first) = (self.new_block(), self.new_block());
        let is_set = self.compute(Operation::IsGlobalSet(started), Vec::new(), TypeId::BOOL);
        self.branch(is_set, again, first);
        self.enter(again)?;
        let message = Argument::lend(self.instances.string(&message));
        let site = self.site();
        self.run(Operation::Panic, vec![message, site]);
        self.enter(first)?;
        let yes = Constant::bits(TypeId::BOOL, 1);
        self.run(Operation::SetGlobal(started), vec![Argument::give(yes)]);
        Some(())
    }
}

fn bits(literal: &Literal) -> Option<u64> {
    match *literal {
        Literal::Int(value) => Some(value as u64),
        Literal::Float(value) => Some(value.to_bits()),
        Literal::Bool(value) => Some(value.into()),
        Literal::Char(value) => Some(value.into()),
        Literal::String(_) => None,
    }
}

/// Whether `expr`, in the initialiser `owner`, is a little arithmetic with no effect.
fn is_formula(expr: &Expr, owner: &Instance, instances: &Instances, fuel: &mut u32) -> bool {
    let Some(left) = fuel.checked_sub(1) else {
        return false;
    };
    *fuel = left;
    let mut part = |expr| is_formula(expr, owner, instances, fuel);
    match &expr.kind {
        ExprKind::Literal(_) => true,
        ExprKind::Unary(_, inner) | ExprKind::Cast(inner) | ExprKind::Field(inner, _) => {
            part(inner)
        }
        ExprKind::Block(statements, inner) => statements.is_empty() && part(inner),
        ExprKind::Binary(_, a, b) => part(a) && part(b),
        ExprKind::Construct { fields, .. } => fields.iter().all(part),
        ExprKind::Call(Callee::Intrinsic(..), arguments) => {
            matches!(expr.ty, Type::Int(_) | Type::Param(_) | Type::Float)
                && (arguments.iter()).all(|it| matches!(it, Passed::Value(value) if part(value)))
        }
        ExprKind::Const(constant) => {
            let instance = instances.checked.resolve(constant, &owner.arguments);
            let initialiser = &instances.checked.function(instance.function).body;
            is_formula(initialiser, &instance, instances, fuel)
        }
        _ => false,
    }
}
