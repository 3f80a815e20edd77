//! The settings of one cell, and their defaults.

use std::path::PathBuf;
use std::time::Duration;

use trimaran_builder::Ingredients;
use trimaran_reports::Reason;

use crate::cases::Case;
use crate::config::{Declared, Input, Replacement};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// A short `timeout` is meant for the program, so its compiler still gets this long.
const LEAST_TOOL_TIME: Duration = Duration::from_secs(10);

/// Optimising a large module takes longer than emitting it.
const BACK_END_FACTOR: u32 = 10;

/// Paths are from the root.
#[derive(Debug, Clone)]
pub struct Setup {
    pub ingredients: Ingredients,
    pub expected: PathBuf,
    /// The expected file was found or configured, so it has to be there.
    pub has_expected: bool,
    pub ending: Option<Declared>,
    pub stderr: Vec<String>,
    pub compile_error: Vec<String>,
    pub merge_stderr: bool,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    pub stdin: Option<Input<PathBuf>>,
    pub cwd: Option<PathBuf>,
    pub stack: u64,
    pub timeout: Duration,
    pub(super) build_timeout: Option<Duration>,
    pub skip: Option<String>,
    pub xfail: Option<String>,
    pub xfail_on: Vec<Reason>,
    pub normalize: Vec<Replacement>,
    pub build_only: bool,
    pub concurrent: bool,
    pub serial: bool,
}

impl Setup {
    pub(super) fn of(case: &Case) -> Setup {
        Setup {
            ingredients: Ingredients {
                sources: case.parts.clone(),
                ..Ingredients::default()
            },
            expected: case.expected.clone(),
            has_expected: case.has_expected,
            ending: None,
            stderr: Vec::new(),
            compile_error: Vec::new(),
            merge_stderr: false,
            args: case.test.iter().cloned().collect(),
            env: Vec::new(),
            stdin: case.stdin.clone().map(Input::File),
            cwd: None,
            stack: trimaran_qemu::DEFAULT_STACK,
            timeout: DEFAULT_TIMEOUT,
            build_timeout: None,
            skip: None,
            xfail: None,
            xfail_on: vec![Reason::Output, Reason::Exit, Reason::Signal],
            normalize: Vec::new(),
            build_only: false,
            concurrent: false,
            serial: false,
        }
    }

    /// For a front end or a reference.
    pub fn tool_timeout(&self) -> Duration {
        self.build_timeout
            .unwrap_or(self.timeout.max(LEAST_TOOL_TIME))
    }

    /// For LLVM, the C compiler and the linker.
    pub fn back_end_timeout(&self) -> Duration {
        self.build_timeout
            .unwrap_or(self.tool_timeout() * BACK_END_FACTOR)
    }

    pub fn runs(&self) -> bool {
        self.skip.is_none() && !self.build_only && self.compile_error.is_empty()
    }
}
