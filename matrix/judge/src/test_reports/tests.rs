//! Reports as each framework writes them, whole and cut short.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use trimaran_config::ResultsFormat::{self, Go, Junit, Libtest, Tap, Unity};

use super::TestReport;

/// Each has a test `a` that passes, `b` that fails with "why", and `c` that is skipped.
const SAMPLES: [(ResultsFormat, &str); 8] = [
    (
        Tap,
        "TAP version 14\n1..3\nok 1 - a\nnot ok 2 - b\n# why\nok 3 c # SKIP no\n",
    ),
    (
        Tap,
        "okay\nok a\n    not ok 1 - inner\nnot ok - b\n  ---\n  why\n  ...\nok c # skipped\n1..3\n",
    ),
    (
        Unity,
        "t.c:3:a:PASS\nt.c:9:b:FAIL: why\nt.c:12:c:IGNORE\n\n-----\n3 Tests 1 Failures 1 Ignored",
    ),
    (
        Libtest,
        "\nrunning 3 tests\ntest a ... ok\ntest b - should panic ... FAILED\ntest c ... ignored, no\n\n\
         failures:\n\n---- b stdout ----\nwhy\n\nfailures:\n    b\n\n\
         test result: FAILED. 1 passed; 1 failed; 1 ignored; 0 measured",
    ),
    (
        Go,
        "=== RUN   a\n--- PASS: a (0.25s)\n=== RUN   b\n    why\n--- FAIL: b (0.00s)\n\
         === RUN   c\n--- SKIP: c (0.00s)\nFAIL",
    ),
    (
        Go,
        r#"{"Action":"run","Test":"a"}
{"Action":"output","Output":"=== RUN   a\n--- PASS: a (0.00s)\n=== RUN   b\n"}
{"Action":"output","Output":"why\n--- FAIL: b (0.00s)\n--- SKIP: c (0.00s)\nFAIL\n"}"#,
    ),
    (
        Junit,
        "<testsuite><testcase name='a' time='1'/><testcase name='b'><failure message='why'/>\
         </testcase><testcase name='c'><skipped/></testcase></testsuite>",
    ),
    (
        Junit,
        "\u{feff}<testsuites><testsuite><testcase name='a'/></testsuite><testsuite name='b'>\
         <error>why</error></testsuite><testcase name='c' status='notrun'/></testsuites>",
    ),
];

fn outline(report: &TestReport) -> Vec<String> {
    let tests = report.tests.iter();
    tests.map(|t| format!("{} {}", t.name, t.status)).collect()
}

#[test]
fn each_format_gives_its_tests_with_any_line_ends() {
    for (format, text) in SAMPLES {
        for text in [text.to_owned(), text.replace('\n', "\r\n")] {
            let report = TestReport::parse(format, text.as_bytes());
            assert_eq!(report.flaw, None, "{text}");
            assert_eq!(
                outline(&report),
                ["a passed", "b failed", "c skipped"],
                "{text}"
            );
            assert_eq!(report.tests[1].message, "why", "{text}");
        }
    }
}

#[test]
fn a_report_that_is_cut_short_has_a_flaw_or_all_its_tests() {
    for (format, text) in SAMPLES {
        for length in 0..text.len() {
            let report = TestReport::parse(format, &text.as_bytes()[..length]);
            assert!(
                report.flaw.is_some() || report.tests.len() == 3,
                "{length} of {text}"
            );
        }
    }
}

#[test]
fn a_report_that_contradicts_itself_has_a_flaw() {
    for (format, text, flaw) in [
        (Tap, "1..0\n", "names no test"),
        (Tap, "1..2\nok 1\nok 1\n", "test 1 twice"),
        (Tap, "1..1\nok 2\n", "does not plan"),
        (Tap, "1..1\nok\n1..1\n", "two plans"),
        (Tap, "1..1\nok\nBail out! no disk\n", "no disk"),
        (
            Unity,
            "t.c:1:a:PASS\n2 Tests 1 Failures 0 Ignored\n",
            "names fewer",
        ),
        (Unity, "0 Tests 0 Failures 0 Ignored\n", "names no test"),
        (
            Libtest,
            "running 1 test\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured",
            "other tests",
        ),
        (Go, "=== RUN   a\nPASS\n", "a is running"),
        (Go, "--- PASS: a (0.00s)\nFAIL\n", "ends in `FAIL`"),
        (Go, "PASS\n", "-test.v"),
        (Junit, "<testsuites/>", "names no test"),
    ] {
        let found = TestReport::parse(format, text.as_bytes())
            .flaw
            .unwrap_or_default();
        assert!(found.contains(flaw), "{text}: {found}");
    }
}

#[test]
fn the_rarer_forms_are_read() {
    for (format, text, wanted) in [
        (Tap, "1..0 # SKIP no network\n", &["all skipped"][..]),
        (
            Tap,
            "1..2\nnot ok # TODO later\nnot ok 2 - x \\# y # SKIP\n",
            &["test 1 xfailed", "x # y failed"],
        ),
        (
            Unity,
            "t.c:1:a:\x1b[42mPASS\x1b[00m\n1 Tests 0 Failures 0 Ignored",
            &["a passed"],
        ),
        (
            Unity,
            "TEST(g, a) PASS\nTEST(g, b)t.c:9::FAIL: x\n2 Tests 1 Failures 0 Ignored",
            &["TEST(g, a) passed", "TEST(g, b) failed"],
        ),
        (
            Unity,
            "..\n2 Tests 0 Failures 0 Ignored",
            &["2 more passed"],
        ),
        (
            Libtest,
            "running 1 test\ntest a ... hi\nok\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured",
            &["a passed"],
        ),
    ] {
        let report = TestReport::parse(format, text.as_bytes());
        assert_eq!(report.flaw, None, "{text}");
        assert_eq!(outline(&report), wanted);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn damage_never_makes_a_reader_panic(
        sample in 0..SAMPLES.len(),
        edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 0..6),
    ) {
        let (format, text) = SAMPLES[sample];
        let mut bytes = text.as_bytes().to_vec();
        for (at, byte) in edits {
            *at.get_mut(&mut bytes) = byte;
        }
        let report = TestReport::parse(format, &bytes);
        prop_assert!(report.flaw.is_some() || !report.tests.is_empty());
    }
}
