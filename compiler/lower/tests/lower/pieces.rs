use std::collections::HashSet;

use trimaran_lower::{Piece, split};

use crate::whole;

const PIECE_SIZE: usize = 1_000;

/// One file of functions that each have types, closures and instances of their own.
fn program(functions: usize) -> String {
    let function = |n| {
        format!(
            "struct S{n} {{ name: String, size: i64 }}
             fn f{n}(by: i64) -> i64 {{
                 let all = (0..by).map(|size| S{n} {{ name: \"{{size}}\", size }});
                 let kept = all.filter(|it| it.size % {n} == 0);
                 kept[0].size / by // end of {n}.
             }}\n"
        )
    };
    let calls: String = (1..=functions).map(|n| format!("f{n}(9);")).collect();
    (1..=functions).map(function).collect::<String>() + &format!("fn main() {{ {calls} }}")
}

/// The pieces other than the root, as text.
fn pieces(source: &str) -> HashSet<String> {
    let (_, pieces) = split(whole(source), PIECE_SIZE);
    pieces.iter().map(|piece| format!("{piece:?}")).collect()
}

#[test]
fn a_small_program_is_one_piece() {
    assert!(pieces(&program(1)).is_empty());
}

#[test]
fn an_edit_anywhere_in_one_file_changes_few_pieces() {
    let source = program(100);
    let before = pieces(&source);
    assert!(before.len() >= 15);
    let mut changed = Vec::new();
    for n in (1..=100).step_by(7) {
        let edit = format!("\n+ [(by, \"new\")].map(|it| it.0).len() // end of {n}.");
        let after = pieces(&source.replace(&format!("// end of {n}."), &edit));
        changed.push(after.difference(&before).count());
    }
    // Now and then an edit moves a cut, and with it the cuts near it.
    changed.sort_unstable();
    assert_eq!(changed[changed.len() / 2], 1, "{changed:?}");
    assert!(
        changed.iter().sum::<usize>() <= 2 * changed.len(),
        "{changed:?}"
    );
}

#[test]
fn a_long_table_is_in_one_piece_only() {
    let table = format!("const TABLE: [i64] = [{}];", "7, ".repeat(300));
    let source = table + &program(30).replace("/ by", "/ TABLE[by]");
    let (_, pieces) = split(whole(&source), PIECE_SIZE);
    let has_table = |piece: &&Piece| format!("{:?}", piece.statics).contains("7, 7, 7");
    assert!(pieces.len() > 3);
    assert_eq!(pieces.iter().filter(has_table).count(), 1);
}
