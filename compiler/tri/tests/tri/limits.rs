//! Programs that ask for too much are refused at once, and those just within the limits run.

use trimaran_syntax::MAX_DEPTH;

use crate::run::{errors, output};

/// `(before, opener, middle, closer, after)`: the opener and closer repeat. Each prints `1`.
const NESTINGS: &[(&str, &str, &str, &str, &str)] = &[
    ("print(", "(", "1", ")", ");"),
    ("print(", "{", "1", "}", ");"),
    ("print(", "!!", "1", "", ");"),
    ("print(", "", "1", " * 1", ");"),
    ("print(", "", "1", ".abs()", ");"),
    ("print(", "", "1", " as i64", ");"),
    ("print(", "\"{", "1", "}\"", ");"),
    ("print(", "if false { 0 } else ", "{ 1 }", "", ");"),
    ("print(", "match 0 { _ => ", "1", "}", ");"),
    ("print(", "(|| ", "1", ")()", ");"),
    ("", "for _ in [0] { let a = 0; ", "print(1);", "}", ""),
    ("print(", "'a: { let n; n = ", "1", "; n }", ");"),
    ("", "fn f() { ", "", "}", "print(1);"),
    ("let ", "(", "n", ")", " = 1; print(n);"),
    ("let n: ", "(", "i64", ")", " = 1; print(n);"),
];

fn nested(count: u32) -> impl Iterator<Item = String> {
    NESTINGS
        .iter()
        .map(move |(before, opener, middle, closer, after)| {
            // These take more than one level a turn.
            let levels = match *opener {
                "!!" | "'a: { let n; n = " => 2,
                "(|| " => 3,
                _ => 1,
            };
            let [opener, closer] = [opener, closer].map(|it| it.repeat((count / levels) as usize));
            format!("fn main() {{ {before}{opener}{middle}{closer}{after} }}")
        })
}

#[test]
fn nesting_within_the_limit_runs() {
    for source in nested(MAX_DEPTH - 10) {
        assert_eq!(output(&source), "1", "{source:.60}");
    }
}

#[test]
fn nesting_past_the_limit_is_one_error() {
    for source in nested(MAX_DEPTH + 10).chain(nested(30_000)) {
        assert_eq!(
            errors(&source),
            ["this is nested more than 2000 levels deep"],
            "{source:.60}"
        );
    }
}

#[test]
fn chains_inside_chains_add_up() {
    let chain = format!("{})", " + 1".repeat(900));
    let source = format!("fn main() {{ (((1{}; }}", chain.repeat(3));
    assert_eq!(
        errors(&source),
        ["this is nested more than 2000 levels deep"]
    );
}

/// `line(n)` for each `n` below `count`.
fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect::<Vec<_>>().join("\n")
}

#[test]
fn types_that_double_are_refused() {
    let too_large = "this type is made of more than 1000 types";
    let lets = lines(60, |n| format!("let v{} = (v{n}, v{n});", n + 1));
    assert_eq!(
        errors(&format!("fn main() {{ let v0 = 1; {lets} v60 == v60; }}")),
        [too_large]
    );

    let arrays = lines(60, |n| format!("let mut v{n} = [];"));
    let pushes = lines(59, |n| format!("v{n}.push((v{0}, v{0}));", n + 1));
    assert_eq!(
        errors(&format!("fn main() {{ {arrays} {pushes} v59.push(1); }}")),
        [too_large]
    );

    let aliases = lines(60, |n| format!("type T{} = (T{n}, T{n});", n + 1));
    assert_eq!(errors(&format!("type T0 = i64; {aliases}"))[0], too_large);

    let structs = lines(60, |n| format!("struct S{}(S{n}, S{n});", n + 1));
    assert_eq!(
        errors(&format!("struct S0(i64); {structs}")),
        ["a `S17` holds more than 65536 values directly"]
    );
}

#[test]
fn instances_that_multiply_are_refused() {
    let call = |n| format!("fn f{n}<T>(x: T) {{ f{0}([x]); f{0}(Some(x)); }}", n + 1);
    let source = format!(
        "{} fn f40<T>(x: T) {{}} fn main() {{ f0(1); }}",
        lines(40, call)
    );
    assert_eq!(
        errors(&source),
        ["generic functions have over 200000 instances"]
    );
}

#[test]
fn instantiation_through_a_trait_must_end_too() {
    let source = "struct Wrap<T>(T);
        impl<T: Show> Show for Wrap<T> { fn show(self) -> String { \"{[Wrap(self)]}\" } }
        fn main() { print(Wrap(1)); }";
    assert_eq!(errors(source), ["generic instantiation does not end"]);
}

#[test]
fn a_match_that_encodes_a_hard_problem_is_refused() {
    // Ten pigeons in nine holes: either one has no hole, or two share one.
    const HOLES: usize = 9;
    const CELLS: usize = HOLES * (HOLES + 1);
    let arm = |value: &str, is_set: &dyn Fn(usize) -> bool| {
        let cells = lines(CELLS, |cell| {
            format!("{},", if is_set(cell) { value } else { "_" })
        });
        format!("({cells}) => {{}}")
    };
    let homeless = lines(HOLES + 1, |pigeon| {
        arm("false", &|cell| cell / HOLES == pigeon)
    });
    let sharing = lines(CELLS, |a| {
        lines(a / HOLES, |other| {
            arm("true", &|cell| {
                cell == a || cell == other * HOLES + a % HOLES
            })
        })
    });
    let ty = "bool,".repeat(CELLS);
    let source = format!("fn f(x: ({ty})) {{ match x {{ {homeless} {sharing} }} }}");
    assert_eq!(errors(&source), ["these patterns are too complex to check"]);
}

#[test]
fn guarded_alternatives_that_multiply_are_refused() {
    let choices = lines(40, |n| format!("(v{n}, _) | (_, v{n}),"));
    let ty = "(i64, i64),".repeat(40);
    let source =
        format!("fn f(x: ({ty})) {{ match x {{ ({choices}) if false => {{}} _ => {{}} }} }}");
    assert_eq!(
        errors(&source),
        ["the guarded arms here have too many alternatives"]
    );
}

#[test]
fn a_call_has_a_limit_on_inout_arguments() {
    let params = lines(101, |n| format!("inout p{n}: i64,"));
    let places = lines(101, |n| format!("&items[{n}],"));
    let source = format!("fn f({params}) {{}} fn g(inout items: [i64]) {{ f({places}); }}");
    assert_eq!(
        errors(&source),
        ["this call has more than 100 `inout` arguments"]
    );
}

#[test]
fn a_function_has_a_limit_on_variables_without_a_value() {
    let source = |count| {
        format!(
            "fn main() {{ {} }}",
            lines(count, |n| format!("let v{n}: i64;"))
        )
    };
    assert_eq!(
        errors(&source(1001)),
        ["this function declares more than 1000 variables without a value"]
    );
    assert!(crate::run::check(&source(1000)).is_ok());
}

#[test]
fn wide_programs_are_fine() {
    let variants = lines(5000, |n| format!("V{n},"));
    let arms = lines(5000, |n| format!("Wide::V{n} => {n},"));
    let sums = lines(5000, |n| format!("let total = total + {n};"));
    let source = format!(
        "enum Wide {{ {variants} }}
        fn main() {{ let total = match Wide::V7 {{ {arms} }}; {sums} print(total); }}"
    );
    assert_eq!(output(&source), (7 + 4999 * 5000 / 2).to_string());
}
