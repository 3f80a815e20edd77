//! Learns how a driver links, and proves what was learnt on the probe.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use trimaran_cache::{Digest, Key, Snapshot};
use trimaran_files::folders;
use trimaran_process::{Command, wait_for_lock};
use trimaran_targets::Platform;

use crate::driver::find_program;
use crate::excerpts::{Excerpts, ShortLine};
use crate::link_inputs::link_inputs;
use crate::link_line::LinkLine;
use crate::strip::{strip, without_stamps};
use crate::{BuildContext, DriverKind, Error, LinkFlags, Toolchain};

/// A first link may build a whole C library, on a slow and busy machine.
const PREPARATION_TIME: Duration = Duration::from_secs(3600);

/// How the driver links with one set of flags, learnt by having it link the probe.
#[derive(Serialize, Deserialize)]
pub(crate) struct Linkage {
    /// A line that gave the probe the same bytes as the driver did, but for Windows' stamps.
    pub recipe: Option<LinkLine>,
    /// The linker and the libraries, and a digest of those and of the line.
    pub inputs: Option<(Snapshot, Digest)>,
    /// The recipe gave those bytes from excerpts of its libraries.
    takes_excerpts: bool,
    #[serde(skip)]
    excerpts: OnceLock<Option<Excerpts>>,
    #[serde(skip)]
    pub probe: Vec<u8>,
}

impl Linkage {
    /// The recipe with excerpts that are enough for these objects, where that is possible.
    pub fn short_line(
        &self,
        objects: &[PathBuf],
        context: &BuildContext,
    ) -> Option<Arc<ShortLine>> {
        let recipe = self.recipe.as_ref().filter(|_| self.takes_excerpts)?;
        let excerpts = self
            .excerpts
            .get_or_init(|| Excerpts::of(recipe, &context.root));
        excerpts.as_ref()?.line_for(objects, context)
    }
}

impl Toolchain {
    pub(crate) fn linkage(&self, flags: &LinkFlags) -> Result<Arc<Linkage>, Error> {
        self.linkages.get(flags.clone(), || {
            let key = self.linkage_key(flags);
            if let Some(linkage) = key.and_then(|key| self.stored_linkage(key)) {
                return Ok(Arc::new(linkage));
            }
            let linkage = self.learn_linkage(flags)?;
            if let Some(key) = key.filter(|_| linkage.inputs.is_some()) {
                self.context.cache.put_value(key, &linkage, &linkage.probe);
            }
            Ok(Arc::new(linkage))
        })
    }

    fn linkage_key(&self, flags: &LinkFlags) -> Option<Key> {
        let flags = (&self.compile_flags, self.library_flags(flags));
        let key = self.key("linkage", (&self.context.root, flags, self.replays));
        key.filter(|_| self.driver.is_self_contained)
    }

    fn stored_linkage(&self, key: Key) -> Option<Linkage> {
        let (linkage, probe): (Linkage, _) = self.context.cache.get_value(key)?;
        let holds = self.context.files.unchanged(&linkage.inputs.as_ref()?.0);
        holds.then_some(Linkage { probe, ..linkage })
    }

    fn learn_linkage(&self, flags: &LinkFlags) -> Result<Linkage, Error> {
        let root = &self.context.root;
        let scratch = self.context.scratch()?;
        let objects = [scratch.join("probe.o")];
        fs::write(&objects[0], self.probe_object()?)?;

        let turn = self.take_turn()?;
        let command = self.driver_link(&objects, flags, &scratch).arg("-v");
        let said = self.context.run_tool(command.timeout(PREPARATION_TIME));
        let said = said.map_err(|error| scratch.hide_in(error))?.said();
        drop(turn);
        // Not earlier: zig makes the libraries during its first link.
        let linked = SystemTime::now();
        let probe = self.take_output(&scratch)?;

        let line = LinkLine::find(&said, &objects[0], &scratch, root);
        let line = line.and_then(|line| self.with_real_linker(line, flags));
        let inputs = line.as_ref().and_then(|line| {
            self.driver.identity?;
            let library_flags = self.library_flags(flags);
            let words = library_flags.iter().map(String::as_str);
            let words: Vec<&str> = line.fixed_words().chain(words).collect();
            let files = link_inputs(&words, root)?;
            let files = self.context.files.snapshot(files, linked)?;
            let digest = Key::new("link", (line, &files, self.replays)).digest();
            Some((files, digest))
        });
        let comparable = |program: Vec<u8>| without_stamps(&program).unwrap_or(program);
        let gives_probe = |line: &LinkLine| {
            let command = Command::from_words(&line.for_objects(&objects, &scratch));
            let replayed = self.produce(command, &scratch);
            replayed.is_ok_and(|(replayed, _)| comparable(replayed) == comparable(probe.clone()))
        };
        // zig's linker for macOS is no program that could be called.
        let replays = self.replays && self.target.platform != Platform::Macos;
        let recipe = line.filter(|line| replays && gives_probe(line));
        let recipe = recipe.map(LinkLine::without_pdb);
        let excerpts = recipe.as_ref().and_then(|line| Excerpts::of(line, root));
        let short = excerpts.and_then(|it| it.line_for(&objects, &self.context));
        Ok(Linkage {
            recipe,
            inputs,
            takes_excerpts: short.is_some_and(|short| gives_probe(&short.line)),
            excerpts: OnceLock::new(),
            // Every run reads it, and nearly all of it is the C library's debug information.
            probe: strip(probe),
        })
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
                let linker = find_program(&self.context, &self.driver.words, &name)?;
                words[0] = linker.to_str()?.to_owned();
            }
            DriverKind::Clang => {}
        }
        // The cells already keep the cores busy, and starting threads costs more than they save.
        words.extend(is_lld.then(|| "--threads=1".to_owned()));
        Some(LinkLine(words))
    }

    /// First uses of a target race in zig's cache, so processes take turns.
    fn take_turn(&self) -> Result<Option<File>, Error> {
        let open = || {
            let folder = folders::data()?.join("locks");
            fs::create_dir_all(&folder).ok()?;
            File::create(folder.join(self.target.zig_triple())).ok()
        };
        let lock = (self.driver.kind == DriverKind::Zig).then(open).flatten();
        lock.as_ref().map(wait_for_lock).transpose()?;
        Ok(lock)
    }
}
