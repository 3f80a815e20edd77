//! Go's target, cgo, and what `go run` and `go test` start programs with.

use trimaran_targets::Kernel;

use crate::{Environment, Inherited, Toolchain, WriteError, first_set};

pub(crate) fn set_up(
    toolchain: &Toolchain,
    inherited: &Inherited,
    environment: &mut Environment,
) -> Result<(), WriteError> {
    let target = &toolchain.target;
    let (os, architecture) = target.go_platform();
    environment.set("GOOS", os);
    environment.set("GOARCH", architecture);
    // Go turns cgo off for another machine, and then leaves out the files that use it in silence.
    if first_set(inherited, &["CGO_ENABLED"]).is_none() {
        let has_cgo = target.system().kernel != Kernel::Wasi;
        environment.set("CGO_ENABLED", u8::from(has_cgo).to_string());
    }
    // The go command looks for a program of this name on the `PATH`.
    if let Some(words) = toolchain.emulator_words() {
        environment.write_alias(&format!("bin/go_{os}_{architecture}_exec"), words)?;
    }
    Ok(())
}
