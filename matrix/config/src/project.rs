//! `project`, `dir` and `project-args`: a suite or a release that its own build system builds.

use super::template::OF_TARGET;
use super::{Keys, Table, Template};
use crate::commands::commands;
use crate::{Error, ErrorKind, Place, Placed};

/// The keys that a table with a project has.
pub(crate) const PROJECT: Keys = &[
    ("project", r#""cmake""#),
    ("dir", r#""build/meson""#),
    ("project-args", r#"["-DWITH_SIMD=ON"]"#),
];

const COMMANDS: Keys = &[
    ("build", r#"[["./configure", "--host={triple}"], ["make"]]"#),
    ("test", r#"["make", "check"]"#),
];

/// The keys that shape Trimaran's own builds and checks, which a build system takes over.
const NOT_FOR_PROJECTS: &[&str] = &[
    "program",
    "source",
    "frontend",
    "frontend-args",
    "reference",
    "comments",
    "cflags",
    "cxxflags",
    "libs",
    "sources",
    "codegen",
    "ignore-triple",
    "pointer-widths",
    "expected",
    "compile-error",
    "check",
    "check-asm",
    "exit",
    "signal",
    "normalize",
    "files",
    "cwd",
];

/// A project with a build system of its own.
#[derive(Debug, Clone)]
pub struct Project {
    /// What builds it.
    pub kind: ProjectKind,
    /// Its folder, from the root.
    pub dir: String,
    /// More arguments for its build system.
    pub args: Vec<Template>,
    /// In a release, the programs that ship, if not those that the project would install.
    pub programs: Vec<Placed<String>>,
    /// Where the config names it, unless a flag does.
    pub place: Option<Place>,
}

/// What builds a project.
#[derive(Debug, Clone)]
pub enum ProjectKind {
    /// The build system of this name.
    System(String),
    /// The user's own commands.
    Commands {
        /// These build it, in their order.
        build: Vec<Vec<Template>>,
        /// This tests it. A release has none.
        test: Vec<Template>,
    },
}

impl Project {
    /// The project that `--project` names, whose folder is from the root.
    pub fn of_system(name: &str, dir: &str) -> Project {
        Project {
            kind: ProjectKind::System(name.to_owned()),
            dir: dir.to_owned(),
            args: Vec::new(),
            programs: Vec::new(),
            place: None,
        }
    }

    /// Whether the build system of this name builds it.
    pub fn uses(&self, system: &str) -> bool {
        matches!(&self.kind, ProjectKind::System(own) if own.eq_ignore_ascii_case(system))
    }

    /// An error that shows where the config names it.
    pub fn error(&self, kind: impl Into<ErrorKind>) -> Error {
        match &self.place {
            Some(place) => place.error(kind),
            None => Error::new(kind),
        }
    }

    /// Reads the project of a suite or a release, if it has one.
    pub(crate) fn read(table: &Table) -> Result<Option<Project>, Error> {
        if table.place_of("project").is_none() {
            let stray = PROJECT
                .iter()
                .find(|(key, _)| table.place_of(key).is_some());
            return match stray {
                Some((key, _)) => Err(table.wrong(key, "has no effect without a `project`")),
                None => Ok(None),
            };
        }
        refuse_other_keys(table)?;
        let allowed = &[&["root", "profile"], OF_TARGET].concat();
        let kind = match table.value::<String>("project") {
            Ok(name) => ProjectKind::System(name.unwrap_or_default()),
            Err(_) => {
                let own = table.table("project", &[COMMANDS])?;
                let own = own.expect("the key is there");
                if table.place_of("project-args").is_some() {
                    let predicate = "is for a build system: put them into the commands";
                    return Err(table.wrong("project-args", predicate));
                }
                let test: Option<Vec<Placed<String>>> = own.filled_list("test")?;
                ProjectKind::Commands {
                    build: commands(&own, "build")?,
                    test: Template::parse_all(test.unwrap_or_default(), allowed)?,
                }
            }
        };
        let args = table.list("project-args")?.unwrap_or_default();
        Ok(Some(Project {
            kind,
            dir: table.value("dir")?.unwrap_or(".".to_owned()),
            args: Template::parse_all(args, allowed)?,
            programs: table.filled_list("programs")?.unwrap_or_default(),
            place: table.place_of("project"),
        }))
    }
}

/// A setting that would do nothing for a project must not look as if it did.
pub(crate) fn refuse_other_keys(table: &Table) -> Result<(), Error> {
    for key in NOT_FOR_PROJECTS {
        if let Some(place) = table.place_of(key) {
            let error = place.error(format!("`{key}` has no effect on a `project`"));
            return Err(error.help(
                "its build system says how it is built and what passes; `project-args` reaches that",
            ));
        }
    }
    Ok(())
}
