//! `--bless`: makes what a case printed its expected output.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fs, io};

use trimaran_cache::Digest;
use trimaran_config::Compared;
use trimaran_files::replace_file;
use trimaran_model::Event;
use trimaran_producers::Case;

use super::trial::{Trial, Trouble};
use super::{Run, judge};

/// For each file that a case claimed in this run: its contents, and whether they are new.
#[derive(Default)]
pub struct Blessings(Mutex<BTreeMap<PathBuf, (Digest, bool)>>);

impl Blessings {
    pub fn written(&self) -> Vec<String> {
        let claimed = self.0.lock().unwrap();
        let written = claimed.iter().filter(|(_, (_, is_new))| *is_new);
        written
            .map(|(file, _)| file.display().to_string())
            .collect()
    }
}

impl Run<'_> {
    /// Afterwards the cells are judged as ever, against whatever their expected file now holds.
    pub(super) fn bless(&self, case: &Case, trials: &mut [Trial]) {
        let has_reference = case
            .reference
            .iter()
            .any(|r| r.compare.contains(&Compared::Stdout));
        let needs_file = |trial: &Trial| trial.setup.has_expected || !has_reference;
        if case.test.is_some() || !trials.iter().any(|t| t.setup.runs() && needs_file(t)) {
            return;
        }
        let outputs = match agreed_outputs(self.root(), case, trials) {
            Ok(outputs) => outputs,
            Err(why) => {
                return (self.observer)(Event::Warning(&format!(
                    "{} is not blessed: {why}",
                    case.name
                )));
            }
        };
        for (file, output) in outputs {
            let written = self.claim(&file, &output);
            for trial in trials
                .iter_mut()
                .filter(|t| t.run.is_some() && t.setup.expected == file)
            {
                match &written {
                    Ok(contents) => trial.expected = Some(Ok(contents.clone())),
                    Err(error) => {
                        let message = format!("cannot write {}: {error}", file.display());
                        trial.run = Some(Err(Trouble::Toolchain(message)));
                    }
                }
            }
        }
    }

    /// Gives what the file holds from now on. Of cases that share a file, the first decides.
    fn claim(&self, file: &Path, output: &[u8]) -> io::Result<Arc<[u8]>> {
        let path = self.root().join(file);
        let mut claimed = self.blessings.0.lock().unwrap();
        if let Some((digest, _)) = claimed.get(file) {
            return match *digest == Digest::of(output) {
                true => Ok(output.into()),
                false => fs::read(path).map(Arc::from),
            };
        }
        let is_new = fs::read(&path).ok().as_deref() != Some(output);
        if is_new {
            let mode = fs::metadata(&path).map_or(0o666, |old| old.permissions().mode());
            replace_file(&path, output, mode)?;
        }
        claimed.insert(file.to_owned(), (Digest::of(output), is_new));
        Ok(output.into())
    }
}

fn agreed_outputs(
    root: &Path,
    case: &Case,
    trials: &[Trial],
) -> Result<BTreeMap<PathBuf, Vec<u8>>, &'static str> {
    let mut outputs = BTreeMap::new();
    for trial in trials.iter().filter(|trial| trial.setup.xfail.is_none()) {
        if judge::behaviour(case, trial).is_err() {
            return Err("not all of its cells were built and ended as declared");
        }
        let real = |file: &PathBuf| root.join(file).canonicalize().ok();
        let expected = real(&trial.setup.expected);
        let mut inputs = trial.setup.inputs(case, root);
        inputs.extend(
            trial
                .built()
                .into_iter()
                .flat_map(|built| built.headers.clone()),
        );
        if expected.is_some() && inputs.iter().any(|input| real(input) == expected) {
            return Err("its expected file is also one of its inputs");
        }
        let is_like_source = |file: &PathBuf| {
            file.extension()
                .is_some_and(|it| Some(it) == case.source.extension())
        };
        if expected.as_ref().is_some_and(is_like_source) {
            return Err("its expected file is named like a source");
        }
        if trial.finished().is_some() {
            let output = trial.output();
            let agreed = outputs.entry(trial.setup.expected.clone());
            if *agreed.or_insert_with(|| output.to_vec()) != *output {
                return Err("its cells do not print the same");
            }
        }
    }
    Ok(outputs)
}
