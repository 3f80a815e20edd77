//! The real binary, with real LLVM, drivers and QEMU. `./dev test` installs what these need.
//!
//! They are one test binary, because each one that is linked costs seconds.

mod project;

mod init;
mod ir;
mod matrix;
mod reports;
mod shards;
