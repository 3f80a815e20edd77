//! Says of each contract of a Tri program that it is proved, tested or broken.
//!
//! A contract holds if its function never panics for arguments that satisfy its `requires`. The
//! `prover` asks Z3 about all arguments. Where it cannot decide, the `tester` tries `samples`. Only
//! a `trial` in the interpreter ever calls a contract broken.
//!
//! This crate never knows targets, LLVM or how a verdict is shown.

#![warn(missing_docs)]

mod call;
mod contract;
mod declaration;
mod generic;
mod prover;
mod samples;
mod tester;
mod trial;
mod z3;

pub use contract::{Contract, contracts_of};
use trimaran_tri::on_big_stack;
pub use z3::{Z3, Z3Error};

use crate::generic::Generic;
use crate::prover::{Finding, Goal};
use crate::tester::Tester;

/// How contracts are tested.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The same seed gives the same arguments.
    pub seed: u64,
    /// How many different calls should satisfy a contract's `requires`.
    pub cases: usize,
}

/// What is known of a contract.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// It holds for all arguments.
    Proved,
    /// It held in each call that was made.
    Tested {
        /// How many different calls satisfied its `requires` and ended.
        calls: usize,
        /// How many more ran too long or used the system.
        unfinished: usize,
        /// Why there is no proof.
        unproved: &'static str,
    },
    /// This call panics.
    Broken {
        /// Tri statements that can be pasted into the function's file.
        call: String,
        /// The panic's message and place.
        panic: String,
    },
    /// No arguments satisfy its `requires`, so every call panics.
    Unsatisfiable,
    /// It was not proved, and no call of it could be judged.
    Unchecked {
        /// What stood in the way of testing.
        why: String,
    },
}

/// Why nothing is known of a contract.
#[derive(Debug, thiserror::Error)]
pub enum VerifyError {
    /// Z3 did not answer.
    #[error(transparent)]
    Z3(#[from] Z3Error),
    /// One of the two has a bug.
    #[error("the prover says that `{call}` panics, but the interpreter does not")]
    Disagreement {
        /// The prover's counterexample.
        call: String,
    },
    /// The prover has a counterexample, which cannot be confirmed.
    #[error("the prover has found arguments for which it panics, but {why}")]
    Unconfirmed {
        /// What stood in the way of running it.
        why: String,
    },
}

/// Proves or tests one contract.
pub fn verify(contract: &Contract, z3: &Z3, options: Options) -> Result<Verdict, VerifyError> {
    on_big_stack(|| {
        let (finding, type_arguments) = if contract.function.type_parameters == 0 {
            (prover::prove(&Goal::of(contract), z3)?, Vec::new())
        } else {
            match Generic::new(contract) {
                Ok(generic) => generic.prove(z3)?,
                Err(why) => return Ok(Verdict::Unchecked { why }),
            }
        };
        let tester = || Tester::new(contract, &type_arguments);
        match finding {
            Finding::Proof => Ok(Verdict::Proved),
            Finding::Unsatisfiable => Ok(Verdict::Unsatisfiable),
            Finding::Counterexample(arguments) => match tester() {
                Ok(tester) => tester.confirm(arguments),
                Err(why) => Err(VerifyError::Unconfirmed { why }),
            },
            Finding::Undecided { why, admitted } => Ok(tester()
                .and_then(|tester| tester.test(options, admitted, why))
                .unwrap_or_else(|why| Verdict::Unchecked { why })),
        }
    })
}
