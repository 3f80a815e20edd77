//! The programs that `cargo build` makes.

use std::env;
use std::path::PathBuf;

use trimaran_process::shell_line;

use super::arguments::Arguments;
use crate::systems::recorder::{install_script, variable};
use crate::{Error, Program, Site};

pub fn build(site: &Site, arguments: &Arguments) -> Result<Vec<Program>, Error> {
    let command = super::cargo(site, "build", arguments);
    let command = command.variables([("RUSTC_WRAPPER", hiding_paths(site)?)]);
    let mut programs = Vec::new();
    for artifact in super::run(site, command)? {
        let is_installed = artifact.section() == "bin";
        if let Some(path) = artifact.executable.filter(|_| !artifact.profile.test) {
            programs.push(Program {
                name: artifact.target.name,
                path,
                is_installed,
            });
        }
    }
    programs.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(programs)
}

/// A wrapper for rustc that keeps this machine's folders out of panic messages and debug
/// information. Flags in Cargo's own variables would hide the user's.
fn hiding_paths(site: &Site) -> Result<PathBuf, Error> {
    let cargo_home = variable(site, "CARGO_HOME").map(PathBuf::from);
    let cargo_home = cargo_home.or_else(|| Some(env::home_dir()?.join(".cargo")));
    let folders = cargo_home.iter().map(|folder| (folder.as_path(), "/cargo"));
    let flags = folders
        .chain([(site.home, "/build")])
        .map(|(folder, name)| format!("--remap-path-prefix={}={name}", folder.display()));
    let inner = shell_line(variable(site, "RUSTC_WRAPPER"));
    let body = format!("exec {inner} \"$@\" {}", shell_line(flags));
    install_script(site, "trimaran-rustc-wrapper", &body)
}
