//! From what a front end gave to an executable.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use trimaran_cache::Digest;
use trimaran_config::Codegen;
use trimaran_context::warnings_in;
use trimaran_producers::{Code, Failure, FailureKind, Step, Unit};
use trimaran_sysroots::{DriverKind, other_machine};
use trimaran_targets::{ObjectFormat, Profile};
use trimaran_toolchain::{
    Artifact, LinkFlags, Linking, ObjectFile, Runtime, Toolchain, check_program, is_cxx,
    is_of_cxx_library, with_plain_traps,
};
use trimaran_worker::{Linkers, Product, Retarget};

use crate::Engine;
use crate::objects::{SharedObject, has_cxx_code};

/// What goes into a program beside its own code.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Ingredients {
    /// C, C++, assembly, IR, objects and archives, from the root.
    pub sources: Vec<PathBuf>,
    /// Flags for the C driver.
    pub cflags: Vec<String>,
    /// More flags for C++, which also gets those of `cflags` that are not about C alone.
    pub cxxflags: Vec<String>,
    /// More flags for some of the `sources`.
    pub source_flags: BTreeMap<PathBuf, Vec<String>>,
    /// IR is built although it names another target.
    pub ignore_triple: bool,
    /// Names, paths and flags for the link.
    pub libs: Vec<String>,
    /// What turns IR into an object.
    pub codegen: Codegen,
    /// The pointer widths that the code is right for, where the user says.
    pub pointer_widths: Option<Vec<u32>>,
    /// The size of the stack where the user says, for the platforms that fix it in the program.
    pub stack: Option<u64>,
}

/// One program to compile and link.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// Its own code.
    pub unit: &'a Unit,
    /// What else goes into it.
    pub ingredients: &'a Ingredients,
    /// What compiles and links it.
    pub toolchain: &'a Toolchain,
    /// Whether it is optimised.
    pub profile: Profile,
    /// What the program is for.
    pub purpose: Purpose,
    /// Other cells wait for this very program.
    pub is_awaited: bool,
    /// The [digest](Built::digest) of a program whose bytes the caller has no use for.
    pub known: Option<Digest>,
    /// For each tool that runs.
    pub timeout: Duration,
}

/// A program.
#[derive(Debug, Clone, Default)]
pub struct Built {
    /// Its bytes. They are left out for a program that its [job](Job::known) knows.
    pub executable: Arc<[u8]>,
    /// Nothing in it was compiled in this run.
    pub objects_cached: bool,
    /// It was not linked in this run.
    pub link_cached: bool,
    /// The digest of all that went into its link, if that is known.
    pub link_digest: Option<Digest>,
    /// The project's own files that the C compiler read, from the root.
    pub headers: Vec<PathBuf>,
    /// What the front end, the compilers and the linker warned of. Each entry is one warning, with
    /// the lines that it quotes.
    pub warnings: Vec<String>,
    /// How long its link took.
    pub link_time: Duration,
}

/// What a program is built for. In the release profile it is always stripped.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Purpose {
    /// It is one of many in a run.
    Cell,
    /// It is for other machines, and looks for its shared libraries beside itself.
    Shipping,
    /// It is the one program of a command, and the user keeps it or debugs it.
    Keeping,
    /// It is the one program of a command, and runs once.
    Running,
}

impl Built {
    /// Whether nothing in it was compiled or linked in this run.
    pub fn is_cached(&self) -> bool {
        self.objects_cached && self.link_cached
    }

    /// Two programs with the same digest have the same bytes.
    pub fn digest(&self) -> Digest {
        self.link_digest
            .unwrap_or_else(|| Digest::of(&self.executable))
    }
}

impl Job<'_> {
    /// How LLVM is to make a product for it.
    pub(crate) fn retarget(&self, product: Product) -> Retarget {
        Retarget {
            target: self.toolchain.target.clone(),
            profile: self.profile,
            product,
            ignore_triple: self.ingredients.ignore_triple,
        }
    }
}

impl Engine {
    pub(crate) fn compile_and_link(&self, job: Job) -> Result<Built, Failure> {
        let mut built = self.program(job)?;
        if matches!(job.purpose, Purpose::Cell | Purpose::Running)
            && let Some(program) = with_plain_traps(&job.toolchain.target, &built.executable)
        {
            built.executable = program.into();
        }
        Ok(built)
    }

    fn program(&self, job: Job) -> Result<Built, Failure> {
        if let Code::Executable(program) = &job.unit.code {
            return ready_made(job, program);
        }
        if matches!(job.purpose, Purpose::Cell | Purpose::Shipping) {
            return self.executable(job);
        }
        // With no other program to build, a second core prepares the runtime.
        let built = thread::scope(|scope| {
            // A failure of its own code must not wait for other sources to compile.
            if job.ingredients.sources.is_empty() && job.unit.parts.is_empty() {
                scope.spawn(|| self.shared_objects(job));
            }
            self.executable(job)
        });
        self.workers.dismiss();
        self.context.linkers.iter().for_each(Linkers::dismiss);
        self.context.supervisors.dismiss();
        built
    }

    fn executable(&self, job: Job) -> Result<Built, Failure> {
        if let Some((own, needs)) = self.reachable_object(job)?
            && let Ok(built) = self.link(job, &[own], &self.shared_objects(job)?, needs)
        {
            return Ok(built);
        }
        let (own, others) = (self.own_objects(job)?, self.shared_objects(job)?);
        let needs = runtime_for(&own, &others);
        match self.link(job, &own, &others, needs) {
            // One of `libs` holds C++.
            Err(Failure { log, .. })
                if needs < Runtime::Cxx
                    && undefined_symbols(&log).into_iter().any(is_of_cxx_library) =>
            {
                self.link(job, &own, &others, Runtime::Cxx)
            }
            linked => linked,
        }
    }

    pub(crate) fn link(
        &self,
        job: Job,
        own: &[Artifact],
        others: &[Arc<SharedObject>],
        needs: Runtime,
    ) -> Result<Built, Failure> {
        // C may look at its own symbols, as a sanitizer does. Tri's are only for a debugger.
        let has_no_use_for_symbols = job.purpose == Purpose::Running && job.unit.runtime.is_some();
        let strip = job.profile == Profile::Release || has_no_use_for_symbols;
        let started = Instant::now();

        let own_file = own.iter().map(|own| ObjectFile::InMemory(&own.bytes));
        let objects: Vec<_> = own_file.chain(others.iter().map(|o| o.file())).collect();
        let flags = &link_flags(job, self.root(), needs);
        let linking = Linking {
            objects: &objects,
            flags,
            strip,
            is_transient: matches!(job.purpose, Purpose::Cell | Purpose::Running),
            timeout: job.timeout,
        };
        let is_cell = job.purpose == Purpose::Cell;
        let mut link_digest = is_cell
            .then(|| job.toolchain.link_digest(linking))
            .flatten();
        let linked = if link_digest.is_some() && link_digest == job.known {
            Artifact::cached(Vec::new())
        } else {
            let linked = job.toolchain.link(linking).map_err(|error| {
                self.name_callers(job.unit, Failure::of_tool(Step::Link, "the linker", error))
            })?;
            let target = &job.toolchain.target;
            check_program(target, &linked.bytes).map_err(|problem| {
                let message = format!("the program is not fit for {target}: {problem}");
                Failure::new(Step::Link, FailureKind::Failed, message)
            })?;
            link_digest
                .take_if(|_| !linked.cached && !job.toolchain.libraries_are_unchanged(flags));
            linked
        };
        let own_headers = own.iter().flat_map(|own| &own.headers);
        let headers = own_headers.chain(others.iter().flat_map(|other| &other.headers));
        let own_warnings = own.iter().flat_map(|own| &own.warnings);
        let warnings = own_warnings.chain(others.iter().flat_map(|other| &other.warnings));
        Ok(Built {
            warnings: warnings.chain(&linked.warnings).cloned().collect(),
            headers: headers.cloned().collect(),
            objects_cached: own.iter().all(|own| own.cached)
                && others.iter().all(|other| other.cached),
            link_cached: linked.cached,
            link_digest,
            executable: linked.bytes.into(),
            link_time: started.elapsed(),
        })
    }

    /// Says which symbols are undefined and, for IR, which functions use them. The linker only
    /// knows the functions that were left after inlining.
    fn name_callers(&self, unit: &Unit, mut failure: Failure) -> Failure {
        const MOST_NAMED: usize = 5;
        let undefined = undefined_symbols(&failure.log);
        if failure.kind != FailureKind::Failed || undefined.is_empty() {
            return failure;
        }
        let symbols = unit.ir().and_then(|ir| self.workers.symbols(ir).ok());
        let needed = symbols.unwrap_or_default().needed;
        let describe = |name: &&str| match needed.iter().find(|(needed, _)| needed == name) {
            Some((_, users)) if !users.is_empty() => {
                let users = &users[..users.len().min(MOST_NAMED)];
                format!("`{name}`, called from `{}`", users.join("`, `"))
            }
            _ => format!("`{name}`"),
        };
        let described: Vec<String> = undefined.iter().take(MOST_NAMED).map(describe).collect();
        failure.message = format!("undefined symbol {}", described.join("; "));
        failure
    }
}

/// The program of a front end that links by itself.
fn ready_made(job: Job, program: &[u8]) -> Result<Built, Failure> {
    let Ingredients {
        sources,
        cflags,
        cxxflags,
        libs,
        ..
    } = job.ingredients;
    if !(sources.is_empty() && cflags.is_empty() && cxxflags.is_empty() && libs.is_empty()) {
        let message = "`sources`, `cflags` and `libs` have no effect on a front end that links by \
                       itself: hand them to it in its command or in `frontend-args`";
        return Err(Failure::new(Step::Link, FailureKind::Toolchain, message));
    }
    let target = &job.toolchain.target;
    let problem = match object::File::parse(program) {
        Ok(file) => other_machine(&file, target).map(|machine| format!("it is for {machine}")),
        Err(_)
            if program.starts_with(b"\0asm")
                && target.system().object_format == ObjectFormat::Wasm =>
        {
            None
        }
        Err(_) => Some("it is no executable".to_owned()),
    };
    if let Some(problem) = problem.or_else(|| check_program(target, program).err()) {
        let message = format!("the front end's program is not fit for {target}: {problem}");
        return Err(Failure {
            notes: vec!["have it link with `{cc}`, which builds for the cell's target".to_owned()],
            ..Failure::new(Step::Link, FailureKind::Toolchain, message)
        });
    }
    Ok(Built {
        executable: program.into(),
        objects_cached: job.unit.cached,
        link_cached: job.unit.cached,
        warnings: warnings_in(&job.unit.remarks),
        ..Built::default()
    })
}

/// What the objects need beside the C library.
pub(crate) fn runtime_for(own: &[Artifact], others: &[Arc<SharedObject>]) -> Runtime {
    let own = own.iter().map(|own| Runtime::needed_by(&own.bytes));
    let needs = own.chain(others.iter().map(|other| other.needs));
    needs.max().unwrap_or_default()
}

pub(crate) fn link_flags(job: Job, root: &Path, needs: Runtime) -> LinkFlags {
    let Ingredients {
        cxxflags,
        source_flags,
        sources,
        stack,
        ..
    } = job.ingredients;
    let mut cflags = job.ingredients.cflags.clone();
    let mut others = sources.iter().chain(&job.unit.parts);
    if job.unit.with_pieces().any(has_cxx_code) || others.any(|source| is_cxx(source)) {
        cflags.extend_from_slice(cxxflags);
    }
    let of_sources: BTreeSet<&Vec<String>> = source_flags.values().collect();
    cflags.extend(of_sources.into_iter().flatten().cloned());
    let (target, is_zig) = (
        &job.toolchain.target,
        job.toolchain.driver.kind == DriverKind::Zig,
    );
    let mut libs = job.ingredients.libs.clone();
    // A program pays only for the parts of a runtime that it uses. zig sees to that by itself.
    if job.unit.runtime.is_some() && !is_zig {
        libs.push("-Wl,--gc-sections".into());
    }
    libs.extend(job.toolchain.library_for(needs).map(String::from));
    libs.extend(stack.and_then(|size| target.stack_flag(size)));
    LinkFlags::new(&cflags, &libs, root, job.purpose == Purpose::Shipping)
}

/// The names in lld's and GNU ld's complaints.
fn undefined_symbols(log: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for line in log.lines() {
        let lld = line.split_once("undefined symbol: ");
        let complaint = lld.or_else(|| line.split_once("undefined reference to "));
        if let Some(name) = complaint.map(|(_, name)| name.trim_matches(['`', '\'', ' ']))
            && !names.contains(&name)
        {
            names.push(name);
        }
    }
    names
}
