//! Finds each target's tools, and proves them before any case and outside every timeout.

use std::thread;

use trimaran_config::{Error, TargetChoice};
use trimaran_model::{Event, Observer, TargetInfo};
use trimaran_process::Supervisors;

use crate::{Engine, TargetTools};

impl Engine {
    /// The targets that were typed, or else the config's, or else the usual three.
    pub fn wanted_targets(&self, typed: &[String]) -> Result<Vec<TargetChoice>, Error> {
        if typed.is_empty() {
            let configured = self.config.targets.clone();
            return Ok(configured.unwrap_or_else(TargetChoice::defaults));
        }
        all_or_every_error(typed.iter().map(|name| self.toolbox.table.choose(name)))
    }

    /// The tools of each distinct target.
    pub fn tools(&self, choices: &[TargetChoice]) -> Result<Vec<TargetTools>, Error> {
        self.distinct_tools(choices.iter().map(|choice| self.toolbox.find(choice)))
    }

    pub(crate) fn distinct_tools(
        &self,
        found: impl Iterator<Item = Result<TargetTools, trimaran_context::Error>>,
    ) -> Result<Vec<TargetTools>, Error> {
        let mut distinct: Vec<TargetTools> = Vec::new();
        for tools in all_or_every_error(found)? {
            if distinct
                .iter()
                .all(|known| known.target() != tools.target())
            {
                distinct.push(tools);
            }
        }
        Ok(distinct)
    }

    /// Probes the tools, which must all pass.
    pub fn prove(
        &self,
        tools: &[TargetTools],
        observer: Observer,
    ) -> Result<Vec<TargetInfo>, Error> {
        // What is plainly missing is reported before zig spends minutes on the other targets.
        all_or_every_error(tools.iter().map(|tools| tools.runner.clone()))?;
        all_or_every_error(self.probe_each(tools, observer))
    }

    /// Probes the targets side by side, and gives each one's result.
    pub fn probe_each(
        &self,
        tools: &[TargetTools],
        observer: Observer,
    ) -> Vec<Result<TargetInfo, trimaran_context::Error>> {
        let probe = |tools: &TargetTools| {
            let target = &tools.target().to_string();
            observer(Event::Preparing { target });
            let probed = tools.probe();
            observer(Event::Prepared { target });
            probed.map(|()| describe(tools, &self.context.supervisors))
        };
        thread::scope(|scope| {
            let threads: Vec<_> = tools.iter().map(|t| scope.spawn(|| probe(t))).collect();
            let results = threads.into_iter().map(|thread| thread.join());
            results
                .map(|r| r.expect("a probe does not panic"))
                .collect()
        })
    }
}

/// One run should tell a newcomer everything that is missing.
pub(crate) fn all_or_every_error<T, E: ToString>(
    results: impl IntoIterator<Item = Result<T, E>>,
) -> Result<Vec<T>, Error> {
    let (mut values, mut errors) = (Vec::new(), Vec::new());
    for result in results {
        match result.map_err(|error| error.to_string()) {
            Ok(value) => values.push(value),
            Err(error) if errors.contains(&error) => {}
            Err(error) => errors.push(error),
        }
    }
    if errors.is_empty() {
        Ok(values)
    } else {
        Err(Error::new(errors.join("\n")))
    }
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
