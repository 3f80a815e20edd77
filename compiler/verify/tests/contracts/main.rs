//! True and false contracts, through Z3 and the interpreter.

mod generic;
mod operators;

use std::fs;

use trimaran_verify::{Options, Verdict, Z3, contracts_of, verify};

/// The name and verdict of each contract of a project, in the order of its sources.
fn verdicts_in(files: &[(&str, &str)]) -> Vec<(String, Verdict)> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let entry = folder.path().join("main.tri");
    let checked = trimaran_tri::check(&entry).unwrap_or_else(|errors| panic!("{errors}"));
    let (z3, options) = (Z3::find().unwrap(), Options { seed: 0, cases: 60 });
    let judge = |it: &_| verify(it, &z3, options).unwrap();
    let contracts = contracts_of(&entry, &checked);
    contracts
        .iter()
        .map(|it| (it.name().to_owned(), judge(it)))
        .collect()
}

/// Each line that ends in `// => WANTED` starts a function with a contract. `WANTED` is `proved`,
/// `tested`, `unsatisfiable`, the start of why it is unchecked, or the counterexample.
#[track_caller]
fn check(source: &str) {
    let wanted: Vec<_> = source
        .lines()
        .filter_map(|line| Some(line.split_once("// => ")?.1))
        .collect();
    let found = verdicts_in(&[("main.tri", source)]);
    assert_eq!(found.len(), wanted.len());
    let mut mistakes = Vec::new();
    for ((name, verdict), wanted) in found.iter().zip(wanted) {
        let is_right = match verdict {
            Verdict::Proved => wanted == "proved",
            Verdict::Tested { .. } => wanted == "tested",
            Verdict::Broken { call, .. } => wanted == call,
            Verdict::Unsatisfiable => wanted == "unsatisfiable",
            Verdict::Unchecked { why } => why.starts_with(wanted),
        };
        if !is_right {
            mistakes.push(format!("{name}: wanted {wanted}, found {verdict:?}"));
        }
    }
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n"));
}

#[test]
fn true_contracts_over_integers_are_proved() {
    check(
        "const LIMIT: i64 = 10 * 100;
        struct Span { from: i32, to: i32 }
        enum Step { Stay, Move(i8), Jump { by: i8 } }
        fn half(n: i64) -> i64 requires n % 2 == 0 ensures result * 2 == n { n / 2 } // => proved
        fn middle(a: i64, b: i64) -> i64 requires 0 <= a && a <= b // => proved
            ensures a <= result && result <= b { a + (b - a) / 2 }
        fn area(w: i64, h: i64) -> i64 requires (0..LIMIT).contains(w) && (0..LIMIT).contains(h) // => proved
            ensures result < LIMIT * LIMIT { w * h }
        fn lowest(n: u32) -> u32 requires n != 0 ensures result.is_power_of_two() // => proved
            { n & n.wrapping_neg() }
        fn sum(a: u8, b: u8) -> Option<u8> ensures result.is_none() || result.unwrap() >= a.max(b) // => proved
            { Some(a.checked_add(b)?) }
        fn swap(inout a: i64, inout b: i64) requires a < b ensures a > b { (a, b) = (b, a); } // => proved
        fn order(inout s: Span) ensures s.from <= s.to { // => proved
            if s.from <= s.to { return; }
            s = Span { from: s.to, to: s.from };
        }
        fn size(step: Step) -> i64 ensures result <= 128 { // => proved
            match step { Step::Move(n) | Step::Jump { by: n } if n != 0 => (n as i64).abs(), _ => 0 }
        }
        fn ones(n: u8) -> i64 ensures result == n.count_ones() { // => proved
            let mut count = 0;
            for bit in 0..8 { if n >> bit & 1 == 0 { continue; } count += 1; }
            count
        }
        fn digit(c: char) -> i64 requires c.is_ascii_digit() ensures result < 10 // => proved
            { if c < '0' { panic(\"no digit: {c}\") } c as i64 - 48 }
        fn sign(n: i8) -> i8 ensures result == n.signum() // => proved
            { match n | 0 { ..0 => -1, 0 => 0, 1.. => 1 } }
        fn implies(a: bool, b: bool) -> bool ensures result == (a <= b) { !a || b } // => proved
        fn reset(inout o: Option<u8>) ensures o != Some(7) { if let Some(n) = &o { n /= 64; } } // => proved
        fn overflows_in_requires(a: i64) -> i64 requires a + 1 > 0 { a + 1 } // => proved",
    );
}

#[test]
fn false_contracts_give_the_simplest_call() {
    check(
        "struct Counter { n: u8 }
        fn abs(n: i64) -> i64 ensures result >= 0 { if n < 0 { -n } else { n } } // => abs(i64::MIN);
        fn middle(a: i64, b: i64) -> i64 requires 0 <= a && a <= b { (a + b) / 2 } // => middle(1, i64::MAX);
        fn needle(n: u64) -> bool ensures result { n ^ 1 != 244_834_915_931_769 } // => needle(244834915931768);
        fn quotient(a: i8, b: i8) -> i8 requires b != 0 { a / b } // => quotient(-128, -1);
        fn odd(n: i64) -> bool requires n % 2 != 0 ensures result { n % 2 == 1 } // => odd(-1);
        fn shifted(n: u8, by: i64) -> u8 requires by >= 0 && by <= 8 { n << by } // => shifted(0, 8);
        fn positive(n: i64) requires n > 0 {} // => proved
        fn caller(n: i64) requires n >= 0 { positive(n); } // => caller(0);
        fn down(n: i64) requires n > 0 { if n < 5 { down(n - 1); } } // => down(1);
        fn next(inout o: Option<u8>) ensures o != Some(7) { if let Some(n) = &o { n ^= 1; } } // => let mut o: Option<u8> = Some(6); next(&o);
        fn never(n: u8) requires n > 5 && n < 3 ensures false {} // => unsatisfiable
        impl Counter {
            fn bump(inout self) ensures self.n > 0 { self.n = self.n.wrapping_add(1); } // => let mut subject: Counter = Counter { n: 255 }; subject.bump();
            fn new(n: u8) -> Counter ensures result.n < 7 { Counter { n } } // => Counter::new(7);
        }",
    );
}

/// Each of these is false only for arguments that no test is likely to hit.
#[test]
fn what_is_beyond_the_prover_is_never_proved() {
    check(
        "fn far(n: i64) -> i64 ensures result != 900_000 { // => tested
            let mut i = 0;
            while i < n { i += 1; }
            i
        }
        fn deep(n: i64) -> i64 ensures result != 500_000 { if n <= 0 { 0 } else { deep(n - 1) + 1 } } // => tested
        fn float(x: f64) -> bool ensures result { x * 3.0 != 123.456789 } // => tested
        fn array(xs: [i64]) -> bool ensures result { xs.len() / 1000 != 7 } // => tested
        fn text(n: i64) -> bool ensures result { \"{n}\" != \"987654\" } // => tested
        fn closure(n: i64) -> bool ensures result { let f = |x: i64| x / 1000 != 98765; f(n) } // => tested
        fn rare_branch(n: i64) -> i64 ensures result == 0 { // => rare_branch(124456);
            if n == 123456 + 1000 { [1, 2].len() } else { 0 }
        }",
    );
}

#[test]
fn other_types_are_tested_and_shrunk() {
    check(
        "enum Tree { Node(Tree, i64, Tree), Leaf }
        trait Shape { fn area(self) -> i64; }
        struct Square(u8);
        impl Shape for Square { fn area(self) -> i64 { self.0 as i64 } }
        fn sorted(xs: [i64]) -> [i64] ensures result.is_sorted() { xs.sorted() } // => tested
        fn at(xs: [i64], i: i64) -> i64 requires 0 <= i && i <= xs.len() { xs[i] } // => at([], 0);
        fn search(xs: [u8]) requires xs.is_sorted() ensures xs.len() < 3 {} // => search([0, 0, 0]);
        fn dot(a: [i8], b: [i8]) requires a.len() == b.len() ensures a.len() < 2 {} // => dot([0, 0], [0, 0]);
        fn brace(s: String) -> bool ensures result { !s.contains('{') } // => brace(\"{{\");
        fn same(x: f64) -> bool ensures result { x == x } // => same(f64::NAN);
        fn depth(t: Tree) -> i64 ensures result < 1 { // => depth(Tree::Node(Tree::Leaf, 0, Tree::Leaf));
            match t { Tree::Leaf => 0, Tree::Node(a, _, b) => 1 + depth(a).max(depth(b)) }
        }
        fn keys(m: Map<bool, char>) ensures m.is_empty() {} // => keys(Map::from([(false, 'a')]));
        fn apply(f: fn(i64) -> bool) ensures !f(1) {} // => apply(|_| true);
        fn first<T>(xs: [T]) -> T requires true { xs[0] } // => let xs: [i64] = []; first(xs);
        fn small<S: Shape>(s: S) ensures s.area() < 3 {} // => let s: Square = Square(3); small(s);
        fn total(shapes: [dyn Shape]) ensures shapes.all(|it| it.area() < 3) {} // => total([Square(3)]);
        fn one() { total([Square(1)]) }
        fn push(inout xs: [i64]) ensures xs.len() == 1 { xs.push(1); } // => let mut xs: [i64] = [0]; push(&xs);",
    );
}

#[test]
fn a_call_says_which_function_of_a_name_it_means() {
    check(
        "struct S(i8);
        struct Holder<T>(T);
        trait Named { fn id(self) -> i8; fn zero() -> i8 { 0 } }
        impl S { fn id(self) -> i8 { 1 } }
        impl Named for S { fn id(self) -> i8 ensures result != 3 { self.0 } } // => let subject: S = S(3); let _: i8 = Named::id(subject);
        impl Named for [i8] {
            fn id(self) -> i8 { 0 }
            fn zero() -> i8 ensures result == 0 { 1 } // => type Implementor = [i8]; let _: i8 = Implementor::zero();
        }
        impl From<i8> for S { fn from(n: i8) -> S { S(n) } }
        impl From<u8> for S { fn from(n: u8) -> S ensures result.0 >= 0 { S(n as i8) } } // => let n: u8 = 128; let _: S = From::<u8>::from(n);
        impl<T> Holder<T> { fn odd(n: u8) ensures n != 5 {} } // => type Implementor = Holder<i64>; let n: u8 = 5; Implementor::odd(n);
        fn unused<T>(n: u8) ensures n != 5 {} // => let n: u8 = 5; unused::<i64>(n);",
    );
}

#[test]
fn what_cannot_be_called_is_not_called_tested() {
    check(
        "extern \"C\" { fn abs(n: i32) -> i32; }
        fn c(n: i32) -> i32 ensures result >= 0 { abs(n) } // => the interpreter cannot call
        fn pointer(p: Ptr) requires !p.is_null() {} // => no value can be made up for `p`
        fn picky(s: String) requires s.len() / 1000 == 77 {} // => none of
        fn endless(_b: bool) ensures false { loop {} } // => each call of it ran too long",
    );
}

#[test]
fn made_up_arguments_never_reach_the_system() {
    let folder = tempfile::tempdir().unwrap();
    let victim = folder.path().join("victim");
    fs::write(&victim, "").unwrap();
    check(&format!(
        "fn remove(_b: bool) ensures false {{ let _ = std::fs::remove_file({victim:?}); }} // => it uses the system"
    ));
    assert!(victim.exists());
}

#[test]
fn a_module_with_other_line_ends_names_the_types_of_others() {
    let main = "pub enum Kind { A, B }\nfn main() {}";
    let shapes = "\u{feff}// é\r\nuse crate::Kind;\r\nfn pick(k: Kind)\r\n    ensures k == Kind::A\r\n{}\r\n// end";
    let verdict = Verdict::Broken {
        call: "pick(crate::Kind::B);".to_owned(),
        panic: "contract failed: ensures k == Kind::A at shapes.tri:4:5".to_owned(),
    };
    let found = verdicts_in(&[("main.tri", main), ("shapes.tri", shapes)]);
    assert_eq!(found, [("shapes::pick".to_owned(), verdict)]);
}
