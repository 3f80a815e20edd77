//! This machine's own CPU and kernel.

use std::sync::Arc;

use trimaran_process::Command;
use trimaran_targets::Target;

use super::{Capabilities, Found, Kind};
use crate::{Error, Launch, RunnerOptions, loader};

struct Native(Target);

pub fn find(target: &Target, options: &RunnerOptions) -> Found {
    if !target.is_native() || !options.qemu_args.is_empty() {
        return Ok(None);
    }
    Ok(Some(Arc::new(Native(target.clone()))))
}

impl Kind for Native {
    fn words(&self) -> Vec<String> {
        Vec::new()
    }

    fn command(&self, program: &[u8], launch: Launch) -> Result<Command, Error> {
        loader::root(&self.0, program, &[])?;
        Ok(launch.complete(Command {
            argv0: Some(launch.name.into()),
            stack: Some(launch.stack),
            ..Command::new(launch.executable)
        }))
    }

    fn remedy(&self) -> String {
        "Check `cpu` and `features`, and that TMPDIR allows executables".into()
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            timeout_factor: 1.0,
            can_debug: true,
            ..Capabilities::EMULATOR
        }
    }

    fn variables(&self, for_loader: Vec<(String, String)>) -> Vec<(String, String)> {
        for_loader
    }
}
