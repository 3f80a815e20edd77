//! Tasks end the same way in every run and on every system. The corpus has their rules.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::project::{NATIVE, Project, Ran};

fn corpus_of_tasks(options: &str) -> Ran {
    let corpus = Project::copy_of("compiler/corpus");
    corpus
        .matrix(&format!("--filter 'tasks/*' {options}"))
        .exits(0)
}

fn passed(ran: &Ran) -> usize {
    let cells = ran.cells().iter();
    cells.filter(|cell| cell["status"] == "passed").count()
}

#[test]
fn many_runs_all_end_the_same_way() {
    let ran = corpus_of_tasks("--target x86_64-linux-gnu --profile release --repeat 20");
    assert!(passed(&ran) >= 15);
}

#[test]
fn windows_has_tasks_and_wasi_has_par_map() {
    assert!(
        passed(&corpus_of_tasks(
            "--target x86_64-windows-gnu --profile release"
        )) >= 15
    );
    assert!(passed(&corpus_of_tasks("--target wasm32-wasi --profile release")) >= 2);
}

#[test]
fn a_target_without_threads_refuses_spawn() {
    let project = Project::new(&[("a.tri", "fn main() { std::task::spawn(|| 1).join(); }")]);
    let ran = project.run("build a.tri --target wasm32-wasi").exits(1);
    ran.says("threads").never_says("undefined symbol");
}

#[test]
fn only_a_program_with_tasks_has_their_code() {
    let reads = "fn main() { println(std::io::read_all().bytes().map(|byte| byte / 2)); }";
    let maps = reads.replace(".map(", ".par_map(");
    let project = Project::new(&[("reads.tri", reads), ("maps.tri", &maps)]);
    for (name, has_tasks) in [("reads", false), ("maps", true)] {
        project
            .run(&format!("build {name}.tri {NATIVE} -o {name}"))
            .exits(0);
        let executable = std::fs::read(project.path(name)).unwrap();
        let executable = String::from_utf8_lossy(&executable);
        assert_eq!(executable.contains("tri_task_"), has_tasks, "{name}");
        assert_eq!(executable.contains("pthread_create"), has_tasks, "{name}");
    }
}

#[test]
fn a_task_that_main_is_joining_prints_before_it_ends() {
    let source = "use std::task::spawn;
        use std::time::{Duration, sleep};
        fn main() {
            spawn(|| spawn(|| { println(\"up\"); sleep(Duration::from_secs(600)); }).join()).join();
        }";
    let project = Project::new(&[("server.tri", source)]);
    project
        .run(&format!("build server.tri {NATIVE} -o server"))
        .exits(0);
    for mut command in [
        project.command("./server"),
        project.trimaran("eval server.tri"),
    ] {
        let mut run = command.stdout(Stdio::piped()).spawn().unwrap();
        let first = BufReader::new(run.stdout.take().unwrap()).lines().next();
        run.kill().unwrap();
        run.wait().unwrap();
        assert_eq!(first.unwrap().unwrap(), "up");
    }
}
