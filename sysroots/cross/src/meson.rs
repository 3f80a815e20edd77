//! Meson's cross file.

use std::path::Path;

use trimaran_process::shell_line;
use trimaran_targets::Kernel;

use crate::environment::write;
use crate::{Environment, Toolchain, WriteError};

pub(crate) fn set_up(
    toolchain: &Toolchain,
    environment: &mut Environment,
) -> Result<(), WriteError> {
    // Meson's strings cannot hold every character, so the emulator's words go into a script.
    let words = toolchain.emulator_words();
    let emulator = words.map(|words| environment.write_alias("emulator", words));
    let text = text(toolchain, emulator.transpose()?.as_deref());
    write(&environment.meson_cross_file, &text, 0o644)?;
    environment.set("MESON_CROSS_FILE", environment.meson_cross_file.clone());
    Ok(())
}

impl Environment {
    /// Makes a plain `meson setup` take the cross file, for which Meson itself has no variable.
    /// This puts a script before the real `meson` on the `PATH`.
    pub fn wrap_meson(&self, real: &Path) -> Result<(), WriteError> {
        let (real, file) = (shell_line([real]), shell_line([&self.meson_cross_file]));
        let body = format!(
            "if [ \"$1\" = setup ]; then\n    shift\n    set -- setup --cross-file {file} \"$@\"\nfi\n\
             exec {real} \"$@\""
        );
        self.write_script("bin/meson", &body).map(drop)
    }
}

fn text(toolchain: &Toolchain, emulator: Option<&Path>) -> String {
    let target = &toolchain.target;
    let mut lines = vec!["[binaries]".to_owned()];
    let programs = [
        ("c", toolchain.cc.as_path()),
        ("cpp", &toolchain.cxx),
        ("ar", &toolchain.ar),
        ("ranlib", &toolchain.ranlib),
        // Meson 1.3 renamed the second of these to the first.
        ("pkg-config", Path::new("pkg-config")),
        ("pkgconfig", Path::new("pkg-config")),
    ];
    let emulator = emulator.map(|script| ("exe_wrapper", script));
    for (name, program) in programs.into_iter().chain(emulator) {
        lines.push(format!("{name} = ['{}']", program.display()));
    }
    let system = match target.system().kernel {
        Kernel::Linux => "linux",
        Kernel::Nt => "windows",
        Kernel::Darwin => "darwin",
        Kernel::Wasi => "wasi",
        Kernel::None => "none",
    };
    let endian = if target.architecture.big_endian {
        "big"
    } else {
        "little"
    };
    let runs_directly = toolchain.emulator.as_ref().is_some_and(Vec::is_empty);
    lines.extend([
        "\n[host_machine]".to_owned(),
        format!("system = '{system}'"),
        format!("cpu_family = '{}'", target.architecture.meson),
        format!("cpu = '{}'", target.architecture.uname),
        format!("endian = '{endian}'"),
        "\n[properties]".to_owned(),
        format!("needs_exe_wrapper = {}\n", !runs_directly),
    ]);
    lines.join("\n")
}
