//! The objects that are made once in a run, however many programs link them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use trimaran_cache::{Digest, Key};
use trimaran_config::Codegen;
use trimaran_context::ScratchFolder;
use trimaran_files::extension_of;
use trimaran_files::paths::folder_of;
use trimaran_producers::{Code, Failure, FailureKind, Step, Unit};
use trimaran_toolchain::{
    Artifact, Compilation, ObjectFile, Runtime, Source, flags_for_cxx, is_cxx, split_header_folders,
};

use super::{compile, compiler_flags};
use crate::{Engine, Ingredients, Job};

/// An object that several programs link.
pub(crate) struct SharedObject {
    pub path: PathBuf,
    digest: Option<Digest>,
    pub cached: bool,
    pub headers: Vec<PathBuf>,
    /// What each of `headers` held when it was made.
    header_digests: Vec<Option<Digest>>,
    header_names: Option<Vec<PathBuf>>,
    pub warnings: Vec<String>,
    pub needs: Runtime,
    _folder: ScratchFolder,
}

impl SharedObject {
    pub fn file(&self) -> ObjectFile<'_> {
        ObjectFile::OnDisk(&self.path, self.digest)
    }
}

type Shared = Result<Arc<SharedObject>, Failure>;

/// What to do about an object that another job is making.
#[derive(Clone, Copy)]
enum IfBusy {
    Wait,
    Skip,
}

impl Engine {
    /// The objects of all that is not the program's alone, with archives last.
    pub(crate) fn shared_objects(&self, job: Job) -> Result<Vec<Arc<SharedObject>>, Failure> {
        let Job { unit, .. } = job;
        let mut objects = Vec::new();
        if unit.shared {
            self.check_flags(job)?;
            let key = self.shared_key(job, "own", &unit.source);
            objects.extend(
                self.share(&unit.source, key, IfBusy::Wait, || {
                    self.generate(job, false)
                })
                .transpose()?,
            );
        }
        let runtime = unit.runtime.map_or(&[][..], |runtime| runtime.files);
        if let [(name, code), beside @ ..] = runtime {
            let source = Source::Text {
                name,
                bytes: code.as_bytes(),
                beside,
            };
            let cflags = ["-ffunction-sections", "-fdata-sections"].map(String::from);
            let make = || compile(job, source, &cflags, false).map_err(|f| blame(name, f));
            // A runtime is compiled with none of the user's settings.
            let key = Key::new("runtime", (name, &job.toolchain.target, job.profile));
            objects.extend(
                self.share(name.as_ref(), key, IfBusy::Wait, make)
                    .transpose()?,
            );
        }

        let (root, listed) = (&self.context.root, &job.ingredients.sources);
        let is_listed = |part: &Path| listed.iter().any(|it| root.join(it) == root.join(part));
        let mut sources: Vec<_> = listed.iter().collect();
        sources.extend(unit.parts.iter().filter(|part| !is_listed(part)));
        sources.sort_by_key(|source| extension_of(source) == "a");
        // Jobs with the same sources each take the next that nobody has, and only then wait.
        let mut made = Vec::new();
        for source in &sources {
            let object = self.source_object(job, source, IfBusy::Skip);
            let has_failed = matches!(object, Some(Err(_)));
            made.push(object);
            if has_failed {
                break;
            }
        }
        for (source, object) in sources.into_iter().zip(made) {
            let object = object.or_else(|| self.source_object(job, source, IfBusy::Wait));
            objects.extend(object.transpose()?);
        }
        Ok(objects)
    }

    /// Header folders that come from the case's own path would give each case an object of its own.
    /// So the source is compiled without them, which gives the same unless they hold a header that
    /// it looks for.
    fn source_object(&self, job: Job, source: &Path, if_busy: IfBusy) -> Option<Shared> {
        let root = &self.context.root;
        let mut ingredients = settings_for(job.ingredients, source);
        let build = |ingredients: &Ingredients, traces| {
            let job = Job { ingredients, ..job };
            self.share(
                source,
                self.shared_key(job, "source", source),
                if_busy,
                || {
                    let made = self.compile_source(job, source, traces);
                    made.map_err(|failure| blame(&source.display().to_string(), failure))
                },
            )
        };
        let is_cases = |folder: &Path| {
            let (case, beside) = (&job.unit.source, folder_of(&job.unit.source));
            (beside != Path::new("") && folder.starts_with(beside))
                || folder.iter().any(|part| Some(part) == case.file_stem())
        };
        let (cflags, mut folders) = split_header_folders(&ingredients.cflags, root, is_cases);
        let (cxxflags, more) = split_header_folders(&ingredients.cxxflags, root, is_cases);
        folders.extend(more);
        if folders.is_empty() || job.unit.parts.iter().any(|part| part == source) {
            return build(&ingredients, false);
        }
        let cflags = std::mem::replace(&mut ingredients.cflags, cflags);
        let cxxflags = std::mem::replace(&mut ingredients.cxxflags, cxxflags);
        let is_supplied =
            |name: &PathBuf| folders.iter().any(|it| root.join(it).join(name).is_file());
        let general = build(&ingredients, true)?.ok().filter(|object| {
            let names = object.header_names.as_ref();
            names.is_some_and(|names| !names.iter().any(is_supplied))
        });
        general.map(Ok).or_else(|| {
            build(
                &Ingredients {
                    cflags,
                    cxxflags,
                    ..ingredients
                },
                false,
            )
        })
    }

    /// With `traces`, the object tells which headers were looked for, if that can be known.
    fn compile_source(&self, job: Job, source: &Path, traces: bool) -> Result<Artifact, Failure> {
        let root = &self.context.root;
        let without_headers = |artifact| Artifact {
            header_names: Some(Vec::new()),
            ..artifact
        };
        if matches!(extension_of(source).as_str(), "a" | "o") {
            let bytes = fs::read(root.join(source)).map_err(|error| {
                Failure::new(Step::Codegen, FailureKind::Toolchain, error.to_string())
            })?;
            return Ok(without_headers(Artifact::cached(bytes)));
        }
        let unit = &Unit::read(root, source)?;
        let job = Job { unit, ..job };
        match unit.code {
            Code::ForDriver if traces => {
                let compiled = job.toolchain.compile_and_trace(Compilation {
                    source: Source::File(source),
                    cflags: &compiler_flags(job),
                    profile: job.profile,
                    assembly: false,
                    timeout: job.timeout,
                });
                compiled.map_err(|error| Failure::of_tool(Step::Codegen, "the C compiler", error))
            }
            Code::Ir(_) if job.ingredients.codegen != Codegen::Driver => {
                self.generate(job, false).map(without_headers)
            }
            _ => self.generate(job, false),
        }
    }

    /// A front end may write a source anew during the run, so its contents are in the key.
    fn shared_key(&self, job: Job, kind: &str, source: &Path) -> Key {
        let Ingredients {
            cflags,
            cxxflags,
            codegen,
            pointer_widths,
            ignore_triple,
            ..
        } = job.ingredients;
        let settings = (
            cflags,
            cxxflags,
            *codegen as u8,
            pointer_widths,
            ignore_triple,
        );
        let contents = self.context.files.digest(source).ok();
        Key::new(
            kind,
            (
                source.as_os_str(),
                contents,
                settings,
                &job.toolchain.target,
                job.profile,
            ),
        )
    }

    /// Gives nothing only if it was told not to wait.
    fn share(
        &self,
        source: &Path,
        mut key: Key,
        if_busy: IfBusy,
        make: impl Fn() -> Result<Artifact, Failure>,
    ) -> Option<Shared> {
        loop {
            let mut is_new = false;
            let make = || {
                is_new = true;
                self.keep(source, make()?)
            };
            let shared = match if_busy {
                IfBusy::Wait => self.shared.get(key, make),
                IfBusy::Skip => self.shared.get_unless_busy(key, make)?,
            };
            let Some(object) = shared.as_ref().ok().filter(|_| !is_new) else {
                return Some(shared);
            };
            let now = self.digests_of(&object.headers);
            if now == object.header_digests {
                return Some(shared);
            }
            key = Key::new("with other headers", (key, now));
        }
    }

    /// The file is named after the source, since the linker's messages name it.
    fn keep(&self, source: &Path, object: Artifact) -> Shared {
        let no_scratch = |error| Failure::of_scratch(Step::Codegen, error);
        let folder = self.context.scratch().map_err(no_scratch)?;
        let path = folder.join(source.file_name().unwrap_or_default());
        let is_archive = object.bytes.starts_with(b"!<");
        let path = path.with_extension(if is_archive { "a" } else { "o" });
        fs::write(&path, &object.bytes).map_err(no_scratch)?;
        Ok(Arc::new(SharedObject {
            path,
            digest: ObjectFile::InMemory(&object.bytes).digest(),
            needs: Runtime::needed_by(&object.bytes),
            cached: object.cached,
            header_digests: self.digests_of(&object.headers),
            headers: object.headers,
            header_names: object.header_names,
            warnings: object.warnings,
            _folder: folder,
        }))
    }

    fn digests_of(&self, files: &[PathBuf]) -> Vec<Option<Digest>> {
        let digest = |file: &PathBuf| self.context.files.digest(file).ok().flatten();
        files.iter().map(digest).collect()
    }
}

/// The settings that one source is compiled with. Its own flags come last, and win.
fn settings_for(all: &Ingredients, source: &Path) -> Ingredients {
    let own = all.source_flags.get(source).map_or(&[][..], Vec::as_slice);
    let mut settings = Ingredients {
        cflags: all.cflags.clone(),
        codegen: all.codegen,
        pointer_widths: all.pointer_widths.clone(),
        ignore_triple: all.ignore_triple,
        ..Ingredients::default()
    };
    if is_cxx(source) {
        settings.cxxflags = [all.cxxflags.clone(), flags_for_cxx(own, &[])].concat();
    } else {
        settings.cflags.extend_from_slice(own);
    }
    settings
}

fn blame(name: &str, mut failure: Failure) -> Failure {
    failure.message = format!("{name}: {}", failure.message);
    failure.not_a_rejection()
}
