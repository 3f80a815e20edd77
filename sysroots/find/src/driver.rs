//! A C driver, recognised by what it says of itself.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use trimaran_cache::{Digest, Key};
use trimaran_context::{BuildContext, Error};
use trimaran_process::{Command, shell_line};
use trimaran_targets::{Architecture, Platform, Target, TargetName};

/// The variables that change what zig, clang, gcc or their linkers make.
const VARIABLES: &[&str] = &[
    "CCC_OVERRIDE_OPTIONS",
    "COMPILER_PATH",
    "CPATH",
    "CPLUS_INCLUDE_PATH",
    "C_INCLUDE_PATH",
    "GCC_EXEC_PREFIX",
    "LDEMULATION",
    "LD_RUN_PATH",
    "LIBRARY_PATH",
    "SDKROOT",
    "SOURCE_DATE_EPOCH",
    "ZIG_LIBC",
    "ZIG_LIB_DIR",
];

/// Preprocessing this shows which C library's headers the driver uses.
const QUESTION: &str = "#if __has_include(<features.h>)\n#include <features.h>\n#endif\n\
                        #ifdef __GLIBC__\ntrimaran_sees_glibc\n#endif\n";

/// The families of drivers, each with its own flags.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum DriverKind {
    /// `zig cc`, which brings its own C libraries.
    Zig,
    /// One clang for every target.
    Clang,
    /// A gcc, which builds for one target.
    Gcc,
}

/// A command that compiles and links C.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Driver {
    /// The command, with an absolute path for its program.
    pub words: Vec<String>,
    /// Its family, even behind a wrapper.
    pub kind: DriverKind,
    /// The line in which it names its version.
    pub version: String,
    /// What it builds for when it is not told.
    pub own_target: Option<Target>,
    /// The program that it starts to compile.
    pub compiler: Option<String>,
    /// The linker to ask clang for where the host's own cannot serve.
    pub has_lld: bool,
    /// Whether its files alone decide what it does, so that what it once answered still holds.
    /// A wrapper, or a compiler that reads configuration files, is asked again in every run.
    pub is_self_contained: bool,
    /// Changes whenever the driver does. Without it, nothing that the driver makes is cached.
    pub identity: Option<Digest>,
    /// The variables that it reads, where they are set.
    #[serde(skip, default = "environment")]
    pub environment: Vec<(&'static str, OsString)>,
}

impl Driver {
    /// Asks a command what it is.
    pub fn recognise(context: &BuildContext, words: &[String]) -> Result<Driver, Error> {
        let words = locate(words, &context.root)?;
        let is_self_contained = is_zig_itself(Path::new(&words[0]));
        let named_files = words.iter().flat_map(|w| files_named_by(w, &context.root));
        let environment = environment();
        let own_files = digests(context, named_files).map(|files| (context.identity, files));
        let key = own_files
            .as_ref()
            .map(|files| Key::new("driver", (files, &words, &environment)));

        let stored = key.filter(|_| is_self_contained);
        let known = stored.and_then(|key| context.cache.get_value(key));
        let answer: String = match known {
            Some((answer, _)) => answer,
            None => {
                let answer = ask(context, &words)?;
                stored.inspect(|&key| context.cache.put_value(key, &answer, &[]));
                answer
            }
        };

        let unknown = || not_a_driver(&words, &answer);
        let version = answer.lines().find(|line| is_version(line));
        let version = version.ok_or_else(unknown)?.trim().to_owned();
        let compiler = compiler_proper(&answer);
        let kind = kind_of(&version, compiler.as_deref(), &answer);
        let program = |name| find_program(context, &words, name);
        let assembler = (kind == DriverKind::Gcc).then(|| program("as")).flatten();
        let programs = compiler
            .as_ref()
            .map(|compiler| context.root.join(compiler));
        let programs = programs.and_then(|p| digests(context, [p].into_iter().chain(assembler)));
        let identity = own_files.zip(programs).map(Digest::of_value);
        Ok(Driver {
            has_lld: kind == DriverKind::Clang && program("ld.lld").is_some(),
            version: match kind {
                DriverKind::Zig => format!("zig cc, {version}"),
                _ => version,
            },
            own_target: own_target(&answer),
            identity,
            environment,
            words,
            compiler,
            kind,
            is_self_contained,
        })
    }

    /// The program that is called, and the compiler that it starts if that is another.
    pub fn programs(&self) -> Vec<PathBuf> {
        let named = self.words[..1].iter().chain(&self.compiler);
        let mut programs: Vec<PathBuf> = named.flat_map(fs::canonicalize).collect();
        programs.dedup();
        programs
    }

    /// Where the driver finds one of the programs that it runs.
    pub fn program(&self, context: &BuildContext, name: &str) -> Option<PathBuf> {
        find_program(context, &self.words, name)
    }

    /// The driver, with no arguments but its own.
    pub fn command(&self) -> Command {
        in_english(Command::from_words(&self.words))
    }
}

/// GNU's tools translate their answers, which Trimaran reads. And gcc would take its folder's name
/// from `PWD`, which may lead to the root by another path.
pub fn in_english(command: Command) -> Command {
    command.variables([("LANGUAGE", "C"), ("PWD", "")])
}

/// The existing files that one argument names, as in `lib.a`, `@file` or `-Wl,--script=file`.
pub fn files_named_by(word: &str, root: &Path) -> Vec<PathBuf> {
    let attached = word.strip_prefix("-include");
    let pieces = word.split(['=', ',', '@']).chain([word]);
    let pieces = pieces.chain(attached);
    let paths: BTreeSet<PathBuf> = pieces.map(PathBuf::from).collect();
    paths
        .into_iter()
        .filter(|path| root.join(path).is_file())
        .collect()
}

fn environment() -> Vec<(&'static str, OsString)> {
    let with_value = |&name| Some((name, env::var_os(name)?));
    VARIABLES.iter().filter_map(with_value).collect()
}

fn locate(words: &[String], root: &Path) -> Result<Vec<String>, Error> {
    let empty = || Error::Toolchain("the C driver's command is empty".into());
    let (program, args) = words.split_first().ok_or_else(empty)?;
    let found = which::which_in(program, env::var_os("PATH"), root).ok();
    // `zig cc` also means the zig that `setup` installed, which is not on the PATH.
    let found = found.or_else(|| (program == "zig").then(crate::install::pinned)?);
    let found = found.ok_or_else(|| {
        Error::Toolchain(format!(
            "the C driver `{program}` is not installed, or not executable. Install it, or name \
             none and let `trimaran setup` install zig"
        ))
    })?;
    let program = found.to_string_lossy().into_owned();
    Ok([&[program], args].concat())
}

fn is_zig_itself(program: &Path) -> bool {
    let mut magic = [0; 4];
    let read = File::open(program).and_then(|mut file| file.read_exact(&mut magic));
    let is_zig = fs::canonicalize(program).is_ok_and(|path| path.ends_with("zig"));
    is_zig && read.is_ok() && magic == *b"\x7fELF"
}

fn digests(
    context: &BuildContext,
    files: impl IntoIterator<Item = PathBuf>,
) -> Option<Vec<Option<Digest>>> {
    context.identity?;
    let digest = |file: PathBuf| context.files.digest(&file).ok();
    files.into_iter().map(digest).collect()
}

fn ask(context: &BuildContext, words: &[String]) -> Result<String, Error> {
    let scratch = context.scratch()?;
    let question = scratch.join("question.c");
    fs::write(&question, QUESTION)?;
    let command = in_english(Command::from_words(words))
        .args(["-E", "-v"])
        .arg(question);
    match context.run_tool(command.timeout(std::time::Duration::from_secs(60))) {
        Ok(finished) => Ok(finished.said()),
        Err(failed @ Error::Failed { .. }) => Err(not_a_driver(words, &failed.to_string())),
        Err(other) => Err(other),
    }
}

fn not_a_driver(words: &[String], answer: &str) -> Error {
    let start: Vec<&str> = answer.lines().take(8).collect();
    Error::Toolchain(format!(
        "`{}` does not answer as a C driver does. Name `zig cc`, a clang, a gcc or a wrapper of \
         one.\nAsked with `-E -v`: {}",
        shell_line(words),
        start.join("\n"),
    ))
}

fn is_version(line: &str) -> bool {
    line.contains("clang version ") || line.starts_with("gcc version ")
}

/// The program that the driver starts to compile: clang with `-cc1`, or gcc's `cc1`.
fn compiler_proper(answer: &str) -> Option<String> {
    answer.lines().find_map(|line| {
        let mut words = shlex::Shlex::new(line.strip_prefix(' ')?);
        let program = words.next()?;
        (program.ends_with("/cc1") || words.next()? == "-cc1").then_some(program)
    })
}

fn kind_of(version: &str, compiler: Option<&str>, answer: &str) -> DriverKind {
    let named_zig = compiler.is_some_and(|path| Path::new(path).ends_with("zig"));
    if version.starts_with("gcc") {
        DriverKind::Gcc
    } else if named_zig || answer.contains("-nostdsysteminc -nobuiltininc") {
        DriverKind::Zig
    } else {
        DriverKind::Clang
    }
}

fn own_target(answer: &str) -> Option<Target> {
    let triple = answer.lines().find_map(|l| l.strip_prefix("Target: "))?;
    if !triple.contains("linux") {
        return triple.parse::<TargetName>().ok()?.candidates().pop();
    }
    // A wrapper such as `musl-gcc` changes the library and not the triple.
    let platform = if answer.contains("trimaran_sees_glibc") {
        Platform::Glibc
    } else {
        Platform::Musl
    };
    let architecture = Architecture::named(triple.split('-').next()?)?;
    Some(Target::new(architecture, platform))
}

fn find_program(context: &BuildContext, words: &[String], name: &str) -> Option<PathBuf> {
    let command = Command::from_words(words).arg(format!("-print-prog-name={name}"));
    let answer = String::from_utf8(context.run_tool(command).ok()?.stdout).ok()?;
    which::which(answer.trim()).ok()
}
