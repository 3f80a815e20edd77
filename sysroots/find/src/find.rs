//! Chooses the C driver for a target. Nothing is built here.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use trimaran_cache::Memo;
use trimaran_context::{BuildContext, Error};
use trimaran_process::{Command, shell_line};
use trimaran_targets::{Platform, Target};

use crate::{Driver, DriverKind, Picolibc, Sysroot, install};

/// Finds drivers, and asks each only once what it is.
pub struct Drivers {
    context: Arc<BuildContext>,
    recognised: Memo<Vec<String>, Result<Arc<Driver>, Error>>,
    zig: OnceLock<Option<PathBuf>>,
}

/// What a machine lacks, and how to get it.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct Missing(pub String);

impl Drivers {
    /// Looks for nothing yet.
    pub fn new(context: Arc<BuildContext>) -> Drivers {
        Drivers {
            context,
            recognised: Memo::default(),
            zig: OnceLock::new(),
        }
    }

    /// The driver that a command is.
    pub fn named(&self, words: &[String]) -> Result<Arc<Driver>, Error> {
        let recognise = || Driver::recognise(&self.context, words).map(Arc::new);
        self.recognised.get(words.to_vec(), recognise)
    }

    /// The command of the driver to use where none is named: zig, then clang, then a gcc.
    pub fn default_for(
        &self,
        target: &Target,
        sysroot: Option<&Sysroot>,
    ) -> Result<Vec<String>, Missing> {
        let word = |path: &Path| path.to_string_lossy().into_owned();
        if let Some(zig) = self.zig.get_or_init(|| self.find_zig()) {
            return Ok(vec![word(zig), "cc".into()]);
        }
        let is_host = target.is_native() && target.platform == host_libc();
        let clang = ["clang-22", "clang"].map(String::from).into_iter();
        let clang = clang.filter(|_| is_host || has_libc(target, sysroot));
        let gcc = format!("{}-gcc", target.gnu_triple());
        let mut names = clang.chain([gcc]).chain(is_host.then(|| "gcc".into()));
        let found = names.find_map(|name| which::which(name).ok());
        let found = found.filter(|_| target.glibc.is_none() && target.board().is_none());
        found
            .map(|path| vec![word(&path)])
            .ok_or_else(|| { Missing(format!("no C driver for {target}: run `trimaran setup` to install zig, or name one with --cc")) })
    }

    fn find_zig(&self) -> Option<PathBuf> {
        let found = install::pinned().or_else(|| which::which("zig").ok());
        found.or_else(|| {
            let script = "import importlib.util as u; print(u.find_spec('ziglang').origin)";
            let python = Command::new(which::which("python3").ok()?).args(["-c", script]);
            let answer = String::from_utf8(self.context.run_tool(python).ok()?.stdout).ok()?;
            which::which(Path::new(answer.trim()).with_file_name("zig")).ok()
        })
    }
}

impl Driver {
    /// Whether the driver seems to have what the target needs. Only a probe can tell for sure.
    pub fn covers(&self, target: &Target, sysroot: Option<&Sysroot>) -> Result<(), Missing> {
        let driver = shell_line(&self.words);
        let own = self.own_target.as_ref();
        let is_own = own.is_some_and(|own| own.base_name() == target.base_name());
        let debian = target.architecture.debian;
        let is_bare = target.board().is_some();
        let lack = match (self.kind, target.system()) {
            (DriverKind::Zig, _) if is_bare && Picolibc::find(target, sysroot).is_none() => {
                format!(
                    "picolibc is missing. Run `trimaran setup --target {}`, or set `sysroot` in \
                     trimaran.toml to the folder with its `include` and `lib`",
                    target.base_name()
                )
            }
            (DriverKind::Zig, _) => return Ok(()),
            _ if is_bare => "only zig can build for bare metal. Name no other driver for it, and run `trimaran setup`".to_owned(),
            _ if target.glibc.is_some() => {
                "only zig can build for an older glibc. Run `trimaran setup`".to_owned()
            }
            _ if is_own => return Ok(()),
            (DriverKind::Gcc, _) => format!(
                "it builds for {} alone. Choose that with --target, or name another driver",
                own.map_or("another target".to_owned(), Target::to_string)
            ),
            (DriverKind::Clang, _) if has_libc(target, sysroot) => return Ok(()),
            (DriverKind::Clang, system) if system.needs_loader => format!(
                "it has no sysroot. Run `apt-get install libc6-dev-{debian}-cross \
                 libgcc-12-dev-{debian}-cross`, or set `sysroot` in trimaran.toml"
            ),
            (DriverKind::Clang, system) => format!(
                "it has no {} sysroot. Set `sysroot` in trimaran.toml, or use zig (`trimaran setup`)",
                system.label
            ),
        };
        let message = format!("`{driver}` cannot build for {target}: {lack}");
        Err(Missing(message))
    }
}

fn has_libc(target: &Target, sysroot: Option<&Sysroot>) -> bool {
    let own = sysroot.and_then(Sysroot::libc);
    own.or_else(|| Sysroot::of_distribution(target)?.libc()) == Some(target.platform)
}

fn host_libc() -> Platform {
    if cfg!(target_env = "musl") {
        Platform::Musl
    } else {
        Platform::Glibc
    }
}
