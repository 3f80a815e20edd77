//! Formatting keeps every comment and the meaning, and a second run changes nothing: on all of the
//! project's Tri and on generated programs, as they are and with noise between their tokens.

use std::path::Path;

use trimaran_generator::{files, program};

use crate::meaning::{behaviour, tree_and_comments};
use crate::noise::with_noise;
use crate::on_big_stack;

/// `TRIMARAN_FORMAT_ROUNDS=100` tries that many times as much noise.
fn rounds() -> u64 {
    std::env::var("TRIMARAN_FORMAT_ROUNDS").map_or(1, |count| count.parse().unwrap())
}

/// Gives the formatted text. A text that fails is saved, since it is too long to read in a log.
fn check_properties(name: &str, text: &str) -> String {
    let fail = |what: &str| -> ! {
        let saved = Path::new(env!("CARGO_TARGET_TMPDIR")).join("format-failure.tri");
        std::fs::write(&saved, text).unwrap();
        panic!("{name}, saved as {}: {what}", saved.display());
    };
    let format =
        |text| trimaran_format::format(name, text).unwrap_or_else(|it| fail(&it.to_string()));
    let formatted = format(text);
    let (before, after) = (tree_and_comments(text), tree_and_comments(&formatted));
    let ((tree, comments), (new_tree, new_comments)) = (before.unwrap(), after.unwrap());
    if new_comments != comments {
        fail("the comments changed");
    }
    if new_tree != tree {
        fail("the tree changed");
    }
    if format(&formatted) != formatted {
        fail("a second run changed the text");
    }
    formatted
}

#[test]
fn the_projects_own_tri() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folders = ["compiler/corpus", "runtime/std", "examples/tri"].map(|it| root.join(it));
    let entries = folders
        .iter()
        .flat_map(|it| walkdir::WalkDir::new(it).sort_by_file_name());
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let paths: Vec<_> = paths
        .filter(|it| it.extension() == Some("tri".as_ref()))
        .collect();
    assert!(paths.len() > 200);
    on_big_stack(|| {
        for (seed, path) in (0..).zip(&paths) {
            let (name, text) = (
                path.to_string_lossy(),
                std::fs::read_to_string(path).unwrap(),
            );
            check_properties(&name, &text);
            for round in 0..rounds() {
                let rarity = [3, 10, 40][((seed + round) % 3) as usize];
                check_properties(&name, &with_noise(&text, seed + (round << 32), rarity));
            }
        }
    });
}

#[test]
fn generated_programs() {
    on_big_stack(|| {
        for seed in 0..12 * rounds() {
            let (name, program) = (format!("seed {seed}"), program(seed));
            let (main, modules) = files(&program);
            let (mut noisy, mut formatted) = (Vec::new(), Vec::new());
            for (file, text) in modules
                .iter()
                .map(|it| (it.name, it.text))
                .chain([("main.tri", main)])
            {
                check_properties(&name, text);
                let text = with_noise(text, seed, [3, 10, 40][(seed % 3) as usize]);
                formatted.push((file, check_properties(&name, &text)));
                noisy.push((file, text));
            }
            assert_eq!(behaviour(&formatted), behaviour(&noisy), "{name}");
        }
    });
}

#[test]
fn the_judge_of_meaning_tells_programs_apart() {
    let meaning = |body: &str| tree_and_comments(&format!("fn f() {{ {body} }}")).unwrap();
    assert_eq!(meaning("g(|x| { ')' },)"), meaning("g( |x| ')')"));
    for (one, other) in [
        ("(a,)", "(a)"),
        ("|x| { a } + 1", "|x| { a; } + 1"),
        ("a // b\n", "a"),
    ] {
        assert_ne!(meaning(one), meaning(other));
    }
}
