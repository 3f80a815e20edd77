//! The maths functions against correctly rounded ones from `pxfm`, and the system's for two
//! arguments.

use proptest::prelude::*;

use crate::harness::{Words, agree, answers, samples};

const EDGES: [f64; 16] = [
    0.0,
    5e-324,
    f64::MIN_POSITIVE,
    1e-9,
    0.5,
    1.0,
    2.0,
    3.0,
    std::f64::consts::FRAC_PI_2,
    709.78,
    710.4,
    745.1,
    // No float comes closer to a multiple of π/2.
    5.319372648326541e255,
    f64::MAX,
    f64::INFINITY,
    f64::NAN,
];

fn edges() -> Vec<f64> {
    EDGES.map(|x| [x, -x]).concat()
}

fn arguments(count: usize) -> Vec<f64> {
    let scaled = || (-1.0..1.0, -55..11).prop_map(|(x, power): (f64, _)| x * 2f64.powi(power));
    let strategy = prop_oneof![
        any::<u64>().prop_map(f64::from_bits),
        -1.0..1.0,
        -10.0..10.0,
        -750.0..750.0,
        scaled(),
        scaled().prop_map(|x| 1.0 + x),
    ];
    [samples(count, strategy), edges()].concat()
}

/// No result may be more than one float from the correctly rounded one, and few even that.
/// Zeros, infinities and NaN must be exact.
#[track_caller]
fn within_one_ulp<T: Words>(call: &str, inputs: &[T], correct: impl Fn(&T) -> f64) {
    let body = format!("let x = float(word[0]);\n\"{{{call}.to_bits()}}\"");
    let mut inexact = 0;
    for (input, answer) in inputs.iter().zip(answers(&body, inputs)) {
        let (ours, correct) = (f64::from_bits(answer.parse().unwrap()), correct(input));
        if ours.to_bits() == correct.to_bits() || (ours.is_nan() && correct.is_nan()) {
            continue;
        }
        inexact += 1;
        assert!(
            correct != 0.0
                && correct.is_finite()
                && ours.to_bits().abs_diff(correct.to_bits()) == 1,
            "{call} of {input:?} is {ours:?}, not {correct:?}"
        );
    }
    assert!(inexact * 20 <= inputs.len(), "{call}: {inexact} inexact");
}

macro_rules! unary {
    ($($name:ident => $correct:ident,)*) => {$(
        #[test]
        fn $name() {
            let call = concat!("x.", stringify!($name), "()");
            within_one_ulp(call, &arguments(500), |&x| pxfm::$correct(x));
        }
    )*};
}

unary! {
    sin => f_sin,
    cos => f_cos,
    tan => f_tan,
    asin => f_asin,
    acos => f_acos,
    atan => f_atan,
    sinh => f_sinh,
    cosh => f_cosh,
    tanh => f_tanh,
    asinh => f_asinh,
    acosh => f_acosh,
    atanh => f_atanh,
    exp => f_exp,
    exp2 => f_exp2,
    exp_m1 => f_expm1,
    ln => f_log,
    ln_1p => f_log1p,
    log2 => f_log2,
    log10 => f_log10,
    cbrt => f_cbrt,
}

fn pairs() -> Vec<(f64, f64)> {
    let random = arguments(400)
        .into_iter()
        .zip(arguments(500).into_iter().rev());
    let with_each_edge = |x| edges().into_iter().map(move |y| (x, y));
    random
        .chain(edges().into_iter().flat_map(with_each_edge))
        .collect()
}

#[test]
fn atan2() {
    within_one_ulp("x.atan2(float(word[1]))", &pairs(), |&(y, x)| y.atan2(x));
}

#[test]
fn hypot() {
    within_one_ulp("x.hypot(float(word[1]))", &pairs(), |&(x, y)| x.hypot(y));
}

#[test]
fn powf() {
    // Results near the ends of the range magnify the logarithm's error most.
    let extreme = (0.5..2.0, -745.0..709.0).prop_map(|(x, log): (f64, f64)| (x, log / x.ln()));
    let inputs = [pairs(), samples(400, extreme)].concat();
    within_one_ulp("x.powf(float(word[1]))", &inputs, |&(x, y)| x.powf(y));
}

#[test]
fn exact_results_are_exact() {
    let body = r#"
        let n = int(word[0]) as f64;
        let power = 10.0.powf(n);
        "{power} {power.log10()} {n.exp2().log2()} {3.0.powf(n).log(3.0)} {(n * n * n).cbrt()}"
    "#;
    let exponents: Vec<i64> = (0..=22).collect();
    agree(body, &exponents, |&n| {
        let power: f64 = format!("1e{n}").parse().unwrap();
        format!("{power:?} {n}.0 {n}.0 {n}.0 {n}.0")
    });
}
