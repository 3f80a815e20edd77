//! Searching, UTF-8 and Unicode.

use proptest::prelude::*;

use crate::harness::{agree, samples};

#[test]
fn searching_and_splitting_agree() {
    // Needles of over 32 bytes take another path, and repetitive ones try it hardest.
    let inputs = prop_oneof![
        4 => ("[abé]{0,12}", "[abé]{0,3}"),
        1 => ("(a{16,18}b){2,7}", "(a{16,17}b){2}a?"),
    ];
    let body = r#"
        let (s, t) = (text(word[0]), text(word[1]));
        "{s.find(t)} {s.rfind(t)} {s.contains(t)} {s.starts_with(t)} {s.ends_with(t)} \
         {s.split(t)} {s.split_once(t)} {s.rsplit_once(t)} {s.replace(t, "<>"):?} \
         {s.strip_prefix(t)} {s.strip_suffix(t)} {s.cmp(t)} {t.repeat(s.len() % 7):?} \
         {s.splitn(s.len() % 4, t)} {[s.trim_start_matches(t), s.trim_end_matches(t)]}"
    "#;
    agree(body, &samples(500, inputs), |(s, t)| {
        shown![
            s.find(t),
            s.rfind(t),
            s.contains(t),
            s.starts_with(t),
            s.ends_with(t),
            s.split(t).collect::<Vec<_>>(),
            s.split_once(t),
            s.rsplit_once(t),
            s.replace(t, "<>"),
            s.strip_prefix(t),
            s.strip_suffix(t),
            s.cmp(t),
            t.repeat(s.len() % 7),
            s.splitn(s.len() % 4, t).collect::<Vec<_>>(),
            [s.trim_start_matches(t), s.trim_end_matches(t)],
        ]
    });
}

#[test]
fn a_character_is_a_needle_too() {
    let body = r#"
        let (s, c) = (text(word[0]), text(word[1]).chars()[0]);
        "{s.find(c)} {s.rfind(c)} {s.contains(c)} {s.starts_with(c)} {s.ends_with(c)} \
         {s.split(c)} {s.split_once(c)} {s.rsplit_once(c)} {s.replace(c, "<>"):?} \
         {s.strip_prefix(c)} {s.strip_suffix(c)} {s.splitn(2, c)} \
         {[s.trim_start_matches(c), s.trim_end_matches(c)]}"
    "#;
    agree(body, &samples(200, ("[aéè]{0,6}", "[aé]")), |(s, t)| {
        let c = t.chars().next().unwrap();
        shown![
            s.find(c),
            s.rfind(c),
            s.contains(c),
            s.starts_with(c),
            s.ends_with(c),
            s.split(c).collect::<Vec<_>>(),
            s.split_once(c),
            s.rsplit_once(c),
            s.replace(c, "<>"),
            s.strip_prefix(c),
            s.strip_suffix(c),
            s.splitn(2, c).collect::<Vec<_>>(),
            [s.trim_start_matches(c), s.trim_end_matches(c)],
        ]
    });
}

#[test]
fn white_space_and_lines_agree() {
    let body = r#"
        let mut s = text(word[0]);
        "{[s.trim(), s.trim_start(), s.trim_end()]} {s.lines()} {s.split_whitespace()} \
         {s.char_indices()} {s.is_ascii()} {s.pop()} {s:?}"
    "#;
    let inputs = samples(300, "[a😀 \r\n\t\u{85}\u{2003}\u{200b}]{0,9}");
    agree(body, &inputs, |s| {
        let mut popped = s.clone();
        shown![
            [s.trim(), s.trim_start(), s.trim_end()],
            s.lines().collect::<Vec<_>>(),
            s.split_whitespace().collect::<Vec<_>>(),
            s.char_indices().collect::<Vec<_>>(),
            s.is_ascii(),
            popped.pop(),
            popped,
        ]
    });
}

#[test]
fn broken_utf8_is_refused_or_repaired() {
    let edges = vec![
        0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc1, 0xc2, 0xdf, 0xe0, 0xe1, 0xed, 0xef, 0xf0,
        0xf1, 0xf4, 0xf5u8,
    ];
    let tail = prop::collection::vec(prop::sample::select(edges), 0..6);
    let inputs = (0..10usize, tail).prop_map(|(ascii, tail)| [vec![b'a'; ascii], tail].concat());
    let body = r#"
        let raw = bytes(word[0]);
        "{String::from_utf8(raw).is_some()} {String::from_utf8_lossy(raw).bytes()}"
    "#;
    agree(body, &samples(1500, inputs), |raw| {
        shown![
            str::from_utf8(raw).is_ok(),
            String::from_utf8_lossy(raw).as_bytes()
        ]
    });
}

/// Blocks that have long been full, so that Rust's version of Unicode does not matter.
fn settled_characters() -> Vec<i64> {
    let blocks = [
        0..0x180,
        0x1c4..0x250,
        0x300..0x310,
        0x386..0x460,
        0x1e90..0x1ea4,
        0x1f50..0x1fb8,
        0x2000..0x2030,
        0x2160..0x2180,
        0xd7fe..0xd802,
        0xdffe..0xe002,
        0xfb00..0xfb07,
        0x10400..0x10450,
        0x10fffe..0x110002,
    ];
    blocks.into_iter().flatten().collect()
}

#[test]
fn characters_agree() {
    let body = r#"
        let Some(c) = char::from_u32(int(word[0]) as u32) else { return "none"; };
        "{c:?} {c.to_uppercase():?} {c.to_lowercase():?} {"{c}".bytes()} {c.to_digit(20)} \
         {[c.is_alphabetic(), c.is_numeric(), c.is_lowercase(), c.is_uppercase()]} \
         {[c.is_whitespace(), c.is_control(), c.is_ascii_punctuation(), c.is_ascii_whitespace()]}"
    "#;
    agree(body, &settled_characters(), |&code| {
        let Some(c) = char::from_u32(code as u32) else {
            return "none".to_owned();
        };
        let (punctuation, space) = (c.is_ascii_punctuation(), c.is_ascii_whitespace());
        shown![
            c,
            c.to_uppercase().to_string(),
            c.to_lowercase().to_string(),
            c.to_string().as_bytes(),
            c.to_digit(20),
            [
                c.is_alphabetic(),
                c.is_numeric(),
                c.is_lowercase(),
                c.is_uppercase()
            ],
            [c.is_whitespace(), c.is_control(), punctuation, space],
        ]
    });
}

#[test]
fn case_mapping_of_words_agrees() {
    let body = r#"
        let s = text(word[0]);
        "{[s.to_lowercase(), s.to_uppercase(), s.to_ascii_lowercase(), s.to_ascii_uppercase()]}"
    "#;
    agree(body, &samples(200, "[aZΣΟßİ中 1]{0,6}"), |s| {
        let (lower, upper) = (s.to_ascii_lowercase(), s.to_ascii_uppercase());
        shown![[s.to_lowercase(), s.to_uppercase(), lower, upper]]
    });
}
