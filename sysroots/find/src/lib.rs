//! Finds and installs C drivers, sysroots, picolibc and QEMU.
//!
//! This crate never builds a program, and never knows about cases or Tri.

#![warn(missing_docs)]

mod apt;
pub mod bare_metal;
mod driver;
mod find;
pub mod install;
mod machine;
mod package_manager;
mod packages;
mod picolibc;
pub mod qemu;
mod registry;
mod sysroot;
mod tarball;

pub use driver::{Driver, DriverKind, files_named_by, in_english};
pub use find::{Drivers, Missing};
pub use machine::other_machine;
pub use package_manager::PackageManager;
pub use packages::{Installed, PackageError};
pub use picolibc::Picolibc;
pub use registry::{Registered, Registry, RegistryError};
pub use sysroot::{LIBC_PARTS, Sysroot, Unfit};
