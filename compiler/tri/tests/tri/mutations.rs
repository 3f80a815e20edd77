//! Damaged corpus programs get errors or run, and never break the parser, checker or interpreter.

use std::fs;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use trimaran_tri::{LibraryCheck, Styling, check_text};

use crate::run::{eval, in_repository, sources_in};

const STRAYS: &[&str] = &[
    "{",
    "}",
    "(",
    ")",
    "[",
    "]",
    "\"",
    "'",
    "\\",
    "<",
    ">>",
    "&",
    "|",
    "..",
    "::",
    "?",
    "_",
    ",",
    ";",
    "/*",
    "é",
    "\0",
    "self",
    "Self",
    "return",
    "break",
    "mut ",
    "inout ",
    "None",
    "[]",
    "()",
    "panic(\"\")",
    "-",
    "u8",
    "f64",
    "0",
    "1.5",
];

/// Each program as its words and single other characters. Those that use `std` could touch files.
static PROGRAMS: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
    let folders = in_repository("compiler/corpus")
        .read_dir()
        .unwrap()
        .map(|it| it.unwrap().path());
    let mut files: Vec<_> = folders
        .filter(|it| it.is_dir())
        .flat_map(|it| sources_in(&it))
        .collect();
    files.sort();
    let texts = files.iter().map(|file| fs::read_to_string(file).unwrap());
    texts
        .filter(|text| !text.contains("std::"))
        .map(|text| pieces(&text))
        .collect()
});

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn pieces(text: &str) -> Vec<String> {
    let characters: Vec<_> = text.chars().collect();
    characters
        .chunk_by(|&a, &b| is_word(a) && is_word(b))
        .map(String::from_iter)
        .collect()
}

#[derive(Clone, Debug)]
enum Edit {
    Delete(usize),
    Insert(&'static str),
    Replace(&'static str),
    /// Puts one word of the program in place of another, which mostly still parses.
    Rename(Index),
    Truncate,
}

fn edit() -> impl Strategy<Value = (Index, Edit)> {
    let stray = || prop::sample::select(STRAYS);
    let edit = prop_oneof![
        2 => (1..8usize).prop_map(Edit::Delete),
        2 => stray().prop_map(Edit::Insert),
        4 => stray().prop_map(Edit::Replace),
        10 => any::<Index>().prop_map(Edit::Rename),
        1 => Just(Edit::Truncate),
    ];
    (any::<Index>(), edit)
}

fn mutated(program: Index, edits: &[(Index, Edit)]) -> String {
    let mut pieces = program.get(&PROGRAMS).clone();
    let words: Vec<_> = (0..pieces.len())
        .filter(|&at| pieces[at].starts_with(is_word))
        .collect();
    for (at, edit) in edits {
        let (word, at) = (*at.get(&words), at.index(pieces.len()));
        match edit {
            Edit::Delete(count) => pieces[at..].iter_mut().take(*count).for_each(String::clear),
            Edit::Insert(stray) => pieces[at].push_str(stray),
            Edit::Replace(stray) => pieces[word] = stray.to_string(),
            Edit::Rename(other) => pieces[word] = pieces[*other.get(&words)].clone(),
            Edit::Truncate => pieces[at..].iter_mut().for_each(String::clear),
        }
    }
    pieces.concat()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_mutated_program_is_refused_with_a_place_or_runs(
        program in any::<Index>(),
        edits in prop::collection::vec(edit(), 1..3),
    ) {
        let source = mutated(program, &edits);
        match check_text("main.tri", source.as_bytes(), LibraryCheck::Reached) {
            Ok(checked) => drop(eval(&checked, Some(20_000))),
            Err(errors) => {
                let rendered = errors.render(Styling::Plain);
                let first_place = rendered.lines().nth(1).unwrap_or_default();
                prop_assert!(first_place.contains("--> main.tri:"), "{rendered}\n{source}");
            }
        }
    }
}
