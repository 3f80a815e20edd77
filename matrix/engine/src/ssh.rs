//! What the runner of a target with `ssh` needs from the rest of the engine.

use std::path::PathBuf;
use std::sync::Arc;

use trimaran_context::{BuildContext, Error};
use trimaran_files::paths;
use trimaran_runners::{AGENT_SOURCE, ENVIRONMENT, SshOptions};
use trimaran_targets::Profile;
use trimaran_toolchain::{Compilation, LinkFlags, Linking, ObjectFile, Source, Toolchain};

/// The agent is small, but zig may have to build the C library first.
const BUILD_TIME: std::time::Duration = std::time::Duration::from_secs(600);

/// `libraries` are the folders of shared libraries that the target's programs are pointed at.
pub fn options(
    destination: String,
    args: Vec<String>,
    context: &BuildContext,
    toolchain: Toolchain,
    libraries: &[PathBuf],
) -> Result<SshOptions, Error> {
    let own = |(name, value): (&str, &str)| (name.to_owned(), value.to_owned());
    Ok(SshOptions {
        destination,
        args,
        build_agent: Arc::new(move || build_agent(&toolchain).map_err(|it| it.to_string())),
        folders: [std::slice::from_ref(&context.root), libraries].concat(),
        scratch: paths::folder_of(&context.scratch()?).to_owned(),
        base_variables: ENVIRONMENT.map(own).into(),
    })
}

fn build_agent(toolchain: &Toolchain) -> Result<Vec<u8>, Error> {
    let ((name, text), beside) = AGENT_SOURCE.split_first().expect("it has a first file");
    let object = toolchain.compile(Compilation {
        source: Source::Text {
            name,
            bytes: text.as_bytes(),
            beside,
        },
        cflags: &[],
        profile: Profile::Release,
        assembly: false,
        timeout: BUILD_TIME,
    })?;
    let agent = toolchain.link(Linking {
        objects: &[ObjectFile::InMemory(&object.bytes)],
        flags: &LinkFlags::default(),
        strip: true,
        is_transient: false,
        timeout: BUILD_TIME,
    })?;
    Ok(agent.bytes)
}
