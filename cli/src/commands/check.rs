//! `trimaran check`.

use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;

use trimaran_tri::{Diagnostics, Styling};

use crate::problem::{FAILED, OK, Outcome, UNTRUSTED};

#[derive(clap::Args)]
pub struct Args {
    /// Lone .tri files, projects, packages or workspaces
    #[arg(value_name = "SOURCE", default_value = ".")]
    sources: Vec<PathBuf>,
}

pub fn run(args: &Args) -> Outcome {
    let mut code = OK;
    for source in &args.sources {
        let mut report = Report::default();
        match trimaran_tri::entries_at(source) {
            Ok(entries) => entries
                .iter()
                .for_each(|entry| match trimaran_tri::check(entry) {
                    Ok(checked) => report.print(checked.warning_messages(Styling::Colored)),
                    Err(diagnostics) => report.fail(&diagnostics),
                }),
            Err(diagnostics) => report.fail(&diagnostics),
        }
        code = code.max(report.code);
    }
    Ok(code)
}

/// The messages about one workspace. Its programs share code, and each message is shown once.
#[derive(Default)]
struct Report {
    printed: HashSet<String>,
    code: u8,
}

impl Report {
    fn fail(&mut self, diagnostics: &Diagnostics) {
        self.print(diagnostics.messages(Styling::Colored));
        let code = if diagnostics.is_compile_error() {
            FAILED
        } else {
            UNTRUSTED
        };
        self.code = self.code.max(code);
    }

    fn print(&mut self, messages: Vec<String>) {
        for message in messages {
            let gap = if self.printed.is_empty() { "" } else { "\n" };
            if self.printed.insert(message.clone()) {
                // If stderr cannot be written, there is nowhere left to say so.
                let _ = write!(anstream::stderr(), "{gap}{message}");
            }
        }
    }
}
