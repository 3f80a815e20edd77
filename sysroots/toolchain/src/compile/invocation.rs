//! One run of the driver on one source.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use trimaran_cache::Digest;
use trimaran_files::path_argument;
use trimaran_files::paths::folder_of;

use super::tripwires::HEADER;
use super::{Source, Tripwires};
use crate::dependencies::prerequisites;
use crate::language::named_language;
use crate::{DriverKind, Error, Toolchain};

#[derive(Clone, Copy)]
pub struct Invocation<'a> {
    pub toolchain: &'a Toolchain,
    pub source: Source<'a>,
    pub arguments: &'a [String],
    pub timeout: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Product {
    Preprocessed,
    Assembly,
    Object,
}

pub struct Output {
    pub bytes: Vec<u8>,
    pub log: String,
    /// The files that were read, as the compiler spelt them, but for those that Trimaran wrote.
    pub read: Vec<PathBuf>,
    /// Whether that list can be trusted to be whole.
    pub lists_all: bool,
}

impl Invocation<'_> {
    /// The digest of the preprocessed text.
    pub fn preprocess(&self) -> Option<Digest> {
        let text = self.run(Product::Preprocessed, Tripwires::None).ok()?;
        Some(Digest::of(&text.bytes))
    }

    pub fn run(&self, product: Product, tripwires: Tripwires) -> Result<Output, Error> {
        let (context, kind) = (&self.toolchain.context, self.toolchain.driver.kind);
        let is_preprocessed = self.source.is_preprocessed();
        let scratch = context.scratch()?;
        let source = self.place(&scratch)?;
        let names = [
            "trimaran-output",
            "trimaran-output.d",
            "trimaran-as.d",
            HEADER,
        ];
        let [output, rules, assembler_rules, header] = names.map(|name| scratch.join(name));

        let mut command = self.toolchain.command();
        let tripwires = tripwires.header().filter(|_| is_preprocessed);
        if let Some(text) = tripwires {
            fs::write(&header, text)?;
            command = command.arg("-include").arg(&header);
        }
        // Debug information names files from the root, so that checkouts can share objects.
        command = match kind {
            DriverKind::Gcc => command
                .arg(format!("-fdebug-prefix-map={}=.", context.root.display()))
                .args([
                    "-fno-canonical-system-headers",
                    "-Xassembler",
                    "--MD",
                    "-Xassembler",
                ])
                .arg(&assembler_rules),
            DriverKind::Zig | DriverKind::Clang => command.arg("-fdebug-compilation-dir=."),
        };
        // zig has a cache of its own, which overlooks a shadowing header. It is not used with
        // `-MF`, and never hit with this flag, which is new each time.
        command = command.arg(format!("-ffile-prefix-map={}/=", scratch.display()));
        if product != Product::Assembly {
            command = command.args(["-MD", "-MF"]).arg(&rules);
        }
        // In angle brackets, a generated `math.h` must not take the place of the system's.
        if matches!(
            self.source,
            Source::Text {
                beside: [_, ..],
                ..
            }
        ) {
            command = command
                .arg("-iquote")
                .arg(&*scratch)
                .arg("-idirafter")
                .arg(&*scratch);
        }
        let mode: &[&str] = match product {
            Product::Preprocessed => &["-E", "-P", "-w"],
            Product::Assembly => &["-S"],
            Product::Object => &["-c"],
        };
        command = command
            .args(self.arguments)
            .args(mode)
            .arg("-o")
            .arg(&output);
        // Drivers take `NAME.C` for C++.
        if source.extension().is_some_and(|it| it == "C")
            && named_language(self.arguments).is_none()
        {
            command = command.args(["-x", "c"]);
        }

        let finished = context.run_tool(command.arg(&source).timeout(self.timeout));
        let log = scratch.hide(&finished.map_err(|error| scratch.hide_in(error))?.said());
        let no_output = |_| Error::Toolchain("the C driver succeeded but wrote nothing".into());
        let bytes = fs::read(&output).map_err(no_output)?;

        let listed = |rules| prerequisites(&fs::read_to_string(rules).unwrap_or_default());
        let exists = |file: &PathBuf| context.root.join(file).is_file();
        let mut read = listed(&rules);
        let lists_all = !is_preprocessed || (!read.is_empty() && read.iter().all(exists));
        // GNU as also lists its temporary input, and the source's name without its folder.
        read.extend(listed(&assembler_rules).into_iter().filter(exists));
        read.retain(|file| !context.root.join(file).starts_with(&*scratch));
        Ok(Output {
            bytes,
            log,
            read,
            lists_all,
        })
    }

    fn place(&self, scratch: &Path) -> Result<PathBuf, Error> {
        let (name, bytes) = match self.source {
            Source::File(path) => return Ok(path_argument(path)),
            Source::Ir { bytes, .. } => ("module.ll", bytes),
            Source::Text {
                name,
                bytes,
                beside,
            } => {
                for (name, text) in beside {
                    write_below(scratch, name, text.as_bytes())?;
                }
                (name, bytes)
            }
        };
        write_below(scratch, name, bytes)
    }
}

fn write_below(folder: &Path, name: &str, bytes: &[u8]) -> Result<PathBuf, Error> {
    let is_step_down = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    if !Path::new(name).components().all(is_step_down) {
        let message = format!("the generated file `{name}` is outside its folder");
        return Err(Error::Toolchain(message));
    }
    let path = folder.join(name);
    if name.contains('/') {
        fs::create_dir_all(folder_of(&path))?;
    }
    fs::write(&path, bytes)?;
    Ok(path)
}
