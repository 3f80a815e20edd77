//! The `timeout_multiplier` of a Meson project's default test setup.

use crate::{Error, Site, Step};

/// Neither introspection nor a log has it, so Meson's own Python reads it as `meson test` does.
const SCRIPT: &str = "\
from mesonbuild import build
project = build.load('.')
name = project.test_setup_default_name
print(project.test_setups[name].timeout_multiplier if name else 1)";

/// What each test's timeout is multiplied by. A product that is not positive means no limit.
pub fn multiplier(site: &Site) -> Result<f64, Error> {
    let command = site.command("meson").dir(site.build);
    let said = site.run(Step::List, command.args(["runpython", "-c", SCRIPT]))?;
    let number = String::from_utf8_lossy(&said.stdout).trim().parse();
    number.map_err(|error| Error::unreadable("Meson's default test setup", error))
}
