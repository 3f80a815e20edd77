//! Lets a command exec programs of a format that the kernel does not know.
//!
//! binfmt_misc starts an interpreter for such a program, but gives it no options, and a program
//! may clear its environment. So the interpreter is this very binary, which finds its settings in
//! a file of the namespace and then becomes the real one.

use std::convert::Infallible;
use std::ffi::{CString, OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustix::fs::{Mode, OFlags};
use serde::{Deserialize, Serialize};

use crate::namespace::{FOLDER, Namespace, NoNamespace, no_binfmt};

/// The kernel opens this when the rule is made, and later gives it to the interpreter as its name.
/// Nothing else starts this binary under that name.
const INTERPRETER: &str = "/proc/thread-self/exe";

const RULE: &str = "trimaran";
const SETTINGS: &str = "settings";

/// A format of programs that a command, and all below it, can exec.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binfmt {
    /// How a program's file starts.
    pub magic: Vec<u8>,
    /// The bits of `magic` that count.
    pub mask: Vec<u8>,
    /// What the interpreter gets as [`Exec::settings`].
    pub settings: Vec<u8>,
}

/// An exec that the kernel has handed to this process.
pub struct Exec {
    /// Those of the [`Binfmt`].
    pub settings: Vec<u8>,
    /// The program's file.
    pub program: PathBuf,
    /// What it is to see as its own name.
    pub argv0: OsString,
    /// The arguments after its name.
    pub args: Vec<OsString>,
}

impl Binfmt {
    /// Whether commands can have one on this machine. Where they cannot, they run without.
    pub fn check() -> Result<(), NoNamespace> {
        static ANSWER: OnceLock<Result<(), NoNamespace>> = OnceLock::new();
        let trial = Binfmt {
            magic: RULE.into(),
            mask: vec![0xff; RULE.len()],
            settings: Vec::new(),
        };
        let answer = ANSWER.get_or_init(|| trial.in_new_namespace().map(drop));
        answer.clone()
    }

    pub(crate) fn in_new_namespace(&self) -> Result<Namespace, NoNamespace> {
        let namespace = Namespace::create()?;
        self.register(&namespace).map_err(no_binfmt)?;
        Ok(namespace)
    }

    /// Makes this the namespace's only format.
    pub(crate) fn register(&self, namespace: &Namespace) -> io::Result<()> {
        let flags = OFlags::CREATE | OFlags::TRUNC;
        let mut settings = open_to_write(&namespace.folder, SETTINGS, flags)?;
        // A program that root starts may take another user's id.
        rustix::fs::fchmod(&settings, Mode::from_raw_mode(0o644))?;
        settings.write_all(&self.settings)?;

        let escaped = |bytes: &[u8]| String::from_iter(bytes.iter().map(|b| format!("\\x{b:02x}")));
        let (magic, mask) = (escaped(&self.magic), escaped(&self.mask));
        // `P` passes the program's `argv[0]` on, and `F` opens the interpreter now.
        let rule = format!(":{RULE}:M::{magic}:{mask}:{INTERPRETER}:PF");
        let control = |name| open_to_write(&namespace.rules, name, OFlags::empty());
        control("status")?.write_all(b"-1")?;
        control("register")?.write_all(rule.as_bytes())
    }
}

fn open_to_write(folder: &OwnedFd, name: &str, flags: OFlags) -> io::Result<File> {
    let flags = flags | OFlags::WRONLY | OFlags::CLOEXEC;
    Ok(rustix::fs::openat(folder, name, flags, Mode::RUSR | Mode::WUSR)?.into())
}

impl Exec {
    /// The exec that this process was started for, if it is an interpreter.
    pub fn asked() -> Option<io::Result<Exec>> {
        let mut args = std::env::args_os();
        args.next().filter(|name| name == INTERPRETER)?;
        let (program, argv0) = (args.next()?.into(), args.next()?);
        let folder = Path::new(OsStr::from_bytes(FOLDER.to_bytes()));
        Some(fs::read(folder.join(SETTINGS)).map(|settings| Exec {
            settings,
            program,
            argv0,
            args: args.collect(),
        }))
    }

    /// Replaces this process with the program that is the first of `words`. Each of `variables` is
    /// `NAME=value`. Unlike the standard library's exec, this leaves an ignored SIGPIPE ignored.
    pub fn continue_as(words: &[OsString], variables: &[OsString]) -> io::Result<Infallible> {
        let c_strings = |texts: &[OsString]| -> Result<Vec<CString>, _> {
            texts.iter().map(|it| CString::new(it.as_bytes())).collect()
        };
        let pointers = |texts: &[CString]| -> Vec<*const libc::c_char> {
            let texts = texts.iter().map(|text| text.as_ptr());
            texts.chain([std::ptr::null()]).collect()
        };
        let (words, variables) = (c_strings(words)?, c_strings(variables)?);
        let (argv, envp) = (pointers(&words), pointers(&variables));
        // SAFETY: both lists end in a null pointer, and their strings outlive the call.
        unsafe { libc::execve(argv[0], argv.as_ptr(), envp.as_ptr()) };
        Err(io::Error::last_os_error())
    }
}

/// Where a supervisor stands with its namespace, which it makes for the first command that asks.
#[derive(Default)]
pub(crate) enum Residence {
    #[default]
    Untried,
    Refused,
    Inside(Namespace, Binfmt),
}

impl Residence {
    /// Has this process's next children know `wanted`, if the machine allows it.
    pub fn provide(&mut self, wanted: &Binfmt) -> io::Result<()> {
        match self {
            Residence::Untried => match wanted.in_new_namespace() {
                Ok(namespace) => {
                    namespace.enter()?;
                    *self = Residence::Inside(namespace, wanted.clone());
                }
                Err(_) => *self = Residence::Refused,
            },
            Residence::Inside(namespace, current) if current != wanted => {
                wanted.register(namespace)?;
                current.clone_from(wanted);
            }
            Residence::Inside(..) | Residence::Refused => {}
        }
        Ok(())
    }
}
