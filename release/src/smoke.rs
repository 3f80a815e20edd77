//! Installs each package in a scratch folder, and runs the smoke tests on what that gives.

use std::path::Path;

use trimaran_engine::{BuiltCell, PlannedCell, Purpose, Resolver};
use trimaran_judge::{Observation, first_fault};
use trimaran_model::{Timings, excerpt};
use trimaran_process::{Ending, shell_line, write_executable};
use trimaran_targets::Profile;

use crate::archive::Entry;
use crate::binary::Binary;
use crate::bundle::Bundle;
use crate::component::{Test, TestKind, no_such_program};
use crate::formats::{Installed, Packed};
use crate::manifest::Status;
use crate::{Error, Release};

const STDERR_SHOWN: usize = 4096;

const NOT_CONFIGURED: &str = "help: with no `smoke` in `[release]`, the program runs as a case \
    of the matrix would. Set `smoke = { args = [\"--version\"] }`, or pass --no-smoke";

/// A program that is ready to be run.
struct Subject<'a> {
    name: &'a str,
    bytes: &'a [u8],
    path: &'a Path,
}

impl Release<'_> {
    /// `packages` are in the folder `from`, and the first is the archive if there is one.
    pub(crate) fn smoke_test(
        &self,
        bundle: &Bundle,
        packages: &[Packed],
        from: &Path,
    ) -> Result<Status, Error> {
        let runs = |binary: &Binary| {
            binary.built.planned.runner().is_some() && !binary.component.tests.is_empty()
        };
        let tested: Vec<&Binary> = bundle
            .binaries
            .iter()
            .copied()
            .filter(|it| runs(it))
            .collect();
        if tested.is_empty() {
            return Ok(Status::Built);
        }
        for (index, package) in packages.iter().enumerate() {
            let name = &package.file.name;
            (self.progress)(&format!("testing {name} on {}", bundle.target));
            let root = self.engine.context.scratch().map_err(no_stage())?;
            let installed = self.install(bundle, (package, &packages[0].file), from, &root)?;
            let mut results = tested
                .iter()
                .map(|it| self.test_binary(it, bundle, &installed));
            match results.find_map(Result::err) {
                Some(Error::Failed(story)) if index > 0 => {
                    return Err(Error::Failed(format!("as {name} installs it, {story}")));
                }
                Some(error) => return Err(error),
                None => {}
            }
        }
        // A library with no test of its own does not keep the programs beside it from counting.
        let is_tried = |binary: &&Binary| {
            runs(binary) || binary.component.is_library && binary.component.tests.is_empty()
        };
        if bundle.binaries.iter().all(is_tried) {
            Ok(Status::Run)
        } else {
            Ok(Status::Built)
        }
    }

    fn test_binary(&self, binary: &Binary, bundle: &Bundle, at: &Installed) -> Result<(), Error> {
        let tests = &binary.component.tests;
        if binary.component.is_library {
            return (tests.iter()).try_for_each(|test| self.test_library(test, binary, bundle, at));
        }
        let suffix = binary.target().executable_suffix();
        let name_of = |program: &Entry| {
            let name = program.path.strip_suffix(suffix);
            name.unwrap_or(&program.path).to_owned()
        };
        let programs: Vec<(String, &Entry)> = binary.programs().map(|p| (name_of(p), p)).collect();
        let mut runs = Vec::new();
        for test in tests {
            let names = programs.iter().map(|(name, _)| name.as_str());
            let index = match &test.program {
                None => 0,
                Some(wanted) => (names.clone().position(|name| name == wanted.value))
                    .ok_or_else(|| no_such_program(wanted, names))?,
            };
            runs.push((index, test, test.kind));
        }
        for index in 0..programs.len() {
            if runs.iter().all(|(tested, ..)| *tested != index) {
                runs.insert(0, (index, &tests[0], TestKind::Borrowed));
            }
        }
        for (index, test, kind) in runs {
            let (name, program) = &programs[index];
            let subject = Subject {
                name,
                bytes: &program.bytes,
                path: &at.programs.join(&program.path),
            };
            let cell = self.plan_test(test, binary)?;
            let built = BuiltCell {
                planned: &cell,
                unit: binary.built.unit.clone(),
                program: binary.built.program.clone(),
                timings: Timings::default(),
            };
            self.run_test(&built, &subject, kind, &at.home)?;
        }
        Ok(())
    }

    /// Builds the test's program against the installed headers and libraries, and runs it.
    fn test_library(
        &self,
        test: &Test,
        library: &Binary,
        bundle: &Bundle,
        at: &Installed,
    ) -> Result<(), Error> {
        let mut cell = self.plan_test(test, library)?;
        let ingredients = &mut cell.setup.ingredients;
        let headers = at.prefix.join("include");
        ingredients.cflags.push(format!("-I{}", headers.display()));
        let is_fellow = |it: &&&Binary| it.component.is_library && it.target() == library.target();
        let libraries = bundle.binaries.iter().filter(is_fellow);
        for library in libraries.clone() {
            let installed = at.prefix.join(&library.program.path);
            ingredients.libs.push(installed.display().to_string());
        }
        let needed = libraries.flat_map(|it| &it.built.planned.setup.ingredients.libs);
        ingredients.libs.extend(needed.cloned());

        let built = self.engine.build(&[&cell]).remove(0);
        let bytes = &built.program.clone()?.executable;
        let name = &test.case.program_name(self.root());
        let scratch = self.engine.context.scratch().map_err(no_stage())?;
        let path = &scratch.join(format!("{name}{}", cell.target().executable_suffix()));
        write_executable(path, bytes).map_err(no_stage())?;
        self.run_test(&built, &Subject { name, bytes, path }, test.kind, &at.home)
    }

    fn plan_test<'b>(&self, test: &Test, binary: &Binary<'b>) -> Result<PlannedCell<'b>, Error> {
        let (mut resolver, tools) = (Resolver::new(self.root(), None), binary.built.planned.tools);
        let mut cell = resolver.plan(&test.case, tools, Profile::Release, Purpose::Shipping)?;
        if let Some(text) = &test.stdout {
            cell.setup.expected_text = Some(text.as_bytes().into());
        }
        match &cell.setup.unresolved {
            Some(why) => Err(Error::Failed(why.clone())),
            None => Ok(cell),
        }
    }

    fn run_test(
        &self,
        built: &BuiltCell,
        &Subject { name, bytes, path }: &Subject,
        kind: TestKind,
        folder: &Path,
    ) -> Result<(), Error> {
        let cell = built.planned;
        let command = shell_line(
            [name]
                .into_iter()
                .chain(cell.setup.args.iter().map(|it| &**it)),
        );
        if cell.runner().is_none() {
            let message = format!("the smoke test `{command}` is set not to run");
            return Err(trimaran_config::Error::new(message).into());
        }
        let oracles = self.engine.oracles(std::slice::from_ref(built)).remove(0);
        if let Some(Err(unreadable)) = &oracles.expected {
            return Err(trimaran_config::Error::new(unreadable).into());
        }
        let run = (self.engine).launch(cell, bytes, path, &format!("./{name}"), folder)?;
        if kind == TestKind::Borrowed {
            return match run.ending {
                Ending::Exited(_) => Ok(()),
                ending => Err(Error::Failed(format!(
                    "the smoke test `{command}` {ending}"
                ))),
            };
        }
        let stderr = excerpt(run.stderr.as_deref().unwrap_or_default(), STDERR_SHOWN);
        let checks = cell.expectations(&oracles).checks;
        let Some(fault) = first_fault(&Observation::Ran(run), &checks) else {
            return Ok(());
        };
        let mut story = format!(
            "the smoke test `{command}` failed: {}\n{}",
            fault.message, fault.diff
        );
        if !stderr.is_empty() {
            story += &format!("stderr:\n{}\n", stderr.trim_end());
        }
        if kind == TestKind::AsCase {
            story += NOT_CONFIGURED;
        }
        Err(Error::Failed(story))
    }
}

fn no_stage() -> impl FnOnce(std::io::Error) -> Error {
    Error::cannot("set up the smoke test in the temporary folder")
}
