//! Compiles one source with the driver, unless nothing that shapes the result has changed.

mod inputs;
mod invocation;
mod scan;
mod search;
mod tripwires;

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use trimaran_cache::{Action, Digest, file_time_now};
use trimaran_context::warnings_in;
use trimaran_targets::Profile;

use crate::{Artifact, Error, Toolchain, flags, is_cxx};
pub(crate) use invocation::Invocation;
use invocation::Product;
pub(crate) use search::Search;
pub(crate) use tripwires::Tripwires;

/// What the driver compiles.
#[derive(Debug, Clone, Copy)]
pub enum Source<'a> {
    /// A path from the root.
    File(&'a Path),
    /// Generated or embedded C, C++ or assembly.
    Text {
        /// The name of its file, which may be in a subfolder.
        name: &'a str,
        /// Its contents.
        bytes: &'a [u8],
        /// The names and texts of the headers that were generated with it.
        beside: &'a [(&'a str, &'a str)],
    },
    /// LLVM IR.
    Ir {
        /// Text or bitcode.
        bytes: &'a [u8],
        /// It is known to hold no assembly, which could read files.
        is_self_contained: bool,
    },
}

/// One source, and how to compile it.
#[derive(Debug, Clone, Copy)]
pub struct Compilation<'a> {
    /// What to compile.
    pub source: Source<'a>,
    /// The user's flags, of which those that only concern linking are left out.
    pub cflags: &'a [String],
    /// Decides the flags that come before the user's.
    pub profile: Profile,
    /// Gives assembly text instead of an object.
    pub assembly: bool,
    /// For each run of the driver.
    pub timeout: Duration,
}

/// What the cache holds beside an object.
#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    /// The files that the compiler read, as it spelt them.
    pub read: Vec<String>,
    /// What it said.
    pub log: String,
    /// Each name that a header may have been looked for by, where all are known.
    header_names: Option<Vec<PathBuf>>,
    /// The digest of the preprocessed text, where the files that were read do not decide it.
    preprocessed: Option<Digest>,
}

impl Toolchain {
    /// Gives the object or the assembly of a source.
    pub fn compile(&self, job: Compilation) -> Result<Artifact, Error> {
        self.compile_with(job, false)
    }

    /// The same, but finds [`Artifact::header_names`] even where there is no cache to need them.
    pub fn compile_and_trace(&self, job: Compilation) -> Result<Artifact, Error> {
        self.compile_with(job, true)
    }

    fn compile_with(&self, job: Compilation, traces: bool) -> Result<Artifact, Error> {
        let cflags = flags::for_compiler(job.cflags, &self.context.root);
        let mut arguments = self.compiler_arguments(&cflags, job.profile)?;
        if job.source.path().is_some_and(is_cxx) {
            arguments.extend(self.cxx_arguments());
        }
        let invocation = Invocation {
            toolchain: self,
            source: job.source,
            arguments: &arguments,
            timeout: job.timeout,
        };
        if job.assembly {
            // zig writes no assembly if it is asked which headers it read, so the object tells.
            let text = invocation.run(Product::Assembly, Tripwires::None)?;
            let object = self.compile(Compilation {
                assembly: false,
                ..job
            })?;
            return Ok(Artifact {
                bytes: text.bytes,
                cached: false,
                ..object
            });
        }
        let is_understood = flags::are_understood(&cflags) && job.source.reports_its_inputs();
        let action = is_understood.then(|| self.compile_action(job.source, &arguments));
        let action = action.flatten();
        let stored = action.as_ref().map(|it| self.recall_object(invocation, it));
        let cached = matches!(stored, Some(Ok(_)));
        let (record, bytes) = match stored {
            Some(Ok(stored)) => stored,
            Some(Err(tripwires)) => self.compile_anew(invocation, action.as_ref(), tripwires)?,
            None if traces && is_understood => {
                self.compile_anew(invocation, None, Tripwires::first_for(&arguments))?
            }
            None => self.compile_anew(invocation, None, Tripwires::None)?,
        };
        let read = record.read.iter().map(Path::new);
        Ok(Artifact {
            bytes,
            cached,
            headers: read.filter_map(|file| self.in_project(file)).collect(),
            header_names: record.header_names,
            warnings: warnings_in(&record.log),
        })
    }

    /// The stored object, or else the tripwires to compile with.
    pub(crate) fn recall_object(
        &self,
        invocation: Invocation,
        action: &Action,
    ) -> Result<(Record, Vec<u8>), Tripwires> {
        let stored = self.context.recall::<Record>(action);
        let (mut record, bytes) = stored.ok_or(Tripwires::first_for(invocation.arguments))?;
        if record.preprocessed.is_some() && record.preprocessed != invocation.preprocess() {
            return Err(Tripwires::Assembler);
        }
        if let Some(checkout) = &self.context.checkout {
            record.read = record.read.iter().map(|it| checkout.local(it)).collect();
            record.log = checkout.local(&record.log);
        }
        Ok((record, bytes))
    }

    /// There is none without a cache, or if the source cannot be read.
    pub(crate) fn compile_action(&self, source: Source, arguments: &[String]) -> Option<Action> {
        let mut action = self.action("object", arguments)?;
        match source {
            // With the contents in the key, the objects of earlier versions stay in the cache too.
            Source::File(path) => {
                action.arguments.push(path.to_str()?.into());
                action.inputs.push(self.context.files.digest(path).ok()??);
            }
            Source::Text {
                name,
                bytes,
                beside,
            } => {
                action.arguments.push(name.into());
                action
                    .inputs
                    .extend([Digest::of(bytes), Digest::of_value(beside)]);
            }
            Source::Ir { bytes, .. } => action.inputs.push(Digest::of(bytes)),
        }
        if !self.driver.is_self_contained {
            action.inputs.push(self.search(arguments)?.digest);
        }
        Some(action)
    }

    /// Runs the compiler, and again with fewer tripwires each time that it trips one.
    pub(crate) fn compile_anew(
        &self,
        invocation: Invocation,
        action: Option<&Action>,
        tripwires: Tripwires,
    ) -> Result<(Record, Vec<u8>), Error> {
        let retry = |fewer| {
            let action = action.filter(|_| fewer != Tripwires::None);
            self.compile_anew(invocation, action, fewer)
        };
        let started = file_time_now();
        let preprocessed = (tripwires == Tripwires::Assembler).then(|| invocation.preprocess());
        let output = match invocation.run(Product::Object, tripwires) {
            Err(Error::Failed { ending, log }) => {
                let failed = tripwires.after(&log).ok_or(Error::Failed { ending, log });
                return retry(failed?);
            }
            other => other?,
        };
        let inputs = match self.inputs_of(invocation, &output, tripwires) {
            Ok(inputs) => inputs,
            Err(fewer) => return retry(fewer),
        };

        let read = output.read.iter();
        let names = inputs.as_ref().filter(|_| preprocessed.is_none());
        let record = Record {
            read: read.map(|file| file.display().to_string()).collect(),
            log: output.log,
            header_names: names.map(|inputs| inputs.names.iter().cloned().collect()),
            preprocessed: preprocessed.flatten(),
        };
        // The same text before and after is the text that was compiled in between.
        if let Some((action, inputs)) = action.zip(inputs)
            && preprocessed.is_none_or(|text| text.is_some() && text == invocation.preprocess())
            && let Some(snapshot) = self.context.files.snapshot(inputs.paths, started)
        {
            let portable = self.context.checkout.as_ref().map(|checkout| Record {
                read: record
                    .read
                    .iter()
                    .map(|it| checkout.portable_path(it))
                    .collect(),
                log: checkout.portable_text(&record.log),
                header_names: None,
                preprocessed: record.preprocessed,
            });
            let stored = portable.as_ref().unwrap_or(&record);
            self.context
                .remember_for(inputs.sharing, action, &snapshot, stored, &output.bytes);
        }
        Ok((record, output.bytes))
    }
}

impl Source<'_> {
    fn path(&self) -> Option<&Path> {
        match self {
            Source::File(path) => Some(path),
            Source::Text { name, .. } => Some(Path::new(name)),
            Source::Ir { .. } => None,
        }
    }

    /// Whether the preprocessor, which is what reports the files that are read, sees it.
    fn is_preprocessed(&self) -> bool {
        self.path()
            .and_then(Path::extension)
            .is_some_and(|it| it != "s")
    }

    /// Whether all that it makes the driver read can be known.
    pub(crate) fn reports_its_inputs(&self) -> bool {
        match self {
            Source::Ir {
                is_self_contained, ..
            } => *is_self_contained,
            Source::Text { bytes, .. } if !self.is_preprocessed() => {
                !scan::assembly_may_read_files(bytes)
            }
            _ => self.is_preprocessed(),
        }
    }
}
