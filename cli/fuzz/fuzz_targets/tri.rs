//! Any text is parsed, or refused with errors that can be shown.

#![no_main]

use std::thread;

use trimaran_syntax::{Sources, Styling, parse, parse_outline};

/// The parser leaves it to its caller to hold the deepest nesting that it allows.
const STACK_BYTES: usize = 256 << 20;

libfuzzer_sys::fuzz_target!(|text: &str| {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn_scoped(scope, || check(text)).unwrap();
    });
});

fn check(text: &str) {
    let mut sources = Sources::default();
    let file = sources.add("fuzz.tri", text);
    let outline = parse_outline(&sources, file);
    match parse(&sources, file) {
        Ok(_) => assert!(outline.is_ok(), "a valid file has an outline"),
        Err(errors) => {
            assert!(!errors.is_empty(), "a refusal has a reason");
            for error in errors {
                assert!(error.render(&sources, Styling::Plain).starts_with("error"));
            }
        }
    }
}
