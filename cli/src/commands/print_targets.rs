//! `trimaran print-targets`.

use std::path::Path;

use trimaran_config::TargetChoice;
use trimaran_engine::TargetTools;
use trimaran_targets::Target;

use crate::output;
use crate::problem::{OK, Outcome};
use crate::session::{BuildArgs, Session};

#[derive(clap::Args)]
pub struct Args {
    /// Print a JSON list
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    build: BuildArgs,
}

#[derive(serde::Serialize)]
struct Row {
    target: String,
    llvm_triple: String,
    can_build: bool,
    can_run: bool,
    probed: bool,
    driver: Vec<String>,
    runner: Vec<String>,
    missing: Vec<String>,
}

pub fn run(args: &Args) -> Outcome {
    let session = Session::open(&args.build)?;
    let known = Target::all().map(|target| TargetChoice::from(&target));
    let choices = known.chain(session.engine.toolbox.table.variants().cloned());
    let rows: Vec<Row> = choices.map(|choice| row(&session, &choice)).collect();
    if args.json {
        output::emit(format!("{}\n", serde_json::to_string_pretty(&rows)?).as_bytes())?;
    } else {
        let heading = ["TARGET", "BUILDS", "RUNS", "PROBED", "MISSING"].map(String::from);
        let lines: Vec<_> = [heading].into_iter().chain(rows.iter().map(line)).collect();
        output::table(&lines);
    }
    Ok(OK)
}

fn row(session: &Session, choice: &TargetChoice) -> Row {
    let tools = session.engine.toolbox.find(choice);
    let found = tools.as_ref().ok();
    let target = found.map_or(choice.candidates().remove(0), |tools| {
        tools.target().clone()
    });
    let for_build = tools
        .as_ref()
        .map_err(Clone::clone)
        .and_then(TargetTools::covered)
        .err();
    let runner = session.engine.toolbox.runner_for(&target);
    let for_run = match &runner {
        Ok(Some(runner)) => runner.lacks().map(|lack| lack.to_string()),
        Ok(None) => Some("built only, unless trimaran.toml gives it a `runner`".to_owned()),
        Err(error) => Some(error.to_string()),
    };
    Row {
        target: target.to_string(),
        llvm_triple: target.llvm_triple(),
        can_build: for_build.is_none(),
        can_run: for_run.is_none(),
        probed: found.is_some_and(TargetTools::was_probed),
        driver: found
            .map(|t| t.toolchain.driver.words.clone())
            .unwrap_or_default(),
        runner: runner.ok().flatten().map(|r| r.words()).unwrap_or_default(),
        missing: for_build
            .map(|error| error.to_string())
            .into_iter()
            .chain(for_run)
            .collect(),
    }
}

fn line(row: &Row) -> [String; 5] {
    let tool = |works: bool, words: &[String]| match (works, words.first()) {
        (false, _) => "no".to_owned(),
        (true, None) => "natively".to_owned(),
        (true, Some(path)) => Path::new(path)
            .file_name()
            .unwrap_or_default()
            .display()
            .to_string(),
    };
    [
        row.target.clone(),
        tool(row.can_build, &row.driver),
        tool(row.can_run, &row.runner),
        if row.probed { "yes" } else { "not yet" }.to_owned(),
        row.missing.join("; "),
    ]
}
