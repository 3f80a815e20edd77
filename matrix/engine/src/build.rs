//! From what a front end gave to an executable.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use trimaran_cache::{Key, Memo};
use trimaran_config::Codegen;
use trimaran_producers::{Failure, FailureKind, Step, Unit};
use trimaran_targets::Profile;
use trimaran_toolchain::{
    BuildContext, DriverKind, LinkFlags, Linking, ObjectFile, Toolchain, check_program,
    needs_unwinder,
};
use trimaran_worker::Workers;

use crate::objects::SharedObject;

pub struct Builder {
    pub context: Arc<BuildContext>,
    pub workers: Workers,
    pub(crate) shared: Memo<Key, Result<Arc<SharedObject>, Failure>>,
}

/// What goes into a program beside its own code.
#[derive(Debug, Clone, Default)]
pub struct Ingredients {
    /// C, assembly, IR, objects and archives, from the root.
    pub sources: Vec<PathBuf>,
    pub cflags: Vec<String>,
    pub libs: Vec<String>,
    pub codegen: Codegen,
    /// The pointer widths that the code is right for, where the user says.
    pub pointer_widths: Option<Vec<u32>>,
    /// The size of the stack where the user says, for the platforms that fix it in the program.
    pub stack: Option<u64>,
}

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub unit: &'a Unit,
    pub ingredients: &'a Ingredients,
    pub toolchain: &'a Toolchain,
    pub profile: Profile,
    /// For each tool that runs.
    pub timeout: Duration,
}

#[derive(Debug)]
pub struct Built {
    pub executable: Vec<u8>,
    /// Nothing in it was compiled or linked in this run.
    pub cached: bool,
    /// The project's own files that the C compiler read, from the root.
    pub headers: Vec<PathBuf>,
    /// What the front end, the compilers and the linker warned of. Each entry is one warning, with
    /// the lines that it quotes.
    pub warnings: Vec<String>,
    pub codegen_time: Duration,
    pub link_time: Duration,
}

struct Finish {
    strip: bool,
    ships: bool,
}

impl Builder {
    pub fn new(context: Arc<BuildContext>, workers: Workers) -> Builder {
        Builder {
            context,
            workers,
            shared: Memo::default(),
        }
    }

    /// A program in the release profile is stripped, as it ships.
    pub fn build(&self, job: Job) -> Result<Built, Failure> {
        let strip = job.profile == Profile::Release;
        self.build_with(
            job,
            Finish {
                strip,
                ships: false,
            },
        )
    }

    /// A program for other machines: it looks for its shared libraries beside itself.
    pub fn build_to_ship(&self, job: Job) -> Result<Built, Failure> {
        let strip = job.profile == Profile::Release;
        self.build_with(job, Finish { strip, ships: true })
    }

    /// For the one program of a command: its runtime and its link are prepared on a second core,
    /// and the helpers end afterwards.
    pub fn build_alone(&self, job: Job, strip: bool) -> Result<Built, Failure> {
        let prepare = || {
            if let Ok(shared) = self.shared_objects(job) {
                let paths: Vec<_> = shared.iter().map(|object| object.path.clone()).collect();
                job.toolchain
                    .prepare_link(&paths, &link_flags(job, &self.context.root, false, false));
            }
        };
        let built = thread::scope(|scope| {
            // A failure of its own code must not wait for other sources to compile.
            if job.ingredients.sources.is_empty() && job.unit.parts.is_empty() {
                scope.spawn(prepare);
            }
            self.build_with(
                job,
                Finish {
                    strip,
                    ships: false,
                },
            )
        });
        self.workers.dismiss();
        self.context.supervisors.dismiss();
        built
    }

    fn build_with(&self, job: Job, Finish { strip, ships }: Finish) -> Result<Built, Failure> {
        let started = Instant::now();
        let own = (!job.unit.shared).then(|| self.object(job)).transpose()?;
        let others = self.shared_objects(job)?;
        let codegen_time = started.elapsed();

        let own_file = own.iter().map(|own| ObjectFile::InMemory(&own.bytes));
        let objects: Vec<_> = own_file.chain(others.iter().map(|o| o.file())).collect();
        let unwinds = own.iter().any(|own| needs_unwinder(&own.bytes))
            || others.iter().any(|other| other.unwinds);
        let linked = job.toolchain.link(Linking {
            objects: &objects,
            flags: &link_flags(job, &self.context.root, unwinds, ships),
            strip,
            timeout: job.timeout,
        });
        let linked = linked.map_err(|error| {
            self.name_callers(job.unit, Failure::of_tool(Step::Link, "the linker", error))
        })?;
        let target = &job.toolchain.target;
        check_program(target, &linked.bytes).map_err(|problem| {
            let message = format!("the program is not fit for {target}: {problem}");
            Failure::new(Step::Link, FailureKind::Failed, message)
        })?;
        let own_headers = own.iter().flat_map(|own| &own.headers);
        let headers = own_headers.chain(others.iter().flat_map(|other| &other.headers));
        let own_warnings = own.iter().flat_map(|own| &own.warnings);
        let warnings = own_warnings.chain(others.iter().flat_map(|other| &other.warnings));
        Ok(Built {
            warnings: warnings.chain(&linked.warnings).cloned().collect(),
            headers: headers.cloned().collect(),
            cached: linked.cached
                && own.iter().all(|own| own.cached)
                && others.iter().all(|other| other.cached),
            executable: linked.bytes,
            codegen_time,
            link_time: started.elapsed() - codegen_time,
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

fn link_flags(job: Job, root: &Path, unwinds: bool, ships: bool) -> LinkFlags {
    let Ingredients { cflags, stack, .. } = job.ingredients;
    let (target, is_zig) = (
        &job.toolchain.target,
        job.toolchain.driver.kind == DriverKind::Zig,
    );
    let mut libs = job.ingredients.libs.clone();
    // A program pays only for the parts of a runtime that it uses. zig sees to that by itself.
    if job.unit.runtime.is_some() && !is_zig {
        libs.push("-Wl,--gc-sections".into());
    }
    // clang and gcc always offer an unwinder. zig builds one, which takes a while, when asked.
    if unwinds && is_zig {
        libs.push("unwind".into());
    }
    libs.extend(stack.and_then(|size| target.stack_flag(size)));
    LinkFlags::new(cflags, &libs, root, ships)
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
