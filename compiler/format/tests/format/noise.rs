//! Writes a program again with random white space and comments between its tokens.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use trimaran_syntax::concrete::{Kind, Node};
use trimaran_syntax::{Sources, parse_concrete};

/// `@` stands for a number that no other comment has.
const FILLERS: [&str; 12] = [
    " ",
    "\n",
    "\n\n\n",
    "\t \n  ",
    " // @\n",
    "\n// @\n",
    "\n\n/// @ /* \n\n",
    " /* @ */ ",
    " /* @ /* nested */ */\n",
    "\n/* @ */ ",
    " /* @\n * , } */ ",
    " /* @ */ /* @ */ // @\n",
];

/// One gap in `rarity` gets something. `text` must parse.
pub fn with_noise(text: &str, seed: u64, rarity: u32) -> String {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
    let mut sources = Sources::default();
    let file = sources.add("noise.tri", text);
    let text = &sources.file(file).text;
    let mut starts = Vec::new();
    add_starts(&parse_concrete(&sources, file).unwrap().root, &mut starts);
    let (mut noisy, mut copied) = (String::new(), 0);
    for start in starts {
        let previous = &text[copied..start];
        noisy.push_str(previous);
        copied = start;
        while random.next_u32().is_multiple_of(rarity) {
            // Without this space, `1.max(2)` would start with the float `1.`.
            if previous == "." && noisy.ends_with('.') {
                noisy.insert(noisy.len() - 1, ' ');
            }
            let filler = FILLERS[random.next_u32() as usize % FILLERS.len()];
            noisy.push_str(&filler.replace('@', &format!("note {}", noisy.len())));
        }
    }
    noisy + &text[copied..]
}

fn add_starts(node: &Node, starts: &mut Vec<usize>) {
    if node.kind == Kind::Token {
        starts.push(node.span.start as usize);
    }
    for child in &node.children {
        add_starts(child, starts);
    }
}
