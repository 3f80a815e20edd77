//! Signs of life on stderr: bars on a terminal, plain lines in a log.

use std::collections::HashMap;
use std::io::Write;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anstyle::Style;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use trimaran_model::Cell;
use trimaran_model::text::one_line;
use trimaran_model::wording::count;

use super::page::{FAINT, PLAIN, Page, style_of};
use crate::grid::Mark;

/// A preparation that is over sooner than this is not worth a word.
const NOTICEABLE: Duration = Duration::from_secs(2);
const TICK: Duration = Duration::from_millis(100);
/// A log gets about this many lines for cases that pass, and as many for those that fail.
const LOG_LINES: usize = 250;

/// The bars and lines that show how far a run has got.
pub struct Progress {
    bars: MultiProgress,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Dropping a target's sender ends the thread that watches its preparation.
    preparing: HashMap<String, (Sender<()>, JoinHandle<()>)>,
    bar: Option<ProgressBar>,
    cases: usize,
    finished: usize,
    failed: usize,
}

impl Progress {
    pub fn new() -> Progress {
        Progress {
            bars: MultiProgress::new(),
            state: Mutex::default(),
        }
    }

    pub fn say(&self, spans: &[(Style, &str)]) {
        say(&self.bars, spans);
    }

    /// If the work on `what` takes long, shows `doing` meanwhile, and the verb `done` afterwards.
    pub fn begin(&self, what: &str, doing: &str, done: &'static str) {
        let (sender, receiver) = mpsc::channel();
        let (bars, name, message) = (self.bars.clone(), one_line(what), one_line(doing));
        let watcher = thread::spawn(move || {
            let start = Instant::now();
            if receiver.recv_timeout(NOTICEABLE) != Err(RecvTimeoutError::Timeout) {
                return;
            }
            if bars.is_hidden() {
                say(&bars, &[(PLAIN, &message)]);
            }
            let spinner = ProgressBar::new_spinner()
                .with_message(message)
                .with_elapsed(NOTICEABLE);
            let spinner = animate(&bars, spinner, "{spinner:.cyan} {elapsed:>3} {wide_msg}");
            let _ = receiver.recv();
            spinner.finish_and_clear();
            let seconds = start.elapsed().as_secs();
            say(&bars, &[(FAINT, &format!("{done} {name} in {seconds} s"))]);
        });
        self.state()
            .preparing
            .insert(what.to_owned(), (sender, watcher));
    }

    pub fn end(&self, what: &str) {
        let preparation = self.state().preparing.remove(what);
        if let Some((sender, watcher)) = preparation {
            drop(sender);
            let _ = watcher.join();
        }
    }

    pub fn start(&self, cases: usize, cells: usize) {
        let size = format!(
            "running {} in {}",
            count(cases, "case"),
            count(cells, "cell")
        );
        self.say(&[(PLAIN, &size)]);
        let template = "{elapsed:>4} [{bar:30.cyan}] {pos}/{len} cells {wide_msg:.red}";
        let mut state = self.state();
        state.cases = cases;
        state.bar = Some(animate(
            &self.bars,
            ProgressBar::new(cells as u64),
            template,
        ));
    }

    pub fn case_finished(&self, cells: &[Cell]) {
        let Some(first) = cells.first() else { return };
        let bad = cells.iter().any(|cell| cell.status.is_bad());
        let mut state = self.state();
        state.finished += 1;
        state.failed += usize::from(bad);
        if let Some(bar) = &state.bar {
            bar.inc(cells.len() as u64);
            if bad {
                bar.set_message(format!("{} failed", count(state.failed, "case")));
            }
        }
        let stride = state.cases.div_ceil(LOG_LINES);
        let due = state.finished.is_multiple_of(stride) || state.finished == state.cases;
        let is_unchanged = cells.iter().any(|cell| cell.detail.unchanged)
            && cells.iter().all(|cell| cell.detail.attempts == 0);
        if bad && state.failed <= LOG_LINES || due && !is_unchanged && self.bars.is_hidden() {
            let mark = Mark::worst(cells.iter());
            let width = state.cases.to_string().len();
            self.say(&[
                (
                    FAINT,
                    &format!("[{:width$}/{}]", state.finished, state.cases),
                ),
                (style_of(mark), &format!("{:5}", mark.word())),
                (PLAIN, &one_line(&first.case)),
            ]);
        }
    }

    pub fn clear(&self) {
        let unfinished: Vec<String> = self.state().preparing.keys().cloned().collect();
        for what in unfinished {
            self.end(&what);
        }
        if let Some(bar) = self.state().bar.take() {
            bar.finish_and_clear();
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn animate(bars: &MultiProgress, bar: ProgressBar, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is well formed");
    let bar = bars.add(bar.with_style(style.progress_chars("=> ")));
    if !bars.is_hidden() {
        bar.enable_steady_tick(TICK);
    }
    bar
}

fn say(bars: &MultiProgress, spans: &[(Style, &str)]) {
    let mut page = Page::default();
    page.line(0, spans);
    bars.suspend(|| {
        let _ = anstream::stderr().write_all(page.into_text().as_bytes());
    });
}
