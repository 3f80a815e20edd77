use super::*;
use crate::failure::failures;
use crate::grid::Grid;

fn label_of(results: &Results) -> String {
    let grid = Grid::of(results);
    let labels: Vec<String> = failures(&grid)
        .into_iter()
        .map(|failure| failure.label)
        .collect();
    labels.join(" | ")
}

/// The label when the cells fail whose "TARGET PROFILE" holds one of `failing`.
fn label(targets: &[&str], failing: &[&str]) -> String {
    label_of(&run(1, targets, &["debug", "release"], |_, cell| {
        let place = format!("{} {}", cell.target, cell.profile);
        if failing.iter().any(|part| place.contains(part)) {
            misprint(cell, b"1\n", b"2\n");
        }
    }))
}

#[test]
fn the_simplest_label_that_fits_is_chosen() {
    assert_eq!(label(&THREE, &["linux"]), "everywhere (only musl ran)");
    assert_eq!(label(&[X86, "aarch64-linux-gnu"], &["linux"]), "everywhere");
    assert_eq!(label(&THREE, &["release"]), "release only");
    assert_eq!(label(&THREE, &["riscv64"]), "riscv64 only");
    assert_eq!(label(&THREE, &["x86_64"]), "x86_64 only");
    assert_eq!(label(&THREE, &[ARM, RISCV]), "all but x86_64");
    assert_eq!(
        label(&THREE, &["riscv64-linux-musl release"]),
        "riscv64 only, release only"
    );
    assert_eq!(label(&THREE, &[X86, ARM]), "all but riscv64");
    assert_eq!(
        label(&THREE, &["riscv64", "aarch64-linux-musl debug"]),
        format!("{ARM} (debug), {RISCV}")
    );
    assert_eq!(label(&[X86], &[X86]), X86);
}

#[test]
fn libcs_widths_and_byte_orders_have_labels() {
    let many = [
        X86,
        ARM,
        "aarch64-linux-gnu",
        "s390x-linux-gnu",
        "powerpc64-linux-musl",
        "arm-linux-musl",
        "i686-linux-gnu",
    ];
    assert_eq!(label(&many, &["musl"]), "musl only");
    assert_eq!(label(&many, &["aarch64"]), "aarch64 only");
    assert_eq!(label(&many, &[ARM]), "aarch64-linux-musl only");
    assert_eq!(label(&many, &["s390x", "powerpc64"]), "big-endian only");
    assert_eq!(label(&many, &["s390x"]), "s390x only");
    assert_eq!(label(&many, &["arm-", "i686"]), "32-bit only");
    assert_eq!(label(&many[..4], &["s390x"]), "big-endian only (s390x)");
}

#[test]
fn a_cell_that_did_not_run_is_no_evidence() {
    let results = run(1, &THREE, &["release"], |_, cell| {
        match cell.target.as_str() {
            X86 => cell.status = Status::Skipped,
            _ => misprint(cell, b"1\n", b"2\n"),
        }
    });
    assert_eq!(
        label_of(&results),
        "everywhere it was judged (only musl ran)"
    );
}

#[test]
fn an_architecture_and_a_libc_that_coincide_are_both_named() {
    let mixed = ["x86_64-linux-gnu", ARM, RISCV];
    assert_eq!(label(&mixed, &["x86_64"]), "x86_64 with glibc only");
    assert_eq!(label(&mixed, &["musl"]), "all but x86_64 with glibc");
}

#[test]
fn char_is_named_only_after_a_rebuild_with_the_other_sign() {
    for (failing, wanted) in [
        (&[ARM, RISCV][..], "where char is unsigned"),
        (&[X86], "where char is signed"),
        (&[ARM], "aarch64 only"),
    ] {
        let results = run(1, &THREE, &["release"], |_, cell| {
            if failing.contains(&cell.target.as_str()) {
                misprint(cell, b"1\n", b"2\n");
                cell.detail.char_sign_matters = true;
            }
        });
        assert_eq!(label_of(&results), wanted);
    }
}

#[test]
fn messages_in_another_order_are_one_failure() {
    let results = run(1, &THREE, &["release"], |_, cell| {
        misprint(cell, b"1\n", b"2\n");
        cell.detail.stderr = if cell.target == X86 {
            "a 0x1\nb\n"
        } else {
            "b\na 0x2\n"
        }
        .into();
    });
    assert_eq!(label_of(&results), "everywhere (only musl ran)");
}

#[test]
fn unequal_failures_are_told_apart_under_one_label() {
    let results = run(1, &[X86, "aarch64-linux-gnu"], &["release"], |_, cell| {
        misprint(cell, b"1\n", cell.target.clone().as_bytes());
    });
    assert_eq!(
        label_of(&results),
        ["everywhere, in several ways"; 2].join(" | ")
    );
}

#[test]
fn two_equal_groups_are_both_named() {
    let results = run(1, &[X86, ARM], &["release"], |_, cell| {
        (cell.status, cell.reason) = (Status::Failed, Some(Reason::Diverged));
        cell.detail.stdout = cell.target.clone();
    });
    assert_eq!(label_of(&results), "diverged: x86_64 against aarch64");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_place_is_singled_out_unless_another_passed(ways in prop::collection::vec((0..5usize, 0..3u8), 6)) {
        use Status::*;
        let mut results = run(1, &THREE, &["debug", "release"], |_, _| {});
        for (cell, (status, output)) in results.cells.iter_mut().zip(ways) {
            misprint(cell, b"wanted", &[output]);
            cell.status = [Failed, Error, Flaky, Xfailed, Skipped][status];
        }
        let labels = label_of(&results).replace("(only musl ran)", "");
        prop_assert!(!labels.contains("only") && !labels.contains("all but"), "{labels}");
    }
}
