//! Decides which parameters a function owns.
//!
//! A parameter is owned if the function may give it, or a field of it, away or change it: only
//! then can the caller's last count become an update in place. All others are borrowed, which
//! costs no counting on either side.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::operation::Operation;
use crate::program::{Function, Local, Mode, Operand, Statement, Step};
use crate::types::Types;

/// A local, and the index of its function.
type Node = (usize, Local);

pub(super) fn choose_modes(functions: &mut [Function], types: &Types) {
    let mut demand = Demand::default();
    for (index, function) in functions.iter().enumerate() {
        let given = (function.parameters.iter()).filter(|parameter| parameter.mode == Mode::Give);
        (demand.seeds).extend(given.map(|parameter| (index, parameter.local)));
        for statement in function.statements() {
            demand.add(statement, index, functions, types);
        }
    }
    let wanted = demand.spread();

    for (index, function) in functions.iter_mut().enumerate() {
        for parameter in &mut function.parameters {
            if parameter.mode == Mode::Lend && wanted.contains(&(index, parameter.local)) {
                parameter.mode = Mode::Give;
            }
        }
    }
    let modes: Vec<Vec<Mode>> = (functions.iter())
        .map(|function| function.parameters.iter().map(|it| it.mode).collect())
        .collect();
    for statement in functions.iter_mut().flat_map(Function::statements_mut) {
        if let Operation::Call(callee) = statement.operation {
            for (argument, &mode) in statement.arguments.iter_mut().zip(&modes[callee.index()]) {
                argument.mode = mode;
            }
        }
    }
}

/// Which locals would like to own their value.
#[derive(Default)]
struct Demand {
    seeds: Vec<Node>,
    /// If the key would, so would these.
    sources: FxHashMap<Node, Vec<Node>>,
}

impl Demand {
    fn add(&mut self, statement: &Statement, index: usize, functions: &[Function], types: &Types) {
        for (position, argument) in statement.arguments.iter().enumerate() {
            let Operand::Place(place) = &argument.operand else {
                continue;
            };
            if !types[functions[index].locals[place.local.index()].ty].counted {
                continue;
            }
            let source = (index, place.local);
            let user = match (&statement.operation, statement.result) {
                _ if argument.mode != Mode::Lend => {
                    self.seeds.push(source);
                    continue;
                }
                (Operation::Call(callee), _) => {
                    let callee = callee.index();
                    (callee, functions[callee].parameters[position].local)
                }
                (Operation::Read, Some(copy)) if place.path.iter().all(can_be_taken) => {
                    (index, copy)
                }
                _ => continue,
            };
            self.sources.entry(user).or_default().push(source);
        }
    }

    fn spread(mut self) -> FxHashSet<Node> {
        let mut wanted = FxHashSet::default();
        while let Some(node) = self.seeds.pop() {
            if wanted.insert(node) {
                (self.seeds).extend(self.sources.remove(&node).unwrap_or_default());
            }
        }
        wanted
    }
}

/// Owning an array or a closure does not let a function take one of its parts.
fn can_be_taken(step: &Step) -> bool {
    matches!(step, Step::Field(_) | Step::Payload { .. })
}
