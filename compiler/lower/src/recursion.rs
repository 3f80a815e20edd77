//! Finds what can reach itself, among functions and among types.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::operation::Operation;
use crate::program::{ConstantValue, Function, Statement};

/// Marks the functions that can use any amount of stack.
pub(crate) fn mark_recursive(functions: &mut [Function]) {
    // The target of a closure call is unknown. So the call graph gets one extra node: every closure
    // call leads to it, and it leads to every closure.
    let any_closure = functions.len();
    let statements = functions.iter().flat_map(Function::statements);
    let mut closures: Vec<usize> = statements.flat_map(closures_made).collect();
    let callees = |index: usize| match functions.get(index) {
        None => std::mem::take(&mut closures),
        Some(function) => (function.statements())
            .filter_map(|statement| match statement.operation {
                Operation::Call(callee) => Some(callee.index()),
                Operation::CallClosure => Some(any_closure),
                _ => None,
            })
            .collect(),
    };
    for component in components(any_closure + 1, callees) {
        for index in component
            .members
            .into_iter()
            .filter(|&it| it != any_closure)
        {
            functions[index].is_recursive = component.is_cycle;
        }
    }
}

/// The functions that a statement turns into closures.
pub(crate) fn closures_made(statement: &Statement) -> impl Iterator<Item = usize> {
    let with_captures = match statement.operation {
        Operation::Closure(function) => Some(function.index()),
        _ => None,
    };
    let without = statement.constants().filter_map(|it| match it {
        ConstantValue::Closure(function) => Some(function.index()),
        _ => None,
    });
    without.chain(with_captures)
}

/// Nodes that all reach each other.
pub(crate) struct Component {
    pub members: Vec<usize>,
    pub is_cycle: bool,
}

/// The strongly connected components of a graph, each after all that it reaches.
pub(crate) fn components<I: IntoIterator<Item = usize>>(
    nodes: usize,
    mut successors: impl FnMut(usize) -> I,
) -> Vec<Component> {
    let mut graph = DiGraph::<(), ()>::new();
    for _ in 0..nodes {
        graph.add_node(());
    }
    for from in 0..nodes {
        for to in successors(from) {
            graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
        }
    }
    let component = |members: Vec<NodeIndex>| Component {
        is_cycle: members.len() > 1 || graph.contains_edge(members[0], members[0]),
        members: members.into_iter().map(NodeIndex::index).collect(),
    };
    kosaraju_scc(&graph).into_iter().map(component).collect()
}
