//! `install.sh`. It finds the archives through `SHA256SUMS`, so it is the same for every target.

use std::path::Path;
use std::time::Duration;

use trimaran_context::BuildContext;
use trimaran_process::Command;
use trimaran_targets::{Kernel, System};

use crate::{Error, Package};

pub const NAME: &str = "install.sh";

const TEMPLATE: &str = include_str!("install.sh");

/// It unpacks and hashes up to 1 GiB.
const TIMEOUT: Duration = Duration::from_secs(600);

/// Whether the script installs this platform's archives.
pub fn supports(system: &System) -> bool {
    matches!(system.kernel, Kernel::Linux | Kernel::Darwin)
}

pub fn script(package: &Package) -> String {
    let url = package.metadata.url.as_deref().unwrap_or_default();
    let url: Vec<String> = url.split("{version}").map(quoted).collect();
    // A static program runs anywhere, but a library must fit the machine's own C library.
    let libc = if package.has_library() { "gnu" } else { "musl" };
    // The address comes last, since only it can hold an `@`.
    TEMPLATE
        .replace("@NAME@", &quoted(&package.name))
        .replace("@VERSION@", &quoted(&package.version))
        .replace("@LIBC@", libc)
        .replace("@URL@", &url.join("\"$1\""))
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// Has the script in the folder `from` install that folder's archive for `target`.
pub fn run(context: &BuildContext, from: &Path, target: &str, prefix: &Path) -> Result<(), Error> {
    let command = Command::new("/bin/sh").arg(from.join(NAME));
    let command = command.arg("--from").arg(from).arg("--prefix").arg(prefix);
    let command = command.args(["--target", target]).timeout(TIMEOUT);
    let finished = context.supervisors.run(&command);
    let problem = match finished {
        Ok(finished) if finished.succeeded() => return Ok(()),
        Ok(finished) => finished.said(),
        Err(error) => error.to_string(),
    };
    Err(Error::Failed(format!("{NAME} failed: {problem}")))
}
