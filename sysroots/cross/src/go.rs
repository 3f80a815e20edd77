//! Go's target, cgo, and what `go run` and `go test` start programs with.

use std::fs;

use trimaran_process::shell_line;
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
    if toolchain.emulator_words().is_some() && target.is_native() {
        environment.write_script("bin/go", &naming_the_emulator(inherited))?;
    } else {
        let _ = fs::remove_file(environment.folder().join("bin/go"));
    }
    Ok(())
}

/// A script around `go`, which looks for no emulator where the target's architecture is its own.
fn naming_the_emulator(inherited: &Inherited) -> String {
    let path = shell_line(first_set(inherited, &["PATH"]));
    format!(
        r#"real=$(PATH={path} command -v go) || {{ echo 'go: not found' >&2; exit 127; }}
emulator=go_${{GOOS}}_${{GOARCH}}_exec
case $1 in run | test)
    if command -v "$emulator" >/dev/null; then
        action=$1
        shift
        set -- "$action" "-exec=$emulator" "$@"
    fi
esac
exec "$real" "$@""#
    )
}
