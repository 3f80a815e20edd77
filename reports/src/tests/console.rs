use super::*;
use crate::console::render;

pub fn plain(results: &Results) -> String {
    anstream::adapter::strip_str(&render(results, false)).to_string()
}

fn crash(cell: &mut Cell) {
    cell.status = Status::Failed;
    cell.reason = Some(Reason::Signal);
    cell.detail.phase = Some(Phase::Run);
    cell.detail.message = "killed by SIGSEGV".into();
    cell.detail.stderr = format!("{}: bad pointer 0x{:x}\n", cell.case, cell.target.len());
}

#[test]
fn every_kind_of_failure_is_told() {
    insta::assert_snapshot!(plain(&fixture()));
}

#[test]
fn a_large_run_with_a_broken_runtime_stays_short() {
    let architectures = ["x86_64", "aarch64", "riscv64", "s390x", "arm", "i686"];
    let targets =
        architectures.map(|name| [format!("{name}-linux-musl"), format!("{name}-linux-gnu")]);
    let targets: Vec<&str> = targets.iter().flatten().map(String::as_str).collect();
    let results = run(
        1000,
        &targets,
        &["debug", "release"],
        |number, cell| match number {
            7 if cell.profile == "release" => misprint(cell, b"1\n", b"2\n"),
            300.. if cell.target.ends_with("gnu") => crash(cell),
            _ => {}
        },
    );
    insta::assert_snapshot!(plain(&results));
}

#[test]
fn hundreds_of_different_failures_are_cut_short_unless_verbose() {
    let results = run(500, &THREE, &["release"], |number, cell| {
        misprint(cell, number.to_string().as_bytes(), b"?")
    });
    let brief = plain(&results);
    assert_eq!(brief.matches("reproduce:").count(), 40);
    assert!(brief.contains("460 failures not told in full"));
    assert_eq!(render(&results, true).matches("reproduce:").count(), 500);
}

#[test]
fn cases_that_print_different_reasons_are_told_apart() {
    let results = run(10, &THREE, &["release"], |number, cell| {
        (cell.status, cell.reason) = (Status::Failed, Some(Reason::Exit));
        cell.detail.message = "exited with 1, but should exit with 0".into();
        cell.detail.stdout = format!("check {} failed\n", number.min(5));
    });
    let told = plain(&results);
    for check in 0..=5 {
        assert_eq!(told.matches(&format!("check {check} failed")).count(), 1);
    }
    assert_eq!(told.matches("likewise:").count(), 1);
}

#[test]
fn the_grid_groups_cases_by_suite_and_folder() {
    let cases = [
        ("exec", "tests/a/z.c"),
        ("exec", "top.c"),
        ("exec", "tests/a/b/deep.c"),
        ("exec", "tests/a/a.tri::x/y"),
        ("unit", "tests/a/z.c"),
    ];
    let results = run(5, &[X86], &["release"], |number, cell| {
        (cell.suite, cell.case) = (cases[number].0.into(), cases[number].1.into());
    });
    let wanted = "
              x86_64-linux-musl
exec:
  top.c       ok
exec: tests/a/
  a.tri::x/y  ok
  z.c         ok
exec: tests/a/b/
  deep.c      ok
unit: tests/a/
  z.c         ok
";
    assert!(plain(&results).starts_with(wanted), "{}", plain(&results));
}

#[test]
fn a_large_grid_counts_by_folder_while_that_is_short() {
    let in_folders = |folders: usize| {
        plain(&run(1000, &[X86], &["release"], |number, cell| {
            cell.case = format!("f{}/{number}.c", number % folders);
            if number == 1 {
                crash(cell);
            }
        }))
    };
    let (few, many) = (in_folders(2), in_folders(500));
    assert!(
        few.contains("f0/\n  500 cases  ok\nf1/\n  1.c        FAIL\n  499 cases  ok\n"),
        "{few}"
    );
    assert!(
        many.contains("f1/\n  1.c      FAIL\n999 cases  ok\n"),
        "{many}"
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn users_text_is_harmless(bytes in awkward_bytes()) {
        let results = run_full_of(&bytes);
        // Only Trimaran's own colours are taken out, so that any other escape is still there.
        let mut text = render(&results, false);
        for code in ["0", "1", "2", "31", "32", "33", "36"] {
            text = text.replace(&format!("\x1b[{code}m"), "");
        }
        assert_harmless(&text);
    }
}
