//! Lets pkg-config see the target's libraries, and none of this machine's.

use std::env;
use std::ffi::OsString;

use trimaran_process::shell_line;
use trimaran_sysroots::Sysroot;

use crate::{Environment, Inherited, Toolchain, WriteError, first_set};

const SEARCH_VARIABLES: [&str; 3] = [
    "PKG_CONFIG_LIBDIR",
    "PKG_CONFIG_PATH",
    "PKG_CONFIG_SYSROOT_DIR",
];

pub(crate) fn set_up(
    toolchain: &Toolchain,
    inherited: &Inherited,
    environment: &mut Environment,
) -> Result<(), WriteError> {
    // A folder with no `.pc` files stands in for none, since an empty list may mean the default.
    let root = toolchain.sysroot.as_deref().unwrap_or(environment.folder());
    let sysroot = Sysroot::new(root.to_owned(), &toolchain.target);
    let mut folders = sysroot.library_folders();
    folders.extend(["usr/share", "share"].map(|folder| sysroot.path.join(folder)));
    let folders = folders.iter().map(|folder| folder.join("pkgconfig"));
    // The `.pc` files of a root file system name `/usr`. Those of a prefix name the prefix itself.
    let before_paths = if sysroot.is_root_file_system() {
        sysroot.path.clone().into_os_string()
    } else {
        OsString::new()
    };
    let values = [
        env::join_paths(folders).unwrap_or_else(|_| environment.folder().into()),
        OsString::new(),
        before_paths,
    ];
    for (name, value) in SEARCH_VARIABLES.into_iter().zip(values) {
        environment.set(name, value);
    }
    // Rust's `pkg-config` crate refuses to answer for another target without this.
    environment.set("PKG_CONFIG_ALLOW_CROSS", "1");

    let script = environment.write_script("build-pkg-config", &for_build_machine(inherited))?;
    let own = environment.plain_word("build-pkg-config", &script)?;
    for name in ["PKG_CONFIG_FOR_BUILD", "HOST_PKG_CONFIG"] {
        if first_set(inherited, &[name]).is_none() {
            environment.set(name, &own);
        }
    }
    Ok(())
}

/// A script that runs pkg-config as the caller would have.
fn for_build_machine(inherited: &Inherited) -> String {
    let restore = |name: &str| match first_set(inherited, &[name]) {
        Some(value) => format!("export {name}={}\n", shell_line([value])),
        None => format!("unset {name}\n"),
    };
    SEARCH_VARIABLES.map(restore).concat() + "exec pkg-config \"$@\""
}
