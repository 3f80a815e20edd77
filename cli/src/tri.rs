//! Tri as a producer, and its messages on the terminal.

mod facilities;

use std::io;
use std::path::Path;
use std::sync::Arc;

use trimaran_producers::{
    BuiltIn, Compiled, Failure, FailureKind, Form, Goal, Language, Need, Order, Runtime, Step, Test,
};
use trimaran_targets::{Facility, Profile};
use trimaran_tri::{Checked, Diagnostics, Entry, IrOptions, Modules, Styling};

use crate::problem::{FAILED, UNTRUSTED};

pub fn language() -> Language {
    Language {
        extension: "tri",
        producer: Arc::new(BuiltIn::new(runtime)),
        main_pattern: r"(?mR-u)^(?:pub\s+)?fn\s+main\s*\(",
    }
}

/// Answers an order in a worker.
pub fn serve(order: &[u8]) -> Vec<u8> {
    BuiltIn::serve(order, compile, trimaran_tri::piece_to_ir)
}

fn runtime(compiled: &Compiled, profile: Profile) -> Runtime {
    let mut facilities = compiled.needs.iter().map(|need| need.facility);
    let has_tcp_or_children =
        facilities.any(|it| matches!(it, Facility::Network | Facility::Processes));
    let files = Modules::runtime(
        compiled.has_tasks,
        has_tcp_or_children,
        profile == Profile::Debug,
    );
    Runtime { files }
}

/// The size above which a program is split. Tests of the compiler lower it.
fn piece_size() -> Result<usize, Failure> {
    const VARIABLE: &str = "TRIMARAN_TRI_PIECE_SIZE";
    let Some(size) = std::env::var_os(VARIABLE).filter(|size| !size.is_empty()) else {
        return Ok(trimaran_tri::PIECE_SIZE);
    };
    let size = size.to_string_lossy();
    size.parse().map_err(|_| {
        let message = format!("{VARIABLE} must be a number of statements, not `{size}`");
        Failure::new(Step::FrontEnd, FailureKind::Toolchain, message)
    })
}

fn compile(order: &Order) -> Result<Compiled, Failure> {
    let failure =
        |kind, message: &str, log| Failure::new(Step::FrontEnd, kind, message).with_log(log);
    let rejection = |log| failure(FailureKind::Rejected, "the program does not compile", log);
    let source = Path::new(&order.source);
    let checked = trimaran_tri::check(source).map_err(|diagnostics| {
        let log = diagnostics.render(Styling::Plain);
        if diagnostics.is_compile_error() {
            rejection(log)
        } else {
            failure(FailureKind::Toolchain, "the program cannot be read", log)
        }
    })?;
    let entry = match order.goal {
        Goal::Main => Entry::Main,
        Goal::Tests => Entry::Tests,
        Goal::TestNames => {
            let tests = checked
                .tests()
                .iter()
                .map(|test| Test {
                    name: test.name.clone(),
                    expected_panic: test.should_panic.clone(),
                })
                .collect();
            return Ok(Compiled {
                tests,
                ..Compiled::default()
            });
        }
    };
    let debug_info = order.profile == Profile::Debug;
    let piece_size = if order.one_module {
        None
    } else {
        Some(piece_size()?)
    };
    let modules = match order.form {
        Form::Ir => checked.to_ir(IrOptions {
            debug_info,
            entry,
            piece_size,
        }),
        Form::C | Form::StandaloneC => {
            checked.to_c(entry, debug_info, order.form == Form::StandaloneC)
        }
    };
    let modules = modules.map_err(|error| {
        let name = source.file_name().unwrap_or_default().display();
        rejection(format!("error: {name}: {error}"))
    })?;
    let needs = modules.runtime_calls.into_iter().filter_map(|call| {
        Some(Need {
            facility: facilities::needed_by(&call.name)?,
            function: call.function,
            caller: call.caller,
        })
    });
    Ok(Compiled {
        needs: needs.collect(),
        code: modules.root,
        recipes: modules.pieces,
        has_tasks: modules.has_tasks,
        tests: Vec::new(),
        modules: checked.source_files().iter().map(Into::into).collect(),
        parts: checked.native_files().iter().map(Into::into).collect(),
        warnings: checked.render_warnings(Styling::Plain),
    })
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
