//! `trimaran lint`.

use std::fs;
use std::path::PathBuf;

use trimaran_worker::Ir;

use crate::problem::{FAILED, OK, Outcome, UNTRUSTED};
use crate::{helpers, output};

#[derive(clap::Args)]
pub struct Args {
    /// LLVM IR, as text or bitcode
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

pub fn run(args: &Args) -> Outcome {
    let workers = helpers::workers(&std::env::current_exe()?);
    let mut code = OK;
    for file in &args.files {
        let name = &file.display().to_string();
        let bytes = fs::read(file).map_err(|error| format!("cannot read {name}: {error}"));
        let lint = |bytes: Vec<u8>| {
            workers
                .lint(Ir {
                    name,
                    bytes: &bytes,
                })
                .map_err(|e| e.to_string())
        };
        match bytes.and_then(lint) {
            Ok(findings) => {
                findings
                    .iter()
                    .for_each(|finding| output::say(format!("{name}: {finding}")));
                code = code.max(if findings.is_empty() { OK } else { FAILED });
            }
            Err(message) => {
                output::error(message.trim_end());
                code = UNTRUSTED;
            }
        }
    }
    Ok(code)
}
