//! The programs that a project's own build system makes.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use trimaran_config::{Project, Suite};
use trimaran_engine::{BuiltProject, PlannedCell, ProjectBuild, ProjectOrder};
use trimaran_projects::{Goal, Program};
use trimaran_targets::Profile;

use crate::archive::Entry;
use crate::binary::{Binary, check_linkage};
use crate::{Error, Release};

impl<'a> Release<'a> {
    /// Builds the project of `suite` for each cell. Also gives the files that it was built from.
    pub(crate) fn project_binaries<'c>(
        &self,
        suite: &Suite,
        cells: &'c [PlannedCell],
    ) -> Result<(Vec<Binary<'c>>, Vec<PathBuf>), Error>
    where
        'a: 'c,
    {
        let project = suite.project.as_ref().expect("the release has a project");
        let order = ProjectOrder {
            suite,
            goal: Goal::Programs,
            columns: &Vec::from_iter(
                self.targets
                    .tools
                    .iter()
                    .map(|tools| (tools, Profile::Release)),
            ),
            jobs: std::thread::available_parallelism().map_or(1, NonZeroUsize::get),
            observer: self.observer,
        };
        let tree = self.engine.project_tree(order)?;
        let builds = self.engine.build_project(order, &tree)?;
        let binary = |(cell, build): (&'c PlannedCell, ProjectBuild)| {
            let binary = build
                .map_err(Error::from)
                .and_then(|it| self.binary_of(project, cell, &it));
            (cell.target(), binary)
        };
        let binaries = Error::gather(cells.iter().zip(builds).map(binary));
        // A smoke test must not find a library that is only in the build folder.
        self.engine.close_projects();
        let out = self
            .package
            .out
            .canonicalize()
            .unwrap_or(self.package.out.clone());
        let is_input = |file: &PathBuf| !file.starts_with(&out) || out == self.root();
        Ok((binaries?, tree.files().filter(is_input).collect()))
    }

    fn binary_of<'c>(
        &self,
        project: &Project,
        cell: &'c PlannedCell,
        built: &BuiltProject,
    ) -> Result<Binary<'c>, Error>
    where
        'a: 'c,
    {
        let mut programs = choose(project, &built.programs)?;
        // The program that the release is named after is the one that `smoke` describes.
        programs.sort_by_key(|program| program.name != self.package.name);
        let mut entries: Vec<Entry> = Vec::new();
        for program in programs {
            let entry = shipped(program, cell)?;
            if entries.iter().any(|it| it.path == entry.path) {
                let message = format!("two files of the archive would be called {}", entry.path);
                return Err(project.error(message).into());
            }
            entries.push(entry);
        }
        Ok(Binary {
            component: &self.package.components[0],
            built: self.engine.built_in_project(cell),
            program: entries.remove(0),
            others: entries,
            headers: Vec::new(),
            folder: built.mirror.home().to_owned(),
        })
    }
}

/// Those that `programs` names, or else those that the project installs, or else its only one.
fn choose<'p>(project: &Project, built: &'p [Program]) -> Result<Vec<&'p Program>, Error> {
    let mut chosen = Vec::new();
    for wanted in &project.programs {
        let name = name_of(&wanted.value);
        let found = built.iter().find(|it| it.name == name && it.path.is_file());
        let missing = || {
            let error = wanted.error(format!("the build made no program `{}`", wanted.value));
            let others = built
                .iter()
                .map(|it| it.name.as_str())
                .filter(|it| *it != name);
            error.suggest(name, others)
        };
        chosen.push(found.ok_or_else(missing)?);
    }
    if chosen.is_empty() {
        chosen.extend(
            built
                .iter()
                .filter(|it| it.is_installed || built.len() == 1),
        );
        chosen.sort_by_key(|program| &program.name);
    }
    if chosen.is_empty() {
        let error = project.error("the project installs no program");
        return Err(error
            .help(r#"name those that ship, as in `programs = ["hello"]`"#)
            .into());
    }
    Ok(chosen)
}

/// The name of an entry of `programs`, which may be a path.
pub(crate) fn name_of(program: &str) -> &str {
    Path::new(program)
        .file_name()
        .and_then(|name| name.to_str())
        .unwrap_or(program)
}

fn shipped(program: &Program, cell: &PlannedCell) -> Result<Entry, Error> {
    let (name, target) = (&program.name, cell.target());
    let bytes = fs::read(&program.path).map_err(Error::cannot(format!("read {name}")))?;
    // A build may ignore `CC`, or leave a script that starts the real program.
    let mut fitting = trimaran_runners::targets_of(&bytes).into_iter().flatten();
    if !fitting.any(|it| it.architecture == target.architecture && it.platform == target.platform) {
        return Err(Error::Failed(format!(
            "what the build made as `{name}` is no program for this target"
        )));
    }
    let bytes: Arc<[u8]> = trimaran_toolchain::strip(bytes).into();
    check_linkage(target, &bytes)?;
    Ok(Entry {
        path: format!("{name}{}", target.executable_suffix()),
        executable: true,
        bytes,
    })
}
