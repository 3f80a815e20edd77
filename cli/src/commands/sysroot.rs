//! `trimaran sysroot`.

use std::path::{Path, PathBuf};

use trimaran_config::TargetChoice;
use trimaran_sysroots::{Registered, Registry, Sysroot};
use trimaran_targets::{Target, TargetName};

use crate::output;
use crate::problem::{OK, Outcome, Problem};
use crate::session::{BuildArgs, Session};

#[derive(clap::Subcommand)]
pub enum Action {
    /// Show the sysroots that were found, and where
    List,
    /// Register a folder, or unpack a .tar, .tar.gz or .tar.xz, as a target's sysroot
    Add { target: String, path: PathBuf },
    /// Add Debian packages and their dependencies to a target's sysroot, without root
    Install {
        target: String,
        #[arg(required = true, value_name = "PACKAGE")]
        packages: Vec<String>,
    },
    /// Forget a target's sysroot. Only what Trimaran unpacked is deleted
    Remove { target: String },
}

pub fn run(action: &Action) -> Outcome {
    match action {
        Action::List => list()?,
        Action::Add { target, path } => add(target.parse()?, path)?,
        Action::Install { target, packages } => install(target.parse()?, packages)?,
        Action::Remove { target } => remove(target.parse()?)?,
    }
    Ok(OK)
}

fn list() -> Result<(), Problem> {
    let session = Session::open(&BuildArgs::default())?;
    let table = &session.engine.toolbox.table;
    let variants = table
        .variants()
        .map(|variant| variant.candidates().remove(0));
    let mut rows = vec![["TARGET", "FROM", "HOLDS", "PATH"].map(String::from)];
    for target in Target::all().chain(variants) {
        let configured = table.options(&target).sysroot;
        let configured = configured.map(|path| ("trimaran.toml", Sysroot::new(path, &target)));
        let registered = Registry::open().and_then(|registry| registry.get(&target));
        let registered = registered.map(|entry| {
            if entry.is_unpacked {
                ("unpacked", entry.sysroot)
            } else {
                ("registered", entry.sysroot)
            }
        });
        let installed = Sysroot::of_distribution(&target).map(|sysroot| ("system", sysroot));
        // A variant shares the others with its base.
        let of_base = [registered, installed]
            .into_iter()
            .filter(|_| target.variant.is_none());
        for (origin, sysroot) in [configured].into_iter().chain(of_base).flatten() {
            let (holds, path) = (contents(&sysroot), sysroot.path.display());
            rows.push([&target.to_string(), origin, holds, &path.to_string()].map(String::from));
        }
    }
    match rows.len() {
        1 => output::say("no sysroot was found. zig brings its own C libraries, and needs none"),
        _ => output::table(&rows),
    }
    Ok(())
}

fn contents(sysroot: &Sysroot) -> &'static str {
    match sysroot.libc() {
        Some(libc) => libc.label(),
        None if sysroot.path.is_dir() => "libraries",
        None => "MISSING",
    }
}

fn add(name: TargetName, path: &Path) -> Result<(), Problem> {
    trimaran_process::catch_interrupts()?;
    let added = registry()?.add(name, path)?;
    let (target, folder) = (&added.target, added.sysroot.path.display());
    let how = if added.is_unpacked {
        "unpacked into"
    } else {
        "registered"
    };
    output::say(format!("{target}: {how} {folder}"));
    if let Some(link) = added.sysroot.link_to_outside() {
        output::remark(format!(
            "warning: {} is an absolute link, so it leads out of the sysroot. Make such links \
             relative, or add a tarball of the folder, in whose copy Trimaran does that",
            link.display()
        ));
    }
    Ok(())
}

fn install(name: TargetName, packages: &[String]) -> Result<(), Problem> {
    trimaran_process::catch_interrupts()?;
    let installed = registry()?.install(name, packages)?;
    let Registered {
        target, sysroot, ..
    } = &installed.registered;
    let (names, folder) = (packages.join(", "), sysroot.path.display());
    output::say(match installed.unpacked {
        0 => format!("{target}: {folder} already has {names}"),
        count => format!("{target}: unpacked {count} packages for {names} into {folder}"),
    });
    if name.candidates().len() > 1 {
        output::say(format!(
            "These are for glibc, so build with --target {target}"
        ));
    }
    Ok(())
}

fn remove(name: TargetName) -> Result<(), Problem> {
    let registry = registry()?;
    let Some(entry) = name
        .candidates()
        .iter()
        .find_map(|target| registry.get(target))
    else {
        let name = TargetChoice::from(name);
        let message = format!("no sysroot was added for {name}; see `trimaran sysroot list`");
        return Err(Problem::new(message));
    };
    registry.remove(&entry)?;
    let (target, folder) = (&entry.target, entry.sysroot.path.display());
    output::say(if entry.is_unpacked {
        format!("{target}: deleted the unpacked copy {folder}")
    } else {
        format!("{target}: forgot {folder}, and left it as it is")
    });
    Ok(())
}

fn registry() -> Result<Registry, Problem> {
    let no_home = || Problem::new("there is no data folder: set HOME or XDG_DATA_HOME");
    Registry::open().ok_or_else(no_home)
}
