//! `trimaran check`.

use std::collections::HashSet;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use trimaran_tri::{Checked, Diagnostics, Styling};

use crate::problem::{FAILED, OK, Outcome, UNTRUSTED};

#[derive(clap::Args)]
pub struct Args {
    /// Lone .tri files, projects, packages or workspaces
    #[arg(value_name = "SOURCE", default_value = ".")]
    sources: Vec<PathBuf>,
    /// Also point at each change that has to copy an array or a string
    #[arg(long)]
    copies: bool,
}

pub fn run(args: &Args) -> Outcome {
    let mut code = OK;
    // Freeing a program takes a tenth of the time of its check, so the last is left to the exit.
    let mut latest = ManuallyDrop::new(None);
    for source in &args.sources {
        let mut report = Report::default();
        match trimaran_tri::entries_at(source) {
            Ok(entries) => {
                for entry in entries {
                    drop(latest.take());
                    *latest = report.check(&entry, args.copies);
                }
            }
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
    fn check(&mut self, entry: &Path, wants_copies: bool) -> Option<Checked> {
        let checked = trimaran_tri::check(entry);
        let checked = checked.inspect_err(|it| self.fail(it)).ok()?;
        self.print(checked.warning_messages(Styling::Colored));
        if wants_copies {
            self.print(checked.copy_messages(Styling::Colored));
        }
        Some(checked)
    }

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
