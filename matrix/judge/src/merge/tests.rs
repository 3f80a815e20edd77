//! Splits of one run, put together again.

use trimaran_model::{Detail, Oracle, Reason, Shard, TargetInfo, Verdict, Xfail};

use super::*;

const X86: &str = "x86_64-linux-musl";
const ARM: &str = "aarch64-linux-musl";
const RISCV: &str = "riscv64-linux-musl";
const THREE: [&str; 3] = [X86, ARM, RISCV];

/// A run in which every cell passes, until `change` has seen it.
fn run(cases: usize, targets: &[&str], profiles: &[&str], change: impl Fn(&mut Cell)) -> Results {
    let mut results = Results {
        schema: SCHEMA,
        selection: Selection {
            cases,
            digest: format!("digest of {cases}"),
            profiles: profiles.iter().map(ToString::to_string).collect(),
            ..Selection::default()
        },
        ..Results::default()
    };
    for target in targets {
        results.targets.push(TargetInfo {
            target: target.to_string(),
            ..TargetInfo::default()
        });
    }
    for number in 0..cases {
        for (target, profile) in targets
            .iter()
            .flat_map(|t| profiles.iter().map(move |p| (t, p)))
        {
            results.cells.push(Cell {
                suite: "exec".into(),
                case: format!("t/{number:05}.c"),
                target: target.to_string(),
                profile: profile.to_string(),
                status: Status::Passed,
                reason: None,
                build_cached: false,
                detail: Detail::default(),
            });
        }
    }
    results.cells.iter_mut().for_each(change);
    results
}

/// The job that runs shard `index` of `count` of five cases, on `targets`.
fn job(index: usize, count: usize, targets: &[&str]) -> Results {
    let mut results = run(5, targets, &["debug", "release"], |_| {});
    results
        .cells
        .retain(|cell| cell.case[2..7].parse::<usize>().unwrap() % count == index - 1);
    results.selection.shard = (count > 1).then_some(Shard { index, count });
    results
}

fn merged(jobs: impl IntoIterator<Item = Results>) -> Results {
    let parts = jobs.into_iter().enumerate().map(|(index, results)| Part {
        name: format!("{index}.json"),
        results,
    });
    join(parts.map(Ok).collect(), &Wanted::default())
}

#[track_caller]
fn assert_untrusted(jobs: impl IntoIterator<Item = Results>, why: &str) {
    match merged(jobs).verdict() {
        Verdict::Untrusted(message) => assert!(message.contains(why), "{message}"),
        verdict => panic!("{verdict:?}"),
    }
}

#[test]
fn any_split_merges_into_the_whole_run() {
    let whole = Results {
        merged: true,
        ..job(1, 1, &THREE)
    };
    assert_eq!(merged([job(2, 2, &THREE), job(1, 2, &THREE)]), whole);
    assert_eq!(merged((1..=7).map(|index| job(index, 7, &THREE))), whole);
    assert_eq!(merged(THREE.map(|target| job(1, 1, &[target]))), whole);
    assert_eq!(
        merged([
            job(1, 2, &[X86]),
            job(2, 2, &[X86]),
            job(1, 1, &[ARM, RISCV])
        ]),
        whole
    );
    let per_target = THREE.map(|target| merged([job(1, 2, &[target]), job(2, 2, &[target])]));
    assert_eq!(merged([merged(per_target)]), whole);
}

#[test]
fn a_missing_shard_is_named() {
    assert_untrusted(
        [job(1, 3, &THREE), job(3, 3, &THREE)],
        "shard 2/3 is missing",
    );
    assert_untrusted([job(2, 3, &THREE)], "shards 1/3, 3/3 are missing");
    assert_untrusted(
        (1..=5).map(|index| job(index, 6, &THREE)),
        "shard 6/6 is missing",
    );
    assert_untrusted([job(6, 6, &[])], "no cell was executed");
    let jobs = [job(1, 2, &[X86]), job(2, 2, &[X86]), job(1, 2, &[ARM])];
    assert_untrusted(jobs, "shard 2/2 is missing for aarch64-linux-musl (debug)");
    assert_untrusted([merged([job(1, 2, &THREE)])], "shard 2/2 is missing");
}

#[test]
fn parts_that_do_not_fit_together_are_refused() {
    assert_untrusted(
        [job(1, 1, &[X86]), job(1, 1, &[X86, ARM])],
        "10 cells repeated: t/00000.c on x86_64",
    );
    assert_untrusted([job(1, 2, &THREE), job(2, 3, &THREE)], "different splits");
    assert_untrusted(
        [job(1, 1, &[X86]), run(4, &[ARM], &["debug"], |_| {})],
        "different cases",
    );
    let mut short = job(2, 2, &THREE);
    short.cells.pop();
    assert_untrusted(
        [job(1, 2, &THREE), short],
        "no result of 1 case for riscv64-linux-musl (release)",
    );
}

#[test]
fn a_doubtful_part_never_merges_green() {
    let with = |change: fn(&mut Results)| {
        let mut second = job(2, 2, &THREE);
        change(&mut second);
        merged([job(1, 2, &THREE), second]).verdict().exit_code()
    };
    assert_eq!(with(|_| {}), 0);
    assert_eq!(with(|job| job.cells[0].status = Status::Failed), 1);
    assert_eq!(with(|job| job.cells[0].status = Status::Error), 2);
    assert_eq!(
        with(|job| job
            .cells
            .iter_mut()
            .for_each(|cell| cell.status = Status::Skipped)),
        0
    );
    assert_eq!(with(|job| job.error = Some("no driver".into())), 2);
    assert_eq!(with(|job| job.interrupted = true), 130);
}

#[test]
fn jobs_that_expect_nothing_must_agree() {
    let printing = |outputs: [&str; 3]| {
        merged(THREE.into_iter().zip(outputs).map(|(target, output)| {
            run(1, &[target], &["release"], |cell| {
                cell.detail.compared_with = Oracle::Nothing;
                cell.detail.stdout = output.into();
                cell.detail.output_digest = Some(format!("digest of {output}"));
            })
        }))
    };
    assert_eq!(printing(["1\n"; 3]).verdict(), Verdict::Passed);
    let split = printing(["-1\n", "255\n", "255\n"]);
    assert!(split.cells.iter().all(Cell::diverged));
    assert!(split.cells[0].detail.diff.ends_with("-255\n+-1\n"));
    assert_eq!(merged([split.clone()]), split);
}

#[test]
fn an_xfail_cell_that_ran_alone_is_judged_as_in_a_whole_run() {
    let verdict = |xfail_prints: &str| {
        let job = |target, output: &str| {
            run(1, &[target], &["release"], |cell| {
                cell.detail.compared_with = Oracle::Nothing;
                cell.detail.output_digest = Some(output.to_owned());
                if target == ARM {
                    (cell.status, cell.reason) = (Status::Failed, Some(Reason::UnexpectedPass));
                    cell.detail.xfail = Some(Xfail {
                        why: "char".into(),
                        on: vec![Reason::Output],
                        tests: Vec::new(),
                    });
                }
            })
        };
        merged([job(X86, "-1"), job(ARM, xfail_prints)]).verdict()
    };
    assert_eq!(verdict("255"), Verdict::Passed);
    assert_eq!(verdict("-1"), Verdict::Failed);
}
