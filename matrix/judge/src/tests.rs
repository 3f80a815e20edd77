//! Tables of observations and their verdicts. None needs a toolchain.

use std::sync::Arc;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use trimaran_config::{Compared, Declared, Replacement};
use trimaran_model::{Phase, Status};
use trimaran_process::Ending::{self, Exited, Signalled, TimedOut};
use trimaran_process::{Finished, Signal};

use super::checks::*;
use super::*;

const SIGILL: Ending = Signalled(Signal(4));
const SIGABRT: Ending = Signalled(Signal(6));
const HUNG: Ending = TimedOut(Duration::from_secs(1));

fn run(ending: Ending, stdout: &str, stderr: &str) -> Run {
    Run {
        ending,
        stdout: stdout.into(),
        stderr: Some(stderr.into()),
        normal_form: NormalForm::default(),
        report: TestReport::default(),
        elapsed: Duration::ZERO,
    }
}

fn ran(ending: Ending, stdout: &str, stderr: &str) -> Observation {
    Observation::Ran(run(ending, stdout, stderr))
}

fn rejected(log: &str) -> Observation {
    Observation::Rejected(Fault {
        log: log.into(),
        ..Fault::new(Reason::Compile, Phase::FrontEnd, "it exited with 1")
    })
}

fn ends(declared: Declared) -> EndsAs {
    EndsAs {
        declared,
        trap_signals: vec!["SIGILL"],
    }
}

fn xfail(on: &[Reason]) -> Option<Xfail> {
    Some(Xfail {
        why: "known".into(),
        on: on.to_vec(),
        tests: Vec::new(),
    })
}

/// `status` or `status:reason`.
fn word(verdict: &Verdict) -> String {
    match &verdict.fault {
        Some(fault) => format!("{}:{}", verdict.status, fault.reason),
        None => verdict.status.to_string(),
    }
}

fn judge(observation: &Observation, check: impl Check + 'static, xfail: Option<Xfail>) -> String {
    let expectations = Expectations {
        checks: vec![Box::new(check)],
        xfail,
        ..Expectations::default()
    };
    word(&judge_case(&[("cell", observation, &expectations)])[0])
}

#[test]
fn a_program_must_end_as_declared() {
    let signal = |signals: &[i32], trap| Declared::Signal {
        signals: signals.iter().copied().map(Signal).collect(),
        trap,
    };
    for (declared, ending, wanted) in [
        (Declared::Exit(0), Exited(0), "passed"),
        (Declared::Exit(3), Exited(0), "failed:exit"),
        (Declared::Exit(134), SIGABRT, "failed:signal"),
        (Declared::Nonzero, Exited(2), "passed"),
        (Declared::Nonzero, Exited(0), "failed:exit"),
        (Declared::Nonzero, SIGABRT, "failed:signal"),
        (Declared::Nonzero, HUNG, "failed:timeout"),
        (signal(&[6], false), SIGABRT, "passed"),
        (signal(&[6], false), Exited(134), "failed:signal"),
        (signal(&[6], false), SIGILL, "failed:signal"),
        (signal(&[], true), SIGILL, "passed"),
        (signal(&[], true), SIGABRT, "failed:signal"),
        (signal(&[9], false), HUNG, "failed:timeout"),
    ] {
        let verdict = judge(&ran(ending, "", ""), ends(declared.clone()), None);
        assert_eq!(verdict, wanted, "{declared:?}, {ending}");
    }
}

#[test]
fn xfail_covers_only_its_reasons_and_must_come_true() {
    let (exit, link) = (&[Reason::Exit][..], &[Reason::Link][..]);
    let broken = Observation::Failed(Fault::toolchain(Phase::Run, "no QEMU"));
    for (observation, on, wanted) in [
        (ran(Exited(1), "", ""), exit, "xfailed:exit"),
        (ran(SIGABRT, "", ""), exit, "failed:signal"),
        (ran(Exited(0), "", ""), exit, "failed:unexpected-pass"),
        (rejected(""), exit, "failed:compile"),
        (broken, &[Reason::Toolchain], "error:toolchain"),
    ] {
        assert_eq!(
            judge(&observation, ends(Declared::Exit(0)), xfail(on)),
            wanted
        );
    }
    assert_eq!(judge(&Observation::Built, Builds, xfail(exit)), "passed");
    assert_eq!(
        judge(&Observation::Built, Builds, xfail(link)),
        "failed:unexpected-pass"
    );
    let unreadable = PrintsExpected(Err("it is missing".into()));
    assert_eq!(
        judge(
            &ran(Exited(0), "", ""),
            unreadable,
            xfail(&[Reason::Output])
        ),
        "failed:output"
    );
}

#[test]
fn streams_are_compared_in_normal_form() {
    let normal_form = NormalForm {
        crlf_is_lf: true,
        replacements: vec![Replacement {
            pattern: regex::bytes::Regex::new("0x[0-9a-f]+").unwrap(),
            replace: "ADDRESS".into(),
        }],
    };
    let observation = Observation::Ran(Run {
        normal_form,
        ..run(Exited(0), "at 0x1f\r\n", "lost 0x2e")
    });
    for (expected, wanted) in [
        ("at ADDRESS\n", "passed"),
        ("at 0x99\n", "passed"),
        ("at ADDRESS", "failed:output"),
    ] {
        let check = PrintsExpected(Ok(expected.as_bytes().into()));
        assert_eq!(judge(&observation, check, None), wanted, "{expected}");
    }
    for (text, wanted) in [
        ("lost ADDRESS", "passed"),
        ("0x2e", "passed"),
        ("at", "failed:output"),
    ] {
        let check = StderrContains(vec![text.into()]);
        assert_eq!(judge(&observation, check, None), wanted, "{text}");
    }
}

#[test]
fn a_compile_error_must_be_in_the_compiler_s_own_words() {
    let source = "//@ compile-error = \"overflow\"\nint overflow = 1 return\nx\n#error no way\n";
    for (text, log, is_said) in [
        ("overflow", "t/overflow.c:2: error: overflow here", true),
        ("overflow", "error: an overflow.\n", true),
        ("overflow", "2 | int x\n  |     ^ overflow\n", true),
        ("overflow", "t/overflow.c:2: error: expected `;`", false),
        ("overflow", "overflow.generated.c: expected `;`", false),
        ("overflow", "error\n   7 | in a header, overflow\n", false),
        ("overflow", "error\n\x1b[34m7 |\x1b[0m overflow\n", false),
        (
            "overflow",
            "error\n...t overflow = 1...\n     ^~~~\n",
            false,
        ),
        ("overflow", "error\r\n\tint overflow = 1 return\r\n", false),
        ("overflow", "bad line 2: int overflow = 1 return\n", false),
        ("overflow", "> //@ compile-error = \"overflow\"\n", false),
        ("name: x", "unknown name: x\n", true),
        ("no way", "a.c:4:2: error: #error no way\n", true),
        ("overflow.c:2", "t/overflow.c:2: error", true),
        ("bad\n 2 | int", "bad\n 2 | int overflow = 1 return\n", true),
    ] {
        let check = FailsToCompile {
            texts: vec![text.into()],
            path: "t/overflow.c".into(),
            source: source.into(),
        };
        let wanted = if is_said { "passed" } else { "failed:compile" };
        assert_eq!(judge(&rejected(log), check, None), wanted, "{log}");
    }
}

#[test]
fn only_a_rejection_is_a_compile_error() {
    let failed = |reason| {
        Observation::Failed(Fault {
            log: "bad".into(),
            ..Fault::new(reason, Phase::Link, "bad")
        })
    };
    for (observation, wanted) in [
        (Observation::Built, "failed:compile"),
        (failed(Reason::Link), "failed:link"),
        (failed(Reason::Toolchain), "error:toolchain"),
    ] {
        let check = FailsToCompile {
            texts: vec!["bad".into()],
            path: "a.c".into(),
            source: String::new(),
        };
        assert_eq!(judge(&observation, check, None), wanted);
    }
}

fn reference((ending, stdout, stderr): (Ending, &str, &str)) -> MatchesReference {
    MatchesReference {
        answer: Ok(Arc::new(Finished {
            ending,
            stdout: stdout.into(),
            stderr: stderr.into(),
            elapsed: Duration::ZERO,
        })),
        compare: vec![Compared::Stdout, Compared::Exit],
        declared: None,
        source_name: "a.py".into(),
    }
}

#[test]
fn a_reference_s_own_failure_is_no_answer() {
    let own = "Traceback (most recent call last):\n  File \"interp.py\", line 1\n";
    let of_case = "Traceback (most recent call last):\n  File \"t/a.py\", line 1\n";
    let rust = "\nthread 'main' (7) panicked at src/eval.rs:3:5:\n";
    let error = "error:toolchain";
    for (answer, (ending, stdout, stderr), wanted) in [
        ((Exited(3), "a", ""), (Exited(3), "a", ""), "passed"),
        ((Exited(3), "", ""), (Exited(3), "", ""), "passed"),
        ((Exited(1), "", "zero"), (Exited(1), "", "0"), "passed"),
        ((Exited(1), "", of_case), (Exited(1), "", "0"), "passed"),
        ((Exited(1), "", "zero"), (Exited(0), "", ""), "failed:exit"),
        ((Exited(0), "a", ""), (Exited(0), "b", ""), "failed:output"),
        ((Exited(1), "", own), (Exited(1), "", "no file"), error),
        ((Exited(1), "", own), (Exited(0), "a", ""), error),
        ((Exited(101), "a", rust), (Exited(101), "a", "b"), error),
        ((Exited(2), "", "usage: x"), (Exited(2), "", ""), error),
        ((Exited(127), "", ""), (Exited(127), "", ""), error),
        ((SIGABRT, "", ""), (SIGABRT, "", ""), error),
        ((HUNG, "", ""), (HUNG, "", ""), error),
    ] {
        let verdict = judge(&ran(ending, stdout, stderr), reference(answer), None);
        assert_eq!(verdict, wanted, "{answer:?}");
    }
    let declared = MatchesReference {
        declared: Some(Declared::Exit(1)),
        ..reference((Exited(1), "", "zero"))
    };
    assert_eq!(judge(&ran(Exited(1), "", ""), declared, None), "passed");
}

#[test]
fn a_tool_s_failure_outweighs_the_fault_that_xfail_would_excuse() {
    let expectations = Expectations {
        checks: vec![
            Box::new(ends(Declared::Exit(0))),
            Box::new(RunnerWorked {
                own_codes: vec![255],
            }),
        ],
        xfail: xfail(&[Reason::Exit]),
        ..Expectations::default()
    };
    let verdicts = judge_case(&[("cell", &ran(Exited(255), "", ""), &expectations)]);
    assert_eq!(word(&verdicts[0]), "error:toolchain");
}

/// A cell with no expected output prints each text. One that starts with `!` is `xfail`.
fn agreement_of(outputs: &[&str]) -> Vec<Verdict> {
    let cell = |output: &&str| {
        let expectations = Expectations {
            oracle: Oracle::Nothing,
            xfail: xfail(&[Reason::Output]).filter(|_| output.starts_with('!')),
            ..Expectations::default()
        };
        (ran(Exited(0), output.trim_matches('!'), ""), expectations)
    };
    let cells: Vec<_> = outputs.iter().map(cell).collect();
    judge_case(
        &cells
            .iter()
            .map(|(o, e)| ("cell", o, e))
            .collect::<Vec<_>>(),
    )
}

#[test]
fn cells_with_no_expectation_must_agree() {
    let diverged = "failed:diverged";
    for (outputs, wanted) in [
        (&["a", "a"][..], &["passed", "passed"][..]),
        (&["a", "a", "b"], &[diverged; 3]),
        (&["a", "!b"], &["passed", "xfailed:output"]),
        (&["a", "!a"], &["passed", "failed:unexpected-pass"]),
        (&["a", "b", "!b"], &[diverged, diverged, "xfailed:output"]),
    ] {
        let verdicts: Vec<String> = agreement_of(outputs).iter().map(word).collect();
        assert_eq!(verdicts, wanted, "{outputs:?}");
    }
    assert_eq!(agreement_of(&["a"])[0].oracle, Oracle::Nothing);
    assert_eq!(agreement_of(&["a", "a"])[0].oracle, Oracle::OtherCells);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn cells_pass_exactly_when_all_print_the_same(outputs in prop::collection::vec("[ab]", 1..6)) {
        let outputs: Vec<&str> = outputs.iter().map(String::as_str).collect();
        let agree = outputs.iter().all(|output| *output == outputs[0]);
        for verdict in agreement_of(&outputs) {
            prop_assert_eq!(verdict.status == Status::Passed, agree);
        }
    }

    #[test]
    fn a_quoted_line_never_satisfies_a_compile_error(
        before in "[a-zé(;] [a-z:|> ]{0,9}",
        after in "[a-zé):|> ]{0,9}",
        gutter in "|    |  3 \\| |> |a\\.c:3: ",
    ) {
        let line = format!("{before}WANTED{after}");
        let check = FailsToCompile {
            texts: vec!["WANTED".into()],
            path: "a.c".into(),
            source: format!("first\n  {line}\n"),
        };
        let log = format!("error: another\n{gutter}{line}\n");
        prop_assert_eq!(judge(&rejected(&log), check, None), "failed:compile");
    }
}

#[test]
fn a_program_s_own_tests_decide_and_xfail_can_name_them() {
    let (both_pass, b_fails) = ("1..2\nok a\nok b\n", "1..2\nok a\nnot ok b\n");
    for (tap, ending, named, wanted) in [
        (both_pass, Exited(0), None, "passed"),
        (both_pass, Exited(1), None, "failed:exit"),
        (b_fails, Exited(0), None, "failed:output"),
        (b_fails, Exited(77), None, "failed:output"),
        ("1..2\nok a\n", Exited(0), None, "failed:output"),
        ("1..2\nok a\n", SIGABRT, None, "failed:signal"),
        ("", Exited(0), None, "failed:output"),
        ("", Exited(77), None, "skipped"),
        ("1..0 # SKIP\n", Exited(0), None, "skipped"),
        (b_fails, Exited(1), Some("b"), "xfailed:output"),
        (b_fails, Exited(1), Some("a"), "failed:output"),
        (b_fails, SIGABRT, Some("b"), "failed:signal"),
        (
            "1..3\nok a\nnot ok b\n",
            Exited(1),
            Some("b"),
            "failed:output",
        ),
        (b_fails, Exited(1), Some("*"), "failed:unexpected-pass"),
        (both_pass, Exited(0), Some("b"), "failed:unexpected-pass"),
        (both_pass, Exited(0), Some("c"), "failed:unexpected-pass"),
    ] {
        let observation = Observation::Ran(Run {
            report: TestReport::parse(trimaran_config::ResultsFormat::Tap, tap.as_bytes()),
            ..run(ending, tap, "")
        });
        let expectations = Expectations {
            checks: vec![
                Box::new(TestsPass),
                Box::new(ends(Declared::Exit(0))),
                Box::new(ReportIsWhole),
            ],
            xfail: named.map(|name| Xfail {
                tests: vec![name.into()],
                ..xfail(&[]).unwrap()
            }),
            skip_exit: Some(77),
            ..Expectations::default()
        };
        let verdict = &judge_case(&[("cell", &observation, &expectations)])[0];
        assert_eq!(word(verdict), wanted, "{tap:?}, {ending}, {named:?}");
        let has_failed_test = verdict.tests.iter().any(|t| t.status == Status::Failed);
        assert!(!has_failed_test || verdict.status == Status::Failed);
    }
}
