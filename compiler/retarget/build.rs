//! Compiles the shims around what LLVM and lld have no C interface for, and links lld.

use std::env;
use std::process::Command;

const SHIMS: [&str; 3] = [
    "src/file_check/shim.cpp",
    "src/lld/shim.cpp",
    "src/prune/shim.cpp",
];

fn main() {
    for shim in SHIMS {
        println!("cargo::rerun-if-changed={shim}");
    }
    let mut build = cc::Build::new();
    build.cpp(true).files(SHIMS);
    // Warnings about LLVM's own headers are of no use here.
    build.flag("-isystem").flag(llvm_config("--includedir"));
    for flag in llvm_config("--cxxflags").split_whitespace() {
        if flag.starts_with("-D") || flag.starts_with("-f") || flag.starts_with("-std") {
            build.flag(flag);
        }
    }
    build.compile("shims");

    println!(
        "cargo::rustc-link-search=native={}",
        llvm_config("--libdir")
    );
    println!("cargo::rustc-link-lib=static:-bundle=lldELF");
    println!("cargo::rustc-link-lib=static:-bundle=lldCommon");
}

fn llvm_config(question: &str) -> String {
    let program = env::var_os("DEP_LLVM_22_CONFIG_PATH").expect("llvm-sys names its llvm-config");
    let output = Command::new(program).arg(question).output();
    let output = output.expect("llvm-config starts");
    assert!(output.status.success(), "llvm-config {question} failed");
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}
