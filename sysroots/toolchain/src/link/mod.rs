//! Links objects: with the built-in lld or the driver's own linker, on the driver's line, where
//! that is proven to give the same program, and otherwise through the driver.

mod built_in;
mod commands;
pub(crate) mod inputs;
mod line;
mod linkage;
mod names;
mod objects;
mod shared;
mod strip;
mod traps;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use trimaran_cache::{Action, Digest, Snapshot, file_time_now};
use trimaran_process::Command;
use trimaran_sysroots::in_english;
use trimaran_targets::{ObjectFormat, Target};

use crate::{Artifact, DriverKind, Error, LinkFlags, Toolchain, glibc_floor, mach_o};
pub(crate) use linkage::Linkage;
pub use names::Names;
pub use objects::{ObjectFile, needs_unwinder};
pub use strip::strip;
pub use traps::with_plain_traps;

/// What to link, and how.
#[derive(Debug, Clone, Copy)]
pub struct Linking<'a> {
    /// In the order of the line.
    pub objects: &'a [ObjectFile<'a>],
    /// What follows the objects.
    pub flags: &'a LinkFlags,
    /// Leaves out symbols and debug information.
    pub strip: bool,
    /// The program only runs here, so the built-in lld may link it, and leave its own name in it.
    pub is_transient: bool,
    /// For each run of the linker.
    pub timeout: Duration,
}

impl Toolchain {
    /// Gives the executable.
    pub fn link(&self, job: Linking) -> Result<Artifact, Error> {
        let linkage = match self.linkage(job.flags) {
            // These flags may still suit the real objects. If not, the driver says why.
            Err(Error::Failed { .. }) => None,
            other => Some(other?),
        };
        let linkage = linkage.as_deref();
        let inputs = linkage.and_then(|linkage| linkage.inputs.as_ref());
        let action = inputs.and_then(|(_, how)| self.link_action(job, *how));
        if let Some((warnings, bytes)) = action.as_ref().and_then(|it| self.context.recall(it)) {
            return Ok(Artifact {
                warnings,
                ..Artifact::cached(bytes)
            });
        }

        let (scratch, started) = (self.context.scratch()?, file_time_now());
        let linked = self.link_in(&scratch, job, linkage);
        let (bytes, said) = linked.map_err(|error| scratch.hide_in(error))?;
        let warnings = crate::warnings_in(&scratch.hide(&said));
        let bytes = if job.strip { strip(bytes) } else { bytes };
        let files = &self.context.files;
        if let Some((action, (libraries, _))) = action.zip(inputs)
            && files.unchanged(libraries)
            && files.untouched(libraries, started)
        {
            self.context
                .remember(&action, &Snapshot::default(), &warnings, &bytes);
        }
        Ok(Artifact {
            warnings,
            ..Artifact::fresh(bytes)
        })
    }

    /// `how` is the digest of the linker's line and of the files that it reads.
    fn link_action(&self, job: Linking, how: Digest) -> Option<Action> {
        let kind = if job.strip {
            "stripped executable"
        } else {
            "executable"
        };
        let objects = job.objects.iter().map(ObjectFile::digest);
        let built_in = self.context.identity.filter(|_| job.is_transient);
        let how = Digest::of_value((how, built_in));
        Some(Action {
            inputs: objects.chain([Some(how)]).collect::<Option<_>>()?,
            ..self.action(kind, &self.library_flags(job.flags))?
        })
    }

    fn link_in(
        &self,
        folder: &Path,
        job: Linking,
        linkage: Option<&Linkage>,
    ) -> Result<(Vec<u8>, String), Error> {
        let place = |(index, object): (usize, &ObjectFile)| match *object {
            ObjectFile::OnDisk(path, _) => Ok(path.to_owned()),
            ObjectFile::InMemory(bytes) => {
                let path = folder.join(format!("{index}.o"));
                fs::write(&path, bytes).map(|()| path)
            }
        };
        let objects = job.objects.iter().enumerate().map(place);
        let objects = objects.collect::<Result<Vec<PathBuf>, _>>()?;
        if let Some(linkage) = linkage
            && let Some(recipe) = &linkage.recipe
        {
            let mut words = recipe.for_objects(&objects, folder);
            if job.strip && !recipe.is_lld_link() {
                words.push("-s".into());
            }
            if job.is_transient
                && linkage.suits_built_in
                && let Some(linked) = self.link_built_in(&words, None, folder, job.timeout)
            {
                return Ok(linked);
            }
            let command = in_english(Command::from_words(&words));
            match self.produce(command.timeout(job.timeout), folder) {
                // Only the driver's own word fails a case.
                Err(Error::Failed { .. }) => {}
                linked => return linked,
            }
        }
        self.prepare_driver(job.flags)?;
        let strip = match (self.target.system().object_format, self.driver.kind) {
            (ObjectFormat::MachO, DriverKind::Zig) => Some("-Wl,-x"),
            (ObjectFormat::MachO, _) => Some("-Wl,-S,-x"),
            // Asked to strip, zig would build its C library a second time.
            (_, DriverKind::Zig) => None,
            _ => Some("-s"),
        };
        let command = self.driver_link(&objects, job.flags, folder);
        let command = command.args(strip.filter(|_| job.strip));
        self.produce(command.timeout(job.timeout), folder)
    }
}

/// Checks what a run on this machine would not show: that a macOS program is sound and signed, and
/// that a program keeps to its glibc floor.
pub fn check_program(target: &Target, program: &[u8]) -> Result<(), String> {
    match (target.system().object_format, target.glibc) {
        (ObjectFormat::MachO, _) => mach_o::check(target, program),
        (_, Some(floor)) => glibc_floor::check(floor, program),
        (_, None) => Ok(()),
    }
}
