//! Changes that nobody can see are errors or warnings, and those that have a purpose are neither.

use crate::run::{errors, warnings};

const ITEMS: &str = r#"
    pub struct Counter { n: i64 }
    impl Counter {
        pub fn new() -> Counter { Counter { n: 0 } }
        pub fn bump(inout self) { self.n += 1; }
        pub fn run(inout self) { self.bump(); self.report(); }
        pub fn report(self) { println(self.n); }
        pub fn verify(inout self) { self.bump(); assert_eq(self.n, 1); }
        pub fn parse(inout self) -> Result<(), i64> { self.bump(); Err(self.n) }
        pub fn drain(inout self, inout into: i64) { into += self.n; self.n = 0; }
        pub fn each(inout self, f: fn(i64)) { self.bump(); f(self.n); }
    }
    pub trait Task { fn step(inout self); }
    impl Task for Counter { fn step(inout self) { self.run(); } }
    pub fn make() -> [i64] { [1] }
    pub fn fails() -> Result<(), i64> { Err(1) }
"#;

fn program(body: &str) -> String {
    format!(
        "{ITEMS} pub fn f(inout _m: Map<i64, [i64]>, inout _cs: [Counter], _rows: [[i64]]) \
         -> Result<(), i64> {{ {body} Ok(()) }}"
    )
}

#[test]
fn a_change_of_a_temporary_that_nobody_sees_is_an_error() {
    for body in [
        "_m.get(1).unwrap().push(2);",
        "_m.get(1).unwrap_or([]).pop();",
        "_m.get(1).ok_or(0)?.clear();",
        "let _ = _m.get(1).unwrap().pop();",
        "_m.get(1).unwrap().pop().unwrap();",
        "_rows.last().unwrap().sort();",
        "_rows.first().unwrap().retain(|n| n > 0);",
        "_cs.last().unwrap().run();",
        "_cs.last().unwrap().parse()?;",
        "_cs[0].clone().bump();",
        "_rows[0..1][0].push(1);",
        "_m.values()[0].push(1);",
        "make().pop();",
        "if true { make().pop() } else { None };",
        "let _f = || make().push(1);",
        "Counter::new().bump();",
        "\"a{1}\".push_str(\"b{2}\");",
    ] {
        let expected = ["this changes a temporary, so the change is lost"];
        assert_eq!(errors(&program(body)), expected, "{body}");
    }
}

#[test]
fn a_change_with_a_purpose_passes_in_silence() {
    for body in [
        "print(make().pop());",
        "print(\"a{1}\".pop());",
        "print(_rows.last().unwrap().pop());",
        "print(_m.remove(1).unwrap().pop());",
        "_m[1].push(2);",
        "Counter::new().run();",
        "Counter::new().step();",
        "let made = Some(Counter::new()); made.unwrap().run();",
        "Counter::new().verify();",
        "Counter::new().parse()?;",
        "Counter::new().each(|n| print(n));",
        "make().retain(|n| { print(n); true });",
        "Counter::new().drain(&_cs[0].n);",
        "let mut c = Counter::new(); c.run();",
        "let mut c = Counter::new(); c.bump(); c.parse()?;",
        "let mut c = Counter::new(); c.bump(); c.drain(&_cs[0].n);",
        "let mut a = make(); a.push(1); print(a.pop());",
        "let mut a = make(); a.push(1); _m[0] = a;",
        "let mut n = 0; while n < 3 { n += 1; }",
        "let mut last = 0; for n in 0..3 { for _ in 0..2 { print(last); } last = n; }",
        "let mut n = 0; n += 1; let get = || n; print(get());",
        "let mut _n = 0; _n += 1;",
        "let n; n = 1; print(n);",
        "let _ = fails(); _ = fails(); fails()?; fails().unwrap();",
        "let mut all = Map::new(); all[1] = fails(); all.insert(2, fails()); print(all);",
    ] {
        assert_eq!(warnings(&program(body)), [""; 0], "{body}");
    }
}

#[test]
fn a_variable_that_is_changed_and_not_read_again_gets_a_warning() {
    for body in [
        "for mut x in _rows { x.push(9); }",
        "for mut x in _rows { print(x); x[0] = 9; }",
        "for mut x in _cs { x.bump(); }",
        "if let Some(mut x) = _m.get(1) { x.pop(); }",
        "let Some(mut x) = _m.get(1) else { return Err(0) }; x.sort();",
        "let mut x = _cs[0]; x.n += 1;",
        "let mut x = 0; for n in 0..3 { x += n; }",
        "let mut x = \"\"; x += \"{1}\";",
        "let _f = |mut x: [i64]| x.push(x.len());",
    ] {
        let expected = ["`x` is changed here, and never read afterwards"];
        assert_eq!(warnings(&program(body)), expected, "{body}");
    }
}

#[test]
fn taking_from_a_copy_of_what_could_be_changed_gets_a_warning() {
    let body = "print(_m.get(1).unwrap().pop());";
    assert_eq!(warnings(&program(body)), ["this changes only a copy"]);
}

#[test]
fn a_dropped_result_gets_a_warning() {
    for body in [
        "fails();",
        "fails().map_err(|e| e + 1);",
        "match 1 { 1 => fails(), _ => Ok(()) };",
        "[1, 2].map(|_| fails());",
    ] {
        let expected = ["this `Result` is never looked at"];
        assert_eq!(warnings(&program(body)), expected, "{body}");
    }
}

#[test]
fn a_contract_may_change_its_own_variables_and_read_files() {
    let source = "pub fn f(items: [i64])
        requires { let mut copy = items; copy.sort(); copy == items }
        requires \"{items}\".pop().is_some() && !std::fs::exists(\"lock\") {}";
    assert_eq!(warnings(source), [""; 0]);
}

#[test]
fn a_contract_cannot_take_input_through_other_functions() {
    let source = "fn next() -> bool { std::io::read_line().is_some() }
        fn f() requires [1].all(|_| next()) {}";
    let expected = ["a contract cannot change files or take input"];
    assert_eq!(errors(source), expected);
}
