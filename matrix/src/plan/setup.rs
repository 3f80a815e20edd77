//! Flattens a case's layers into the settings of one cell.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use trimaran_builder::{Ingredients, extension_of};
use trimaran_reports::Reason;
use trimaran_targets::{Profile, Target};

use crate::cases::{Case, find_files, matches_nothing};
use crate::config::{Declared, Input, Layer, Replacement, Template, Values};
use crate::{Error, paths};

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
    build_timeout: Option<Duration>,
    pub skip: Option<String>,
    pub xfail: Option<String>,
    pub xfail_on: Vec<Reason>,
    pub normalize: Vec<Replacement>,
    pub build_only: bool,
    pub concurrent: bool,
    pub serial: bool,
}

impl Setup {
    fn of(case: &Case) -> Setup {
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

pub struct Resolver<'a> {
    root: &'a Path,
    timeout: Option<Duration>,
    /// What each glob in `sources` found.
    found: HashMap<String, Vec<PathBuf>>,
}

impl<'a> Resolver<'a> {
    pub fn new(root: &'a Path, timeout: Option<Duration>) -> Self {
        let found = HashMap::new();
        Resolver {
            root,
            timeout,
            found,
        }
    }

    pub fn setup(
        &mut self,
        case: &Case,
        target: &Target,
        profile: Profile,
    ) -> Result<Setup, Error> {
        let values = Values {
            root: self.root,
            file: &case.source,
            target: &target.to_string(),
            out: None,
        };
        let layers: Vec<&Layer> = case
            .layers
            .iter()
            .map(AsRef::as_ref)
            .filter(|l| l.applies(target, profile))
            .collect();
        let mut setup = Setup::of(case);
        for layer in &layers {
            self.apply(layer, values, &mut setup);
        }
        setup.timeout = self.timeout.unwrap_or(setup.timeout);
        // A cell that is skipped, or never runs, does not need the files that it would use.
        for layer in layers.iter().filter(|_| setup.skip.is_none()) {
            for pattern in &layer.settings.sources {
                let found = self.sources(pattern, layer, values)?;
                setup.ingredients.sources.extend(found);
            }
        }
        let mut seen = std::collections::HashSet::from([case.source.clone()]);
        setup
            .ingredients
            .sources
            .retain(|source| seen.insert(source.clone()));
        if setup.runs() {
            self.check_run_paths(&layers, &setup)?;
        }
        Ok(setup)
    }

    fn apply(&self, layer: &Layer, values: Values, setup: &mut Setup) {
        fn replace<T: Clone>(value: &mut T, with: &Option<T>) {
            with.iter().for_each(|with| value.clone_from(with));
        }
        fn replace_some<T: Clone>(value: &mut Option<T>, with: &Option<T>) {
            *value = with.clone().or(value.take());
        }
        let from = &layer.settings;
        let path = |template| self.path(template, layer, values);
        let absolute = |template: &Template| template.expand_absolute(values);

        let ingredients = &mut setup.ingredients;
        ingredients
            .cflags
            .extend(from.cflags.iter().map(|flag| flag.expand(values)));
        ingredients
            .libs
            .extend(from.libs.iter().map(|lib| lib.expand(values)));
        replace(&mut ingredients.codegen, &from.codegen);
        replace_some(&mut ingredients.pointer_widths, &from.pointer_widths);

        replace(&mut setup.expected, &from.expected.as_ref().map(path));
        setup.has_expected |= from.expected.is_some();
        replace_some(&mut setup.ending, &from.ending);
        setup.stderr.extend_from_slice(&from.stderr);
        setup.compile_error.extend_from_slice(&from.compile_error);
        replace(&mut setup.merge_stderr, &from.merge_stderr);
        let args = from
            .args
            .as_ref()
            .map(|args| args.iter().map(absolute).collect());
        replace(&mut setup.args, &args);
        setup.env.extend(
            from.env
                .iter()
                .map(|(name, value)| (name.clone(), absolute(value))),
        );
        let stdin = from.stdin.as_ref().map(|input| match input {
            Input::File(file) => Input::File(path(file)),
            Input::Text(text) => Input::Text(text.clone()),
        });
        replace_some(&mut setup.stdin, &stdin);
        replace_some(&mut setup.cwd, &from.cwd.as_ref().map(path));
        replace(&mut setup.stack, &from.stack);
        replace(&mut setup.timeout, &from.timeout);
        replace_some(&mut setup.build_timeout, &from.build_timeout);
        replace_some(&mut setup.skip, &from.skip);
        replace_some(&mut setup.xfail, &from.xfail);
        replace(&mut setup.xfail_on, &from.xfail_on);
        setup.normalize.extend_from_slice(&from.normalize);
        replace(&mut setup.build_only, &from.build_only);
        replace(&mut setup.concurrent, &from.concurrent);
        replace(&mut setup.serial, &from.serial);
    }

    fn path(&self, template: &Template, layer: &Layer, values: Values) -> PathBuf {
        let path = template.expand(values);
        let from_root = paths::relative(self.root, &self.root.join(&path));
        let beside = paths::tidy(&paths::folder_of(values.file).join(&path));
        let exists = |path: &Path| self.root.join(path).exists();
        let is_beside = is_local(template, layer) && (exists(&beside) || !exists(&from_root));
        if is_beside { beside } else { from_root }
    }

    fn sources(
        &mut self,
        pattern: &Template,
        layer: &Layer,
        values: Values,
    ) -> Result<Vec<PathBuf>, Error> {
        let glob = pattern.expand_glob(values);
        let mut found = Vec::new();
        if is_local(pattern, layer) {
            let beside = self.root.join(paths::folder_of(values.file));
            found = self.find(
                format!("{}/{glob}", globset::escape(&beside.to_string_lossy())),
                pattern,
            )?;
        }
        if found.is_empty() {
            found = self.find(glob, pattern)?;
        }
        // A suite's `{dir}/native/*.c` is for those of its cases that have any.
        if found.is_empty() && (layer.is_comment || !pattern.varies_by_case()) {
            return Err(matches_nothing(pattern));
        }
        found.retain(|file| file != values.file);
        let is_linkable = |file: &PathBuf| {
            ["c", "s", "ll", "bc", "o", "a"].contains(&extension_of(file).as_str())
        };
        match found.iter().find(|file| !is_linkable(file)) {
            None => Ok(found),
            Some(file) => Err(pattern
                .place
                .error(format!("{} cannot be one of `sources`", file.display()))
                .help("`sources` takes .c, .s, .S, .ll, .bc, .o and .a files")),
        }
    }

    fn find(&mut self, glob: String, pattern: &Template) -> Result<Vec<PathBuf>, Error> {
        if let Some(found) = self.found.get(&glob) {
            return Ok(found.clone());
        }
        let mut found = find_files(self.root, &glob, &pattern.place)?;
        found.retain(|file| extension_of(file) != "h" && !self.root.join(file).is_dir());
        Ok(self.found.entry(glob).or_insert(found).clone())
    }

    fn check_run_paths(&self, layers: &[&Layer], setup: &Setup) -> Result<(), Error> {
        let settings = || layers.iter().rev().map(|layer| &layer.settings);
        if let Some(Input::File(template)) = settings().find_map(|s| s.stdin.as_ref())
            && let Some(Input::File(file)) = &setup.stdin
            && !self.root.join(file).exists()
        {
            let error = template
                .place
                .error(format!("the stdin {} is missing", file.display()));
            return Err(error.help("for the text itself, write `stdin = { text = \"…\" }`"));
        }
        match settings()
            .find_map(|s| s.cwd.as_ref())
            .zip(setup.cwd.as_ref())
        {
            Some((template, cwd)) if !self.root.join(cwd).is_dir() => Err(template
                .place
                .error(format!("`cwd` names {}, which is no folder", cwd.display()))),
            _ => Ok(()),
        }
    }
}

/// Whether a path may be meant from the source's folder.
fn is_local(template: &Template, layer: &Layer) -> bool {
    let is_anchored = ["root", "dir", "file"]
        .iter()
        .any(|name| template.uses(name));
    layer.is_comment && !is_anchored && !template.text.starts_with('/')
}
