//! The real binary, with real LLVM, drivers and QEMU. `./dev test` installs what these need.
//!
//! They are one test binary, because each one that is linked costs seconds.

mod project;
mod projects;

mod action;
mod c_back_end;
mod cache;
mod checks;
mod corpus;
mod cross;
mod debuggee;
mod debugger;
mod drivers;
mod examples;
mod faults;
mod fmt;
mod front_ends;
mod fuzz;
mod init;
mod ir;
mod last_failed;
mod linking;
mod lsp;
mod manual;
mod matrix;
mod panics;
mod programs;
mod reachable;
mod release;
mod remote;
mod reports;
mod rerun;
mod runtime;
mod settings;
mod setup;
mod shards;
mod ssh;
mod suites;
mod sysroots;
mod targets;
mod tasks;
mod tri;
mod variants;
mod verdicts;
mod wasi;
mod watch;
mod wine;
