//! Under GitHub Actions: annotations on the failing files, and the job's summary page.

use std::env;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use trimaran_model::text::{clip, excerpt, one_line, visible};
use trimaran_model::wording::{count, list};
use trimaran_model::{Results, Status, Verdict, terminal_text};

use crate::console::plain_table;
use crate::failure::{Failure, failures, tell_failed_tests};
use crate::grid::Grid;

/// GitHub shows no more than this many of one level for a step.
const ANNOTATIONS: usize = 10;
/// GitHub drops a step's whole summary if it is over 1 MiB.
const SUMMARY_BYTES: usize = 1_000_000;
/// The runner cuts an annotation at this many characters, and no character is shorter than a byte.
const ANNOTATION_BYTES: usize = 4096;
const TEXT_BYTES: usize = 4000;
/// Of one cell's failed tests, this many are told.
const TESTS: usize = 10;

/// Does nothing outside GitHub Actions. The user did not ask for these reports, so an error in
/// writing them changes no verdict.
pub(crate) fn publish(results: &Results) {
    if env::var_os("GITHUB_ACTIONS").is_none_or(|value| value != "true") {
        return;
    }
    let workspace = env::var_os("GITHUB_WORKSPACE")
        .map(PathBuf::from)
        .unwrap_or_default();
    // The runner reads commands from both streams, and stdout may be carrying a report.
    let _ = io::stderr().write_all(annotations(results, &workspace).as_bytes());
    if let Some(path) = env::var_os("GITHUB_STEP_SUMMARY")
        && let Err(error) = append_summary(results, Path::new(&path))
    {
        let _ = writeln!(
            io::stderr(),
            "warning: cannot write the job summary: {error}"
        );
    }
}

fn append_summary(results: &Results, path: &Path) -> io::Result<()> {
    let mut file = OpenOptions::new().create(true).append(true).open(path)?;
    let room = SUMMARY_BYTES.saturating_sub(file.metadata()?.len() as usize);
    file.write_all(summary(results, room).as_bytes())
}

pub(crate) fn annotations(results: &Results, workspace: &Path) -> String {
    let mut commands = Vec::new();
    if let Some(doubt) = results.doubt() {
        let message = |limit| excerpt(doubt.as_bytes(), limit);
        commands.push(annotation("::error title=Trimaran::", message));
    }
    let grid = Grid::of(results);
    for failure in failures(&grid).iter().take(ANNOTATIONS - commands.len()) {
        let cell = failure.example();
        let level = if cell.status == Status::Flaky {
            "warning"
        } else {
            "error"
        };
        let file = in_workspace(&cell.detail.file, workspace)
            .map(|file| format!("file={},", property(&file)));
        let title = property(&title(failure));
        let head = format!("::{level} {}title={title}::", file.unwrap_or_default());
        commands.push(annotation(&head, |limit| evidence(&grid, failure, limit)));
    }
    commands.concat()
}

/// The command that starts with `head`. Its `message` is given ever less room until it all fits.
fn annotation(head: &str, message: impl Fn(usize) -> String) -> String {
    let mut limit = TEXT_BYTES;
    loop {
        let command = format!("{head}{}\n", data(&message(limit)));
        if command.len() <= ANNOTATION_BYTES || limit == 0 {
            return command;
        }
        limit = limit * 3 / 4;
    }
}

fn in_workspace(file: &str, workspace: &Path) -> Option<String> {
    let file = Path::new(file).canonicalize().ok()?;
    let workspace = Path::new(".").join(workspace).canonicalize().ok()?;
    Some(file.strip_prefix(workspace).ok()?.to_str()?.to_owned())
}

fn data(text: &str) -> String {
    terminal_text(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

fn title(failure: &Failure) -> String {
    clip(
        &one_line(&format!("{} [{}]", failure.case, failure.label)),
        250,
    )
}

/// Each of its texts has at most `limit` bytes. The command that reproduces it is always whole.
fn evidence(grid: &Grid, failure: &Failure, limit: usize) -> String {
    let cell = failure.example();
    let detail = &cell.detail;
    let mut lines = vec![cell.problem()];
    lines.extend(
        failure
            .groups
            .iter()
            .map(|group| format!("one output on: {}", grid.places(group))),
    );
    if failure.groups.is_empty() {
        lines.push(format!("on: {}", grid.places(&failure.cells)));
    }
    lines.push(tell_failed_tests(cell, TESTS, limit / TESTS));
    lines
        .extend([&detail.diff, &detail.stderr, &detail.log].map(|text| text.trim_end().to_owned()));
    lines.extend(failure.notes().iter().map(|note| format!("note: {note}")));
    lines.push(failure.warnings());
    if !failure.alike.is_empty() {
        lines.push(format!("likewise: {}", list(failure.cases_alike(), 10)));
    }
    for line in &mut lines {
        *line = excerpt(visible(line).as_bytes(), limit);
    }
    lines.push(visible(&detail.reproduce));
    lines.retain(|line| !line.is_empty());
    lines.join("\n")
}

/// Markdown of at most `room` bytes. Users' text stands only in code, where it means nothing.
pub(crate) fn summary(results: &Results, room: usize) -> String {
    let verdict = results.verdict();
    let sign = if verdict == Verdict::Passed {
        "✅"
    } else {
        "❌"
    };
    let mut page = format!(
        "## {sign} Trimaran: {}\n\n{}\n\n",
        verdict.word(),
        results.headline()
    );
    if let Some(tests) = results.test_headline() {
        page.push_str(&format!("{tests}\n\n"));
    }
    let remarks = results.remarks().join("\n");
    if !remarks.is_empty() {
        page.push_str(&code_block(&remarks));
    }
    if let Some(doubt) = results.doubt() {
        page.push_str(&code_block(&excerpt(doubt.as_bytes(), TEXT_BYTES)));
    }
    let grid = Grid::of(results);
    if !grid.rows.is_empty() {
        page.push_str(&code_block(plain_table(&grid).trim_matches('\n')));
    }
    let failures = failures(&grid);
    for (index, failure) in failures.iter().enumerate() {
        let section = code_block(&format!(
            "{}\n\n{}",
            title(failure),
            evidence(&grid, failure, TEXT_BYTES)
        ));
        let rest = format!(
            "\n{} did not fit here.\n",
            count(failures.len() - index, "more failure")
        );
        if page.len() + section.len() + rest.len() > room {
            page.push_str(&rest);
            break;
        }
        page.push_str(&section);
    }
    if page.len() <= room {
        page
    } else {
        String::new()
    }
}

fn code_block(text: &str) -> String {
    let longest = text
        .split(|character| character != '`')
        .map(str::len)
        .max()
        .unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("\n{fence}diff\n{}\n{fence}\n", visible(text))
}
