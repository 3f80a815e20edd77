//! Links objects: by calling the driver's linker directly where that is proven to give the same
//! bytes, and otherwise through the driver.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use object::{Object, ObjectSection};
use trimaran_cache::{Action, Digest, Snapshot, file_time_now};
use trimaran_process::Command;
use trimaran_targets::{ObjectFormat, Target};

use crate::driver::in_english;
use crate::linkage::Linkage;
use crate::strip::strip;
use crate::{Artifact, DriverKind, Error, LinkFlags, Toolchain, flags, glibc_floor, mach_o};

#[derive(Debug, Clone, Copy)]
pub enum ObjectFile<'a> {
    InMemory(&'a [u8]),
    /// An object or archive. With no digest, the link is not cached.
    OnDisk(&'a Path, Option<Digest>),
}

#[derive(Debug, Clone, Copy)]
pub struct Linking<'a> {
    pub objects: &'a [ObjectFile<'a>],
    pub flags: &'a LinkFlags,
    pub strip: bool,
    pub timeout: Duration,
}

impl Toolchain {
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
        Some(Action {
            inputs: objects.chain([Some(how)]).collect::<Option<_>>()?,
            ..self.action(kind, &self.library_flags(job.flags))?
        })
    }

    /// Does ahead what a link with these objects among its own would have to.
    pub fn prepare_link(&self, objects: &[PathBuf], flags: &LinkFlags) {
        if let Ok(linkage) = self.linkage(flags) {
            linkage.short_line(objects, &self.context);
        }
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
            let short = linkage.short_line(&objects, &self.context);
            let recipe = short.as_ref().map_or(recipe, |short| &short.line);
            let command = in_english(Command::from_words(&recipe.for_objects(&objects, folder)));
            let command = command.args((job.strip && !recipe.is_lld_link()).then_some("-s"));
            match self.produce(command.timeout(job.timeout), folder) {
                // Only the driver's own word fails a case.
                Err(Error::Failed { .. }) => {}
                linked => return linked,
            }
        }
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

    pub(crate) fn driver_link(
        &self,
        objects: &[PathBuf],
        flags: &LinkFlags,
        folder: &Path,
    ) -> Command {
        let names_linker = |word: &String| word.contains("-fuse-ld") || word.contains("--ld-path");
        let own_flag = match self.driver.kind {
            DriverKind::Zig => Some("-O2"),
            // The host's linker only knows the host's machine.
            DriverKind::Clang if self.driver.has_lld && !self.target.is_native() => {
                (!self.driver.words.iter().any(names_linker)).then_some("-fuse-ld=lld")
            }
            DriverKind::Clang | DriverKind::Gcc => None,
        };
        // Debug information stays in the objects, and a macOS program would only hold their paths.
        let is_macos = self.target.system().object_format == ObjectFormat::MachO;
        self.command()
            .args(own_flag)
            .args((is_macos && self.driver.kind == DriverKind::Zig).then_some("-s"))
            .args(objects)
            .args(self.library_flags(flags))
            .args([Path::new("-o"), &self.output_in(folder)])
    }

    pub(crate) fn library_flags(&self, flags: &LinkFlags) -> Vec<String> {
        let sysroot = self.sysroot.iter();
        let sysroot =
            sysroot.flat_map(|sysroot| flags::target::sysroot_libraries(&self.driver, sysroot));
        let flags = flags.0.iter().cloned();
        flags.chain(sysroot).chain(["-lm".into()]).collect()
    }

    fn output_in(&self, folder: &Path) -> PathBuf {
        folder.join(format!("program{}", self.target.executable_suffix()))
    }

    pub(crate) fn produce(
        &self,
        command: Command,
        folder: &Path,
    ) -> Result<(Vec<u8>, String), Error> {
        let said = self.context.run_tool(command)?.said();
        Ok((self.take_output(folder)?, said))
    }

    pub(crate) fn take_output(&self, folder: &Path) -> Result<Vec<u8>, Error> {
        let output = self.output_in(folder);
        let no_output = |_| Error::Toolchain("the linker succeeded but wrote no program".into());
        let bytes = fs::read(&output).map_err(no_output)?;
        fs::remove_file(output)?;
        Ok(bytes)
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

impl ObjectFile<'_> {
    /// An object that asks for a library itself (`#pragma comment(lib, …)`) has none: the library
    /// is not on the line, so a change to it would go unseen.
    pub fn digest(&self) -> Option<Digest> {
        match *self {
            ObjectFile::OnDisk(_, digest) => digest,
            ObjectFile::InMemory(bytes) => {
                let asks = object::File::parse(bytes).is_ok_and(|file| asks_for_library(&file));
                // Bitcode is only assembled during the link, and its assembly may read files.
                let points_elsewhere =
                    bytes.starts_with(b"!<thin>") || bytes.starts_with(b"BC\xc0\xde");
                (!asks && !points_elsewhere).then(|| Digest::of(bytes))
            }
        }
    }
}

/// Whether an object or an archive names a function of the unwinder.
pub fn needs_unwinder(object: &[u8]) -> bool {
    let names = |start: &&str| memchr::memmem::find(object, start.as_bytes()).is_some();
    ["_Unwind_", "__gcc_personality_"].iter().any(names)
}

pub(crate) fn asks_for_library(file: &object::File) -> bool {
    let directives = file.section_by_name(".drectve").and_then(|s| s.data().ok());
    let directives = String::from_utf8_lossy(directives.unwrap_or_default());
    file.section_by_name(".deplibs").is_some() || directives.to_lowercase().contains("defaultlib")
}
