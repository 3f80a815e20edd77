//! Tri's own generated programs, held against the interpreter.

mod crashes;
pub(crate) mod gcc;
mod reference;

use std::ops::ControlFlow;

use trimaran_engine::TargetTools;
use trimaran_process::interrupted;
use trimaran_targets::Profile;

use self::reference::{Answer, NoAnswer};
use crate::Error;
use crate::harness::{Harness, verdict};
use crate::subject::{CaseFiles, Finding, Subject, Verdict};
use crate::symptom::{CellName, Failure, Symptom};

/// How many candidates one finding may cost. Each that does not end costs a whole timeout.
const MOST_CANDIDATES: u32 = 20_000;

const THROUGH_C: &str = "//@ codegen = \"c\"\n";

/// The programs of Tri's own generator.
pub struct TriPrograms<'a> {
    harness: Harness<'a>,
    /// The same with [gcc's tools](gcc::gcc_tools) alone, if there is a gcc.
    through_c: Option<Harness<'a>>,
}

impl<'a> TriPrograms<'a> {
    /// Starts nothing.
    pub fn new(mut harness: Harness<'a>, gcc: Option<&'a TargetTools>) -> TriPrograms<'a> {
        crashes::report_each_once();
        for language in &mut harness.languages {
            language.producer = crashes::guarded(language.producer.clone());
        }
        let through_c = gcc.map(|gcc| Harness {
            tools: std::slice::from_ref(gcc),
            languages: harness.languages.clone(),
            ..harness
        });
        TriPrograms { harness, through_c }
    }

    /// Runs a program in every cell, or only in the first in which a larger one has failed.
    fn judge(&self, program: &str, earlier: Option<&Failure>) -> Result<Verdict, Error> {
        let answer = match reference::ask(program) {
            Ok(answer) => answer,
            Err(NoAnswer::Scratch(error)) => return Err(error),
            Err(NoAnswer::Discarded(why)) => return Ok(Verdict::Discarded(why)),
            Err(NoAnswer::Failed(failure)) => return Ok(Verdict::Failed(program.into(), failure)),
        };
        let through_llvm = |only| {
            let cells = self
                .harness
                .run(&case(program, Some(&answer), ""), None, only)?;
            Ok::<_, Error>(verdict(program.as_bytes(), &cells))
        };
        let outcome = match (earlier, &self.through_c) {
            (Some(failure), Some(gcc)) if failure.is_through_c => judge_c(gcc, program, &answer)?,
            (Some(failure), _) => through_llvm(failure.cells.first())?,
            (None, None) => through_llvm(None)?,
            (None, Some(gcc)) => {
                // This comes first, while the cache still takes gcc's build of the runtime.
                let of_c = judge_c(gcc, program, &answer)?;
                match through_llvm(None)? {
                    Verdict::Agreed { .. } => of_c,
                    other => other,
                }
            }
        };
        Ok(match outcome {
            Verdict::Agreed { .. } => Verdict::Agreed {
                panicked: answer.panicked,
            },
            other => other,
        })
    }

    /// Gives the smallest program that fails in the same way in one cell, and updates the message.
    fn shrink(&self, program: &str, failure: &mut Failure) -> String {
        let mut candidates = 0..MOST_CANDIDATES;
        let mut still_fails = |candidate: &str| {
            if interrupted() || candidates.next().is_none() {
                return ControlFlow::Break(());
            }
            let again = match failure.cells.first() {
                None => reference::ask(candidate).err().and_then(NoAnswer::failure),
                Some(_) => match self.judge(candidate, Some(failure)) {
                    Ok(Verdict::Failed(_, again)) => Some(again),
                    _ => None,
                },
            };
            let again = again.filter(|again| again.symptom == failure.symptom);
            let is_kept = again.map(|again| failure.message = again.message).is_some();
            ControlFlow::Continue(is_kept)
        };
        let shrunk = trimaran_shrinker::shrink(program, &mut still_fails);
        // Most bugs need no modules, and show more plainly in one file.
        let merged = trimaran_generator::without_modules(&shrunk);
        if merged != shrunk && still_fails(&merged) == ControlFlow::Continue(true) {
            return trimaran_shrinker::shrink(&merged, still_fails);
        }
        shrunk
    }
}

impl Subject for TriPrograms<'_> {
    fn examine(&self, seed: u64) -> Result<Verdict, Error> {
        self.judge(&trimaran_generator::program(seed), None)
    }

    fn reduce(&self, seed: u64, program: Vec<u8>, mut failure: Failure) -> Finding {
        let program = String::from_utf8_lossy(&program);
        let program = match failure.symptom {
            // Only the generator vouches that it is well typed. A part of it may deserve the error.
            Symptom::Rejected(_) => program.into_owned(),
            _ => self.shrink(&program, &mut failure),
        };
        let mut remarks = format!("// Found by `trimaran fuzz --seed {seed} --count 1`.\n");
        if !failure.cells.is_empty() {
            remarks += &format!("// It failed with `{}`.\n", failure.flags().join(" "));
        }
        if failure.is_through_c {
            remarks += THROUGH_C;
        }
        let case = case(&program, reference::ask(&program).ok().as_ref(), &remarks);
        Finding { case, failure }
    }
}

/// One cell is enough, and an optimiser is what finds fault with C.
fn judge_c(gcc: &Harness, program: &str, answer: &Answer) -> Result<Verdict, Error> {
    let cell = CellName {
        target: gcc.tools[0].target().to_string(),
        profile: Profile::Release.to_string(),
    };
    let cells = gcc.run(&case(program, Some(answer), THROUGH_C), None, Some(&cell))?;
    let mut verdict = verdict(program.as_bytes(), &cells);
    if let Verdict::Failed(_, failure) = &mut verdict {
        failure.is_through_c = true;
    }
    Ok(verdict)
}

fn case(program: &str, answer: Option<&Answer>, remarks: &str) -> CaseFiles {
    let ending = answer.map(Answer::settings).unwrap_or_default();
    let (entry, modules) = trimaran_generator::files(program);
    let modules = modules
        .iter()
        .map(|it| (it.name.to_owned(), it.text.to_owned()));
    CaseFiles {
        extension: "tri".to_owned(),
        program: entry.into(),
        modules: modules.collect(),
        footer: format!("\n{remarks}//@ env = {{ TRI_CHECK_MEMORY = \"1\" }}\n{ending}"),
        expected: answer.map(|answer| answer.stdout.clone()),
    }
}
