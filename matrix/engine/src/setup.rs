//! The settings of one cell, and their defaults.

use std::path::{Path, PathBuf};
use std::time::Duration;

use trimaran_config::{Declared, FILE_NAME, Input, Replacement};
use trimaran_model::Reason;
use trimaran_producers::Case;

use crate::Ingredients;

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
    pub(crate) build_timeout: Option<Duration>,
    pub skip: Option<String>,
    pub xfail: Option<String>,
    pub xfail_on: Vec<Reason>,
    pub normalize: Vec<Replacement>,
    pub build_only: bool,
    pub concurrent: bool,
    pub serial: bool,
}

impl Setup {
    pub(crate) fn of(case: &Case) -> Setup {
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
            stack: trimaran_runners::DEFAULT_STACK,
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

    pub fn declares_exit(&self, code: i32) -> bool {
        matches!(self.ending, Some(Declared::Exit(declared)) if i32::from(declared) == code)
    }

    /// The user's files that a cell reads, apart from its expected file. They are from the root.
    pub fn inputs(&self, case: &Case, root: &Path) -> Vec<PathBuf> {
        let mut inputs = vec![case.source.clone(), FILE_NAME.into()];
        inputs.extend_from_slice(&self.ingredients.sources);
        inputs.extend(self.ingredients.libs.iter().map(PathBuf::from));
        if let Some(Input::File(stdin)) = &self.stdin {
            inputs.push(stdin.clone());
        }
        let front_end = case.outside_front_end.iter().flat_map(|f| &f.command);
        let reference = case.reference.iter().flat_map(|r| &r.command);
        inputs.extend(
            front_end
                .chain(reference)
                .map(|word| word.expand_root(root).into()),
        );
        inputs
    }

    pub fn runs(&self) -> bool {
        self.skip.is_none() && !self.build_only && self.compile_error.is_empty()
    }
}
