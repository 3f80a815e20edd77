//! What the checker refuses of tasks, and what only the interpreter has. The corpus has the rest.

use trimaran_tri::Ending;

use crate::run::{check, errors, eval, output};

fn program(items: &str, body: &str) -> String {
    format!("use std::task::{{channel, spawn}};\n{items}\nfn main() {{ {body} }}")
}

#[test]
fn a_task_that_is_plainly_never_joined_is_refused() {
    for body in [
        "spawn(|| 1);",
        "let _ = spawn(|| 1);",
        "let _task = spawn(|| 1);",
        "for n in 0..2 { let task = spawn(|| n); }",
        "spawn(|| { spawn(|| 1); }).join();",
    ] {
        let found = errors(&program("", body));
        assert_eq!(found, ["this task is never joined"], "{body}");
    }
    let handed_on = "let task = spawn(|| 1); print(spawn(|| task.join()).join());";
    assert_eq!(output(&program("", handed_on)), "1");
}

#[test]
fn a_constant_must_not_show_how_often_it_is_computed() {
    for (value, verb) in [
        ("loud()", "print"),
        ("[1].map(|n| loud())[0]", "print"),
        ("std::time::now().as_secs()", "use the system"),
        ("abs(1) as i64", "call C"),
        ("[1].par_map(|n| n)[0]", "use tasks, channels or `par_map`"),
    ] {
        let items = format!(
            "extern \"C\" {{ fn abs(n: i32) -> i32; }}
            fn loud() -> i64 {{ print(1); 1 }}
            const INNER: i64 = {value};
            const OUTER: i64 = INNER + 1;"
        );
        assert_eq!(
            errors(&program(&items, "[1].par_map(|n| n + OUTER);")),
            [format!(
                "the constant `INNER` cannot {verb} in a program with tasks or `par_map`"
            )]
        );
    }
    let quiet = "const COUNT: i64 = std::env::args().len();";
    assert_eq!(
        output(&program(quiet, "print(spawn(|| COUNT).join());")),
        "2"
    );
    let loud = "const ONE: i64 = { print(0); 1 };";
    assert_eq!(output(&program(loud, "print(ONE + ONE);")), "02");
}

#[test]
fn a_closure_that_changes_a_capture_stays_on_its_thread() {
    for call in ["spawn(|| n += 1).join();", "[1].par_map(|x| n += x);"] {
        let found = errors(&program("", &format!("let mut n = 0; {call} print(n);")));
        assert!(found.len() == 1 && found[0].contains("`n`"), "{found:?}");
    }
}

#[test]
fn a_handle_has_nothing_to_show_or_compare() {
    for body in [
        "print(channel::<i64>(1).0);",
        "print([channel::<i64>(1)]);",
        "let t = spawn(|| 1); print(t < t);",
    ] {
        let found = errors(&program("", body));
        assert!(found.len() == 1 && !found[0].contains("Ptr"), "{found:?}");
    }
}

#[test]
fn fuel_ends_a_task_and_endless_spawning() {
    for body in ["spawn(|| loop {}).join();", "spawn(main).join();"] {
        let checked = check(&program("", body)).unwrap();
        let run = eval(&checked, Some(100_000)).unwrap();
        assert_eq!(run.ending, Ending::OutOfFuel, "{body}");
    }
}

#[test]
fn a_panic_in_main_does_not_wait_for_a_task_that_is_in_the_system() {
    let body = "use std::time::{Duration, sleep};
        let (sender, receiver) = channel::<()>(0);
        let task = spawn(|| { sender.send(()); sleep(Duration::from_secs(100_000)); });
        receiver.recv();
        assert(false);
        task.join();";
    let run = eval(&check(&program("", body)).unwrap(), None).unwrap();
    assert!(matches!(run.ending, Ending::Panicked(_)));
}
