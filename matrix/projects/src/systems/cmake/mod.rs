//! CMake, whose tests CTest lists and whose programs its file API does.

mod ctest;
mod environment;
mod excluded;
mod model;
mod pattern;

use std::fs;

use trimaran_process::Command;
use trimaran_targets::Profile;

use crate::{BuildSystem, Error, Goal, Products, Program, Site, Step, misbuilt_program, require};
use model::Model;

const INSTALL: &str = "apt-get install cmake ninja-build";

const STATIC_LIBRARIES: &str = include_str!("static_libraries.cmake");

pub struct CMake;

impl BuildSystem for CMake {
    fn name(&self) -> &'static str {
        "cmake"
    }

    fn markers(&self) -> &'static [&'static str] {
        &["CMakeLists.txt"]
    }

    fn build(&self, site: &Site) -> Result<Products, Error> {
        require("cmake", INSTALL)?;
        require("ctest", INSTALL)?;
        let configuration = match site.profile {
            Profile::Debug => "Debug",
            Profile::Release => "Release",
        };
        Model::request(site.build)?;
        site.run(Step::Configure, configure(site, configuration)?)?;
        let model = Model::read(site.build, configuration)?;
        site.run(Step::Build, build_command(site, &model))?;
        let mut products = Products::default();
        match site.goal {
            Goal::Tests => {
                let tests = ctest::list(site, &model.configuration)?;
                products.tests = excluded::complete(site, &model, tests)?;
            }
            Goal::Programs => products.programs = programs(site, &model),
        }
        let executables = model.executables.iter().map(|it| it.path.clone());
        if let Some(program) = misbuilt_program(executables, site.target) {
            return Err(Error::Refused(format!(
                "the project built `{}` for another machine, and no program for {}. It must not \
                 set CMAKE_C_COMPILER or CMAKE_CXX_COMPILER after `project()`",
                program.file_name().unwrap_or_default().display(),
                site.target
            )));
        }
        Ok(products)
    }
}

fn build_command(site: &Site, model: &Model) -> Command {
    let command = site.command("cmake").arg("--build").arg(site.build);
    let jobs = site.jobs.share().to_string();
    command.args(["--config", &model.configuration, "--parallel", &jobs])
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

fn programs(site: &Site, model: &Model) -> Vec<Program> {
    let built = model.executables.iter().filter(|it| it.path.exists());
    built
        .map(|it| Program::at(it.path.clone(), site.target, it.is_installed))
        .collect()
}
