//! Compiles one source with the driver, unless nothing that shapes the result has changed.

mod inputs;
mod invocation;
mod tripwires;

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use trimaran_cache::{Action, Digest, file_time_now};
use trimaran_targets::Profile;

use crate::{Artifact, Error, Toolchain, flags};
pub(crate) use inputs::Search;
use invocation::{Invocation, Product};
use tripwires::Tripwires;

/// What the driver compiles.
#[derive(Debug, Clone, Copy)]
pub enum Source<'a> {
    /// A path from the root.
    File(&'a Path),
    /// Generated or embedded C.
    Text {
        /// The name of its file.
        name: &'a str,
        /// Its contents.
        bytes: &'a [u8],
        /// The names and texts of the headers that lie beside it.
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
struct Record {
    headers: Vec<PathBuf>,
    warnings: Vec<String>,
    /// The digest of the preprocessed text, where the files that were read do not decide it.
    preprocessed: Option<Digest>,
}

impl Toolchain {
    /// Gives the object or the assembly of a source.
    pub fn compile(&self, job: Compilation) -> Result<Artifact, Error> {
        let cflags = flags::for_compiler(job.cflags, &self.context.root);
        let arguments = &self.compiler_arguments(&cflags, job.profile)?;
        let invocation = Invocation {
            toolchain: self,
            source: job.source,
            arguments,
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
        let action = self.compile_action(job.source, &cflags, arguments);
        let Some(action) = action else {
            return self.compile_anew(invocation, None, Tripwires::None);
        };
        let tripwires = match self.context.recall::<Record>(&action) {
            Some((record, bytes))
                if record
                    .preprocessed
                    .is_none_or(|d| invocation.preprocess() == Some(d)) =>
            {
                return Ok(Artifact {
                    bytes,
                    cached: true,
                    headers: record.headers,
                    warnings: record.warnings,
                });
            }
            Some(_) => Tripwires::Assembler,
            None => Tripwires::All,
        };
        self.compile_anew(invocation, Some(&action), tripwires)
    }

    /// There is none for a compilation whose inputs cannot all be known.
    fn compile_action(
        &self,
        source: Source,
        cflags: &[String],
        arguments: &[String],
    ) -> Option<Action> {
        let mut action = self
            .action("object", arguments)
            .filter(|_| flags::are_understood(cflags))?;
        match source {
            // A `.s` file does not pass the preprocessor, which is what reports the files read.
            Source::File(path) if path.extension()? == "s" => return None,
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
            Source::Ir {
                bytes,
                is_self_contained: true,
            } => action.inputs.push(Digest::of(bytes)),
            Source::Ir { .. } => return None,
        }
        if !self.driver.is_self_contained {
            action.inputs.push(self.search(arguments)?.digest);
        }
        Some(action)
    }

    /// Runs the compiler, and again with fewer tripwires each time that it trips one.
    fn compile_anew(
        &self,
        invocation: Invocation,
        action: Option<&Action>,
        tripwires: Tripwires,
    ) -> Result<Artifact, Error> {
        let started = file_time_now();
        let preprocessed = (tripwires == Tripwires::Assembler).then(|| invocation.preprocess());
        let compiled = invocation.run(Product::Object, tripwires);
        let fewer = match &compiled {
            Err(Error::Failed { log, .. }) => tripwires.after(log),
            Ok(_) if tripwires == Tripwires::None => None,
            Ok(output) => self.tripwires_for(output, invocation.arguments, tripwires),
            Err(_) => None,
        };
        if let Some(fewer) = fewer {
            return self.compile_anew(
                invocation,
                action.filter(|_| fewer != Tripwires::None),
                fewer,
            );
        }

        let output = compiled?;
        let record = Record {
            headers: output
                .read
                .iter()
                .filter_map(|file| self.in_project(file))
                .collect(),
            warnings: crate::warnings_in(&output.log),
            preprocessed: preprocessed.flatten(),
        };
        // The same text before and after is the text that was compiled in between.
        if let Some(action) = action
            && preprocessed.is_none_or(|text| text.is_some() && text == invocation.preprocess())
            && let Some(paths) = self.paths_consulted(&output, invocation.arguments)
            && let Some(snapshot) = self.context.files.snapshot(paths, started)
        {
            self.context
                .remember(action, &snapshot, &record, &output.bytes);
        }
        Ok(Artifact {
            bytes: output.bytes,
            cached: false,
            headers: record.headers,
            warnings: record.warnings,
        })
    }
}
