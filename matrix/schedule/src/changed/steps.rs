//! `--explain`: why each step of a cell was or was not spared.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use trimaran_cache::{Digest, file_time_now};
use trimaran_engine::{Built, BuiltCell, Engine};
use trimaran_model::wording::list;
use trimaran_model::{Phase, Step};
use trimaran_producers::Code;

use super::{Changes, Standing};

const NO_CACHE: &str = "the cache is off";

/// What a build was made from, to tell later what made another one necessary.
#[derive(Clone, Serialize, Deserialize)]
pub struct BuildTrace {
    time: SystemTime,
    tools: Digest,
    settings: Digest,
    /// What a front end gave.
    generated: Digest,
}

impl BuildTrace {
    /// There is none for a build that failed.
    pub fn of(engine: &Engine, cell: &BuiltCell) -> Option<BuildTrace> {
        let unit = cell.unit.as_ref().filter(|_| cell.program.is_ok())?;
        let pieces = unit.with_pieces().filter(|piece| piece.generated);
        let recipes = unit.recipes.iter().map(|recipe| &recipe.bytes[..]);
        let code = pieces.filter_map(|piece| piece.bytes()).chain(recipes);
        let driver = &cell.planned.tools.toolchain.driver;
        let settings = format!(
            "{:?}",
            (&cell.planned.setup.ingredients, cell.planned.target())
        );
        Some(BuildTrace {
            time: file_time_now(),
            tools: Digest::of_value((engine.context.identity, driver.identity)),
            settings: Digest::of(settings.as_bytes()),
            generated: Digest::of_value(Vec::from_iter(code.map(Digest::of))),
        })
    }
}

impl Changes<'_> {
    /// The steps that the cell got to.
    pub fn explain(&self, cell: &BuiltCell, standing: &Standing) -> Vec<Step> {
        let mut steps = Vec::new();
        let mut add = |phase, cached, why: &str| {
            let why = why.to_owned();
            steps.push(Step { phase, cached, why });
        };
        let unit = cell.unit.as_ref();
        if let Some(unit) = unit.filter(|unit| unit.generated) {
            add(
                Phase::FrontEnd,
                unit.cached,
                self.why_front_end(cell, unit.cached),
            );
        }
        let is_linked_here = unit.is_some_and(|unit| !matches!(unit.code, Code::Executable(_)));
        match &cell.program {
            Err(failure) => {
                let phase = match failure.step {
                    trimaran_producers::Step::FrontEnd => Phase::FrontEnd,
                    trimaran_producers::Step::Codegen => Phase::Codegen,
                    trimaran_producers::Step::Link => Phase::Link,
                };
                add(phase, false, "it failed, and a failure is never cached");
            }
            Ok(built) if is_linked_here => {
                add(
                    Phase::Codegen,
                    built.objects_cached,
                    &self.why_codegen(cell, built),
                );
                add(Phase::Link, built.link_cached, self.why_link(built));
            }
            Ok(_) => {}
        }
        match standing.pass {
            _ if !cell.runs() => {}
            Ok(_) => add(Phase::Run, true, "nothing changed since it passed"),
            Err(why) => add(Phase::Run, false, &why.to_string()),
        }
        steps
    }

    fn why_front_end(&self, cell: &BuiltCell, cached: bool) -> &'static str {
        match &cell.planned.case.front_end {
            _ if cached => "its command, the case and its `inputs` are the same",
            None => "the built-in compiler always runs",
            Some(front_end) if front_end.inputs.is_empty() => {
                "it always runs without `frontend.inputs`"
            }
            Some(_) if self.history.is_none() => NO_CACHE,
            Some(_) => "its command, its variables, the case or its `inputs` are new to the cache",
        }
    }

    fn why_codegen(&self, cell: &BuiltCell, built: &Built) -> String {
        if built.objects_cached {
            return "its code, flags and tools are the same".to_owned();
        }
        let Some(history) = &self.history else {
            return NO_CACHE.to_owned();
        };
        let earlier = history.of(cell.planned).and_then(|run| run.build.as_ref());
        let Some((earlier, now)) = earlier.zip(BuildTrace::of(self.engine, cell)) else {
            return "it has not been built here before".to_owned();
        };
        let modified = self.modified_since(cell, built, earlier.time);
        let why = if now.tools != earlier.tools {
            "Trimaran or the C driver changed"
        } else if now.generated != earlier.generated {
            "its front end gave other code"
        } else if !modified.is_empty() {
            return format!(
                "{} changed",
                list(modified.iter().map(|it| it.display()), 3)
            );
        } else if now.settings != earlier.settings {
            "its flags or `sources` changed"
        } else {
            "none of its files changed: it has assembly or a flag that is never cached, a system \
             header changed, or its entry was evicted"
        };
        why.to_owned()
    }

    fn why_link(&self, built: &Built) -> &'static str {
        if built.link_cached {
            "its objects, flags and libraries are the same"
        } else if self.history.is_none() {
            NO_CACHE
        } else if built.link_digest.is_none() {
            "it has a flag or a library that is never cached"
        } else if !built.objects_cached {
            "an object is new"
        } else {
            "a flag or a library changed, or its entry was evicted"
        }
    }

    /// The project's files that went into the objects, and were written after that time.
    fn modified_since(&self, cell: &BuiltCell, built: &Built, time: SystemTime) -> Vec<PathBuf> {
        let own = cell
            .unit
            .iter()
            .filter(|it| !it.generated)
            .map(|it| &it.source);
        let parts = cell.unit.iter().flat_map(|unit| &unit.parts);
        let sources = &cell.planned.setup.ingredients.sources;
        let is_modified = |file: &&PathBuf| {
            fs::metadata(self.engine.root().join(file)).is_ok_and(|it| {
                let changed = Duration::new(it.ctime().max(0) as u64, it.ctime_nsec() as u32);
                SystemTime::UNIX_EPOCH + changed >= time
            })
        };
        let files = own.chain(parts).chain(sources).chain(&built.headers);
        let mut files: Vec<PathBuf> = files.filter(is_modified).cloned().collect();
        files.sort();
        files.dedup();
        files
    }
}
