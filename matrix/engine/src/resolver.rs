//! Flattens a case's layers into the settings of one cell.

mod sources;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use trimaran_config::{
    BuildSettings, Error, Expected, Input, Layer, LookedUp, LookupReader, RESULTS, ResultsFormat,
    Tools, Values,
};
use trimaran_producers::{Case, Globs};
use trimaran_targets::{Profile, Target};

use crate::{Ingredients, PlannedCell, Purpose, Setup, TargetTools, files};

pub(crate) use self::sources::{Moment, SourceFinder};

/// Gives cells their settings, and remembers what it learnt of the files on the way.
pub struct Resolver<'a> {
    root: &'a Path,
    timeout: Option<Duration>,
    sources: SourceFinder,
    /// For `files`.
    globs: Globs,
    lookups: LookupReader,
}

impl<'a> Resolver<'a> {
    /// A `timeout` from the command line beats those in settings.
    pub fn new(root: &'a Path, timeout: Option<Duration>) -> Self {
        Resolver {
            root,
            timeout,
            sources: SourceFinder::default(),
            globs: Globs::default(),
            lookups: LookupReader::default(),
        }
    }

    /// Plans a cell.
    pub fn plan<'t>(
        &mut self,
        case: &Arc<Case>,
        tools: &'t TargetTools,
        profile: Profile,
        purpose: Purpose,
    ) -> Result<PlannedCell<'t>, Error> {
        Ok(PlannedCell {
            setup: self.resolve(case, tools.target(), profile, Some(tools), purpose)?,
            case: case.clone(),
            tools,
            profile,
            purpose,
        })
    }

    /// The settings of a cell, whatever tools it would have.
    pub fn for_cell(
        &mut self,
        case: &Case,
        target: &Target,
        profile: Profile,
    ) -> Result<Setup, Error> {
        self.resolve(case, target, profile, None, Purpose::Cell)
    }

    /// The settings alone, without the files that they name. If a lookup goes wrong, none is followed.
    pub fn settings(&mut self, case: &Case, target: &Target, profile: Profile) -> Setup {
        let values = Values::new(self.root, &case.source).on(target, profile);
        let layers = case.layers_for(target, profile);
        let looked_up = self.lookups.follow(&layers, values);
        let looked_up = looked_up.unwrap_or_else(|error| LookedUp::failed(&layers, &error));
        self.flatten(case, values, &looked_up)
    }

    /// In a matrix, a cell that is skipped, or never runs, does not need the files that it would
    /// use. Elsewhere a program is built whatever its settings say about testing it.
    fn resolve(
        &mut self,
        case: &Case,
        target: &Target,
        profile: Profile,
        tools: Option<&dyn Tools>,
        purpose: Purpose,
    ) -> Result<Setup, Error> {
        let layers = case.layers_for(target, profile);
        let values = Values::new(self.root, &case.source).on(target, profile);
        let looked_up = self.lookups.follow(&layers, values)?;
        let layers = looked_up.layers();
        let flattened = values.with_tools(tools, |values| self.flatten(case, values, &looked_up));
        let in_case = |why| Error::new(format!("{}: {why}", case.name));
        let mut setup = flattened.map_err(in_case)?;
        if setup.skip.is_none() || purpose != Purpose::Cell {
            self.sources.fill(
                &mut setup.ingredients,
                self.root,
                case,
                &setup.source_sets,
                Moment::Planning,
            )?;
        }
        if !setup.frontend_args.is_empty() && case.front_end.is_none() {
            let place = &setup.frontend_args[0].place;
            return Err(place.error("`frontend-args` has no effect without a `frontend`"));
        }
        if setup.runs()
            && setup.unresolved.is_none()
            && matches!(purpose, Purpose::Cell | Purpose::Shipping)
        {
            self.check_run_paths(&layers, &setup)?;
            for glob in setup.files.clone() {
                if setup.cwd.is_some() {
                    let message =
                        "`files` are only copied into a new folder, and `cwd` names one of yours";
                    return Err(glob.template.place.error(message));
                }
                setup
                    .copies
                    .extend(files::find(&mut self.globs, self.root, &glob, case)?);
            }
            check_own_tests(&setup).map_err(|why| in_case(why.to_owned()))?;
        }
        Ok(setup)
    }

    /// The globs of `sources` are left for the caller, since a skipped cell needs no files.
    fn flatten(&self, case: &Case, values: Values, looked_up: &LookedUp) -> Setup {
        let layers = &looked_up.layers();
        let mut of_program = values;
        of_program.file = case.built_from();
        let build = BuildSettings::resolve(layers, of_program);
        let mut run = case.run_settings(layers, values);
        run.timeout = self.timeout.unwrap_or(run.timeout);
        let (file, expected_text) = match &run.expected_file {
            Some(Expected::File(file)) => (Some(file), None),
            Some(Expected::Text(text)) => (None, Some(text.clone())),
            Some(Expected::Ignored) | None => (None, None),
        };
        let blessed_to = file.or(looked_up.absent_expected.as_ref());
        Setup {
            ingredients: Ingredients {
                sources: case.parts.clone(),
                cflags: build.cflags,
                cxxflags: build.cxxflags,
                source_flags: BTreeMap::new(),
                ignore_triple: build.ignore_triple,
                libs: build.libs,
                codegen: build.codegen,
                pointer_widths: build.pointer_widths,
                stack: layers.iter().rev().find_map(|layer| layer.settings.stack),
            },
            expected: blessed_to.unwrap_or(&case.expected).clone(),
            has_expected: file.is_some(),
            expected_text,
            ignores_stdout: run.expected_file == Some(Expected::Ignored),
            unresolved: looked_up.unresolved.clone(),
            looked_up: looked_up.files.clone(),
            copies: Vec::new(),
            source_sets: build.sources,
            frontend_args: build.frontend_args,
            build_timeout: build.build_timeout,
            run,
        }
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

/// `{results}` and an `xfail` of single tests only mean something with `results`.
fn check_own_tests(setup: &Setup) -> Result<(), &'static str> {
    let mut words = setup
        .args
        .iter()
        .chain(setup.env.iter().map(|(_, value)| value));
    let names_report = words.any(|word| word.contains(RESULTS));
    if names_report != (setup.results == Some(ResultsFormat::Junit)) {
        return Err("`results = \"junit\"` and a `{results}` in `args` or `env` need each other");
    }
    if setup.results.is_none() && setup.xfail.as_ref().is_some_and(|x| !x.tests.is_empty()) {
        return Err("`xfail` names a test, but without `results` the program reports none");
    }
    Ok(())
}
