//! Runs one Tri function on many inputs.

use std::fmt::Debug;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use trimaran_tri::{Ending, LibraryCheck, World, check_text};

/// What every program shares: the loop over the inputs, and the readers of their words.
const DRIVER: &str = r#"
use std::{collections, io};

fn main() {
    while let Some(line) = io::read_line() {
        println(answer(line.split(" ")));
    }
}

fn int(word: String) -> i64 { word.parse_int().unwrap() }
fn ints(word: String) -> [i64] { word.split(",").filter_map(|n| n.parse_int()) }
fn float(word: String) -> f64 { f64::from_bits(int(word) as u64) }
fn bytes(word: String) -> [u8] { ints(word).map(|n| n as u8) }
fn text(word: String) -> String { String::from_utf8(bytes(word)).unwrap() }
"#;

/// A value that a program can read from its array `word`.
pub trait Words: Debug {
    fn words(&self) -> String;
}

impl Words for i64 {
    fn words(&self) -> String {
        self.to_string()
    }
}

impl Words for f64 {
    fn words(&self) -> String {
        self.to_bits().cast_signed().words()
    }
}

impl Words for String {
    fn words(&self) -> String {
        self.as_bytes().to_vec().words()
    }
}

impl<T: Debug + ToString> Words for Vec<T> {
    fn words(&self) -> String {
        let numbers: Vec<String> = self.iter().map(T::to_string).collect();
        numbers.join(",")
    }
}

impl<A: Words, B: Words> Words for (A, B) {
    fn words(&self) -> String {
        format!("{} {}", self.0.words(), self.1.words())
    }
}

/// The same values in every run.
pub fn samples<S: Strategy>(count: usize, strategy: S) -> Vec<S::Value> {
    let mut runner = TestRunner::deterministic();
    let sample = |_| strategy.new_tree(&mut runner).unwrap().current();
    (0..count).map(sample).collect()
}

/// Asserts that the Tri function body `body` gives the same line as `model` for each input.
#[track_caller]
pub fn agree<T: Words>(body: &str, inputs: &[T], model: impl Fn(&T) -> String) {
    for (input, answer) in inputs.iter().zip(answers(body, inputs)) {
        assert_eq!(answer, model(input), "for {input:?}");
    }
}

#[track_caller]
pub fn answers<T: Words>(body: &str, inputs: &[T]) -> Vec<String> {
    let source = format!("fn answer(word: [String]) -> String {{\n{body}\n}}\n{DRIVER}");
    let stdin: String = inputs.iter().map(|input| input.words() + "\n").collect();
    let lines: Vec<String> = run(&source, &stdin).lines().map(str::to_owned).collect();
    assert_eq!(lines.len(), inputs.len());
    lines
}

#[track_caller]
fn run(source: &str, stdin: &str) -> String {
    let checked = check_text("test.tri", source.as_bytes(), LibraryCheck::Reached)
        .unwrap_or_else(|errors| panic!("{errors}"));
    let mut stdout = Vec::new();
    let ending = checked.eval(World {
        stdin: &mut stdin.as_bytes(),
        stdout: &mut stdout,
        stderr: &mut std::io::sink(),
        arguments: Vec::new(),
        variables: Vec::new(),
        fuel: None,
    });
    let stdout = String::from_utf8(stdout).unwrap();
    let last_input = stdin.lines().nth(stdout.lines().count());
    assert_eq!(ending.unwrap(), Ending::Exited(0), "for {last_input:?}");
    stdout
}
