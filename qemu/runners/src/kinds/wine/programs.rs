//! Wine's two programs, and the environment that keeps them to one prefix and quiet.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use trimaran_process::{Command, Environment, Supervisors};
use trimaran_targets::Target;

use crate::{ENVIRONMENT, Error};

/// Only the channels that tell of a crash or of a missing library.
pub const CHANNELS: &str = "-all,err+seh,err+virtual,err+module";

/// These would offer downloads, write to the user's menus, or hold a crashed program open.
const UNWANTED: &str = "mscoree,mshtml,winemenubuilder.exe,winedbg.exe";

/// Where packages put the server, from the folder of `wine`.
const SERVER_PATHS: [&str; 3] = [
    "wineserver",
    "../lib/wine/wineserver",
    "../lib/x86_64-linux-gnu/wine/wineserver",
];

/// Debian's Wine 10 crashes if it is given this variable and the user has no folder in `/run/user`.
pub const FATAL_VARIABLE: &str = "TMPDIR";

pub struct Programs {
    pub wine: PathBuf,
    pub server: PathBuf,
}

/// Whether Wine may run `wineboot`, which fills a prefix and starts the services.
#[derive(Clone, Copy)]
pub enum Boot {
    Allowed,
    Never,
}

impl Programs {
    pub fn find(target: &Target) -> Result<Programs, Error> {
        let wine = which::which("wine").or_else(|_| which::which("wine64"));
        let server = wine.as_deref().ok().and_then(server_of);
        match (wine, server) {
            (Ok(wine), Some(server)) => Ok(Programs { wine, server }),
            _ => Err(Error::MissingTool {
                target: target.to_string(),
                tool: "Wine (`wine` and `wineserver`)".into(),
                packages: "wine wine64",
            }),
        }
    }

    pub fn version(&self, supervisors: &Supervisors) -> Result<String, Error> {
        let ask = Command::new(&self.wine).arg("--version");
        let answer = supervisors.run(&ask.without_variable(FATAL_VARIABLE))?;
        if !answer.succeeded() {
            let message = format!("`wine --version` {}: {}", answer.ending, answer.said());
            return Err(Error::Toolchain(message));
        }
        Ok(String::from_utf8_lossy(&answer.stdout).trim().to_owned())
    }
}

/// A server only talks to its own version of Wine, so one that was installed with it comes first.
fn server_of(wine: &Path) -> Option<PathBuf> {
    let places = [wine.to_owned(), wine.canonicalize().ok()?];
    let folders = places.iter().filter_map(|wine| wine.parent());
    let mut own = folders.flat_map(|folder| SERVER_PATHS.map(|path| folder.join(path)));
    let own = own.find(|server| server.is_file());
    own.or_else(|| which::which("wineserver").ok())
}

/// The command for one of Wine's programs, before it has a prefix.
///
/// Windows has a page at a fixed address. Debian's Wine has no preloader to reserve it, and about
/// once in 5,000 starts the kernel has put the heap there, which Wine does not survive.
pub fn with_fixed_layout(program: &Path) -> Command {
    Command {
        fixed_layout: true,
        ..Command::new(program)
    }
}

/// One of Wine's programs, working on `prefix`.
pub fn command(program: &Path, prefix: &Path) -> Command {
    let fixed = ENVIRONMENT.map(|(name, value)| (name.into(), value.into()));
    let variables = [fixed.into(), variables(prefix, Boot::Allowed)].concat();
    Command {
        environment: Environment::Only(variables),
        may_leave_daemons: false,
        ..with_fixed_layout(program).dir(prefix)
    }
}

pub fn variables(prefix: &Path, boot: Boot) -> Vec<(OsString, OsString)> {
    let disabled = match boot {
        Boot::Allowed => format!("{UNWANTED}=d"),
        Boot::Never => format!("{UNWANTED},wineboot.exe=d"),
    };
    let texts = [
        // Wine reads arguments and file names in the locale's encoding.
        ("LC_ALL", "C.UTF-8"),
        ("WINEARCH", "win64"),
        ("WINEDEBUG", CHANNELS),
        ("WINEDLLOVERRIDES", &disabled),
    ];
    let texts = texts.map(|(name, value)| (name.into(), value.into()));
    let folders = ["WINEPREFIX", "HOME"].map(|name| (name.into(), prefix.into()));
    texts.into_iter().chain(folders).collect()
}
