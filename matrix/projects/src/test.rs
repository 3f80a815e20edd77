//! A test, as a build system describes it.

use std::path::PathBuf;
use std::time::Duration;

use regex::bytes::Regex;
use trimaran_config::ResultsFormat;

/// What stands for no limit.
const A_WEEK: Duration = Duration::from_secs(7 * 24 * 3600);

/// One test of a project, for one target and profile.
#[derive(Debug, Clone, Default)]
pub struct Test {
    /// Unique in its project, and the same for every target.
    pub name: String,
    /// The program and its arguments. A program of the target's is named by its path, with no
    /// emulator before it. Any other runs on this machine, with the variables of a build.
    pub command: Vec<String>,
    /// Where it starts.
    pub dir: PathBuf,
    /// More variables.
    pub env: Vec<(String, String)>,
    /// How long it may run natively, if not as long as any case.
    pub timeout: Option<Duration>,
    /// Whether stdout and stderr are one stream.
    pub merge_stderr: bool,
    /// Why the project does not run it, if it does not.
    pub disabled: Option<String>,
    /// Why it cannot be run as the project means it, such as a property that is not supported.
    /// That is an error unless the user skips the test.
    pub refused: Option<String>,
    /// The build has decided it already, and nothing runs. An error holds the compiler's words.
    pub settled: Option<Result<(), String>>,
    /// The user's own commands built it, and may have passed over the target's compiler.
    pub may_be_misbuilt: bool,
    /// Files without which it fails unrun.
    pub required_files: Vec<PathBuf>,
    /// What counts as a pass.
    pub passing: Passing,
    /// When it may run.
    pub order: Order,
}

/// What a build system means by passing. The default is exit code 0.
#[derive(Debug, Clone, Default)]
pub struct Passing {
    /// If there are any, the output must match one of these, and the exit code does not count.
    pub pass_patterns: Vec<Regex>,
    /// The output must match none of these.
    pub fail_patterns: Vec<Regex>,
    /// The output must match this too, or the program ended before its test did.
    pub must_print: Option<Regex>,
    /// It passes if it exits and the rules above say that it failed. A crash is still a failure.
    pub inverted: bool,
    /// It is known to fail, as with `xfail`. A crash is such a failure too.
    pub expected_failure: bool,
    /// Only a test that it reports can be that failure, and no broken report or exit code.
    pub must_end_well: bool,
    /// An exit code that is a failure even where one is expected.
    pub error_code: Option<u8>,
    /// The exit code by which it says that it cannot be tested here.
    pub skip_code: Option<u8>,
    /// The output by which it says so.
    pub skip_patterns: Vec<Regex>,
    /// The format in which it reports tests of its own. For JUnit, [`trimaran_config::RESULTS`]
    /// in an argument or a variable stands for the file.
    pub results: Option<ResultsFormat>,
}

/// How a test depends on the others of its project.
#[derive(Debug, Clone, Default)]
pub struct Order {
    /// The tests that run before it, whether or not they pass.
    pub after: Vec<String>,
    /// The fixtures that it needs. It fails unrun if a test that sets one up fails.
    pub fixtures: Vec<String>,
    /// The fixtures that it sets up.
    pub sets_up: Vec<String>,
    /// The fixtures that it cleans up, after all tests that need them.
    pub cleans_up: Vec<String>,
    /// No two tests that share one of these names run at once.
    pub locks: Vec<String>,
    /// Nothing else runs while it does.
    pub serial: bool,
    /// Of the tests that could start, one with a higher number starts first.
    pub priority: i64,
}

/// A build system's timeout, for which 0 or less means none.
pub(crate) fn timeout_of(seconds: f64) -> Duration {
    let timeout = Duration::try_from_secs_f64(seconds).ok();
    timeout
        .filter(|it| !it.is_zero())
        .unwrap_or(A_WEEK)
        .min(A_WEEK)
}
