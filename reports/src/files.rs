//! The report files of a run: claimed before it starts, and written when it ends.

use std::path::{Path, PathBuf};

use trimaran_files::{Destination, Output, OutputError, is_same_file};
use trimaran_model::{Results, SCHEMA};

use crate::format::{Format, HTML, JSON, JUNIT};
use crate::github;

/// Where the user wants each report, if at all.
#[derive(Debug, Clone, Default)]
pub struct ReportPaths {
    /// The value of `--junit`.
    pub junit: Option<PathBuf>,
    /// The value of `--json`.
    pub json: Option<PathBuf>,
    /// The value of `--html`.
    pub html: Option<PathBuf>,
}

/// Why a report has no place to go.
#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    /// Its path cannot be written to, or holds a file of the user's.
    #[error(transparent)]
    Output(#[from] OutputError),
    /// Two reports were sent to one place.
    #[error("cannot write {what} to {}: {other} goes there too", path.display())]
    SharedPath {
        /// The name of the report.
        what: &'static str,
        /// The path that it was given.
        path: PathBuf,
        /// The name of the report that has that place already.
        other: &'static str,
    },
}

/// The places of a run's reports, none of which holds an earlier run's any more.
#[derive(Debug)]
pub struct ReportFiles {
    claims: Vec<Claim>,
}

#[derive(Debug)]
struct Claim {
    format: &'static Format,
    output: Output,
}

impl ReportFiles {
    /// Checks each path and puts a red report there which says that the run has not finished.
    /// However the run ends, no earlier report can then be taken for its own.
    pub fn claim(paths: ReportPaths) -> Result<ReportFiles, ReportError> {
        ReportFiles::claim_all(paths, None)
    }

    /// Like [`ReportFiles::claim`], but also spares the `parts` and the results of any other job.
    pub fn claim_for_merge(
        paths: ReportPaths,
        parts: &[PathBuf],
    ) -> Result<ReportFiles, ReportError> {
        ReportFiles::claim_all(paths, Some(parts))
    }

    /// Whether a report goes to stdout, where nothing else should then be printed.
    pub fn takes_stdout(&self) -> bool {
        let mut destinations = self.claims.iter().map(|claim| claim.output.destination());
        destinations.any(|destination| *destination == Destination::Stdout)
    }

    /// Writes the reports, and under GitHub Actions the job summary and the annotations.
    ///
    /// A report that cannot be written makes the run untrusted. That goes into the `results`, and
    /// the files that were written before it are written again, so that none of them is green.
    pub fn deliver(&self, results: &mut Results) {
        // What went into a stream cannot be taken back, so the streams come last.
        let (files, streams): (Vec<&Claim>, _) = self.claims.iter().partition(|c| c.is_file());
        let mut is_whole = true;
        for claim in files.iter().chain(&streams) {
            if let Err(error) = claim.write(results) {
                let earlier = results.error.take().map(|earlier| earlier + "\n");
                results.error = Some(format!("{}{error}", earlier.unwrap_or_default()));
                is_whole = false;
            }
        }
        if !is_whole {
            for claim in files {
                let _ = claim.write_red(results);
            }
        }
        github::publish(results);
    }

    /// Goes on past a path that is refused, since the others may hold green reports.
    fn claim_all(
        paths: ReportPaths,
        parts: Option<&[PathBuf]>,
    ) -> Result<ReportFiles, ReportError> {
        let mut files = ReportFiles { claims: Vec::new() };
        let mut outcome = Ok(());
        for (format, path) in [
            (&JUNIT, paths.junit),
            (&JSON, paths.json),
            (&HTML, paths.html),
        ] {
            if let Some(path) = path {
                outcome = outcome.and(files.add(format, path, parts));
            }
        }
        outcome.map(|()| files)
    }

    fn add(
        &mut self,
        format: &'static Format,
        path: PathBuf,
        parts: Option<&[PathBuf]>,
    ) -> Result<(), ReportError> {
        let output = Output::open(&path, format.output_kind())?;
        let destination = output.destination();
        let mut claims = self.claims.iter();
        if let Some(rival) = claims.find(|claim| claim.output.destination() == destination)
            && *destination != Destination::Discarded
        {
            let (what, other) = (format.name, rival.format.name);
            return Err(ReportError::SharedPath { what, path, other });
        }
        let claim = Claim { format, output };
        if claim.is_file() {
            if let Some(why) = parts.and_then(|parts| reason_to_spare(&path, parts)) {
                return Err(claim.output.occupied(why).into());
            }
            claim.write_red(&Results {
                schema: SCHEMA,
                merged: parts.is_some(),
                error: Some("it was killed, could not start, or is still going".to_owned()),
                ..Results::default()
            })?;
        }
        self.claims.push(claim);
        Ok(())
    }
}

impl Claim {
    fn is_file(&self) -> bool {
        matches!(self.output.destination(), Destination::File(_))
    }

    fn write(&self, results: &Results) -> Result<(), OutputError> {
        self.output.write(&self.format.render(results))
    }

    /// The report that is there may be green. If there is no room to replace it, it is removed,
    /// which may also make the room.
    fn write_red(&self, results: &Results) -> Result<(), OutputError> {
        match self.write(results) {
            Err(OutputError::Io { .. }) => {
                self.output.withdraw();
                self.write(results)
            }
            outcome => outcome,
        }
    }
}

/// Why a merge must keep the file at `path`, although Trimaran may have written it.
fn reason_to_spare(path: &Path, parts: &[PathBuf]) -> Option<&'static str> {
    if parts.iter().any(|part| is_same_file(part, path)) {
        return Some("it is an input of this command");
    }
    // In `--json parts/*.json`, the first part stands where the output should.
    let results = Results::from_json(JSON.document.read_unedited(path)?.as_bytes()).ok()?;
    (!results.merged).then_some("it holds the results of a job, and not an earlier merge")
}
