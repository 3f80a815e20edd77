//! What the programs of the first seeds hold, and what the interpreter makes of them.

use std::{fs, io};

use regex::Regex;
use trimaran_generator::{files, program, without_modules};
use trimaran_tri::{Checked, Diagnostics, Ending, World};

#[test]
fn a_seed_gives_one_program_and_each_seed_another() {
    let mut programs: Vec<String> = (0..200).map(program).collect();
    assert_eq!(programs, (0..200).map(program).collect::<Vec<_>>());
    programs.sort();
    programs.dedup();
    assert_eq!(programs.len(), 200);
}

#[test]
fn every_part_of_the_language_comes_up_often() {
    let programs: Vec<String> = (0..500).map(program).collect();
    let mut too_rare = Vec::new();
    let mut check = |what: &str, pattern: &str, least: usize| {
        let pattern = Regex::new(pattern).unwrap();
        let count = programs.iter().filter(|it| pattern.is_match(it)).count();
        if count < least {
            too_rare.push(format!("{what} is in {count} of 500 programs"));
        }
    };
    for int in ["i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"] {
        check(int, &format!("{int}::MAX"), 30);
        check(int, &format!(r"{int}::MIN|\b0{int}"), 30);
        check(int, &format!(r" as {int}\)"), 60);
    }
    for (what, pattern, least) in [
        ("a float", ": f64 =", 80),
        ("NaN", "f64::NAN", 10),
        ("a string", ": String =", 100),
        ("a nested array", r": \[\[", 25),
        ("a struct in an array", r": \[S\d", 10),
        ("an array in a struct", r"(?m)^(pub )?struct .*\[", 10),
        ("an enum", "(?m)^enum ", 80),
        ("a generic type", r"(?m)^(struct|enum) \w+<T>", 25),
        ("a generic function", r"fn f\d+<", 80),
        ("a method", "(?m)^impl ", 10),
        ("recursion", "depth - 1", 25),
        ("a match", "match ", 200),
        ("a guard", " if .* => ", 100),
        ("a range pattern", r"\.\.=.* => ", 100),
        ("alternatives", r"(?m)^[^(]* \| .* => ", 25),
        ("a closure", r"\(\|v\d+: ", 100),
        ("an inout argument", r"f\d+\(.*&v\d", 80),
        ("a trait", "trait T", 80),
        ("a dyn", " as dyn ", 40),
        ("a dyn in an array", r"\[dyn ", 10),
        ("a module", "use crate::", 50),
        ("a long slice", r"\.len\(\) / 8", 40),
        ("a task", "task::spawn", 50),
        ("a channel", "task::channel", 30),
        ("par_map", "par_map", 10),
        ("a change to a payload", r"(match|=) &\S.* \{\n", 20),
        (
            "a closure that changes a capture",
            r"= \|v\d+: i64\| \{",
            30,
        ),
        ("a chain of conditions", "if let .* && let ", 15),
        ("a lazy chain", r"\.enumerate\(\)", 15),
        ("break", "break '", 25),
        ("continue", "continue '", 25),
        ("return", "return ", 80),
        ("the ? operator", r"\?;", 10),
        ("a copy of a variable", r"let mut v\d+ = v\d+;", 150),
        (
            "a record rebuilt from its fields",
            r"same\(v\d+\S*\.\w\)",
            20,
        ),
    ] {
        check(what, pattern, least);
    }
    assert!(too_rare.is_empty(), "{too_rare:#?}");
}

fn check(program: &str) -> Result<Checked, Diagnostics> {
    let folder = tempfile::tempdir().unwrap();
    let (entry, modules) = files(program);
    let modules = modules.iter().map(|it| (it.name, it.text));
    for (name, text) in modules.chain([("main.tri", entry)]) {
        let file = folder.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }
    trimaran_tri::check(folder.path())
}

#[test]
fn modules_can_be_merged_into_one_file() {
    let program = "use first;\nfn main() { first::f(); }\npub fn g() {}\n\
        use crate::*; // This is first.tri\npub fn f() { crate::g(); }\n";
    check(program).unwrap();
    let merged = without_modules(program);
    assert_eq!(
        merged,
        "fn main() { f(); }\npub fn g() {}\npub fn f() { g(); }\n"
    );
}

#[test]
fn programs_are_well_typed_and_most_print_much_and_run_to_their_end() {
    let (mut finished, mut panicked, mut values) = (0, 0, 0);
    for seed in 0..100 {
        let checked =
            check(&program(seed)).unwrap_or_else(|errors| panic!("seed {seed}: {errors}"));
        let mut stdout = Vec::new();
        let ending = checked.eval(World {
            stdin: &mut io::empty(),
            stdout: &mut stdout,
            stderr: &mut io::sink(),
            arguments: Vec::new(),
            variables: Vec::new(),
            fuel: Some(1_000_000),
        });
        match ending.unwrap() {
            Ending::Exited(_) => finished += 1,
            Ending::Panicked(_) => panicked += 1,
            Ending::OutOfFuel => panic!("seed {seed} does not end"),
        }
        values += stdout.split(u8::is_ascii_whitespace).count();
    }
    assert!(finished >= 65 && panicked >= 10, "{finished} finished");
    assert!(values >= 100 * 25, "{values} values were printed");
}
