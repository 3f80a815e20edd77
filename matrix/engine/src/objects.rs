//! Code generation: IR through LLVM's workers, and C through the driver.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use trimaran_cache::{Digest, Key};
use trimaran_config::Codegen;
use trimaran_files::{extension_of, path_argument};
use trimaran_producers::{Code, Failure, FailureKind, Step, Unit};
use trimaran_toolchain::{
    Artifact, Compilation, DriverKind, ObjectFile, ScratchFolder, Source, ir_may_read_files,
    warnings_in,
};
use trimaran_worker::{Ir, Product, Refusal, Retarget};

use crate::{Builder, Job};

/// An object that is made once in a run, however many programs link it.
pub(crate) struct SharedObject {
    pub path: PathBuf,
    digest: Option<Digest>,
    pub cached: bool,
    pub headers: Vec<PathBuf>,
    pub warnings: Vec<String>,
    _folder: ScratchFolder,
}

impl SharedObject {
    pub fn file(&self) -> ObjectFile<'_> {
        ObjectFile::OnDisk(&self.path, self.digest)
    }
}

impl Builder {
    /// The object of the program's own code.
    pub fn object(&self, job: Job) -> Result<Artifact, Failure> {
        self.generate(job, false)
    }

    pub fn assembly(&self, job: Job) -> Result<Artifact, Failure> {
        self.generate(job, true)
    }

    fn generate(&self, job: Job, assembly: bool) -> Result<Artifact, Failure> {
        let unit = job.unit;
        check_pointer_width(job)?;
        let mut cflags = job.ingredients.cflags.clone();
        let result = match (&unit.code, job.ingredients.codegen) {
            (Code::ForDriver, _) => compile(job, Source::File(&unit.source), &cflags, assembly),
            (Code::C(bytes), _) => {
                // Its own headers are looked for where they would be if it lay beside its source.
                if includes_in_quotes(bytes) {
                    let beside = path_argument(unit.source.parent().unwrap_or(Path::new("")));
                    cflags.extend(["-iquote".into(), beside.display().to_string()]);
                }
                compile(job, text(&unit.name, bytes), &cflags, assembly)
            }
            (Code::Ir(bytes), codegen) => {
                let name = &unit.name;
                match (codegen, assembly) {
                    (Codegen::Driver, _) => self.hand_to_driver(job, Ir { name, bytes }, assembly),
                    (_, true) => self.retarget(job, Ir { name, bytes }, Product::Assembly),
                    (_, false) => self.retarget(job, Ir { name, bytes }, Product::Object),
                }
            }
        };
        let result = result.map(|mut artifact| {
            artifact.warnings.splice(..0, warnings_in(&unit.remarks));
            artifact
        });
        result.map_err(|mut failure| {
            failure.log.insert_str(0, &unit.remarks);
            match unit.generated {
                true => failure.not_a_rejection(),
                false => failure,
            }
        })
    }

    fn retarget(&self, job: Job, ir: Ir, product: Product) -> Result<Artifact, Failure> {
        self.ask_llvm(job, ir, product).map_err(Failure::of_llvm)
    }

    fn ask_llvm(
        &self,
        job: Job,
        ir: Ir,
        product: Product,
    ) -> Result<Artifact, trimaran_worker::Error> {
        let (context, target, profile) = (&self.context, &job.toolchain.target, job.profile);
        let inputs = |identity| (identity, ir.bytes, target, profile, product as u8);
        let key = context.identity.map(|id| Key::new("retarget", inputs(id)));
        if let Some(bytes) = key.and_then(|key| context.cache.get(key)) {
            return Ok(Artifact::cached(bytes));
        }
        let step = || format!("# built-in LLVM: {} for {target}, {profile}", ir.name);
        context.supervisors.announce(step);
        let how = Retarget {
            target: target.clone(),
            profile,
            product,
        };
        let bytes = self.workers.retarget(ir, how, job.timeout)?;
        if let Some(key) = key.filter(|_| !self.reads_files(ir)) {
            context.cache.put(key, &bytes);
        }
        Ok(Artifact::fresh(bytes))
    }

    /// Whether the module's assembly may pull in files, which no key covers.
    fn reads_files(&self, ir: Ir) -> bool {
        match ir.is_bitcode() {
            true => self
                .workers
                .text(ir)
                .map_or(true, |text| ir_may_read_files(text.as_bytes())),
            false => ir_may_read_files(ir.bytes),
        }
    }

    /// A driver whose LLVM is Trimaran's gets the IR with the target's layout and calling rules in
    /// place. Any other gets it as it was, as does IR that only the driver can read.
    fn hand_to_driver(&self, job: Job, ir: Ir, assembly: bool) -> Result<Artifact, Failure> {
        let driver = &job.toolchain.driver;
        if driver.kind == DriverKind::Gcc {
            let message = "`codegen = \"driver\"` needs zig or clang: gcc does not read LLVM IR";
            return Err(Failure::new(Step::Codegen, FailureKind::Toolchain, message));
        }
        let prepared = match self.ask_llvm(job, ir, Product::TargetIr) {
            Ok(prepared) => Some(prepared).filter(|_| driver.version.contains("version 22.")),
            Err(trimaran_worker::Error::Refused(Refusal::Invalid(_))) => None,
            Err(error) => return Err(Failure::of_llvm(error)),
        };
        let bytes = prepared.as_ref().map_or(ir.bytes, |ir| &ir.bytes);
        let quiet = ["-Wno-override-module", "-Qunused-arguments"].map(String::from);
        let cflags = [&job.ingredients.cflags[..], &quiet].concat();
        compile(job, text("module.ll", bytes), &cflags, assembly)
    }

    /// The objects of all that is not the program's alone, with archives last.
    pub(crate) fn shared_objects(&self, job: Job) -> Result<Vec<Arc<SharedObject>>, Failure> {
        let Job { unit, .. } = job;
        let mut objects = Vec::new();
        if unit.shared {
            objects.push(self.share(job, ("own", &unit.source), || self.object(job))?);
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
            objects.push(self.share(job, ("runtime", name), make)?);
        }

        let root = &self.context.root;
        let mut sources = job.ingredients.sources.iter().collect::<Vec<_>>();
        let is_listed = |part: &Path| {
            job.ingredients
                .sources
                .iter()
                .any(|s| root.join(s) == root.join(part))
        };
        sources.extend(unit.parts.iter().filter(|part| !is_listed(part)));
        sources.sort_by_key(|source| extension_of(source) == "a");
        for source in sources {
            let name = source.display().to_string();
            let make = || self.source_object(job, source).map_err(|f| blame(&name, f));
            let how = (&job.ingredients.cflags, job.ingredients.codegen);
            let widths = &job.ingredients.pointer_widths;
            objects.push(self.share(job, ("source", source, how, widths), make)?);
        }
        Ok(objects)
    }

    fn source_object(&self, job: Job, source: &Path) -> Result<Artifact, Failure> {
        let root = &self.context.root;
        if matches!(extension_of(source).as_str(), "a" | "o") {
            let bytes = fs::read(root.join(source)).map_err(|error| {
                Failure::new(Step::Codegen, FailureKind::Toolchain, error.to_string())
            })?;
            return Ok(Artifact::cached(bytes));
        }
        let unit = &Unit::read(root, source)?;
        self.object(Job { unit, ..job })
    }

    fn share(
        &self,
        job: Job,
        what: impl std::hash::Hash,
        make: impl FnOnce() -> Result<Artifact, Failure>,
    ) -> Result<Arc<SharedObject>, Failure> {
        let key = Key::new("shared", (what, &job.toolchain.target, job.profile));
        self.shared.get(key, || {
            let object = make()?;
            let no_scratch = |error| Failure::of_scratch(Step::Codegen, error);
            let folder = self.context.scratch().map_err(no_scratch)?;
            let is_archive = object.bytes.starts_with(b"!<");
            let path = folder.join(if is_archive { "shared.a" } else { "shared.o" });
            fs::write(&path, &object.bytes).map_err(no_scratch)?;
            Ok(Arc::new(SharedObject {
                path,
                digest: ObjectFile::InMemory(&object.bytes).digest(),
                cached: object.cached,
                headers: object.headers,
                warnings: object.warnings,
                _folder: folder,
            }))
        })
    }
}

fn contains(text: &[u8], word: &[u8]) -> bool {
    text.windows(word.len()).any(|window| window == word)
}

fn includes_in_quotes(c: &[u8]) -> bool {
    let mut lines = c.split(|&byte| byte == b'\n');
    lines.any(|line| {
        line.trim_ascii_start().starts_with(b"#")
            && line.contains(&b'"')
            && contains(line, b"include")
    })
}

fn text<'a>(name: &'a str, bytes: &'a [u8]) -> Source<'a> {
    let beside = &[];
    Source::Text {
        name,
        bytes,
        beside,
    }
}

fn compile(
    job: Job,
    source: Source,
    cflags: &[String],
    assembly: bool,
) -> Result<Artifact, Failure> {
    let compiled = job.toolchain.compile(Compilation {
        source,
        cflags,
        profile: job.profile,
        assembly,
        timeout: job.timeout,
    });
    compiled.map_err(|error| Failure::of_tool(Step::Codegen, "the C compiler", error))
}

fn blame(name: &str, mut failure: Failure) -> Failure {
    failure.message = format!("{name}: {}", failure.message);
    failure.not_a_rejection()
}

/// IR has the size of a pointer baked in. On the wrong target it would link and miscompile.
fn check_pointer_width(job: Job) -> Result<(), Failure> {
    let width = job.toolchain.target.architecture.pointer_width;
    let fits = match &job.ingredients.pointer_widths {
        Some(widths) => widths.contains(&width),
        None => width == 64 || job.unit.any_pointer_width || job.unit.ir().is_none(),
    };
    let message = || {
        format!(
            "refused: the code is not known to be right for {width}-bit pointers. If it is, set \
             `pointer-widths = [32, 64]`; if not, `skip` the target"
        )
    };
    let refusal = || Failure::new(Step::Codegen, FailureKind::Failed, message());
    fits.then_some(()).ok_or_else(refusal)
}
