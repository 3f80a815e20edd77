//! How build systems spell a target.

use crate::{Kernel, Target};

impl Target {
    /// The name for `rustc --target`.
    pub fn rust_triple(&self) -> String {
        if let Some(board) = self.board() {
            return board.rust.to_owned();
        }
        let row = self.architecture;
        let system = match self.system().kernel {
            Kernel::Linux | Kernel::None => self.system().llvm,
            Kernel::Nt => "pc-windows-gnu",
            Kernel::Darwin => "apple-darwin",
            Kernel::Wasi => "wasip1",
        };
        format!("{}-{system}{}", row.rust, row.abi_suffix)
    }

    /// `GOOS` and `GOARCH`. Go refuses a pair that it cannot build for.
    pub fn go_platform(&self) -> (&'static str, &'static str) {
        let os = match self.system().kernel {
            Kernel::Linux => "linux",
            Kernel::Nt => "windows",
            Kernel::Darwin => "darwin",
            Kernel::Wasi => "wasip1",
            Kernel::None => "none",
        };
        (os, self.architecture.go)
    }
}
