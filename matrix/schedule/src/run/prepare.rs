//! Proves each target's tools before any case, and outside every timeout.

use std::thread;

use trimaran_engine::TargetTools;
use trimaran_model::{Event, TargetInfo};
use trimaran_process::Supervisors;
use trimaran_toolchain::Error;

use super::Observer;

/// Probes the targets side by side, and gives each one's result.
pub fn prepare(
    tools: &[TargetTools],
    supervisors: &Supervisors,
    observer: Observer,
) -> Vec<Result<TargetInfo, Error>> {
    let prepare_one = |tools: &TargetTools| {
        let target = &tools.target().to_string();
        observer(Event::Preparing { target });
        let probed = tools.probe();
        observer(Event::Prepared { target });
        probed.map(|()| describe(tools, supervisors))
    };
    thread::scope(|scope| {
        let threads: Vec<_> = tools
            .iter()
            .map(|t| scope.spawn(|| prepare_one(t)))
            .collect();
        let results = threads.into_iter().map(|thread| thread.join());
        results
            .map(|result| result.expect("a probe does not panic"))
            .collect()
    })
}

fn describe(tools: &TargetTools, supervisors: &Supervisors) -> TargetInfo {
    let (target, driver) = (tools.target(), &tools.toolchain.driver);
    let runner = tools.runner.iter().flatten().next();
    TargetInfo {
        target: target.to_string(),
        architecture: target.architecture.name.to_owned(),
        platform: target.platform.label().to_owned(),
        pointer_width: target.architecture.pointer_width,
        big_endian: target.architecture.big_endian,
        unsigned_char: target.has_unsigned_char(),
        driver: driver.words.clone(),
        driver_version: driver.version.clone(),
        runner: runner.map(|runner| runner.words()).unwrap_or_default(),
        runner_version: runner
            .and_then(|r| r.version(supervisors))
            .unwrap_or_default(),
    }
}
