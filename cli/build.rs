//! Links the binary so that it, and each of its helpers, starts quickly.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // LLVM has some 175,000 pointers that a position-independent binary must relocate, and so copy.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // Its static constructors would otherwise lie on as many pages as there are of them.
    println!("cargo::rustc-link-arg-bins=-Wl,-z,keep-text-section-prefix");
}
