//! Inserts retains and releases, as late and as few as it can.
//!
//! Reading a place costs nothing: the copy borrows from the local it was read from. It gets a
//! count of its own only when it is given away or changed, or when its lender is about to change
//! or die. An owner is released right after its last use, unless that use gives it away.

use std::collections::BTreeSet;

use super::dismantle::Dismantler;
use super::liveness::Liveness;
use super::loans::Loans;
use crate::operation::Operation;
use crate::program::{BlockId, Function, Local, LocalInfo, Mode, Operand, Place, Statement};
use crate::types::Types;

pub(super) fn insert_counts(function: &mut Function, types: &Types) {
    let mut tracked: Vec<bool> = (function.locals.iter())
        .map(|local| types[local.ty].counted)
        .collect();
    // The caller goes on owning an `inout` argument, so it never dies here.
    for parameter in &function.parameters {
        tracked[parameter.local.index()] &= parameter.mode != Mode::Inout;
    }
    let liveness = Liveness::of(function, |local| tracked[local.index()]);

    // A pass assumes that the loans which enter a loop last through it. Those that turn out not
    // to are struck from `assumed`, and the pass is repeated.
    let mut assumed = vec![None; function.blocks.len()];
    let plan = loop {
        if let Some(plan) = make_plan(function, types, &liveness, &mut assumed) {
            break plan;
        }
    };
    plan.apply(function);
}

/// A function's code with its counts placed.
struct Plan {
    locals: Vec<LocalInfo>,
    statements: Vec<Vec<Statement>>,
    on_entry: Vec<Loans>,
    edges: Vec<Edge>,
}

struct Edge {
    from: BlockId,
    to: BlockId,
    statements: Vec<Statement>,
    loans: Loans,
}

impl Plan {
    fn apply(self, function: &mut Function) {
        function.locals = self.locals;
        for (block, statements) in function.blocks.iter_mut().zip(self.statements) {
            block.statements = statements;
        }
        for mut edge in self.edges {
            let expected = &self.on_entry[edge.to.index()];
            let unexpected = (edge.loans.borrowers()).filter(|&local| !expected.is_borrower(local));
            edge.statements.extend(unexpected.map(Statement::retain));
            function.insert_on_edge(edge.from, edge.to, edge.statements);
        }
        function.sort_blocks();
    }
}

/// Returns nothing if a loop broke what was assumed of it.
fn make_plan(
    function: &Function,
    types: &Types,
    liveness: &Liveness,
    assumed: &mut [Option<Loans>],
) -> Option<Plan> {
    let mut counter = Counter {
        types,
        locals: function.locals.clone(),
        loans: Loans::default(),
        output: Vec::new(),
    };
    counter.enter(function, liveness);
    let mut arriving = assumed.to_vec();
    arriving[0] = Some(counter.loans.clone());
    let (mut statements, mut on_entry, mut edges) = (Vec::new(), Vec::new(), Vec::new());
    let mut is_settled = true;

    for (id, block) in function.numbered_blocks() {
        let loans = arriving[id.index()].take();
        counter.loans = loans.expect("a block comes after one of its predecessors");
        on_entry.push(counter.loans.clone());
        for (index, statement) in block.statements.iter().enumerate() {
            counter.statement(statement, liveness.dead_after(id, index));
        }
        statements.push(std::mem::take(&mut counter.output));

        let on_exit = counter.loans.clone();
        for next in block.terminator.successors() {
            counter.loans.clone_from(&on_exit);
            // Releasing everything on the way to each panic would only make the code large.
            if function[next].panics() {
                (counter.loans).leak(|local| !liveness.is_live_on_entry(next, local));
            } else {
                counter.bury(&liveness.dead_on_edge(id, next));
            }
            if next <= id {
                let mut lasting: Loans = on_entry[next.index()].clone();
                lasting.merge(&counter.loans);
                if lasting != on_entry[next.index()] {
                    merge_into(&mut assumed[next.index()], &lasting);
                    is_settled = false;
                }
            } else {
                merge_into(&mut arriving[next.index()], &counter.loans);
            }
            edges.push(Edge {
                from: id,
                to: next,
                statements: std::mem::take(&mut counter.output),
                loans: std::mem::take(&mut counter.loans),
            });
        }
    }
    is_settled.then_some(Plan {
        locals: counter.locals,
        statements,
        on_entry,
        edges,
    })
}

fn merge_into(known: &mut Option<Loans>, loans: &Loans) {
    match known {
        Some(known) => known.merge(loans),
        None => *known = Some(loans.clone()),
    }
}

/// Follows one path through a function, and writes its statements with their counts.
struct Counter<'a> {
    types: &'a Types,
    locals: Vec<LocalInfo>,
    loans: Loans,
    output: Vec<Statement>,
}

impl Counter<'_> {
    fn enter(&mut self, function: &Function, liveness: &Liveness) {
        for parameter in &function.parameters {
            let local = parameter.local;
            if !self.is_counted(local) {
                continue;
            }
            match (
                parameter.mode,
                liveness.is_live_on_entry(BlockId::ENTRY, local),
            ) {
                (Mode::Lend, true) => self.loans.lend_for_the_call(local),
                (Mode::Give, false) => self.output.push(Statement::release(local)),
                _ => {}
            }
        }
    }

    fn statement(&mut self, statement: &Statement, dying: &[Local]) {
        for place in statement.places(Mode::Inout) {
            self.prepare_to_change(place);
        }
        let mut dying: BTreeSet<Local> = dying.iter().copied().collect();
        self.give_arguments(statement, &mut dying);
        self.output.push(statement.clone());

        if let Some(result) = statement.result.filter(|&local| self.is_counted(local)) {
            match (&statement.operation, statement.arguments.first()) {
                (Operation::Read | Operation::Global(_), _) if self.loans.is_full() => {
                    self.output.push(Statement::retain(result));
                }
                (Operation::Read, Some(source)) => match &source.operand {
                    Operand::Place(place) => self.loans.lend_place(result, place),
                    Operand::Constant(_) => self.loans.lend_for_the_call(result),
                },
                (Operation::Global(_), _) => self.loans.lend_for_the_call(result),
                _ => {}
            }
        }
        self.bury(&Vec::from_iter(dying));
    }

    fn prepare_to_change(&mut self, place: &Place) {
        if self.loans.end(place.local) {
            self.output.push(Statement::retain(place.local));
        }
        self.recall(place);
    }

    /// Gives each borrower of `place` a count of its own.
    fn recall(&mut self, place: &Place) {
        let borrowers = self.loans.recall(place).into_iter();
        (self.output).extend(borrowers.map(|(borrower, _)| Statement::retain(borrower)));
    }

    /// Finds a count for each argument that is given away: its own, if this is its last use.
    fn give_arguments(&mut self, statement: &Statement, dying: &mut BTreeSet<Local>) {
        let lent: Vec<Local> = (statement.places(Mode::Lend))
            .chain(statement.places(Mode::Inout))
            .map(|place| place.local)
            .collect();
        let mut moved = Vec::new();
        for argument in &statement.arguments {
            if argument.mode != Mode::Give {
                continue;
            }
            match &argument.operand {
                Operand::Constant(_) => {}
                Operand::Place(place) if !self.is_counted(place.local) => {}
                Operand::Place(place)
                    if !self.loans.is_borrower(place.local)
                        && !lent.contains(&place.local)
                        && dying.remove(&place.local) =>
                {
                    moved.push(place);
                }
                Operand::Place(place) => self.output.push(Statement::retain(place.local)),
            }
        }
        // A borrower that dies here has just been retained as an argument, and needs no more.
        dying.retain(|&local| lent.contains(&local) || !self.loans.end(local));
        for place in moved {
            self.recall(place);
        }
    }

    /// Lets go of locals that will not be read again.
    fn bury(&mut self, dead: &[Local]) {
        let owners: Vec<Local> = (dead.iter().copied())
            .filter(|&local| !self.loans.end(local))
            .collect();
        for owner in owners {
            let dismantler = Dismantler {
                types: self.types,
                locals: &mut self.locals,
                loans: &mut self.loans,
                output: &mut self.output,
            };
            dismantler.release(owner);
        }
    }

    fn is_counted(&self, local: Local) -> bool {
        self.types[self.locals[local.index()].ty].counted
    }
}
