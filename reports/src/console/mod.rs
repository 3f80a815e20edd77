//! What a person sees: progress on stderr while the run lasts, then its results on stdout.

mod failures;
mod lines;
mod page;
mod progress;
mod steps;
mod table;

use std::io::Write;

use page::{BAD, FAINT, GOOD, PLAIN, Page, WARNING};
use progress::Progress;
use trimaran_model::text::one_line;
use trimaran_model::{Event, Results, Verdict};

use crate::grid::Grid;

/// Shows a run's progress and results to a person, on a terminal or in a log.
pub struct Console {
    verbose: bool,
    stdout_is_taken: bool,
    progress: Progress,
}

impl Console {
    /// A `verbose` console shows every command, and every failure in full.
    pub fn new(verbose: bool) -> Console {
        Console {
            verbose,
            stdout_is_taken: false,
            progress: Progress::new(),
        }
    }

    /// Sends the results to stderr if stdout is `taken`, as it is by `--json /dev/stdout`.
    pub fn leaving_stdout(mut self, taken: bool) -> Console {
        self.stdout_is_taken = taken;
        self
    }

    /// Shows what has just happened. Any thread may call this.
    pub fn event(&self, event: Event) {
        match event {
            Event::Preparing { target } => {
                let why =
                    "on first use zig builds a C library, and Wine a prefix, in a minute or so";
                let doing = format!("preparing {target} ({why})");
                self.progress.begin(target, &doing, "prepared");
            }
            Event::Building { what } => {
                self.progress
                    .begin(what, &format!("building {what}"), "built")
            }
            Event::Prepared { target: what } | Event::Built { what } => self.progress.end(what),
            Event::Started { cases, cells } => self.progress.start(cases, cells),
            Event::CaseFinished(cells) => self.progress.case_finished(cells),
            Event::Command(line) if self.verbose => {
                self.progress.say(&[(FAINT, "$"), (FAINT, line)])
            }
            Event::Command(_) => {}
            Event::Warning(text) => self.progress.say(&[(WARNING, "warning:"), (PLAIN, text)]),
        }
    }

    /// Ends the progress, and prints the failures, the grid and the verdict.
    pub fn finish(&self, results: &Results) {
        self.progress.clear();
        let text = render(results, self.verbose);
        // A reader that has gone away, as `head` does, is no reason to change the verdict.
        let _ = if self.stdout_is_taken {
            anstream::stderr().write_all(text.as_bytes())
        } else {
            anstream::stdout().write_all(text.as_bytes())
        };
    }
}

/// The closing report, in colour.
pub(crate) fn render(results: &Results, verbose: bool) -> String {
    let grid = Grid::of(results);
    let mut page = Page::default();
    let warnings = results.warnings();
    if verbose {
        for (warning, cell) in &warnings {
            page.gap();
            page.line(
                0,
                &[(WARNING, "warning in"), (PLAIN, &one_line(&cell.case))],
            );
            for line in warning.lines() {
                page.line(4, &[(PLAIN, line)]);
            }
        }
    }
    failures::write(&mut page, &grid, verbose);
    table::write(&mut page, &grid);
    steps::write(&mut page, results, verbose);
    page.gap();
    for file in &results.blessed {
        page.line(0, &[(WARNING, "blessed"), (PLAIN, file)]);
    }
    page.line(0, &[(PLAIN, &results.headline())]);
    if let Some(tests) = results.test_headline() {
        page.line(0, &[(PLAIN, &tests)]);
    }
    for remark in results.remarks() {
        page.line(2, &[(FAINT, &remark)]);
    }
    if !verbose && !warnings.is_empty() {
        page.line(2, &[(FAINT, "--verbose shows the warnings")]);
    }
    let verdict = results.verdict();
    let style = if verdict == Verdict::Passed {
        GOOD
    } else {
        BAD
    };
    let word = verdict.word().to_uppercase();
    match results.doubt() {
        Some(doubt) => page.line(0, &[(style, &format!("{word}:")), (PLAIN, &doubt)]),
        None => page.line(0, &[(style, &word)]),
    }
    page.into_text()
}

/// The grid alone, without colour.
pub(crate) fn plain_table(grid: &Grid) -> String {
    let mut page = Page::default();
    table::write(&mut page, grid);
    anstream::adapter::strip_str(&page.into_text()).to_string()
}
