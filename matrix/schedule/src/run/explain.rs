//! Likely causes of a failure.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;
use trimaran_model::Status;
use trimaran_process::Ending;
use trimaran_producers::{Case, Code};
use trimaran_worker::Workers;

use super::judge::status;
use super::trial::Trial;

const MOST_FINDINGS: usize = 10;

/// What the lint finds in a case that fails on only some targets, or that ran on only one.
pub fn findings(workers: &Workers, trials: &[Trial]) -> Vec<String> {
    let is_failed = |trial: &&Trial| status(trial) == Status::Failed;
    let failed: Vec<&Trial> = trials.iter().filter(is_failed).collect();
    let Some(first) = failed.first() else {
        return Vec::new();
    };
    let symptom = |t: &Trial| {
        (
            t.fault.as_ref().map(|f| f.message.clone()),
            t.output().into_owned(),
        )
    };
    let first_symptom = symptom(first);
    let shares_it = |trial: &Trial| {
        let on_its_target = failed
            .iter()
            .filter(|f| f.tools.target() == trial.tools.target());
        on_its_target
            .into_iter()
            .any(|f| symptom(f) == first_symptom)
    };
    let is_alone = trials
        .iter()
        .all(|t| t.tools.target() == first.tools.target());
    if !is_alone && trials.iter().all(shares_it) {
        return Vec::new();
    }
    let ir = first.unit.as_ref().and_then(|unit| unit.ir());
    let findings = ir.and_then(|ir| workers.lint(ir).ok()).unwrap_or_default();
    let shown = findings
        .iter()
        .take(MOST_FINDINGS)
        .map(|finding| format!("lint: {finding}"));
    let more = findings.len().saturating_sub(MOST_FINDINGS);
    let more = (more > 0).then(|| format!("lint: {more} more; `trimaran lint` shows them all"));
    shown.chain(more).collect()
}

pub fn notes(root: &Path, case: &Case, trial: &Trial) -> Vec<String> {
    let mut notes = Vec::new();
    let Some(run) = trial.finished() else {
        return notes;
    };
    if let Ending::TimedOut(_) = run.ending {
        notes.push(format!(
            "the limit is {} s, times the target's `timeout-factor` (4 under emulation); \
             `timeout` or --timeout changes it",
            trial.setup.timeout.as_secs_f64()
        ));
    }
    let is_emulated = trial
        .tools
        .runner
        .iter()
        .flatten()
        .any(|runner| runner.is_qemu());
    if is_emulated && (EXEC.is_match(&run.stderr) || starts_programs(root, case, trial)) {
        notes.push(
            "this program starts others. Under qemu-user, an exec of a foreign binary fails with \
             \"Exec format error\" unless the kernel's binfmt_misc knows the emulator \
             (`apt-get install qemu-user-binfmt`)"
                .into(),
        );
    }
    notes
}

static EXEC: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?-u)Exec format error|\b(?:f?exec[lv]p?e?|posix_spawnp?)\s*\(";
    Regex::new(pattern).expect("the pattern is valid")
});

fn starts_programs(root: &Path, case: &Case, trial: &Trial) -> bool {
    match trial.unit.as_ref().map(|unit| &unit.code) {
        Some(Code::Ir(code) | Code::C(code)) => EXEC.is_match(code),
        _ => fs::read(root.join(&case.source)).is_ok_and(|code| EXEC.is_match(&code)),
    }
}
