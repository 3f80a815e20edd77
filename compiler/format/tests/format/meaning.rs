//! What a text means to the compiler, found without the concrete tree that the formatter uses.

use std::fs;

use trimaran_syntax::{Sources, parse};
use trimaran_tri::{Ending, World};

/// The abstract syntax tree without its places, and the comments. Nothing if it does not parse.
pub fn tree_and_comments(text: &str) -> Option<(String, Vec<String>)> {
    let mut sources = Sources::default();
    let file = sources.add("test.tri", text);
    let tree = parse(&sources, file).ok()?;
    let comments = tree.comments.iter().map(|&it| sources.text(it).to_owned());
    let dump = without_places(&format!("{:?}", tree.items));
    Some((without_braces(&dump), comments.collect()))
}

fn without_places(dump: &str) -> String {
    let mut pieces = dump.split("Span { file: ");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |all, piece| all + piece.split_once('}').unwrap().1)
}

/// Replaces each `body` that is a block of one expression by that expression.
fn without_braces(dump: &str) -> String {
    const BEFORE: &str = "Expr { kind: Block([], Some(";
    const AFTER: &str = ")), span:  }";
    let (mut result, mut rest) = (String::new(), dump);
    let (mut depth, mut unwrapped) = (0, Vec::new());
    while let Some(next) = rest.chars().next() {
        let mut length = next.len_utf8();
        match next {
            'E' if rest.starts_with(BEFORE) && result.ends_with("body: ") => {
                unwrapped.push(depth);
                rest = &rest[BEFORE.len()..];
                continue;
            }
            ')' if unwrapped.pop_if(|at| *at == depth).is_some() => {
                rest = rest.strip_prefix(AFTER).unwrap();
                continue;
            }
            '(' => depth += 1,
            ')' => depth -= 1,
            '"' | '\'' => length = quoted_length(rest, next),
            _ => {}
        }
        result.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    result
}

fn quoted_length(text: &str, quote: char) -> usize {
    let mut chars = text.char_indices().skip(1);
    loop {
        match chars.next().unwrap() {
            (_, '\\') => drop(chars.next()),
            (at, it) if it == quote => return at + 1,
            _ => {}
        }
    }
}

/// What the program of these files prints in the interpreter, and how it ends, without the place of a panic.
pub fn behaviour(files: &[(&str, String)]) -> (String, Ending) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let checked = trimaran_tri::check(folder.path()).unwrap();
    let mut stdout = Vec::new();
    let ending = checked.eval(World {
        stdin: &mut std::io::empty(),
        stdout: &mut stdout,
        stderr: &mut std::io::sink(),
        arguments: vec!["test".into()],
        variables: Vec::new(),
        fuel: None,
    });
    let ending = match ending.unwrap() {
        Ending::Panicked(line) => Ending::Panicked(
            line.rsplit_once(" at ")
                .map_or(&*line, |(why, _)| why)
                .to_owned(),
        ),
        other => other,
    };
    (String::from_utf8(stdout).unwrap(), ending)
}
