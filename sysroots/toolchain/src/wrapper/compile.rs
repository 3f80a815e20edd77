//! A wrapper's calls that make objects.

use std::path::Path;
use std::time::SystemTime;

use trimaran_cache::Digest;
use trimaran_process::Command;

use super::call::{Call, Goal, SourceFile};
use super::serve::{NO_TIMEOUT, pass_on, say, write_output};
use crate::compile::{Invocation, Record};
use crate::flags::{Flag, Role, are_understood};
use crate::{DriverKind, Error, Source, Toolchain};

impl Toolchain {
    /// Serves `-c`. A source that fails does not keep the others from being compiled.
    pub(super) fn serve_objects(&self, call: &Call) -> Result<(), Error> {
        let refusal = match call.sources().count() {
            0 => Some("no input files"),
            2.. if call.output.is_some() => Some("cannot specify -o with -c and several sources"),
            _ => None,
        };
        if let Some(refusal) = refusal {
            return Err(Error::Toolchain(refusal.into()));
        }
        let mut outcome = Ok(());
        for source in call.sources() {
            let output = call.output.clone();
            let output = output.unwrap_or_else(|| source.default_output("o"));
            match self.make_object(call, source, &output, &output) {
                Err(Error::Failed { ending, log }) => {
                    say(&log);
                    let log = String::new();
                    outcome = Err(Error::Failed { ending, log });
                }
                other => other?,
            }
        }
        outcome
    }

    /// Writes `object`, and the dependency file, whose rule is for `goal`.
    pub(super) fn make_object(
        &self,
        call: &Call,
        source: &SourceFile,
        object: &str,
        goal: &str,
    ) -> Result<(), Error> {
        let arguments = self.arguments_for(call, source)?;
        let Some((record, bytes)) = self.through_cache(call, source, &arguments)? else {
            let command = self.command().args(arguments);
            let command = self.past_zigs_cache(command.args(call.rules.words_for(goal)));
            return pass_on(&command.args(["-c", "-o", object, &source.path]));
        };
        say(&record.log);
        write_output(object, &bytes, 0o666)?;
        if call.rules.is_wanted {
            let is_listed = |file: &&str| {
                let mut named = call.flags().filter_map(|flag| flag.value_of("-I"));
                !call.rules.omits_system_headers
                    || *file == source.path
                    || self.in_project(file.as_ref()).is_some()
                    || Path::new(file).starts_with(Path::new(&source.path).with_file_name(""))
                        && source.path.starts_with('/')
                    || named.any(|folder| Path::new(file).starts_with(folder))
            };
            let read = record.read.iter().map(String::as_str).filter(is_listed);
            let rules = call.rules.text(goal, &read.collect::<Vec<_>>());
            write_output(&call.rules.file(goal), rules.as_bytes(), 0o666)?;
        }
        Ok(())
    }

    /// Gives nothing for a compilation that cannot be cached.
    fn through_cache(
        &self,
        call: &Call,
        source: &SourceFile,
        arguments: &[String],
    ) -> Result<Option<(Record, Vec<u8>)>, Error> {
        let path = Path::new(&source.path);
        let is_header = path
            .extension()
            .is_some_and(|it| it.as_encoded_bytes().starts_with(b"h"));
        let file = Source::File(path);
        if is_header || !file.reports_its_inputs() {
            return Ok(None);
        }
        let arguments = [arguments, &self.debug_paths(call)].concat();
        let Some(action) = self.compile_action(file, &arguments) else {
            return Ok(None);
        };
        let invocation = Invocation {
            toolchain: self,
            source: file,
            arguments: &arguments,
            timeout: NO_TIMEOUT,
        };
        // Only what was understood has been stored, so a hit need not look at the flags.
        let tripwires = match self.recall_object(invocation, &action) {
            Ok(stored) => return Ok(Some(stored)),
            Err(tripwires) => tripwires,
        };
        let mut flags = compiler_flags(call);
        flags.extend(source.language.iter().map(|it| format!("-x{it}")));
        if !are_understood(&flags) {
            return Ok(None);
        }
        self.compile_anew(invocation, Some(&action), tripwires)
            .map(Some)
    }

    pub(super) fn arguments_for(
        &self,
        call: &Call,
        source: &SourceFile,
    ) -> Result<Vec<String>, Error> {
        let flags = compiler_flags(call);
        let mut arguments = if self.driver.kind == DriverKind::Zig {
            self.arguments_for_zig(["-O0", "-g0"].map(String::from), &flags)?
        } else {
            [&self.compile_flags[..], &flags].concat()
        };
        if self.driver.kind == DriverKind::Zig {
            // zig copies stdin into a folder of its own.
            if source.path == "-" {
                arguments.splice(..0, ["-iquote", "."].map(String::from));
            }
            // The flags that would go unused are zig's and Trimaran's.
            if call.goal == Goal::Text || source.path.ends_with(".s") {
                arguments.push("-Qunused-arguments".into());
            }
        }
        let language = source.language.as_deref();
        if language.map_or(call.is_cxx, |language| language.contains("++")) {
            arguments.extend(self.cxx_headers());
        }
        arguments.extend(language.iter().flat_map(|it| ["-x", it]).map(String::from));
        Ok(arguments)
    }

    /// Has debug information name files from the root, so that checkouts can share objects.
    fn debug_paths(&self, call: &Call) -> Vec<String> {
        let has_debug_information = call.flags().any(|flag| flag.name().starts_with("-g"));
        let checkout = self.context.checkout.as_ref();
        let Some(checkout) = checkout.filter(|_| has_debug_information) else {
            return Vec::new();
        };
        let map = |from: &Path, to: &Path| {
            format!("-fdebug-prefix-map={}={}", from.display(), to.display())
        };
        let Ok(below) = checkout.here.strip_prefix(&checkout.root) else {
            return [&checkout.root, &checkout.here]
                .map(|it| map(it, ".".as_ref()))
                .into();
        };
        let here = Path::new(".").join(below);
        let up = format!(".{}", "/..".repeat(below.components().count()));
        let folder = match self.driver.kind {
            DriverKind::Gcc => map(&checkout.here, &here),
            _ => format!("-fdebug-compilation-dir={}", here.display()),
        };
        vec![map(&checkout.root, up.as_ref()), folder]
    }

    /// zig's own cache overlooks a shadowing header, and is never hit with a flag that is new.
    pub(super) fn past_zigs_cache(&self, command: Command) -> Command {
        let unique = Digest::of_value((std::process::id(), SystemTime::now()));
        let flag = format!("-ffile-prefix-map=/{unique}=");
        command.args((self.driver.kind == DriverKind::Zig).then_some(flag))
    }
}

/// The caller's flags, without those of the link if the same call makes one.
fn compiler_flags(call: &Call) -> Vec<String> {
    let is_kept = |flag: &Flag| call.goal == Goal::Objects || flag.role() != Role::Link;
    call.flags()
        .filter(is_kept)
        .flat_map(|flag| flag.0.to_vec())
        .collect()
}
