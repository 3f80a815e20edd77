//! Shrinking, with properties of the text and of the checked program.

use std::ops::ControlFlow::{Break, Continue};

use trimaran_shrinker::shrink;
use trimaran_tri::LibraryCheck;

/// The smallest well-typed program that still holds `wanted`.
fn keeping(wanted: &str, program: &str) -> String {
    shrink(program, |candidate| {
        let check =
            || trimaran_tri::check_text("a.tri", candidate.as_bytes(), LibraryCheck::Reached);
        Continue(candidate.contains(wanted) && check().is_ok_and(|it| it.has_main()))
    })
}

#[test]
fn all_that_does_not_matter_goes() {
    let program = "\
struct Unused { a: i64 }

fn f7(v3: i64, inout v4: [i64]) -> i64 {
    v4.push(v3);
    v3
}

fn main() {
    let mut v8: [i64] = [1, 2, 3];
    let v9: i64 = f7(4, &v8);
    for v10 in 0..3 {
        match v8 {
            [v11, ..] if v9 > 2 => {
                println(\"{v10} {v11.count_ones()} {v9}\");
            },
            _ => {},
        }
    }
}
";
    let smallest = "fn main() {\n    0.count_ones();\n}\n";
    assert_eq!(keeping(".count_ones()", program), smallest);
}

#[test]
fn labelled_blocks_and_lets_without_a_value_go() {
    let program = "\
fn main() {
    let v1: i64;
    'a: {
        0.count_ones();
        break 'a;
    }
}
";
    let smallest = "fn main() {\n    0.count_ones();\n}\n";
    assert_eq!(keeping(".count_ones()", program), smallest);
}

#[test]
fn a_parameter_goes_with_its_arguments_and_equal_programs_get_equal_names() {
    let program = |f: &str| {
        format!(
            "fn {f}(a: i64, inout b: [u8], c: bool) {{\n    b.reverse();\n}}\n\n\
             fn main() {{\n    let mut v5 = [7u8];\n    {f}(1, &v5, true);\n}}\n"
        )
    };
    let shrunk = keeping("&v", &program("f3"));
    assert!(shrunk.contains("fn f1(inout b: [u8]) {}"), "{shrunk}");
    assert_eq!(keeping("&v", &program("f12")), shrunk);
}

#[test]
fn generated_programs_come_down_to_a_few_lines() {
    let programs = (0..).map(trimaran_generator::program);
    // `keeping` checks a lone file.
    let programs = programs.map(|it| trimaran_generator::without_modules(&it));
    for program in programs.filter(|it| it.contains(".push(")).take(2) {
        let shrunk = keeping(".push(", &program);
        assert!(shrunk.contains(".push("));
        assert!(shrunk.lines().count() <= 15, "{shrunk}");
    }
}

#[test]
fn a_search_that_is_stopped_gives_its_best_so_far() {
    let mut answers = [Continue(true), Break(())].into_iter();
    let program = "fn main() {\n    println(1);\n    println(2);\n}\n";
    let shrunk = shrink(program, |_| answers.next().unwrap());
    assert_eq!(shrunk, "fn main() {\n    println(1);\n}\n");
}

#[test]
fn traits_chains_and_changes_in_place_go() {
    let program = "\
trait T1<A> {
    fn m1(inout self, v1: A);
    fn m2(self) -> i64 {
        1
    }
}

#[derive(Default)]
struct S1 { a: [i64] }

impl T1<i64> for S1 {
    fn m1(inout self, v1: i64) {
        self.a.push(v1);
    }
}

#[test]
#[should_panic]
fn f1() {}

fn main() {
    let mut v2: [Option<dyn T1<i64>>] = [Some(S1::default())];
    for v3 in &v2 {
        while let Some(v4) = &v3 && v4.m2() > 1 && let [v5] = [2] {
            (0..3).rev().map(|v6| v4.m1(v5 + v6 + 7.count_ones()));
        }
    }
}
";
    let smallest = "fn main() {\n    7.count_ones();\n}\n";
    assert_eq!(keeping("7.count_ones()", program), smallest);
}
