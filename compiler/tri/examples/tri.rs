//! `tri check|library FILE…`

use trimaran_tri::{LibraryCheck, check, check_text};

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    for file in &arguments[1..] {
        let checked = match &*arguments[0] {
            "library" => check_text(file, b"", LibraryCheck::Whole),
            _ => check(file.as_ref()),
        };
        if let Err(errors) = checked {
            eprintln!("{errors}");
        }
    }
}
