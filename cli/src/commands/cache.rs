//! `trimaran cache`.

use trimaran_cache::{Cache, Usage};
use trimaran_files::folders;

use crate::problem::{OK, Outcome, Problem};
use crate::session::cache_budget;
use crate::{output, remote};

#[derive(clap::Subcommand)]
pub enum Action {
    /// Show where the cache is, its size and its budget
    Info,
    /// Delete every entry, and nothing else
    Clean,
}

pub fn run(action: &Action) -> Outcome {
    let none = || Problem::new("there is no cache folder: set HOME or TRIMARAN_CACHE");
    let folder = folders::cache().ok_or_else(none)?;
    let cache = Cache::at(&folder);
    match action {
        Action::Info => {
            let budget = size(cache_budget()?);
            output::say(format!("folder: {}", folder.display()));
            output::say(format!("holds:  {}", describe(cache.usage())));
            output::say(format!("budget: {budget} (TRIMARAN_CACHE_SIZE)"));
            if let Some(shared) = remote::open()? {
                let access = if shared.is_writable {
                    "read and written"
                } else {
                    "only read"
                };
                output::say(format!("shared: {}, {access}", shared.name));
            }
        }
        Action::Clean => {
            let failed =
                |error| Problem::new(format!("cannot clean {}: {error}", folder.display()));
            output::say(format!(
                "deleted {}",
                describe(cache.clean().map_err(failed)?)
            ));
        }
    }
    Ok(OK)
}

fn describe(usage: Usage) -> String {
    format!("{} entries, {}", usage.entries, size(usage.bytes))
}

fn size(bytes: u64) -> String {
    format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20))
}
