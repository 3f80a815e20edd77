//! What only the interpreter has. The corpus covers the language itself.

use trimaran_tri::Ending;

use crate::run::{capture, check, eval, output};

#[test]
fn it_runs_in_the_world_that_it_is_given() {
    let source = r#"
        use std::{env, io};
        fn main() -> i32 {
            print("{env::args().last()} {env::var("NAME")} {env::var("PATH")} {io::read_line()}");
            eprintln("done");
            258
        }"#;
    let checked = check(source).unwrap();
    let run = capture("one\ntwo", None, |world| checked.eval(world)).unwrap();
    assert_eq!(
        run.stdout,
        r#"Some("first") Some("value") None Some("one")"#
    );
    assert_eq!((&*run.stderr, run.ending), ("done\n", Ending::Exited(2)));
}

#[test]
fn fuel_ends_loops_recursion_and_doubling() {
    for body in [
        "loop {}",
        "main();",
        "[0; 1_000_000];",
        "let mut s = \"a\"; for _ in 0..60 { s += s; }",
    ] {
        let checked = check(&format!("fn main() {{ {body} }}")).unwrap();
        assert_eq!(
            eval(&checked, Some(10_000)).unwrap().ending,
            Ending::OutOfFuel,
            "{body}"
        );
    }
}

#[test]
fn it_refuses_a_program_that_can_call_c() {
    let source = "extern \"C\" { fn abs(n: i32) -> i32; }\nfn uses_c() { abs(1); }\n";
    assert_eq!(output(&format!("{source} fn main() {{ print(1); }}")), "1");
    let checked = check(&format!("{source} fn main() {{ print(1); uses_c(); }}")).unwrap();
    let refusal = eval(&checked, None).unwrap_err().to_string();
    assert_eq!(
        refusal,
        "the interpreter cannot call the C function `abs`, which is used at main.tri:2:15"
    );
}

#[test]
fn a_program_without_main_checks_but_does_not_run() {
    let refusal = eval(&check("#[test] fn passes() {}").unwrap(), None).unwrap_err();
    assert_eq!(refusal.to_string(), "the program has no `fn main()`");
}

#[test]
fn a_variable_outlives_what_looks_like_its_last_use() {
    let source = r#"
        fn keep(inout text: String) -> String { return text; }
        fn main() {
            let mut s = "s";
            print(keep(&s));
            'outer: for i in 0..2 {
                let t = "t";
                for _ in 0..2 { print(t); if i == 0 { continue 'outer; } }
                print(s);
            }
            match s { x if x == s + "!" => {} _ => print(s) }
            let mut a = ["a"];
            a[{ let b = a; b.len() - 1 }] += "b";
            let u = "u";
            for n in 0..2 { a.push(if n == 0 { continue } else { u }); }
            print(a);
        }"#;
    assert_eq!(output(source), r#"stttss["ab", "u"]"#);
}
