//! The lists of keywords that are kept beside the lexer's must be the same as that.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::Value;
use trimaran_lsp::KEYWORDS;

fn words<'t>(pattern: &str, text: &'t str) -> BTreeSet<&'t str> {
    let pattern = Regex::new(pattern).unwrap();
    let lists = pattern
        .captures_iter(text)
        .map(|it| it.get(1).unwrap().as_str());
    lists.flat_map(|list| list.split([' ', '|'])).collect()
}

fn keywords_of_the_lexer() -> BTreeSet<&'static str> {
    let tokens = include_str!("../../../syntax/src/lexer/token.rs");
    words(r#"#\[token\("([a-z]+)"\)\]"#, tokens)
}

#[test]
fn the_server_has_the_lexers_keywords() {
    assert_eq!(BTreeSet::from(KEYWORDS), keywords_of_the_lexer());
}

#[test]
fn the_vim_syntax_has_the_lexers_keywords() {
    let syntax = include_str!("../../editors/vim/syntax/tri.vim");
    let listed = words("syntax keyword tri(?:Keyword|Control|Boolean) (.*)", syntax);
    assert_eq!(listed, keywords_of_the_lexer());
}

#[test]
fn the_emacs_mode_has_the_lexers_keywords() {
    let mode = include_str!("../../editors/emacs/tri-mode.el");
    let listed = words(r#"\(split-string "([a-z ]+)"\)"#, mode);
    assert_eq!(listed, keywords_of_the_lexer());
}

#[test]
fn the_textmate_grammar_has_the_lexers_keywords() {
    let grammar = include_str!("../../editors/vscode/tri.tmLanguage.json");
    let grammar: Value = serde_json::from_str(grammar).unwrap();
    let mut listed = BTreeSet::new();
    for rule in grammar["repository"]["code"]["patterns"]
        .as_array()
        .unwrap()
    {
        let scope = rule["name"].as_str().unwrap_or_default();
        if ["keyword", "storage", "constant.language"]
            .iter()
            .any(|it| scope.starts_with(it))
        {
            listed.extend(words(
                r"^\\b\(\?:([a-z|]+)\)\\b$",
                rule["match"].as_str().unwrap(),
            ));
        }
    }
    assert_eq!(listed, keywords_of_the_lexer());
}
