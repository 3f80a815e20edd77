//! Programs from the user's generator, taken through one of their suites.

use std::path::{Path, PathBuf};

use trimaran_config::Suite;
use trimaran_files::extension_of;
use trimaran_model::{Cell, Phase, Reason, excerpt};
use trimaran_process::Command;
use trimaran_targets::Profile;

use crate::Error;
use crate::harness::{Harness, verdict};
use crate::subject::{CaseFiles, Discard, Finding, Subject, Verdict};
use crate::symptom::{CellName, Failure, Symptom};

const SEED: &str = "{seed}";

/// A cell that times out has hung, rather than been slow, if the first took under this share of it.
const QUICK: f64 = 0.05;

/// The programs that a user's generator prints.
pub struct OutsidePrograms<'a> {
    harness: Harness<'a>,
    command: Vec<String>,
    suite: &'a Suite,
    extension: String,
}

impl<'a> OutsidePrograms<'a> {
    /// Paths in `command` are meant from `here`.
    pub fn new(
        harness: Harness<'a>,
        command: &[String],
        here: &Path,
        suite: &str,
    ) -> Result<Self, Error> {
        if !command.iter().any(|word| word.contains(SEED)) {
            let message = format!("--generator needs `{SEED}`, or no program could be made again");
            return Err(Error::Generator(message));
        }
        let suite = suite_named(&harness.engine.config.suites, suite)?;
        harness.engine.prepare_suite(suite, &[])?;
        let root = &harness.engine.config.root;
        suite
            .front_end
            .iter()
            .try_for_each(|it| it.check_installed(root))?;
        suite
            .reference
            .iter()
            .try_for_each(|it| it.check_installed(root))?;
        let mut command = command.to_vec();
        for word in &mut command {
            let path: PathBuf = here.join(&word);
            if word.contains(['/', '.']) && path.is_file() {
                *word = path.display().to_string();
            }
        }
        Ok(OutsidePrograms {
            extension: extension_in(suite)?,
            harness,
            command,
            suite,
        })
    }

    /// It starts in an empty folder, since csmith for one leaves a file where it runs.
    fn generate(&self, seed: u64) -> Result<Vec<u8>, Error> {
        let words = self.command.iter();
        let words: Vec<String> = words.map(|w| w.replace(SEED, &seed.to_string())).collect();
        let context = &self.harness.engine.context;
        let folder = context.scratch()?;
        let command = Command::from_words(&words).dir(&folder);
        let problem = match context.supervisors.run(&command) {
            Err(error) => format!("did not run: {error}"),
            Ok(ran) if !ran.succeeded() => {
                format!("{}\n{}", ran.ending, excerpt(&ran.stderr, 4096))
            }
            Ok(ran) if ran.stdout.trim_ascii().is_empty() => "wrote nothing to stdout".to_owned(),
            Ok(ran) => return Ok(ran.stdout),
        };
        let message = format!("the generator `{command}` {problem}");
        Err(Error::Generator(message))
    }

    fn case(&self, program: Vec<u8>) -> CaseFiles {
        CaseFiles {
            extension: self.extension.clone(),
            program,
            footer: String::new(),
            expected: None,
            modules: Vec::new(),
        }
    }
}

impl Subject for OutsidePrograms<'_> {
    fn examine(&self, seed: u64) -> Result<Verdict, Error> {
        let case = self.case(self.generate(seed)?);
        // One cell goes ahead, so that a program which never ends costs one timeout and not all.
        let scout = CellName {
            target: self.harness.tools[0].target().to_string(),
            profile: Profile::Debug.to_string(),
        };
        let scout = self.harness.run(&case, Some(self.suite), Some(&scout))?;
        if scout.iter().any(did_not_end) {
            return Ok(Verdict::Discarded(Discard::TooLong));
        }
        let mut cells = self.harness.run(&case, Some(self.suite), None)?;
        let limit = QUICK * self.harness.timeout.as_secs_f64();
        let was_quick = scout.iter().all(|cell| cell.detail.timings.run < limit);
        let timed_out = cells.iter().any(did_not_end);
        cells.retain(|cell| was_quick || !did_not_end(cell));
        Ok(match verdict(&case.program, &cells) {
            Verdict::Agreed { .. } if timed_out => Verdict::Discarded(Discard::TooLong),
            verdict => verdict,
        })
    }

    /// Cutting a program in an unknown language could give it undefined behaviour, and with that
    /// a disagreement that is nobody's bug. So it is kept whole.
    fn reduce(&self, _: u64, program: Vec<u8>, mut failure: Failure) -> Finding {
        if failure.symptom == Symptom::Diverged {
            failure.message = "the cells do not print the same".to_owned();
        }
        let case = self.case(program);
        Finding { case, failure }
    }
}

fn did_not_end(cell: &Cell) -> bool {
    cell.detail.phase == Some(Phase::Run)
        && matches!(cell.reason, Some(Reason::Timeout | Reason::OutputLimit))
        || cell.detail.reference_timed_out
}

fn suite_named<'a>(suites: &'a [Suite], name: &str) -> Result<&'a Suite, Error> {
    let found = suites.iter().find(|suite| suite.name == name);
    Ok(found.ok_or_else(|| {
        let error = trimaran_config::Error::new(format!("trimaran.toml has no suite `{name}`"));
        error.suggest(name, suites.iter().map(|suite| suite.name.as_str()))
    })?)
}

/// Generated programs get the extension of the suite's cases.
fn extension_in(suite: &Suite) -> Result<String, Error> {
    let mut extensions = suite
        .cases
        .iter()
        .map(|glob| extension_of(glob.text.as_ref()));
    let is_plain = |text: &String| !text.is_empty() && text.chars().all(char::is_alphanumeric);
    Ok(extensions.find(is_plain).ok_or_else(|| {
        let error = suite.cases[0]
            .place
            .error("these `cases` name no extension");
        error.help("generated programs need one: add a glob such as \"found/*.c\"")
    })?)
}
