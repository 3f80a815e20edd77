//! Which functions name which, and how large each is once its small callees are inlined.

use crate::operation::Operation;
use crate::program::{Function, Statement};
use crate::recursion::{closures_made, components};

/// LLVM inlines hardly any function that is larger than this, unless it has only one caller.
const MAX_SMALL_SIZE: usize = 80;

/// Its lists are by the index of a function.
pub(crate) struct CallGraph {
    /// The functions that each calls or makes a closure of, once for each time that it does.
    pub callees: Vec<Vec<usize>>,
    /// The size of each, with that of its small callees.
    pub sizes: Vec<usize>,
    /// Whether each is likely to be inlined.
    pub is_small: Vec<bool>,
}

impl CallGraph {
    pub fn of(functions: &[Function]) -> Self {
        let callees: Vec<Vec<usize>> = (functions.iter())
            .map(|function| function.statements().flat_map(functions_named).collect())
            .collect();
        let mut sizes = vec![0; functions.len()];
        let mut is_small = vec![false; functions.len()];
        for component in components(functions.len(), |index| callees[index].iter().copied()) {
            for index in component.members {
                let function = &functions[index];
                let inlined = callees[index].iter().filter(|&&it| is_small[it]);
                sizes[index] = function.size() + inlined.map(|&it| sizes[it]).sum::<usize>();
                is_small[index] =
                    sizes[index] <= MAX_SMALL_SIZE && !component.is_cycle && !function.never_inline;
            }
        }
        Self {
            callees,
            sizes,
            is_small,
        }
    }
}

fn functions_named(statement: &Statement) -> impl Iterator<Item = usize> {
    let called = match statement.operation {
        Operation::Call(callee) => Some(callee.index()),
        _ => None,
    };
    closures_made(statement).chain(called)
}
