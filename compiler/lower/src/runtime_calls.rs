//! Which functions of the runtime a program reaches, and by which of the user's calls.

use rustc_hash::FxHashSet;

use crate::{Operation, Program};

/// A call in the user's code that leads into the runtime.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RuntimeCall {
    /// The runtime's function, without its `tri_`.
    pub name: String,
    /// The library's function that the user called.
    pub function: String,
    /// The user's function that did, if one is known.
    pub caller: Option<String>,
}

impl Program {
    /// Lists the runtime's functions that it calls, each with a way there from the user's code.
    pub fn runtime_calls(&self) -> Vec<RuntimeCall> {
        let is_users = |index: usize| self.origins[index].span.is_some();
        // For each function of the library: the user's function that first led to it, and the
        // library's that this called. Functions are numbered as they are reached, so that is known
        // by the time of each one's turn.
        let mut ways: Vec<Option<(usize, usize)>> = vec![None; self.functions.len()];
        let (mut seen, mut calls) = (FxHashSet::default(), Vec::new());
        for (index, function) in self.functions.iter().enumerate() {
            let way = ways[index].filter(|_| !is_users(index));
            for statement in function.blocks.iter().flat_map(|block| &block.statements) {
                match &statement.operation {
                    Operation::Call(callee) | Operation::Closure(callee) => {
                        let own = is_users(index).then_some((index, callee.index()));
                        ways[callee.index()] = ways[callee.index()].or(own).or(way);
                    }
                    Operation::CallRuntime(name) if seen.insert((name, way)) => {
                        let name_of = |index: usize| self.functions[index].name.clone();
                        calls.push(RuntimeCall {
                            name: name.to_string(),
                            function: name_of(way.map_or(index, |(_, called)| called)),
                            caller: way.map(|(caller, _)| name_of(caller)),
                        });
                    }
                    _ => {}
                }
            }
        }
        calls
    }
}
