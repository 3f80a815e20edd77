//! Cargo's target, linker and runner.
//!
//! Cargo takes flags from the first of four places that has any, so flags given in one of those
//! would hide the user's or be hidden by them. They are added by scripts around rustc and rustdoc
//! instead, and only where these compile for the target.

use std::ffi::OsString;

use trimaran_cache::Digest;
use trimaran_process::shell_line;
use trimaran_targets::Target;

use crate::{Environment, Inherited, Toolchain, WriteError, first_set};

pub(crate) fn set_up(
    toolchain: &Toolchain,
    inherited: &Inherited,
    environment: &mut Environment,
) -> Result<(), WriteError> {
    let triple = toolchain.target.rust_triple();
    let prefix = format!("CARGO_TARGET_{}", triple.to_uppercase().replace('-', "_"));
    let flags = shell_line(flags(&toolchain.target));
    environment.set("CARGO_BUILD_TARGET", &triple);

    // Cargo does not see the flags, but it builds again when the linker has another name. rustc
    // tells from the end of that name which arguments the linker takes.
    let digest = Digest::of(flags.as_bytes()).to_string();
    let linker = format!("rust-{}-cc", &digest[..8]);
    let linker = environment.write_alias(&linker, &[&toolchain.cc])?;
    environment.set(format!("{prefix}_LINKER"), linker);

    if let Some(words) = toolchain.emulator_words() {
        let script = environment.write_alias("emulator", words)?;
        let runner = environment.plain_word("emulator", &script)?;
        environment.set(format!("{prefix}_RUNNER"), runner);
    }
    if flags.is_empty() {
        return Ok(());
    }
    let adding_flags = |command: Option<&OsString>| {
        let command = shell_line(command);
        format!(
            "for word; do\n    case $word in {triple} | --target={triple}) \
             exec {command} \"$@\" {flags} ;; esac\ndone\nexec {command} \"$@\""
        )
    };
    let wrapper = first_set(inherited, &["RUSTC_WRAPPER", "CARGO_BUILD_RUSTC_WRAPPER"]);
    let wrapper = environment.write_script("rustc-wrapper", &adding_flags(wrapper))?;
    environment.set("RUSTC_WRAPPER", wrapper);
    let usual = OsString::from("rustdoc");
    let rustdoc = first_set(inherited, &["RUSTDOC", "CARGO_BUILD_RUSTDOC"]).or(Some(&usual));
    let rustdoc = environment.write_script("rustdoc", &adding_flags(rustdoc))?;
    environment.set("RUSTDOC", rustdoc);
    Ok(())
}

fn flags(target: &Target) -> Vec<String> {
    let mut flags = Vec::new();
    // The C compiler brings musl and its start files, which would clash with Rust's own copy.
    if target.system().ships_static {
        flags.push("-Clink-self-contained=no".to_owned());
        // For some architectures Rust would ask for musl's dynamic loader, which is not there.
        flags.push("-Ctarget-feature=+crt-static".to_owned());
    }
    if let Some(cpu) = &target.cpu {
        flags.push(format!("-Ctarget-cpu={cpu}"));
    }
    if !target.features.is_empty() {
        flags.push(format!("-Ctarget-feature={}", target.features.join(",")));
    }
    flags
}
