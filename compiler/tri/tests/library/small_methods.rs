//! The library's rarer methods against Rust's of the same names.

use proptest::collection::vec;
use proptest::prelude::*;

use crate::harness::{agree, samples};

/// Shows each of several Tri expressions, as `shown!` does Rust's.
fn showing(start: &str, expressions: &[&str]) -> String {
    let holes: Vec<_> = expressions.iter().map(|it| format!("{{{it}:?}}")).collect();
    format!("{start}\n\"{}\"", holes.join(" "))
}

/// An array of small numbers, and a position in it or at its end.
fn arrays() -> Vec<(Vec<i64>, i64)> {
    let with_position = |items: Vec<i64>| (Just(items.clone()), 0..=items.len() as i64);
    samples(200, vec(0..6i64, 0..8).prop_flat_map(with_position))
}

const ARRAY: &str = "let (a, n) = (ints(word[0]), int(word[1]));";

#[test]
fn searching_arrays() {
    let tri = [
        "a.nth(n)",
        "a.find_map(|x| (x > n).then_some(x * 10))",
        "a.rposition(|x| x == n)",
        "a.rfind(|x| x < n)",
        "a.min_by(|x, y| (x / 2).cmp(y / 2))",
        "a.max_by(|x, y| (x / 2).cmp(y / 2))",
        "a.is_sorted_by_key(|x| x / 3)",
        "a.rfold(0, |all, x| all * 10 + x)",
        "a.try_fold(0, |all, x| if x == n { Err(all) } else { Ok(all + x) })",
        "a.try_for_each(|x| if x > n { Err(x) } else { Ok(()) })",
        "(0..8).map(|x| x * 2).binary_search_by_key(n * 3, |x| x * 3)",
    ];
    agree(&showing(ARRAY, &tri), &arrays(), |&(ref a, n)| {
        let each = || a.iter().copied();
        shown![
            each().nth(n as usize),
            each().find_map(|x| (x > n).then_some(x * 10)),
            each().rposition(|x| x == n),
            each().rfind(|&x| x < n),
            each().min_by(|x, y| (x / 2).cmp(&(y / 2))),
            each().max_by(|x, y| (x / 2).cmp(&(y / 2))),
            a.is_sorted_by_key(|x| x / 3),
            each().rfold(0, |all, x| all * 10 + x),
            each().try_fold(0, |all, x| if x == n { Err(all) } else { Ok(all + x) }),
            each().try_for_each(|x| if x > n { Err(x) } else { Ok(()) }),
            [0, 2, 4, 6, 8, 10, 12, 14].binary_search_by_key(&(n * 3), |x| x * 3),
        ]
    });
}

#[test]
fn cutting_arrays() {
    let tri = [
        "a.take_while(|x| x < n)",
        "a.skip_while(|x| x < n)",
        "a.map_while(|x| 60.checked_div(x))",
        "a.scan(0, |inout sum, x| { sum += x; (sum < 12).then_some(sum) })",
        "a.partition(|x| x < n)",
        "a.split_at(n)",
        "a.split_first()",
        "a.split_last()",
        "a.split(|x| x == 0)",
        "a.chunk_by(|x, y| x <= y)",
        "a.chunks_exact(n + 1)",
        "a.chain([n])",
        "a.repeat(n)",
        "a.strip_prefix([n])",
        "a.strip_suffix([n])",
        "a.enumerate().unzip()",
        "[a, a].flatten()",
        "a.map(|x| 6.checked_div(x)).flatten()",
    ];
    agree(&showing(ARRAY, &tri), &arrays(), |&(ref a, n)| {
        let each = || a.iter().copied();
        let add_up = |sum: &mut i64, x| {
            *sum += x;
            (*sum < 12).then_some(*sum)
        };
        shown![
            Vec::from_iter(each().take_while(|&x| x < n)),
            Vec::from_iter(each().skip_while(|&x| x < n)),
            Vec::from_iter(each().map_while(|x| 60i64.checked_div(x))),
            Vec::from_iter(each().scan(0, add_up)),
            each().partition::<Vec<_>, _>(|&x| x < n),
            a.split_at(n as usize),
            a.split_first(),
            a.split_last(),
            Vec::from_iter(a.split(|&x| x == 0)),
            Vec::from_iter(a.chunk_by(|x, y| x <= y)),
            Vec::from_iter(a.chunks_exact(n as usize + 1)),
            Vec::from_iter(each().chain([n])),
            a.repeat(n as usize),
            a.strip_prefix(&[n]),
            a.strip_suffix(&[n]),
            each().enumerate().unzip::<_, _, Vec<_>, Vec<_>>(),
            Vec::from_iter([a, a].into_iter().flatten()),
            Vec::from_iter(each().filter_map(|x| 6i64.checked_div(x))),
        ]
    });
}

#[test]
fn changing_arrays() {
    macro_rules! same {
        ($tri:literal, |$a:ident, $n:ident| $rust:expr) => {
            let body = format!(
                "{ARRAY} let mut a = a; let got = {}; \"{{got}} {{a}}\"",
                $tri
            );
            agree(&body, &arrays(), |(items, position)| {
                let (mut $a, $n) = (items.clone(), *position as usize);
                shown![$rust, $a]
            });
        };
    }
    same!("a.rotate_left(n)", |a, n| a.rotate_left(n));
    same!("a.rotate_right(n)", |a, n| a.rotate_right(n));
    same!("a.drain(n / 2, n)", |a, n| Vec::from_iter(
        a.drain(n / 2..n)
    ));
    same!("a.splice(n / 2, n, [7, 8])", |a, n| Vec::from_iter(
        a.splice(n / 2..n, [7, 8])
    ));
    same!("a.extend_from_slice([n])", |a, n| a
        .extend_from_slice(&[n as i64]));
    same!("a.pop_if(|x| x < n)", |a, n| a.pop_if(|x| *x < n as i64));
    same!("a.resize_with(n * 2, || 9)", |a, n| a
        .resize_with(n * 2, || 9));
    same!("a.dedup_by(|x, y| x < y)", |a, _n| a.dedup_by(|x, y| x < y));
    same!("a.dedup_by_key(|x| x / 2)", |a, _n| a
        .dedup_by_key(|x| *x / 2));
    same!("a.sort_by_cached_key(|x| x % 3)", |a, _n| a
        .sort_by_cached_key(|x| x % 3));
    same!("a.sort_unstable()", |a, _n| a.sort_unstable());
    same!("a.sort_unstable_by(|x, y| y.cmp(x))", |a, _n| a
        .sort_unstable_by(|x, y| y.cmp(x)));
    same!("a.sort_unstable_by_key(|x| -x)", |a, _n| a
        .sort_unstable_by_key(|x| -x));
}

#[test]
fn cutting_strings() {
    let text = |most| vec(prop::sample::select(&['a', 'a', 'é', ' '][..]), 0..most);
    let (text, needle) = (
        text(9).prop_map(String::from_iter),
        text(3).prop_map(String::from_iter),
    );
    let start = "let (s, needle) = (text(word[0]), text(word[1]));
        let at = s.find('é').unwrap_or(0);
        let (mut kept, mut cut, mut replaced) = (s, s, s);
        kept.retain(|c| c != 'a');
        let rest = cut.split_off(at);
        replaced.replace_range(0, at, needle);";
    let tri = [
        "s.split_terminator(needle)",
        "s.split_inclusive(needle)",
        "s.split_ascii_whitespace()",
        "s.rsplit(needle)",
        "s.rsplitn(2, needle)",
        "s.matches(needle)",
        "s.match_indices(needle)",
        "s.replacen(needle, 'x'.show(), 2)",
        "s.trim_matches('a')",
        "s.split_at(at)",
        "(kept, cut, rest, replaced, s.as_bytes())",
    ];
    agree(
        &showing(start, &tri),
        &samples(400, (text, needle)),
        |(s, needle)| {
            let at = s.find('é').unwrap_or(0);
            let (mut kept, mut cut, mut replaced) = (s.clone(), s.clone(), s.clone());
            kept.retain(|c| c != 'a');
            let rest = cut.split_off(at);
            replaced.replace_range(..at, needle);
            shown![
                Vec::from_iter(s.split_terminator(needle)),
                Vec::from_iter(s.split_inclusive(needle)),
                Vec::from_iter(s.split_ascii_whitespace()),
                Vec::from_iter(s.rsplit(needle)),
                Vec::from_iter(s.rsplitn(2, needle)),
                Vec::from_iter(s.matches(needle)),
                Vec::from_iter(s.match_indices(needle)),
                s.replacen(needle, "x", 2),
                s.trim_matches('a'),
                s.split_at(at),
                (kept, cut, rest, replaced, s.as_bytes()),
            ]
        },
    );
}

#[test]
fn combining_options_results_and_orderings() {
    let start = "let (m, n) = (int(word[0]), int(word[1]));
        let (a, b) = ((m > 0).then_some(m), (n > 0).then_some(n));
        let (r, s) = (a.ok_or(m), b.ok_or(n));
        let (mut replaced, mut taken, mut filled) = (a, a, a);
        let got = (replaced.replace(n), taken.take_if(|x| x > n), filled.get_or_insert(n));
        let order = m.cmp(n);";
    let tri = [
        "(got, replaced, taken, filled)",
        "(a.is_none_or(|x| x > n), a.map_or_else(|| n, |x| -x), a.and(b), a.xor(b))",
        "(a.zip(b), a.zip(b).unzip(), a.map(|_| b).flatten(), a.map(|_| s).transpose())",
        "(r.is_ok_and(|x| x > n), r.is_err_and(|x| x < n), r.map_or(n, |x| -x))",
        "(r.map_or_else(|e| e * 7, |x| -x), r.and(s), r.or(s), r.or_else(|e| b.ok_or(e)))",
        "(r.map(|_| s).flatten(), r.map(|_| b).transpose(), r.inspect(|_| ()).inspect_err(|_| ()))",
        "(order.is_ne(), order.is_le(), order.is_ge(), order.then_with(|| n.cmp(0)))",
    ];
    let pairs: Vec<(i64, i64)> = (0..25).map(|it| (it / 5 - 2, it % 5 - 2)).collect();
    agree(&showing(start, &tri), &pairs, |&(m, n)| {
        let (a, b) = ((m > 0).then_some(m), (n > 0).then_some(n));
        let (r, s) = (a.ok_or(m), b.ok_or(n));
        let (mut replaced, mut taken, mut filled) = (a, a, a);
        let got = (
            replaced.replace(n),
            taken.take_if(|x| *x > n),
            *filled.get_or_insert(n),
        );
        let order = m.cmp(&n);
        shown![
            (got, replaced, taken, filled),
            (
                a.is_none_or(|x| x > n),
                a.map_or(n, |x| -x),
                a.and(b),
                a.xor(b)
            ),
            (
                a.zip(b),
                a.zip(b).unzip(),
                a.and(b),
                a.map(|_| s).transpose()
            ),
            (
                r.is_ok_and(|x| x > n),
                r.is_err_and(|x| x < n),
                r.map_or(n, |x| -x)
            ),
            (
                r.map_or_else(|e| e * 7, |x| -x),
                r.and(s),
                r.or(s),
                r.or_else(|e| b.ok_or(e))
            ),
            (r.and(s), r.map(|_| b).transpose(), r),
            (
                order.is_ne(),
                order.is_le(),
                order.is_ge(),
                order.then_with(|| n.cmp(&0))
            ),
        ]
    });
}

#[test]
fn integers_of_each_type() {
    let edges = prop::sample::select(vec![0, 1, -1, 2, 10, 127, 128, 255, i64::MIN, i64::MAX]);
    let number = prop_oneof![edges, any::<i64>(), -300..300i64];
    let pairs = samples(300, (number.clone(), number));
    let tri = [
        "(a.to_le_bytes(), a.to_be_bytes(), a.reverse_bits(), a.leading_ones(), a.trailing_ones())",
        "(T::from_le_bytes(a.to_be_bytes()), T::from_be_bytes(a.to_be_bytes()))",
        "(T::try_from(n), T::try_from(n as u64), a.midpoint(b), a.unsigned_abs())",
        "(a.checked_ilog2(), a.checked_ilog10(), a.is_positive(), a.is_negative())",
        "(a.overflowing_add(b), a.overflowing_sub(b), a.overflowing_mul(b))",
        "(a.saturating_div(b | 1), a.saturating_pow(n & 7), a.saturating_neg(), a.saturating_abs())",
        "(a.checked_next_power_of_two(), a.is_multiple_of(b), (a / 2).next_multiple_of(b / 4 | 1))",
    ];
    macro_rules! of_types {
        ($($type:ident)*) => {$(
            let start = "let n = int(word[1]); let (a, b) = (int(word[0]) as T, n as T);";
            let body = format!("type T = {};\n{}", stringify!($type), showing(start, &tri));
            agree(&body, &pairs, |&(m, n)| {
                let (a, b) = (m as $type, n as $type);
                let (wide_a, wide_b, step) = (a as i128, b as i128, (b / 4 | 1) as i128);
                let clamped = |it: i128| it.clamp($type::MIN.into(), $type::MAX.into());
                let power = $type::try_from((wide_a.max(0) as u128).next_power_of_two()).ok();
                let is_multiple = wide_a.checked_rem(wide_b).unwrap_or(wide_a) == 0;
                // It lies towards the sign of the step.
                let multiple = wide_a / 2 + (-wide_a / 2 * step.signum()).rem_euclid(step) * step.signum();
                shown![
                    (a.to_le_bytes(), a.to_be_bytes(), a.reverse_bits(), a.leading_ones(), a.trailing_ones()),
                    ($type::from_le_bytes(a.to_be_bytes()), a),
                    ($type::try_from(n as i128).ok(), $type::try_from(n as u64 as i128).ok(), a.midpoint(b), wide_a.abs()),
                    (a.checked_ilog2(), a.checked_ilog10(), wide_a > 0, wide_a < 0),
                    (a.overflowing_add(b), a.overflowing_sub(b), a.overflowing_mul(b)),
                    (a.saturating_div(b | 1), a.saturating_pow(n as u32 & 7), clamped(-wide_a), clamped(wide_a.abs())),
                    (power, is_multiple, multiple),
                ]
            });
        )*};
    }
    of_types!(i8 u8 i16 u16 i32 u32 i64 u64);
}

#[test]
fn floats_as_bytes() {
    let tri = [
        "x.to_le_bytes()",
        "x.to_be_bytes()",
        "f64::from_le_bytes(x.to_le_bytes()) == x",
    ];
    let body = showing(
        "let x = f64::from_be_bytes(float(word[0]).to_be_bytes());",
        &tri,
    );
    agree(&body, &[0.0, -1.5, 1e300, f64::MIN_POSITIVE], |x| {
        shown![x.to_le_bytes(), x.to_be_bytes(), true]
    });
}
