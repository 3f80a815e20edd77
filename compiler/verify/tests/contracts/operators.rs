//! The prover's arithmetic against Rust's, at the edges of each type and in both of its theories.

use crate::check;

/// A `&` makes the prover use bit vectors.
const THEORIES: [&str; 2] = ["true", "a & 0 == 0"];

/// Two arguments, and what Rust makes of them.
type Case = (i128, i128, Option<i128>);

/// A contract that gives each result must be proved. One that admits only the arguments that have
/// none, and only if `expression` does not panic, must admit nothing.
fn add_contracts(source: &mut String, ty: &str, expression: &str, cases: &[Case]) {
    let (mut defined, mut results, mut undefined) = (Vec::new(), Vec::new(), Vec::new());
    for &(a, b, result) in cases {
        let is_case = format!("a == {a} && b == {b}");
        if let Some(result) = result {
            results.push(format!("{is_case} && result == {result}"));
            defined.push(is_case);
        } else {
            undefined.push(is_case);
        }
    }
    let [defined, results, undefined] = [defined, results, undefined].map(|it| it.join(" || "));
    let mut rests = vec![format!(
        "{defined} ensures {results} {{ ({expression}) as i64 }} // => proved"
    )];
    if !undefined.is_empty() {
        let gives_result = format!("{{ let _ = {expression}; true }}");
        rests.push(format!(
            "{undefined} requires {gives_result} {{ 0 }} // => unsatisfiable"
        ));
    }
    for (theory, rest) in THEORIES
        .iter()
        .flat_map(|it| rests.iter().map(move |rest| (it, rest)))
    {
        let name = format!("f{}", source.lines().count());
        *source +=
            &format!("fn {name}(a: {ty}, b: {ty}) -> i64 requires {theory} requires {rest}\n");
    }
}

macro_rules! test_types {
    ($($type:ident)*) => {$(
        #[test]
        fn $type() {
            let edges = [$type::MIN, $type::MIN + 1, -1i64 as $type, 0, 3, $type::MAX];
            let mut source = String::new();
            let mut add = |tri: &str, rust: fn($type, $type) -> Option<i128>| {
                let pairs = edges.into_iter().flat_map(|a| edges.map(|b| (a, b)));
                let cases: Vec<_> = pairs.map(|(a, b)| (a.into(), b.into(), rust(a, b))).collect();
                add_contracts(&mut source, stringify!($type), tri, &cases);
            };
            add("a + b", |a, b| a.checked_add(b).map(i128::from));
            add("a - b", |a, b| a.checked_sub(b).map(i128::from));
            add("a * b", |a, b| a.checked_mul(b).map(i128::from));
            add("a / b", |a, b| a.checked_div(b).map(i128::from));
            add("a % b", |a, b| a.checked_rem(b).map(i128::from));
            add("a << b", |a, b| a.checked_shl(u32::try_from(b as i128).ok()?).map(i128::from));
            add("a >> b", |a, b| a.checked_shr(u32::try_from(b as i128).ok()?).map(i128::from));
            add("(a << 3 >> 1).wrapping_sub(!b)", |a, b| Some((a << 3 >> 1).wrapping_sub(!b).into()));
            add("a as i16 as i64 + b as u32 as i64", |a, b| Some(a as i16 as i128 + b as u32 as i128));
            add("(a < b) as u8 + 2 * (a <= b) as u8", |a, b| Some((a < b) as i128 + 2 * (a <= b) as i128));
            add("a.leading_zeros() * 99 + b.trailing_zeros()", |a, b| {
                Some((a.leading_zeros() * 99 + b.trailing_zeros()).into())
            });
            check(&source);
        }
    )*};
}

test_types!(i8 u8);
