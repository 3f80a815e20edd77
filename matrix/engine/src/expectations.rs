//! From a cell's settings to the checks that the judge applies.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use trimaran_config::{Compared, Declared, Values, XfailSetting};
use trimaran_judge::checks::Matcher;
use trimaran_judge::{Check, Expectations, Fault, checks};
use trimaran_model::{Phase, Xfail};
use trimaran_process::{Ending, Finished};
use trimaran_producers::Failure;
use trimaran_projects::Passing;

use crate::launch::refuse_pipe;
use crate::{BuiltCell, Engine, PlannedCell};

/// What a cell's checks need from files and other programs. An error says why it was not to be had.
#[derive(Clone, Default)]
pub struct Oracles {
    /// The expected stdout.
    pub expected: Option<Result<Arc<[u8]>, String>>,
    /// The reference's run.
    pub reference: Option<Result<Arc<Finished>, String>>,
    /// The text of a source that is meant not to compile, which its compiler may quote.
    pub source: String,
    /// The directives of `check`.
    pub check: Option<Matcher>,
    /// The program's assembly, and the directives of `check-asm`.
    pub check_asm: Option<checks::AssemblyMatches>,
    /// What its project means by passing, if it is a project's test.
    pub passing: Option<Passing>,
}

impl Engine {
    /// The oracles of some cells of one case. Each expected file is read once, and the reference
    /// runs once for each distinct way that the cells run.
    pub fn oracles(&self, cells: &[BuiltCell]) -> Vec<Oracles> {
        let (mut files, mut answers) = (HashMap::new(), HashMap::new());
        let mut all = Vec::new();
        for cell in cells {
            let PlannedCell { case, setup, .. } = cell.planned;
            let test = self.project_test(cell.planned);
            let mut oracles = Oracles {
                passing: test.map(|listed| listed.test().passing.clone()),
                ..Oracles::default()
            };
            let reads_source = !setup.compile_error.is_empty()
                || setup.check.is_some()
                || setup.check_asm.is_some();
            if reads_source {
                let source = fs::read(self.root().join(&case.source)).unwrap_or_default();
                let matcher = |prefix, what| self.matcher(cell.planned, &source, prefix, what);
                oracles.source = String::from_utf8_lossy(&source).into_owned();
                oracles.check = setup.check.as_ref().map(|prefix| matcher(prefix, "stdout"));
                if let (Some(prefix), Ok(_)) = (&setup.check_asm, &cell.program) {
                    oracles.check_asm = Some(checks::AssemblyMatches {
                        assembly: self.assembly_of(cell),
                        matcher: matcher(prefix, "the assembly"),
                    });
                }
            }
            if let Some(text) = &setup.expected_text {
                oracles.expected = Some(Ok(text.clone()));
            } else if cell.runs() && setup.has_expected && !setup.ignores_stdout {
                let read = || self.read_expected(&setup.expected);
                oracles.expected = Some(files.entry(&setup.expected).or_insert_with(read).clone());
            }
            if let Some(reference) = case.reference.as_ref().filter(|_| cell.runs()) {
                let planned = cell.planned;
                let values =
                    Values::new(self.root(), &case.source).on(planned.target(), planned.profile);
                let words =
                    values.with_tools(Some(planned.tools), |values| reference.words(values));
                let inputs = (&setup.args, &setup.env, &setup.stdin, &setup.copies);
                let how = (words.clone(), inputs, &setup.cwd, setup.merge_stderr);
                let ask = || {
                    let answer = self.run_reference(reference, &words?, setup);
                    answer.map(Arc::new).map_err(|error| error.to_string())
                };
                oracles.reference = Some(answers.entry(how).or_insert_with(ask).clone());
            }
            all.push(oracles);
        }
        all
    }

    fn assembly_of(&self, cell: &BuiltCell) -> Result<Arc<[u8]>, Box<Fault>> {
        let mut text = Vec::new();
        for unit in cell.unit.iter().flat_map(|unit| unit.with_pieces()) {
            let assembly = self.assembly(cell.planned.job(unit));
            let none =
                |failure: Failure| Box::new(Fault::toolchain(Phase::Codegen, &failure.story()));
            text.extend(assembly.map_err(none)?.bytes);
        }
        Ok(text.into())
    }

    /// An expected file's bytes, or why they cannot be read.
    pub fn read_expected(&self, file: &Path) -> Result<Arc<[u8]>, String> {
        let path = self.root().join(file);
        let bytes = refuse_pipe(&path).and_then(|()| fs::read(path));
        let explain = |error| format!("cannot read the expected file {}: {error}", file.display());
        bytes.map(Arc::from).map_err(explain)
    }
}

impl PlannedCell<'_> {
    fn panics_with(&self) -> Option<checks::PanicsWith> {
        let text = self
            .case
            .producer
            .expected_panic(self.case.test.as_ref()?)?;
        Some(checks::PanicsWith(text.to_owned()))
    }

    /// All that the cell is held against.
    pub fn expectations(&self, oracles: &Oracles) -> Expectations {
        let setup = &self.setup;
        let checks = if !setup.compile_error.is_empty() {
            vec![boxed(checks::FailsToCompile {
                texts: setup.compile_error.clone(),
                path: self.case.source.clone(),
                source: oracles.source.clone(),
            })]
        } else {
            let must_end_well = oracles.passing.as_ref().filter(|it| it.must_end_well);
            let of_run = [
                self.runner_worked(oracles).map(boxed),
                must_end_well.map(|_| boxed(checks::Inexcusable(checks::FollowsRules::default()))),
                must_end_well.map(|_| boxed(checks::Inexcusable(checks::ReportIsWhole))),
                setup.results.map(|_| boxed(checks::TestsPass)),
                match &oracles.passing {
                    Some(passing) => Some(boxed(follows_rules(passing))),
                    None => self.ends_as().map(boxed),
                },
                setup.results.map(|_| boxed(checks::ReportIsWhole)),
                self.matches_reference(oracles).map(boxed),
                oracles.check.clone().map(checks::StdoutMatches).map(boxed),
                self.panics_with().map(boxed),
                Some(boxed(checks::StderrContains(setup.stderr.clone()))),
                oracles
                    .expected
                    .clone()
                    .map(checks::PrintsExpected)
                    .map(boxed),
            ];
            let of_run = of_run.into_iter().flatten();
            let of_run = of_run.filter(|_| self.runner().is_some());
            let of_build = [
                Some(boxed(checks::Builds)),
                oracles.check_asm.clone().map(boxed),
            ];
            of_build.into_iter().flatten().chain(of_run).collect()
        };
        Expectations {
            checks,
            oracle: self.oracle(),
            xfail: self.xfail(),
            skip_exit: setup.skip_exit.map(i32::from),
            skip_patterns: oracles
                .passing
                .iter()
                .flat_map(|it| it.skip_patterns.clone())
                .collect(),
        }
    }

    /// The failure that its settings foresee.
    pub fn xfail(&self) -> Option<Xfail> {
        let XfailSetting { why, tests } = self.setup.xfail.clone()?;
        Some(Xfail {
            why,
            tests,
            on: self.setup.xfail_on.clone(),
        })
    }

    fn runner_worked(&self, oracles: &Oracles) -> Option<checks::RunnerWorked> {
        let own_codes = self.runner()?.capabilities().own_exit_codes.iter().copied();
        let reference = oracles.reference.iter().flatten().next();
        let is_meant = |code| {
            self.setup.declares_exit(code)
                || self.setup.skip_exit.map(i32::from) == Some(code)
                || reference.is_some_and(|answer| answer.ending == Ending::Exited(code))
        };

        Some(checks::RunnerWorked {
            own_codes: own_codes.filter(|&code| !is_meant(code)).collect(),
        })
    }

    /// A reference's exit code takes the place of the default 0.
    fn ends_as(&self) -> Option<checks::EndsAs> {
        let mut references = self.case.reference.iter();
        let has_default = !references.any(|r| r.compare.contains(&Compared::Exit));
        let default = has_default.then_some(Declared::Exit(0));
        Some(checks::EndsAs {
            declared: self.setup.ending.clone().or(default)?,
            trap_signals: self.target().trap_signals(),
        })
    }

    fn matches_reference(&self, oracles: &Oracles) -> Option<checks::MatchesReference> {
        let mut compare = self.case.reference.as_ref()?.compare.clone();
        compare.retain(|&what| what != Compared::Stdout || !self.setup.ignores_stdout);
        Some(checks::MatchesReference {
            answer: oracles.reference.clone()?,
            compare,
            declared: self.setup.ending.clone(),
            source_name: self.case.source.file_name()?.display().to_string(),
        })
    }
}

fn follows_rules(passing: &Passing) -> checks::FollowsRules {
    checks::FollowsRules {
        pass_patterns: passing.pass_patterns.clone(),
        fail_patterns: passing.fail_patterns.clone(),
        must_print: passing.must_print.clone(),
        inverted: passing.inverted,
        error_code: passing.error_code.map(i32::from),
    }
}

fn boxed(check: impl Check + 'static) -> Box<dyn Check> {
    Box::new(check)
}
