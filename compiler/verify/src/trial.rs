//! Makes calls of a function in the interpreter.
//!
//! Each call is written as a test at the end of the function's file, and the program is checked
//! again. So what runs is the very text that a counterexample shows, and only a value that a
//! program could write is ever passed.

use std::io;

use trimaran_check::{Mode, Type};
use trimaran_eval::Replay;
use trimaran_tri::{Checked, Ending, Styling, Test, World, check_edited};

use crate::contract::Contract;
use crate::samples::{Sample, Sampler};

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

/// A contract's function, with a type for its type parameters.
pub struct Subject<'a> {
    pub contract: Contract<'a>,
    pub sampler: Sampler<'a>,
    /// Of its parameters.
    pub types: Vec<Type>,
    output: Type,
}

impl<'a> Subject<'a> {
    pub fn new(contract: &Contract<'a>, type_argument: &Type) -> Subject<'a> {
        let arguments = vec![type_argument.clone(); contract.function.type_parameters];
        Subject {
            contract: *contract,
            sampler: Sampler::new(contract),
            types: contract
                .parameter_types()
                .map(|it| it.substitute(&arguments))
                .collect(),
            output: contract.function.output.substitute(&arguments),
        }
    }

    /// The statements of a call.
    pub fn call(&self, arguments: &[Sample]) -> String {
        let function = self.contract.function;
        let is_generic = |ty: &Type| ty.mentions(&|it| matches!(it, Type::Param(_)));
        let (mut text, mut passed) = (String::new(), Vec::new());
        let (mut callee, name) = callee_path(&function.name);
        for ((&id, ty), argument) in function.params.iter().zip(&self.types).zip(arguments) {
            let (parameter, value) = (function.local(id), self.sampler.spell(argument, ty));
            let (is_inout, is_receiver) = (parameter.mode == Mode::Inout, parameter.name == "self");
            if !is_inout && !is_receiver && !is_generic(&parameter.ty) {
                passed.push(value);
                continue;
            }
            let variable = match &*parameter.name {
                "self" => "subject".to_owned(),
                own if own.is_empty() || own == name || own == "subject" => {
                    format!("argument{}", id.0)
                }
                own => own.to_owned(),
            };
            let mutable = if is_inout { "mut " } else { "" };
            let ty = self.sampler.spell_type(ty);
            text += &format!("let {mutable}{variable}: {ty} = {value}; ");
            if is_receiver {
                callee = format!("{variable}.{name}");
            } else {
                passed.push(if is_inout {
                    format!("&{variable}")
                } else {
                    variable
                });
            }
        }
        if is_generic(&function.output) && !self.contract.parameter_types().any(is_generic) {
            text += &format!("let _: {} = ", self.sampler.spell_type(&self.output));
        }
        format!("{text}{callee}({});", passed.join(", "))
    }

    /// Prepares these calls. The error is why they cannot be made.
    pub fn trials(&self, calls: &[String]) -> Result<Trials, String> {
        let mut text = self.source().to_owned();
        let clauses = self.contract.function.clauses.iter();
        let start = clauses.map(|it| it.span.start).min().unwrap_or_default();
        let end = self.contract.last_requires().map_or(start, |it| it.end);
        for (at, mark) in [(end, ADMITTED), (start, ENTERED)] {
            let mark = mark.escape_unicode();
            let clause = format!(" requires {{ std::io::eprint(\"{mark}\"); true }} ");
            text.insert_str(at as usize, &clause);
        }
        self.with_tests(text, calls)
    }

    /// The panic of a call of the function just as it is written.
    pub fn panic_of(&self, call: &str, fuel: u64) -> Result<Option<String>, String> {
        let trials = self.with_tests(self.source().to_owned(), &[call.to_owned()])?;
        Ok(match trials.execute(0, fuel)? {
            (Ending::Panicked(message), ..) => Some(message),
            _ => None,
        })
    }

    fn source(&self) -> &str {
        let sources = &self.contract.program().sources;
        &sources.file(self.contract.function.span.file).text
    }

    fn with_tests(&self, mut text: String, calls: &[String]) -> Result<Trials, String> {
        for (index, call) in calls.iter().enumerate() {
            text += &format!("\n#[test] fn {TEST_PREFIX}{index}() {{ {call} }}");
        }
        let checked = check_edited(self.contract.entry, self.contract.file, text);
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
}

/// How a function's own file names it without a receiver, and its bare name.
fn callee_path(full_name: &str) -> (String, &str) {
    let (owner, name) = full_name.rsplit_once("::").unwrap_or(("", full_name));
    let owner = owner.split('<').next().unwrap_or_default();
    let owner = owner.rsplit("::").next().unwrap_or_default();
    let is_type = owner.starts_with(char::is_uppercase)
        || ["f64", "bool", "char"].contains(&owner)
        || trimaran_check::IntType::named(owner).is_some();
    let path = if is_type {
        format!("{owner}::{name}")
    } else {
        name.to_owned()
    };
    (path, name)
}

/// Calls that are ready to run.
pub struct Trials {
    checked: Checked,
    tests: Vec<Test>,
}

impl Trials {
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
