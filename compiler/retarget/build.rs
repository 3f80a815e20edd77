//! Compiles the shim around FileCheck, for which LLVM has no C interface.

use std::env;
use std::process::Command;

const SHIM: &str = "src/file_check/shim.cpp";

fn main() {
    println!("cargo::rerun-if-changed={SHIM}");
    let mut build = cc::Build::new();
    build.cpp(true).file(SHIM);
    // Warnings about LLVM's own headers are of no use here.
    build.flag("-isystem").flag(llvm_config("--includedir"));
    for flag in llvm_config("--cxxflags").split_whitespace() {
        if flag.starts_with("-D") || flag.starts_with("-f") || flag.starts_with("-std") {
            build.flag(flag);
        }
    }
    build.compile("file_check_shim");
}

fn llvm_config(question: &str) -> String {
    let program = env::var_os("DEP_LLVM_22_CONFIG_PATH").expect("llvm-sys names its llvm-config");
    let output = Command::new(program).arg(question).output();
    let output = output.expect("llvm-config starts");
    assert!(output.status.success(), "llvm-config {question} failed");
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}
