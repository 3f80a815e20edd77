//! A `trimaran run` that waits for a debugger.

use std::io::{BufRead, BufReader, Lines};
use std::net::TcpListener;
use std::process::{Child, ChildStderr, Output, Stdio};

use crate::project::Project;

/// gdb would wait only two seconds for each answer, and QEMU may be slow to start.
pub const PATIENT: &str = "set remotetimeout 600";

pub struct Debuggee {
    pub port: u16,
    offered: String,
    run: Child,
    /// Stays open, for what the run still has to say.
    _stderr: Lines<BufReader<ChildStderr>>,
}

impl Debuggee {
    /// Returns once `run` with these arguments listens.
    pub fn start(project: &Project, arguments: &str) -> Debuggee {
        loop {
            let free = TcpListener::bind("127.0.0.1:0").and_then(|it| it.local_addr());
            let port = free.unwrap().port();
            let mut run = project.trimaran(&format!("run {arguments} --gdb {port}"));
            let run = run.stdout(Stdio::piped()).stderr(Stdio::piped());
            let mut run = run.spawn().unwrap();
            let mut stderr = BufReader::new(run.stderr.take().unwrap()).lines();
            let mut said = String::new();
            while let Some(Ok(line)) = stderr.next() {
                if let Some((_, offered)) = line.split_once("waiting for a debugger: ") {
                    return Debuggee {
                        port,
                        offered: offered.to_owned(),
                        run,
                        _stderr: stderr,
                    };
                }
                said += &line;
            }
            run.wait().unwrap();
            // Another process may have taken the port in the meantime.
            assert!(said.contains("Address already in use"), "{said}");
        }
    }

    /// The shell line that `run` offered, followed by gdb's commands.
    pub fn gdb(&self, commands: &[&str]) -> String {
        let commands = commands.iter().map(|command| format!(" -ex '{command}'"));
        let commands: String = commands.collect();
        format!("{} -nx -batch -iex '{PATIENT}'{commands}", self.offered)
    }

    pub fn wait(self) -> Output {
        self.run.wait_with_output().unwrap()
    }
}
