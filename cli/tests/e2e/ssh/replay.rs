//! A run that is recorded on another machine.

use super::board::Board;
use crate::project::NATIVE;

#[test]
fn a_run_on_the_board_is_replayed_here() {
    // Only the board has this file.
    let source = r#"fn main() { println(std::fs::exists("/mnt/sshd_config")); panic("stop"); }"#;
    let board = Board::start();
    let project = board.project("", &[("a.tri", source)]);
    let line = format!("run a.tri {NATIVE} --record r");
    assert_eq!(project.run(&line).exits(101).stdout, "true\n");
    assert_eq!(project.run("eval a.tri").stdout, "false\n");
    let replay = project.run("eval a.tri --replay r");
    assert_eq!(replay.exits(101).stdout, "true\n");
}
