//! A chain gives what its steps give one by one, when each is kept in an array.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use trimaran_tri::Ending;

use crate::run::{check, eval};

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
        fn main() {{ let named = 1..=8; for x in {array} {{ print(x); }} println({array}{end}); }}"#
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
        cases: 160,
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
