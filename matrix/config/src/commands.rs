//! The user's own programs that a config names: a front end and a reference implementation.

use std::env;
use std::path::{Path, PathBuf};

use super::template::OF_CASE;
use super::{Keys, Table, Template, Values};
use crate::Error;
use crate::settings::parse::{self, word};

const FRONT_END: Keys = &[("command", r#"["./mycc", "{file}"]"#), ("emits", r#""ll""#)];

const REFERENCE: Keys = &[
    ("command", r#"["./mycc", "--interpret", "{file}"]"#),
    ("compare", r#"["stdout", "exit"]"#),
    ("pass-env", r#"["MYCC_HOME"]"#),
    ("isolated", "true"),
];

/// The user's compiler, which turns a case's source into IR or C.
#[derive(Debug)]
pub struct FrontEndCommand {
    /// The program and its arguments.
    pub command: Vec<Template>,
    /// What it writes.
    pub emits: Emits,
}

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

/// The kind of code that a front end writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Emits {
    /// LLVM IR as text.
    Ir,
    /// LLVM bitcode.
    Bitcode,
    /// C source.
    C,
}

impl Emits {
    /// Every kind.
    pub const ALL: [Emits; 3] = [Emits::Ir, Emits::Bitcode, Emits::C];

    /// The extension of such files, which is also the kind's name in a config.
    pub fn extension(self) -> &'static str {
        match self {
            Emits::Ir => "ll",
            Emits::Bitcode => "bc",
            Emits::C => "c",
        }
    }
}

impl FrontEndCommand {
    /// Reads the `frontend` key of a table.
    pub fn read(table: &Table) -> Result<Option<FrontEndCommand>, Error> {
        let Some(table) = table.table("frontend", &[FRONT_END])? else {
            return Ok(None);
        };
        let known = Emits::ALL.map(|emits| (emits.extension(), emits));
        let emits = table.get("emits")?.map(|emits| word(&emits, &known));
        Ok(Some(FrontEndCommand {
            command: command(&table, &[OF_CASE, &["out"]].concat())?,
            emits: emits.transpose()?.unwrap_or(Emits::Ir),
        }))
    }

    /// Fails, with advice, if the program cannot be started from `root`.
    pub fn check_installed(&self, root: &Path) -> Result<(), Error> {
        check_installed("front end", &self.command[0], root)
    }

    /// The command as the config has it.
    pub fn words(&self) -> Vec<String> {
        self.command.iter().map(|word| word.text.clone()).collect()
    }

    /// The program, and the other files that the command names outright, such as a script.
    pub fn files(&self, root: &Path) -> Vec<PathBuf> {
        let words = self.command.iter().map(|word| word.expand_root(root));
        let paths = anchored(words.collect(), root)
            .into_iter()
            .map(|word| root.join(word));
        paths.filter(|path| path.is_file()).collect()
    }

    /// The command for one case, whose program has an absolute path.
    pub fn expand(&self, values: Values) -> Vec<String> {
        let words = self.command.iter().map(|word| word.expand(values));
        anchored(words.collect(), values.root)
    }

    /// Whether any word of the command has this placeholder.
    pub fn uses(&self, placeholder: &'static str) -> bool {
        self.command.iter().any(|word| word.uses(placeholder))
    }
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

fn command(table: &Table, placeholders: &[&'static str]) -> Result<Vec<Template>, Error> {
    let words = table.filled_list("command")?;
    Template::parse_all(words.ok_or_else(|| table.missing("command"))?, placeholders)
}

/// Gives the program an absolute path, as seen from the root.
fn anchored(mut words: Vec<String>, root: &Path) -> Vec<String> {
    if let Ok(program) = which::which_in(&words[0], env::var_os("PATH"), root) {
        words[0] = program.display().to_string();
    }
    words
}

fn check_installed(what: &str, program: &Template, root: &Path) -> Result<(), Error> {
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
