//! What must hold of any program: tried on the corpus and on generated ones.

use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;
use serde_json::json;
use trimaran_generator::{files, program};
use trimaran_lsp::KEYWORDS;
use trimaran_syntax::concrete::{Kind, Node};
use trimaran_syntax::parse_concrete;
use trimaran_tri::{Session, on_big_stack};

use crate::client::Client;

/// Names that no declaration stands behind, or that the checker handles by themselves.
const BUILT_IN: &str = "_ Self result dyn i8 i16 i32 i64 u8 u16 u32 u64 f64 bool char String Ptr \
    requires ensures self clone rev step_by contains get_mut first_mut last_mut entry or_insert \
    or_insert_with or_default and_modify unwrap expect enumerate";

fn corpus() -> Vec<std::path::PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus");
    let entries = walkdir::WalkDir::new(folder)
        .max_depth(2)
        .sort_by_file_name()
        .into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path());
    paths
        .filter(|it| it.extension() == Some("tri".as_ref()))
        .collect()
}

/// A construct of the checker's that does not tell the index of its names would make a rename miss
/// them. That ends in a refusal, but references would just be short.
#[test]
fn every_name_in_the_corpus_is_in_the_index() {
    fn add_tokens<'t>(node: &'t Node, tokens: &mut Vec<&'t Node>) {
        match node.kind {
            Kind::Token => tokens.push(node),
            Kind::Attribute => {}
            _ => node.children.iter().for_each(|it| add_tokens(it, tokens)),
        }
    }
    let is_name = Regex::new(r"^[\p{XID_Start}_]\p{XID_Continue}*$").unwrap();
    let (mut missed, mut count) = (BTreeSet::new(), 0);
    on_big_stack(|| {
        let entry = Path::new("/nonexistent/program.tri");
        let mut session = Session::new(entry);
        for path in corpus() {
            session.set_text(entry, &std::fs::read_to_string(&path).unwrap());
            let snapshot = session.check().unwrap();
            if snapshot.program().is_none() {
                // It needs a file beside it.
                continue;
            }
            let (sources, file) = (snapshot.sources(), snapshot.file_at(entry).unwrap());
            let index = trimaran_check::index(snapshot.input(), &[file], None);
            let known: BTreeSet<_> = index.mentions.iter().map(|it| it.span).collect();
            let (tree, mut tokens) = (parse_concrete(sources, file).unwrap(), Vec::new());
            add_tokens(&tree.root, &mut tokens);
            for token in tokens.iter().filter(|it| !known.contains(&it.span)) {
                let text = sources.text(token.span);
                let mut exempt = BUILT_IN.split(' ').chain(KEYWORDS);
                if !exempt.any(|it| it == text) && is_name.is_match(text) {
                    missed.insert(format!(
                        "{text} in {}:{}",
                        path.display(),
                        sources.line(token.span)
                    ));
                }
            }
            count += known.len();
        }
    });
    assert_eq!(missed, BTreeSet::new());
    assert!(count > 5000);
}

/// Each name of a generated program is declared once, so a replacement of its text is right.
#[test]
fn a_rename_in_a_generated_program_is_the_replacement_of_its_word() {
    let names = Regex::new(r"\b(v[0-9]+|f[0-9])\b").unwrap();
    for seed in 0..4 {
        let program = program(seed);
        let (main, modules) = files(&program);
        let modules = modules.iter().map(|it| (it.name, it.text));
        let files: Vec<_> = modules.chain([("main.tri", main)]).collect();
        let found: Vec<_> = names.find_iter(main).collect();
        for name in found.iter().step_by(found.len() / 2 + 1) {
            let mut client = Client::new(&files);
            let new_name = json!({ "newName": "renamed" });
            let edit = client.ask_at("rename", "main.tri", name.start(), new_name);
            client.apply_all(&edit.unwrap_or_else(|why| panic!("seed {seed}, {name:?}: {why}")));
            let word = Regex::new(&format!(r"\b{}\b", name.as_str())).unwrap();
            for (file, text) in &files {
                assert_eq!(
                    client.text(file),
                    word.replace_all(text, "renamed"),
                    "seed {seed}"
                );
            }
            client
                .messages
                .retain(|it| !it.contains("can print the name"));
        }
    }
}

/// The server reports a panic as a message or an error, either of which fails the test.
#[test]
fn every_request_is_answered_in_half_typed_programs() {
    let mut client = Client::new(&[]);
    for (number, path) in corpus().iter().enumerate().step_by(8) {
        let text = std::fs::read_to_string(path).unwrap();
        let cut = text.floor_char_boundary(text.len() * (3 + number % 7) / 10);
        // Either the rest of the file has yet to be typed, or the rest of the line.
        let rest = text[cut..].find('\n').filter(|_| number % 16 == 0);
        let rest = rest.map_or("", |end| &text[cut + end..]);
        client.edit("main.tri", &format!("{}{rest}", &text[..cut]));
        for method in ["hover", "completion", "documentSymbol"] {
            client.ask_at(method, "main.tri", cut, json!({})).unwrap();
        }
    }
}
