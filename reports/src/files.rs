//! The report files of a run: claimed before it starts, and written when it ends.

use std::fs::{self, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use trimaran_model::{Results, SCHEMA, json};

use crate::destination::{Destination, same_file};
use crate::{github, html, junit};

/// The endings of the files that a run reads.
const INPUT_ENDINGS: [&str; 9] = [
    ".tri",
    ".c",
    ".h",
    ".ll",
    ".bc",
    ".expected",
    "expected.txt",
    ".stdin",
    ".toml",
];

#[derive(Debug, Clone, Default)]
pub struct ReportPaths {
    pub junit: Option<PathBuf>,
    pub json: Option<PathBuf>,
    pub html: Option<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot write {what} to {}: {why}", path.display())]
pub struct ReportError {
    what: &'static str,
    path: PathBuf,
    why: io::Error,
}

#[derive(Debug)]
pub struct ReportFiles {
    claims: Vec<Claim>,
    is_merge: bool,
}

#[derive(Debug)]
struct Claim {
    format: Format,
    path: PathBuf,
    destination: Destination,
}

impl ReportPaths {
    /// Whether one of them holds something that is no earlier report.
    pub fn cover_other_files(&self) -> bool {
        let wanted = [
            (Format::Junit, &self.junit),
            (Format::Json, &self.json),
            (Format::Html, &self.html),
        ];
        wanted.into_iter().any(|(format, path)| {
            let existing = path.as_ref().filter(|path| path.is_file());
            existing.is_some_and(|path| {
                !fs::File::open(path)
                    .and_then(start_of)
                    .is_ok_and(|s| s.starts_with(format.signature()))
            })
        })
    }
}

fn start_of(file: fs::File) -> io::Result<String> {
    let mut start = Vec::new();
    file.take(512).read_to_end(&mut start)?;
    Ok(String::from_utf8_lossy(&start).into_owned())
}

impl ReportFiles {
    /// Checks each path and puts a red report there which says that the run has not finished.
    /// However the run ends, no earlier report can then be taken for its own.
    pub fn claim(paths: ReportPaths) -> Result<ReportFiles, ReportError> {
        ReportFiles::claim_sparing(paths, &[])
    }

    /// Like [`ReportFiles::claim`], but refuses a path that leads to one of the `inputs`.
    pub fn claim_sparing(
        paths: ReportPaths,
        inputs: &[PathBuf],
    ) -> Result<ReportFiles, ReportError> {
        ReportFiles::claim_all(paths, inputs, false)
    }

    /// A merge knows no project, so it replaces nothing but an earlier report.
    pub fn claim_for_merge(
        paths: ReportPaths,
        parts: &[PathBuf],
    ) -> Result<ReportFiles, ReportError> {
        ReportFiles::claim_all(paths, parts, true)
    }

    fn claim_all(
        paths: ReportPaths,
        inputs: &[PathBuf],
        is_merge: bool,
    ) -> Result<ReportFiles, ReportError> {
        let wanted = [
            (Format::Junit, paths.junit),
            (Format::Json, paths.json),
            (Format::Html, paths.html),
        ];
        let mut files = ReportFiles {
            claims: Vec::new(),
            is_merge,
        };
        let mut outcome = Ok(());
        for (format, path) in wanted {
            let Some(path) = path else { continue };
            match files.take(format, &path, inputs) {
                Ok(destination) => files.claims.push(Claim {
                    format,
                    path,
                    destination,
                }),
                Err(why) => outcome = outcome.and(Err(format.error(&path, why))),
            }
        }
        outcome.map(|()| files)
    }

    /// Whether a report goes to stdout, where nothing else should then be printed.
    pub fn takes_stdout(&self) -> bool {
        self.claims
            .iter()
            .any(|claim| claim.destination == Destination::Stdout)
    }

    /// Writes every report that can be written, and returns the first error. Under GitHub Actions
    /// that includes the job summary and the annotations.
    pub fn write(&self, results: &Results) -> Result<(), ReportError> {
        let mut outcome = Ok(());
        for Claim {
            format,
            path,
            destination,
        } in &self.claims
        {
            let written = destination.write(|sink| format.render(results, sink));
            outcome = outcome.and(written.map_err(|why| format.error(path, why)));
        }
        github::publish(results);
        outcome
    }

    fn take(&self, format: Format, path: &Path, inputs: &[PathBuf]) -> io::Result<Destination> {
        let destination = Destination::of(path)?;
        let rival = self
            .claims
            .iter()
            .find(|claim| claim.destination == destination);
        if let Some(rival) = rival.filter(|_| destination != Destination::Discarded) {
            return Err(io::Error::other(format!(
                "{} goes there too",
                rival.format.name()
            )));
        }
        if let Destination::File(real) = &destination {
            check_replaceable(format, real, inputs, self.is_merge)?;
            let unfinished = Results {
                schema: SCHEMA,
                merged: self.is_merge,
                error: Some("it was killed, could not start, or is still going".to_owned()),
                ..Results::default()
            };
            destination.write(|sink| format.render(&unfinished, sink))?;
        }
        Ok(destination)
    }
}

fn check_replaceable(
    format: Format,
    path: &Path,
    inputs: &[PathBuf],
    is_merge: bool,
) -> io::Result<()> {
    let refuse = |why: &str| Err(io::Error::other(format!("{why}; choose another path")));
    let name = path.to_string_lossy().to_lowercase();
    if INPUT_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
        return refuse("that names a source, an expected file or a config");
    }
    // Opening it for writing finds a read-only file, which renaming would replace.
    let file = match OpenOptions::new().read(true).write(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        file => file?,
    };
    let metadata = file.metadata()?;
    if inputs
        .iter()
        .flat_map(fs::metadata)
        .any(|input| same_file(&input, &metadata))
    {
        return refuse("that file is an input of this command");
    }
    let start = start_of(file)?;
    let is_report = start.starts_with(format.signature());
    // In `--json parts/*.json`, the first part stands where the output should.
    if is_merge && is_report && matches!(format, Format::Json) && !holds_a_merge(path)? {
        refuse("that file holds the results of a job, and not an earlier merge")
    } else if is_report || start.is_empty() || !is_merge && name.ends_with(format.extension()) {
        Ok(())
    } else {
        refuse("a file is there that is not an earlier report of this kind")
    }
}

fn holds_a_merge(path: &Path) -> io::Result<bool> {
    Ok(Results::from_json(&fs::read(path)?).is_ok_and(|results| results.merged))
}

#[derive(Debug, Clone, Copy)]
enum Format {
    Junit,
    Json,
    Html,
}

impl Format {
    fn render(self, results: &Results, sink: &mut dyn Write) -> io::Result<()> {
        match self {
            Format::Junit => junit::write(results, sink),
            Format::Json => json::write(results, sink),
            Format::Html => html::write(results, sink),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Format::Junit => "the JUnit report",
            Format::Json => "the JSON report",
            Format::Html => "the HTML report",
        }
    }

    fn signature(self) -> &'static str {
        match self {
            Format::Junit => junit::SIGNATURE,
            Format::Json => json::SIGNATURE,
            Format::Html => html::SIGNATURE,
        }
    }

    fn extension(self) -> &'static str {
        match self {
            Format::Junit => ".xml",
            Format::Json => ".json",
            Format::Html => ".html",
        }
    }

    fn error(self, path: &Path, why: io::Error) -> ReportError {
        ReportError {
            what: self.name(),
            path: path.to_owned(),
            why,
        }
    }
}
