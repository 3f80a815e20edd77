//! `frontend`: the user's compiler.

use std::path::{Path, PathBuf};

use regex::bytes::Regex;

use crate::commands::{anchored, check_installed, command};
use crate::settings::parse::{self, word};
use crate::template::{OF_CASE, OF_TARGET};
use crate::{Error, Keys, Table, Template, Values};

const KEYS: Keys = &[
    ("command", r#"["./mycc", "{file}"]"#),
    ("emits", r#""ll""#),
    ("outputs", r#"["{outdir}/*.c"]"#),
    ("inputs", r#"["lib/**"]"#),
    ("pattern", "'(?s)BEGIN IR(.*?)END IR'"),
    ("cwd", r#""{outdir}""#),
    ("stdin", r#""{file}""#),
    ("env", r#"{ CC = "{cc}" }"#),
];

/// The placeholder for a case's own arguments.
const ARGS: &str = "frontend-args";

/// The user's compiler, which turns a case's source into code or into a program.
#[derive(Debug)]
pub struct FrontEndCommand {
    /// The program and its arguments.
    pub command: Vec<Template>,
    /// How many words of the command stand before a case's `frontend-args`.
    pub words_before_args: usize,
    /// What it writes to stdout or `{out}`.
    pub emits: Emits,
    /// Globs of the files that it writes, if it names them itself.
    pub outputs: Vec<Template>,
    /// Globs of all that it reads beside the case. With any, its output is cached.
    pub inputs: Vec<Template>,
    /// Finds the code in what it prints, if it prints other text too.
    pub pattern: Option<Regex>,
    /// The folder that it starts in, if not the root.
    pub cwd: Option<Template>,
    /// The file that it reads as its stdin.
    pub stdin: Option<Template>,
    /// Variables that it gets on top of the caller's.
    pub env: Vec<(String, Template)>,
}

/// The kind of thing that a front end writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Emits {
    /// Code, of the kind that files with this extension hold.
    Code(&'static str),
    /// A program that it has linked by itself.
    Executable,
}

const EMITS: [(&str, Emits); 6] = [
    ("ll", Emits::Code("ll")),
    ("bc", Emits::Code("bc")),
    ("c", Emits::Code("c")),
    ("c++", Emits::Code("cpp")),
    ("asm", Emits::Code("s")),
    ("exe", Emits::Executable),
];

impl FrontEndCommand {
    /// Reads the `frontend` key of a table.
    pub fn read(table: &Table) -> Result<Option<FrontEndCommand>, Error> {
        let Some(table) = &table.table("frontend", &[KEYS])? else {
            return Ok(None);
        };
        let allowed = &[OF_CASE, &["out", "outdir"]].concat();
        let template = |key| {
            table
                .get(key)?
                .map(|t| Template::parse(t, allowed))
                .transpose()
        };
        let emits = table.get("emits")?.map(|emits| word(&emits, &EMITS));
        let outputs = table.filled_list("outputs")?.unwrap_or_default();
        let inputs = table.filled_list("inputs")?.unwrap_or_default();
        let mut command = command(table, &[allowed, &[ARGS][..]].concat())?;
        let words_before_args = take_place_of_args(&mut command)?;
        let front_end = FrontEndCommand {
            command,
            words_before_args,
            emits: emits.transpose()?.unwrap_or(Emits::Code("ll")),
            outputs: Template::parse_all(outputs, allowed)?,
            inputs: Template::parse_all(inputs, OF_CASE)?,
            pattern: pattern(table)?,
            cwd: template("cwd")?,
            stdin: template("stdin")?,
            env: parse::variables_with(table, "env", allowed)?.unwrap_or_default(),
        };
        if front_end.emits == Emits::Executable && !front_end.writes_files() {
            let why =
                "is \"exe\", so the command must write `{out}`, or `outputs` name the program";
            return Err(table.wrong("emits", why));
        }
        if front_end.pattern.is_some() && front_end.writes_files() {
            let why = "finds code in what is printed, so it cannot go with `{out}` or `outputs`";
            return Err(table.wrong("pattern", why));
        }
        if !front_end.inputs.is_empty() && front_end.templates().any(Self::is_toolchain_word) {
            let why = "cannot go with `{cc}`, `{cxx}` or `{ar}`, which read files of their own and \
                       have their own cache";
            return Err(table.wrong("inputs", why));
        }
        Ok(Some(front_end))
    }

    /// Whether a word hands the front end one of the target's tools, whose inputs it cannot declare.
    pub fn is_toolchain_word(word: &Template) -> bool {
        ["cc", "cxx", "ar"].iter().any(|name| word.uses(name))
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
        let words = anchored(words.collect(), root).into_iter();
        let paths = words.map(|word| root.join(word));
        paths.filter(|path| path.is_file()).collect()
    }

    /// The command for one case, whose program has an absolute path.
    pub fn expand(&self, values: Values) -> Vec<String> {
        let words = self.command.iter().map(|word| self.fill(word, values));
        anchored(words.collect(), values.root)
    }

    /// One of its words. Paths are absolute if it does not start in the root.
    pub fn fill(&self, word: &Template, values: Values) -> String {
        match self.cwd {
            Some(_) => word.expand_absolute(values),
            None => word.expand(values),
        }
    }

    /// Whether its code is in files, and not on stdout.
    pub fn writes_files(&self) -> bool {
        !self.outputs.is_empty() || self.uses("out")
    }

    /// Whether it has to run for each target.
    pub fn varies_with_target(&self) -> bool {
        self.emits == Emits::Executable || OF_TARGET.iter().any(|name| self.uses(name))
    }

    /// Whether any of its words has this placeholder.
    pub fn uses(&self, placeholder: &'static str) -> bool {
        self.templates().any(|word| word.uses(placeholder))
    }

    fn templates(&self) -> impl Iterator<Item = &Template> {
        let globs = self.outputs.iter().chain(&self.inputs);
        let places = globs.chain(&self.cwd).chain(&self.stdin);
        let variables = self.env.iter().map(|(_, value)| value);
        self.command.iter().chain(places).chain(variables)
    }
}

/// Takes `{frontend-args}` out of a command, and says where it stood. Without it, that is the end.
fn take_place_of_args(command: &mut Vec<Template>) -> Result<usize, Error> {
    let placeholder = format!("{{{ARGS}}}");
    let place = (1..command.len()).find(|&at| command[at].text == placeholder);
    if let Some(at) = place {
        command.remove(at);
    }
    if let Some(word) = command.iter().find(|word| word.uses(ARGS)) {
        let message = format!("`{placeholder}` must be a word of its own, once, after the program");
        return Err(word.place.error(message));
    }
    Ok(place.unwrap_or(command.len()))
}

fn pattern(table: &Table) -> Result<Option<Regex>, Error> {
    let Some(text) = table.get::<String>("pattern")? else {
        return Ok(None);
    };
    let pattern = Regex::new(&text.value).map_err(|error| text.error(error.to_string()))?;
    if pattern.captures_len() == 1 {
        return Err(table.wrong("pattern", "needs a group in parentheses around the code"));
    }
    Ok(Some(pattern))
}
