//! `tri check|eval|library FILE [ARGUMENT…]`

use std::process::ExitCode;

use trimaran_tri::{LibraryCheck, check, check_text};

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let checked = match arguments[0].to_str() {
        Some("library") => check_text("empty.tri", b"", LibraryCheck::Whole),
        _ => check(arguments[1].as_ref()),
    };
    let code = match checked {
        Ok(checked) if arguments[0] == "eval" => checked
            .eval_here(arguments[1..].to_vec())
            .map_err(|it| it.to_string()),
        Ok(_) => Ok(0),
        Err(errors) => Err(errors.to_string()),
    };
    code.inspect_err(|error| eprintln!("{error}"))
        .unwrap_or(1)
        .into()
}
