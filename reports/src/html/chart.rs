//! Where the time went, as bars that are split by phase.

use trimaran_model::text::one_line;
use trimaran_model::{Cell, Timings};

use crate::grid::Grid;

pub const PHASES: [&str; 4] = ["front end", "codegen", "link", "run"];
const SLOWEST: usize = 8;

/// A bar chart of seconds.
pub struct Chart {
    pub title: &'static str,
    pub bars: Vec<Bar>,
}

/// The time of one target or case.
pub struct Bar {
    pub name: String,
    /// In the order of [`PHASES`].
    pub seconds: [f64; 4],
}

impl Chart {
    pub fn by_target(grid: &Grid) -> Chart {
        let cells = || grid.rows.iter().flat_map(|row| row.cells.iter().copied());
        let bars = grid
            .targets
            .iter()
            .map(|&target| Bar::of(target, cells().filter(|cell| cell.target == target)));
        Chart {
            title: "By target",
            bars: bars.collect(),
        }
    }

    pub fn slowest_cases(grid: &Grid) -> Chart {
        let mut bars: Vec<Bar> = grid
            .rows
            .iter()
            .map(|row| Bar::of(&row.name, row.cells.iter().copied()))
            .collect();
        bars.sort_by(|one, other| other.total().total_cmp(&one.total()));
        bars.truncate(SLOWEST);
        Chart {
            title: "Slowest cases",
            bars,
        }
    }

    /// Each phase of the bar: its name, its time, and its percentage of the longest bar.
    pub fn segments(&self, bar: &Bar) -> Vec<(&'static str, String, String)> {
        let longest = self
            .bars
            .iter()
            .map(Bar::total)
            .fold(f64::EPSILON, f64::max);
        let segment = |(phase, seconds)| {
            (
                phase,
                duration(seconds),
                format!("{:.2}", seconds / longest * 100.0),
            )
        };
        PHASES.into_iter().zip(bar.seconds).map(segment).collect()
    }
}

impl Bar {
    fn of<'a>(name: &str, cells: impl Iterator<Item = &'a Cell>) -> Bar {
        let mut seconds = [0.0; 4];
        for cell in cells {
            let Timings {
                front_end,
                codegen,
                link,
                run,
            } = cell.detail.timings;
            for (sum, phase) in seconds.iter_mut().zip([front_end, codegen, link, run]) {
                *sum += phase;
            }
        }
        Bar {
            name: one_line(name),
            seconds,
        }
    }

    pub fn total(&self) -> f64 {
        self.seconds.iter().sum()
    }
}

pub fn duration(seconds: f64) -> String {
    if seconds < 1.0 {
        format!("{:.0} ms", seconds * 1000.0)
    } else {
        format!("{seconds:.1} s")
    }
}
