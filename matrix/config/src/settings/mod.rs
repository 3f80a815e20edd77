//! The settings of a case, one row each. A suite, its overrides and the source's comments each
//! give a [`Layer`] of them.
//!
//! A row reads `field: AS_WRITTEN => FOR_A_CELL = DEFAULT`, and then has these columns:
//!
//! - its keys, each with the example that error messages show;
//! - the function of [`parse`] that reads it from a table;
//! - the function of [`expand`] that turns what was written into the value for one cell;
//! - how a later layer combines with the earlier ones: [`replace`] or [`append`];
//! - `main_only`, if it is about the program's `main` and not about tests in the same sources.

#[macro_use]
mod declare;
mod expand;
mod layer;
mod lookup;
pub(crate) mod parse;
mod sources;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use trimaran_model::Reason;

use self::declare::{append, replace};
use crate::{Error, Keys, Table, Template, Values};

pub use expand::SourceGlob;
pub use layer::Layer;
pub use lookup::{LookedUp, Lookup, LookupReader};
pub use parse::{
    Codegen, Declared, Expected, Input, Replacement, ResultsFormat, XfailSetting, parse_size,
    seconds,
};
pub use sources::{SourceEntry, SourceSet};

settings! {
    /// The settings that shape a cell's program.
    BuildSettings, BUILD_KEYS {
        /// Flags for the C driver.
        cflags: Vec<Template> => Vec<String>,
            ["cflags" = r#"["-Iruntime"]"#], parse::templates, expand::flags, append;
        /// The same for C++.
        cxxflags: Vec<Template> => Vec<String>,
            ["cxxflags" = r#"["-std=c++20"]"#], parse::templates, expand::flags, append;
        /// More arguments for the front end, after its command.
        frontend_args: Vec<Template> => Vec<Template>,
            ["frontend-args" = r#"["--gc=none"]"#], parse::templates, expand::as_is, append;
        /// Whether IR is built for every target although it names one.
        ignore_triple: bool => bool,
            ["ignore-triple" = "true"], Table::value, expand::as_is, replace;
        /// Names, paths or flags for the link.
        libs: Vec<Template> => Vec<String>,
            ["libs" = r#"["pthread"]"#], parse::templates, expand::flags, append;
        /// Globs of more files to build and link.
        sources: Vec<SourceEntry> => Vec<SourceSet>,
            ["sources" = r#"["runtime/*.c"]"#], sources::read, sources::for_cell, append;
        /// What turns IR into an object.
        codegen: Codegen => Codegen,
            ["codegen" = r#""driver""#], parse::codegen, expand::as_is, replace;
        /// The pointer widths that the code is right for.
        pointer_widths: Vec<u32> => Option<Vec<u32>>,
            ["pointer-widths" = "[32, 64]"], parse::pointer_widths, expand::as_is, replace;
        /// How long each tool may run.
        build_timeout: Duration => Option<Duration>,
            ["build-timeout" = "900"], parse::duration, expand::as_is, replace;
    }

    /// The settings that say how a cell runs and what must come of it. Paths are from the root.
    RunSettings, RUN_KEYS {
        /// The expected output, if it is not the file beside the source.
        expected_file: Expected<Template> => Option<Expected<PathBuf>>,
            ["expected" = r#""{dir}/expected.txt""#], parse::expected, expand::expected, replace, main_only;
        /// How the program must end, if not with exit code 0.
        ending: Declared => Option<Declared>,
            ["exit" = "3", "signal" = r#""SIGABRT""#], parse::ending, expand::as_is, replace, main_only;
        /// Texts that stderr must contain.
        stderr: Vec<String> => Vec<String>,
            ["stderr" = r#""out of range""#], parse::filled_texts, expand::as_is, append, main_only;
        /// Texts that the compiler must print as it fails.
        compile_error: Vec<String> => Vec<String>,
            ["compile-error" = r#""unknown name""#], parse::texts, expand::as_is, append, main_only;
        /// The prefix of the FileCheck directives in the source that stdout must match.
        check: String => Option<String>,
            ["check" = r#""CHECK""#], parse::check_prefix, expand::as_is, replace, main_only;
        /// The same for the target's assembly.
        check_asm: String => Option<String>,
            ["check-asm" = r#""ASM""#], parse::check_prefix, expand::as_is, replace, main_only;
        /// The format in which the program reports tests of its own.
        results: ResultsFormat => Option<ResultsFormat>,
            ["results" = r#""tap""#], parse::results_format, expand::as_is, replace, main_only;
        /// The exit code by which the program says that it cannot be tested here.
        skip_exit: u8 => Option<u8>,
            ["skip-exit" = "77"], parse::skip_exit, expand::as_is, replace;
        /// Globs of the files that are copied into the working folder.
        files: Vec<Template> => Vec<SourceGlob>,
            ["files" = r#"["data/**"]"#], parse::templates, expand::globs, append;
        /// Whether stdout and stderr are compared as one stream.
        merge_stderr: bool => bool,
            ["merge-stderr" = "true"], Table::value, expand::as_is, replace;
        /// The program's arguments.
        args: Vec<Template> => Vec<String>,
            ["args" = r#"["--fast", "{dir}/data.txt"]"#], parse::arguments, expand::arguments, replace, main_only;
        /// The program's variables. A later one beats an earlier one of its name.
        env: Vec<(String, Template)> => Vec<(String, String)>,
            ["env" = r#"{ MODE = "fast" }"#], parse::variables, expand::variables, append;
        /// The program's stdin.
        stdin: Input<Template> => Option<Input<PathBuf>>,
            ["stdin" = r#""{dir}/input.txt""#], parse::input, expand::input, replace, main_only;
        /// The folder to run in, instead of a new empty one.
        cwd: Template => Option<PathBuf>,
            ["cwd" = r#""{dir}""#], parse::template, expand::path, replace;
        /// The size of the stack, in bytes.
        stack: u64 => u64 = 8 << 20,
            ["stack" = r#""64 MiB""#], parse::stack, expand::as_is, replace;
        /// How long the program may run, before the target's factor.
        timeout: Duration => Duration = Duration::from_secs(60),
            ["timeout" = "120"], parse::duration, expand::as_is, replace;
        /// Why the cell is neither built nor run.
        skip: String => Option<String>,
            ["skip" = r#""needs a network""#], Table::value, expand::as_is, replace;
        /// Why the cell is expected to fail.
        xfail: XfailSetting => Option<XfailSetting>,
            ["xfail" = r#""the reason""#], parse::xfail, expand::as_is, replace, main_only;
        /// The failures that `xfail` covers.
        xfail_on: Vec<Reason> => Vec<Reason> = vec![Reason::Output, Reason::Exit, Reason::Signal],
            ["xfail-on" = r#"["timeout", "compile"]"#], parse::reasons, expand::as_is, replace;
        /// What is replaced in the output before it is compared.
        normalize: Vec<Replacement> => Vec<Replacement>,
            ["normalize" = r#"[{ pattern = "0x[0-9a-f]+", replace = "ADDRESS" }]"#],
            parse::replacements, expand::as_is, append;
        /// Whether the program is built and not run.
        build_only: bool => bool,
            ["build-only" = "true"], Table::value, expand::as_is, replace, main_only;
        /// Whether the case's cells may run at the same moment.
        concurrent: bool => bool,
            ["concurrent" = "true"], Table::value, expand::as_is, replace;
        /// Whether the cell runs while nothing else does.
        serial: bool => bool,
            ["serial" = "true"], Table::value, expand::as_is, replace;
    }
}

impl RunSettings {
    /// Whether the program is started at all.
    pub fn runs(&self) -> bool {
        self.skip.is_none() && !self.build_only && self.compile_error.is_empty()
    }
}
