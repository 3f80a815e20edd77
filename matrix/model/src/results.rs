//! What a run found. This is also the JSON format, so fields are only ever added.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Stage, Step};

/// The version of the format.
pub const SCHEMA: u32 = 1;

/// Everything that the reports and the exit code are made from.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// [`SCHEMA`].
    pub schema: u32,
    /// The version of Trimaran that ran.
    #[serde(default)]
    pub trimaran: String,
    /// The version of its LLVM.
    #[serde(default)]
    pub llvm: String,
    /// The wall time of the whole run.
    #[serde(default)]
    pub seconds: f64,
    /// A signal stopped the run.
    #[serde(default)]
    pub interrupted: bool,
    /// `report` made these from the results of other runs.
    #[serde(default)]
    pub merged: bool,
    /// Why the run could not start or be trusted, apart from any cell.
    #[serde(default)]
    pub error: Option<String>,
    /// Which cases it chose.
    #[serde(default)]
    pub selection: Selection,
    /// Its targets and their tools.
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
    /// Under `--explain`, where the wall time went.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stages: Vec<Stage>,
    /// Those of one case stand together.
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
    /// If there are any, it covers only the failure of these of the program's own tests.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<String>,
}

/// The case that stands for a project's build. A run has it only where that gave no tests.
pub const BUILD_CASE: &str = "(build)";

/// Why a project's test is skipped where only other targets or profiles have it.
pub const NOT_LISTED: &str = "the project does not list it here";

/// Which cases the run chose, before it took its shard of them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Selection {
    /// How many they are.
    pub cases: usize,
    /// A hash of their suites and names, equal in all parts of one split run.
    pub digest: String,
    /// The profiles that they ran in.
    pub profiles: Vec<String>,
    /// The share of them that this run took.
    pub shard: Option<Shard>,
    /// Only the cases that failed last time were wanted.
    pub last_failed: bool,
    /// The targets that the config lists, as it names them. A merge needs results for each.
    pub configured_targets: Vec<String>,
    /// The same for its profiles.
    pub configured_profiles: Vec<String>,
    /// The suites that are projects. Their tests may differ between targets, so `digest` covers the
    /// filters in place of their names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub projects: Vec<String>,
}

/// Part `index` of `count`, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// Which part it is.
    pub index: usize,
    /// How many parts there are.
    pub count: usize,
}

/// A target of the run: the traits that failures are labelled by, and its tools.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TargetInfo {
    /// Its full name.
    pub target: String,
    /// Such as `aarch64`.
    pub architecture: String,
    /// `musl`, `glibc`, `Windows`, `macOS` or `WASI`.
    pub platform: String,
    /// In bits.
    pub pointer_width: u32,
    /// Its byte order.
    pub big_endian: bool,
    /// The sign of C's plain `char`.
    pub unsigned_char: bool,
    /// The C driver's command.
    pub driver: Vec<String>,
    /// What the driver says of itself.
    pub driver_version: String,
    /// Empty where programs run natively or not at all.
    pub runner: Vec<String>,
    /// What the runner says of itself.
    pub runner_version: String,
}

/// A case on one target in one profile.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// The suite's name.
    pub suite: String,
    /// The case's name.
    pub case: String,
    /// The target's full name.
    pub target: String,
    /// `debug` or `release`.
    pub profile: String,
    /// Its verdict.
    pub status: Status,
    /// What went wrong, also in a cell that is `xfailed` or `flaky`.
    #[serde(default)]
    pub reason: Option<Reason>,
    /// Nothing was compiled or linked for it in this run.
    #[serde(default)]
    pub build_cached: bool,
    /// All else.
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
    /// The cell did not run: it has the verdict of its last pass, since which nothing has changed.
    #[serde(rename = "rerun", with = "negated")]
    pub unchanged: bool,
    /// The failure that its settings foresee, whether or not it came.
    pub xfail: Option<Xfail>,
    /// The reference that it is held against did not end in time.
    pub reference_timed_out: bool,
    /// What its stdout was held against.
    pub compared_with: Oracle,
    /// How often the program ran.
    pub attempts: u32,
    /// Where its time went.
    pub timings: Timings,
    /// The program's exit code, if it exited.
    pub exit_code: Option<i32>,
    /// The signal that killed it, if one did.
    pub signal: Option<String>,
    /// What it printed.
    pub stdout: String,
    /// A hash of the whole output, in a cell that must agree with the case's other cells. It lets
    /// a merge compare cells that ran in different jobs.
    pub output_digest: Option<String>,
    /// What it wrote to stderr.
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
    /// The tests that its program reported.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<TestResult>,
    /// Under `--explain`, why each step was or was not spared.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
    /// A shell line that runs this cell again.
    pub reproduce: String,
    /// The folder that keeps a failed cell's files.
    pub artifacts: Option<String>,
}

/// One of the tests that a cell's program runs and reports itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TestResult {
    /// What the program calls it.
    pub name: String,
    /// Its verdict.
    pub status: Status,
    /// Why it failed or was skipped.
    #[serde(default)]
    pub message: String,
    /// How long it took, or 0 if the program does not say.
    #[serde(default)]
    pub seconds: f64,
}

/// A cell's verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// All was as declared.
    Passed,
    /// Something was not.
    Failed,
    /// Trimaran or its tools failed, so nothing is known about the case.
    Error,
    /// It was neither built nor run.
    Skipped,
    /// It failed as `xfail` foresaw.
    Xfailed,
    /// It failed, and passed when it ran again.
    Flaky,
}

/// The kind of fault that a cell has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// It printed something else.
    Output,
    /// It exited with another code.
    Exit,
    /// A signal killed it, or the one that should have did not.
    Signal,
    /// It, or a tool, did not end in time.
    Timeout,
    /// It printed too much.
    OutputLimit,
    /// It and the case's other cells do not print the same.
    Diverged,
    /// It did not compile, or not with the declared error.
    Compile,
    /// It did not link.
    Link,
    /// It passed although it is marked `xfail`.
    UnexpectedPass,
    /// A tool failed.
    Toolchain,
}

/// The step in which a fault showed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    /// From the source to IR or C.
    FrontEnd,
    /// From there to an object.
    Codegen,
    /// From objects to a program.
    Link,
    /// The run of the program.
    Run,
    /// The comparison of what it did.
    Compare,
}

/// What a cell's output was held against.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Oracle {
    /// The program did not run, or checks itself as a `#[test]` does.
    #[default]
    NotNeeded,
    /// An expected file.
    Expected,
    /// Another implementation.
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
    /// In the front end.
    pub front_end: f64,
    /// In LLVM or the C compiler.
    pub codegen: f64,
    /// In the linker.
    pub link: f64,
    /// In the program, over all attempts.
    pub run: f64,
}

impl Cell {
    /// What tells the cell from every other of its run.
    pub fn identity(&self) -> [&str; 4] {
        [&self.suite, &self.case, &self.target, &self.profile]
    }

    /// Whether it failed by not agreeing with the case's other cells.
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
    /// All phases together.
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

/// For a flag whose key says the opposite, and is true where it is absent.
mod negated {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(flag: &bool, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bool(!flag)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<bool, D::Error> {
        bool::deserialize(from).map(|key| !key)
    }
}
