//! `trimaran init`.

mod clues;
mod proposal;
mod survey;

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use trimaran_config::FILE_NAME;

use self::proposal::Proposal;
use crate::output;
use crate::problem::{OK, Outcome, Problem};

const GITHUB: &str = include_str!("../../templates/github.yml");
const GITLAB: &str = include_str!("../../templates/gitlab.yml");

const GITHUB_FILE: &str = ".github/workflows/trimaran.yml";
const GITLAB_FILE: &str = ".gitlab-ci.yml";
const GITLAB_INCLUDE: &str = ".gitlab/trimaran.yml";
/// What the user must set in either pipeline.
const WHEEL_VARIABLE: &str = "TRIMARAN_WHEEL";
/// A job that the GitLab pipeline of every release has.
const GITLAB_JOB: &str = "trimaran-shard:";

#[derive(clap::Args)]
pub struct Args {
    /// Also write a pipeline that runs the matrix in shards and merges them
    #[arg(long, value_name = "SYSTEM")]
    ci: Option<System>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum System {
    Github,
    Gitlab,
}

pub fn run(args: &Args) -> Outcome {
    let Some(system) = args.ci else {
        if write_config()?.found.is_empty() {
            output::say("next: run `trimaran matrix`, or name your own compiler in a [[suite]]");
        } else {
            output::say(format!("next: read {FILE_NAME}, and run `trimaran matrix`"));
        }
        return Ok(OK);
    };
    // Another pipeline may have no stage called `test`, but each has `.post`.
    let included = GITLAB.replace("stage: test", "stage: .post");
    let (file, pipeline) = match system {
        System::Github => (GITHUB_FILE, GITHUB),
        System::Gitlab if has_other_gitlab_jobs() => (GITLAB_INCLUDE, included.as_str()),
        System::Gitlab => (GITLAB_FILE, GITLAB),
    };
    create(file, pipeline)?;
    if Path::new(FILE_NAME).symlink_metadata().is_ok() {
        output::say(format!("kept {FILE_NAME}"));
    } else {
        write_config()?;
    }
    output::say(format!(
        "next: set {WHEEL_VARIABLE} in {file} to the URL of Trimaran's wheel"
    ));
    if file == GITLAB_INCLUDE {
        output::say(format!("next: add `include: {file}` to {GITLAB_FILE}"));
    }
    let here = std::env::current_dir()?;
    let top = here.ancestors().find(|folder| folder.join(".git").exists());
    if let Some(top) = top.filter(|top| *top != here) {
        let top = top.display();
        output::say(format!(
            "next: move {file} to {top}, where CI looks, and set PROJECT_FOLDER in it"
        ));
    }
    Ok(OK)
}

/// Writes the config that fits the tests in the current folder, and says what is left to do in it.
fn write_config() -> Result<Proposal, Problem> {
    let proposal = Proposal::for_project(Path::new("."));
    create(FILE_NAME, &proposal.config)?;
    for found in &proposal.found {
        output::say(format!("found {found}"));
    }
    for task in &proposal.to_do {
        output::say(format!("to do: {task}"));
    }
    Ok(proposal)
}

fn has_other_gitlab_jobs() -> bool {
    fs::read(GITLAB_FILE).is_ok_and(|text| !String::from_utf8_lossy(&text).contains(GITLAB_JOB))
}

/// Writes a new file whole, or not at all.
fn create(name: &str, text: &str) -> Result<(), Problem> {
    let failed = |error| Problem::new(format!("cannot write {name}: {error}"));
    if let Some(folder) = Path::new(name).parent() {
        fs::create_dir_all(folder).map_err(failed)?;
    }
    let mut file = fs::File::create_new(name).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => {
            Problem::new(format!("{name} exists already, and is left as it is"))
        }
        _ => failed(error),
    })?;
    if let Err(error) = file.write_all(text.as_bytes()) {
        let _ = fs::remove_file(name);
        return Err(failed(error));
    }
    output::say(format!("wrote {name}"));
    Ok(())
}
