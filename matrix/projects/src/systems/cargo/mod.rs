//! Cargo: each `#[test]` and doctest of what `cargo test` would run, and what `cargo build` makes.

mod arguments;
mod artifacts;
mod doctests;
mod harness;
mod programs;

use std::env;
use std::path::Path;

use trimaran_process::{Command, Supervisors, shell_line};
use trimaran_targets::{Platform, Profile, Target};

use super::recorder::{RECORD, Recorder, answer, install_script, variable};
use crate::{BuildSystem, Error, Goal, Products, Site, Step, Test, require};
use arguments::Arguments;
use artifacts::Artifact;

/// A Rust package or workspace.
pub struct Cargo;

/// Before this version, Cargo leaves out the doctests of another target in silence.
const FIRST_WITH_FOREIGN_DOCTESTS: (u32, u32) = (1, 89);

const RUNNER: &str = "trimaran-cargo-runner";

impl BuildSystem for Cargo {
    fn name(&self) -> &'static str {
        "cargo"
    }

    fn markers(&self) -> &'static [&'static str] {
        &["Cargo.toml"]
    }

    fn keeps_build_folder(&self) -> bool {
        true
    }

    fn is_ready_for(&self, target: &Target, dir: &Path, supervisors: &Supervisors) -> bool {
        // The project's folder decides which toolchain rustup takes.
        let rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into())).dir(dir);
        let rustc = rustc.args([
            "--print",
            "target-libdir",
            "--target",
            &target.rust_triple(),
        ]);
        let folder = supervisors.run(&rustc).ok().and_then(answer);
        folder.is_some_and(|folder| Path::new(folder.trim_end()).is_dir())
    }

    fn build(&self, site: &Site) -> Result<Products, Error> {
        require("cargo", "apt-get install rustup && rustup default stable")?;
        let arguments = Arguments::parse(site.args)?;
        let mut products = Products::default();
        match site.goal {
            Goal::Tests => products.tests = tests(site, &arguments)?,
            Goal::Programs => products.programs = programs::build(site, &arguments)?,
        }
        Ok(products)
    }
}

fn tests(site: &Site, arguments: &Arguments) -> Result<Vec<Test>, Error> {
    let version = Version::ask(site)?;
    let triple = site.target.rust_triple();
    let mut command = cargo(site, "test", arguments);
    if site.profile == Profile::Release && !arguments.names_profile {
        for check in ["debug-assertions", "overflow-checks"] {
            command = command.args(["--config", &format!("profile.release.{check}=true")]);
        }
    }

    // The tests of a procedural macro are programs of this machine, so it needs a runner too.
    let mut recorder = Recorder::new(site)?;
    install_script(site, RUNNER, &format!("{RECORD}\n{}", doctests::RUNNER_END))?;
    for triple in [&triple, &version.host] {
        let name = triple.to_uppercase().replace('-', "_");
        command = recorder.set(
            site,
            command,
            &format!("CARGO_TARGET_{name}_RUNNER"),
            RUNNER,
        );
    }
    let rustdoc = variable(site, "RUSTDOC").unwrap_or_else(|| "rustdoc".to_owned());
    let script = doctests::recording_rustdoc(&shell_line([&rustdoc]));
    let script = install_script(site, "trimaran-rustdoc", &script)?;
    command = recorder.set(site, command, "RUSTDOC", &script.to_string_lossy());
    let artifacts = run(site, recorder.attach(command))?;

    let (of_rustdoc, of_programs) = (recorder.records()?.into_iter())
        .partition::<Vec<_>, _>(|record| record.words[0] == doctests::RUSTDOC);
    let mut tests = Vec::new();
    for mut record in of_programs {
        // A quiet Cargo asks the harness for a form of output that names no tests.
        record.words.retain(|word| word != "--quiet");
        tests.extend(harness::list(site, arguments, &record, &artifacts)?);
    }
    tests.extend(doctests::build(
        site,
        arguments,
        &recorder,
        &rustdoc,
        &of_rustdoc,
    )?);
    if version.number < FIRST_WITH_FOREIGN_DOCTESTS && triple != version.host {
        tests.extend(artifacts.iter().filter_map(doctests::left_out));
    }
    Ok(tests)
}

/// A command that builds into the site's folder, and tells what it has built.
fn cargo(site: &Site, action: &str, arguments: &Arguments) -> Command {
    let mut command = site
        .command("cargo")
        .args([action, "--message-format=json-render-diagnostics"])
        .args(["--target", &site.target.rust_triple()])
        .variables([("CARGO_BUILD_JOBS", site.jobs.share().to_string())])
        .variables([("CARGO_TARGET_DIR", site.build.join("target"))])
        .variables([("CARGO_BUILD_BUILD_DIR", site.build.join("target"))]);
    if site.profile == Profile::Release && !arguments.names_profile {
        command = command.arg("--release");
    }
    command.args(arguments.for_cargo)
}

fn run(site: &Site, command: Command) -> Result<Vec<Artifact>, Error> {
    let finished = site.supervisors.run(&command)?;
    if finished.succeeded() {
        return artifacts::parse(&finished.stdout);
    }
    // Its stdout is for programs to read, and its stderr for people.
    let log = String::from_utf8_lossy(&finished.stderr).into_owned();
    let triple = site.target.rust_triple();
    if log.contains(&format!("the `{triple}` target may not be installed")) {
        return Err(missing_target(site));
    }
    Err(Error::Failed {
        step: Step::Build,
        tool: "cargo".to_owned(),
        ending: finished.ending,
        log,
    })
}

fn missing_target(site: &Site) -> Error {
    let triple = site.target.rust_triple();
    let offered = site.command("rustup").args(["target", "list"]);
    let is_not_offered = site.run(Step::Configure, offered).is_ok_and(|list| {
        let list = list.said();
        !list.split_whitespace().any(|name| name == triple)
    });
    if is_not_offered && site.target.platform == Platform::Musl {
        let other = Target::new(site.target.architecture, Platform::Glibc);
        return Error::Refused(format!(
            "rustup has no standard library for {triple}: install that of {other} with \
             `rustup target add {}`, and name that target or the bare architecture",
            other.rust_triple()
        ));
    }
    Error::Missing {
        what: format!("Rust's standard library for {triple}"),
        install: format!("rustup target add {triple}"),
    }
}

/// What `cargo -vV` says.
struct Version {
    number: (u32, u32),
    host: String,
}

impl Version {
    fn ask(site: &Site) -> Result<Version, Error> {
        // This fails where rustup lacks the toolchain, which is no fault of the project's.
        let finished = site.supervisors.run(&site.command("cargo").arg("-vV"))?;
        let said = finished.said();
        let field = |name| said.lines().find_map(|line| line.strip_prefix(name));
        let parse = || {
            let mut numbers = field("release: ")?.split('.').map(str::parse);
            Some(Version {
                number: (numbers.next()?.ok()?, numbers.next()?.ok()?),
                host: field("host: ")?.to_owned(),
            })
        };
        parse().ok_or_else(|| Error::Refused(format!("`cargo -vV` gives no version:\n{said}")))
    }
}
