//! Compiles only the functions of a case's IR that its link can reach.
//!
//! Most of what a compiler emits for a small test is a prelude that the test never calls. Each
//! function that is left out still goes through the target's back end once, by itself, and the
//! object still refers to all that it needs. If any of that fails, the module is built whole, and
//! only that build's word fails a case.

use std::collections::HashSet;
use std::fmt::Write;
use std::fs;
use std::sync::{Arc, Mutex};

use trimaran_cache::{Digest, Key, Memo};
use trimaran_config::Codegen;
use trimaran_context::warnings_in;
use trimaran_producers::{Code, Failure, Unit};
use trimaran_toolchain::{Artifact, Names, ObjectFile, Runtime};
use trimaran_worker::{Compiled, Error, Ir, LeftOut, Part, Product};

use crate::build::{link_flags, runtime_for};
use crate::objects::{SharedObject, check_pointer_width, warnings_for};
use crate::{Engine, Job, Purpose};

/// What a run has learnt for leaving functions out.
#[derive(Default)]
pub(crate) struct Reachability {
    /// The names in each shared object.
    names: Memo<Digest, Option<Arc<Names>>>,
    /// The functions that compile and link, each for one target, profile and link.
    vetted: Mutex<HashSet<Key>>,
    /// Whether a link has these helpers.
    helpers: Memo<(Digest, Vec<String>), bool>,
}

/// The other parties to a link.
struct Others {
    names: Vec<Arc<Names>>,
    /// Of the linker's line and the libraries.
    digest: Digest,
}

impl Others {
    fn name(&self, function: &str) -> bool {
        self.names.iter().any(|names| names.contains(function))
    }
}

impl Engine {
    /// The program's own object without what cannot run, and the runtime that it is right for.
    /// Nothing if it must be built whole.
    pub(crate) fn reachable_object(
        &self,
        job: Job,
    ) -> Result<Option<(Artifact, Runtime)>, Failure> {
        let Job { unit, .. } = job;
        // A debugger may call any function, and Tri emits none that cannot run.
        let applies = matches!(job.purpose, Purpose::Cell | Purpose::Running)
            && job.ingredients.codegen != Codegen::Driver
            && unit.runtime.is_none()
            && unit.pieces.is_empty()
            && !unit.shared
            && check_pointer_width(job).is_ok();
        let Some(ir) = unit.ir().filter(|_| applies) else {
            return Ok(None);
        };
        self.check_flags(job)?;
        let Ok(shared) = self.shared_objects(job) else {
            return Ok(None);
        };
        let mut runtime = runtime_for(&[], &shared);
        while let Some(others) = self.others(job, &shared, runtime)
            && let Some(object) = self.vetted_object(job, ir, &others)?
        {
            let needs = Runtime::needed_by(&object.bytes);
            if needs <= runtime {
                return Ok(Some((object, runtime)));
            }
            // That library may call more, such as the program's own `operator new`.
            runtime = needs;
        }
        Ok(None)
    }

    fn vetted_object(
        &self,
        job: Job,
        ir: Ir,
        others: &Others,
    ) -> Result<Option<Artifact>, Failure> {
        let compiled = self
            .compile_reachable(job, ir, others)
            .and_then(|(compiled, cached)| {
                let is_vetted = self.vet(job, ir, &compiled.outline.left_out, others.digest)?;
                Ok(is_vetted.then(|| Artifact {
                    cached,
                    warnings: [
                        warnings_in(&job.unit.remarks),
                        warnings_for(ir.name, compiled.warnings),
                    ]
                    .concat(),
                    ..Artifact::fresh(compiled.bytes)
                }))
            });
        match compiled {
            // The whole module would only take as long again.
            Err(error @ (Error::TimedOut(_) | Error::Interrupted)) => Err(Failure::of_llvm(error)),
            other => Ok(other.unwrap_or_default()),
        }
    }

    fn others(&self, job: Job, shared: &[Arc<SharedObject>], runtime: Runtime) -> Option<Others> {
        let flags = link_flags(job, self.root(), runtime);
        let (libraries, digest) = job.toolchain.names_in_link(&flags)?;
        let mut names = vec![libraries];
        for object in shared {
            names.push(self.names_in(object)?);
        }
        Some(Others { names, digest })
    }

    fn names_in(&self, object: &SharedObject) -> Option<Arc<Names>> {
        let digest = ObjectFile::digest(&object.file())?;
        let read = || Names::of(&fs::read(&object.path).ok()?).map(Arc::new);
        self.reachability.names.get(digest, read)
    }

    /// Also says whether the answer came from the cache.
    fn compile_reachable(
        &self,
        job: Job,
        ir: Ir,
        others: &Others,
    ) -> Result<(Compiled, bool), Error> {
        let how = job.retarget(Product::Object);
        let action = self.llvm_action("reachable", ir.bytes, &how);
        if let Some(compiled) = self.recall_llvm(action.as_ref()) {
            let mut exported = compiled.outline.exported.iter();
            if exported.all(|(function, was_named)| others.name(function) == *was_named) {
                return Ok((compiled, true));
            }
        }
        let names = others.names.iter().map(|names| names.lines()).collect();
        let compiled = self.run_llvm(job, ir, how, Some(Part::Reachable { names }), action)?;
        Ok((compiled, false))
    }

    /// Whether the functions would have compiled without a word, and linked.
    fn vet(&self, job: Job, ir: Ir, left_out: &[LeftOut], link: Digest) -> Result<bool, Error> {
        let how = job.retarget(Product::Object);
        let setting = Digest::of_value((self.context.identity, &how, link));
        let cache = &self.context.cache;
        if !cache.is_shared() || left_out.is_empty() {
            return self.vet_each(job, ir, left_out, link, setting);
        }
        // An entry for each function would be too many requests, so machines share one for all.
        let all: Vec<_> = left_out.iter().map(|it| it.fingerprint).collect();
        let key = Key::new("all vetted", (setting, all));
        if cache.get(key).is_none() && cache.fetch(key, |_| Some(())).is_none() {
            if !self.vet_each(job, ir, left_out, link, setting)? {
                return Ok(false);
            }
            cache.put(key, &[]);
        }
        cache.share(key, &[]);
        Ok(true)
    }

    /// Vets those of the functions that this machine has not yet, in this `setting`.
    fn vet_each(
        &self,
        job: Job,
        ir: Ir,
        left_out: &[LeftOut],
        link: Digest,
        setting: Digest,
    ) -> Result<bool, Error> {
        let (cache, vetted) = (&self.context.cache, &self.reachability.vetted);
        let how = job.retarget(Product::Object);
        let (mut keys, mut functions) = (Vec::new(), Vec::new());
        for function in left_out {
            let key = Key::new("vetted", (setting, function.fingerprint));
            if vetted.lock().unwrap().contains(&key) {
                continue;
            }
            if self.context.identity.is_some() && cache.get(key).is_some() {
                vetted.lock().unwrap().insert(key);
            } else {
                keys.push(key);
                functions.push(function.name.clone());
            }
        }
        if functions.is_empty() {
            return Ok(true);
        }
        let compiled = self.run_llvm(job, ir, how, Some(Part::Only { functions }), None)?;
        let is_sound =
            compiled.warnings.is_empty() && self.has_helpers(job, link, compiled.outline.helpers);
        if is_sound {
            keys.iter().for_each(|key| cache.put(*key, &[]));
            vetted.lock().unwrap().extend(keys);
        }
        Ok(is_sound)
    }

    /// Links a program that needs them. The back end may ask for one that a target's libraries lack.
    fn has_helpers(&self, job: Job, link: Digest, mut helpers: Vec<String>) -> bool {
        if helpers.is_empty() {
            return true;
        }
        helpers.sort();
        self.reachability.helpers.get((link, helpers.clone()), || {
            let unit = &Unit {
                any_pointer_width: true,
                ..Unit::new("helpers.ll".as_ref(), Code::Ir(needing(&helpers).into()))
            };
            let job = Job { unit, ..job };
            let object = self.object(job);
            object.is_ok_and(|object| {
                let own = [object];
                self.link(job, &own, &[], runtime_for(&own, &[])).is_ok()
            })
        })
    }
}

/// A program that refers to the symbols.
fn needing(symbols: &[String]) -> String {
    let (mut declarations, mut body) = (String::new(), String::new());
    for symbol in symbols {
        let _ = writeln!(declarations, "@\"{symbol}\" = external global i8");
        let _ = writeln!(body, "  store volatile ptr @\"{symbol}\", ptr %slot");
    }
    format!("{declarations}define i32 @main() {{\n  %slot = alloca ptr\n{body}  ret i32 0\n}}\n")
}
