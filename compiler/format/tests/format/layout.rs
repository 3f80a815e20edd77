//! The look of each construct.

use crate::{check, check_layout};

#[test]
fn spaces() {
    check(
        "fn  f < T:A+B , U > ( inout self,mut n :i64 ,g:fn ( inout T )->[ ( T , ) ] )->Map<T,Set<U>>{\
         let x:V<V<T>>=- a . b ( ) ?[ 1 ..= 2 ]as u8*! c;g ( & x . 0 . 1 ,| |1,|a,b|a);\
         T :: new :: < U > ( ) ; [0;n] ; 'l:loop{break 'l(1);} }",
        "
fn f<T: A + B, U>(inout self, mut n: i64, g: fn(inout T) -> [(T,)]) -> Map<T, Set<U>> {
    let x: V<V<T>> = -a.b()?[1..=2] as u8 * !c;
    g(&x.0.1, | | 1, |a, b| a);
    T::new::<U>();
    [0; n];
    'l: loop {
        break 'l (1);
    }
}
",
    );
}

#[test]
fn items() {
    check_layout(
        r#"
use std::{env, fs::*, io as input};
#[derive(Default)]
pub struct Point<T> {
    pub x: T,
    y: dyn Convert<T>,
}
struct Metres(pub i64);
struct Nothing {}
enum Shape {
    #[default]
    Dot = -1,
    Box { w: f64, h: f64 },
}
type Grid<T> = [[T]];
trait Convert<T>: Show + Eq {
    const SIDES: i64;
    fn convert(self) -> T;
}
impl<T> Convert<T> for Point<T>
where
    T: Show,
    T: Eq,
{
    fn convert(self) -> T
        requires self.x == self.x
        ensures result == self.x
    {
        self.x
    }
}
extern "C" {
    fn abs(n: i32) -> i32;
}
#[test]
#[should_panic(expected = "no")]
fn fails() {}
"#,
    );
}

#[test]
fn lists_break_whole_or_at_their_last_element() {
    check_layout(
        "
fn a_function_with_a_long_name(
    first_parameter: Map<String, i64>,
    second_parameter: i64,
) -> Result<i64, String> {
    report_what_has_happened(
        the_first_of_the_arguments,
        the_second_of_the_arguments,
        the_third_argument,
    );
    items.push(Entry {
        first_field: the_first_of_the_values,
        second_field: the_second_of_the_values,
        ..base
    });
    items.fold(0, |total, item| {
        println(item);
        total + item
    });
    let primes = [
        1000003, 1000033, 1000037, 1000039, 1000081, 1000099, 1000117, 1000121, 1000133, 1000151,
        1000159, 1000171, 1000183,
    ];
    Ok(match first_parameter.len() {
        0 => 1,
        _ => 2,
    })
}
",
    );
}

#[test]
fn chains_and_operators_break_before_each_link() {
    check_layout(
        "
fn main() {
    let names = self.people
        .filter(|person| person.age >= the_least_age)
        .map(|person| person.name.to_uppercase())
        .join(separator)?;
    let is_wanted = the_first_condition_of_three(person)
        && the_second_condition_of_three(person)
        && the_third(person);
    let a_variable_with_a_long_name =
        a_function_with_a_long_name(its_first_argument, its_second_argument);
    if let Some(person) = people.find(|person| person.name == name)
        && person.age >= the_least_age
        && let [first, ..] = person.children
    {
        greet(first);
    }
    while the_first_condition_of_two(person, its_other_argument)
        || the_second_condition_of_two(person)
    {
        wait();
    }
}
",
    );
}

#[test]
fn an_if_stands_on_one_line_only_as_a_value() {
    check_layout(
        "
fn sign(n: i64) -> i64 {
    let Some(size) = sizes.get(n) else { return 0 };
    let Some(other) = sizes.get(-n) else {
        return 0;
    };
    if n > 0 {
        grow()
    } else {
        shrink()
    }
    let text = if n == 0 {
        none
    } else if n == 1 {
        one
    } else {
        many
    };
    if n < 0 { -1 } else { 1 }
}
",
    );
}

#[test]
fn bodies_have_braces_only_where_they_need_them() {
    check(
        "fn f() { match x { A => { 1 } B | C if ok => { g(); }, \
         D => the_first_operand_with_a_long_name + the_second_operand_with_a_long_name + the_third_one, \
         [first, rest @ ..] => xs.map(|x| { x + 1 }), \
         E { a, .. } => xs.map(|x| if x > 0 { a } else if x < 0 { b } else { c }), _ => {} } }",
        "
fn f() {
    match x {
        A => 1,
        B | C if ok => {
            g();
        }
        D => {
            the_first_operand_with_a_long_name + the_second_operand_with_a_long_name + the_third_one
        }
        [first, rest @ ..] => xs.map(|x| x + 1),
        E { a, .. } => xs.map(|x| {
            if x > 0 {
                a
            } else if x < 0 {
                b
            } else {
                c
            }
        }),
        _ => {}
    }
}
",
    );
}

#[test]
fn commas_and_spaces_that_carry_meaning_stay() {
    check(
        "fn f((a,): (T,), (b): (T), (..,): T) { g((a,), (b), (a, b,),); 1 .0; 2. .abs(); 1. ..2.; & &x; }",
        "
fn f((a,): (T,), (b): (T), (..,): T) {
    g((a,), (b), (a, b));
    1 .0;
    2. .abs();
    1. ..2.;
    & &x;
}
",
    );
}

#[test]
fn strings_and_contracts_stay_as_written() {
    check(
        "fn f() requires n%2==0 { println( \"{ a+b :>3}  \n  {g( /* c */ )}\" ) }",
        "fn f()\n    requires n%2==0\n{\n    println(\"{ a+b :>3}  \n  {g( /* c */ )}\")\n}\n",
    );
}

#[test]
fn blank_lines_are_kept_singly_between_statements_and_items() {
    check(
        "\n\nuse a;\nuse b;\n\n\nfn f() {\n\n  a;\n\n\n  g(1,\n\n2);\n\n}\n\n",
        "use a;\nuse b;\n\nfn f() {\n    a;\n\n    g(1, 2);\n}\n",
    );
}

#[test]
fn a_line_may_have_exactly_100_columns() {
    let call = |letter: &str, count| format!("    g(a, \"{}\");\n", letter.repeat(count));
    let function = |body: String| format!("fn f() {{\n{body}}}\n");
    for (letter, most) in [("x", 87), ("é", 87), ("語", 43)] {
        let fits = function(call(letter, most));
        check(&fits, &fits);
        assert_eq!(
            crate::format(&function(call(letter, most + 1)))
                .lines()
                .count(),
            6
        );
    }
}
