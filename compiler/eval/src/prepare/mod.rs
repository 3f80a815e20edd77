//! Turns each reachable instance of a function into closures, with its types and slots decided.
//!
//! A body is walked backwards, against the order of evaluation, so that it is known at each use of
//! a variable whether another may follow. The last one takes the value out, which lets
//! `list = extended(list)` change it in place.

mod call;
mod control;
mod expr;
mod lending;
mod liveness;
mod pattern;
mod place;

use rustc_hash::FxHashMap;
use trimaran_check::{Function, FunctionId, Instance, LocalId, Program, Type};
use trimaran_syntax::Span;

use crate::ReachesExtern;
use crate::arithmetic::Scalar;
use crate::machine::{Blame, Routine};

/// The first is that of `entry`.
pub fn reachable_from(program: &Program, entry: FunctionId) -> Result<Vec<Routine>, ReachesExtern> {
    let mut reached = Reached::default();
    reached.number(Instance::of(entry));
    let mut routines = Vec::new();
    while let Some(instance) = reached.instances.get(routines.len()).cloned() {
        let function = program.function(instance.function);
        let mut preparer = Preparer {
            program,
            function,
            arguments: &instance.arguments,
            slots: slots(function),
            liveness: liveness::Liveness::new(function),
            reached: &mut reached,
        };
        routines.push(Routine::new(program, function, preparer.body()));
    }
    reached.external.map_or(Ok(routines), Err)
}

#[derive(Default)]
struct Reached {
    instances: Vec<Instance>,
    numbers: FxHashMap<Instance, usize>,
    external: Option<ReachesExtern>,
}

impl Reached {
    fn number(&mut self, instance: Instance) -> usize {
        *self.numbers.entry(instance).or_insert_with_key(|instance| {
            self.instances.push(instance.clone());
            self.instances.len() - 1
        })
    }
}

/// For each local, its position in the frame.
fn slots(function: &Function) -> Vec<usize> {
    let mut slots = vec![None; function.locals.len()];
    let mut free = 0..;
    for given in function.params.iter().chain(&function.captures) {
        slots[given.0 as usize] = free.next();
    }
    slots
        .into_iter()
        .filter_map(|slot| slot.or_else(|| free.next()))
        .collect()
}

struct Preparer<'a> {
    program: &'a Program,
    function: &'a Function,
    arguments: &'a [Type],
    slots: Vec<usize>,
    liveness: liveness::Liveness,
    reached: &'a mut Reached,
}

impl Preparer<'_> {
    fn routine(&mut self, callee: &Instance) -> usize {
        self.reached
            .number(self.program.resolve(callee, self.arguments))
    }

    fn slot(&self, local: LocalId) -> usize {
        self.slots[local.0 as usize]
    }

    fn scalar(&self, ty: &Type) -> Scalar {
        Scalar::from(&ty.substitute(self.arguments))
    }

    /// Could a value in this local keep another's parts shared?
    fn holds_parts(&self, local: LocalId) -> bool {
        matches!(self.scalar(&self.function.local(local).ty), Scalar::Other)
    }

    fn blame(&self, span: Span) -> Blame {
        if self.function.tracks_caller {
            Blame::Caller
        } else {
            Blame::Here(span)
        }
    }
}
