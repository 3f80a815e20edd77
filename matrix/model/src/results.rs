//! What a run found. This is also the JSON format, so fields are only ever added.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub const SCHEMA: u32 = 1;

/// Everything that the reports and the exit code are made from.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Results {
    pub schema: u32,
    /// The version of Trimaran that ran.
    #[serde(default)]
    pub trimaran: String,
    #[serde(default)]
    pub llvm: String,
    /// The wall time of the whole run.
    #[serde(default)]
    pub seconds: f64,
    #[serde(default)]
    pub interrupted: bool,
    /// `report` made these from the results of other runs.
    #[serde(default)]
    pub merged: bool,
    /// Why the run could not start or be trusted, apart from any cell.
    #[serde(default)]
    pub error: Option<String>,
    #[serde(default)]
    pub selection: Selection,
    #[serde(default)]
    pub targets: Vec<TargetInfo>,
    /// The expected files that `--bless` wrote.
    #[serde(default)]
    pub blessed: Vec<String>,
    /// What the project has and this run did not cover, each as a phrase such as
    /// "12 cases that `--filter` does not match".
    #[serde(default)]
    pub left_out: Vec<String>,
    /// What the verdicts rest on.
    #[serde(default)]
    pub sources: Sources,
    pub cells: Vec<Cell>,
}

/// The state of the project when it ran. Parts of one run must agree on it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sources {
    /// The Git commit that was checked out.
    pub commit: Option<String>,
    /// The start of each file's digest, by its path from the root. It is empty for a file that
    /// would have been read if it had been there.
    pub files: BTreeMap<String, String>,
}

/// A failure that a case's settings foresee.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Xfail {
    /// The user's reason.
    pub why: String,
    /// The kinds of fault that it covers.
    pub on: Vec<Reason>,
}

/// Which cases the run chose, before it took its shard of them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Selection {
    pub cases: usize,
    /// A hash of their suites and names, equal in all parts of one split run.
    pub digest: String,
    pub profiles: Vec<String>,
    pub shard: Option<Shard>,
    /// Only the cases that failed last time were wanted.
    pub last_failed: bool,
    /// The targets that the config lists, as it names them. A merge needs results for each.
    pub configured_targets: Vec<String>,
    /// The same for its profiles.
    pub configured_profiles: Vec<String>,
}

/// Part `index` of `count`, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

/// A target of the run: the traits that failures are labelled by, and its tools.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TargetInfo {
    pub target: String,
    pub architecture: String,
    /// `musl`, `glibc`, `Windows`, `macOS` or `WASI`.
    pub platform: String,
    pub pointer_width: u32,
    pub big_endian: bool,
    pub unsigned_char: bool,
    pub driver: Vec<String>,
    pub driver_version: String,
    /// Empty where programs run natively or not at all.
    pub runner: Vec<String>,
    pub runner_version: String,
}

/// A case on one target in one profile.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub suite: String,
    pub case: String,
    pub target: String,
    pub profile: String,
    pub status: Status,
    /// What went wrong, also in a cell that is `xfailed` or `flaky`.
    #[serde(default)]
    pub reason: Option<Reason>,
    #[serde(default)]
    pub build_cached: bool,
    #[serde(flatten)]
    pub detail: Detail,
}

/// The rest of what is known about a cell. Long texts keep their head and tail.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    /// The case's source, from the folder that the run started in.
    pub file: String,
    /// Where it went wrong.
    pub phase: Option<Phase>,
    /// One line on what went wrong, or on why the cell was skipped. It names no target.
    pub message: String,
    /// The program was built, and was not meant to run.
    pub build_only: bool,
    /// The cell is skipped because the run stopped before it, and not by a setting.
    pub not_run: bool,
    /// The failure that its settings foresee, whether or not it came.
    pub xfail: Option<Xfail>,
    /// The reference that it is held against did not end in time.
    pub reference_timed_out: bool,
    pub compared_with: Oracle,
    /// How often the program ran.
    pub attempts: u32,
    pub timings: Timings,
    pub exit_code: Option<i32>,
    pub signal: Option<String>,
    pub stdout: String,
    /// A hash of the whole output, in a cell that must agree with the case's other cells. It lets
    /// a merge compare cells that ran in different jobs.
    pub output_digest: Option<String>,
    pub stderr: String,
    /// What the failing compiler or linker said.
    pub log: String,
    /// A unified diff, from the wanted output to the cell's.
    pub diff: String,
    /// A rebuild with the other sign of plain `char` made the failure go away.
    pub char_sign_matters: bool,
    /// Likely causes, such as the lint's findings.
    pub notes: Vec<String>,
    /// What the compilers and the linker warned of, each warning with the lines that it quotes.
    pub warnings: Vec<String>,
    /// A shell line that runs this cell again.
    pub reproduce: String,
    /// The folder that keeps a failed cell's files.
    pub artifacts: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Passed,
    Failed,
    /// Trimaran or its tools failed, so nothing is known about the case.
    Error,
    Skipped,
    Xfailed,
    Flaky,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Output,
    Exit,
    Signal,
    Timeout,
    OutputLimit,
    Diverged,
    Compile,
    Link,
    UnexpectedPass,
    Toolchain,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    FrontEnd,
    Codegen,
    Link,
    Run,
    Compare,
}

/// What a cell's output was held against.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Oracle {
    /// The program did not run, or checks itself as a `#[test]` does.
    #[default]
    NotNeeded,
    Expected,
    Reference,
    /// Only the case's other cells.
    OtherCells,
    /// It ran, with no expected output and no other cell.
    Nothing,
}

/// Seconds spent on a cell. A front end's time goes to the first cell that it served.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Timings {
    pub front_end: f64,
    pub codegen: f64,
    pub link: f64,
    pub run: f64,
}

impl Cell {
    /// What tells the cell from every other of its run.
    pub fn identity(&self) -> [&str; 4] {
        [&self.suite, &self.case, &self.target, &self.profile]
    }

    pub fn diverged(&self) -> bool {
        self.status == Status::Failed && self.reason == Some(Reason::Diverged)
    }

    /// The phase and the message: "link: undefined symbol `f`".
    pub fn problem(&self) -> String {
        let message = match (self.detail.message.as_str(), self.reason) {
            ("", Some(reason)) => reason.to_string(),
            (message, _) => message.to_owned(),
        };
        match self.detail.phase {
            Some(phase) => format!("{phase}: {message}"),
            None => message,
        }
    }
}

impl Timings {
    pub fn total(&self) -> f64 {
        self.front_end + self.codegen + self.link + self.run
    }
}

impl Status {
    /// Whether a cell with this status makes the run red.
    pub fn is_bad(self) -> bool {
        matches!(self, Status::Failed | Status::Error)
    }
}
