//! Flattens a case's layers into the settings of one cell.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use trimaran_config::{Error, Input, Layer, Template, Values, first_setting};
use trimaran_files::{extension_of, paths};
use trimaran_producers::{Case, Globs, matches_nothing};
use trimaran_targets::{Profile, Target};

use crate::Setup;

pub struct Resolver<'a> {
    root: &'a Path,
    timeout: Option<Duration>,
    /// What each glob in `sources` found.
    found: HashMap<String, Vec<PathBuf>>,
    globs: Globs,
    /// The files of `sources` that are known to hold no setting.
    without_settings: HashSet<PathBuf>,
}

impl<'a> Resolver<'a> {
    pub fn new(root: &'a Path, timeout: Option<Duration>) -> Self {
        Resolver {
            root,
            timeout,
            found: HashMap::new(),
            globs: Globs::default(),
            without_settings: HashSet::new(),
        }
    }

    /// A cell that is skipped, or never runs, does not need the files that it would use.
    pub fn for_cell(
        &mut self,
        case: &Case,
        target: &Target,
        profile: Profile,
    ) -> Result<Setup, Error> {
        let (layers, mut setup) = self.flatten(case, target, profile);
        if setup.skip.is_none() {
            self.add_sources(case, target, &layers, &mut setup)?;
        }
        if setup.runs() {
            self.check_run_paths(&layers, &setup)?;
        }
        Ok(setup)
    }

    /// For a program that is built whatever its settings say about testing it.
    pub fn for_build(
        &mut self,
        case: &Case,
        target: &Target,
        profile: Profile,
    ) -> Result<Setup, Error> {
        let (layers, mut setup) = self.flatten(case, target, profile);
        self.add_sources(case, target, &layers, &mut setup)?;
        Ok(setup)
    }

    fn flatten<'c>(
        &self,
        case: &'c Case,
        target: &Target,
        profile: Profile,
    ) -> (Vec<&'c Layer>, Setup) {
        let layers = case.layers.iter().map(AsRef::as_ref);
        let layers: Vec<&Layer> = layers.filter(|l| l.applies(target, profile)).collect();
        let target = target.to_string();
        let mut setup = Setup::of(case);
        for layer in &layers {
            self.apply(
                layer,
                Values::new(self.root, &case.source, &target),
                &mut setup,
            );
        }
        setup.timeout = self.timeout.unwrap_or(setup.timeout);
        (layers, setup)
    }

    fn add_sources(
        &mut self,
        case: &Case,
        target: &Target,
        layers: &[&Layer],
        setup: &mut Setup,
    ) -> Result<(), Error> {
        let (sources, target) = (&mut setup.ingredients.sources, target.to_string());
        let values = Values::new(self.root, &case.source, &target);
        for layer in layers {
            for pattern in &layer.settings.sources {
                sources.extend(self.sources(pattern, layer, values)?);
            }
        }
        let mut seen = HashSet::new();
        sources.retain(|source| seen.insert(source.clone()));
        sources
            .iter()
            .try_for_each(|source| self.refuse_settings_in(source, case))
    }

    /// A file of `sources` is shared between cases, so none of them takes settings from it.
    fn refuse_settings_in(&mut self, source: &Path, case: &Case) -> Result<(), Error> {
        let is_text = ["c", "s", "ll"].contains(&extension_of(source).as_str());
        if !is_text || self.without_settings.contains(source) {
            return Ok(());
        }
        // If the file cannot be read, its compiler will say so. A pipe might never end.
        let path = Some(self.root.join(source)).filter(|path| path.is_file());
        let text = path
            .and_then(|path| fs::read(path).ok())
            .unwrap_or_default();
        match first_setting(&source.to_string_lossy(), &text) {
            None => drop(self.without_settings.insert(source.to_owned())),
            Some(_) if case.settings_from.iter().any(|file| file == source) => {}
            Some(place) => {
                let error = place.error("a setting has no effect in a file of `sources`");
                let help = format!("move it to {}, or to a suite in trimaran.toml", case.name);
                return Err(error.help(help));
            }
        }
        Ok(())
    }

    fn apply(&self, layer: &Layer, values: Values, setup: &mut Setup) {
        fn replace<T: Clone>(value: &mut T, with: &Option<T>) {
            with.iter().for_each(|with| value.clone_from(with));
        }
        fn replace_some<T: Clone>(value: &mut Option<T>, with: &Option<T>) {
            *value = with.clone().or(value.take());
        }
        let from = &layer.settings;
        let path = |template| layer.path(template, values);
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
        setup.ingredients.stack = from.stack.or(setup.ingredients.stack);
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

    fn sources(
        &mut self,
        pattern: &Template,
        layer: &Layer,
        values: Values,
    ) -> Result<Vec<PathBuf>, Error> {
        let glob = pattern.expand_glob(values);
        let mut found = Vec::new();
        if layer.is_local(pattern) {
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
        let mut found = self.globs.find(self.root, &glob, &pattern.place)?;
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
