//! Turns anybody's LLVM IR into an object for a target, and lints it.
