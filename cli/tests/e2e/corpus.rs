//! Tri's promise: a program ends the same way on every target, in every profile and in the
//! interpreter.

use crate::project::{NATIVE, Project};

#[test]
fn every_program_agrees_everywhere() {
    let corpus = Project::copy_of("compiler/corpus");
    let ran = corpus.matrix("").exits(0);

    // Counting the expected files shows that the config's patterns leave no program out.
    let expected = corpus.shell("find . -name '*.expected' -o -name expected.txt");
    let programs = expected.exits(0).stdout.lines().count();
    assert!(programs >= 100);
    assert_eq!(ran.cells().len(), programs * 3 * 2);
    assert!(ran.cells().iter().all(|cell| cell["status"] == "passed"));
}

#[test]
fn every_program_agrees_when_it_is_split_into_tiny_pieces() {
    let corpus = Project::copy_of("compiler/corpus").env("TRIMARAN_TRI_PIECE_SIZE", "150");
    let ran = corpus.matrix(&format!("{NATIVE} -v")).exits(0);
    assert!(ran.cells().len() >= 200);
    assert!(ran.cells().iter().all(|cell| cell["status"] == "passed"));
    assert!(ran.said().matches(".generated.2.ll").count() >= 100);
}

#[test]
fn the_interpreter_is_really_asked() {
    let corpus = Project::copy_of("compiler/corpus");
    // The interpreter is given another name for the program, so only it can object to this.
    let source = "use std::env;\nfn main() { eprintln(env::args()[0]); }";
    corpus.write("basics/own_name.tri", source);
    corpus.write("basics/own_name.expected", "");
    corpus
        .matrix(&format!("{NATIVE} --filter '*own_name*'"))
        .exits(1)
        .judges("basics/own_name.tri", &["failed:output"]);
}

#[test]
fn the_examples_pass_their_own_tests() {
    for example in ["json", "grep", "raytracer"] {
        let project = Project::copy_of(&format!("examples/tri/{example}"));
        let tests = project.shell("cat *.tri").stdout.matches("#[test]").count();
        let ran = project
            .with_results(&format!("test {NATIVE} --profile debug"))
            .exits(0);
        assert_eq!(ran.cells().len(), tests, "{example}");
    }
}

#[test]
fn slicing_is_not_quadratic() {
    // With copies, this would move terabytes and run out of time.
    let corpus = Project::copy_of("compiler/corpus/slices");
    let source = corpus.read("idioms.tri").replace("20_000", "1_000_000");
    corpus.write("idioms.tri", source);
    for command in ["run --release", "eval"] {
        let ran = corpus.shell(&format!("timeout 120 trimaran {command} idioms.tri"));
        assert_eq!(
            ran.exits(0).stdout,
            "1249975000\n125000\n1000000\n39000000\n"
        );
    }
}

#[test]
fn a_short_slice_does_not_keep_a_huge_array_alive() {
    // The arrays come to 2 GB.
    let source = "fn main() {
        let kept = (0..100).map(|n| [n as u8; 20_000_000][1000..2000]);
        println(kept.map(|part| part[999] as i64).sum());
    }";
    let project = Project::new(&[("a.tri", source)]);
    project.run("build a.tri --release -o a").exits(0);
    assert_eq!(
        project.shell("ulimit -v 800000; ./a").exits(0).stdout,
        "4950\n"
    );
}
