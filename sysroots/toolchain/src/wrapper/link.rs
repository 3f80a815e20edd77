//! A wrapper's calls that link.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use trimaran_cache::{Action, Digest, Key, file_time_now};
use trimaran_process::Command;
use trimaran_targets::ObjectFormat;

use super::call::{Argument, Call};
use super::rules::Rules;
use super::serve::{NO_TIMEOUT, pass_on, say, write_output};
use crate::flags::{Flag, are_understood, target, zig};
use crate::link::inputs::{files_read, link_inputs};
use crate::{DriverKind, Error, LinkFlags, ObjectFile, Toolchain};

/// Flags with which a driver links none of its own libraries, or not that of C++.
const WITHOUT_LIBRARIES: &[&str] = &["-nodefaultlibs", "-nostdlib", "-nostdlib++", "-r"];

impl Toolchain {
    /// Compiles the call's sources one by one, and links.
    pub(super) fn serve_program(&self, call: &Call) -> Result<(), Error> {
        let is_input = |argument: &Argument| match argument {
            Argument::Flag(words) => words[0].starts_with("-l"),
            _ => true,
        };
        if call.has("-Wl,--version") || !call.arguments.iter().any(is_input) {
            return self.answer(call);
        }
        let output = call.output.as_deref().unwrap_or("a.out");
        let (mut words, mut folders, mut rules_file) = (Vec::new(), Vec::new(), None);
        for argument in &call.arguments {
            match argument {
                Argument::LinkInput(path) => {
                    words.push(self.own_libc_part(path).unwrap_or_else(|| path.clone()));
                }
                Argument::Flag(flag) => match dependency_file(Flag(flag)) {
                    Some(file) => rules_file = Some(file),
                    None => words.extend(self.for_link(Flag(flag))),
                },
                Argument::Source(source) => {
                    let folder = self.context.scratch()?;
                    let object = folder.join(source.default_output("o"));
                    let object = object.display().to_string();
                    self.make_object(call, source, &object, output)?;
                    words.push(object);
                    folders.push(folder);
                }
            }
        }
        words.extend(self.implied_link_flags(call, &words));
        if !["-r", "-shared"].iter().any(|flag| call.has(flag)) {
            self.prepare_board()?;
            words = self.with_board(words);
        }
        self.link_words(&words, output)?;
        if let Some(file) = rules_file {
            let words: Vec<&str> = words.iter().map(String::as_str).collect();
            let named = link_inputs(&words, Vec::new(), &self.context.root).unwrap_or_default();
            let lasts = |path: &&PathBuf| {
                path.is_file() && !folders.iter().any(|it| path.starts_with(&**it))
            };
            let read: Vec<&str> = named
                .iter()
                .filter(lasts)
                .filter_map(|it| it.to_str())
                .collect();
            write_output(file, Rules::default().text(output, &read).as_bytes(), 0o666)?;
        }
        Ok(())
    }

    /// What the driver is told for one of the caller's flags.
    fn for_link(&self, flag: Flag) -> Vec<String> {
        if self.driver.kind != DriverKind::Zig {
            return flag.0.to_vec();
        }
        match flag.name() {
            "-static-pie" => vec!["-static".into(), "-pie".into()],
            "-lstdc++" => vec!["-lc++".into()],
            // zig's own runtime has what these hold, and is always static.
            "-lgcc" | "-static-libgcc" | "-static-libstdc++" => Vec::new(),
            // Rust asks every linker for this. zig refuses it, and has no other way to say it.
            "-Wl,--fix-cortex-a53-843419" => Vec::new(),
            "-lgcc_eh" | "-lgcc_s" => vec!["-lunwind".into()],
            name if name.starts_with("-Wl,") || flag.reaches_linker() => flag.0.to_vec(),
            _ => Vec::new(),
        }
    }

    fn implied_link_flags(&self, call: &Call, words: &[String]) -> Vec<String> {
        let mut flags = Vec::new();
        let is_zig = self.driver.kind == DriverKind::Zig;
        if call.is_cxx && !WITHOUT_LIBRARIES.iter().any(|flag| call.has(flag)) {
            let is_static = !is_zig && call.has("-static-libstdc++");
            let library = if is_static {
                "-l:libstdc++.a"
            } else {
                self.cxx_library()
            };
            flags.extend([library, "-lm"].map(String::from));
        }
        if is_zig {
            flags.extend(zig::sanitizer_runtime(&LinkFlags(words.to_vec())));
        }
        // The flags that served the sources are of no use to the link.
        if self.driver.kind == DriverKind::Clang && call.sources().next().is_some() {
            flags.push("-Qunused-arguments".into());
        }
        let sysroot = self.sysroot.iter();
        flags.extend(sysroot.flat_map(|it| target::sysroot_libraries(&self.driver, it)));
        flags
    }

    fn link_words(&self, words: &[String], output: &str) -> Result<(), Error> {
        let started = file_time_now();
        let action = self.wrapped_link_action(words, output);
        if let Some(((), bytes)) = action.as_ref().and_then(|it| self.context.recall(it)) {
            return write_output(output, &bytes, 0o777);
        }
        if self.driver.kind == DriverKind::Zig {
            zig::check_link(&LinkFlags(words.to_vec()), None)?;
        }
        let scratch = self.context.scratch()?;
        let command = self
            .link_command()
            .args(["-o", output])
            .args(fitting(words, &scratch)?);
        let Some(action) = action.filter(|_| are_understood(words)) else {
            return pass_on(&command);
        };
        let (said, read) = self.link_and_list(command, &scratch.join("link.d"))?;
        say(&said);
        // Objects are in the key. Their names are not, and a warning could hold one.
        let libraries = words.iter().map(String::as_str).filter(|it| !is_object(it));
        if said.is_empty()
            && let Some(paths) =
                read.and_then(|read| self.link_paths(libraries.collect(), read, words))
            && let Some(snapshot) = self.context.files.snapshot(paths, started)
            && self
                .wrapped_link_action(words, output)
                .is_some_and(|now| now.key() == action.key())
            && Path::new(output).is_file()
            && let Ok(bytes) = fs::read(output)
        {
            self.context.remember(&action, &snapshot, &(), &bytes);
        }
        Ok(())
    }

    /// Links for other formats write more than one file, or put the output's name into it.
    fn wrapped_link_action(&self, words: &[String], output: &str) -> Option<Action> {
        let is_elf = self.target.system().object_format == ObjectFormat::Elf;
        let mut action = self.action("wrapped link", &[]).filter(|_| is_elf)?;
        for word in words {
            if is_object(word) {
                action.arguments.push("\0object".into());
                action
                    .inputs
                    .push(ObjectFile::InMemory(&fs::read(word).ok()?).digest()?);
            } else {
                action.arguments.push(word.clone());
            }
        }
        if words.iter().any(|word| word == "-shared") {
            action.arguments.push(output.into());
        }
        if !self.driver.is_self_contained {
            action.inputs.push(self.driver_link_digest()?);
        }
        Some(action)
    }

    /// The digest of a driver's own line for a link, and of its linker. It is asked once in a run.
    fn driver_link_digest(&self) -> Option<Digest> {
        let cache = &self.context.cache;
        let key = Key::new(
            "link of a run",
            (self.calling_run?, self.action("link", &[])?),
        );
        if let Some((digest, _)) = cache.get_value(key) {
            return Some(digest);
        }
        let (_, digest) = self.linkage(&LinkFlags::default()).ok()?.inputs.clone()?;
        cache.put_value(key, &digest, &[]);
        Some(digest)
    }

    /// Gives what the driver said, and the files that its linker says that it read.
    fn link_and_list(
        &self,
        command: Command,
        rules: &Path,
    ) -> Result<(String, Option<Vec<PathBuf>>), Error> {
        let command = command.timeout(NO_TIMEOUT);
        // zig lists none, and reads nothing but its own files and those that it is told.
        if self.driver.kind == DriverKind::Zig {
            return Ok((self.context.run_tool(command)?.said(), Some(Vec::new())));
        }
        let flag = format!("--dependency-file={}", rules.display());
        let said = self
            .context
            .run_tool(command.args(["-Xlinker", &flag]))?
            .said();
        let rules = fs::read_to_string(rules).ok();
        Ok((
            said,
            rules.and_then(|it| files_read(&it, &self.context.root)),
        ))
    }

    /// The paths that shaped a link, beside its objects.
    fn link_paths(
        &self,
        libraries: Vec<&str>,
        mut read: Vec<PathBuf>,
        words: &[String],
    ) -> Option<Vec<PathBuf>> {
        read.retain(|file| {
            !words
                .iter()
                .any(|it| is_object(it) && file == Path::new(it))
        });
        let is_zig = self.driver.kind == DriverKind::Zig;
        // The driver's own folders show only in what was read from them.
        let own = read
            .iter()
            .filter_map(|file| Some(format!("-L{}", file.parent()?.to_str()?)));
        let own: Vec<String> = own.collect();
        let searched = libraries.into_iter().chain(own.iter().map(String::as_str));
        let paths = link_inputs(&searched.collect::<Vec<_>>(), read, &self.context.root)?;
        (!is_zig || !paths.iter().any(|path| may_name_files(path))).then_some(paths)
    }
}

fn is_object(word: &str) -> bool {
    !word.starts_with('-') && word.ends_with(".o")
}

/// Whether a file is a linker script that may lead to other files.
fn may_name_files(path: &Path) -> bool {
    let mut magic = [0; 4];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut magic));
    if read.is_err() || [b"\x7fELF", b"!<ar"].contains(&&magic) {
        return false;
    }
    let commands = ["GROUP", "INCLUDE", "INPUT", "STARTUP"];
    fs::read_to_string(path).map_or(true, |text| commands.iter().any(|it| text.contains(it)))
}

/// The file of `-Wl,--dependency-file=FILE`, which must be written on a hit too.
fn dependency_file(flag: Flag<'_>) -> Option<&str> {
    match flag.linker_arguments()[..] {
        [word] => word.strip_prefix("--dependency-file="),
        ["--dependency-file", file] => Some(file),
        _ => None,
    }
}

/// The words, or a response file in `folder` if they may be too long for a command line.
fn fitting(words: &[String], folder: &Path) -> Result<Vec<String>, Error> {
    const MOST_BYTES: usize = 100_000;
    if words.iter().map(String::len).sum::<usize>() < MOST_BYTES {
        return Ok(words.to_vec());
    }
    let quote =
        |word: &String| format!("\"{}\"\n", word.replace('\\', "\\\\").replace('"', "\\\""));
    let file = folder.join("arguments");
    fs::write(&file, words.iter().map(quote).collect::<String>())?;
    Ok(vec![format!("@{}", file.display())])
}
