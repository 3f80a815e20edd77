//! Links the binary at a fixed address.
//!
//! LLVM has some 175,000 pointers that a position-independent binary must relocate, and so copy,
//! each time that it or one of its helpers starts.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-arg-bins=-no-pie");
}
