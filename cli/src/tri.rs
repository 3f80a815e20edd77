//! Tri as a front end of the build path.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use trimaran_cache::Memo;
use trimaran_files::paths;
use trimaran_producers::{
    Code, Failure, FailureKind, FrontEnd, Language, Request, Runtime, Step, Unit,
};
use trimaran_targets::Profile;
use trimaran_tri::{Checked, CompileError, Diagnostics, Entry, IrOptions, Styling};

use crate::problem::{FAILED, UNTRUSTED};

pub const EXTENSION: &str = "tri";

pub fn language() -> Language {
    Language {
        extension: EXTENSION,
        front_end: Arc::new(Programs),
        main_pattern: r"(?mR-u)^(?:pub\s+)?fn\s+main\s*\(",
    }
}

/// Builds programs that start at `main`.
struct Programs;

/// Builds one source's tests, as one program that all of them share.
#[derive(Default)]
pub struct Tests(Memo<Profile, Result<Arc<Unit>, Failure>>);

impl FrontEnd for Programs {
    fn translate(&self, request: Request) -> Result<Arc<Unit>, Failure> {
        compile(request, Entry::Main)
    }

    fn varies_with_profile(&self) -> bool {
        true
    }
}

impl FrontEnd for Tests {
    fn translate(&self, request: Request) -> Result<Arc<Unit>, Failure> {
        self.0
            .get(request.profile, || compile(request, Entry::Tests))
    }

    fn varies_with_profile(&self) -> bool {
        true
    }
}

fn compile(request: Request, entry: Entry) -> Result<Arc<Unit>, Failure> {
    let failure =
        |kind, message: &str, log| Failure::new(Step::FrontEnd, kind, message).with_log(log);
    let rejection = |log| failure(FailureKind::Rejected, "the program does not compile", log);
    let root = &request.context.root;
    let checked = trimaran_tri::check(&root.join(request.source)).map_err(|diagnostics| {
        let log = diagnostics.render(Styling::Plain);
        if diagnostics.is_compile_error() {
            rejection(log)
        } else {
            failure(FailureKind::Toolchain, "the program cannot be read", log)
        }
    })?;
    let debug_info = request.profile == Profile::Debug;
    let ir = checked
        .to_ir(IrOptions { debug_info, entry })
        .map_err(|error| match error {
            CompileError::InvalidIr(_) => failure(
                FailureKind::Toolchain,
                "the Tri compiler has a bug",
                error.to_string(),
            ),
            _ => rejection(format!("error: {}: {error}", request.source.display())),
        })?;
    let from_root = |files: &[PathBuf]| {
        files
            .iter()
            .map(|file| paths::relative(root, file))
            .collect()
    };
    Ok(Arc::new(Unit {
        runtime: Some(Runtime {
            files: trimaran_runtime::C_FILES,
        }),
        modules: from_root(checked.source_files()),
        parts: from_root(checked.native_files()),
        remarks: checked.render_warnings(Styling::Plain),
        any_pointer_width: true,
        shared: entry == Entry::Tests,
        ..Unit::generated(request.source, "ll", Code::Ir(ir.into_bytes()))
    }))
}

/// Prints the warnings of a program that has no error.
pub fn print_warnings(checked: &Checked) {
    print_to_stderr(&checked.render_warnings(Styling::Colored));
}

fn print_to_stderr(text: &str) {
    // If stderr cannot be written, there is nowhere left to say so.
    let _ = io::Write::write_all(&mut anstream::stderr(), text.as_bytes());
}

/// Checks a program. If that fails, prints the diagnostics and gives the exit code.
pub fn check_or_print_errors(source: &Path) -> Result<Checked, u8> {
    trimaran_tri::check(source).map_err(|diagnostics: Diagnostics| {
        print_to_stderr(&diagnostics.render(Styling::Colored));
        if diagnostics.is_compile_error() {
            FAILED
        } else {
            UNTRUSTED
        }
    })
}
