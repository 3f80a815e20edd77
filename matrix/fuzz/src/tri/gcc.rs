//! A third opinion, beside the interpreter's and LLVM's: Tri's C back end, and this machine's gcc.

use trimaran_engine::{Engine, TargetTools, Toolbox};

/// The driver, as `--cc` names it.
pub const DRIVER: &str = "gcc";

/// The tools that build with gcc for this machine, once they have passed their probe. Else why not.
pub fn gcc_tools(engine: &Engine) -> Result<TargetTools, String> {
    let mut table = engine.toolbox.table.clone();
    table.forced_cc = Some(vec![DRIVER.to_owned()]);
    let native = table.choose(&format!("{}-linux-gnu", std::env::consts::ARCH));
    let native = native.map_err(|error| error.to_string())?;
    let toolbox = Toolbox::new(engine.context.clone(), table, Vec::new());
    let tools = toolbox
        .find(&native)
        .and_then(|tools| tools.probe().map(|()| tools));
    tools.map_err(|error| error.to_string())
}
