//! The user's own programs that a config names, and among them the reference implementation.

use std::env;
use std::path::Path;

use super::template::{OF_CASE, OF_TARGET};
use super::{Keys, Table, Template, Values};
use crate::settings::parse;
use crate::{Error, Placed};

const REFERENCE: Keys = &[
    ("command", r#"["./mycc", "--interpret", "{file}"]"#),
    ("compare", r#"["stdout", "exit"]"#),
    ("pass-env", r#"["MYCC_HOME"]"#),
    ("isolated", "true"),
];

/// Another implementation, which says what a case must do.
#[derive(Debug)]
pub struct Reference {
    /// The program and its arguments.
    pub command: Vec<Template>,
    /// What a cell must have in common with it.
    pub compare: Vec<Compared>,
    /// The caller's variables that it gets, beside `PATH` and `HOME`.
    pub pass_env: Vec<String>,
    /// It starts where the cells do, instead of in the root.
    pub isolated: bool,
}

/// A part of a run that can be compared with a reference's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Compared {
    /// The standard output.
    Stdout,
    /// The standard error.
    Stderr,
    /// The exit code.
    Exit,
}

impl Reference {
    /// Reads the `reference` key of a table.
    pub(super) fn read(table: &Table) -> Result<Option<Reference>, Error> {
        let Some(table) = &table.table("reference", &[REFERENCE])? else {
            return Ok(None);
        };
        let known = [
            ("stdout", Compared::Stdout),
            ("stderr", Compared::Stderr),
            ("exit", Compared::Exit),
        ];
        let compare = parse::words(table, "compare", &known)?;
        Ok(Some(Reference {
            command: command(table, OF_CASE)?,
            compare: compare.unwrap_or(vec![Compared::Stdout, Compared::Exit]),
            pass_env: table.value("pass-env")?.unwrap_or_default(),
            isolated: table.value("isolated")?.unwrap_or(false),
        }))
    }

    /// Fails, with advice, if the program cannot be started from `root`.
    pub fn check_installed(&self, root: &Path) -> Result<(), Error> {
        check_installed("reference", &self.command[0], root)
    }

    /// The command for one case, whose program has an absolute path.
    pub fn words(&self, values: Values) -> Vec<String> {
        let expand = |word: &Template| {
            if self.isolated {
                word.expand_absolute(values)
            } else {
                word.expand(values)
            }
        };
        anchored(self.command.iter().map(expand).collect(), values.root)
    }
}

pub(crate) fn command(
    table: &Table,
    placeholders: &[&'static str],
) -> Result<Vec<Template>, Error> {
    let words = table.filled_list("command")?;
    Template::parse_all(words.ok_or_else(|| table.missing("command"))?, placeholders)
}

/// Gives the program an absolute path, as seen from the root.
pub fn anchored(mut words: Vec<String>, root: &Path) -> Vec<String> {
    if let Ok(program) = which::which_in(&words[0], env::var_os("PATH"), root) {
        words[0] = program.display().to_string();
    }
    words
}

pub(crate) fn check_installed(what: &str, program: &Template, root: &Path) -> Result<(), Error> {
    let name = program.expand_root(root);
    if program.varies_by_case() || which::which_in(&name, env::var_os("PATH"), root).is_ok() {
        return Ok(());
    }
    let help = match (root.join(&name).is_file(), name.contains('/')) {
        (true, true) => format!("make it executable: `chmod +x {name}`"),
        (true, false) => format!("a program beside the config is written `./{name}`"),
        _ if name.contains(' ') => "a command is a list of words, not a shell line".into(),
        (false, true) => "build it first; its path starts at the config's folder".into(),
        (false, false) => "install it, or add its folder to the PATH".into(),
    };
    let message = format!("the {what} `{name}` is missing or cannot be run");
    Err(program.place.error(message).help(help))
}

/// A list of commands that concern no one case.
pub(crate) fn commands(table: &Table, key: &str) -> Result<Vec<Vec<Template>>, Error> {
    let allowed = &[&["root", "profile"], OF_TARGET].concat();
    let mut commands = Vec::new();
    for Placed { value, place } in table.list::<Vec<String>>(key)?.unwrap_or_default() {
        if value.is_empty() {
            return Err(place.error("a command needs at least its program"));
        }
        let placed = |value| Placed {
            value,
            place: place.clone(),
        };
        commands.push(Template::parse_all(
            value.into_iter().map(placed).collect(),
            allowed,
        )?);
    }
    Ok(commands)
}
