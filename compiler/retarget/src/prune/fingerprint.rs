//! Tells a function from others, whatever module it stands in.
//!
//! A fingerprint is a hash of the function as LLVM prints it, with the types, attributes and
//! globals that it names. What depends on the rest of the module is left out: the numbers of
//! attribute groups, the names of local globals, and metadata.

use std::collections::HashMap;
use std::sync::LazyLock;

use blake3::{Hash, Hasher};
use regex::Regex;

/// The name of a global, a type or local value, an attribute group or a metadata node.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"[@%](?:"[^"]*"|[-$.0-9A-Z_a-z]+)|[#!][0-9]+"#).expect("the pattern is valid")
});

/// A printed module.
pub struct Listing<'t> {
    /// The functions that have a body, in the module's order.
    functions: Vec<&'t str>,
    /// The line that defines or declares each name.
    lines: HashMap<&'t str, &'t str>,
    meanings: HashMap<&'t str, Hash>,
    /// The module's flags, which bear on every function.
    flags: String,
}

impl<'t> Listing<'t> {
    pub fn new(text: &'t str) -> Self {
        let mut lines = HashMap::new();
        let mut flags = "";
        for line in text.lines() {
            let starts = ["@", "%", "!", "attributes ", "declare ", "define "];
            if line.starts_with("!llvm.module.flags ") {
                flags = line;
            } else if starts.iter().any(|start| line.starts_with(start)) {
                // A function's result may be of a named type.
                let is_own = |name: &&str| !line.starts_with('d') || name.starts_with('@');
                if let Some(name) = names_in(line).find(is_own) {
                    lines.insert(name, line);
                }
            }
        }
        let flags = names_in(flags).filter_map(|flag| Some(lines.get(flag)?.split_once('=')?.1));
        let bodies = text.split("\ndefine ").skip(1);
        Listing {
            flags: flags.collect(),
            functions: bodies.filter_map(|it| it.split("\n}\n").next()).collect(),
            lines,
            meanings: HashMap::new(),
        }
    }

    /// That of the function with this place among those that have a body.
    pub fn fingerprint(&mut self, place: usize) -> [u8; 32] {
        let mut hasher = Hasher::new();
        hasher.update(self.flags.as_bytes());
        self.digest(self.functions[place], true, &mut hasher);
        hasher.finalize().into()
    }

    /// Globals are followed one step only: a callee's body has a fingerprint of its own.
    fn digest(&mut self, text: &'t str, follows_globals: bool, hasher: &mut Hasher) {
        let mut spelt_out = Vec::with_capacity(text.len());
        let mut done = 0;
        for found in NAME.find_iter(text) {
            spelt_out.extend(&text.as_bytes()[done..found.start()]);
            done = found.end();
            let name = found.as_str();
            if name.starts_with('%') {
                spelt_out.extend(name.as_bytes());
            }
            let is_followed =
                name.starts_with(['%', '#']) || name.starts_with('@') && follows_globals;
            if is_followed && let Some(meaning) = self.meaning(name) {
                spelt_out.extend(meaning.as_bytes());
            }
        }
        spelt_out.extend(&text.as_bytes()[done..]);
        hasher.update(&spelt_out);
    }

    fn meaning(&mut self, name: &'t str) -> Option<Hash> {
        // The line is taken out, so that its own name does not lead back to it.
        if let Some(line) = self.lines.remove(name) {
            let mut hasher = Hasher::new();
            let is_local = line
                .split(' ')
                .take(3)
                .any(|it| it == "private" || it == "internal");
            if name.starts_with('@') && !is_local {
                hasher.update(name.as_bytes());
            }
            self.digest(line, false, &mut hasher);
            self.meanings.insert(name, hasher.finalize());
        }
        self.meanings.get(name).copied()
    }
}

fn names_in(text: &str) -> impl Iterator<Item = &str> {
    NAME.find_iter(text).map(|found| found.as_str())
}
