//! The function that the runtime calls.

use trimaran_check::{self as typed, Instance, IntType};

use super::body::Body;
use super::instances::{Instances, Role};
use crate::Start;
use crate::operation::{BinaryOp, Operation};
use crate::program::{Argument, Constant, Function, FunctionId, GlobalId, Operand};
use crate::types::TypeId;

/// The functions that a run can start in.
pub(super) enum Starts<'a> {
    One(FunctionId),
    Named(Vec<(&'a str, FunctionId)>),
}

impl<'a> Starts<'a> {
    pub fn find(instances: &mut Instances<'a>, start: Start) -> Self {
        let tests = instances.checked.tests.iter();
        let mut reach = |function| instances.function(Instance::of(function), Role::Named);
        match start {
            Start::Function(main) => Self::One(reach(main)),
            Start::Tests => Self::Named(tests.map(|it| (&*it.name, reach(it.entry))).collect()),
        }
    }
}

pub(super) fn lower_entry(instances: &mut Instances, starts: Starts) -> Function {
    let mut body = Body::new(instances, "start", &[]);
    let code = match starts {
        Starts::One(main) => Some(body.start(main)),
        Starts::Named(tests) => body.start_named_test(&tests),
    };
    if let Some(code) = code {
        body.release_globals();
        body.give_back(code);
    }
    body.finish()
}

impl Body<'_, '_> {
    fn start(&mut self, function: FunctionId) -> Operand {
        let i32 = self.ty(&typed::Type::Int(IntType::I32));
        let code = self.compute(Operation::Call(function), Vec::new(), i32);
        self.compute(Operation::Cast, vec![Argument::lend(code)], TypeId::I64)
    }

    fn start_named_test(&mut self, tests: &[(&str, FunctionId)]) -> Option<Operand> {
        let end = self.new_join(TypeId::I64);
        for &(name, test) in tests {
            let name = vec![Argument::lend(self.instances.string(name))];
            let chosen = self.compute(
                Operation::CallRuntime("is_chosen_test".into()),
                name,
                TypeId::I64,
            );
            let chosen = self.binary(BinaryOp::Ne, chosen, Constant::i64(0).into(), TypeId::BOOL);
            let next = self.new_block();
            self.require(chosen, next);
            let code = self.start(test);
            self.arrive(end, Some(code));
            self.enter(next);
        }
        self.run(Operation::CallRuntime("no_such_test".into()), Vec::new());
        self.leave(end)
    }

    /// Leaves nothing on the heap, so that whatever is there at the end is a leak.
    fn release_globals(&mut self) {
        for index in 0..self.instances.globals.len() {
            let (global, ty) = (GlobalId::new(index), self.instances.globals[index].1);
            let is_set = self.compute(Operation::IsGlobalSet(global), Vec::new(), TypeId::BOOL);
            let next = self.new_block();
            self.require(is_set, next);
            let value = self.compute(Operation::Global(global), Vec::new(), ty);
            self.run(Operation::Release, vec![Argument::lend(value)]);
            self.goto(next);
            self.enter(next);
        }
    }
}
