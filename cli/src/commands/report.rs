//! `trimaran report`.

use std::fs;
use std::path::{Path, PathBuf};

use trimaran_reports::{Console, ReportFiles, ReportPaths, Results, merge};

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
    // In `--json shards/*.json`, the first shard stands where the output should.
    let mistaken = args.reports.json.iter().filter(|path| holds_a_shard(path));
    let inputs: Vec<PathBuf> = args.parts.iter().chain(mistaken).cloned().collect();
    let files = ReportFiles::claim_sparing(args.reports.paths(), &inputs)?;
    let results = merge(&args.parts);
    let written = files.write(&results);
    let console = Console::new(args.verbose).leaving_stdout(files.takes_stdout());
    console.finish(&results);
    written?;
    Ok(results.verdict().exit_code())
}

fn holds_a_shard(path: &Path) -> bool {
    let is_shard = |json: Vec<u8>| {
        Results::from_json(&json).is_ok_and(|results| results.selection.shard.is_some())
    };
    path.is_file() && fs::read(path).is_ok_and(is_shard)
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
