//! `trimaran verify`.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Instant;

use rayon::prelude::*;
use trimaran_files::paths;
use trimaran_model::wording::count;
use trimaran_model::{Cell, Detail, Reason, Results, SCHEMA, Status, Timings};
use trimaran_process::shell_line;
use trimaran_reports::{ReportFiles, ReportPaths};
use trimaran_tri::Checked;
use trimaran_verify::{Contract, Options, Verdict, VerifyError, Z3, contracts_of, verify};

use crate::problem::{Outcome, Problem};
use crate::{output, tri};

/// What can be said of a contract, in the order of the summary.
const WORDS: [&str; 5] = ["proved", "tested", "broken", "unchecked", "error"];

/// The same, from the best to the worst.
const RANKS: [&str; 5] = ["proved", "tested", "unchecked", "error", "broken"];

#[derive(clap::Args)]
pub struct Args {
    /// Lone .tri files, projects, packages or workspaces
    #[arg(value_name = "SOURCE", default_value = ".")]
    sources: Vec<PathBuf>,
    /// Test a contract that is not proved with this many calls
    #[arg(long, value_name = "N", default_value = "200")]
    cases: NonZeroUsize,
    /// Choose other arguments for those calls
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Write a JUnit report, with a test case for each contract
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

pub fn run(args: &Args) -> Outcome {
    let files = ReportFiles::claim(ReportPaths {
        junit: args.junit.clone(),
        ..ReportPaths::default()
    })?;
    let mut results = Results {
        schema: SCHEMA,
        ..Results::default()
    };
    let programs = match check_all(&args.sources)? {
        Ok(programs) => programs,
        Err(code) => {
            results.error = Some("the program does not compile".to_owned());
            files.deliver(&mut results);
            return Ok(code);
        }
    };
    match verify_all(args, &programs) {
        Ok(cells) => results.cells = cells,
        Err(problem) => results.error = Some(problem.message),
    }
    let say = if files.takes_stdout() {
        output::remark
    } else {
        output::say
    };
    summary(&results.cells).into_iter().for_each(say);

    let is_unchecked = |cell: &Cell| cell.status == Status::Skipped;
    if results.error.is_none() && results.cells.iter().all(is_unchecked) {
        results.error = Some("no contract could be checked".to_owned());
    }
    files.deliver(&mut results);
    match results.error {
        Some(error) => Err(Problem::new(error)),
        None => Ok(results.verdict().exit_code()),
    }
}

/// Each entry file with its program. If one has errors, they are printed and its exit code given.
fn check_all(sources: &[PathBuf]) -> Result<Result<Vec<(PathBuf, Checked)>, u8>, Problem> {
    let mut entries = Vec::new();
    for source in sources {
        entries.extend(trimaran_tri::entries_at(source)?);
    }
    let check = |entry: PathBuf| tri::check_or_print_errors(&entry).map(|it| (entry, it));
    Ok(entries.into_iter().map(check).collect())
}

fn verify_all(args: &Args, programs: &[(PathBuf, Checked)]) -> Result<Vec<Cell>, Problem> {
    let here = std::env::current_dir()?;
    let each = programs
        .iter()
        .flat_map(|(entry, checked)| contracts_of(entry, checked));
    // A module that several programs share is judged in each, since its `crate` differs.
    let (mut contracts, mut indices) = (Vec::new(), HashMap::new());
    for contract in each {
        let file = shown_path(&here, contract.file);
        let index = indices.entry((file.clone(), contract.offset()));
        let index = *index.or_insert_with(|| {
            contracts.push((file, Vec::new()));
            contracts.len() - 1
        });
        contracts[index].1.push(contract);
    }
    if contracts.is_empty() {
        return Err(Problem::new(
            "no function has a `requires` or an `ensures` clause",
        ));
    }

    let z3 = Z3::find()?;
    let options = Options {
        seed: args.seed,
        cases: args.cases.get(),
    };
    let sources = shell_line(&args.sources);
    let reproduce = format!(
        "trimaran verify {sources} --seed {} --cases {}",
        args.seed, args.cases
    );
    let judge = |(file, in_each_program): &(String, Vec<Contract>)| {
        let started = Instant::now();
        let cells = in_each_program.iter().map(|contract| {
            let cell = cell(file, contract, verify(contract, &z3, options));
            (cell, shown_path(&here, contract.entry))
        });
        let mut cell = worst(cells.collect());
        cell.detail.reproduce = reproduce.clone();
        cell.detail.timings = Timings {
            run: started.elapsed().as_secs_f64(),
            ..Timings::default()
        };
        cell
    };
    Ok(contracts.par_iter().map(judge).collect())
}

/// Each cell stands with its program, which is named if another's verdict is better.
fn worst(mut cells: Vec<(Cell, String)>) -> Cell {
    let rank = |cell: &Cell| RANKS.iter().position(|word| *word == cell.profile);
    cells.sort_by_key(|(cell, _)| Reverse(rank(cell)));
    let (mut worst, program) = cells.remove(0);
    if cells.iter().any(|(other, _)| rank(other) < rank(&worst)) {
        worst.detail.message += &format!(", in the program {program}");
    }
    worst
}

fn shown_path(here: &Path, file: &Path) -> String {
    let file = paths::tidy(&here.join(file));
    paths::relative(here, &file).display().to_string()
}

/// The verdict's word stands where a cell's profile does, so that JUnit has it in the class.
fn cell(file: &str, contract: &Contract, verdict: Result<Verdict, VerifyError>) -> Cell {
    let mut log = String::new();
    let (word, status, message) = match verdict {
        Ok(Verdict::Proved) => ("proved", Status::Passed, String::new()),
        Ok(Verdict::Tested {
            calls,
            unfinished,
            unproved,
        }) => {
            let mut tested = count(calls, "call");
            if unfinished > 0 {
                tested += &format!(", and {unfinished} that were stopped");
            }
            (
                "tested",
                Status::Passed,
                format!("{tested}; not proved, since {unproved}"),
            )
        }
        Ok(Verdict::Broken { call, panic }) => {
            log = call;
            ("broken", Status::Failed, panic)
        }
        Ok(Verdict::Unsatisfiable) => {
            let message = "no arguments satisfy its `requires`, so every call panics";
            ("broken", Status::Failed, message.to_owned())
        }
        Ok(Verdict::Unchecked { why }) => ("unchecked", Status::Skipped, why),
        Err(error) => ("error", Status::Error, error.to_string()),
    };
    Cell {
        suite: "verify".to_owned(),
        case: format!("{file}: {}", contract.name()),
        target: "contracts".to_owned(),
        profile: word.to_owned(),
        status,
        reason: (status == Status::Failed).then_some(Reason::Exit),
        build_cached: false,
        detail: Detail {
            file: file.to_owned(),
            message,
            log,
            ..Detail::default()
        },
    }
}

fn summary(cells: &[Cell]) -> Vec<String> {
    let mut lines = Vec::new();
    for cell in cells {
        lines.push(format!("{:9} {}", cell.profile, cell.case));
        let details = [&cell.detail.message, &cell.detail.log].into_iter();
        lines.extend(
            details
                .flat_map(|it| it.lines())
                .map(|line| format!("{:9}   {line}", "")),
        );
    }
    let tally = WORDS.into_iter().filter_map(|word| {
        let number = cells.iter().filter(|cell| cell.profile == word).count();
        (number > 0).then(|| format!("{number} {word}"))
    });
    if !cells.is_empty() {
        let tally = tally.collect::<Vec<_>>().join(", ");
        lines.push(format!("{}: {tally}", count(cells.len(), "contract")));
    }
    lines
}
