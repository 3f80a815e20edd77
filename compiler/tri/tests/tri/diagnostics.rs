//! Each `errors/NAME.tri` gives the messages in `errors/NAME.snap`. Review changes with `cargo insta`.

use trimaran_tri::{LibraryCheck, Styling, check_text};

use crate::run::{check, errors, in_repository, sources_in};

#[test]
fn errors_match_their_snapshots() {
    let files = sources_in(&in_repository("compiler/tri/tests/tri/errors"));
    assert!(!files.is_empty());
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path("errors");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    let _bound = settings.bind_to_scope();
    for file in files {
        let errors = trimaran_tri::check(&file).map(drop).unwrap_err();
        assert!(errors.is_compile_error());
        insta::assert_snapshot!(file.file_stem().unwrap().to_str(), errors.to_string());
    }
}

#[test]
fn every_function_of_the_library_is_well_typed() {
    check_text("empty.tri", b"", LibraryCheck::Whole).unwrap();
}

#[test]
fn only_colour_brings_escapes_even_if_the_source_has_them() {
    let errors = check("fn main() { let n: i64 = \"\x1b[2J\"; }")
        .map(drop)
        .unwrap_err();
    assert!(!errors.render(Styling::Plain).contains('\x1b'));
    let coloured = errors.render(Styling::Colored);
    assert!(coloured.contains('\x1b') && !coloured.contains("\x1b[2J"));
}

#[test]
fn a_syntax_error_in_one_function_hides_nothing_in_another() {
    let errors = errors("fn a() { 1 + } fn b() { a(); c(); }");
    assert_eq!(
        errors,
        ["expected an expression, found `}`", "cannot find `c`"]
    );
}

#[test]
fn a_match_on_a_field_of_an_unknown_type_adds_no_error() {
    let source = "struct S { a: Missing }
        fn f(s: S) { match s { S { a: Some(_) } => {} S { a: None } => {} } }";
    assert_eq!(
        errors(source),
        ["there is no type, trait or module `Missing`"]
    );
}

#[test]
fn a_guard_that_returns_hides_no_ended_alias_in_a_later_arm() {
    let source = "fn f(inout items: Option<[i64]>) {
        if let Some(held) = &items {
            match held.len() {
                0 if { return; } => {}
                _ => { items = None; held.push(1); }
            }
        }
    }";
    assert_eq!(
        errors(source),
        ["`items` is changed while `held` stands for a part of it"]
    );
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let errors = errors(&format!("fn main() {{\n{}}}", "missing;\n".repeat(5000)));
    assert_eq!(errors.len(), 31);
    assert_eq!(errors[30], "there are more errors than these 30");
}

#[test]
fn users_cannot_reach_the_inside_of_the_library() {
    for (body, error) in [
        (
            "intrinsic::os_flush();",
            "there is no type, trait or module `intrinsic`",
        ),
        (
            "std::intrinsic::os_flush();",
            "`os_flush` is private to `std::intrinsic`",
        ),
        (
            "Map::from([(1, 2)]).slot(1);",
            "`Map<{integer}, {integer}>` has no method `slot`",
        ),
        (
            "Map::from([(1, 2)]).keys;",
            "the field `keys` of `Map` is private",
        ),
    ] {
        assert_eq!(errors(&format!("fn main() {{ {body} }}")), [error]);
    }
}
