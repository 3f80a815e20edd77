//! A driver that is set up for one target.

use std::path::PathBuf;
use std::sync::Arc;

use trimaran_cache::{Action, Digest, Memo};
use trimaran_process::Command;
use trimaran_sysroots::Picolibc;
use trimaran_targets::Target;

use crate::bare_metal::BareMetal;
use crate::compile::Search;
use crate::link::Linkage;
use crate::{BuildContext, Driver, Error, LinkFlags, Sysroot, cpu, flags};

/// What compiles and links for one target.
pub struct Toolchain {
    /// What it builds for.
    pub target: Target,
    /// What it builds with.
    pub driver: Arc<Driver>,
    /// The headers and libraries that it uses beside the driver's own.
    pub sysroot: Option<Sysroot>,
    /// On bare metal, the user's script that says where the board's memory is.
    pub(crate) linker_script: Option<PathBuf>,
    pub(crate) bare_metal: Option<BareMetal>,
    pub(crate) context: Arc<BuildContext>,
    /// Whether the driver's linker may be called without the driver.
    pub(crate) replays: bool,
    pub(crate) target_flags: Vec<String>,
    pub(crate) compile_flags: Vec<String>,
    /// In a wrapper, what tells the run that wrote it from all others.
    pub(crate) calling_run: Option<Digest>,
    pub(crate) searches: Memo<Vec<String>, Option<Arc<Search>>>,
    pub(crate) linkages: Memo<LinkFlags, Result<Arc<Linkage>, Error>>,
}

/// What a step of a build made.
#[derive(Debug, Clone)]
pub struct Artifact {
    /// The object, the assembly or the executable.
    pub bytes: Vec<u8>,
    /// It came from the cache, and no tool ran for it.
    pub cached: bool,
    /// The project's own files that the C compiler read for it, from the root.
    pub headers: Vec<PathBuf>,
    /// Each name that a header may have been looked for by, where all are known.
    pub header_names: Option<Vec<PathBuf>>,
    /// What the tools warned of, each warning with the lines that it quotes.
    pub warnings: Vec<String>,
}

impl Artifact {
    /// Something that a tool has just made.
    pub fn fresh(bytes: Vec<u8>) -> Artifact {
        Artifact {
            bytes,
            cached: false,
            headers: Vec::new(),
            header_names: None,
            warnings: Vec::new(),
        }
    }

    /// Something that no tool had to make.
    pub fn cached(bytes: Vec<u8>) -> Artifact {
        Artifact {
            cached: true,
            ..Artifact::fresh(bytes)
        }
    }
}

impl Toolchain {
    /// With `replays`, the driver's linker may be called without the driver.
    pub fn new(
        context: Arc<BuildContext>,
        target: Target,
        driver: Arc<Driver>,
        sysroot: Option<Sysroot>,
        replays: bool,
    ) -> Toolchain {
        let mut compile_flags = cpu::flags(driver.kind, &target);
        compile_flags.extend(
            sysroot
                .iter()
                .flat_map(|s| flags::target::sysroot_headers(&driver, s)),
        );
        let picolibc = Picolibc::find(&target, sysroot.as_ref());
        let bare_metal = target.board().zip(picolibc);
        let bare_metal = bare_metal.map(|(board, picolibc)| BareMetal::new(board, picolibc));
        compile_flags.extend(bare_metal.iter().flat_map(BareMetal::compile_flags));
        let toolchain = Toolchain {
            linker_script: None,
            bare_metal,
            target_flags: flags::target::target(&driver, &target, sysroot.as_ref()),
            compile_flags,
            target,
            driver,
            sysroot,
            context,
            replays,
            calling_run: None,
            searches: Memo::default(),
            linkages: Memo::default(),
        };
        if let Some((zig, installation)) = toolchain.driver.identity.zip(toolchain.installation()) {
            toolchain.context.tool_is_at(zig, installation);
        }
        toolchain
    }

    /// The same for a board whose memory this script lays out.
    pub fn with_linker_script(self, linker_script: Option<PathBuf>) -> Toolchain {
        Toolchain {
            linker_script,
            ..self
        }
    }

    pub(crate) fn command(&self) -> Command {
        self.driver.command().args(&self.target_flags)
    }

    /// A step in which the driver gets these arguments, if what it makes can be cached at all.
    pub fn action(&self, kind: &'static str, arguments: &[String]) -> Option<Action> {
        let words = &self.driver.words;
        // Reading flags takes longer than all else in a wrapper's hit, and `zig cc` has none.
        let is_understood = words[1..] == ["cc"] || flags::are_understood(&words[1..]);
        Some(Action {
            kind,
            tool: self.driver.identity.filter(|_| is_understood)?,
            arguments: [words, &self.target_flags, arguments].concat(),
            environment: self.driver.environment.clone(),
            inputs: Vec::new(),
        })
    }
}
