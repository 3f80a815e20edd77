//! A compiler that is part of Trimaran. It runs in a worker, so that its panic or hang costs one cell.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use trimaran_cache::{Key, Memo};
use trimaran_files::paths;
use trimaran_targets::Profile;
use trimaran_worker::Workers;

use crate::{
    Code, Failure, FailureKind, Form, Need, Producer, Request, Runtime, Step, Tests, Unit,
};

/// What the compiler in a worker is asked.
#[derive(Serialize, Deserialize)]
enum Call<'a> {
    /// The answer is a [`Compiled`].
    Compile(Order),
    /// The answer is the IR of this one of [`Compiled::recipes`].
    WriteIr(&'a [u8]),
}

/// A source to compile.
#[derive(Serialize, Deserialize)]
pub struct Order {
    /// The source, as an absolute path.
    pub source: OsString,
    /// What is wanted of it.
    pub goal: Goal,
    /// The profile that the code is for.
    pub profile: Profile,
    /// Whether the program must not be split into pieces.
    pub one_module: bool,
    /// The kind of code.
    pub form: Form,
}

/// What can be made of a source.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Goal {
    /// The program that starts at `main`.
    Main,
    /// One program for all its tests, which runs the test that its argument names.
    Tests,
    /// Only the names of those tests.
    TestNames,
}

/// What it answers for a source that has no error.
#[derive(Default, Serialize, Deserialize)]
pub struct Compiled {
    /// The IR or the C, which is right for any target.
    pub code: String,
    /// What the compiler makes the IR of the program's other pieces from.
    pub recipes: Vec<Vec<u8>>,
    /// Whether it needs the runtime that has tasks.
    pub has_tasks: bool,
    /// What it needs of an operating system.
    pub needs: Vec<Need>,
    /// The tests.
    pub tests: Vec<Test>,
    /// The sources that it read, as absolute paths.
    pub modules: Vec<OsString>,
    /// The C files that belong to the program, as absolute paths.
    pub parts: Vec<OsString>,
    /// Its warnings.
    pub warnings: String,
}

/// One test in a source.
#[derive(Serialize, Deserialize)]
pub struct Test {
    /// Its name.
    pub name: String,
    /// See [`Producer::expected_panic`].
    pub expected_panic: Option<String>,
}

/// A piece of a program, in the compiler's own form. Its IR depends on these bytes alone.
pub struct Recipe {
    /// What the compiler gave.
    pub bytes: Vec<u8>,
    /// For a unit that is [shared](Unit::shared): its objects so far, by their settings.
    pub objects: Memo<Key, Result<RecipeObject, Failure>>,
}

/// What a [`Recipe`] is built into.
#[derive(Clone)]
pub struct RecipeObject {
    /// The object file.
    pub bytes: Vec<u8>,
    /// It came from the cache.
    pub cached: bool,
}

impl fmt::Debug for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recipe").finish_non_exhaustive()
    }
}

impl Recipe {
    fn new(bytes: Vec<u8>) -> Recipe {
        let objects = Memo::default();
        Recipe { bytes, objects }
    }

    /// Has the compiler write the piece's IR.
    pub fn ir(&self, workers: &Workers, timeout: Duration) -> Result<Vec<u8>, Failure> {
        call::<String>(workers, &Call::WriteIr(&self.bytes), timeout).map(String::into_bytes)
    }
}

/// The producer of such a compiler's programs.
pub struct BuiltIn {
    runtime: RuntimeFor,
    /// The one program that the tests of a source share, if this produces tests.
    tests: Option<SharedUnits>,
    /// By the name of a test.
    expected_panics: HashMap<String, String>,
}

/// Gives the runtime that a compiled program is linked with.
pub type RuntimeFor = fn(&Compiled, Profile) -> Runtime;

/// By the profile, whether it is one module, and the form.
type SharedUnits = Memo<(Profile, bool, Form), Result<Arc<Unit>, Failure>>;

impl BuiltIn {
    /// Its programs are linked with what `runtime` gives.
    pub fn new(runtime: RuntimeFor) -> BuiltIn {
        BuiltIn {
            runtime,
            tests: None,
            expected_panics: HashMap::new(),
        }
    }

    /// The worker's side: answers an encoded call with what `compile` makes of an order, or
    /// `write_ir` of a recipe.
    pub fn serve(
        call: &[u8],
        compile: fn(&Order) -> Result<Compiled, Failure>,
        write_ir: fn(&[u8]) -> String,
    ) -> Vec<u8> {
        let answer = match postcard::from_bytes(call).expect("the parent is the same binary") {
            Call::Compile(order) => postcard::to_stdvec(&compile(&order)),
            Call::WriteIr(recipe) => postcard::to_stdvec(&Ok::<_, Failure>(write_ir(recipe))),
        };
        answer.expect("an answer can be encoded")
    }

    fn unit(&self, request: Request, goal: Goal) -> Result<Arc<Unit>, Failure> {
        let compiled = ask(request, goal)?;
        let from_root = |files: &[OsString]| -> Vec<PathBuf> {
            let from_root = |file| paths::relative(&request.context.root, Path::new(file));
            files.iter().map(from_root).collect()
        };
        let runtime = (self.runtime)(&compiled, request.profile);
        let (extension, code) = match request.form {
            Form::Ir => ("ll", Code::Ir(compiled.code.into_bytes())),
            Form::C | Form::StandaloneC => ("c", Code::Text(compiled.code.into_bytes())),
        };
        Ok(Arc::new(Unit {
            runtime: (request.form != Form::StandaloneC).then_some(runtime),
            recipes: compiled.recipes.into_iter().map(Recipe::new).collect(),
            modules: from_root(&compiled.modules),
            parts: from_root(&compiled.parts),
            needs: compiled.needs,
            remarks: compiled.warnings,
            any_pointer_width: true,
            shared: goal == Goal::Tests,
            ..Unit::generated(request.source, extension, code)
        }))
    }
}

impl Producer for BuiltIn {
    fn produce(&self, request: Request) -> Result<Arc<Unit>, Failure> {
        match &self.tests {
            Some(shared) => shared.get((request.profile, request.one_module, request.form), || {
                self.unit(request, Goal::Tests)
            }),
            None => self.unit(request, Goal::Main),
        }
    }

    fn varies_with_profile(&self) -> bool {
        true
    }

    fn tests(&self, request: Request) -> Result<Option<Tests>, Failure> {
        let tests = ask(request, Goal::TestNames)?.tests;
        let names = tests.iter().map(|test| test.name.clone()).collect();
        let panics = (tests.into_iter()).filter_map(|test| Some((test.name, test.expected_panic?)));
        Ok(Some(Tests {
            names,
            producer: Arc::new(BuiltIn {
                runtime: self.runtime,
                tests: Some(Memo::default()),
                expected_panics: panics.collect(),
            }),
        }))
    }

    fn expected_panic(&self, test: &str) -> Option<&str> {
        self.expected_panics.get(test).map(String::as_str)
    }
}

fn ask(request: Request, goal: Goal) -> Result<Compiled, Failure> {
    let order = Order {
        source: request.context.root.join(request.source).into(),
        goal,
        profile: request.profile,
        one_module: request.one_module,
        form: request.form,
    };
    call(request.workers, &Call::Compile(order), request.timeout)
}

fn call<T: DeserializeOwned>(
    workers: &Workers,
    call: &Call,
    timeout: Duration,
) -> Result<T, Failure> {
    use trimaran_worker::Error;
    let call = postcard::to_stdvec(call).expect("a call can be encoded");
    let failure = |kind, message: String| Failure::new(Step::FrontEnd, kind, message);
    match workers.call(&call, timeout) {
        Ok(answer) => postcard::from_bytes(&answer).expect("the worker is the same binary"),
        Err(Error::Interrupted) => Err(Failure::interrupted(Step::FrontEnd)),
        Err(Error::TimedOut(limit)) => {
            let message = format!(
                "the compiler did not finish within {} s",
                limit.as_secs_f64()
            );
            Err(failure(FailureKind::TimedOut, message))
        }
        Err(error @ Error::Aborted { .. }) => {
            let crash = failure(FailureKind::Toolchain, "the compiler crashed".into());
            Err(crash.with_log(error.stderr().to_owned()))
        }
        Err(error) => Err(failure(FailureKind::Toolchain, error.to_string())),
    }
}
