//! Runs the `z3` program on SMT-LIB text.

use std::io;

/// Z3's own count of steps, which unlike a clock gives the same answer on a busy machine.
const MAX_STEPS: u64 = 4_000_000;

/// Some of its procedures count no steps.
const MAX_SECONDS: u64 = 30;

/// The `z3` on the `PATH`, which has answered once.
#[derive(Debug)]
pub struct Z3(());

/// Why Z3 gave no answer.
#[derive(Debug, thiserror::Error)]
pub enum Z3Error {
    /// It is not installed.
    #[error(
        "`verify` needs the prover Z3, and there is no `z3` on the PATH\n\
         help: sudo apt-get install z3"
    )]
    Missing,
    /// It could not be started.
    #[error("cannot run `z3`: {0}")]
    Io(io::Error),
    /// It said something that is no answer.
    #[error("`z3` gave no answer, but said: {said}")]
    Nonsense {
        /// The start of its output.
        said: String,
    },
}

#[derive(Debug, PartialEq)]
pub(crate) enum Answer {
    /// With the value of each constant that was asked for. A `Bool` is 0 or 1, and a bit vector is
    /// unsigned.
    Satisfiable(Vec<i128>),
    Unsatisfiable,
    Unknown,
}

impl Z3 {
    /// Makes sure that it is there, and that it tells true from false.
    pub fn find() -> Result<Z3, Z3Error> {
        let z3 = Z3(());
        match z3.solve("(declare-const x Int)(assert (= (+ x 2) 1))", &["x"])? {
            Answer::Satisfiable(values) if values == [-1] => Ok(z3),
            other => Err(nonsense(&format!("{other:?}, of `x + 2 = 1`"))),
        }
    }

    pub(crate) fn solve(&self, assertions: &str, wanted: &[&str]) -> Result<Answer, Z3Error> {
        let mut script = format!("{assertions}\n(check-sat)\n");
        for name in wanted {
            script += &format!("(get-value ({name}))\n");
        }
        let limits = [format!("-T:{MAX_SECONDS}"), format!("rlimit={MAX_STEPS}")];
        let z3 = duct::cmd!("z3", "-in", &limits[0], &limits[1]).stdin_bytes(script);
        // Without a model, each `get-value` is an error.
        let output = z3.stderr_to_stdout().stdout_capture().unchecked().run();
        let output = output.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Z3Error::Missing,
            _ => Z3Error::Io(error),
        })?;
        let said = String::from_utf8_lossy(&output.stdout);
        parse(&said, wanted.len()).ok_or_else(|| nonsense(&said))
    }
}

fn nonsense(said: &str) -> Z3Error {
    let said = said.lines().take(3).collect::<Vec<_>>().join(" ");
    Z3Error::Nonsense { said }
}

/// The verdict must come first: Z3 skips an assertion that it has complained of.
fn parse(said: &str, count: usize) -> Option<Answer> {
    let (verdict, model) = said.split_once('\n')?;
    match verdict.trim() {
        "unsat" => Some(Answer::Unsatisfiable),
        "unknown" | "timeout" => Some(Answer::Unknown),
        "sat" => {
            let values: Option<Vec<_>> = model.split("((").skip(1).map(value).collect();
            values
                .filter(|it| it.len() == count)
                .map(Answer::Satisfiable)
        }
        error if error.contains("resource limit") => Some(Answer::Unknown),
        _ => None,
    }
}

/// From such as `x #x0f))` or `x (- 3)))`.
fn value(pair: &str) -> Option<i128> {
    let words = pair.split([' ', '\n', '\r', '(', ')']);
    match words.filter(|it| !it.is_empty()).collect::<Vec<_>>()[..] {
        [_, "false"] => Some(0),
        [_, "true"] => Some(1),
        [_, "-", digits] => digits.parse::<i128>().ok().map(|it| -it),
        [_, number] => match number.strip_prefix("#x") {
            Some(digits) => i128::from_str_radix(digits, 16).ok(),
            None => number.parse().ok(),
        },
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_after_a_complaint_is_none() {
        assert_eq!(parse("(error \"unknown constant\")\nunsat\n", 0), None);
        assert_eq!(parse("", 0), None);
        assert_eq!(parse("sat\n((a 1))\n", 2), None);
        let model = parse("sat\n((a (- 3)))\n((b\n #xff))\n((c true))\n", 3);
        assert_eq!(model, Some(Answer::Satisfiable(vec![-3, 255, 1])));
    }
}
