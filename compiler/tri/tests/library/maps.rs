//! `Map` against a list of pairs.

use proptest::collection::vec;
use proptest::prelude::*;

use crate::harness::{agree, samples};

/// A step that is not negative inserts that key. Step `-1 - key` removes it.
const BODY: &str = r#"
    let mut map = Map::new();
    let mut old = [];
    for (value, step) in ints(word[0]).enumerate() {
        let n = step.max(-1 - step);
        old.push(if step < 0 { map.remove(KEY) } else { map.insert(KEY, value) });
    }
    let mut walked = [];
    for (key, value) in map {
        assert_eq(map.get(key), Some(value));
        walked.push((key, value));
    }
    assert_eq(map.entries(), walked);
    assert_eq(map.first(), walked.first());
    assert(Set::from([map]).contains(Map::from(walked.rev())));
    "{old} {walked} {map.len()}"
"#;

fn behaves_as_a_list<K: PartialEq + std::fmt::Debug>(key: &str, key_of: fn(i64) -> K) {
    // With few keys a map often empties; with many it grows, and probes wrap round its end.
    let steps = prop_oneof![
        vec(-3..3i64, 0..30),
        vec(-20..20i64, 0..150),
        vec(-60..90i64, 300)
    ];
    agree(&BODY.replace("KEY", key), &samples(45, steps), |steps| {
        let mut pairs: Vec<(K, usize)> = Vec::new();
        let mut old = Vec::new();
        for (value, &step) in steps.iter().enumerate() {
            let key = key_of(step.max(-1 - step));
            old.push(match pairs.iter().position(|pair| pair.0 == key) {
                Some(at) if step < 0 => Some(pairs.remove(at).1),
                Some(at) => Some(std::mem::replace(&mut pairs[at].1, value)),
                None => {
                    if step >= 0 {
                        pairs.push((key, value));
                    }
                    None
                }
            });
        }
        shown![old, pairs, pairs.len()]
    });
}

#[test]
fn with_integer_keys() {
    behaves_as_a_list("n << 40", |n| n << 40);
}

#[test]
fn with_string_keys() {
    behaves_as_a_list(r#""k".repeat(n % 19) + "{n}""#, |n| {
        "k".repeat(n as usize % 19) + &n.to_string()
    });
}
