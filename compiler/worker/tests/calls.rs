//! A handler's panic or hang costs one call.

use std::time::Duration;
use std::{env, thread};

use trimaran_process::Launcher;
use trimaran_worker::{
    Backend, Checked, Compiled, Error, FileCheck, Finding, Ir, Part, Refusal, Retarget, Symbols,
    Workers,
};

const WORKER: &str = "__worker";

fn main() {
    match env::args().nth(1).as_deref() {
        Some(WORKER) => trimaran_worker::serve_with(NoLlvm, handle).unwrap(),
        // Test runners ask for a list first.
        Some("--list") if env::args().any(|arg| arg == "--ignored") => {}
        Some("--list") => println!("calls: test"),
        _ => check_calls(),
    }
}

fn handle(request: &[u8]) -> Vec<u8> {
    match request {
        b"panic" => panic!("as asked"),
        b"hang" => loop {
            thread::park();
        },
        _ => request.to_ascii_uppercase(),
    }
}

fn check_calls() {
    let workers = Workers::new(Launcher {
        program: env::current_exe().unwrap(),
        subcommand: WORKER,
    });
    let call = |request: &[u8]| workers.call(request, Duration::from_secs(60));
    assert!(call(b"panic").unwrap_err().stderr().contains("as asked"));
    assert_eq!(call(b"a\0\xff").unwrap(), b"A\0\xff");
    let hung = workers.call(b"hang", Duration::from_millis(50));
    assert!(matches!(hung, Err(Error::TimedOut(_))), "{hung:?}");
    assert_eq!(call(b"again").unwrap(), b"AGAIN");
}

struct NoLlvm;

impl Backend for NoLlvm {
    fn retarget(&mut self, _: Ir, _: &Retarget, _: Option<&Part>) -> Result<Compiled, Refusal> {
        unreachable!()
    }
    fn lint(&mut self, _: Ir) -> Result<Vec<Finding>, Refusal> {
        unreachable!()
    }
    fn symbols(&mut self, _: Ir) -> Result<Symbols, Refusal> {
        unreachable!()
    }
    fn text(&mut self, _: Ir) -> Result<String, Refusal> {
        unreachable!()
    }
    fn file_check(&mut self, _: &FileCheck, _: &[u8]) -> Result<Checked, Refusal> {
        unreachable!()
    }
}
