//! `CC` and its kin, for the target and for the machine that builds.

use std::ffi::OsString;

use crate::{Environment, Inherited, Toolchain, WriteError, first_set};

pub(crate) fn set_up(
    toolchain: &Toolchain,
    inherited: &Inherited,
    environment: &mut Environment,
) -> Result<(), WriteError> {
    let rust_triple = toolchain.target.rust_triple();
    for (variable, name, program) in [
        ("CC", "cc", &toolchain.cc),
        ("CXX", "c++", &toolchain.cxx),
        ("AR", "ar", &toolchain.ar),
        ("RANLIB", "ranlib", &toolchain.ranlib),
    ] {
        let for_target = environment.plain_word(name, program)?;
        environment.set(variable, &for_target);
        // Rust's `cc` crate takes `HOST_CC` for a target that is the host, unless this is set.
        let in_name = rust_triple.replace('-', "_");
        environment.set(format!("{variable}_{in_name}"), for_target);

        // These are the names in autoconf and Meson, the `cc` crate, Kbuild, and many makefiles.
        let own_names = [
            format!("{variable}_FOR_BUILD"),
            format!("HOST_{variable}"),
            format!("HOST{variable}"),
            format!("BUILD_{variable}"),
        ];
        let chosen = first_set(inherited, &own_names.each_ref().map(String::as_str));
        let own = chosen.cloned().unwrap_or_else(|| OsString::from(name));
        for own_name in own_names {
            if first_set(inherited, &[&own_name]).is_none() {
                environment.set(own_name, &own);
            }
        }
    }
    Ok(())
}
