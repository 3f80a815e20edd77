//! CMake, whose tests CTest lists and whose programs its file API does.

mod ctest;
mod environment;
mod pattern;

use std::fs;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;
use trimaran_process::Command;
use trimaran_targets::Profile;

use super::read_json;
use crate::{BuildSystem, Error, Goal, Products, Program, Site, Step, require};

const INSTALL: &str = "apt-get install cmake ninja-build";

const STATIC_LIBRARIES: &str = include_str!("static_libraries.cmake");

pub struct CMake;

/// What the file API says of one of the project's targets.
#[derive(Deserialize)]
struct Described {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    artifacts: Vec<Artifact>,
    install: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Artifact {
    path: PathBuf,
}

impl BuildSystem for CMake {
    fn name(&self) -> &'static str {
        "cmake"
    }

    fn marker(&self) -> &'static str {
        "CMakeLists.txt"
    }

    fn build(&self, site: &Site) -> Result<Products, Error> {
        require("cmake", INSTALL)?;
        require("ctest", INSTALL)?;
        let configuration = match site.profile {
            Profile::Debug => "Debug",
            Profile::Release => "Release",
        };
        site.run(Step::Configure, configure(site, configuration)?)?;
        let build = site.command("cmake").arg("--build").arg(site.build);
        let jobs = site.jobs.share().to_string();
        site.run(
            Step::Build,
            build.args(["--config", configuration, "--parallel", &jobs]),
        )?;
        let mut products = Products::default();
        match site.goal {
            Goal::Tests => products.tests = ctest::list(site, configuration)?,
            Goal::Programs => products.programs = programs(site)?,
        }
        Ok(products)
    }
}

/// The user's arguments come last, and so beat these.
fn configure(site: &Site, configuration: &str) -> Result<Command, Error> {
    let mut command = site.command("cmake").arg("--no-warn-unused-cli");
    command = command.arg("-S").arg(site.source).arg("-B").arg(site.build);
    let has_generator = std::env::var_os("CMAKE_GENERATOR").is_some()
        || site
            .args
            .iter()
            .any(|it| it.starts_with("-G") || it.starts_with("--preset"));
    if !has_generator {
        if require("ninja", INSTALL).is_ok() {
            command = command.arg("-GNinja");
        } else {
            require("make", INSTALL)?;
        }
    }
    let toolchain = site.cross.cmake_toolchain_file.display();
    let mut definitions = vec![
        format!("CMAKE_TOOLCHAIN_FILE={toolchain}"),
        format!("CMAKE_BUILD_TYPE={configuration}"),
    ];
    match site.goal {
        // CMake's own flags for a release also define NDEBUG, which would disarm the tests.
        Goal::Tests => {
            definitions.extend(["C", "CXX"].map(|it| format!("CMAKE_{it}_FLAGS_RELEASE=-O3")))
        }
        Goal::Programs => {
            definitions.extend(["BUILD_TESTING=OFF".into(), "CMAKE_SKIP_RPATH=ON".into()]);
            let queries = site.build.join(".cmake/api/v1/query");
            let asked = fs::create_dir_all(&queries);
            let asked = asked.and_then(|()| fs::write(queries.join("codemodel-v2"), ""));
            asked.map_err(|error| Error::file(&queries, error))?;
        }
    }
    if site.prefers_static_libraries() {
        definitions.push("BUILD_SHARED_LIBS=OFF".into());
    }
    if site.target.platform.is_linux() && !site.target.system().needs_loader {
        let script = site.build.join("trimaran-static-libraries.cmake");
        fs::write(&script, STATIC_LIBRARIES).map_err(|error| Error::file(&script, error))?;
        definitions.push(format!("CMAKE_PROJECT_INCLUDE={}", script.display()));
        command = command.arg("-Wno-dev");
    }
    let definitions = definitions.iter().map(|it| format!("-D{it}"));
    Ok(command.args(definitions).args(site.args))
}

fn programs(site: &Site) -> Result<Vec<Program>, Error> {
    let replies = site.build.join(".cmake/api/v1/reply");
    let entries = replies
        .read_dir()
        .map_err(|error| Error::file(&replies, error))?;
    let mut programs = Vec::new();
    for entry in entries.flatten() {
        if !entry.file_name().to_string_lossy().starts_with("target-") {
            continue;
        }
        let described: Described = read_json(&entry.path())?;
        let path = described
            .artifacts
            .first()
            .map(|it| site.build.join(&it.path));
        if let Some(path) = path.filter(|path| described.kind == "EXECUTABLE" && path.exists()) {
            programs.push(Program::at(path, site.target, described.install.is_some()));
        }
    }
    Ok(programs)
}
