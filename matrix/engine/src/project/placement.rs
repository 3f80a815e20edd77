//! Chooses the folder that a project is built in.

use std::path::Path;

use tempfile::TempDir;
use trimaran_config::Error;
use trimaran_context::{BuildContext, ScratchFolder};
use trimaran_projects::Mirror;
use trimaran_runners::Runner;

/// The one folder that any machine is sure to have, and to let a user write to.
const ON_EVERY_MACHINE: &str = "/tmp";

/// The folder that holds a mirror, if that is not the cache's. It is deleted with this value.
#[derive(Default)]
pub struct Parent {
    scratch: Option<ScratchFolder>,
    shared: Option<TempDir>,
}

/// Makes a mirror whose programs `runner` is to run.
pub fn place(
    context: &BuildContext,
    runner: Option<&Runner>,
    mirror_in: &dyn Fn(&Path) -> Result<Mirror, trimaran_projects::Error>,
) -> Result<(Mirror, Parent), Error> {
    let stop = |error: &dyn ToString| Error::new(error.to_string());
    let mut parent = Parent::default();
    // A build writes its path into programs, so the other machine must have it at that very path.
    if let Some(runner) = runner.filter(|it| it.capabilities().is_remote) {
        let folder = TempDir::with_prefix_in("trimaran-project-", ON_EVERY_MACHINE);
        let folder = parent.shared.insert(folder.map_err(|it| stop(&it))?).path();
        runner.share(folder).map_err(|it| stop(&it))?;
        return Ok((mirror_in(folder).map_err(|it| stop(&it))?, parent));
    }
    // A cache that cannot be written to only makes the run slower.
    if let Some(Ok(mirror)) = context.cache.trees().map(|trees| mirror_in(&trees)) {
        return Ok((mirror, parent));
    }
    let folder = parent
        .scratch
        .insert(context.scratch().map_err(|it| stop(&it))?);
    Ok((mirror_in(folder).map_err(|it| stop(&it))?, parent))
}
