//! Emits triple-agnostic LLVM IR from lowered Tri.
