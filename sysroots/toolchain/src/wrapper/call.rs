//! A compiler's command line, taken apart.

use std::fs;
use std::path::Path;

use trimaran_targets::{Architecture, Target};

use super::rules::Rules;
use crate::Error;
use crate::flags::{Flag, parse};

/// Response files may name others, to this depth.
const MOST_NESTED: usize = 16;

/// How far the driver is to go.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    /// Text about the sources or the driver, as with `-E`, `-S` or `--version`.
    Text,
    Objects,
    Program,
}

/// A source, with the language that `-x` or the wrapper's name gives it.
#[derive(Debug, Clone, PartialEq)]
pub struct SourceFile {
    pub path: String,
    pub language: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Argument {
    Flag(Vec<String>),
    Source(SourceFile),
    /// An object or a library.
    LinkInput(String),
}

#[derive(Debug)]
pub struct Call {
    pub goal: Goal,
    /// It was made to `c++`.
    pub is_cxx: bool,
    pub output: Option<String>,
    /// In their order, without `-c`, `-o`, `-x` and those of `rules`.
    pub arguments: Vec<Argument>,
    pub rules: Rules,
}

impl Call {
    pub fn read(words: Vec<String>, is_cxx: bool, target: &Target) -> Result<Call, Error> {
        let mut call = Call {
            goal: Goal::Program,
            is_cxx,
            output: None,
            arguments: Vec::new(),
            rules: Rules::default(),
        };
        let mut language = None;
        let words = expand(words, 0)?;
        for flag in parse(&words) {
            let name = flag.name();
            if name == "-c" {
                call.goal = call.goal.min(Goal::Objects);
            } else if let Some(output) = flag.value_of("-o") {
                call.output = Some(output.into());
            } else if let Some(named) = flag.value_of("-x") {
                language = Some(named).filter(|named| *named != "none");
            } else if let Some(triple) = flag.value_of("--target=").or(flag.value_of("-target")) {
                check_triple(triple, target)?;
            } else if name == "-" || !name.starts_with('-') {
                call.arguments.push(input(name, language, is_cxx));
            } else if !call.rules.take(flag) {
                if asks_for_text(name) {
                    call.goal = Goal::Text;
                }
                call.arguments.push(Argument::Flag(flag.0.to_vec()));
            }
        }
        // The sources are compiled one by one, where nothing else says what they are for.
        let makes_library = call.goal == Goal::Program && call.has("-shared");
        if makes_library && call.sources().next().is_some() && target.system().position_independent
        {
            call.arguments
                .insert(0, Argument::Flag(vec!["-fPIC".into()]));
        }
        Ok(call)
    }

    pub fn flags(&self) -> impl Iterator<Item = Flag<'_>> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Flag(words) => Some(Flag(words)),
            _ => None,
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.flags().any(|flag| flag.name() == name)
    }

    pub fn sources(&self) -> impl Iterator<Item = &SourceFile> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Source(source) => Some(source),
            _ => None,
        })
    }
}

impl SourceFile {
    /// The name that the driver gives what it makes of this, in the current folder.
    pub fn default_output(&self, extension: &str) -> String {
        let stem = Path::new(&self.path).file_stem().unwrap_or_default();
        format!("{}.{extension}", stem.display())
    }
}

fn input(path: &str, named: Option<&str>, is_cxx: bool) -> Argument {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    let language = match extension {
        _ if named.is_some() => named,
        "c" if is_cxx => Some("c++"),
        "C" | "CPP" | "c++" | "cc" | "cp" | "cpp" | "cxx" => Some("c++"),
        "S" | "bc" | "c" | "h" | "hh" | "hpp" | "i" | "ii" | "ll" | "m" | "mm" | "s" | "sx" => None,
        _ if path == "-" => Some("c"),
        _ => return Argument::LinkInput(path.into()),
    };
    Argument::Source(SourceFile {
        path: path.into(),
        language: language.map(String::from),
    })
}

fn asks_for_text(flag: &str) -> bool {
    let exact = ["-###", "-E", "-M", "-MM", "-S", "-fsyntax-only"];
    exact.contains(&flag) || asks_about_driver(flag)
}

/// A driver answers such a flag and reads no source, even if it is given one.
pub fn asks_about_driver(flag: &str) -> bool {
    let exact = ["--help", "--version"];
    let starts = [
        "--print-",
        "-print-",
        "-dumpmachine",
        "-dumpversion",
        "-dumpfullversion",
    ];
    exact.contains(&flag) || starts.iter().any(|start| flag.starts_with(start))
}

/// Build systems spell the target in their own ways, which the driver need not know.
fn check_triple(triple: &str, target: &Target) -> Result<(), Error> {
    let named = triple.split('-').next().unwrap_or_default();
    let other = Architecture::named(named).filter(|it| it.name != target.architecture.name);
    match other {
        None => Ok(()),
        Some(_) => Err(Error::Refused {
            flag: format!("--target={triple}"),
            reason: format!("this compiler builds for {target} alone"),
            remedy: "leave it out, or choose that target with Trimaran's own --target".into(),
        }),
    }
}

/// Puts the words of each `@file` in its place. As with gcc, one that names no file stays.
fn expand(words: Vec<String>, depth: usize) -> Result<Vec<String>, Error> {
    let mut expanded = Vec::new();
    for word in words {
        match word.strip_prefix('@').map(fs::read_to_string) {
            Some(Ok(_)) if depth == MOST_NESTED => {
                let message = format!("{word}: response files are nested over {MOST_NESTED} deep");
                return Err(Error::Toolchain(message));
            }
            Some(Ok(text)) => expanded.extend(expand(split_response(&text), depth + 1)?),
            _ => expanded.push(word),
        }
    }
    Ok(expanded)
}

/// Unlike a shell's words, these have no comments, and a backslash escapes within any quotes.
fn split_response(text: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut letters = text.trim_start_matches('\u{feff}').chars();
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => word.get_or_insert_default().extend(letters.next()),
            _ if quote == Some(letter) => quote = None,
            '"' | '\'' if quote.is_none() => quote = Some(letter),
            _ if quote.is_none() && letter.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(letter),
        }
    }
    words.extend(word);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_response_file_has_quotes_and_escapes() {
        let words = split_response("-DA=\"b c\"\r\n#x a\\ b 'it\\'s'\n");
        assert_eq!(words, ["-DA=b c", "#x", "a b", "it's"]);
    }
}
