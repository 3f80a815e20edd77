//! Writes random Tri programs that are well typed and end.
//!
//! This crate never knows the compiler, so it shares no mistake with it. A program ends because
//! every loop and recursion counts down from a small number. It panics only where it means to,
//! because arrays are never left empty and the operands of checked arithmetic are first made safe.

#![warn(missing_docs)]

mod declaration;
mod expression;
mod function;
mod hazard;
mod in_place;
mod modules;
mod mutation;
mod pattern;
mod print;
mod random;
mod scope;
mod slices;
mod statement;
mod tasks;
mod theme;
mod traits;
mod types;

use std::rc::Rc;

pub use modules::{File, files, without_modules};

use crate::function::Signature;
use crate::random::Random;
use crate::scope::Scope;
use crate::theme::Theme;
use crate::traits::Trait;
use crate::types::Type;

/// Functions that a program gets if it calls them.
const HELPERS: [(&str, &str); 4] = [
    // Comparing strings is a call into the C runtime, so LLVM cannot know what `hide` gives.
    (
        "hide(",
        "fn hide<N: Integer>(n: N) -> N { n ^ ((\"b\" < \"a\") as N) }",
    ),
    // Joining strings in a loop would otherwise double their length at each turn.
    (
        "clip(",
        "fn clip(text: String) -> String { if text.len() > 40 { \"long\" } else { text } }",
    ),
    (
        "exchange(",
        "fn exchange<T>(inout a: T, inout b: T) { (a, b) = (b, a); }",
    ),
    ("same(", "fn same<T>(value: T) -> T { value }"),
];

/// The same seed gives the same text on every machine. It may hold several [`files`].
pub fn program(seed: u64) -> String {
    let mut generator = Generator::new(seed);
    let mut items = generator.declarations();
    for _ in 0..generator.theme.functions {
        items.push(generator.function());
    }
    let main = generator.main();
    if generator.theme.modules {
        return generator.spread_over_modules(items, main);
    }
    items.push(main);
    with_helpers(&items.join("\n\n"))
}

fn with_helpers(body: &str) -> String {
    let called = HELPERS.iter().filter(|(call, _)| body.contains(call));
    let helpers: String = called.map(|(_, text)| format!("{text}\n\n")).collect();
    format!("{helpers}{body}\n")
}

/// Expressions come out in parentheses wherever an operator or a method could split them.
struct Generator {
    random: Random,
    theme: Theme,
    /// The few types that this program's values have, so that they often meet.
    types: Vec<Type>,
    functions: Vec<Signature>,
    own_trait: Option<Rc<Trait>>,
    scope: Scope,
    /// How many more levels may nest below here.
    room: u32,
    names_given: u32,
}

/// One way to write something, with its weight. It gives nothing where it does not apply.
type Form<Wanted> = (u32, fn(&mut Generator, Wanted) -> Option<String>);

impl Generator {
    fn new(seed: u64) -> Generator {
        let mut random = Random::new(seed);
        Generator {
            theme: Theme::draw(&mut random),
            random,
            types: Vec::new(),
            functions: Vec::new(),
            own_trait: None,
            scope: Scope::default(),
            room: 0,
            names_given: 0,
        }
    }

    /// One of `forms` must always apply.
    fn one_of<Wanted: Copy>(&mut self, forms: &[Form<Wanted>], wanted: Wanted) -> String {
        loop {
            let form = self.random.weighted(forms);
            if let Some(text) = form(self, wanted) {
                return text;
            }
        }
    }

    fn with_room<T>(&mut self, room: u32, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.room, room);
        let written = write(self);
        self.room = outer;
        written
    }

    fn deeper<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.with_room(self.room.saturating_sub(1), write)
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names_given += 1;
        format!("{prefix}{}", self.names_given)
    }
}

fn braces(lines: &[String]) -> String {
    format!("{{\n    {}\n}}", lines.join("\n").replace('\n', "\n    "))
}

fn commas(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().collect::<Vec<_>>().join(", ")
}
