//! What a campaign shows: a bar on a terminal or lines in a log, and each finding on stdout.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use trimaran_engine::TargetTools;
use trimaran_files::path_argument;
use trimaran_fuzz::{Event, Kept, Limit, Tally};
use trimaran_model::count;
use trimaran_process::shell_line;

use super::Args;
use crate::output;

const BETWEEN_LOG_LINES: Duration = Duration::from_secs(10);

pub struct Progress {
    bar: ProgressBar,
    limit: Limit,
    started: Instant,
    last_line: Mutex<Instant>,
    /// The flags that `trimaran matrix` needs for any finding of this campaign.
    flags: Vec<String>,
}

impl Progress {
    pub fn start(seed: u64, limit: Limit, tools: &[TargetTools], args: &Args) -> Progress {
        let targets: Vec<String> = tools.iter().map(|it| it.target().to_string()).collect();
        let targets = targets.join(", ");
        output::say(format!(
            "fuzzing from seed {seed} on {targets}, in debug and release"
        ));
        let bar = match limit {
            _ if args.build.verbose => ProgressBar::hidden(),
            Limit::Programs(count) => ProgressBar::new(count),
            Limit::Time(time) => ProgressBar::new(time.as_secs()),
        };
        let style = ProgressStyle::with_template("{elapsed:>4} [{bar:30.cyan}] {wide_msg}");
        bar.set_style(
            style
                .expect("the template is well formed")
                .progress_chars("=> "),
        );
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        let flags = [("--suite", &args.suite), ("--cc", &args.build.cc)];
        let flags = flags.map(|(flag, value)| Some([flag.to_owned(), value.clone()?]));
        Progress {
            bar,
            limit,
            started: Instant::now(),
            last_line: Mutex::new(Instant::now()),
            flags: flags.into_iter().flatten().flatten().collect(),
        }
    }

    pub fn event(&self, event: Event) {
        match event {
            Event::Progress(tally) => self.advance(tally),
            Event::Failed { seed, message } => self
                .bar
                .suspend(|| output::remark(format!("seed {seed} fails: {message}"))),
            Event::Kept { seed, kept } => self.bar.suspend(|| self.show(seed, kept)),
            Event::ToolFailed { seed, message } => self
                .bar
                .suspend(|| output::error(&format!("seed {seed}: {message}"))),
        }
    }

    pub fn finish(&self, tally: &Tally) {
        self.bar.finish_and_clear();
        let seconds = self.started.elapsed().as_secs_f64();
        output::say(format!("{} in {seconds:.1} s", headline(tally)));
        let mut rows = vec![(tally.agreed, "agreed in every cell".to_owned())];
        rows.push((tally.panicked, "of those ended in a panic".to_owned()));
        rows.push((tally.failed, "failed".to_owned()));
        let discarded = tally.discarded.iter();
        rows.extend(discarded.map(|(why, &programs)| (programs, format!("discarded: {why}"))));
        rows.push((tally.tool_failures, "met a failure of the tools".to_owned()));
        for (programs, what) in rows.iter().filter(|(programs, _)| *programs > 0) {
            output::say(format!("  {programs} {what}"));
        }
    }

    fn advance(&self, tally: &Tally) {
        self.bar.set_message(headline(tally));
        self.bar.set_position(match self.limit {
            Limit::Programs(_) => tally.programs(),
            Limit::Time(_) => self.started.elapsed().as_secs(),
        });
        let mut last_line = self.last_line.lock().unwrap();
        if self.bar.is_hidden() && last_line.elapsed() >= BETWEEN_LOG_LINES {
            *last_line = Instant::now();
            let seconds = self.started.elapsed().as_secs();
            output::remark(format!("[{seconds} s] {}", headline(tally)));
        }
    }

    fn show(&self, seed: u64, kept: &Kept) {
        let file = path_argument(&kept.file).display().to_string();
        let command = ["trimaran", "matrix", &file].map(String::from);
        // A finding of gcc's names its own driver.
        let pairs = self.flags.chunks(2);
        let others = pairs
            .filter(|pair| !kept.flags.contains(&pair[0]))
            .flatten();
        let command = shell_line(command.iter().chain(&kept.flags).chain(others));
        let size = count(kept.lines, "line");
        output::say(format!(
            "FOUND {file} ({size}, from seed {seed})\n  {}\n  {command}",
            kept.message
        ));
    }
}

fn headline(tally: &Tally) -> String {
    let programs = count(tally.programs() as usize, "program");
    format!("{programs}, {}", count(tally.findings as usize, "finding"))
}
