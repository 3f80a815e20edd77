//! What lowering spares a program. That the result is right is the corpus's business.

mod counting;
mod layouts;
mod loops;
mod pieces;

use trimaran_lower::{Function, Goal, Operation, Piece, Program, Start, lower, split};
use trimaran_tri::{LibraryCheck, check_text};

/// The program as one finished piece.
fn lowered(source: &str) -> Piece {
    let (mut piece, _) = split(whole(source), usize::MAX);
    piece.finish();
    piece
}

fn whole(source: &str) -> Program {
    let checked = check_text("test.tri", source.as_bytes(), LibraryCheck::Reached);
    let checked = checked.unwrap_or_else(|errors| panic!("{errors}"));
    let main = Start::Function(checked.program().main.unwrap());
    lower(checked.program(), main, Goal::Speed).unwrap()
}

fn function<'a>(program: &'a Piece, name: &str) -> &'a Function {
    let mut functions = program.functions.iter().map(|it| &it.item);
    functions.find(|it| it.name == name).unwrap()
}

/// How many statements of the function `f` are of one kind.
fn count(program: &Piece, is_wanted: impl Fn(&Operation) -> bool) -> usize {
    let statements = function(program, "f").statements();
    statements.filter(|it| is_wanted(&it.operation)).count()
}

#[test]
fn only_what_is_reached_is_lowered() {
    let program = lowered("fn unused() {} fn used() {} fn main() { used(); }");
    let has = |name| program.functions.iter().any(|it| it.item.name == name);
    assert!(has("used") && !has("unused"));
}

#[test]
fn only_functions_that_can_recurse_check_the_stack() {
    let program = lowered(
        "fn leaf() {}
         fn ping() { leaf(); pong(); }
         fn pong() { ping(); }
         fn apply(g: fn()) { g(); }
         fn knot() { apply(|| knot()); }
         fn main() { ping(); knot(); }",
    );
    let recursive = ["main", "leaf", "ping", "pong", "apply", "knot"]
        .map(|name| function(&program, name).is_recursive);
    assert_eq!(recursive, [false, false, true, true, true, true]);
}

#[test]
fn a_record_is_not_copied_on_its_way_out_of_a_result() {
    let program = lowered(
        "struct Pair { a: i64, b: i64 }
         fn make() -> Result<Pair, Pair> { Ok(Pair { a: 1, b: 2 }) }
         fn f() -> Result<Pair, Pair> { let pair = make()?; Ok(pair) }
         fn main() { let _ = f(); }",
    );
    assert_eq!(count(&program, |it| *it == Operation::Read), 0);
}
