//! The crate's tests, and the runs that they are made of.

mod console;
mod files;
mod github;
mod html;
mod json;
mod junit;
mod label;
mod own_tests;
mod remarks;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use trimaran_model::{
    Cell, Detail, Difference, Phase, Reason, Results, SCHEMA, Selection, Status, TargetInfo,
    TestResult, excerpt,
};

const X86: &str = "x86_64-linux-musl";
const ARM: &str = "aarch64-linux-musl";
const RISCV: &str = "riscv64-linux-musl";
const THREE: [&str; 3] = [X86, ARM, RISCV];

/// A run with every status, and every field of the model in use.
const FIXTURE: &str = include_str!("../../fixtures/schema-1.json");

fn fixture() -> Results {
    Results::from_json(FIXTURE.as_bytes()).unwrap()
}

/// A run in which every cell passes, until `change` has seen it with the number of its case.
fn run(
    cases: usize,
    targets: &[&str],
    profiles: &[&str],
    change: impl Fn(usize, &mut Cell),
) -> Results {
    let mut cells = Vec::new();
    for number in 0..cases {
        for target in targets {
            for profile in profiles {
                let mut cell = Cell {
                    suite: "exec".into(),
                    case: format!("t/{number:05}.c"),
                    target: target.to_string(),
                    profile: profile.to_string(),
                    status: Status::Passed,
                    reason: None,
                    build_cached: false,
                    detail: Detail::default(),
                };
                change(number, &mut cell);
                cells.push(cell);
            }
        }
    }
    Results {
        schema: SCHEMA,
        selection: Selection {
            cases,
            digest: format!("digest of {cases}"),
            profiles: profiles.iter().map(|profile| profile.to_string()).collect(),
            ..Selection::default()
        },
        targets: targets.iter().map(|target| target_info(target)).collect(),
        cells,
        ..Results::default()
    }
}

fn target_info(target: &str) -> TargetInfo {
    let architecture = target.split('-').next().unwrap();
    TargetInfo {
        target: target.into(),
        architecture: architecture.into(),
        platform: if target.ends_with("musl") {
            "musl"
        } else {
            "glibc"
        }
        .into(),
        pointer_width: if ["arm", "i686"].contains(&architecture) {
            32
        } else {
            64
        },
        big_endian: ["s390x", "powerpc64"].contains(&architecture),
        unsigned_char: !["x86_64", "i686"].contains(&architecture),
        ..TargetInfo::default()
    }
}

/// Fails the cell for printing `got`.
fn misprint(cell: &mut Cell, wanted: &[u8], got: &[u8]) {
    let difference = Difference::between(wanted, got, "expected", &cell.target);
    cell.status = Status::Failed;
    cell.reason = Some(Reason::Output);
    cell.detail.phase = Some(Phase::Compare);
    cell.detail.message = difference.summary;
    cell.detail.diff = difference.diff;
    cell.detail.stdout = excerpt(got, 64_000);
    cell.detail.reproduce = format!("trimaran matrix {} --target {}", cell.case, cell.target);
}

fn own_test(name: &str, status: Status, message: &str) -> TestResult {
    TestResult {
        name: name.into(),
        status,
        message: message.into(),
        seconds: 0.0,
    }
}

/// A run with `bytes` in every field that a user's text can reach, under every status.
fn run_full_of(bytes: &[u8]) -> Results {
    use Status::*;
    let text = excerpt(bytes, usize::MAX);
    let mut results = run(6, &[X86, ARM], &["release"], |number, cell| {
        cell.suite = text.clone();
        cell.case = format!("{text}{number}");
        misprint(cell, b"wanted\n", bytes);
        cell.status = [Passed, Failed, Error, Skipped, Xfailed, Flaky][number];
        let detail = &mut cell.detail;
        for field in [
            &mut detail.message,
            &mut detail.stderr,
            &mut detail.log,
            &mut detail.reproduce,
        ] {
            field.clone_from(&text);
        }
        detail.tests = vec![own_test(&text, Failed, &text); 2];
        detail.notes.push(text.clone());
        detail.warnings.push(format!("unused: {text}"));
        detail.artifacts = Some(text.clone());
    });
    results.blessed.push(text.clone());
    results.left_out.push(text.clone());
    results.targets[0].driver_version = text.clone();
    results.error = Some(text);
    results
}

/// Arbitrary bytes, mixed with the ones that mean something to a terminal, a runner or a parser.
fn awkward_bytes() -> impl Strategy<Value = Vec<u8>> {
    let words = vec![
        "\n",
        "\r",
        "\r\n",
        " ",
        "\t",
        ":",
        "::",
        "::error::",
        "#",
        "##[",
        "[",
        "]",
        "]]>",
        ">",
        "<script>",
        "&",
        "\"",
        "```",
        "\x1b[2J",
        "\0",
        "\u{85}",
        "\u{9b}",
        "\u{a0}",
        "\u{fffe}",
        "\u{feff}",
        "\u{202e}",
        "é",
        "@@",
        "-",
        "\\",
        "a",
    ];
    let piece = prop_oneof![
        4 => proptest::sample::select(words).prop_map(|word| word.as_bytes().to_vec()),
        1 => proptest::collection::vec(any::<u8>(), 0..4),
    ];
    proptest::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
}

fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn rendered(
    write: fn(&Results, &mut dyn std::io::Write) -> std::io::Result<()>,
    results: &Results,
) -> String {
    let mut bytes = Vec::new();
    write(results, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[track_caller]
fn assert_harmless(text: &str) {
    assert!(
        !text.contains(|c: char| c.is_control() && c != '\n' && c != '\t'),
        "{text:?}"
    );
    assert!(!text.contains("##["), "{text:?}");
    assert!(
        !text.lines().any(|line| line.trim_start().starts_with("::")),
        "{text:?}"
    );
}
