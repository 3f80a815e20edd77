//! `trimaran release`.

use std::collections::BTreeSet;
use std::env;
use std::path::PathBuf;

use trimaran_config::ReleaseFormat;
use trimaran_files::paths;
use trimaran_model::Event;
use trimaran_release::manifest::{Artifact, Status};
use trimaran_release::{Choices, Epoch, Package, Release, Released};
use trimaran_retarget::Llvm;

use crate::output;
use crate::problem::{FAILED, OK, Outcome};
use crate::session::{BuildArgs, Session};

#[derive(clap::Args)]
pub struct Args {
    /// A Tri, IR, C or C++ file, or a folder with a main [default: the config's, or the main here]
    source: Option<PathBuf>,
    /// May be repeated [default: the config's, or x86_64, aarch64 and riscv64]
    #[arg(long = "target", value_name = "T", value_delimiter = ',')]
    targets: Vec<String>,
    /// The program's name [default: the config's, or the source's]
    #[arg(long)]
    name: Option<String>,
    /// The program's version [default: the config's, or 0.0.0]
    #[arg(long)]
    version: Option<String>,
    /// Where the archives go [default: dist, beside the config]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// May be repeated: archive, deb, installer, sbom or provenance [default: the config's, or archive]
    #[arg(long = "format", value_name = "F", value_delimiter = ',', value_parser = format_named)]
    formats: Vec<ReleaseFormat>,
    /// Run nothing, and record every binary as only built
    #[arg(long)]
    no_smoke: bool,
    #[command(flatten)]
    build: BuildArgs,
}

fn format_named(typed: &str) -> Result<ReleaseFormat, String> {
    let mut known = ReleaseFormat::NAMED.into_iter();
    let found = known.find(|(name, _)| name.eq_ignore_ascii_case(typed));
    let names = ReleaseFormat::NAMED.map(|(name, _)| name).join(", ");
    found
        .map(|(_, format)| format)
        .ok_or(format!("the formats are {names}"))
}

pub fn run(args: &Args) -> Outcome {
    let epoch = Epoch::from_environment()?;
    // Compilers take `__DATE__` from it.
    // SAFETY: no other thread has been started yet.
    unsafe { env::set_var(Epoch::VARIABLE, epoch.0.to_string()) };

    let mut session = Session::open(&args.build)?;
    let source = args.source.as_ref().map(|typed| session.locate(typed));
    let mut choices = Choices {
        formats: args.formats.clone(),
        source: source.transpose()?,
        name: args.name.clone(),
        version: args.version.clone(),
        no_smoke: args.no_smoke,
        out: args.out.as_ref().map(|typed| session.here.join(typed)),
    };
    choices.settle_labels(&mut session.engine.config)?;
    let package = Package::new(&session.engine.config, &mut session.finder(&[]), choices)?;
    let release = Release {
        package: &package,
        engine: &session.engine,
        progress: &|step| output::remark(step),
        targets: &package.targets(&session.engine, &args.targets, &|event| {
            session.console.event(event)
        })?,
        observer: &|event| session.console.event(event),
        epoch,
        version: &format!(
            "trimaran {}, LLVM {}",
            env!("CARGO_PKG_VERSION"),
            Llvm::version()
        ),
    };
    match release.make() {
        Ok(released) => report(
            &session,
            &released,
            paths::relative(&session.here, &package.out),
        ),
        Err(error) if error.blames_program() && !trimaran_process::interrupted() => {
            output::error(error.to_string().trim_end());
            output::remark("Nothing was released.");
            return Ok(FAILED);
        }
        Err(error) => return Err(error.into()),
    }
    Ok(OK)
}

fn report(session: &Session, released: &Released, out: PathBuf) {
    let manifest = &released.manifest;
    let shown = |name: &str| out.join(name).display().to_string();
    let row = |artifact: &Artifact| match artifact.status {
        Status::Run => ["run".into(), shown(&artifact.archive.name)],
        Status::Built => ["built only".into(), shown(&artifact.archive.name)],
    };
    output::table(&manifest.artifacts.iter().map(row).collect::<Vec<_>>());
    let others = manifest.artifacts.iter().flat_map(|it| &it.other_files);
    for name in BTreeSet::from_iter(others.map(|file| &file.name)) {
        output::say(format!("wrote {}", shown(name)));
    }
    for name in &released.removed {
        output::say(format!("removed {}, of an earlier release", shown(name)));
    }
    for warning in &released.warnings {
        session.console.event(Event::Warning(warning));
    }
    let all = manifest.artifacts.len();
    let was_run = |artifact: &&Artifact| artifact.status == Status::Run;
    let run = manifest.artifacts.iter().filter(was_run).count();
    output::say(format!(
        "Released {} {}: {run} of {all} passed the smoke test, {} built only",
        manifest.name,
        manifest.version,
        all - run
    ));
}
