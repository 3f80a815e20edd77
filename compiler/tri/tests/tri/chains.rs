//! A chain gives what its steps give one by one, when each is kept in an array.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use trimaran_tri::Ending;

use crate::run::{check, errors, eval};

const SOURCES: &[&str] = &[
    "(2..9)",
    "(3..3)",
    "(-3i8..=3)",
    "(249u8..=255)",
    "('x'..'w')",
    r"('\u{d7fd}'..='\u{e001}')",
    "named",
    "[5, 6, 7, 8, 9]",
    r#""aé€😀z".chars()"#,
    r#""aé€".char_indices()"#,
    r#""aé€".bytes()"#,
    r#""\na\r\n\né\rb\nc\r".lines()"#,
    r#"" a  é€\u{2003}b\nc d\t".split_whitespace()"#,
    r#""aé€".as_bytes()"#,
    "named_bytes",
    "named_chars",
    "[5, 6].chain(7..12)",
    "(0..9).filter(|n| n % 4 == 1).chain([]).chain((3..9).rev())",
    r#""".split(",").skip(1).chain("a,b,c".split(","))"#,
    r#"",a,é€,,12,".split(',')"#,
    r#""aaaaa1aaa2aa33aaa".split("aa")"#,
    r#""aé€".split("")"#,
    r#""".split(",")"#,
    r#""a/é€//12".rsplit("/")"#,
    r#""aaaaa1aaa2aa33aaa".rsplit("aa")"#,
    "[5, 6, 7, 8, 9, 10].windows(2)",
    "[5, 6].windows(4)",
    "(5..16).chunks(2)",
    "(5..16).chunks_exact(2)",
    "grown.keys()",
    "thinned.keys()",
    "thinned.values()",
    "thinned.entries()",
    "Set::from(7..13).to_array()",
];

/// `N` is a number, and `loud` shows each item that a closure is called with.
const STEPS: &[&str] = &[
    ".rev()",
    ".rev()",
    ".enumerate()",
    ".take(N)",
    ".skip(N)",
    ".step_by(N)",
    "[..N]",
    "[N..]",
    ".slice(1, N)",
    ".skip_while(|x| !loud(x, N))",
    ".zip(0..N)",
    r#".zip("xyzéw".chars().rev())"#,
    ".zip((0..20).filter(|n| n % 3 == 1))",
    ".map(|x| (x, N))",
    ".map(|x| (x, loud(x, N)))",
    r#".filter(|x| "{x}".len() % 2 == 1)"#,
    r#".filter(|x| !"{x}".contains("{(N)}"))"#,
    ".filter(|x| !loud(x, N))",
    r#".filter_map(|x| if "{x}".contains("6") { None } else { Some([x]) })"#,
];

const ENDS: &[&str] = &[
    "",
    ".len()",
    ".is_empty()",
    ".first()",
    ".last()",
    ".get(N)",
    ".nth(N)",
    "[N]",
    ".position(|x| loud(x, N))",
    ".rposition(|x| loud(x, N))",
    ".find(|x| loud(x, N))",
    ".rfind(|x| loud(x, N))",
    ".find_map(|x| Some(x).filter(|x| loud(x, N)))",
    ".map(|x| loud(x, N))",
    ".filter(|x| loud(x, N))",
    ".count(|x| loud(x, N))",
    r#".fold("", |all, x| "{all}{x}")"#,
    ".any(|x| loud(x, N))",
    ".all(|x| !loud(x, N))",
    ".take_while(|x| !loud(x, N))",
    ".try_map(|x| if loud(x, N) { Err(x) } else { Ok(x) })",
    ".try_for_each(|x| if loud(x, N) { Err(x) } else { Ok(()) })",
];

fn call(choices: &'static [&'static str]) -> impl Strategy<Value = String> {
    let number = prop_oneof![1 => -1..1, 12 => 1..5, 2 => 5..12];
    (prop::sample::select(choices), number).prop_map(|(call, n)| {
        call.replace("N)", &format!("{n})"))
            .replace("N]", &format!("{n}]"))
            .replace("[N", &format!("[{n}"))
    })
}

/// What a program prints, and the message of its panic.
fn outcome(array: &str, end: &str) -> (String, Option<String>) {
    let source = format!(
        r#"fn kept<T>(items: [T]) -> [T] {{ items }}
        fn loud<T: Show>(x: T, n: i64) -> bool {{ print("{{x}};"); "{{x}}".bytes().map(|b| b as i64).sum() % 5 == n }}
        fn main() {{
            let named = 1..=8;
            let named_bytes = "aé€z".bytes();
            let named_chars = "aé€😀z".chars();
            let grown = Map::from((4..12).enumerate());
            let mut thinned = grown;
            thinned.remove(0);
            thinned.remove(3);
            thinned.insert(0, 1);
            for x in {array} {{ print(x); }}
            for x in {array} {{ if loud(x, 3) {{ break; }} }}
            println({array}{end});
            println((|| {array}{end})());
        }}"#
    );
    let run = eval(&check(&source).unwrap(), None).unwrap();
    let message = match run.ending {
        Ending::Panicked(line) => line.split(" at main.tri").next().map(str::to_owned),
        _ => None,
    };
    (run.stdout, message)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 200,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_chain_prints_and_panics_as_its_arrays_would(
        source in prop::sample::select(SOURCES),
        steps in prop::collection::vec(call(STEPS), 1..6),
        end in call(ENDS),
    ) {
        // A `for` straight over `range.step_by(0)` has a message of its own, which `skip` avoids.
        let skip = if source == "named" { "" } else { ".skip(0)" };
        let chain = format!("{source}{skip}{}", steps.concat());
        let arrays = steps.iter().fold(format!("kept({source})"), |array, step| {
            let step = step.replace(".zip(", ".zip(kept(") + if step.starts_with(".zip") { ")" } else { "" };
            format!("kept({array}{step})")
        });
        prop_assert_eq!(outcome(&chain, &end), outcome(&arrays, &end), "{}{}", chain, end);
    }
}

#[test]
fn a_named_range_that_is_changed_lacks_mut() {
    let found = errors("fn main() { let range = 0..3; range[0] = 1; }");
    assert_eq!(found, ["`range` cannot be changed: it is not `mut`"]);
}

/// Whether the closure of a `filter` before a `first` is called only as far as needed.
fn is_put_off(closure: &str) -> bool {
    let source = format!(
        r#"struct Token {{ kind: Kind, text: String, at: i64, loud: Loud, list: List }}
        enum Kind {{ Word, Number(i64) }}
        enum List {{ Link(List), End }}
        struct Loud(i64);
        impl Eq for Loud {{ fn eq(self, _other: Loud) -> bool {{ print("eq"); true }} }}
        impl Show for Kind {{ fn show(self) -> String {{ panic("show") }} }}
        const LIMIT: i64 = 5;
        const COMPUTED: i64 = 1 / 0;
        fn own(n: i64) -> bool {{ n > 0 }}
        fn f(tokens: [Token], seen: Set<String>, louds: [Loud], n: i64, test: fn(i64) -> bool) {{
            tokens.filter({closure}).first();
        }}"#
    );
    check(&source).unwrap().program().copies().is_empty()
}

#[test]
fn a_closure_that_nobody_can_observe_is_put_off() {
    for closure in [
        "|t| t.at % 2 == 0 && t.at / 3 < LIMIT || t.at >> 63 == n",
        "|t| t.kind == Kind::Word",
        "|t| match t.kind { Kind::Number(1..=9) => true, _ => false }",
        "|t| !seen.contains(t.text.trim() + \"s\")",
        "|t| t.text.parse_int().is_some() && \"{t.at}\".starts_with('1')",
        "|t| t.at as f64 * 1.5 > 2.0",
        "|t| t.at.wrapping_mul(n).max(0) < louds.len()",
    ] {
        assert!(is_put_off(closure), "{closure}");
    }
}

#[test]
fn a_closure_that_may_print_panic_or_loop_is_called_for_every_item() {
    for closure in [
        "|t| t.at + 1 > 0",
        "|t| -t.at > 0",
        "|t| t.at / n > 0",
        "|t| t.at % 0 > 0",
        "|t| t.at % -1 > 0",
        "|t| t.at << 64 > 0",
        "|t| t.at.abs() > 0",
        "|t| t.at < COMPUTED",
        "|t| louds[t.at].0 > 0",
        "|t| t.text[1..].is_empty()",
        "|t| 'a'.is_digit(t.at)",
        "|t| t.text.parse_int().unwrap() > 0",
        "|t| t.loud == Loud(1)",
        "|t| Some([t.loud]) == None",
        "|t| louds.contains(t.loud)",
        "|t| t.list == List::End",
        "|t| \"{t.kind}\".is_empty()",
        "|t| own(t.at)",
        "|t| test(t.at)",
        "|t| { print(t.at); true }",
        "|_| loop {}",
    ] {
        assert!(!is_put_off(closure), "{closure}");
    }
}
