//! The settings of one cell.

use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use trimaran_config::{Declared, FILE_NAME, Input, RESULTS, RunSettings, SourceSet, Template};
use trimaran_producers::Case;

use crate::{Copied, Ingredients};

/// A short `timeout` is meant for the program, so its compiler still gets this long.
const LEAST_TOOL_TIME: Duration = Duration::from_secs(10);

/// Optimising a large module takes longer than emitting it.
const BACK_END_FACTOR: u32 = 10;

/// How one cell is built and run, and what must come of it. Paths are from the root.
///
/// The fields of [`RunSettings`] are its own too.
#[derive(Debug, Clone)]
pub struct Setup {
    /// What goes into the program beside its own code.
    pub ingredients: Ingredients,
    /// Where the expected output is, or would be blessed to.
    pub expected: PathBuf,
    /// The expected file was found or configured, so it has to be there.
    pub has_expected: bool,
    /// The expected output itself, where a lookup gave it. It takes the place of the file.
    pub expected_text: Option<Arc<[u8]>>,
    /// Stdout is neither judged nor compared between cells.
    pub ignores_stdout: bool,
    /// Why the cell fails before it is built: a setting of its case could not be looked up.
    pub unresolved: Option<String>,
    /// The files that its lookups searched, whether they are there or not.
    pub looked_up: Vec<PathBuf>,
    /// The files that are copied into its working folder.
    pub copies: Vec<Copied>,
    /// More arguments for its front end.
    pub frontend_args: Vec<Template>,
    /// The globs of `sources`, which are expanded again once a front end has run.
    pub(crate) source_sets: Vec<SourceSet>,
    pub(crate) build_timeout: Option<Duration>,
    pub(crate) run: RunSettings,
}

impl Deref for Setup {
    type Target = RunSettings;

    fn deref(&self) -> &RunSettings {
        &self.run
    }
}

impl DerefMut for Setup {
    fn deref_mut(&mut self) -> &mut RunSettings {
        &mut self.run
    }
}

impl Setup {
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

    /// The program's arguments and variables, with `file` for `{results}`.
    pub fn reporting_to(&self, file: &str) -> (Vec<String>, Vec<(String, String)>) {
        let fill = |word: &String| word.replace(RESULTS, file);
        let variables = self
            .env
            .iter()
            .map(|(name, value)| (name.clone(), fill(value)));
        (self.args.iter().map(fill).collect(), variables.collect())
    }

    /// Whether the settings name this very exit code.
    pub fn declares_exit(&self, code: i32) -> bool {
        matches!(self.ending, Some(Declared::Exit(declared)) if i32::from(declared) == code)
    }

    /// The user's files that a cell reads, apart from its expected file. They are from the root.
    pub fn inputs(&self, case: &Case, root: &Path) -> Vec<PathBuf> {
        let mut inputs = vec![
            case.source.clone(),
            case.built_from().to_owned(),
            FILE_NAME.into(),
        ];
        inputs.extend_from_slice(&self.ingredients.sources);
        let searched = self.looked_up.iter();
        let is_whole = |file: &&PathBuf| self.expected_text.is_none() && **file == self.expected;
        inputs.extend(searched.filter(|file| !is_whole(file)).cloned());
        inputs.extend(self.ingredients.libs.iter().map(PathBuf::from));
        if let Some(Input::File(stdin)) = &self.stdin {
            inputs.push(stdin.clone());
        }
        let front_end = case.front_end.iter().flat_map(|f| &f.command);
        let reference = case.reference.iter().flat_map(|r| &r.command);
        inputs.extend(
            front_end
                .chain(reference)
                .map(|word| word.expand_root(root).into()),
        );
        inputs
    }
}
