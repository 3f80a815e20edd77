//! Keeps LLVM in worker processes, so that its aborts cost one job.
