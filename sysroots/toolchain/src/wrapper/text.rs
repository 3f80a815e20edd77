//! A wrapper's calls that give text, none of which is cached.

use std::fs;
use std::path::Path;

use trimaran_process::Command;
use trimaran_targets::ObjectFormat;

use super::call::{Call, SourceFile, asks_about_driver};
use super::serve::{pass_on, write_output};
use crate::{DriverKind, Error, Toolchain};

impl Toolchain {
    /// Serves `-E`, `-M`, `-S` and `-fsyntax-only`.
    pub(super) fn serve_text(&self, call: &Call) -> Result<(), Error> {
        let is_question = call.flags().any(|flag| asks_about_driver(flag.name()));
        if is_question || call.sources().next().is_none() {
            return self.answer(call);
        }
        let preprocesses = ["-E", "-M", "-MM"].iter().any(|flag| call.has(flag));
        let compiles = !preprocesses && (call.has("-S") || call.has("-fsyntax-only"));
        for source in call.sources() {
            if compiles && self.driver.kind == DriverKind::Zig {
                self.compile_to_text_with_zig(call, source)?;
                continue;
            }
            let command = self.command().args(self.arguments_for(call, source)?);
            let output = call.output.iter().flat_map(|output| ["-o", output]);
            let command = command.args(&call.rules.words).args(output);
            pass_on(&self.past_zigs_cache(command).arg(&source.path))?;
        }
        Ok(())
    }

    /// zig knows no `-fsyntax-only`, and writes no assembly to stdout or beside a dependency file.
    fn compile_to_text_with_zig(&self, call: &Call, source: &SourceFile) -> Result<(), Error> {
        let mut arguments = self.arguments_for(call, source)?;
        arguments.retain(|word| word != "-S" && word != "-fsyntax-only");
        let command = self.past_zigs_cache(self.command().args(arguments).arg(&source.path));
        let scratch = self.context.scratch()?;
        let draft = scratch.join("output");
        let extension = if call.has("-emit-llvm") { "ll" } else { "s" };
        let output = call.output.clone();
        let output = output.unwrap_or_else(|| source.default_output(extension));

        pass_on(&command.clone().args(["-S", "-o"]).arg(&draft))?;
        if !call.has("-fsyntax-only") {
            write_output(&output, &fs::read(&draft)?, 0o666)?;
        }
        if call.rules.is_wanted {
            let command = command.args(call.rules.words_for(&output));
            pass_on(&command.args(["-w", "-c", "-o"]).arg(&draft))?;
        }
        Ok(())
    }

    /// Serves a question about the driver or its linker, such as `--version`.
    pub(super) fn answer(&self, call: &Call) -> Result<(), Error> {
        let flags = call.flags().flat_map(|flag| flag.0);
        let is_for_linker = call.flags().any(|flag| !flag.linker_arguments().is_empty());
        let zig = self.driver.compiler.as_ref();
        let Some(zig) = zig.filter(|_| self.driver.kind == DriverKind::Zig) else {
            let command = if is_for_linker {
                self.link_command()
            } else {
                self.command()
            };
            return pass_on(&command.args(flags));
        };
        let is_elf = self.target.system().object_format == ObjectFormat::Elf;
        if is_for_linker && is_elf {
            let words = call.flags().flat_map(|flag| flag.linker_arguments());
            let questions = words.filter(|word| ["--help", "--version", "-V", "-v"].contains(word));
            return pass_on(&Command::new(zig).arg("ld.lld").args(questions));
        }
        if is_for_linker {
            return pass_on(&self.command().args(flags));
        }
        // zig would answer for the host, and so would the clang inside it without a sysroot.
        let sysroot = self.sysroot.as_ref().map(|sysroot| &*sysroot.path);
        let sysroot = sysroot.or(Path::new(zig).parent()).unwrap_or("/".as_ref());
        let command = Command::new(zig).args(["clang", "--sysroot"]).arg(sysroot);
        let target = format!("--target={}", self.target.llvm_triple());
        pass_on(&command.arg(target).args(flags))
    }
}
