//! How one run of a program is set up, whatever runs it.

use std::path::Path;
use std::time::Duration;

use trimaran_process::Finished;

/// The main thread's stack, natively and under emulation.
pub const DEFAULT_STACK: u64 = 8 << 20;

/// A program is stopped once its stdout and stderr hold more than this.
pub const OUTPUT_LIMIT: usize = 64 << 20;

/// All that a program sees of an environment, unless its case adds more. The locale and time zone
/// are fixed because a guest's C library would otherwise read the host's files for them.
pub const ENVIRONMENT: [(&str, &str); 3] =
    [("LC_ALL", "C"), ("PATH", "/usr/bin:/bin"), ("TZ", "UTC0")];

#[derive(Debug, Clone, Copy)]
pub struct Launch<'a> {
    pub executable: &'a Path,
    /// The program's `argv[0]`.
    pub name: &'a str,
    pub args: &'a [String],
    pub env: &'a [(String, String)],
    pub dir: &'a Path,
    pub stdin: Option<&'a Path>,
    pub merge_stderr: bool,
    pub stack: u64,
    /// Before the runner's factor.
    pub timeout: Duration,
}

impl Launch<'_> {
    /// The stream that the program's stderr, and so its runner's, went to.
    pub(crate) fn stderr_of<'f>(&self, finished: &'f mut Finished) -> &'f mut Vec<u8> {
        match self.merge_stderr {
            true => &mut finished.stdout,
            false => &mut finished.stderr,
        }
    }
}
