//! Proves the contract of a generic function for all of its type arguments.
//!
//! Only eight types are `Integer`, so such a parameter is given each in turn. Any other stands for
//! a type of which the prover knows nothing, and a path that calls one of its methods is not followed.

use trimaran_check::{IntType, Type};

use crate::contract::Contract;
use crate::prover::{self, Finding, Goal};
use crate::trial::{Subject, accepts_requires};
use crate::z3::{Z3, Z3Error};

/// The first is the one that a contract is tested with, unless another stands in the way of a proof.
const INTEGERS: [IntType; 8] = {
    use IntType::*;
    [I64, U64, I32, U32, I16, U16, I8, U8]
};

/// Each one more makes eight times as many proofs.
const MAX_INTEGER_PARAMETERS: usize = 2;

/// How many types are tried for the other parameters.
const MAX_STAND_INS: usize = 20;

/// A generic function that can be called.
pub struct Generic<'a> {
    contract: Contract<'a>,
    /// The positions of the type parameters that are `Integer`.
    integers: Vec<usize>,
    /// The first type arguments that were found to meet its bounds.
    usual: Vec<Type>,
}

impl<'a> Generic<'a> {
    /// The error is why it cannot be called.
    pub fn new(contract: &Contract<'a>) -> Result<Generic<'a>, String> {
        let parameters = contract.declaration().type_parameters;
        // Only a parameter that is `Integer` takes a literal, by whatever bound it has that trait.
        let is_integer = |&index: &usize| {
            accepts_requires(contract, &format!("let _: {} = 0;", parameters[index]))
        };
        let integers: Vec<_> = (0..parameters.len()).filter(is_integer).collect();
        let mut first_error = None;
        for stand_in in stand_ins(contract) {
            let mut usual = vec![stand_in; parameters.len()];
            integers.iter().for_each(|&index| usual[index] = Type::I64);
            let Err(why) = Subject::new(contract, &usual) else {
                return Ok(Generic {
                    contract: *contract,
                    integers,
                    usual,
                });
            };
            first_error.get_or_insert(why);
        }
        Err(first_error.unwrap_or_default())
    }

    /// With the type arguments that the finding is about.
    pub fn prove(self, z3: &Z3) -> Result<(Finding, Vec<Type>), Z3Error> {
        let undecided = |why| Finding::Undecided {
            why,
            admitted: None,
        };
        if self.integers.len() > MAX_INTEGER_PARAMETERS {
            let why = "it has more than two type parameters that are `Integer`";
            return Ok((undecided(why), self.usual));
        }
        // `requires n < 0` admits no `u8`, which is no fault as long as it admits something.
        let mut of_all = Finding::Unsatisfiable;
        for type_arguments in self.instances() {
            let Ok(subject) = Subject::new(&self.contract, &type_arguments) else {
                let why = "it cannot be called with each integer type";
                return Ok((undecided(why), self.usual));
            };
            let goal = Goal {
                contract: subject.as_called(),
                type_arguments: &type_arguments,
                known: &self.integers,
            };
            match prover::prove(&goal, z3)? {
                Finding::Proof => of_all = Finding::Proof,
                Finding::Unsatisfiable => {}
                other => return Ok((other, type_arguments)),
            }
        }
        Ok((of_all, self.usual))
    }

    /// The type arguments with each choice of integers.
    fn instances(&self) -> Vec<Vec<Type>> {
        let mut instances = vec![self.usual.clone()];
        for &index in &self.integers {
            let with_each_integer = |arguments: Vec<Type>| {
                INTEGERS.map(|int| {
                    let mut arguments = arguments.clone();
                    arguments[index] = Type::Int(int);
                    arguments
                })
            };
            instances = instances.into_iter().flat_map(with_each_integer).collect();
        }
        instances
    }
}

/// Some built-in types, and then the program's own in the order in which it uses them.
fn stand_ins(contract: &Contract) -> Vec<Type> {
    let program = contract.program();
    let mut types = vec![Type::I64, Type::String, Type::Float];
    for function in program.own_functions().map(|id| program.function(id)) {
        for ty in function.locals.iter().map(|local| &local.ty) {
            let is_own = matches!(ty, Type::Adt(id, arguments)
                if arguments.is_empty() && !program.is_library(program.adt(*id).file));
            if is_own && !types.contains(ty) && types.len() < MAX_STAND_INS {
                types.push(ty.clone());
            }
        }
    }
    types
}
