//! `trimaran fuzz`.

mod progress;

use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use trimaran_config as config;
use trimaran_engine::TargetTools;
use trimaran_fuzz::{
    Campaign, Findings, Harness, Limit, OutsidePrograms, Subject, TriPrograms, gcc_tools,
};

use self::progress::Progress;
use crate::problem::{FAILED, INTERRUPTED, OK, Outcome, Problem};
use crate::session::{BuildArgs, Session};
use crate::{output, tri};

#[derive(clap::Args)]
pub struct Args {
    /// The first program's seed; each next program has the next number [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many programs to try
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..))]
    count: u64,
    /// Start programs for this long instead
    #[arg(long, value_name = "SECONDS", value_parser = seconds, conflicts_with = "count")]
    time: Option<Duration>,
    /// A target such as aarch64 or riscv64-linux-gnu; may be repeated
    #[arg(long = "target", value_name = "T", value_delimiter = ',')]
    targets: Vec<String>,
    /// The folder for findings, made when there is one
    #[arg(long, value_name = "DIR", default_value = "findings")]
    out: PathBuf,
    /// Stop at the first finding
    #[arg(long)]
    fail_fast: bool,
    /// Your own generator, which prints the program of `{seed}`, such as "csmith --seed {seed}"
    #[arg(long, value_name = "COMMAND", requires = "suite")]
    generator: Option<String>,
    /// The suite of trimaran.toml that builds and judges that generator's programs
    #[arg(long, value_name = "NAME", requires = "generator")]
    suite: Option<String>,
    /// How many programs are tried at once [default: the number of cores]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// How long a program may run; four times that under emulation
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,
    #[command(flatten)]
    build: BuildArgs,
}

pub fn run(args: &Args) -> Outcome {
    let session = Session::open(&args.build)?;
    let findings = Findings::in_folder(&args.out)?;
    let tools = session
        .engine
        .tools(&session.engine.wanted_targets(&args.targets)?)?;
    let gcc = args.generator.is_none().then(|| gcc_tools(&session.engine));
    let subject = args.subject(
        &session,
        gcc.as_ref().and_then(|gcc| gcc.as_ref().ok()),
        Harness {
            engine: &session.engine,
            tools: &tools,

            languages: vec![tri::language()],
            timeout: args.timeout,
        },
    )?;
    session.prepare(&tools)?;
    if let Some(unfit) = tools.iter().find(|tools| matches!(tools.runner, Ok(None))) {
        let target = unfit.target();
        return Err(Problem::new(format!(
            "programs for {target} can be built but not run here, so there is nothing to compare"
        )));
    }

    // Many generators take a seed of 32 bits.
    let random_seed = || RandomState::new().hash_one(()) % 1_000_000_000;
    let first_seed = args.seed.unwrap_or_else(random_seed);
    let limit = args.time.map_or(Limit::Programs(args.count), Limit::Time);
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let progress = Progress::start(first_seed, limit, &tools, args);
    match &gcc {
        Some(Ok(gcc)) => output::say(format!("and as C through gcc, on {}", gcc.target())),
        Some(Err(why)) => output::remark(format!("note: gcc gives no third opinion: {why}")),
        None => {}
    }
    let campaign = Campaign {
        subject: &*subject,
        findings: &findings,
        first_seed,
        limit,
        jobs: args.jobs.map_or(cores, usize::from),
        fail_fast: args.fail_fast,
        observer: &|event| progress.event(event),
    };
    let (tally, error) = campaign.run();
    progress.finish(&tally);
    match error {
        _ if trimaran_process::interrupted() => Ok(INTERRUPTED),
        Some(error) => Err(error.into()),
        None if tally.failed > 0 => Ok(FAILED),
        None if tally.tool_failures > 0 => Err(Problem::new("the tools failed for some programs")),
        None if tally.agreed == 0 => Err(Problem::new("no program could be compared")),
        None => Ok(OK),
    }
}

impl Args {
    fn subject<'a>(
        &self,
        session: &Session,
        gcc: Option<&'a TargetTools>,
        harness: Harness<'a>,
    ) -> Result<Box<dyn Subject + 'a>, Problem> {
        let Some((line, suite)) = self.generator.as_ref().zip(self.suite.as_ref()) else {
            return Ok(Box::new(TriPrograms::new(harness, gcc)));
        };
        let unclosed = || Problem::new(format!("--generator: a quote in `{line}` is not closed"));
        let words = shlex::split(line).ok_or_else(unclosed)?;
        let programs = OutsidePrograms::new(harness, &words, &session.here, suite)?;
        Ok(Box::new(programs))
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(config::seconds);
    time.ok_or("it is a number of seconds, from 0.001 to a week")
}
