//! FileCheck's verdicts, and how a failure is shown.

use std::fs;
use std::process::Command;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use trimaran_worker::{Checked, FileCheck};

use super::*;

fn check(directives: &str, input: &(impl AsRef<[u8]> + ?Sized)) -> Checked {
    let check = FileCheck {
        directives_name: "case.c".into(),
        directives: directives.into(),
        input_name: "stdout".into(),
        prefixes: vec!["ASM".into(), "ASM-AARCH64".into()],
    };
    Llvm::new().file_check(&check, input.as_ref()).unwrap()
}

#[track_caller]
fn mismatch(directives: &str, input: &(impl AsRef<[u8]> + ?Sized)) -> (String, String) {
    match check(directives, input) {
        Checked::Mismatch { summary, log } => (summary, log),
        other => panic!("not a mismatch: {other:?}"),
    }
}

#[test]
fn a_missing_line_is_shown_beside_the_output() {
    let directives = "int x;\n//  ASM: sum [[N:[0-9]+]]\nf();  //  ASM-AARCH64: total is [[N]]\n";
    let input = "start\nsum    12\nother\ntotal is 13\n";
    let (summary, log) = mismatch(directives, input);
    assert_eq!(
        summary,
        "`ASM-AARCH64: total is [[N]]` (line 3) has no match in stdout"
    );
    let expected = "\
case.c:3: `ASM-AARCH64: total is [[N]]` has no match in stdout
  with \"N\" equal to \"12\"
     1 | start
     2 | sum    12
       |          ^ the search starts here
     3 | other
     4 | total is 13
       | ^ the nearest to a match";
    assert_eq!(log, expected);
    let crlf = |text: &str| text.replace('\n', "\r\n");
    let saved = format!("\u{feff}{}", crlf(directives));
    assert_eq!(mismatch(&saved, &crlf(input)), (summary, log));
}

#[test]
fn each_kind_of_failure_has_its_words() {
    for (directives, summary, shown) in [
        (
            "ASM-NOT: b",
            "`ASM-NOT: b` (line 1) has a match in stdout",
            "2 | b\n       | ^ the match",
        ),
        (
            "ASM: a\nASM-NEXT: c",
            "`ASM-NEXT: c` (line 2) matches on the wrong line of stdout",
            "3 | c\n       | ^ the match",
        ),
        (
            "ASM: [[X]]",
            "`ASM: [[X]]` (line 1) cannot be applied to stdout",
            "undefined variable: X",
        ),
    ] {
        let (said, log) = mismatch(directives, "a\nb\nc\n");
        assert_eq!(said, summary);
        assert!(log.contains(shown), "{log}");
    }
}

#[test]
fn empty_output_is_judged_like_any_other() {
    assert_eq!(check("ASM-NOT: a", ""), Checked::Matched);
    assert!(mismatch("ASM: a", "").1.ends_with("stdout is empty"));
}

#[test]
fn absent_and_unreadable_directives_are_told_apart() {
    for directives in ["", "ASM-RISCV64: a", "COM: ASM: a"] {
        assert_eq!(check(directives, "a"), Checked::NoDirectives);
    }
    for directive in ["ASM:", "ASM-NEXT: a", "ASM: {{(}}", "ASM: [[#1+]]"] {
        let Checked::Malformed { log } = check(&format!("\n{directive}\n"), "a") else {
            panic!("`{directive}` was read");
        };
        assert!(log.starts_with("case.c:2:"), "{log}");
    }
}

#[test]
fn the_log_is_short_however_long_the_output_is() {
    let mut input = "line\n".repeat(50_000).into_bytes();
    input.extend(
        [
            b"\xff".repeat(100_000),
            b"here".into(),
            b"y".repeat(100_000),
        ]
        .concat(),
    );
    let (_, log) = mismatch(&"ASM-NOT: here\n".repeat(100), &input);
    assert!(log.len() < 4000, "{log}");
    assert!(
        log.contains("50001 | …") && log.contains("hereyyy"),
        "{log}"
    );
    assert!(log.ends_with("and 97 more"), "{log}");
}

fn text(line: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    let lines = prop::collection::vec(line, 0..5);
    (lines, select(&["\n", "\r\n"][..]), any::<bool>())
        .prop_map(|(lines, ending, closed)| lines.join(ending) + if closed { ending } else { "" })
}

fn directive() -> impl Strategy<Value = String> {
    let prefix = select(&["ASM", "ASM", "ASM-AARCH64", "ASM-RISCV64"][..]);
    let suffix = select(
        &[
            "", "", "", "-NEXT", "-SAME", "-NOT", "-DAG", "-LABEL", "-COUNT-2",
        ][..],
    );
    let pattern = select(
        &[
            "a",
            "a",
            "b",
            "a  b",
            "{{[ab]$}}",
            "[[V:.]]",
            "[[V]]",
            "[[#]]",
            "",
        ][..],
    );
    (prefix, suffix, pattern)
        .prop_map(|(prefix, suffix, pattern)| format!("; {prefix}{suffix}: {pattern}"))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn verdicts_are_those_of_the_program(
        directives in text(directive()),
        input in text("[ab1 \t]{0,6}"),
    ) {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("directives"), &directives).unwrap();
        fs::write(folder.path().join("input"), &input).unwrap();
        let program = Command::new("FileCheck-22")
            .args(["directives", "--input-file=input", "--check-prefixes=ASM,ASM-AARCH64"])
            .args(["--allow-empty", "--allow-unused-prefixes"])
            .current_dir(&folder)
            .output()
            .expect("FileCheck-22 is installed");
        let printed = String::from_utf8_lossy(&program.stderr);
        let code = match check(&directives, &input) {
            Checked::Matched => 0,
            Checked::Mismatch { log, .. } => {
                let line = |text: &str| text.split(':').nth(1).map(str::to_owned);
                prop_assert_eq!(line(&log), line(&printed), "{}\n{}", log, printed);
                1
            }
            Checked::NoDirectives | Checked::Malformed { .. } => 2,
        };
        prop_assert_eq!(Some(code), program.status.code(), "{}", printed);
    }
}
