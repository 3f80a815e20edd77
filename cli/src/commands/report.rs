//! `trimaran report`.

use std::path::PathBuf;

use trimaran_reports::{Console, ReportFiles, ReportPaths, merge};

use crate::problem::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// What the jobs wrote with --json
    #[arg(value_name = "RESULTS.json", required = true)]
    parts: Vec<PathBuf>,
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
    let results = merge(&args.parts);
    let written = files.write(&results);
    let console = Console::new(args.verbose).leaving_stdout(files.takes_stdout());
    console.finish(&results);
    written?;
    Ok(results.verdict().exit_code())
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
