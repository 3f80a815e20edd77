//! Printing, parsing and the exact operations of `f64`.

use proptest::prelude::*;

use crate::harness::{agree, samples};

/// Floats of any bits, and those that people write, whose digits end early or in a tie.
fn floats(count: usize) -> Vec<f64> {
    let strategy = prop_oneof![
        any::<u64>().prop_map(f64::from_bits),
        (0..1u64 << 52, 0..52).prop_map(|(bits, shift)| f64::from_bits(bits >> shift)),
        (-9999..9999, -30..30).prop_map(|(n, power)| format!("{n}e{power}").parse().unwrap()),
        (-9999..9999, -40..60).prop_map(|(n, power)| f64::from(n) * 2f64.powi(power)),
    ];
    let edges = [
        0.0,
        f64::NAN,
        f64::INFINITY,
        f64::MAX,
        f64::MIN_POSITIVE,
        1e-4,
        0.5,
        1e16,
        1e23,
    ];
    let around = edges.map(|x| [x, -x, x.next_down(), x.next_up()]);
    [samples(count, strategy), around.concat()].concat()
}

#[test]
fn prints_the_shortest_digits() {
    // Powers of two have a lopsided interval, and between them use every power of ten.
    let powers = (1..2047).map(|exponent| f64::from_bits(exponent << 52));
    let smallest = (1..100).map(f64::from_bits);
    let inputs: Vec<f64> = powers.chain(smallest).chain(floats(3000)).collect();
    agree(r#""{float(word[0])}""#, &inputs, |x| format!("{x:?}"));
}

#[test]
fn rounds_to_a_precision() {
    let places = samples(500, prop_oneof![4 => 0..8i64, 1 => 8..60i64]);
    let inputs: Vec<(f64, i64)> = floats(400).into_iter().zip(places).collect();
    let body = r#"
        let x = float(word[0]);
        let p = int(word[1]);
        "{x:.p$} {x:.p$e} {x:e} {x:+012.2} {x:*^14}"
    "#;
    agree(body, &inputs, |&(x, places)| {
        let p = places as usize;
        format!("{x:.p$} {x:.p$e} {x:e} {x:+012.2} {x:*^14?}")
    });
}

fn parses_as_rust_does(texts: &[String]) {
    agree(r#""{text(word[0]).parse_float()}""#, texts, |text| {
        format!("{:?}", text.parse::<f64>().ok())
    });
}

#[test]
fn parses_what_it_prints() {
    let texts: Vec<String> = floats(1000).iter().map(|x| format!("{x:?}")).collect();
    parses_as_rust_does(&texts);
}

#[test]
fn parses_any_digits_at_any_scale() {
    let decimal = ("[-+]?[0-9]{0,24}\\.[0-9]{0,12}", -360..330);
    let decimal = decimal.prop_map(|(digits, power)| format!("{digits}e{power}"));
    parses_as_rust_does(&samples(1000, decimal));
}

#[test]
fn accepts_the_same_spellings() {
    let mut texts = samples(800, "([-+.eE01 _]|inf|INITY|NaN){0,5}");
    let zeros = "0".repeat(400);
    texts.extend([
        format!("0.{zeros}1e401"),
        format!("1{zeros}e-400"),
        format!("1e{zeros}1"),
        "1e99999999999999999999".to_owned(),
        "1e-99999999999999999999".to_owned(),
        "0e99999999999999999999".to_owned(),
    ]);
    parses_as_rust_does(&texts);
}

/// The digits of the number half way to the next float, with 1,075 after the point.
fn half_way(x: f64) -> String {
    let digits = |x: f64| format!("{x:01386.1075}").replace('.', "").into_bytes();
    let (low, high) = (digits(x), digits(x.next_up()));
    let mut half = vec![0; low.len()];
    let mut carry = 0;
    // Five times the sum is ten times the mean, and the last digits are both zero.
    for at in (1..low.len()).rev() {
        carry += 5 * (low[at - 1] - b'0' + high[at - 1] - b'0');
        half[at] = carry % 10;
        carry /= 10;
    }
    half[0] = carry;
    let text: String = half.iter().map(u8::to_string).collect();
    text.trim_start_matches('0').to_owned()
}

#[test]
fn parses_ties_and_their_neighbours() {
    let mut inputs = samples(12, (0..f64::MAX.to_bits()).prop_map(f64::from_bits));
    inputs.extend([0.0, 5e-324, f64::MIN_POSITIVE.next_down(), 1.0, 9e15]);
    let mut texts = Vec::new();
    for x in inputs {
        let tie = half_way(x);
        let short = tie.trim_end_matches('0');
        let cut = short.len() - 1;
        let above = format!("{tie}1e-1076");
        assert_eq!(above.parse(), Ok(x.next_up()));
        texts.push(above);
        texts.push(format!("{tie}e-1075"));
        texts.push(format!(
            "{}e{}",
            &tie[..cut],
            (tie.len() - cut) as i64 - 1075
        ));
    }
    texts.extend(["1.7976931348623158e308", "1.797693134862315808e308"].map(str::to_owned));
    parses_as_rust_does(&texts);
}

#[test]
fn exact_operations_agree() {
    let inputs: Vec<(f64, f64)> = floats(200).into_iter().zip(floats(199)).collect();
    let body = r#"
        let (x, y) = (float(word[0]), float(word[1]));
        "{[x.floor(), x.ceil(), x.trunc(), x.round(), x.round_ties_even(), x.fract()]} \
         {[x.abs(), x.signum(), x.sqrt(), x % y, x.rem_euclid(y), x.to_radians()]} \
         {x.is_finite()} {x.is_infinite()} {x.partial_cmp(y)}"
    "#;
    agree(body, &inputs, |&(x, y)| {
        let even = x.round_ties_even();
        let modulus = x.rem_euclid(y);
        shown![
            [x.floor(), x.ceil(), x.trunc(), x.round(), even, x.fract()],
            [
                x.abs(),
                x.signum(),
                x.sqrt(),
                x % y,
                modulus,
                x.to_radians()
            ],
            x.is_finite(),
            x.is_infinite(),
            x.partial_cmp(&y),
        ]
    });
}
