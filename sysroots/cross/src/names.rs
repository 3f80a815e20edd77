//! How build systems spell a target.

use trimaran_targets::{Kernel, Target};

/// A target's names in build systems.
pub trait Names {
    /// The name for `rustc --target`.
    fn rust_triple(&self) -> String;
    /// `GOOS` and `GOARCH`.
    fn go_platform(&self) -> (&'static str, &'static str);
    /// What `uname -m` prints on Linux.
    fn uname_machine(&self) -> &'static str;
    /// Meson's `cpu_family`.
    fn meson_cpu_family(&self) -> &'static str;
}

impl Names for Target {
    fn rust_triple(&self) -> String {
        let row = self.architecture;
        let system = match self.system().kernel {
            Kernel::Linux => self.system().llvm,
            Kernel::Nt => "pc-windows-gnu",
            Kernel::Darwin => "apple-darwin",
            Kernel::Wasi => "wasip1",
        };
        let name = row.name.replace("riscv64", "riscv64gc");
        format!("{name}-{system}{}", row.abi_suffix)
    }

    fn go_platform(&self) -> (&'static str, &'static str) {
        let os = match self.system().kernel {
            Kernel::Linux => "linux",
            Kernel::Nt => "windows",
            Kernel::Darwin => "darwin",
            Kernel::Wasi => "wasip1",
        };
        let architecture = match self.architecture.name {
            "x86_64" => "amd64",
            "aarch64" => "arm64",
            "powerpc64le" => "ppc64le",
            "armv7" => "arm",
            "i686" => "386",
            "wasm32" => "wasm",
            name => name,
        };
        (os, architecture)
    }

    fn uname_machine(&self) -> &'static str {
        match self.architecture.name {
            "powerpc64le" => "ppc64le",
            "armv7" => "armv7l",
            name => name,
        }
    }

    fn meson_cpu_family(&self) -> &'static str {
        match self.architecture.name {
            "powerpc64le" => "ppc64",
            "armv7" => "arm",
            "i686" => "x86",
            name => name,
        }
    }
}
