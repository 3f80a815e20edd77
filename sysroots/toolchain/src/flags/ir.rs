//! Refuses the flags that would be lost on LLVM IR.

use trimaran_targets::Profile;

use super::{Role, parse};
use crate::Error;

/// The flags of a program whose own code is IR, and what else there is for them to act on.
#[derive(Debug, Clone, Copy)]
pub struct IrFlags<'a> {
    /// The user's flags.
    pub cflags: &'a [String],
    /// The profile, whose optimisation level the IR gets in any case.
    pub profile: Profile,
    /// The driver compiles the IR, and not the built-in LLVM.
    pub by_driver: bool,
    /// The program also has C or assembly, which the flags serve.
    pub has_c: bool,
}

impl IrFlags<'_> {
    /// LLVM only instruments the functions that are marked for a sanitizer. `is_marked` says
    /// whether the module has any.
    pub fn check(&self, is_marked: impl Fn() -> bool) -> Result<(), Error> {
        const DRIVER: &str =
            "set `codegen = \"driver\"`, which hands the IR to zig or clang with the flags";
        let level = match self.profile {
            Profile::Debug => "-O0",
            Profile::Release => "-O2",
        };
        for flag in parse(self.cflags) {
            let name = flag.name();
            let remedy = match flag.role() {
                Role::Instrumentation if name.starts_with("-fsanitize=") && is_marked() => {
                    if self.by_driver {
                        continue;
                    }
                    format!("{DRIVER}, and name a clang in `cc`")
                }
                _ if self.has_c => continue,
                Role::Instrumentation => "a C compiler acts on it while it makes IR, so the IR's \
                    own compiler must: give functions attributes such as `sspstrong` or \
                    `sanitize_address`. A sanitizer also needs `codegen = \"driver\"`"
                    .into(),
                Role::CodeGeneration if self.by_driver || name == level => continue,
                Role::CodeGeneration if name.starts_with("-m") => {
                    format!("set `cpu` or `features` under `[target.NAME]`, or {DRIVER}")
                }
                Role::CodeGeneration => format!("leave it out for this case, or {DRIVER}"),
                Role::Language | Role::Link | Role::Driver => continue,
            };
            return Err(Error::Refused {
                flag: flag.0.join(" "),
                reason: "it would have no effect on this LLVM IR".into(),
                remedy,
            });
        }
        Ok(())
    }
}
