//! What the interpreter says a program must do.

use std::io;

use trimaran_tri::{Checked, Diagnostics, Ending, LibraryCheck, World};

use super::crashes;
use crate::Error;
use crate::harness::STEM;
use crate::subject::Discard;
use crate::symptom::{Failure, Symptom};

/// Far more than a generated program needs, and soon spent by a shrunk one that lost its exit.
const FUEL: u64 = 1_000_000;

pub struct Answer {
    pub stdout: Vec<u8>,
    pub panicked: bool,
    stderr: String,
    exit_code: u8,
}

pub enum NoAnswer {
    Discarded(Discard),
    Failed(Box<Failure>),
    /// Its files could not be written down.
    Scratch(Error),
}

pub fn ask(program: &str) -> Result<Answer, NoAnswer> {
    crashes::catch(|| interpret(program)).unwrap_or_else(|said| {
        let message = format!("the checker or the interpreter crashed: {said}");
        Err(NoAnswer::failed(Symptom::Crash, &message))
    })
}

fn interpret(program: &str) -> Result<Answer, NoAnswer> {
    let rejected = |error: String| {
        let message = format!(
            "the checker rejects it: {}",
            error.trim_start_matches("error: ")
        );
        NoAnswer::failed(Symptom::Rejected, &message)
    };
    let checked = check(program).map_err(|error| NoAnswer::Scratch(error.into()))?;
    let checked = checked.map_err(|errors| rejected(errors.to_string()))?;
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let ending = checked.eval(World {
        stdin: &mut io::empty(),
        stdout: &mut stdout,
        stderr: &mut stderr,
        arguments: Vec::new(),
        variables: Vec::new(),
        fuel: Some(FUEL),
    });
    let ending = ending.map_err(|refusal| rejected(refusal.to_string()))?;
    if matches!(&ending, Ending::Panicked(why) if why == "stack overflow" || why == "out of memory")
    {
        return Err(NoAnswer::Discarded(Discard::OutOfStack));
    }
    Ok(Answer {
        stdout,
        panicked: matches!(ending, Ending::Panicked(_)),
        stderr: String::from_utf8_lossy(&stderr).into_owned(),
        exit_code: ending
            .exit_code()
            .ok_or(NoAnswer::Discarded(Discard::TooLong))?,
    })
}

fn check(program: &str) -> io::Result<Result<Checked, Diagnostics>> {
    let case = super::case(program, None, "");
    if case.modules.is_empty() {
        return Ok(trimaran_tri::check_text(
            &file_name(),
            &case.program,
            LibraryCheck::Reached,
        ));
    }
    let folder = tempfile::tempdir()?;
    Ok(trimaran_tri::check(&case.write(&folder.path().join(STEM))?))
}

fn file_name() -> String {
    format!("{STEM}.tri")
}

impl Answer {
    /// The `//@` lines that ask for this ending. They leave the file's name out, so it may change.
    pub fn settings(&self) -> String {
        let mut settings = String::new();
        if self.exit_code != 0 {
            settings += &format!("//@ exit = {}\n", self.exit_code);
        }
        if !self.stderr.is_empty() {
            let name = file_name();
            let quote = |text: &str| serde_json::Value::from(text).to_string();
            let pieces: Vec<String> = self.stderr.split(&name).map(quote).collect();
            settings += &format!("//@ stderr = [{}]\n", pieces.join(", "));
        }
        settings
    }
}

impl NoAnswer {
    fn failed(symptom: fn(String) -> Symptom, message: &str) -> NoAnswer {
        NoAnswer::Failed(Failure::before_any_cell(symptom, message).into())
    }

    pub fn failure(self) -> Option<Box<Failure>> {
        match self {
            NoAnswer::Failed(failure) => Some(failure),
            NoAnswer::Discarded(_) | NoAnswer::Scratch(_) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_settings_that_hold_under_any_file_name() {
        let answer = ask("fn main() {\n    println(1);\n    panic(\"a \\\"b\\\"\");\n}\n");
        let answer = answer.ok().unwrap();
        assert_eq!(answer.stdout, b"1\n");
        assert_eq!(
            answer.settings(),
            "//@ exit = 101\n//@ stderr = [\"panic: a \\\"b\\\" at \", \":3:5\\n\"]\n"
        );
    }

    #[test]
    fn a_program_that_does_not_end_is_discarded() {
        let discard = |program| match ask(program) {
            Err(NoAnswer::Discarded(why)) => Some(why),
            _ => None,
        };
        assert_eq!(discard("fn main() { loop {} }"), Some(Discard::TooLong));
        let nested = format!("{}f(n){}", "1 + (".repeat(40), ")".repeat(40));
        let deep = format!("fn f(n: i64) -> i64 {{ {nested} }}\nfn main() {{ f(0); }}");
        assert_eq!(discard(&deep), Some(Discard::OutOfStack));
    }

    #[test]
    fn a_program_that_is_rejected_is_a_failure() {
        let failure = ask("fn main() { x }").err().unwrap().failure().unwrap();
        assert!(matches!(failure.symptom, Symptom::Rejected(_)));
    }
}
