//! The manual names all that the library offers.

use std::collections::BTreeSet;

use trimaran_runtime::LIBRARY;

fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}

/// The name that a line such as `pub fn name(…)` or `pub name: Type` declares.
fn public_name(line: &str) -> Option<&str> {
    let mut words = identifiers(line.trim_start().strip_prefix("pub ")?);
    match words.next()? {
        "use" => None,
        "fn" | "const" | "struct" | "enum" | "trait" => words.next(),
        field => Some(field),
    }
}

/// The pages of the manual that are about Tri, which are those with an example in it.
fn pages_about_tri() -> Vec<String> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs");
    std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
        .map(|path| std::fs::read_to_string(path).unwrap())
        .filter(|page| page.contains("\n```tri\n"))
        .collect()
}

#[test]
fn every_public_name_is_documented() {
    let pages = pages_about_tri();
    let in_backticks = pages
        .iter()
        .flat_map(|page| page.split('`').skip(1).step_by(2));
    let documented: BTreeSet<&str> = in_backticks.flat_map(identifiers).collect();

    let lines = LIBRARY.iter().flat_map(|(_, text)| text.lines());
    let public: BTreeSet<&str> = lines.filter_map(public_name).collect();
    assert!(public.contains("sort_by") && public.contains("Deque"));
    let missing: Vec<_> = public.difference(&documented).collect();
    assert!(missing.is_empty(), "not in the manual: {missing:?}");
}
