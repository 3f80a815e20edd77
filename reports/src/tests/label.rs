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
    assert_eq!(label(&THREE, &["linux"]), "everywhere");
    assert_eq!(label(&THREE, &["release"]), "release only");
    assert_eq!(label(&THREE, &["riscv64"]), "riscv64 only");
    assert_eq!(label(&THREE, &["x86_64"]), "x86_64 only");
    assert_eq!(label(&THREE, &[ARM, RISCV]), "where char is unsigned");
    assert_eq!(
        label(&THREE, &["riscv64-linux-musl release"]),
        "riscv64 only, release only"
    );
    assert_eq!(label(&THREE, &[X86, ARM]), format!("{X86}, {ARM}"));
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
    assert_eq!(label_of(&results), "everywhere");
}

#[test]
fn unequal_failures_are_told_apart() {
    let results = run(1, &THREE, &["release"], |_, cell| {
        match cell.target.as_str() {
            X86 => misprint(cell, b"1\n", b"3\n"),
            _ => misprint(cell, b"1\n", b"2\n"),
        }
    });
    assert_eq!(label_of(&results), "x86_64 only | where char is unsigned");
}
