//! The methods and formats of all eight integer types.

use proptest::prelude::*;

use crate::harness::{agree, samples};

/// Numbers of every size, and those at each type's limits.
fn operands() -> Vec<(i64, i64)> {
    let limit = (
        prop::sample::select(vec![0, 7, 8, 15, 16, 31, 32, 63]),
        -2..2i64,
    );
    let number = prop_oneof![
        (any::<i64>(), 0..64).prop_map(|(n, shift)| n >> shift),
        limit.prop_map(|(bit, offset)| (1i64 << bit).wrapping_add(offset)),
    ];
    samples(150, (number.clone(), number))
}

#[test]
fn exponents_and_amounts_may_have_rusts_type() {
    let body = r#"
        let (a, n) = (int(word[0]), int(word[1]) as u32);
        "{[a.checked_pow(n), a.checked_shl(n), a.checked_shr(n)]} \
         {[a.wrapping_pow(n), a.wrapping_shl(n), a.wrapping_shr(n)]} \
         {[a.rotate_left(n), a.rotate_right(n), a.signum().pow(n)]} {2.0.powi(n as i32 % 9)}"
    "#;
    agree(body, &operands(), |&(a, n)| {
        let n = n as u32;
        shown![
            [a.checked_pow(n), a.checked_shl(n), a.checked_shr(n)],
            [a.wrapping_pow(n), a.wrapping_shl(n), a.wrapping_shr(n)],
            [a.rotate_left(n), a.rotate_right(n), a.signum().pow(n)],
            2f64.powi(n as i32 % 9),
        ]
    });
}

#[test]
fn euclidean_division_is_checked_or_wraps() {
    let body = r#"
        let (a, b) = (int(word[0]), int(word[1]));
        "{[a.checked_div_euclid(b), a.checked_rem_euclid(b)]} \
         {(b != 0).then(|| [a.wrapping_div_euclid(b), a.wrapping_rem_euclid(b)])}"
    "#;
    let inputs = [operands(), vec![(i64::MIN, -1), (1, 0)]].concat();
    agree(body, &inputs, |&(a, b)| {
        shown![
            [a.checked_div_euclid(b), a.checked_rem_euclid(b)],
            (b != 0).then(|| [a.wrapping_div_euclid(b), a.wrapping_rem_euclid(b)]),
        ]
    });
}

const BODY: &str = r#"
    let (a, b, n) = (int(word[0]) as INT, int(word[1]) as INT, int(word[1]) & 63);
    let divides = a.checked_div(b).is_some();
    "{[a.checked_add(b), a.checked_sub(b), a.checked_mul(b), a.checked_div(b)]} \
     {[a.checked_rem(b), a.checked_neg(), a.checked_pow(n), a.checked_shl(n), a.checked_shr(n)]} \
     {[a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a.wrapping_neg()]} \
     {[a.wrapping_pow(n), a.wrapping_shl(n), a.wrapping_shr(n)]} \
     {(b != 0).then(|| [a.wrapping_div(b), a.wrapping_rem(b)])} \
     {[a.saturating_add(b), a.saturating_sub(b), a.saturating_mul(b)]} \
     {divides.then(|| [a.div_euclid(b), a.rem_euclid(b)])} \
     {[a.count_ones(), a.count_zeros(), a.leading_zeros(), a.trailing_zeros()]} \
     {[a.rotate_left(n), a.rotate_right(n), a.swap_bytes()]} \
     {[a.min(b), a.max(b), a.max(0).isqrt()]} {a.cmp(b)} \
     {INT::from_str_radix(word[0], 10)} {INT::from_str_radix(word[1], 16)} \
     {"{a} {a:+} {a:07} {a:<6} {a:_^9} {a:x} {a:#X} {a:+#012o} {a:#b}":?}"
"#;

macro_rules! agrees_with_rust {
    ($($int:ident)*) => {$(
        #[test]
        fn $int() {
            agree(&BODY.replace("INT", stringify!($int)), &operands(), |&(x, y)| {
                let (a, b, n) = (x as $int, y as $int, (y & 63) as u32);
                let divides = a.checked_div(b).is_some();
                let (shl, shr) = (a.checked_shl(n), a.checked_shr(n));
                shown![
                    [a.checked_add(b), a.checked_sub(b), a.checked_mul(b), a.checked_div(b)],
                    [a.checked_rem(b), a.checked_neg(), a.checked_pow(n), shl, shr],
                    [a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a.wrapping_neg()],
                    [a.wrapping_pow(n), a.wrapping_shl(n), a.wrapping_shr(n)],
                    (b != 0).then(|| [a.wrapping_div(b), a.wrapping_rem(b)]),
                    [a.saturating_add(b), a.saturating_sub(b), a.saturating_mul(b)],
                    divides.then(|| [a.div_euclid(b), a.rem_euclid(b)]),
                    [a.count_ones(), a.count_zeros(), a.leading_zeros(), a.trailing_zeros()],
                    [a.rotate_left(n), a.rotate_right(n), a.swap_bytes()],
                    [a.min(b), a.max(b), i128::from(a).max(0).isqrt() as $int],
                    a.cmp(&b),
                    x.to_string().parse::<$int>().ok(),
                    $int::from_str_radix(&y.to_string(), 16).ok(),
                    format!("{a} {a:+} {a:07} {a:<6} {a:_^9} {a:x} {a:#X} {a:+#012o} {a:#b}"),
                ]
            });
        }
    )*};
}

agrees_with_rust!(i8 i16 i32 i64 u8 u16 u32 u64);
