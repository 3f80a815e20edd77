//! `trimaran report`.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use clap::{Args as _, FromArgMatches};
use trimaran_config::TargetChoice;
use trimaran_judge::merge::{Part, Wanted, join};
use trimaran_model::Results;
use trimaran_reports::{Console, ReportFiles, ReportPaths};
use trimaran_targets::TargetName;

use crate::problem::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// What the jobs wrote with --json
    #[arg(value_name = "RESULTS.json", required = true)]
    parts: Vec<PathBuf>,
    /// A target that the parts must cover; may be repeated [default: those of their config]
    #[arg(long = "target", value_name = "T", value_delimiter = ',')]
    targets: Vec<String>,
    /// A profile that they must cover; may be repeated [default: those of their config]
    #[arg(long = "profile", value_name = "PROFILE", value_delimiter = ',', value_parser = ["debug", "release"])]
    profiles: Vec<String>,
    #[command(flatten)]
    reports: ReportArgs,
    /// Tell every failure in full
    #[arg(long, short)]
    verbose: bool,
}

#[derive(clap::Args)]
pub struct ReportArgs {
    /// Write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write a self-contained HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub fn run(args: &Args) -> Outcome {
    let files = ReportFiles::claim_for_merge(args.reports.paths(), &args.parts)?;
    let wanted = Wanted {
        targets: args.targets.iter().map(|typed| full_name(typed)).collect(),
        profiles: args.profiles.clone(),
    };
    let mut results = join(args.parts.iter().map(|file| read(file)).collect(), &wanted);
    files.deliver(&mut results);
    let console = Console::new(args.verbose).leaving_stdout(files.takes_stdout());
    console.finish(&results);
    Ok(results.verdict().exit_code())
}

fn read(file: &Path) -> Result<Part, String> {
    let name = file.display().to_string();
    let bytes = fs::read(file).map_err(|error| format!("cannot read {name}: {error}"))?;
    let results = Results::from_json(&bytes).map_err(|error| format!("{name} {error}"))?;
    Ok(Part { name, results })
}

/// A target as results spell it. A merge reads no config, so a variant's name stays as typed.
fn full_name(typed: &str) -> String {
    match typed.parse::<TargetName>() {
        Ok(name) => TargetChoice::from(name).to_string(),
        Err(_) => typed.to_owned(),
    }
}

impl super::Command {
    /// For a command line that cannot be parsed: turns the reports that it names red, so that
    /// they do not pass for its own.
    pub fn outdate_reports(words: &[OsString]) {
        let is_run = words.iter().any(|word| word == "matrix" || word == "test");
        let command = clap::Command::new("trimaran")
            .no_binary_name(true)
            .disable_help_flag(true);
        let mut parser = ReportArgs::augment_args(command).ignore_errors(true);
        // Even a tolerant parse ends at the first mistake, so one is started at each word.
        for start in (0..words.len()).take_while(|&start| words[start] != "--") {
            let flag_and_value = words[start..].iter().take(2);
            let matches = parser.try_get_matches_from_mut(flag_and_value);
            let Ok(args) = matches.and_then(|matches| ReportArgs::from_arg_matches(&matches))
            else {
                continue;
            };
            let existing = |path: Option<PathBuf>| path.filter(|path| path.is_file());
            let paths = ReportPaths {
                junit: existing(args.junit),
                json: existing(args.json),
                html: existing(args.html),
            };
            let _ = if is_run {
                ReportFiles::claim(paths)
            } else {
                ReportFiles::claim_for_merge(paths, &[])
            };
        }
    }
}

impl ReportArgs {
    pub fn paths(&self) -> ReportPaths {
        ReportPaths {
            junit: self.junit.clone(),
            json: self.json.clone(),
            html: self.html.clone(),
        }
    }
}
