//! Builds the test programs that `EXCLUDE_FROM_ALL` leaves to a target such as `check`.

use std::path::Path;

use super::model::{Executable, Model};
use super::{build_command, ctest};
use crate::{Error, Site, Step, Test};

/// The project's tests, once all their programs are built. One that does not build fails only the
/// tests that need it.
pub fn complete(site: &Site, model: &Model, tests: Vec<Test>) -> Result<Vec<Test>, Error> {
    let is_needed = |program: &&Executable| tests.iter().any(|test| needs(test, program));
    let unbuilt = model.executables.iter().filter(|it| !it.path.exists());
    let missing: Vec<&Executable> = unbuilt.filter(is_needed).collect();
    if missing.is_empty() {
        return Ok(tests);
    }
    let mut broken = Vec::new();
    if log_of_failure(site, model, &missing)?.is_some() {
        for program in missing {
            if let Some(log) = log_of_failure(site, model, &[program])? {
                broken.push((program, log));
            }
        }
    }
    let mut tests = ctest::list(site, &model.configuration)?;
    for (program, log) in broken {
        for test in tests.iter_mut().filter(|test| needs(test, program)) {
            test.settled = Some(Err(log.clone()));
        }
    }
    Ok(tests)
}

fn needs(test: &Test, program: &Executable) -> bool {
    // What runs before a test may be meant to build its program.
    if test.disabled.is_some() || !test.order.fixtures.is_empty() || !test.order.after.is_empty() {
        return false;
    }
    // CTest lists no command whose program is missing, so only the test's name is left to go by.
    // GoogleTest and Catch2 add this to it until they have discovered the program's tests.
    let name = test.name.split("_NOT_BUILT").next();
    test.command.iter().any(|it| Path::new(it) == program.path)
        || (test.command.is_empty() && name == Some(&program.name))
}

/// Builds the programs, and gives the tools' words if that fails.
fn log_of_failure(
    site: &Site,
    model: &Model,
    programs: &[&Executable],
) -> Result<Option<String>, Error> {
    let names = programs.iter().map(|program| &program.name);
    let command = build_command(site, model).arg("--target").args(names);
    match site.run(Step::Build, command) {
        Ok(_) => Ok(None),
        Err(Error::Failed { log, .. }) => Ok(Some(log)),
        Err(error) => Err(error),
    }
}
