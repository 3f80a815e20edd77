//! Learns how a driver links, and proves what was learnt on the probe.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use trimaran_cache::{Action, Digest, Snapshot};
use trimaran_context::Sharing;
use trimaran_files::folders;
use trimaran_process::{Command, wait_for_lock};
use trimaran_targets::{ObjectFormat, Profile};

use super::built_in::signature;
use super::inputs::{files_read, link_inputs};
use super::line::LinkLine;
use super::names::{Names, Parties};
use super::strip::{strip, without_stamps};
use crate::flags::{are_understood, zig};
use crate::{Compilation, DriverKind, Error, LinkFlags, Source, Toolchain};

/// A first link may build a whole C library, on a slow and busy machine.
const PREPARATION_TIME: Duration = Duration::from_secs(3600);

/// How the driver links with one set of flags, learnt by having it link the probe.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Linkage {
    /// A line that gave the probe the same bytes as the driver did, but for Windows' stamps.
    pub recipe: Option<LinkLine>,
    /// The linker and the libraries, and a digest of those and of the line.
    pub inputs: Option<(Snapshot, Digest)>,
    /// The built-in lld gave those bytes too, once it signed with the name of the driver's.
    pub(super) suits_built_in: bool,
    pub(super) parties: Option<Parties>,
    /// Another machine learnt it, and zig may have none of its libraries here.
    pub(super) is_borrowed: bool,
    #[serde(skip)]
    pub(super) driver_prepared: OnceLock<Result<(), Error>>,
    #[serde(skip)]
    pub(super) names: OnceLock<Option<Arc<Names>>>,
    #[serde(skip)]
    pub probe: Vec<u8>,
}

impl Toolchain {
    pub(crate) fn linkage(&self, flags: &LinkFlags) -> Result<Arc<Linkage>, Error> {
        self.linkages.get(flags.clone(), || {
            self.prepare_board()?;
            let action = self.linkage_action(flags);
            if let Some(linkage) = action.as_ref().and_then(|it| self.known_linkage(it)) {
                return Ok(Arc::new(linkage));
            }
            let learn = || self.learn_linkage(flags);
            let linkage = if flags.link_libcxx() {
                self.context.preparing(&self.target.to_string(), learn)?
            } else {
                learn()?
            };
            if let Some((action, (files, _))) = action.zip(linkage.inputs.as_ref()) {
                let (context, probe) = (&self.context, &linkage.probe);
                context.remember_for(Sharing::ThisMachine, &action, files, &linkage, probe);
                self.share_linkage(&action, &linkage);
            }
            Ok(Arc::new(linkage))
        })
    }

    fn known_linkage(&self, action: &Action) -> Option<Linkage> {
        let Some((linkage, probe)) = self.context.recall_for(Sharing::ThisMachine, action) else {
            return self.borrow_linkage(action);
        };
        let linkage = Linkage { probe, ..linkage };
        self.share_linkage(action, &linkage);
        Some(linkage)
    }

    fn linkage_action(&self, flags: &LinkFlags) -> Option<Action> {
        let kind = if self.replays {
            "linkage"
        } else {
            "driver's linkage"
        };
        let action = self.action(
            kind,
            &[self.compile_flags.clone(), self.library_flags(flags)].concat(),
        );
        let action = action.filter(|_| self.driver.is_self_contained)?;
        Some(Action {
            inputs: vec![Digest::of_value((
                self.context.identity?,
                self.context.linkers.is_some(),
            ))],
            ..action
        })
    }

    pub(super) fn learn_linkage(&self, flags: &LinkFlags) -> Result<Linkage, Error> {
        // Bare metal acts on some flags by itself, which zig then never sees.
        let for_driver = &LinkFlags(self.with_board(flags.0.clone()));
        if self.driver.kind == DriverKind::Zig {
            zig::check_link(for_driver, None)?;
        }
        let root = &self.context.root;
        let scratch = self.context.scratch()?;
        let objects = [scratch.join("probe.o")];
        fs::write(&objects[0], self.probe_object()?)?;

        let turn = self.take_turn(flags)?;
        let command = self.driver_link(&objects, flags, &scratch).arg("-v");
        let said = self.context.run_tool(command.timeout(PREPARATION_TIME));
        let said = said.map_err(|error| scratch.hide_in(error))?.said();
        drop(turn);
        // Not earlier: zig makes the libraries during its first link.
        let linked = SystemTime::now();
        let probe = self.take_output(&scratch)?;

        let line = LinkLine::find(&said, &objects[0], &scratch, root);
        let line = line.and_then(|line| self.with_real_linker(line, flags));
        let format = self.target.system().object_format;
        if let Some(line) = &line
            && self.driver.kind == DriverKind::Zig
            && format == ObjectFormat::Elf
        {
            zig::check_link(for_driver, Some(&line.0))?;
        }
        let rules = scratch.join("probe.d");
        let comparable = |program: Vec<u8>| without_stamps(&program).unwrap_or(program);
        let gives_probe = |line: &LinkLine| {
            let mut command = Command::from_words(&line.for_objects(&objects, &scratch));
            if format == ObjectFormat::Elf {
                command = command.arg("--dependency-file").arg(&rules);
            }
            let replayed = self.produce(command, &scratch);
            replayed.is_ok_and(|(replayed, _)| comparable(replayed) == comparable(probe.clone()))
        };
        // zig's linker for macOS is no program that could be called.
        let is_proven = format != ObjectFormat::MachO && line.as_ref().is_some_and(gives_probe);
        // Only ELF has linker scripts, which lead to files that the line does not name.
        let read = if format == ObjectFormat::Elf {
            let rules = fs::read_to_string(&rules).ok();
            rules.and_then(|rules| files_read(&rules, root))
        } else {
            Some(Vec::new())
        };
        let read: Option<Vec<_>> = read.map(|files| {
            let is_lasting = |file: &PathBuf| !file.starts_with(&*scratch);
            files.into_iter().filter(is_lasting).collect()
        });
        let inputs = line.as_ref().zip(read.clone()).and_then(|(line, read)| {
            self.driver.identity.filter(|_| are_understood(&flags.0))?;
            let mut library_flags = self.library_flags(flags);
            let script_folders = self.script_folders().into_iter();
            library_flags.extend(script_folders.map(|folder| format!("-L{}", folder.display())));
            let words = library_flags.iter().map(String::as_str);
            let words: Vec<&str> = line.fixed_words().chain(words).collect();
            let files = self
                .context
                .files
                .snapshot(link_inputs(&words, read, root)?, linked)?;
            let digest = Digest::of_value((line, &files, self.replays));
            Some((files, digest))
        });
        let parties = line
            .as_ref()
            .zip(read)
            .filter(|_| is_proven && format == ObjectFormat::Elf);
        let parties = parties.and_then(|(line, read)| Parties::of(line, read));
        let recipe = line.filter(|_| self.replays && is_proven);
        let recipe = recipe.map(LinkLine::without_pdb);
        let built_in = recipe.as_ref().and_then(|recipe| {
            let words = recipe.for_objects(&objects, &scratch);
            self.link_built_in(&words, signature(&probe), &scratch, PREPARATION_TIME)
        });
        Ok(Linkage {
            recipe,
            inputs,
            suits_built_in: built_in.is_some_and(|(program, _)| program == probe),
            parties,
            // Every run reads it, and nearly all of it is the C library's debug information.
            probe: strip(probe),
            ..Linkage::default()
        })
    }

    fn probe_object(&self) -> Result<Vec<u8>, Error> {
        let source = Source::Text {
            name: "probe.c",
            bytes: include_bytes!("../probe.c"),
            beside: &[],
        };
        let object = self.compile(Compilation {
            source,
            cflags: &[],
            profile: Profile::Release,
            assembly: false,
            timeout: Duration::from_secs(300),
        });
        Ok(object?.bytes)
    }

    /// zig names the linker inside itself, and gcc names a wrapper of its linker.
    fn with_real_linker(&self, line: LinkLine, flags: &LinkFlags) -> Option<LinkLine> {
        let mut words = line.0;
        let is_lld = words[0].ends_with("ld.lld") || words[0].ends_with("wasm-ld");
        match self.driver.kind {
            DriverKind::Zig => words.insert(0, self.driver.compiler.clone()?),
            DriverKind::Gcc if flags.0.iter().any(|f| f.starts_with("-flto")) => return None,
            DriverKind::Gcc => {
                let named = words.iter().position(|word| word.starts_with("-fuse-ld="));
                let name = named.map_or("ld".into(), |at| {
                    words.remove(at).replace("-fuse-ld=", "ld.")
                });
                let linker = self.driver.program(&self.context, &name)?;
                words[0] = linker.to_str()?.to_owned();
            }
            DriverKind::Clang => {}
        }
        // The cells already keep the cores busy, and starting threads costs more than they save.
        words.extend(is_lld.then(|| "--threads=1".to_owned()));
        Some(LinkLine(words))
    }

    /// First uses of a target race in zig's cache, so processes take turns.
    fn take_turn(&self, flags: &LinkFlags) -> Result<Option<File>, Error> {
        let mut name = self.target.zig_triple();
        // The C++ library takes minutes to build, which links of C alone need not wait for.
        if flags.link_libcxx() {
            self.linkage(&LinkFlags::default())?;
            name += ".c++";
        }
        let open = || {
            let folder = folders::data()?.join("locks");
            fs::create_dir_all(&folder).ok()?;
            File::create(folder.join(&name)).ok()
        };
        let lock = (self.driver.kind == DriverKind::Zig).then(open).flatten();
        lock.as_ref().map(wait_for_lock).transpose()?;
        Ok(lock)
    }
}
