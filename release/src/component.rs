//! The programs and libraries of a release, each with its smoke tests.

use std::sync::Arc;

use trimaran_config::{Config, Layer, Placed, Smoke, SmokeTest, check_label};
use trimaran_files::paths;
use trimaran_packages::Program;
use trimaran_producers::{Case, Finder};
use trimaran_targets::Target;

use crate::package::{locate, name_of};
use crate::{Choices, Error};

/// A program, a static library, or all the programs of a project.
pub struct Component {
    pub name: String,
    pub case: Arc<Case>,
    pub is_library: bool,
    pub tests: Vec<Test>,
}

/// One run of a component.
pub struct Test {
    /// Has the run's settings. For a library, it is the program that uses it.
    pub case: Arc<Case>,
    /// Which of a project's programs runs, if not the main one.
    pub program: Option<Placed<String>>,
    pub stdout: Option<String>,
    pub kind: TestKind,
}

/// Where a test's settings come from.
#[derive(Clone, Copy, PartialEq)]
pub enum TestKind {
    /// From `smoke`.
    Configured,
    /// From the source's comments and the files beside it.
    AsCase,
    /// From another program's test. Its arguments may mean nothing here, so any exit code will do.
    Borrowed,
}

/// A component whose tests are not known yet.
struct Found<'a> {
    name: String,
    case: Case,
    is_library: bool,
    own_smoke: &'a Smoke,
}

impl Component {
    /// The name that a linker's `-l` takes.
    pub fn link_name(&self) -> &str {
        let rest = self.name.strip_prefix("lib");
        rest.filter(|rest| !rest.is_empty()).unwrap_or(&self.name)
    }

    pub fn path_in_archive(&self, target: &Target) -> String {
        if self.is_library {
            format!("lib/lib{}.a", self.link_name())
        } else {
            format!("{}{}", self.name, target.executable_suffix())
        }
    }
}

/// The component that is called `name` comes first.
pub fn find_all(
    config: &Config,
    finder: &mut Finder,
    choices: &Choices,
    name: &str,
) -> Result<Vec<Component>, Error> {
    let mut found = find_sources(config, finder, choices, name)?;
    found.sort_by_key(|it| it.name != name);
    let shared = config
        .release
        .as_ref()
        .map_or(&Smoke::AsCase, |it| &it.smoke);
    let mut configured: Vec<Vec<&SmokeTest>> = vec![Vec::new(); found.len()];
    for test in shared.tests() {
        configured[owner_of(test, &found)?].push(test);
    }
    let borrowed = shared.tests().iter().find(|test| test.source.is_none());

    let mut components = Vec::new();
    for (mut found, mut configured) in found.into_iter().zip(configured) {
        // A smoke test is not compared with a reference.
        found.case.reference = None;
        configured.extend(found.own_smoke.tests());
        let is_off = |smoke: &Smoke| matches!(smoke, Smoke::Off);
        let mut tests = Vec::new();
        if !(choices.no_smoke || is_off(shared) || is_off(found.own_smoke)) {
            for test in &configured {
                tests.push(found.test(test, config, finder)?);
            }
            if tests.is_empty() && !found.is_library {
                tests.push(found.default_test(borrowed));
            }
        }
        // What the source says of its own run does not count where `smoke` takes its place.
        let own_run = tests.first().filter(|_| !found.is_library);
        components.push(Component {
            case: own_run.map_or(Arc::new(found.case), |test| test.case.clone()),
            name: found.name,
            is_library: found.is_library,
            tests,
        });
    }
    Ok(components)
}

fn find_sources<'a>(
    config: &'a Config,
    finder: &mut Finder,
    choices: &Choices,
    name: &str,
) -> Result<Vec<Found<'a>>, Error> {
    let (root, typed) = (&config.root, choices.source.as_ref());
    let only = |case, is_library| {
        Ok(vec![Found {
            name: name.to_owned(),
            case,
            is_library,
            own_smoke: &Smoke::AsCase,
        }])
    };
    if let Some(declared) = choices.declared(config)?.filter(|it| it.programs.len() > 1) {
        return of_manifest(config, finder, &declared.programs);
    }
    let Some(table) = &config.release else {
        return only(finder.program(&typed.cloned().unwrap_or_default())?, false);
    };
    if let Some(source) = typed {
        return only(finder.released(source, &table.suite)?, table.is_library);
    }
    if let Some(project) = Case::for_build(root, &table.suite) {
        return only(project, false);
    }
    if table.programs.is_empty() {
        let source = locate(root, table.source.as_ref())?;
        return only(finder.released(&source, &table.suite)?, table.is_library);
    }
    let mut all: Vec<Found> = Vec::new();
    for program in &table.programs {
        let source = locate(root, Some(&program.source))?;
        let name = program.name.clone().unwrap_or(name_of(root, &source));
        check_label("name", &name).map_err(|error| program.source.error(error.kind))?;
        let is_twin = |other: &Found| {
            other.is_library == program.is_library && other.name.eq_ignore_ascii_case(&name)
        };
        if all.iter().any(is_twin) {
            let error = program
                .source
                .error(format!("two programs are called `{name}`"));
            return Err(error.help("give each a `name` of its own").into());
        }
        let mut case = finder.released(&source, &program.suite)?;
        case.layers.splice(..0, table.suite.layers_for(&case.name));
        all.push(Found {
            name,
            case,
            is_library: program.is_library,
            own_smoke: &program.smoke,
        });
    }
    Ok(all)
}

/// Each program of a Tri package or workspace.
fn of_manifest<'a>(
    config: &'a Config,
    finder: &mut Finder,
    programs: &[Program],
) -> Result<Vec<Found<'a>>, Error> {
    let mut all: Vec<Found> = Vec::new();
    for Program { name, entry } in programs {
        if all
            .iter()
            .any(|other| other.name.eq_ignore_ascii_case(name))
        {
            let error = trimaran_config::Error::new(format!("two programs are called `{name}`"));
            return Err(error
                .help("give each a name of its own, or release one package")
                .into());
        }
        let source = paths::relative(&config.root, entry);
        all.push(Found {
            name: name.clone(),
            case: match &config.release {
                Some(table) => finder.released(&source, &table.suite)?,
                None => finder.program(&source)?,
            },
            is_library: false,
            own_smoke: &Smoke::AsCase,
        });
    }
    Ok(all)
}

/// The index of the component that a test of `[release]` is for.
fn owner_of(test: &SmokeTest, found: &[Found]) -> Result<usize, Error> {
    let is_of_its_kind = |it: &Found| it.is_library == test.source.is_some();
    let Some(wanted) = test
        .program
        .as_ref()
        .filter(|_| !found[0].case.is_of_project)
    else {
        return Ok(found.iter().position(is_of_its_kind).unwrap_or(0));
    };
    let named = (0..found.len()).filter(|&index| found[index].name == wanted.value);
    let owner = named.min_by_key(|&index| !is_of_its_kind(&found[index]));
    let names = found.iter().map(|it| it.name.as_str());
    owner.ok_or_else(|| no_such_program(wanted, names))
}

pub fn no_such_program<'a>(
    wanted: &Placed<String>,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Error {
    let error = wanted.error(format!("the release has no program `{}`", wanted.value));
    error.suggest(&wanted.value, names).into()
}

impl Found<'_> {
    fn test(&self, test: &SmokeTest, config: &Config, finder: &mut Finder) -> Result<Test, Error> {
        let case = match (&test.source, self.is_library) {
            (None, false) => self.case.clone(),
            (Some(source), true) => finder.guest(&locate(&config.root, Some(source))?, None)?,
            (Some(source), false) => {
                let message = "a smoke test's `source` is for a release with `library = true`";
                return Err(source.error(message).into());
            }
            (None, true) => {
                let message = format!("the library {} cannot run by itself", self.name);
                let help = r#"name a program that uses it: `smoke = { source = "use.c" }`"#;
                return Err(trimaran_config::Error::new(message).help(help).into());
            }
        };
        Ok(Test {
            case: with_expectations(case, &test.layer),
            program: test.program.clone().filter(|_| self.case.is_of_project),
            stdout: test.stdout.clone(),
            kind: TestKind::Configured,
        })
    }

    fn default_test(&self, borrowed: Option<&SmokeTest>) -> Test {
        let case = self.case.clone();
        let (case, kind) = match borrowed {
            Some(test) => (with_expectations(case, &test.layer), TestKind::Borrowed),
            None => (Arc::new(case), TestKind::AsCase),
        };
        Test {
            case,
            program: None,
            stdout: None,
            kind,
        }
    }
}

/// The source's comments, expected file and stdin file describe its run as a case. A configured
/// smoke test is another run, so its settings take their place.
fn with_expectations(mut case: Case, smoke: &Arc<Layer>) -> Arc<Case> {
    for layer in case.layers.iter_mut().filter(|layer| layer.is_comment) {
        let settings = &mut Arc::make_mut(layer).settings;
        *settings = settings.without_expectations();
        settings.skip = None;
    }
    case.layers.push(smoke.clone());
    case.has_expected = false;
    case.stdin = None;
    Arc::new(case)
}
