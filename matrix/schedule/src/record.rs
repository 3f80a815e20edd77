//! Turns judged cells into those of the result model.

use std::path::Path;
use std::sync::atomic::Ordering;

use trimaran_engine::{Built, BuiltCell, PlannedCell};
use trimaran_files::{path_argument, paths};
use trimaran_judge::{Fault, Observation, Verdict};
use trimaran_model::{Cell, Detail, Phase, Reason, Status, excerpt};
use trimaran_process::{Ending, interrupted, shell_line};

use crate::Run;
use crate::case::JudgedCell;
use crate::changed::{Pass, Standing};

/// How much of each of its texts a failed cell keeps.
const OF_FAILURE: usize = 16 << 10;
/// The same for a cell that passed.
const OF_SUCCESS: usize = 2 << 10;
const MOST_WARNINGS: usize = 50;

/// Once the results hold this much text, later cells keep only a little, so memory stays bounded.
const TEXT_BUDGET: usize = 128 << 20;
const OVER_BUDGET: usize = 512;

impl Run<'_> {
    /// Each of the `planned` cells that is not skipped is either `judged` or `unchanged`.
    pub(crate) fn record(
        &self,
        planned: &[PlannedCell],
        judged: &[JudgedCell],
        unchanged: &[(BuiltCell, Standing)],
    ) -> Vec<Cell> {
        let explains = !self.options.leaves_no_trace;
        let char_sign_matters = explains && !interrupted() && self.char_sign_matters(judged);
        let mut unrecorded = judged.iter();
        let mut cells = Vec::new();
        for planned in planned {
            let same = unchanged
                .iter()
                .find(|(it, _)| std::ptr::eq(it.planned, planned));
            if let Some((built, Standing { pass: Ok(pass), .. })) = same {
                cells.push(self.unchanged_cell(built, pass));
                continue;
            }
            let this = planned.is_built().then(|| unrecorded.next()).flatten();
            let mut cell = match this {
                // An interrupt looks like a tool's failure to the cells that it cuts short.
                Some(this) if this.verdict.status == Status::Error && interrupted() => {
                    self.not_run(planned, "interrupted")
                }
                Some(this) => self.judged_cell(this),
                None => self.unbuilt(planned),
            };
            if explains {
                let folder = self.state.artifact_folder(&cell);
                self.state.forget_artifacts(&folder);
                cell.detail.reproduce = if cell.reason == Some(Reason::Diverged) {
                    self.reproduce(judged.iter().map(|c| c.observed.planned()).collect())
                } else {
                    self.reproduce(vec![planned])
                };
                if let Some(this) = this.filter(|_| cell.status.is_bad()) {
                    cell.detail.char_sign_matters = char_sign_matters;
                    if self.options.repeat > 1 && cell.detail.attempts > 1 {
                        cell.detail
                            .notes
                            .push(format!("this was its run {}", cell.detail.attempts));
                    }
                    cell.detail.notes.extend(self.notes(this, judged));
                    cell.detail.artifacts = self.keep_artifacts(&folder, this);
                }
            }
            cells.push(cell);
        }
        cells
    }

    /// A cell that is skipped though no setting said so.
    pub(crate) fn not_run(&self, planned: &PlannedCell, why: &str) -> Cell {
        let mut cell = self.skipped(planned, format!("not run: {why}"));
        cell.detail.not_run = true;
        cell
    }

    fn unchanged_cell(&self, built: &BuiltCell, pass: &Pass) -> Cell {
        let mut cell = self.skipped(built.planned, String::new());
        cell.status = Status::Passed;
        cell.build_cached = built.program.as_ref().is_ok_and(Built::is_cached);
        let (output_digest, stdout) = pass.output.clone().unzip();
        let warnings = built
            .program
            .iter()
            .flat_map(|it| &it.warnings)
            .take(MOST_WARNINGS);
        cell.detail = Detail {
            unchanged: true,
            build_only: !built.runs(),
            compared_with: pass.compared_with,
            exit_code: pass.exit_code,
            output_digest,
            stdout: stdout.unwrap_or_default(),
            warnings: warnings
                .map(|it| excerpt(it.as_bytes(), OF_SUCCESS))
                .collect(),
            xfail: built.planned.xfail(),
            timings: built.timings,
            reproduce: self.reproduce(vec![built.planned]),
            ..cell.detail
        };
        cell
    }

    fn unbuilt(&self, planned: &PlannedCell) -> Cell {
        let setup = &planned.setup;
        let mut cell = self.skipped(planned, setup.skip.clone().unwrap_or_default());
        if let Some(why) = setup.unresolved.as_ref().filter(|_| setup.skip.is_none()) {
            let fault = Fault::new(Reason::Output, Phase::Compare, why);
            Verdict::of(Some(fault), None, false).record(&mut cell, OF_FAILURE);
        }
        cell
    }

    fn skipped(&self, planned: &PlannedCell, message: String) -> Cell {
        let case = &planned.case;
        Cell {
            suite: case.suite.clone(),
            case: case.name.clone(),
            target: planned.target().to_string(),
            profile: planned.profile.to_string(),
            status: Status::Skipped,
            reason: None,
            build_cached: false,
            detail: Detail {
                file: self.as_seen_from_here(&self.engine.root().join(&case.source)),
                message,
                ..Detail::default()
            },
        }
    }

    fn judged_cell(&self, JudgedCell { observed, verdict }: &JudgedCell) -> Cell {
        let limit = match self.text_held.load(Ordering::Relaxed) {
            TEXT_BUDGET.. => OVER_BUDGET,
            _ if verdict.status == Status::Passed => OF_SUCCESS,
            _ => OF_FAILURE,
        };
        let mut cell = self.skipped(observed.planned(), String::new());
        verdict.record(&mut cell, limit);
        let detail = &mut cell.detail;
        if let Ok(program) = &observed.built.program {
            cell.build_cached = program.is_cached();
            let most = if limit == OVER_BUDGET {
                1
            } else {
                MOST_WARNINGS
            };
            let warnings = program.warnings.iter().take(most);
            detail.warnings = warnings
                .map(|w| excerpt(w.as_bytes(), OF_SUCCESS))
                .collect();
        }
        detail.build_only = matches!(observed.observation, Observation::Built);
        detail.xfail = observed.planned().xfail();
        detail.attempts = observed.attempts;
        detail.timings = observed.built.timings;
        let mut answers = observed.oracles.reference.iter().flatten();
        detail.reference_timed_out = answers.any(|a| matches!(a.ending, Ending::TimedOut(_)));
        if let Observation::Ran(run) = &observed.observation {
            detail.stdout = excerpt(&run.stdout, limit);
            detail.stderr = excerpt(run.stderr.as_deref().unwrap_or_default(), limit);
            match run.ending {
                Ending::Exited(code) => detail.exit_code = Some(code),
                Ending::Signalled(signal) => detail.signal = Some(signal.to_string()),
                Ending::TimedOut(_) | Ending::OutputLimit(_) => {}
            }
        }
        if let Some(test) = self.engine.project_test(observed.planned()) {
            for text in [
                &mut detail.stdout,
                &mut detail.stderr,
                &mut detail.message,
                &mut detail.log,
            ] {
                *text = test.project.mirror.with_original_paths(text);
            }
        }
        let texts = [&detail.stdout, &detail.stderr, &detail.log, &detail.diff];
        let size = texts.into_iter().chain(&detail.warnings).map(String::len);
        self.text_held.fetch_add(size.sum(), Ordering::Relaxed);
        cell
    }

    /// The shell line that runs some cells of one case again.
    fn reproduce(&self, cells: Vec<&PlannedCell>) -> String {
        let (case, options) = (&cells[0].case, self.options);
        let mut flags: Vec<(&str, String)> = Vec::new();
        let targets = cells.iter().map(|c| ("--target", c.target().to_string()));
        let profiles = cells.iter().map(|c| ("--profile", c.profile.to_string()));
        for flag in targets.chain(profiles) {
            if !flags.contains(&flag) {
                flags.push(flag);
            }
        }
        if self.engine.config.suites.len() > 1 {
            flags.push(("--suite", case.suite.clone()));
        }
        flags.extend(options.project.clone().map(|kind| ("--project", kind)));
        if case.test.is_some() || case.is_of_project && !case.is_build() {
            flags.push(("--filter", globset::escape(&case.name)));
        }
        if options.repeat > 1 {
            flags.push(("--repeat", options.repeat.to_string()));
        }
        flags.extend(options.cc.clone().map(|cc| ("--cc", cc)));
        flags.extend(
            options
                .timeout
                .map(|t| ("--timeout", t.as_secs_f64().to_string())),
        );

        let source = self.as_seen_from_here(&self.engine.root().join(&case.source));
        let source = path_argument(source.as_ref()).display().to_string();
        let flags = flags
            .iter()
            .flat_map(|(flag, value)| [flag, value.as_str()]);
        let words = [&options.program, options.subcommand, &source];
        let command = shell_line(words.into_iter().chain(flags));
        format!("cd {} && {command}", shell_line([&options.here]))
    }

    pub(crate) fn as_seen_from_here(&self, path: &Path) -> String {
        let path = paths::relative(&self.options.here, path);
        if path.as_os_str().is_empty() {
            return ".".to_owned();
        }
        path.display().to_string()
    }
}
