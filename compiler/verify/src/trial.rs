//! Makes calls of a function in the interpreter.
//!
//! Each call is written as a test at the end of the function's file, and the program is checked
//! again. So what runs is the very text that a counterexample shows, and only a value that a
//! program could write is ever passed.

use std::io;

use trimaran_check::{Callee, Expr, ExprKind, FunctionId, Instance, Program, Type};
use trimaran_eval::Replay;
use trimaran_tri::{Checked, Ending, Styling, Test, World, check_edited};

use crate::call::{Caller, Naming};
use crate::contract::Contract;
use crate::samples::Sample;

/// Starts the name of each test that is added.
const TEST_PREFIX: &str = "contract_trial_";

/// Go to stderr before the first `requires` and after the last. A panic between the two is the
/// caller's fault, and one after them the function's.
const ENTERED: char = '\u{1}';
const ADMITTED: char = '\u{2}';

pub enum Outcome {
    /// The arguments do not satisfy `requires`.
    Refused,
    Returned,
    Panicked,
    /// It ran out of fuel, stack or memory.
    TooLong,
    /// It was stopped where it would have read or changed something outside.
    UsedSystem,
}

/// An instance of a contract's function, with a way to call it that is known to work.
pub struct Subject<'a> {
    pub caller: Caller<'a>,
    /// The program with one such call.
    called: Checked,
    /// The function in that program.
    function: FunctionId,
}

impl<'a> Subject<'a> {
    /// The error is why it cannot be called with these type arguments.
    pub fn new(contract: &Contract<'a>, type_arguments: &[Type]) -> Result<Subject<'a>, String> {
        let mut caller = Caller::new(contract, type_arguments);
        let mut simplest = Vec::new();
        for (&id, ty) in contract.function.params.iter().zip(&caller.types) {
            let name = &contract.function.local(id).name;
            let no_value = || format!("no value can be made up for `{name}`");
            simplest.push(caller.sampler.simplest(ty).ok_or_else(no_value)?);
        }
        let mut first_error = None;
        for naming in Naming::SHORTEST_FIRST {
            caller.naming = naming;
            let trials = Trials::new(contract, contract.source(), &[caller.call(&simplest)]);
            match trials.and_then(|it| Ok((it.callee(&caller)?, it.checked))) {
                Ok((function, called)) => {
                    return Ok(Subject {
                        caller,
                        called,
                        function,
                    });
                }
                Err(why) => _ = first_error.get_or_insert(why),
            }
        }
        Err(first_error.unwrap_or_default())
    }

    /// The contract in a program that calls this instance. The checker picks impls, and reads the
    /// library, only for the instances that a program has.
    pub fn as_called(&self) -> Contract<'_> {
        Contract {
            checked: &self.called,
            function: self.called.program().function(self.function),
            ..self.caller.contract
        }
    }

    /// The statements of a call.
    pub fn call(&self, arguments: &[Sample]) -> String {
        self.caller.call(arguments)
    }

    /// Prepares these calls. The error is why they cannot be made.
    pub fn trials(&self, calls: &[String]) -> Result<Trials, String> {
        let contract = &self.caller.contract;
        let (mut text, start) = (contract.source(), contract.start_of_clauses());
        let end = contract.last_requires().map_or(start, |it| it.end);
        for (at, mark) in [(end, ADMITTED), (start, ENTERED)] {
            let statement = format!("std::io::eprint(\"{}\");", mark.escape_unicode());
            text.insert_str(at as usize, &requires(&statement));
        }
        Trials::new(contract, text, calls)
    }

    /// The panic of a call of the function just as it is written.
    pub fn panic_of(&self, call: &str, fuel: u64) -> Result<Option<String>, String> {
        let contract = &self.caller.contract;
        let trials = Trials::new(contract, contract.source(), &[call.to_owned()])?;
        Ok(match trials.execute(0, fuel)? {
            (Ending::Panicked(message), ..) => Some(message),
            _ => None,
        })
    }
}

/// Whether the program would compile with this statement in one more `requires` of the function.
pub fn accepts_requires(contract: &Contract, statement: &str) -> bool {
    let mut text = contract.source();
    text.insert_str(contract.start_of_clauses() as usize, &requires(statement));
    Trials::new(contract, text, &[]).is_ok()
}

/// A clause that runs the statement, and holds.
fn requires(statement: &str) -> String {
    format!(" requires {{ {statement} true }} ")
}

/// Calls that are ready to run.
pub struct Trials {
    checked: Checked,
    tests: Vec<Test>,
}

impl Trials {
    /// `text` takes the place of the contract's file.
    fn new(contract: &Contract, mut text: String, calls: &[String]) -> Result<Trials, String> {
        for (index, call) in calls.iter().enumerate() {
            text += &format!("\n#[test] fn {TEST_PREFIX}{index}() {{ {call} }}");
        }
        let checked = check_edited(contract.entry, contract.file, text);
        let checked = checked.map_err(|errors| {
            let rendered = errors.render(Styling::Plain);
            let first = rendered.lines().next().unwrap_or_default();
            format!(
                "a call of it cannot be written: {}",
                first.trim_start_matches("error: ")
            )
        })?;
        let added = checked
            .tests()
            .iter()
            .filter(|it| it.name.contains(TEST_PREFIX));
        Ok(Trials {
            tests: added.cloned().collect(),
            checked,
        })
    }

    /// The function that the calls run, if it is the very instance that `caller` means.
    fn callee(&self, caller: &Caller) -> Result<FunctionId, String> {
        fn find(expr: &Expr, program: &Program, caller: &Caller) -> Option<FunctionId> {
            if let ExprKind::Call(Callee::Function(callee), _) = &expr.kind {
                let Instance {
                    function,
                    arguments,
                } = program.resolve(callee, &[]);
                if program.function(function).span == caller.contract.function.span
                    && *arguments == caller.type_arguments
                {
                    return Some(function);
                }
            }
            let mut found = None;
            expr.for_each_child(&mut |it| found = found.or_else(|| find(it, program, caller)));
            found
        }
        let program = self.checked.program();
        let own = program.own_functions().map(|id| program.function(id));
        let mut added = own.filter(|it| it.name.contains(TEST_PREFIX));
        let found = added.find_map(|it| find(&it.body, program, caller));
        found.ok_or_else(|| "a call of it would run another function of its name".to_owned())
    }

    pub fn run(&self, index: usize, fuel: u64) -> Result<Outcome, String> {
        let (ending, stderr, used_system) = self.execute(index, fuel)?;
        Ok(match ending {
            _ if used_system => Outcome::UsedSystem,
            Ending::OutOfFuel => Outcome::TooLong,
            _ if !was_admitted(&stderr) => Outcome::Refused,
            Ending::Panicked(it) if it == "stack overflow" || it == "out of memory" => {
                Outcome::TooLong
            }
            Ending::Panicked(_) => Outcome::Panicked,
            Ending::Exited(_) => Outcome::Returned,
        })
    }

    /// With what it wrote to stderr, and whether it tried to use the system.
    fn execute(&self, index: usize, fuel: u64) -> Result<(Ending, Vec<u8>, bool), String> {
        // Made-up arguments must never reach a real file, and a replay of nothing has no answers.
        let nothing = Replay::new([]);
        let mut stderr = Vec::new();
        let world = World {
            stdin: &mut io::empty(),
            stdout: &mut io::sink(),
            stderr: &mut stderr,
            arguments: Vec::new(),
            variables: Vec::new(),
            fuel: Some(fuel),
        };
        let ending = self
            .checked
            .replay_test(&self.tests[index], world, nothing.clone());
        let ending = ending.map_err(|error| error.to_string())?;
        Ok((ending, stderr, nothing.divergence().is_some()))
    }
}

/// Whether the outermost call got past its `requires`, which may itself call the function.
fn was_admitted(stderr: &[u8]) -> bool {
    let mut depth = 0;
    stderr.iter().any(|&byte| {
        let mark = char::from(byte);
        depth += i32::from(mark == ENTERED) - i32::from(mark == ADMITTED);
        mark == ADMITTED && depth == 0
    })
}
