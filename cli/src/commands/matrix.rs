//! `trimaran matrix`, and the run that `trimaran test` shares with it.

mod watch;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use trimaran_config as config;
use trimaran_config::TargetChoice;
use trimaran_model::{Event, Observer, Results, SCHEMA, Shard};
use trimaran_producers::{Case, Finder};
use trimaran_reports::{Console, ReportFiles};
use trimaran_retarget::Llvm;
use trimaran_schedule::{Matrix, Options, Selector};
use trimaran_targets::Profile;

use super::report::ReportArgs;
use crate::output;
use crate::problem::{OK, Outcome, Problem};
use crate::session::{BuildArgs, Session};

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders that hold the cases [default: all]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Build and test the project here, or at PATH, with this build system
    #[arg(long, value_name = "KIND", value_parser = build_system(), ignore_case = true)]
    project: Option<String>,
    /// A target such as aarch64 or riscv64-linux-gnu; may be repeated
    #[arg(long = "target", value_name = "T", value_delimiter = ',')]
    targets: Vec<String>,
    /// May be repeated [default: release]
    #[arg(long = "profile", value_name = "PROFILE", value_delimiter = ',', value_parser = profile())]
    profiles: Vec<Profile>,
    /// Only the cases whose names match; `*` matches anything
    #[arg(long = "filter", value_name = "GLOB")]
    filters: Vec<String>,
    /// Leave out the cases whose names match, or that are in this folder; may be repeated
    #[arg(long = "exclude", value_name = "GLOB")]
    excludes: Vec<String>,
    /// Only the cases of this suite
    #[arg(long = "suite", value_name = "NAME")]
    suites: Vec<String>,
    /// Only part K of N equal parts of the cases
    #[arg(long, value_name = "K/N", value_parser = shard)]
    shard: Option<Shard>,
    /// Only the cells that failed when they last ran; --target and --profile add more
    #[arg(long)]
    last_failed: bool,
    /// Do not run the cells for which nothing has changed since they passed
    #[arg(long, conflicts_with_all = ["bless", "list"])]
    changed: bool,
    /// Run --changed again after each save, until Ctrl-C
    #[arg(long, conflicts_with_all = ["bless", "list"])]
    watch: bool,
    /// Say why each step was or was not cached, and how long each phase took
    #[arg(long, conflicts_with = "list")]
    explain: bool,
    /// Print the cases' names. Only a project is built, to learn them
    #[arg(long, conflicts_with = "bless")]
    list: bool,
    /// Make what the cells agree on the expected output
    #[arg(long)]
    bless: bool,
    /// Start no more cases after the first failure
    #[arg(long)]
    fail_fast: bool,
    /// Run a failed cell up to N more times; a late pass is `flaky`
    #[arg(long, value_name = "N", default_value_t = 0)]
    retries: u32,
    /// Each cell must pass N times
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    repeat: u32,
    /// How many things run at once [default: the number of cores]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// How long a program may run; four times that under emulation [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    #[command(flatten)]
    reports: ReportArgs,
    #[command(flatten)]
    build: BuildArgs,
}

/// Where to look for cases, and what they are wanted for.
#[derive(Clone, Copy, Default)]
pub struct Search<'a> {
    /// As they were typed.
    pub paths: &'a [PathBuf],
    pub suites: &'a [String],
    pub columns: &'a [(TargetChoice, Profile)],
}

/// Gives the sorted cases at the paths that were typed.
type FindCases = fn(&Session, Search) -> Result<Vec<Case>, Problem>;

pub fn run(args: &Args) -> Outcome {
    run_cases(args, "matrix", |session, search| {
        find(session, search, |finder| finder.wants_projects = true)
    })
}

/// The cases that have sources of their own, which a project's tests do not.
pub fn find_cases(session: &Session, search: Search) -> Result<Vec<Case>, Problem> {
    find(session, search, |_| {})
}

/// The programs and libraries whose `#[test]` functions are wanted.
pub fn find_tested(session: &Session, search: Search) -> Result<Vec<Case>, Problem> {
    find(session, search, |finder| finder.wants_tests = true)
}

fn find(session: &Session, search: Search, widen: fn(&mut Finder)) -> Result<Vec<Case>, Problem> {
    let paths = search.paths.iter().map(|path| session.locate(path));
    let mut finder = session.finder(search.columns);
    finder.wanted_suites = search.suites;
    widen(&mut finder);
    let cases = finder.cases(&paths.collect::<Result<Vec<_>, _>>()?)?;
    let unprepared = finder
        .unprepared
        .iter()
        .map(|name| format!("the suite {name}"));
    session.left_out.lock().unwrap().extend(unprepared);
    for folder in &finder.other_projects {
        let warning = format!(
            "{} is left out: it has its own trimaran.toml, so run it there",
            folder.display()
        );
        session.console.event(Event::Warning(&warning));
        let what = format!("{}, which has its own trimaran.toml", folder.display());
        session.left_out.lock().unwrap().push(what);
    }
    Ok(cases)
}

pub fn run_cases(args: &Args, subcommand: &'static str, find: FindCases) -> Outcome {
    if args.list {
        return list(args, subcommand, find);
    }
    if args.watch {
        return watch::watch(|observer| run_once(args, subcommand, find, observer));
    }
    run_once(args, subcommand, find, &|_| {})
}

/// The `observer` is told of the run's events too, beside the console.
fn run_once(args: &Args, subcommand: &'static str, find: FindCases, observer: Observer) -> Outcome {
    let started = Instant::now();
    trimaran_process::catch_interrupts()?;
    let files = ReportFiles::claim(args.reports.paths())?;
    let console = Console::new(args.build.verbose).leaving_stdout(files.takes_stdout());
    let console = Arc::new(console);
    let mut results = Results {
        schema: SCHEMA,
        trimaran: env!("CARGO_PKG_VERSION").into(),
        llvm: Llvm::version(),
        ..Results::default()
    };
    let session = args.session(subcommand, console.clone());
    let executed = session
        .and_then(|session| execute(args, subcommand, find, &session, observer, &mut results));
    if !args.explain {
        results.stages.clear();
    }
    results.interrupted = trimaran_process::interrupted();
    results.seconds = started.elapsed().as_secs_f64();
    let problem = executed.err().filter(|_| !results.interrupted);
    results.error = problem.as_ref().map(|problem| problem.message.clone());

    // The files first: a reader of stdout may stall, and an interrupted run may soon be killed.
    files.deliver(&mut results);
    if let Some(error) = results.error.as_ref().filter(|_| problem.is_some()) {
        return Err(Problem::new(error));
    }
    console.finish(&results);
    Ok(results.verdict().exit_code())
}

fn list(args: &Args, subcommand: &'static str, find: FindCases) -> Outcome {
    let session = args.session(subcommand, Console::new(args.build.verbose).into())?;
    let matrix = Matrix {
        engine: &session.engine,
        options: &args.options(subcommand, &session),
        observer: &|event| {
            if let Event::Warning(_) = event {
                session.console.event(event);
            }
        },
    };
    for case in matrix.list(args.find(&session, &matrix, find)?)? {
        output::say(&case.name);
    }
    Ok(OK)
}

fn execute(
    args: &Args,
    subcommand: &'static str,
    find: FindCases,
    session: &Session,
    observer: Observer,
    results: &mut Results,
) -> Result<(), Problem> {
    let clock = &mut Instant::now();
    let matrix = Matrix {
        engine: &session.engine,
        options: &args.options(subcommand, session),
        observer: &|event| {
            session.console.event(event);
            observer(event);
        },
    };
    let cases = args.find(session, &matrix, find)?;
    results
        .left_out
        .append(&mut session.left_out.lock().unwrap());
    results.end_stage("finding cases", clock);
    Ok(matrix.run(cases, results)?)
}

impl Args {
    fn session(&self, subcommand: &str, console: Arc<Console>) -> Result<Session, Problem> {
        let mut session = Session::with_console(&self.build, console)?;
        let Some(system) = &self.project else {
            return Ok(session);
        };
        if subcommand != "matrix" {
            return Err(Problem::new(
                "a project's tests run with `trimaran matrix --project`",
            ));
        }
        if session.choose_project(system, self.paths.first().map(PathBuf::as_path))? {
            let others = format!("the suites that {system} does not build");
            session.left_out.lock().unwrap().push(others);
        }
        Ok(session)
    }

    fn find(
        &self,
        session: &Session,
        matrix: &Matrix,
        find: FindCases,
    ) -> Result<Vec<Case>, Problem> {
        let mut columns = Vec::new();
        for choice in session.engine.wanted_targets(&self.targets)? {
            columns.extend(
                matrix
                    .usual_profiles()
                    .into_iter()
                    .map(|p| (choice.clone(), p)),
            );
        }
        let (paths, suites, columns) = (&self.paths[..], &self.suites[..], &columns[..]);
        find(
            session,
            Search {
                paths,
                suites,
                columns,
            },
        )
    }

    fn options(&self, subcommand: &'static str, session: &Session) -> Options {
        let on_path = which::which("trimaran").ok();
        let on_path = on_path.and_then(|path| path.canonicalize().ok());
        let program = if on_path.as_ref() == Some(&session.program) {
            "trimaran".to_owned()
        } else {
            session.program.display().to_string()
        };
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        Options {
            selector: Selector {
                has_paths: !self.paths.is_empty()
                    || self.project.is_some() && session.engine.config.file.is_some(),
                suites: self.suites.clone(),
                filters: self.filters.clone(),
                excludes: self.excludes.clone(),
                shard: self.shard,
                last_failed: self.last_failed,
            },
            targets: self.targets.clone(),
            profiles: self.profiles.clone(),
            timeout: self.timeout,
            cc: session.forced_cc.clone(),
            project: self.project.clone(),
            jobs: self.jobs.map_or(cores, usize::from),
            retries: self.retries,
            repeat: self.repeat,
            changed: self.changed || self.watch,
            explain: self.explain,
            bless: self.bless,
            fail_fast: self.fail_fast,
            lists_sources: self.reports.paths().json.is_some(),
            leaves_no_trace: false,
            here: session.here.clone(),
            program,
            subcommand,
        }
    }
}

/// The values of `--project`.
pub fn build_system() -> PossibleValuesParser {
    PossibleValuesParser::new(
        trimaran_projects::SYSTEMS
            .iter()
            .map(|system| system.name()),
    )
}

fn profile() -> impl TypedValueParser<Value = Profile> {
    PossibleValuesParser::new(["debug", "release"]).map(|name| match name.as_str() {
        "debug" => Profile::Debug,
        _ => Profile::Release,
    })
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    let parse = |(index, count): (&str, &str)| Some((index.parse().ok()?, count.parse().ok()?));
    match text.split_once('/').and_then(parse) {
        Some((index, count)) if (1..=count).contains(&index) => Ok(Shard { index, count }),
        _ => Err("a shard is K/N with K from 1 to N, such as 2/4"),
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(config::seconds);
    time.ok_or("a timeout is a number of seconds, from 0.001 to a week")
}
