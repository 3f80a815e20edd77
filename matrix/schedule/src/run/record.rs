//! Turns judged trials into the cells of the result model.

use std::sync::atomic::Ordering;

use trimaran_cache::Digest;
use trimaran_files::{path_argument, paths};
use trimaran_model::{Cell, Detail, Phase, Reason, Status, excerpt};
use trimaran_process::{Ending, shell_line};
use trimaran_producers::Case;
use trimaran_targets::{Profile, Target};

use super::trial::{Fault, Trial};
use super::{Run, agreement, explain, judge};
use crate::plan::PlannedCase;

/// Starts the message of a cell that was skipped though no setting said so.
pub const NOT_RUN: &str = "not run: ";

/// How much of each of its texts a cell keeps: a failed one, and any other.
const OF_FAILURE: usize = 16 << 10;
const OF_SUCCESS: usize = 2 << 10;

/// Once the results hold this much text, later cells keep only a little, so memory stays bounded.
const TEXT_BUDGET: usize = 128 << 20;
const OVER_BUDGET: usize = 512;

impl Run<'_> {
    pub(super) fn record(&self, case: &Case, trials: &[Trial]) -> Vec<Cell> {
        if self.options.leaves_no_trace {
            return trials.iter().map(|t| self.judged_cell(case, t)).collect();
        }
        let findings = explain::findings(&self.builder.workers, trials);
        let record = |trial: &Trial| {
            let mut cell = self.judged_cell(case, trial);
            let folder = self.state.artifact_folder(&cell);
            self.state.forget_artifacts(&folder);
            let is_diverged = cell.reason == Some(Reason::Diverged);
            let mates = trials
                .iter()
                .filter(|other| is_diverged || std::ptr::eq(*other, trial));
            cell.detail.reproduce = self.reproduce(case, mates);
            if cell.status.is_bad() {
                cell.detail.notes = explain::notes(self.root(), case, trial);
                cell.detail.notes.extend_from_slice(&findings);
                cell.detail.artifacts = self.keep_artifacts(&folder, trial);
            }
            cell
        };
        trials.iter().map(record).collect()
    }

    pub(super) fn not_run(&self, planned: &PlannedCase, why: &str) -> Vec<Cell> {
        let why = &format!("{NOT_RUN}{why}");
        let cells = planned.cells.iter();
        let cells = cells.map(|c| {
            self.skipped_cell(&planned.case, self.tools[c.target].target(), c.profile, why)
        });
        cells.collect()
    }

    fn skipped_cell(&self, case: &Case, target: &Target, profile: Profile, why: &str) -> Cell {
        Cell {
            suite: case.suite.clone(),
            case: case.name.clone(),
            target: target.to_string(),
            profile: profile.to_string(),
            status: Status::Skipped,
            reason: None,
            build_cached: false,
            detail: Detail {
                file: self.as_seen_from_here(&self.root().join(&case.source)),
                message: why.to_owned(),
                ..Detail::default()
            },
        }
    }

    fn judged_cell(&self, case: &Case, trial: &Trial) -> Cell {
        let why = &trial
            .setup
            .skip
            .clone()
            .unwrap_or_else(|| format!("{NOT_RUN}interrupted"));
        let mut cell = self.skipped_cell(case, trial.tools.target(), trial.profile, why);
        cell.status = judge::status(trial);
        if cell.status == Status::Skipped {
            return cell;
        }
        let limit = match self.text_held.load(Ordering::Relaxed) {
            TEXT_BUDGET.. => OVER_BUDGET,
            _ if cell.status == Status::Passed => OF_SUCCESS,
            _ => OF_FAILURE,
        };
        cell.build_cached = trial.built().is_some_and(|built| built.cached);
        let detail = &mut cell.detail;
        detail.message.clear();
        detail.build_only = trial.built().is_some() && trial.run.is_none();
        detail.compared_with = trial.oracle;
        detail.output_digest =
            agreement::has_a_say(trial).then(|| Digest::of(&trial.output()).to_string());
        detail.attempts = trial.attempts;
        detail.timings = trial.timings;
        if let Some(run) = trial.finished() {
            detail.stdout = excerpt(&run.stdout, limit);
            detail.stderr = excerpt(&run.stderr, limit);
            match run.ending {
                Ending::Exited(code) => detail.exit_code = Some(code),
                Ending::Signalled(signal) => detail.signal = Some(signal.to_string()),
                Ending::TimedOut(_) | Ending::OutputLimit(_) => {}
            }
        }
        if let Some(fault) = fault_to_report(trial) {
            cell.reason = Some(fault.reason);
            detail.phase = Some(fault.phase);
            detail.message = match (cell.status, &trial.setup.xfail) {
                (Status::Xfailed, Some(why)) => format!("{why} ({})", fault.message),
                _ => fault.message,
            };
            detail.log = excerpt(fault.log.as_bytes(), limit);
            detail.diff = excerpt(fault.diff.as_bytes(), 2 * limit);
        }
        let texts = [&detail.stdout, &detail.stderr, &detail.log, &detail.diff];
        self.text_held
            .fetch_add(texts.map(String::len).iter().sum(), Ordering::Relaxed);
        cell
    }

    fn reproduce<'t>(&self, case: &Case, trials: impl Iterator<Item = &'t Trial<'t>>) -> String {
        let source = self.as_seen_from_here(&self.root().join(&case.source));
        let mut flags: Vec<[String; 2]> = Vec::new();
        for trial in trials {
            let target = ["--target".into(), trial.tools.target().to_string()];
            let profile = ["--profile".into(), trial.profile.to_string()];
            for flag in [target, profile] {
                flags.extend((!flags.contains(&flag)).then_some(flag));
            }
        }
        flags.sort_by(|a, b| b[0].cmp(&a[0]));
        flags.extend(
            self.options
                .names_suite
                .then(|| ["--suite".into(), case.suite.clone()]),
        );
        flags.extend(
            case.test
                .is_some()
                .then(|| ["--filter".into(), case.name.clone()]),
        );
        let source = [path_argument(source.as_ref()).display().to_string()];
        let words = [
            &self.options.command[..],
            &source,
            flags.as_flattened(),
            &self.options.flags,
        ];
        format!(
            "cd {} && {}",
            shell_line([&self.options.here]),
            shell_line(words.concat())
        )
    }

    pub(super) fn as_seen_from_here(&self, path: &std::path::Path) -> String {
        paths::relative(&self.options.here, path)
            .display()
            .to_string()
    }
}

fn fault_to_report(trial: &Trial) -> Option<Fault> {
    match &trial.setup.xfail {
        Some(why) if judge::passed_unexpectedly(trial) => {
            let message = format!("passed, but is marked `xfail = {why:?}`");
            Some(Fault::new(Reason::UnexpectedPass, Phase::Compare, message))
        }
        _ => trial.fault.clone().or(trial.earlier_fault.clone()),
    }
}
