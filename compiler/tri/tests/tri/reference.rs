//! The examples of the reference pages check, and print what the `output` block after each shows.

use trimaran_tri::Ending;

use crate::run::{capture, check, eval, in_repository};

#[test]
fn the_language_does_what_its_page_says() {
    assert!(run_examples("docs/language.md") >= 10);
}

#[test]
fn the_library_does_what_its_page_says() {
    assert!(run_examples("docs/library.md") >= 8);
}

#[test]
fn tasks_do_what_their_page_says() {
    assert!(run_examples("docs/tasks.md") >= 8);
}

/// Gives the number of outputs that were compared.
fn run_examples(path: &str) -> usize {
    let page = std::fs::read_to_string(in_repository(path)).unwrap();
    let fenced = page.split("\n```").skip(1).step_by(2);
    let mut blocks = fenced.filter_map(|block| block.split_once('\n')).peekable();
    let mut compared = 0;
    while let Some((language, source)) = blocks.next() {
        assert_eq!(language, "tri", "a block follows no example:\n{source}");
        let checked = check(source).unwrap();
        for test in checked.tests() {
            let run = capture("", None, |world| checked.eval_test(test, world)).unwrap();
            assert_eq!(run.ending, Ending::Exited(0), "{source}");
        }
        let shown = blocks.next_if(|(language, _)| *language == "output");
        assert_eq!(shown.is_some(), checked.has_main(), "{source}");
        if let Some((_, shown)) = shown {
            let run = eval(&checked, None).unwrap();
            assert_eq!(run.stdout + &run.stderr, format!("{shown}\n"), "{source}");
            compared += 1;
        }
    }
    compared
}
