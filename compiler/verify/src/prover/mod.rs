//! Asks Z3 whether any arguments break a contract.
//!
//! The function is executed on unknown arguments, along all paths at once, with its callees inlined
//! and its loops unrolled. Each path ends in one of three ways: it returns, it panics, or it meets
//! something that is not modelled. A proof is that no arguments take a path of the last two kinds.
//! So whatever is missing here can cost a proof, but never give one.

mod calls;
mod execution;
mod expressions;
mod formula;
mod integers;
mod operators;
mod patterns;
mod symbolic;

use trimaran_check::Type;

use self::execution::{Execution, Obstacle};
use self::formula::{Formula, Term};
use self::integers::Theory;
use crate::contract::Contract;
use crate::samples::{Sample, Sampler};
use crate::z3::{Answer, Z3, Z3Error};

/// How often a loop is unrolled and a function inlined into itself. The next bound is tried only if
/// some arguments get past this one. The last is enough for a loop over 64 bits.
const BOUNDS: [usize; 3] = [2, 12, LAST_BOUND];
const LAST_BOUND: usize = 70;

/// One instance of a contract's function, which the contract's program must have.
pub struct Goal<'a> {
    pub contract: Contract<'a>,
    pub type_arguments: &'a [Type],
    /// The positions of those that a proof may rest on. It holds for any type in the others' place.
    pub known: &'a [usize],
}

impl<'a> Goal<'a> {
    /// For a function that is not generic.
    pub fn of(contract: &Contract<'a>) -> Goal<'a> {
        Goal {
            contract: *contract,
            type_arguments: &[],
            known: &[],
        }
    }

    /// The known type arguments, with the parameter itself in place of each other one.
    fn known_types(&self) -> impl Iterator<Item = Type> {
        self.type_arguments.iter().enumerate().map(|(index, ty)| {
            if self.known.contains(&index) {
                ty.clone()
            } else {
                Type::Param(index as u32)
            }
        })
    }
}

pub enum Finding {
    Proof,
    Unsatisfiable,
    Counterexample(Vec<Sample>),
    Undecided {
        why: &'static str,
        /// Arguments that get as far as the prover could see.
        admitted: Option<Vec<Sample>>,
    },
}

enum Attempt {
    Finding(Finding),
    /// With arguments that get past the bound.
    NeedsHigherBound(Option<Vec<Sample>>),
    NeedsOtherTheory,
}

pub fn prove(goal: &Goal, z3: &Z3) -> Result<Finding, Z3Error> {
    let mut past_bound = None;
    let mut why = "Z3 gave up";
    'bounds: for bound in BOUNDS {
        // Z3 is much better at multiplying numbers than bits.
        for theory in [Theory::Numbers, Theory::Bits] {
            match attempt(goal, z3, theory, bound)? {
                Attempt::Finding(finding) => return Ok(finding),
                Attempt::NeedsHigherBound(admitted) => {
                    (why, past_bound) = (Obstacle::Bound.describe(), admitted.or(past_bound));
                    continue 'bounds;
                }
                Attempt::NeedsOtherTheory => {}
            }
        }
        break;
    }
    Ok(Finding::Undecided {
        why,
        admitted: past_bound,
    })
}

fn attempt(goal: &Goal, z3: &Z3, theory: Theory, bound: usize) -> Result<Attempt, Z3Error> {
    let mut run = Execution::of(goal, theory, bound);
    if run.obstacles.iter().any(|(it, _)| *it == Obstacle::Theory) {
        return Ok(Attempt::NeedsOtherTheory);
    }
    let (obstacles, blocked): (Vec<_>, Vec<_>) = run.obstacles.iter().cloned().unzip();
    let is_blocked = run.formula.any(&blocked);
    let arguments_in = |values: &[i128]| -> Option<Vec<Sample>> {
        let sampler = Sampler::new(&goal.contract);
        let arguments = run.arguments.iter().zip(goal.contract.parameter_types());
        arguments
            .map(|(it, ty)| (it, ty.substitute(goal.type_arguments)))
            .map(|(it, ty)| it.in_model(&run.formula, values, &ty, &sampler))
            .collect()
    };

    // Looking for a panic in so large a formula is slow, and wasted unless a proof can follow.
    if bound == LAST_BOUND && solve(z3, &run.formula, &is_blocked, &[])? != Answer::Unsatisfiable {
        return Ok(Attempt::NeedsHigherBound(None));
    }
    match solve(z3, &run.formula, &run.panics, &[])? {
        Answer::Unsatisfiable => {}
        Answer::Unknown => return Ok(Attempt::NeedsOtherTheory),
        Answer::Satisfiable(values) => {
            let unwritable = Finding::Undecided {
                why: Obstacle::Type.describe(),
                admitted: None,
            };
            let found = arguments_in(&values).map_or(unwritable, Finding::Counterexample);
            return Ok(Attempt::Finding(found));
        }
    }
    match solve(z3, &run.formula, &is_blocked, &blocked)? {
        Answer::Unsatisfiable => {}
        Answer::Unknown => return Ok(Attempt::NeedsOtherTheory),
        Answer::Satisfiable(values) => {
            let is_met = &values[values.len() - blocked.len()..];
            let met = obstacles
                .iter()
                .zip(is_met)
                .find(|(_, is_met)| **is_met == 1);
            let admitted = arguments_in(&values);
            return Ok(match met.map_or(Obstacle::Size, |(it, _)| *it) {
                Obstacle::Bound => Attempt::NeedsHigherBound(admitted),
                other => Attempt::Finding(Finding::Undecided {
                    why: other.describe(),
                    admitted,
                }),
            });
        }
    }
    // A contract that admits nothing would be true for no good reason.
    Ok(match solve(z3, &run.formula, &run.admitted, &[])? {
        Answer::Satisfiable(_) => Attempt::Finding(Finding::Proof),
        Answer::Unsatisfiable => Attempt::Finding(Finding::Unsatisfiable),
        Answer::Unknown => Attempt::NeedsOtherTheory,
    })
}

/// A model has the values of the formula's unknowns, and then those of `watched`.
fn solve(z3: &Z3, formula: &Formula, goal: &Term, watched: &[Term]) -> Result<Answer, Z3Error> {
    if *goal == Term::FALSE {
        return Ok(Answer::Unsatisfiable);
    }
    let wanted = formula.unknowns.iter().chain(watched);
    let wanted: Vec<&str> = wanted.map(Term::text).collect();
    z3.solve(&format!("{}(assert {goal})", formula.text()), &wanted)
}
