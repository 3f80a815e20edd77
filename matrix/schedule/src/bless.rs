//! `--bless`: makes what a case printed its expected output.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fs, io};

use trimaran_cache::Digest;
use trimaran_engine::{ObservedCell, Oracles};
use trimaran_files::overwrite;
use trimaran_judge::{Fault, Observation, first_fault};
use trimaran_model::{Event, Oracle, Phase};
use trimaran_process::Ending;

use crate::Run;

pub(crate) struct Blessings {
    /// The usual targets and profiles that the run lacks. They may well print what a file holds now.
    absent: Vec<String>,
    /// For each file that a case claimed in this run: its contents, and whether they are new.
    claimed: Mutex<BTreeMap<PathBuf, (Digest, bool)>>,
}

impl Blessings {
    pub fn without(absent: Vec<String>) -> Blessings {
        let claimed = Mutex::default();
        Blessings { absent, claimed }
    }
}

impl Run<'_> {
    /// The expected files that the run has written.
    pub(crate) fn blessed(&self) -> Vec<String> {
        let claimed = self.blessings.claimed.lock().unwrap();
        let written = claimed.iter().filter(|(_, (_, is_new))| *is_new);
        written
            .map(|(file, _)| file.display().to_string())
            .collect()
    }

    /// Afterwards the cells are judged as ever, against whatever their expected file now holds.
    pub(crate) fn bless(&self, cells: &mut [ObservedCell]) {
        let Some(first) = cells.iter().find(needs_file) else {
            return;
        };
        if cells
            .iter()
            .any(|cell| cell.planned().setup.expected_text.is_some())
        {
            let is_stale = |cell: &ObservedCell| {
                let checks = cell.planned().expectations(&cell.oracles).checks;
                first_fault(&cell.observation, &checks).is_some()
            };
            if cells.iter().any(is_stale) {
                let name = &first.planned().case.name;
                let why =
                    "its expected output is looked up in a file, and only whole files are written";
                (self.observer)(Event::Warning(&format!("{name} is not blessed: {why}")));
            }
            return;
        }
        let outputs = match self.agreed_outputs(cells) {
            Ok(outputs) => outputs,
            Err(why) => {
                let warning = format!("{} is not blessed: {why}", first.planned().case.name);
                return (self.observer)(Event::Warning(&warning));
            }
        };
        for (file, output) in outputs {
            let written = self.claim(&file, &output);
            for cell in cells.iter_mut() {
                if cell.attempts == 0
                    || !needs_file(&&*cell)
                    || cell.planned().setup.expected != file
                {
                    continue;
                }
                match &written {
                    Ok(contents) => cell.oracles.expected = Some(Ok(contents.clone())),
                    Err(error) => {
                        let message = format!("cannot write {}: {error}", file.display());
                        let fault = Fault::toolchain(Phase::Run, &message);
                        cell.observation = Observation::Failed(fault);
                    }
                }
            }
        }
    }

    /// What each expected file is to hold, or why none may be written.
    fn agreed_outputs(&self, cells: &[ObservedCell]) -> Result<BTreeMap<PathBuf, Vec<u8>>, String> {
        let mut outputs = BTreeMap::new();
        for cell in cells.iter().filter(|c| c.planned().setup.xfail.is_none()) {
            let planned = cell.planned();
            let skip_exit = planned
                .setup
                .skip_exit
                .map(|code| Ending::Exited(code.into()));
            if cell
                .observation
                .run()
                .is_ok_and(|run| Some(run.ending) == skip_exit)
            {
                continue;
            }
            let but_for_the_file = planned.expectations(&Oracles {
                expected: None,
                ..cell.oracles.clone()
            });
            if first_fault(&cell.observation, &but_for_the_file.checks).is_some() {
                return Err("not all of its cells were built and ended as declared".into());
            }
            let Some(run) = cell.observation.run().ok().filter(|_| needs_file(&cell)) else {
                continue;
            };
            self.check_expected_file(cell)?;
            if let Some(doubt) = self.stdin_encoding(planned) {
                return Err(format!("{doubt}. If that is meant, write the file by hand"));
            }
            let (file, output) = (&planned.setup.expected, run.output());
            if *outputs
                .entry(file.clone())
                .or_insert_with(|| output.to_vec())
                != *output
            {
                return Err("its cells do not print the same".into());
            }
            let old = cell.oracles.expected.iter().flatten().next();
            let is_lost = old.is_some_and(|old| !old.is_empty() && **old != *output);
            if is_lost && !self.blessings.absent.is_empty() {
                return Err(format!(
                    "{} is only replaced by what all its cells print, and this run leaves out {}. \
                     Run without --target and --profile, or list yours in trimaran.toml",
                    file.display(),
                    self.blessings.absent.join(", ")
                ));
            }
        }
        Ok(outputs)
    }

    /// A slip in `expected` must not cost a source.
    fn check_expected_file(&self, cell: &ObservedCell) -> Result<(), &'static str> {
        let (root, planned) = (self.engine.root(), cell.planned());
        let real = |file: &PathBuf| root.join(file).canonicalize().ok();
        let Some(expected) = real(&planned.setup.expected) else {
            return Ok(());
        };
        let inputs = planned.setup.inputs(&planned.case, root);
        let headers = cell.built.program.iter().flat_map(|built| &built.headers);
        if inputs
            .iter()
            .chain(headers)
            .filter_map(real)
            .any(|input| input == expected)
        {
            return Err("its expected file is also one of its inputs");
        }
        let extension = expected.extension();
        if extension.is_some() && extension == planned.case.source.extension() {
            return Err("its expected file is named like a source");
        }
        Ok(())
    }

    /// Gives what the file holds from now on. Of cases that share a file, the first decides.
    fn claim(&self, file: &Path, output: &[u8]) -> io::Result<Arc<[u8]>> {
        let path = self.engine.root().join(file);
        let mut claimed = self.blessings.claimed.lock().unwrap();
        match claimed.get(file) {
            Some((digest, _)) if *digest == Digest::of(output) => return Ok(output.into()),
            Some(_) => return fs::read(path).map(Arc::from),
            None => {}
        }
        let is_new = fs::read(&path).ok().as_deref() != Some(output);
        if is_new {
            overwrite(&path, output)?;
        }
        claimed.insert(file.to_owned(), (Digest::of(output), is_new));
        Ok(output.into())
    }
}

fn needs_file(cell: &&ObservedCell) -> bool {
    matches!(cell.planned().oracle(), Oracle::Expected | Oracle::Nothing)
}
