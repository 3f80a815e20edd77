//! Looks for a call that breaks a contract, and makes it as simple as it can.

use std::collections::HashSet;

use trimaran_check::Type;

use crate::call::Caller;
use crate::contract::Contract;
use crate::samples::{Generator, Sample};
use crate::trial::{Outcome, Subject};
use crate::{Options, Verdict, VerifyError};

/// What one call may spend, in calls, turns of loops and copied elements.
const FUEL: u64 = 100_000;

/// How many calls are checked at a time.
const BATCH_SIZE: usize = 200;

/// How many arguments are drawn, at most, for each call that is wanted.
const DRAWS_PER_CASE: usize = 10;

/// After this many calls that ran too long, the rest would too.
const MAX_UNFINISHED: usize = 300;

const MAX_SHRINKING_BATCHES: usize = 150;

/// Its errors are the reason why the contract stays unchecked.
pub struct Tester<'a> {
    subject: Subject<'a>,
}

impl<'a> Tester<'a> {
    pub fn new(contract: &Contract<'a>, type_arguments: &[Type]) -> Result<Tester<'a>, String> {
        Subject::new(contract, type_arguments).map(|subject| Tester { subject })
    }

    /// Runs the prover's counterexample.
    pub fn confirm(&self, arguments: Vec<Sample>) -> Result<Verdict, VerifyError> {
        let call = self.subject.call(&arguments);
        let trials = self.subject.trials(std::slice::from_ref(&call));
        let verdict = match trials.and_then(|it| it.run(0, FUEL)) {
            Ok(Outcome::Panicked) => self.broken(arguments),
            Ok(_) => return Err(VerifyError::Disagreement { call }),
            Err(why) => Err(why),
        };
        verdict.map_err(|why| VerifyError::Unconfirmed { why })
    }

    /// `first` are arguments to start from, and `unproved` is why the prover has left this to do.
    pub fn test(
        &self,
        options: Options,
        first: Option<Vec<Sample>>,
        unproved: &'static str,
    ) -> Result<Verdict, String> {
        let Caller {
            contract,
            sampler,
            types,
            ..
        } = &self.subject.caller;
        let mut generator = Generator::new(sampler, contract.function, options.seed);
        let mut draws = 0..options.cases.saturating_mul(DRAWS_PER_CASE);
        let mut batch = Vec::from_iter(first);
        batch.extend(
            types
                .iter()
                .map(|it| sampler.simplest(it))
                .collect::<Option<Vec<_>>>(),
        );
        let (mut tried, mut passed) = (HashSet::new(), Vec::new());
        let (mut too_long, mut used_system) = (0, 0);

        while passed.len() < options.cases && too_long < MAX_UNFINISHED && !draws.is_empty() {
            let drawn = draws.by_ref().take(BATCH_SIZE);
            batch.extend(drawn.filter_map(|_| generator.arguments(types, &passed)));
            batch.retain(|arguments| tried.insert(self.subject.call(arguments)));
            let trials = self.subject.trials(&self.calls(&batch))?;
            for (index, arguments) in batch.drain(..).enumerate() {
                match trials.run(index, FUEL)? {
                    Outcome::Refused => {}
                    Outcome::Returned => passed.push(arguments),
                    Outcome::Panicked => return self.broken(arguments),
                    Outcome::TooLong => too_long += 1,
                    Outcome::UsedSystem => used_system += 1,
                }
                if passed.len() == options.cases {
                    break;
                }
            }
        }
        match (passed.len(), used_system, too_long) {
            (0, 1.., _) => Err("it uses the system, which made-up arguments must not".to_owned()),
            (0, _, 1..) => Err("each call of it ran too long".to_owned()),
            (0, ..) => Err(format!(
                "none of {} calls got past its `requires`",
                tried.len()
            )),
            (calls, ..) => Ok(Verdict::Tested {
                calls,
                unfinished: too_long + used_system,
                unproved,
            }),
        }
    }

    fn calls(&self, batch: &[Vec<Sample>]) -> Vec<String> {
        batch.iter().map(|it| self.subject.call(it)).collect()
    }

    fn broken(&self, arguments: Vec<Sample>) -> Result<Verdict, String> {
        let call = self.subject.call(&self.shrink(arguments)?);
        match self.subject.panic_of(&call, FUEL)? {
            Some(panic) => Ok(Verdict::Broken { call, panic }),
            None => Err(format!("`{call}` panicked only while it was being watched")),
        }
    }

    /// Takes the first simpler call that panics too, until there is none.
    fn shrink(&self, mut arguments: Vec<Sample>) -> Result<Vec<Sample>, String> {
        let Caller { sampler, types, .. } = &self.subject.caller;
        let mut tried = HashSet::from([self.subject.call(&arguments)]);
        for _ in 0..MAX_SHRINKING_BATCHES {
            let simpler = sampler.simpler_parts(&arguments, types).into_iter();
            let untried = simpler.filter(|it| !tried.contains(&self.subject.call(it)));
            let batch: Vec<_> = untried.take(BATCH_SIZE).collect();
            if batch.is_empty() {
                break;
            }
            let calls = self.calls(&batch);
            let trials = self.subject.trials(&calls)?;
            for (index, (candidate, call)) in batch.into_iter().zip(calls).enumerate() {
                if tried.insert(call) && matches!(trials.run(index, FUEL)?, Outcome::Panicked) {
                    arguments = candidate;
                    break;
                }
            }
        }
        Ok(arguments)
    }
}
