//! Named pipes, which cannot lead from one machine to the other.

use super::{Board, case};

#[test]
fn a_pipe_in_a_folder_is_copied_and_one_that_an_argument_names_is_refused() {
    let board = Board::start();
    let body = r#"struct stat status;
        if (argc > 2) return stat(argv[1], &status) || !S_ISFIFO(status.st_mode);
        return stat("in/old", &status) || !S_ISFIFO(status.st_mode) || mkfifo("in/new", 0600);"#;
    let project = board.project("", &[("a.c", &case("", body))]);
    let script = "mkdir in && mkfifo in/old &&
        trimaran exec --target aarch64 -- sh -c '$CC a.c && ./a.out in && ./a.out in/new again' &&
        test -p in/old && test -p in/new";
    project.shell(script).exits(0);

    for argument in ["in/old", "--from=$PWD/in/old", "<(echo text)"] {
        let script = format!("bash -c 'trimaran run a.out -- {argument}'");
        let ran = project.shell(&script).exits(2);
        ran.says("is a pipe or a socket of this machine's");
    }
    board.becomes_clean();
}
