//! Meson, with Ninja.

mod test_list;
mod timeouts;

use std::path::PathBuf;

use serde::Deserialize;
use trimaran_targets::Profile;

use super::read_json;
use crate::{BuildSystem, Error, Goal, Products, Program, Site, Step, require};

const INSTALL: &str = "apt-get install meson ninja-build";

pub struct Meson;

/// What Meson's introspection says of one of the project's targets.
#[derive(Deserialize)]
struct Described {
    #[serde(rename = "type")]
    kind: String,
    filename: Vec<PathBuf>,
    installed: bool,
}

impl BuildSystem for Meson {
    fn name(&self) -> &'static str {
        "meson"
    }

    fn markers(&self) -> &'static [&'static str] {
        &["meson.build"]
    }

    fn build(&self, site: &Site) -> Result<Products, Error> {
        require("meson", INSTALL)?;
        require("ninja", INSTALL)?;
        let setup = site.command("meson").args(["setup", "--cross-file"]);
        let setup = setup.arg(&site.cross.meson_cross_file).args(options(site));
        site.run(
            Step::Configure,
            setup.args(site.args).args([site.build, site.source]),
        )?;

        let ninja = site.command("ninja").dir(site.build);
        let ninja = ninja.arg(format!("-j{}", site.jobs.share())).arg("all");
        let mut products = Products::default();
        match site.goal {
            Goal::Tests => {
                site.run(Step::Build, ninja.arg("meson-test-prereq"))?;
                products.tests = test_list::list(site)?;
            }
            Goal::Programs => {
                site.run(Step::Build, ninja)?;
                products.programs = programs(site)?;
            }
        }
        Ok(products)
    }
}

/// Meson refuses an option that is given in both of its spellings, so the user's are left out.
fn options(site: &Site) -> Vec<String> {
    let mut options = vec![match site.profile {
        Profile::Debug => ("buildtype", "debug"),
        Profile::Release => ("buildtype", "release"),
    }];
    if site.prefers_static_libraries() {
        options.push(("default_library", "static"));
    }
    let is_given = |name: &str| {
        site.args
            .iter()
            .any(|it| it.replace('-', "_").contains(name))
    };
    options.retain(|(name, _)| !is_given(name));
    options
        .iter()
        .map(|(name, value)| format!("-D{name}={value}"))
        .collect()
}

fn programs(site: &Site) -> Result<Vec<Program>, Error> {
    let targets: Vec<Described> = read_json(&site.build.join("meson-info/intro-targets.json"))?;
    let mut programs = Vec::new();
    for target in targets.into_iter().filter(|it| it.kind == "executable") {
        if let Some(path) = target.filename.into_iter().find(|path| path.exists()) {
            programs.push(Program::at(path, site.target, target.installed));
        }
    }
    Ok(programs)
}
