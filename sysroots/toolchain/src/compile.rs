//! Compiles one source with the driver, unless nothing that shapes the result has changed.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use trimaran_cache::{Digest, Key};
use trimaran_files::path_argument;
use trimaran_targets::Profile;

use crate::link_inputs::files_named_by;
use crate::{Artifact, DriverKind, Error, Toolchain, flags, headers, volatile};

#[derive(Debug, Clone, Copy, Hash)]
pub enum Source<'a> {
    /// A path from the root.
    File(&'a Path),
    /// Something generated or embedded, with the headers that lie beside it.
    Text {
        name: &'a str,
        bytes: &'a [u8],
        beside: &'a [(&'a str, &'a str)],
    },
}

#[derive(Debug, Clone, Copy)]
pub struct Compilation<'a> {
    pub source: Source<'a>,
    pub cflags: &'a [String],
    pub profile: Profile,
    /// Gives assembly text instead of an object.
    pub assembly: bool,
    pub timeout: Duration,
}

/// What the driver says that it does with a set of flags.
pub(crate) struct Search {
    /// Where it looks for headers, the folders that do not exist yet included.
    folders: Vec<PathBuf>,
    /// Of the whole answer, which holds the compiler's real command line.
    digest: Digest,
}

impl Toolchain {
    pub fn compile(&self, job: Compilation) -> Result<Artifact, Error> {
        let (cache, files) = (&self.context.cache, &self.context.files);
        let mut flags = flags::profile(self.driver.kind, job.profile);
        flags.extend_from_slice(&self.compile_flags);
        flags.extend(flags::for_compiler(job.cflags));

        let key = self.compilation_key(job, &flags);
        if let Some(((inputs, headers, warnings), bytes)) = key.and_then(|key| cache.get_value(key))
            && files.unchanged(&inputs)
        {
            return Ok(Artifact {
                headers,
                warnings,
                ..Artifact::cached(bytes)
            });
        }

        let scratch = self.context.scratch()?;
        let source = place(job.source, &scratch)?;
        let (output, rules) = (scratch.join("output"), scratch.join("output.d"));
        let mut command = self.command().args(&flags);
        // zig writes no assembly if it is asked for rules too. This flag, which is new each time,
        // then keeps it from its own cache.
        let has_rules = !job.assembly || self.driver.kind != DriverKind::Zig;
        if matches!(job.source, Source::Text { .. }) || !has_rules {
            command = command.arg(format!("-ffile-prefix-map={}/=", scratch.display()));
        }
        // Given `-MF`, zig also leaves out its own cache, which overlooks a shadowing header.
        if has_rules {
            command = command.args(["-MD", "-MF"]).arg(&rules);
        }
        let command = command
            .args([if job.assembly { "-S" } else { "-c" }, "-o"])
            .arg(&output)
            .args(language(&source))
            .arg(&source);
        let started = SystemTime::now();
        let run = self.context.run_tool(command.timeout(job.timeout));
        let said = run.map_err(|error| scratch.hide_in(error))?.said();
        let warnings = crate::warnings_in(&scratch.hide(&said));
        let no_output = |_| Error::Toolchain("the C driver succeeded but wrote no object".into());
        let bytes = fs::read(&output).map_err(no_output)?;

        // Only a compilation to an object can then say which headers are read.
        if !has_rules {
            let object = self.compile(Compilation {
                assembly: false,
                ..job
            })?;
            return Ok(Artifact {
                bytes,
                cached: false,
                ..object
            });
        }

        let read = headers::prerequisites(&fs::read_to_string(rules).unwrap_or_default());
        let read: Vec<PathBuf> = read.iter().map(|f| self.context.root.join(f)).collect();
        let own = read.iter().filter(|file| !file.starts_with(&*scratch));
        let headers: Vec<PathBuf> = own.filter_map(|file| self.in_project(file)).collect();
        if let Some(key) = key
            && let Some(mut inputs) = self.inputs_of(&source, read, &flags)
            && !self.hides_volatile_text(&source, &headers, &flags, job.timeout)
        {
            inputs.retain(|path| !path.starts_with(&*scratch));
            if let Some(inputs) = files.snapshot(inputs, started) {
                cache.put_value(key, &(inputs, &headers, &warnings), &bytes);
            }
        }
        Ok(Artifact {
            headers,
            warnings,
            ..Artifact::fresh(bytes)
        })
    }

    /// A file's path from the root, unless it is the system's or the driver's, which may be
    /// installed below the root.
    fn in_project(&self, file: &Path) -> Option<PathBuf> {
        let root = &self.context.root;
        let from_root = file.strip_prefix(root).ok()?;
        let driver = Path::new(self.driver.compiler.as_ref()?).parent()?;
        let is_drivers = !root.starts_with(driver) && file.starts_with(driver);
        (!is_drivers).then(|| from_root.to_owned())
    }

    fn compilation_key(&self, job: Compilation, flags: &[String]) -> Option<Key> {
        self.driver.identity?;
        let answer = match self.driver.is_self_contained {
            true => None,
            false => Some(self.search(flags)?.digest),
        };
        let root = &self.context.root;
        // With the contents in the key, the objects of earlier versions stay in the cache too.
        let contents = match job.source {
            Source::File(path) => self.context.files.digest(&root.join(path)).ok()?,
            Source::Text { .. } => None,
        };
        let inputs = (root, job.source, contents, flags, job.assembly, answer);
        self.key("object", inputs)
    }

    /// Every path whose contents, or whose absence, shaped a compilation.
    fn inputs_of(
        &self,
        source: &Path,
        read: Vec<PathBuf>,
        flags: &[String],
    ) -> Option<Vec<PathBuf>> {
        let root = &self.context.root;
        let mut inputs: Vec<PathBuf> = flags.iter().flat_map(|f| files_named_by(f, root)).collect();
        if is_ir(source) {
            // Bitcode packs its strings, so it is not known what its assembly reads.
            let text = fs::read_to_string(root.join(source)).ok()?;
            return (!volatile::ir_may_read_files(text.as_bytes())).then_some(inputs);
        }
        // An assembler's rules, or misread ones, say nothing that can be relied on.
        if read.is_empty() || !read.iter().all(|path| path.is_file()) {
            return None;
        }
        let mut folders = self.search(flags)?.folders.clone();
        if flags.iter().any(|f| f == "-include" || f == "-imacros") {
            folders.push(root.clone());
        }
        inputs.extend(self.scanner.rivals(&self.context.files, &read, &folders)?);
        inputs.extend(read);
        // Wherever gcc looks for a header, it first looks for a precompiled one.
        if self.driver.kind == DriverKind::Gcc {
            let precompiled = |path: &PathBuf| path.with_added_extension("gch");
            inputs.extend(inputs.iter().map(precompiled).collect::<Vec<_>>());
        }
        Some(inputs)
    }

    /// Whether flags or macros bring in something volatile that no file spells out.
    fn hides_volatile_text(
        &self,
        source: &Path,
        headers: &[PathBuf],
        flags: &[String],
        timeout: Duration,
    ) -> bool {
        if is_ir(source) {
            return false;
        }
        let root = &self.context.root;
        let suspect = |text: &[u8]| volatile::has_pieces(text) || volatile::is_volatile(text);
        let mut files = headers.iter().map(PathBuf::as_path).chain([source]);
        let is_plain = source.extension().is_none_or(|extension| extension != "S")
            && !flags.iter().any(|flag| suspect(flag.as_bytes()))
            && files.all(|file| fs::read(root.join(file)).is_ok_and(|text| !suspect(&text)));
        let preprocessed = || self.preprocess(source, flags, timeout);
        !is_plain && preprocessed().is_none_or(|text| volatile::is_volatile_when_joined(&text))
    }

    /// The clock's macros stay as they are.
    fn preprocess(&self, source: &Path, flags: &[String], timeout: Duration) -> Option<Vec<u8>> {
        let scratch = self.context.scratch().ok()?;
        let (output, rules) = (scratch.join("output"), scratch.join("output.d"));
        let command = (self.command().args(flags))
            .args(volatile::CLOCK_MACROS.map(|name| format!("-U{name}")))
            .args(["-w", "-E", "-P", "-MD", "-MF"])
            .arg(&rules)
            .arg("-o")
            .arg(&output)
            .args(language(source))
            .arg(source);
        self.context.run_tool(command.timeout(timeout)).ok()?;
        fs::read(output).ok()
    }

    fn search(&self, flags: &[String]) -> Option<Arc<Search>> {
        self.searches.get(flags.to_vec(), || {
            // Without `-MF`, zig puts a new temporary name into each answer.
            let question = ["-E", "-v", "-MD", "-MF", "-", "-x", "c", "/dev/null"];
            let answer = self
                .context
                .run_tool(self.command().args(flags).args(question));
            let answer = answer.ok()?.said();
            let folders = headers::search_folders(&answer)?;
            Some(Arc::new(Search {
                folders: folders.map(|f| self.context.root.join(f)).collect(),
                digest: Digest::of(answer.as_bytes()),
            }))
        })
    }
}

fn place(source: Source, scratch: &Path) -> Result<PathBuf, Error> {
    match source {
        Source::File(path) => Ok(path_argument(path)),
        Source::Text {
            name,
            bytes,
            beside,
        } => {
            for (name, text) in beside {
                fs::write(scratch.join(name), text)?;
            }
            fs::write(scratch.join(name), bytes)?;
            Ok(scratch.join(name))
        }
    }
}

fn is_ir(source: &Path) -> bool {
    source.extension().is_some_and(|e| e == "ll" || e == "bc")
}

/// Drivers take `NAME.C` for C++.
fn language(source: &Path) -> &'static [&'static str] {
    match source.extension().is_some_and(|extension| extension == "C") {
        true => &["-x", "c"],
        false => &[],
    }
}
