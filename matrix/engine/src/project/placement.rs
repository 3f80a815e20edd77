//! Chooses the folder that a project is built in.

use std::path::Path;

use trimaran_config::Error;
use trimaran_context::{BuildContext, ScratchFolder};
use trimaran_files::paths;
use trimaran_projects::Mirror;
use trimaran_runners::Runner;

/// The one folder that any machine is sure to have, and to let a user write to.
const ON_EVERY_MACHINE: &str = "/tmp";

/// Makes a mirror whose programs `runner` is to run. It comes with the folder that holds it, if
/// that is not the cache's.
pub fn place(
    context: &BuildContext,
    runner: Option<&Runner>,
    mirror_in: &dyn Fn(&Path) -> Result<Mirror, trimaran_projects::Error>,
) -> Result<(Mirror, Option<ScratchFolder>), Error> {
    let stop = |error: &dyn ToString| Error::new(error.to_string());
    // A build writes its path into programs, so another machine must have it at that very path.
    let folder = if let Some(runner) = runner.filter(|it| it.capabilities().is_remote) {
        let folder = ScratchFolder::below(ON_EVERY_MACHINE.as_ref()).map_err(|it| stop(&it))?;
        let shared = runner.share(paths::folder_of(&folder));
        shared.map_err(|it| stop(&it))?;
        folder
    } else if let Some(Ok(mirror)) = context.cache.trees().map(|trees| mirror_in(&trees)) {
        return Ok((mirror, None));
    } else {
        // A cache that cannot be written to only makes the run slower.
        context.scratch().map_err(|it| stop(&it))?
    };
    Ok((mirror_in(&folder).map_err(|it| stop(&it))?, Some(folder)))
}
